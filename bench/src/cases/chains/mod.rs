//! Fills, maps, reductions, scans and filters. Elements are `u32` where a name gives no other type.

mod contest;
mod deferred;
mod element;
mod fill;
mod first_call;
mod lookup;
mod map;
mod reduce;
mod scan;
mod select;

use contest::{ALIGNED, ODD_INPUT, ODD_OUTPUT};
use fill::fill;
use lookup::{FAR, NEXT};
use map::map;
use reduce::sum;
use scan::inclusive;
use select::half;

use super::Family;

// A short input, and one that is several times the size of the GPU's cache.
const NARROW: &[&str] = &["30011", "150000001"];
const SIZES: &[&str] = &["30011", "50000017"];
const WIDE: &[&str] = &["30011", "20000003"];
/// For what differs only in its cost an item.
const LONG_NARROW: &[&str] = &["150000001"];
const LONG: &[&str] = &["50000017"];
const LONG_WIDE: &[&str] = &["20000003"];
/// For what is so like another case that only `--at` runs it.
const ON_REQUEST: &[&str] = &[];
/// For what differs only in its fixed cost.
const SHORT: &[&str] = &["1021", "300007"];
const EVERY: &[&str] = &["1", "30011", "300007", "5000011", "50000017"];

pub const FAMILIES: &[Family] = &[
    ("first_map", first_call::map, &["[2^10]"]),
    ("first_sum", first_call::sum, &["[2^10]"]),
    ("first_scan", first_call::scan, &["[2^10]"]),
    ("fill", |gpu, len| fill::<u32>(gpu, len, 0, false), &["2^28"]),
    ("fill/u8", |gpu, len| fill::<u8>(gpu, len, 0, true), NARROW),
    ("fill/u16", |gpu, len| fill::<u16>(gpu, len, 0, true), ON_REQUEST),
    ("fill/u8x3", |gpu, len| fill::<[u8; 3]>(gpu, len, 0, false), LONG),
    ("fill/u32", |gpu, len| fill::<u32>(gpu, len, 0, true), &["1021", "30011", "5000011"]),
    ("fill/u64", |gpu, len| fill::<u64>(gpu, len, 0, false), LONG_WIDE),
    ("fill/u32x3", |gpu, len| fill::<[u32; 3]>(gpu, len, 0, false), ON_REQUEST),
    ("fill/u32x4", |gpu, len| fill::<[u32; 4]>(gpu, len, 0, false), WIDE),
    ("fill/odd", |gpu, len| fill::<u32>(gpu, len, 1, true), LONG),
    ("map/u8", |gpu, len| map::<u8>(gpu, len, ALIGNED), NARROW),
    ("map/u16", |gpu, len| map::<u16>(gpu, len, ALIGNED), ON_REQUEST),
    ("map/u8x3", |gpu, len| map::<[u8; 3]>(gpu, len, ALIGNED), LONG),
    ("map/u32", |gpu, len| map::<u32>(gpu, len, ALIGNED), EVERY),
    ("map/u64", |gpu, len| map::<u64>(gpu, len, ALIGNED), LONG_WIDE),
    ("map/u32x3", |gpu, len| map::<[u32; 3]>(gpu, len, ALIGNED), ON_REQUEST),
    ("map/u32x4", |gpu, len| map::<[u32; 4]>(gpu, len, ALIGNED), WIDE),
    ("map/odd_input", |gpu, len| map::<u32>(gpu, len, ODD_INPUT), LONG),
    ("map/odd_output", |gpu, len| map::<u32>(gpu, len, ODD_OUTPUT), LONG),
    ("map/u8_odd_input", |gpu, len| map::<u8>(gpu, len, ODD_INPUT), LONG_NARROW),
    ("map/u8_odd_output", |gpu, len| map::<u8>(gpu, len, ODD_OUTPUT), ON_REQUEST),
    ("map/softplus", map::softplus, SIZES),
    ("collect", map::collect, LONG),
    ("update_with", map::update_with, LONG),
    ("unzip", map::unzip, WIDE),
    ("rev", map::rev, LONG),
    ("gather", |gpu, len| lookup::gather(gpu, len, FAR), WIDE),
    ("gather/in_order", |gpu, len| lookup::gather(gpu, len, NEXT), LONG),
    ("scatter", |gpu, len| lookup::scatter(gpu, len, FAR, false), WIDE),
    ("scatter/in_order", |gpu, len| lookup::scatter(gpu, len, NEXT, false), LONG),
    ("scatter_unique", |gpu, len| lookup::scatter(gpu, len, FAR, true), WIDE),
    ("scatter_unique/in_order", |gpu, len| lookup::scatter(gpu, len, NEXT, true), LONG),
    ("stencil", lookup::stencil, SIZES),
    ("sum", |gpu, len| sum::<u32>(gpu, len, ALIGNED, reduce::BOTH), &["2^10", "2^20", "2^28"]),
    ("sum/u8", |gpu, len| sum::<u8>(gpu, len, ALIGNED, reduce::CUB), NARROW),
    ("sum/u16", |gpu, len| sum::<u16>(gpu, len, ALIGNED, reduce::CUB), ON_REQUEST),
    ("sum/u8x3", |gpu, len| sum::<[u8; 3]>(gpu, len, ALIGNED, reduce::CUB), LONG),
    ("sum/u32", |gpu, len| sum::<u32>(gpu, len, ALIGNED, reduce::CUB), EVERY),
    ("sum/u64", |gpu, len| sum::<u64>(gpu, len, ALIGNED, reduce::CUB), LONG_WIDE),
    ("sum/u32x3", |gpu, len| sum::<[u32; 3]>(gpu, len, ALIGNED, reduce::CUB), ON_REQUEST),
    ("sum/u32x4", |gpu, len| sum::<[u32; 4]>(gpu, len, ALIGNED, reduce::CUB), WIDE),
    ("sum/odd_input", |gpu, len| sum::<u32>(gpu, len, ODD_INPUT, reduce::CUB), LONG),
    ("sum/u8_odd_input", |gpu, len| sum::<u8>(gpu, len, ODD_INPUT, reduce::CUB), LONG_NARROW),
    ("sum/awaited", deferred::awaited_sum, SHORT),
    ("sum/graph", deferred::replayed_sum, SHORT),
    ("sum/f32", reduce::sum_f32, ON_REQUEST),
    ("dot", reduce::dot, &["2^20", "2^28"]),
    ("reduce/ordered", reduce::ordered, WIDE),
    ("min", reduce::min, SIZES),
    ("max", reduce::max, ON_REQUEST),
    ("argmin", reduce::argmin, SIZES),
    ("count", reduce::count, LONG),
    ("all", reduce::all, LONG),
    ("any/early", |gpu, len| reduce::any(gpu, len, 1), LONG),
    ("any/last", |gpu, len| reduce::any(gpu, len, 100), LONG),
    ("position/early", |gpu, len| reduce::position(gpu, len, 1), SIZES),
    ("position/last", |gpu, len| reduce::position(gpu, len, 100), LONG),
    ("scan", |gpu, len| inclusive::<u32>(gpu, len, ALIGNED, scan::BOTH), &["2^20", "2^28"]),
    ("scan/u8", |gpu, len| inclusive::<u8>(gpu, len, ALIGNED, scan::CUB), NARROW),
    ("scan/u16", |gpu, len| inclusive::<u16>(gpu, len, ALIGNED, scan::CUB), ON_REQUEST),
    ("scan/u8x3", |gpu, len| inclusive::<[u8; 3]>(gpu, len, ALIGNED, scan::CUB), LONG),
    ("scan/u32", |gpu, len| inclusive::<u32>(gpu, len, ALIGNED, scan::CUB), EVERY),
    ("scan/u64", |gpu, len| inclusive::<u64>(gpu, len, ALIGNED, scan::CUB), LONG_WIDE),
    ("scan/u32x3", |gpu, len| inclusive::<[u32; 3]>(gpu, len, ALIGNED, scan::CUB), ON_REQUEST),
    ("scan/u32x4", |gpu, len| inclusive::<[u32; 4]>(gpu, len, ALIGNED, scan::CUB), WIDE),
    ("scan/odd_input", |gpu, len| inclusive::<u32>(gpu, len, ODD_INPUT, scan::CUB), LONG),
    ("scan/odd_output", |gpu, len| inclusive::<u32>(gpu, len, ODD_OUTPUT, scan::CUB), LONG),
    ("scan/u8_odd_input", |gpu, len| inclusive::<u8>(gpu, len, ODD_INPUT, scan::CUB), LONG_NARROW),
    (
        "scan/u8_odd_output",
        |gpu, len| inclusive::<u8>(gpu, len, ODD_OUTPUT, scan::CUB),
        LONG_NARROW,
    ),
    ("scan/awaited", deferred::awaited_scan, SHORT),
    ("scan/graph", deferred::replayed_scan, SHORT),
    ("scan/f32", scan::floats::<f32>, LONG),
    ("scan/f64", scan::floats::<f64>, WIDE),
    ("scan/exclusive", scan::exclusive, LONG),
    ("scan/ordered", scan::ordered, WIDE),
    ("select", |gpu, len| half::<u32>(gpu, len, ALIGNED, select::BOTH), &["2^20", "2^28"]),
    ("select/u8", |gpu, len| half::<u8>(gpu, len, ALIGNED, select::CUB), NARROW),
    ("select/u16", |gpu, len| half::<u16>(gpu, len, ALIGNED, select::CUB), ON_REQUEST),
    ("select/u8x3", |gpu, len| half::<[u8; 3]>(gpu, len, ALIGNED, select::CUB), LONG),
    ("select/u32", |gpu, len| half::<u32>(gpu, len, ALIGNED, select::CUB), EVERY),
    ("select/u64", |gpu, len| half::<u64>(gpu, len, ALIGNED, select::CUB), LONG_WIDE),
    ("select/u32x3", |gpu, len| half::<[u32; 3]>(gpu, len, ALIGNED, select::CUB), ON_REQUEST),
    ("select/u32x4", |gpu, len| half::<[u32; 4]>(gpu, len, ALIGNED, select::CUB), WIDE),
    ("select/odd_input", |gpu, len| half::<u32>(gpu, len, ODD_INPUT, select::CUB), LONG),
    ("select/odd_output", |gpu, len| half::<u32>(gpu, len, ODD_OUTPUT, select::CUB), LONG),
    ("select/u8_odd_input", |gpu, len| half::<u8>(gpu, len, ODD_INPUT, select::CUB), LONG_NARROW),
    ("select/u8_odd_output", |gpu, len| half::<u8>(gpu, len, ODD_OUTPUT, select::CUB), ON_REQUEST),
    ("select/awaited", deferred::awaited_select, SHORT),
    ("select/graph", deferred::replayed_select, SHORT),
    ("select/few", |gpu, len| select::share(gpu, len, 1), LONG),
    ("select/most", |gpu, len| select::share(gpu, len, 99), LONG),
    ("select/collect", select::collect, &["300007", "5000011"]),
    ("dedup", select::dedup, SIZES),
    ("partition", select::partition, SIZES),
];
