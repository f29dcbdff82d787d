//! Why a launch was refused. The driver checks the shape, so the hot path does not.

use super::{Dim3, Launch, options};
use crate::attributes as a;
use crate::module::LoadedCode;
use crate::{Error, ErrorKind, Result, Stream, sys};

#[cold]
pub(super) fn explain(
    error: Error,
    name: &str,
    kernel: &LoadedCode,
    on: (&Launch, &Stream),
    (grid, block): (Dim3, Dim3),
) -> Error {
    if error.is_context_lost() {
        return error;
    }
    let is_about_shape = error.kind() == ErrorKind::InvalidArgument;
    let cause = is_about_shape.then(|| cause(kernel, on, grid, block).ok().flatten()).flatten();
    let (grid, block) = (grid.axes(), block.axes());
    let error = error
        .explain(format!("The launch was {name:?}, with {grid:?} blocks of {block:?} threads."));
    cause.into_iter().fold(error, Error::explain)
}

/// Refuses a shape as the driver would. In a capture, the driver's own refusal would ruin that.
#[inline(never)]
pub(super) fn anticipate(
    name: &str,
    kernel: &LoadedCode,
    on: (&Launch, &Stream),
    (grid, block): (Dim3, Dim3),
) -> Result<()> {
    if cause(kernel, on, grid, block)?.is_none() {
        return Ok(());
    }
    let error =
        Error::from_status("cuLaunchKernelEx", sys::cudaError_enum_CUDA_ERROR_INVALID_VALUE);
    Err(explain(error, name, kernel, on, (grid, block)))
}

fn cause(
    kernel: &LoadedCode,
    (launch, stream): (&Launch, &Stream),
    grid: Dim3,
    block: Dim3,
) -> Result<Option<String>> {
    let most_threads = kernel.attributes.max_threads_per_block;
    if !(1..=most_threads.into()).contains(&block.volume()) {
        return Ok(Some(format!("This kernel takes from 1 to {most_threads} threads in a block.")));
    }
    let limits = [
        ("block", block, [a::MAX_BLOCK_DIM_X, a::MAX_BLOCK_DIM_Y, a::MAX_BLOCK_DIM_Z]),
        ("grid", grid, [a::MAX_GRID_DIM_X, a::MAX_GRID_DIM_Y, a::MAX_GRID_DIM_Z]),
    ];
    for (what, size, [x, y, z]) in limits {
        let limit = [x.of(&kernel.context)?, y.of(&kernel.context)?, z.of(&kernel.context)?];
        if size.axes().into_iter().zip(limit).any(|(size, limit)| size > limit) {
            return Ok(Some(format!("A {what} is at most {limit:?} on this device.")));
        }
    }
    if let Some(cluster) = launch.cluster_of(kernel) {
        let axes = cluster.axes();
        if let Some(required) = kernel.attributes.cluster.filter(|&required| required != cluster) {
            let required = required.axes();
            return Ok(Some(format!(
                "It was compiled for clusters of {required:?}, not {axes:?}."
            )));
        }
        if !grid.axes().into_iter().zip(axes).all(|(grid, side)| grid.is_multiple_of(side)) {
            return Ok(Some(format!("The cluster {axes:?} must divide the grid.")));
        }
        let most = options::largest_cluster(kernel, launch, block)?;
        if cluster.volume() > most.into() {
            return Ok(Some(format!(
                "A cluster has at most {most} such blocks; this is {axes:?}."
            )));
        }
    }
    if launch.cooperative {
        let most = options::resident_blocks(kernel, (launch, stream), block)?;
        if grid.volume() > most.into() {
            return Ok(Some(format!(
                "At most {most} such blocks run at once, as a cooperative launch needs; see \
                 `Launch::filling_device`."
            )));
        }
    }
    Ok(None)
}
