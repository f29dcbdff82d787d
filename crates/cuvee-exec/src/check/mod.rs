//! The bookkeeping behind the checks: which bytes exist, which were touched, and in what order.

mod accessor;
mod byte_set;
mod clocks;
mod global_races;
mod hazards;
mod journal;
mod line;
mod recorder;
mod regions;
mod shadow;
mod shared_cells;
mod shared_races;

pub(crate) use accessor::{Accessor, WarpAccess};
pub use byte_set::ByteSet;
pub(crate) use clocks::{Clock, Clocks};
pub(crate) use global_races::{GlobalRaces, PAGE_BYTES};
pub(crate) use hazards::{Hazard, Hazards};
pub(crate) use line::{LINE_BYTES, Line, Ordering, Record};
pub(crate) use recorder::Ledger;
pub(crate) use regions::{Miss, Regions, Use, relative_place};
pub use shadow::Shadow;
pub(crate) use shared_cells::Conflict;
pub(crate) use shared_races::SharedRaces;

use std::ops::Range;

/// The words of a bitmap that hold the bits in `range`, each with its mask.
#[inline]
fn word_masks(range: Range<u64>) -> impl Iterator<Item = (u64, u64)> {
    let words = if range.is_empty() { 0..0 } else { range.start / 64..range.end.div_ceil(64) };
    words.map(move |word| {
        let from_start =
            if word == range.start / 64 { u64::MAX << (range.start % 64) } else { u64::MAX };
        (
            word,
            from_start
                & if word == range.end / 64 { !(u64::MAX << (range.end % 64)) } else { u64::MAX },
        )
    })
}
