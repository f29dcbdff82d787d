//! Launches, memory, copies and graphs.

mod allocate;
mod await_work;
mod churn;
mod compile;
mod graph;
mod launch;
mod mapped_file;
mod new_upload;
mod pipeline;
mod scale;
mod transfer;

use super::Family;

pub const FAMILIES: &[Family] = &[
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
];
