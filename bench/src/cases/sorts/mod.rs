//! Sorts. Keys are random `u32` unless a family's name says otherwise, and those of `sort_pairs`
//! are `u64`. Thrust sorts with CUB, but calls it in a way that is quicker for long runs of `u32`
//! keys, so their families time both.

mod in_place;
mod indices;
mod keys;

use std::cmp::Ordering::{Greater, Less};

use in_place::{keys, keys_from, pairs, replay};
use indices::{argsort, top_k};
use keys::{below_a_million, codes, misleading, normal, spread, strays};

use super::Family;
use crate::data::Spread::{Few, Sorted, Uniform, Zipf};
use crate::data::random;
use crate::peers::cccl::{Algorithm, algorithms};

algorithms!(thrust_sort, thrust_sort_pairs, cub_sort, cub_sort_pairs, cub_sort_descending);
algorithms!(cub_sort_u8, cub_sort_u16, cub_sort_u64, cub_sort_f32, cub_sort_f64);
algorithms!(cub_sort_pairs_u32, cub_sort_pairs_wide);

const SIZES: &[&str] = &["3000", "50021", "3000017", "30000001"];
const ONE_SIZE: &[&str] = &["3000017"];
const BOTH: &[(&str, Algorithm)] = &[("thrust", thrust_sort), ("cub", cub_sort)];

fn cub(peer: Algorithm) -> [(&'static str, Algorithm); 1] {
    [("cub", peer)]
}

fn floats(len: usize) -> Vec<f32> {
    normal(len, |x| x as f32)
}

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    ("sort", |gpu, len| keys(gpu, random(len, |word| word as u32), BOTH), &["2^16", "2^20", "2^28"]),
    ("sort_pairs", |gpu, len| pairs::<u64, 1>(gpu, spread(Uniform, len), &[("thrust", thrust_sort_pairs), ("cub", cub_sort_pairs)]), &["2^26"]),
    ("sort/u8", |gpu, len| keys::<u8>(gpu, spread(Uniform, len), &cub(cub_sort_u8)), SIZES),
    ("sort/u16", |gpu, len| keys::<u16>(gpu, spread(Uniform, len), &cub(cub_sort_u16)), SIZES),
    ("sort/u64", |gpu, len| keys::<u64>(gpu, spread(Uniform, len), &cub(cub_sort_u64)), SIZES),
    ("sort/f32", |gpu, len| keys(gpu, floats(len), &cub(cub_sort_f32)), &["1000", "10007", "300007", "30000001"]),
    ("sort/f64", |gpu, len| keys(gpu, normal(len, |x| x), &cub(cub_sort_f64)), SIZES),
    ("sort/zipf", |gpu, len| keys::<u32>(gpu, spread(Zipf, len), BOTH), SIZES),
    ("sort/few", |gpu, len| keys::<u32>(gpu, spread(Few, len), BOTH), SIZES),
    ("sort/sorted", |gpu, len| keys::<u32>(gpu, spread(Sorted, len), BOTH), SIZES),
    ("sort/small_range", |gpu, len| keys(gpu, below_a_million(len), BOTH), SIZES),
    ("sort/descending", |gpu, len| keys_from::<u32>(gpu, spread(Uniform, len), 0, Greater, &cub(cub_sort_descending)), ONE_SIZE),
    ("sort/offset", |gpu, len| keys_from::<u32>(gpu, spread(Uniform, len + 1), 1, Less, &cub(cub_sort)), ONE_SIZE),
    ("sort/graph", |gpu, len| replay(gpu, spread(Uniform, len)), SIZES),
    ("sort_pairs/zipf", |gpu, len| pairs::<u64, 1>(gpu, spread(Zipf, len), &cub(cub_sort_pairs)), SIZES),
    ("sort_pairs/few", |gpu, len| pairs::<u64, 1>(gpu, spread(Few, len), &cub(cub_sort_pairs)), SIZES),
    ("sort_pairs/strays", |gpu, len| pairs::<u64, 1>(gpu, strays(len), &cub(cub_sort_pairs)), SIZES),
    ("sort_pairs/misleading", |gpu, len| pairs::<u64, 1>(gpu, misleading(len), &cub(cub_sort_pairs)), &["30000001"]),
    ("sort_pairs/u32", |gpu, len| pairs::<u32, 1>(gpu, spread(Uniform, len), &cub(cub_sort_pairs_u32)), SIZES),
    ("sort_pairs/u32_zipf", |gpu, len| pairs::<u32, 1>(gpu, spread(Zipf, len), &cub(cub_sort_pairs_u32)), SIZES),
    ("sort_pairs/u32_codes", |gpu, len| pairs::<u32, 1>(gpu, codes(len), &cub(cub_sort_pairs_u32)), &["300007", "10000019"]),
    ("sort_pairs/u32_wide", |gpu, len| pairs::<u32, 4>(gpu, spread(Uniform, len), &cub(cub_sort_pairs_wide)), SIZES),
    ("argsort", |gpu, len| argsort(gpu, floats(len)), SIZES),
    ("top_k", |gpu, len| top_k(gpu, floats(len), 100), &["3000", "50021", "3000017", "2^28"]),
    ("top_k/sorted", |gpu, len| top_k(gpu, Sorted.keys(len, |word| word as f32), 100), ONE_SIZE),
    ("top_k/tenth", |gpu, len| top_k(gpu, floats(len), len.div_ceil(10)), ONE_SIZE),
];
