//! Sorts.

mod sort;

use super::Family;

pub const FAMILIES: &[Family] =
    &[("sort", sort::keys, &["2^16", "2^20", "2^28"]), ("sort_pairs", sort::pairs, &["2^26"])];
