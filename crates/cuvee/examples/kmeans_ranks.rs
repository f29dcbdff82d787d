//! K-means over several GPUs. Each rank is a process that holds a share of the points, and one
//! all-reduce a round combines their totals. It needs a GPU and NCCL.
//!
//! `cargo run --release --features nccl --example kmeans_ranks [RANKS]` starts the ranks on
//! this machine. On several machines, start `kmeans_ranks RANKS RANK` once for each rank, with
//! `KMEANS_ID_FILE` naming a new file in a folder that they share.

#[allow(dead_code)]
mod kmeans;

use cuvee::algorithm::prelude::*;
use cuvee::interop::nccl::{Communicator, Group, Reduction, UniqueId};
use cuvee::{Device, DeviceBuffer};
use kmeans::{CLUSTERS, Point, ROUNDS};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const POINTS: usize = 200_000;
const ID_FILE: &str = "KMEANS_ID_FILE";
const TIME_LIMIT: Duration = Duration::from_secs(60);

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let numbers = std::env::args().skip(1).map(|number| number.parse());
    match numbers.collect::<std::result::Result<Vec<usize>, _>>()?[..] {
        [] => launch(Device::device_count()?.max(2)),
        [ranks] if ranks > 0 => launch(ranks),
        [ranks, rank] => work(ranks, rank, Path::new(&std::env::var(ID_FILE)?)),
        _ => Err("give the number of ranks, which is 1 or more".into()),
    }
}

fn launch(ranks: usize) -> Result<()> {
    let (folder, gpus) = (tempfile::tempdir()?, Device::device_count()?);
    let mut processes = Vec::new();
    for rank in 0..ranks {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([ranks, rank].map(|number| number.to_string()));
        command.env(ID_FILE, folder.path().join("id")).env("NCCL_SOCKET_IFNAME", "lo");
        if ranks > gpus {
            // NCCL takes two ranks on one GPU only if they seem to be on different machines.
            command.env("NCCL_HOSTID", format!("rank-{rank}")).env("NCCL_IB_DISABLE", "1");
        }
        processes.push(command.spawn()?);
    }
    let statuses: std::io::Result<Vec<_>> = processes.iter_mut().map(|it| it.wait()).collect();
    match statuses?.iter().position(|status| !status.success()) {
        Some(rank) => Err(format!("rank {rank} failed").into()),
        None => Ok(()),
    }
}

fn work(ranks: usize, rank: usize, id_file: &Path) -> Result<()> {
    let device = Device::new(rank % Device::device_count()?.max(1))?;
    let (stream, id) = (device.new_stream()?, agree_on_id(rank, id_file)?);
    // SAFETY: every rank runs this function, whose collectives have fixed lengths.
    let mut world = unsafe { Communicator::join(&device, &id, rank, ranks, TIME_LIMIT) }?;

    let points = kmeans::blobs(POINTS);
    let share = &points[POINTS * rank / ranks..POINTS * (rank + 1) / ranks];
    let share = DeviceBuffer::from_slice(&stream, share)?;
    let mut centres = DeviceBuffer::<Point>::zeroed(&stream, CLUSTERS)?;
    if rank == 0 {
        centres.copy_from_slice(&stream, &points[..CLUSTERS])?;
    }
    world.broadcast(&stream, &mut centres, 0)?;

    // The host only queues these rounds, and waits once, after the last.
    for _ in 0..ROUNDS {
        let own = kmeans::totals(&stream, &share, &centres)?;
        let mut totals = range(0..CLUSTERS)
            .map(|cluster| {
                let own = own.val();
                let (x, y, count) =
                    (1..CLUSTERS).fold(own[0], |t, i| cluster.eq(i).select(own[i], t));
                [x.cast::<f64>(), y.cast(), count.cast()]
            })
            .collect(&stream)?;
        world
            .enqueue(&stream, Group::new().all_reduce(totals.cast_mut::<f64>()?, Reduction::Sum))?;
        centres.update_with(&stream, &totals, |centre, [x, y, count]| {
            count.gt(0.0).select([x, y].map(|sum| (sum / count).cast::<f32>()), centre)
        })?;
    }
    world.synchronize()?;

    if rank == 0 {
        kmeans::check(&points, &centres.to_vec(&stream)?);
        println!("They were spread over {ranks} ranks.");
    }
    Ok(())
}

/// Rank 0 makes the id, and the others wait for its file.
fn agree_on_id(rank: usize, file: &Path) -> Result<UniqueId> {
    if rank == 0 {
        std::fs::write(file, UniqueId::new()?.to_bytes())?;
    }
    let start = Instant::now();
    while start.elapsed() < TIME_LIMIT {
        if let Ok(id) = UniqueId::from_bytes(&std::fs::read(file).unwrap_or_default()) {
            return Ok(id);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Err(format!("rank 0 wrote no id to {}", file.display()).into())
}
