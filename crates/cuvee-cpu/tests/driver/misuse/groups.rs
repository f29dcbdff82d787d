//! The groups of probes. Each runs in a process of its own, and prints one line an answer.

use super::*;

pub const GROUPS: &[(&str, fn())] = &[
    ("start", contexts::start),
    ("contexts", contexts::contexts),
    ("limits", contexts::limits),
    ("streams", streams::streams),
    ("events", streams::events),
    ("host-functions", streams::host_functions),
    ("blocking", streams::blocking),
    ("memory", memory::allocations),
    ("pointers", memory::pointers),
    ("copies", memory::copies),
    ("pools", memory::pools),
    ("virtual-memory", memory::virtual_memory),
    ("sharing", memory::sharing),
    ("modules", code::modules),
    ("libraries", code::libraries),
    ("launches", code::launches),
    ("occupancy", code::occupancy),
    ("trap", code::trap),
    ("bad-addresses", code::bad_address),
    ("misalignment", code::misalignment),
    ("capture", graphs::capture),
    ("capture-modes", capture_modes::calls_during_capture),
    ("graphs", graphs::graphs),
    ("boxes", memory::boxes),
    ("pointer-lists", memory::pointer_lists),
    ("links", linking::links),
    ("attaching", older_calls::attaching),
    ("older-launches", older_calls::launches),
];
