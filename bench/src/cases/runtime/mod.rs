//! Launches, memory, copies and graphs.

mod allocate;
mod await_work;
mod churn;
mod code;
mod compile;
mod copy_batch;
mod device_copy;
mod foreign;
mod graph;
mod graph_while;
mod grow;
mod host_buffers;
mod launch;
mod launchers;
mod mapped_file;
mod new_upload;
mod partition;
mod pipeline;
mod pitched;
mod scale;
pub mod startup;
mod trace;
mod transfer;
mod transformer;
mod waits;

use super::Family;

pub const FAMILIES: &[Family] = &[
    ("launch", launch::launch, &["[4KiB]"]),
    ("await_work", await_work::zeroing, &["256MiB", "1GiB", "8GiB"]),
    ("launch_varied", launch::varied, &["3", "1000"]),
    ("step", launch::step, &["[1MiB]"]),
    ("await", launch::awaited, &["[4KiB]"]),
    ("alloc", allocate::device, &["4KiB"]),
    ("alloc_sync", allocate::device_and_synchronize, &["64MiB"]),
    ("alloc_pinned", allocate::pinned, &["64MiB"]),
    ("upload", transfer::upload, &["1", "4KiB", "200003", "1MiB", "3000017", "16MiB", "512MiB"]),
    (
        "download",
        transfer::download,
        &["1", "4KiB", "200003", "1MiB", "3000017", "16MiB", "512MiB"],
    ),
    ("to_vec", transfer::to_vec, &["512MiB"]),
    ("upload_pinned", transfer::upload_pinned, &["512MiB"]),
    ("pipeline", pipeline::pipeline, &["[256MiB]"]),
    ("graph", graph::replay, &["1", "100", "3000"]),
    ("graph_once", graph::replay_once, &["7", "300"]),
    ("capture", graph::capture, &["7", "3000"]),
    ("graph_update", graph::update, &["7", "3000"]),
    ("graph_while", graph_while::count_down, &["2000"]),
    ("sm_partition", partition::latency, &["16"]),
    ("launch_wait", waits::launch_and_wait, &["[4KiB]"]),
    ("launch_borrowed", foreign::borrowed, &["[4KiB]"]),
    ("launch_lent", foreign::lent, &["[4KiB]"]),
    ("event", waits::event, &["[4KiB]"]),
    ("new_streams", waits::new_streams, &["64"]),
    ("host_closures", waits::host_closures, &["100"]),
    ("startup", startup::startup, &["[100003]"]),
    ("load", code::load, &["10"]),
    ("symbol", code::symbol, &["1", "30"]),
    ("copy", device_copy::copy::<0, 0>, &["1001", "300000007"]),
    ("copy/odd", device_copy::copy::<1, 6>, &["300000007"]),
    ("copy_batch", copy_batch::pages::<32768, true>, &["1000"]),
    ("copy_batch/small", copy_batch::pages::<1028, true>, &["30011"]),
    ("copy_batch/device", copy_batch::pages::<32768, false>, &["10", "1000"]),
    ("zeroed", device_copy::zeroed, &["1001", "300000007"]),
    ("copy_2d", pitched::on_device::<3000, 4099>, &["9001"]),
    ("upload_2d", pitched::upload::<3000, 4099>, &["7", "9001"]),
    ("upload_2d/narrow", pitched::upload::<12, 200>, &["300007"]),
    ("download_2d", pitched::download::<3000, 4099>, &["7", "9001"]),
    ("download_2d/narrow", pitched::download::<12, 200>, &["300007"]),
    ("pinned_copy", host_buffers::pinned_copy, &["1001", "100000007"]),
    ("register", host_buffers::register, &["100000007"]),
    ("grow", grow::grow, &["30", "3000"]),
    ("managed", host_buffers::managed, &["1001", "10000019"]),
    ("await_to_vec", host_buffers::to_vec_awaited, &["1001", "3000017", "100000007"]),
    ("threads", scale::threads, &["16"]),
    ("streams", scale::streams, &["64"]),
    ("crossing", scale::crossing, &["2"]),
    ("ranges", scale::ranges, &["10000"]),
    ("live", churn::live, &["100000"]),
    ("live_cold", churn::live_cold, &["100000"]),
    ("churn", churn::churn, &["256MiB"]),
    ("trace/train", trace::train::<false>, &["50"]),
    ("trace/train_cold", trace::train::<true>, &[]),
    ("trace/serve", trace::serve, &["200"]),
    ("uploads", new_upload::in_a_row, &["100", "100KiB"]),
    ("upload_cold", new_upload::cold, &["4KiB", "16MiB", "256MiB"]),
    ("upload_idle", new_upload::after_a_pause, &["700001", "50000017"]),
    ("upload_file", mapped_file::upload, &[]),
    ("compile", compile::plain, &["1"]),
    ("compile_cub", compile::with_cub, &[]),
];
