//! Reductions of runs and segments, histograms and searches.

mod histogram;
mod lengths;
mod reduce;
mod search;

use self::histogram::{Items, histogram};
use self::lengths::Lengths::{About, Whole, Zipf};
use self::reduce::{by_key, by_key_deferred, segments};
use self::search::search;
use super::Family;
use crate::data::Spread::{Sorted, Uniform};

const ALL: &[&str] = &["1000", "1000003", "100000007"];
const LARGE: &[&str] = &["100000007"];
/// For inputs on which a peer is slow, and for wide values.
const MEDIUM: &[&str] = &["30000001"];

pub const FAMILIES: &[Family] = &[
    ("by_key/of_1", |gpu, len| by_key::<u32>(gpu, len, About(1)), LARGE),
    ("by_key/of_4", |gpu, len| by_key::<u32>(gpu, len, About(4)), ALL),
    ("by_key/of_100", |gpu, len| by_key::<u32>(gpu, len, About(100)), ALL),
    ("by_key/of_100000", |gpu, len| by_key::<u32>(gpu, len, About(100_000)), LARGE),
    ("by_key/whole", |gpu, len| by_key::<u32>(gpu, len, Whole), LARGE),
    ("by_key/zipf", |gpu, len| by_key::<u32>(gpu, len, Zipf), LARGE),
    (
        "by_key/deferred_of_4",
        |gpu, len| by_key_deferred(gpu, len, About(4)),
        &["1000003", "100000007"],
    ),
    ("by_key/deferred_of_100", |gpu, len| by_key_deferred(gpu, len, About(100)), LARGE),
    ("by_key/8B_of_4", |gpu, len| by_key::<u64>(gpu, len, About(4)), MEDIUM),
    ("by_key/8B_of_100", |gpu, len| by_key::<u64>(gpu, len, About(100)), MEDIUM),
    ("by_key/16B_of_4", |gpu, len| by_key::<[u64; 2]>(gpu, len, About(4)), MEDIUM),
    ("by_key/16B_of_100", |gpu, len| by_key::<[u64; 2]>(gpu, len, About(100)), MEDIUM),
    ("segments/of_1", |gpu, len| segments::<u32>(gpu, len, About(1)), MEDIUM),
    ("segments/of_4", |gpu, len| segments::<u32>(gpu, len, About(4)), ALL),
    ("segments/of_100", |gpu, len| segments::<u32>(gpu, len, About(100)), ALL),
    (
        "segments/of_3000",
        |gpu, len| segments::<u32>(gpu, len, About(3000)),
        &["1000003", "100000007"],
    ),
    ("segments/of_100000", |gpu, len| segments::<u32>(gpu, len, About(100_000)), LARGE),
    ("segments/whole", |gpu, len| segments::<u32>(gpu, len, Whole), ALL),
    ("segments/zipf", |gpu, len| segments::<u32>(gpu, len, Zipf), LARGE),
    ("segments/8B_of_4", |gpu, len| segments::<u64>(gpu, len, About(4)), MEDIUM),
    ("segments/8B_of_3000", |gpu, len| segments::<u64>(gpu, len, About(3000)), MEDIUM),
    ("segments/16B_of_4", |gpu, len| segments::<[u64; 2]>(gpu, len, About(4)), MEDIUM),
    ("segments/16B_of_3000", |gpu, len| segments::<[u64; 2]>(gpu, len, About(3000)), MEDIUM),
    ("histogram/u8", |gpu, len| histogram::<u8>(gpu, len, 256, Items::Uniform), ALL),
    ("histogram/16", |gpu, len| histogram::<u32>(gpu, len, 16, Items::Uniform), LARGE),
    ("histogram/256", |gpu, len| histogram::<u32>(gpu, len, 256, Items::Uniform), ALL),
    ("histogram/256_equal", |gpu, len| histogram::<u32>(gpu, len, 256, Items::Equal), LARGE),
    ("histogram/4000", |gpu, len| histogram::<u32>(gpu, len, 4000, Items::Uniform), LARGE),
    ("histogram/4000_zipf", |gpu, len| histogram::<u32>(gpu, len, 4000, Items::Zipf), LARGE),
    ("histogram/65536", |gpu, len| histogram::<u32>(gpu, len, 65_536, Items::Uniform), ALL),
    ("histogram/65536_zipf", |gpu, len| histogram::<u32>(gpu, len, 65_536, Items::Zipf), LARGE),
    ("histogram/65536_equal", |gpu, len| histogram::<u32>(gpu, len, 65_536, Items::Equal), LARGE),
    ("histogram/million", |gpu, len| histogram::<u32>(gpu, len, 1_000_000, Items::Uniform), LARGE),
    (
        "histogram/million_zipf",
        |gpu, len| histogram::<u32>(gpu, len, 1_000_000, Items::Zipf),
        LARGE,
    ),
    (
        "histogram/million_equal",
        |gpu, len| histogram::<u32>(gpu, len, 1_000_000, Items::Equal),
        LARGE,
    ),
    ("histogram_even/256", |gpu, len| histogram::<f32>(gpu, len, 256, Items::Uniform), ALL),
    ("histogram_even/4000", |gpu, len| histogram::<f32>(gpu, len, 4000, Items::Uniform), LARGE),
    ("search/in_100", |gpu, len| search(gpu, len, 100, Uniform), MEDIUM),
    (
        "search/in_65536",
        |gpu, len| search(gpu, len, 65_536, Uniform),
        &["1000", "1000003", "30000001"],
    ),
    ("search/in_65536_sorted", |gpu, len| search(gpu, len, 65_536, Sorted), MEDIUM),
    ("search/in_30M", |gpu, len| search(gpu, len, 30_000_000, Uniform), &["1000003", "30000001"]),
    ("search/in_30M_sorted", |gpu, len| search(gpu, len, 30_000_000, Sorted), MEDIUM),
];
