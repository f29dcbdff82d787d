//! How many blocks and clusters fit on a device at once.

use super::*;

const WARP: usize = 32;

/// Shared memory is handed out in multiples of this.
const SHARED_GRANULE: usize = 128;

pub(super) fn blocks_per_multiprocessor(
    driver: &Driver,
    id: Id<Function>,
    threads: usize,
    dynamic_bytes: usize,
) -> Result<usize> {
    valid(threads > 0)?;
    if threads > attribute_of(driver, id, MAX_THREADS_PER_BLOCK)? as usize
        || dynamic_bytes > attribute_of(driver, id, MAX_DYNAMIC_SHARED)? as usize
    {
        return Ok(0);
    }
    let limits = Multiprocessor::of(device_of_function(driver, id));
    let shared = driver.kernel_of(id)?.static_shared_bytes + dynamic_bytes + limits.reserved_bytes;
    let by_shared = limits.shared_bytes / shared.next_multiple_of(SHARED_GRANULE).max(1);
    Ok(limits.blocks.min(limits.threads / threads.next_multiple_of(WARP)).min(by_shared))
}

/// How many blocks of a shape the whole device holds.
pub(super) fn resident_blocks(driver: &Driver, id: Id<Function>, shape: &Shape) -> Result<u64> {
    let threads = volume(shape.block).try_into().unwrap_or(usize::MAX);
    let blocks = blocks_per_multiprocessor(driver, id, threads, shape.shared_bytes as usize)?;
    Ok(blocks as u64 * u64::from(device_of_function(driver, id).multiprocessors))
}

pub(super) fn largest_cluster(driver: &Driver, id: Id<Function>) -> Result<u64> {
    let allowed = if attribute_of(driver, id, LARGE_CLUSTERS)? == 0 { 8 } else { 16 };
    Ok(if Multiprocessor::of(device_of_function(driver, id)).has_clusters { allowed } else { 0 })
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    driver: &mut Locked,
    blocks: Out<c_int>,
    id: Id<Function>,
    threads: c_int,
    dynamic_bytes: usize,
) -> Result {
    let id = function_or_kernel(driver, id, thread::CONTEXT.get())?;
    blocks.set(blocks_per_multiprocessor(driver, id, threads.max(0) as usize, dynamic_bytes)? as c_int)
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    driver: &mut Locked,
    blocks: Out<c_int>,
    id: Id<Function>,
    threads: c_int,
    dynamic_bytes: usize,
    flags: c_uint,
) -> Result {
    valid(flags <= CUoccupancy_flags_enum_CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(driver, blocks, id, threads, dynamic_bytes)
}

pub fn cuOccupancyMaxPotentialBlockSize(
    driver: &mut Locked,
    grid: Out<c_int>,
    block: Out<c_int>,
    id: Id<Function>,
    bytes_for: CUoccupancyB2DSize,
    dynamic_bytes: usize,
    limit: c_int,
) -> Result {
    valid(limit >= 0)?;
    let id = function_or_kernel(driver, id, thread::CONTEXT.get())?;
    let most = attribute_of(driver, id, MAX_THREADS_PER_BLOCK)?;
    let most = if limit == 0 { most } else { most.min(limit) } as usize;
    let (mut best_blocks, mut best_threads) = (0, 0);
    for threads in (1..=most.div_ceil(WARP)).rev().map(|warps| most.min(warps * WARP)) {
        // SAFETY: the entry point's caller vouches for its function.
        let ask =
            || bytes_for.map_or(dynamic_bytes, |bytes_for| unsafe { bytes_for(threads as c_int) });
        let bytes = Locked::unlocked(driver, ask);
        let blocks = blocks_per_multiprocessor(driver, id, threads, bytes)?;
        if blocks * threads > best_blocks * best_threads {
            (best_blocks, best_threads) = (blocks, threads);
        }
    }
    grid.set(best_blocks as c_int * device_of_function(driver, id).multiprocessors as c_int)?;
    block.set(best_threads as c_int)
}

pub fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    driver: &mut Locked,
    grid: Out<c_int>,
    block: Out<c_int>,
    id: Id<Function>,
    bytes_for: CUoccupancyB2DSize,
    dynamic_bytes: usize,
    limit: c_int,
    flags: c_uint,
) -> Result {
    valid(flags <= CUoccupancy_flags_enum_CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    cuOccupancyMaxPotentialBlockSize(driver, grid, block, id, bytes_for, dynamic_bytes, limit)
}

pub fn cuOccupancyAvailableDynamicSMemPerBlock(
    driver: &mut Locked,
    bytes: Out<usize>,
    id: Id<Function>,
    blocks: c_int,
    threads: c_int,
) -> Result {
    let (blocks, threads) = (blocks.max(0) as usize, threads.max(0) as usize);
    valid((1..=blocks_per_multiprocessor(driver, id, threads, 0)?).contains(&blocks))?;
    let limits = Multiprocessor::of(device_of_function(driver, id));
    let share = limits.shared_bytes / blocks / SHARED_GRANULE * SHARED_GRANULE;
    let spare = share - limits.reserved_bytes - driver.kernel_of(id)?.static_shared_bytes;
    bytes.set(spare.min(attribute_of(driver, id, MAX_DYNAMIC_SHARED)? as usize))
}

pub fn cuOccupancyMaxActiveClusters(
    driver: &mut Locked,
    clusters: Out<c_int>,
    id: Id<Function>,
    config: In<CUlaunchConfig>,
) -> Result {
    let id = function_or_kernel(driver, id, thread::CONTEXT.get())?;
    let shape = read_shape(&config)?;
    let cluster = cluster_of(driver, id, &shape)?.ok_or(INVALID_CLUSTER_SIZE)?;
    let stream = Id::new(config.get()?.hStream as u64);
    clusters.set((resident_blocks_on(driver, stream, id, &shape)? / volume(cluster)) as c_int)
}

pub fn cuOccupancyMaxPotentialClusterSize(
    driver: &mut Locked,
    size: Out<c_int>,
    id: Id<Function>,
    config: In<CUlaunchConfig>,
) -> Result {
    let id = function_or_kernel(driver, id, thread::CONTEXT.get())?;
    let resident = resident_blocks(driver, id, &read_shape(&config)?)?;
    size.set(largest_cluster(driver, id)?.min(resident) as c_int)
}
