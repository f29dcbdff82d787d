//! The grid of a launch that names none.

use cuvee_ir::checked::Wanted;

use crate::{Device, Dim3, Result, attributes};

/// The most blocks along each axis, on every supported device.
const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];

/// The grid that gives each axis what it wants, in whole clusters. It is `None` if the kernel does
/// not say. Stride loops cover whatever the hardware's limits cut off.
pub(super) fn choose(
    (device, multiprocessors): (&Device, u32),
    wanted: [Wanted; 3],
    threads: Dim3,
    cluster: Dim3,
) -> Result<Option<Dim3>> {
    let (mut grid, mut open_axis) = ([1; 3], None);
    for (axis, wanted) in wanted.into_iter().enumerate() {
        match wanted {
            Wanted::Unused => {}
            Wanted::Blocks(blocks) => grid[axis] = blocks.clamp(1, LARGEST_GRID[axis].into()),
            Wanted::Any => open_axis = open_axis.or(Some(axis)),
            Wanted::Unknown => return Ok(None),
        }
    }
    if let Some(axis) = open_axis {
        let each = device.attribute(attributes::MAX_THREADS_PER_MULTIPROCESSOR)?;
        let blocks = each.div_ceil(threads.volume() as u32) * multiprocessors;
        grid[axis] = u64::from(blocks).div_ceil(grid.iter().product());
    }
    let in_clusters = |axis: usize| {
        let (side, most) = (u64::from(cluster.axes()[axis].max(1)), u64::from(LARGEST_GRID[axis]));
        (grid[axis].div_ceil(side).min(most / side).max(1) * side) as u32
    };
    Ok(Some(std::array::from_fn(in_clusters).into()))
}

/// Cuts a grid to at most `blocks`, but to no less than one cluster.
pub(super) fn shrink(grid: Dim3, blocks: u32, cluster: Dim3) -> Dim3 {
    let mut clusters = (u128::from(blocks) / cluster.volume().max(1)).max(1) as u32;
    let cut = |axis: usize| {
        let side = cluster.axes()[axis].max(1);
        let kept = (grid.axes()[axis] / side).min(clusters);
        clusters /= kept;
        kept * side
    };
    std::array::from_fn(cut).into()
}
