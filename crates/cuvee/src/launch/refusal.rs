//! Why a launch was refused. The driver checks the shape, so the hot path does not.

use super::{Dim3, Launch};
use crate::attributes as a;
use crate::module::Loaded;
use crate::{Device, Error, ErrorKind, Function, Result};

/// Refuses options that the device lacks, which some drivers would ignore.
pub(super) fn check_options(kernel: &Loaded, launch: &Launch) -> Result<()> {
    let options = [
        (
            launch.cluster.is_some(),
            a::CLUSTER_LAUNCH,
            "this device has no clusters; they need compute capability 9.0",
        ),
        (launch.cooperative, a::COOPERATIVE_LAUNCH, "this device has no cooperative launches"),
    ];
    for (wanted, support, message) in options {
        if wanted && !support.of(&kernel.context)? {
            return Err(Error::new(ErrorKind::Unsupported, "launching", message));
        }
    }
    Ok(())
}

#[cold]
pub(super) fn explain(
    error: Error,
    function: &Function,
    device: &Device,
    launch: &Launch,
    grid: Dim3,
    block: Dim3,
) -> Error {
    if error.is_context_lost() {
        return error;
    }
    let cause = cause(function, device, launch, grid, block).ok().flatten();
    let (name, grid, block) = (function.name(), grid.axes(), block.axes());
    let error = error
        .explain(format!("The launch was {name:?}, with {grid:?} blocks of {block:?} threads."));
    cause.into_iter().fold(error, Error::explain)
}

fn cause(
    function: &Function,
    device: &Device,
    launch: &Launch,
    grid: Dim3,
    block: Dim3,
) -> Result<Option<String>> {
    let volume = |size: Dim3| size.axes().into_iter().map(u128::from).product::<u128>();
    let most_threads = function.attributes(device)?.max_threads_per_block;
    if !(1..=most_threads.into()).contains(&volume(block)) {
        return Ok(Some(format!("This kernel takes from 1 to {most_threads} threads in a block.")));
    }
    let limits = [
        ("block", block, [a::MAX_BLOCK_DIM_X, a::MAX_BLOCK_DIM_Y, a::MAX_BLOCK_DIM_Z]),
        ("grid", grid, [a::MAX_GRID_DIM_X, a::MAX_GRID_DIM_Y, a::MAX_GRID_DIM_Z]),
    ];
    for (what, size, [x, y, z]) in limits {
        let limit = [device.attribute(x)?, device.attribute(y)?, device.attribute(z)?];
        if size.axes().into_iter().zip(limit).any(|(size, limit)| size > limit) {
            return Ok(Some(format!("A {what} is at most {limit:?} on this device.")));
        }
    }
    if let Some(cluster) = launch.cluster {
        let divides = grid
            .axes()
            .into_iter()
            .zip(cluster.axes())
            .all(|(grid, cluster)| grid.is_multiple_of(cluster));
        if !divides || volume(cluster) > 8 {
            return Ok(Some(format!(
                "A cluster must divide the grid, and have at most 8 blocks; this is {:?}.",
                cluster.axes()
            )));
        }
    }
    if launch.cooperative {
        let each = function.max_active_blocks(device, volume(block) as u32, launch.shared_bytes)?;
        let most = each * device.multiprocessor_count()?;
        if volume(grid) > most.into() {
            return Ok(Some(format!(
                "At most {most} such blocks run at once, as a cooperative launch needs."
            )));
        }
    }
    Ok(None)
}
