//! The list of cases. Each is a function that enters its contenders in a race.

mod allocate;
mod await_work;
mod churn;
mod compile;
mod first_call;
mod graph;
mod job;
mod launch;
mod mapped_file;
mod new_upload;
mod pipeline;
mod reduce;
mod scale;
mod scan;
mod sort;
mod transfer;

use anyhow::{Context, Result};

use crate::peers::Gpu;
use crate::race::Timings;

type Run = fn(&Gpu, usize) -> Timings;

/// Each family with its standard sizes. One in brackets is left out of the case's name.
const FAMILIES: &[(&str, Run, &[&str])] = &[
    ("launch", launch::launch, &["[4KiB]"]),
    ("await_work", await_work::zeroing, &["256MiB", "1GiB", "8GiB"]),
    ("step", launch::step, &["[1MiB]"]),
    ("await", launch::awaited, &["[4KiB]"]),
    ("alloc", allocate::device, &["4KiB"]),
    ("alloc_sync", allocate::device_and_synchronize, &["64MiB"]),
    ("alloc_pinned", allocate::pinned, &["64MiB"]),
    ("upload", transfer::upload, &["4KiB", "1MiB", "16MiB", "512MiB"]),
    ("download", transfer::download, &["4KiB", "1MiB", "16MiB", "512MiB"]),
    ("to_vec", transfer::to_vec, &["512MiB"]),
    ("upload_pinned", transfer::upload_pinned, &["512MiB"]),
    ("pipeline", pipeline::pipeline, &["[256MiB]"]),
    ("graph", graph::replay, &["100"]),
    ("threads", scale::threads, &["16"]),
    ("streams", scale::streams, &["64"]),
    ("crossing", scale::crossing, &["2"]),
    ("ranges", scale::ranges, &["10000"]),
    ("live", churn::live, &["100000"]),
    ("live_cold", churn::live_cold, &["100000"]),
    ("churn", churn::churn, &["256MiB"]),
    ("uploads", new_upload::in_a_row, &["100", "100KiB"]),
    ("upload_cold", new_upload::cold, &["4KiB", "16MiB", "256MiB"]),
    ("upload_file", mapped_file::upload, &[]),
    ("compile", compile::plain, &["1"]),
    ("compile_cub", compile::with_cub, &[]),
    ("first_map", first_call::map, &["[2^10]"]),
    ("first_sum", first_call::sum, &["[2^10]"]),
    ("first_scan", first_call::scan, &["[2^10]"]),
    ("fill", scan::fill, &["2^28"]),
    ("sum", reduce::sum, &["2^10", "2^20", "2^28"]),
    ("dot", reduce::dot, &["2^20", "2^28"]),
    ("scan", scan::scan, &["2^20", "2^28"]),
    ("select", scan::select, &["2^20", "2^28"]),
    ("sort", sort::keys, &["2^16", "2^20", "2^28"]),
    ("sort_pairs", sort::pairs, &["2^26"]),
    ("job/kmeans", job::kmeans, &["10000000"]),
    ("job/group_by", job::group_by, &["20000000"]),
    ("job/edges", job::edges, &["4096"]),
];

pub struct Case {
    pub name: String,
    pub run: Run,
    pub size: usize,
}

pub fn standard() -> Result<Vec<Case>> {
    let case = |family: &str, size: &str| match size.strip_prefix('[') {
        Some(size) => {
            let case = named(&format!("{family}/{}", size.trim_end_matches(']')))?;
            Ok(Case { name: family.into(), ..case })
        }
        None => named(&format!("{family}/{size}")),
    };
    let families = FAMILIES.iter();
    families.flat_map(|(family, _, sizes)| sizes.iter().map(|size| case(family, size))).collect()
}

/// The case that `FAMILY/SIZE` names, at any size.
pub fn named(name: &str) -> Result<Case> {
    let (family, size) =
        name.rsplit_once('/').with_context(|| format!("{name} is not CASE/SIZE"))?;
    let found = FAMILIES.iter().find(|(known, ..)| *known == family);
    let &(_, run, _) = found.with_context(|| format!("there is no case {family}; see --list"))?;
    Ok(Case { name: name.into(), run, size: crate::size::parse(size)? })
}

/// The check of a call that has no result but its success.
fn succeeded<S, R>(_: &mut S, _: R) -> Result<bool> {
    Ok(true)
}
