//! Maps, reductions, scans and filters.

mod first_call;
mod reduce;
mod scan;

use super::Family;

pub const FAMILIES: &[Family] = &[
    ("first_map", first_call::map, &["[2^10]"]),
    ("first_sum", first_call::sum, &["[2^10]"]),
    ("first_scan", first_call::scan, &["[2^10]"]),
    ("fill", scan::fill, &["2^28"]),
    ("sum", reduce::sum, &["2^10", "2^20", "2^28"]),
    ("dot", reduce::dot, &["2^20", "2^28"]),
    ("scan", scan::scan, &["2^20", "2^28"]),
    ("select", scan::select, &["2^20", "2^28"]),
];
