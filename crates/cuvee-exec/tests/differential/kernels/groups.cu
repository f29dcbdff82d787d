// Cooperative groups, from tiles to clusters and the whole grid.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "common.cuh"

namespace cg = cooperative_groups;

KERNEL(tiles, 2, 128, EXACT) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    dynamic[TID] = in[GID];
    tile.sync();
    unsigned x = dynamic[TID ^ 7];
    out[GID] = cg::reduce(tile, x, cg::greater<unsigned>()) + cg::inclusive_scan(tile, x) + tile.ballot(x & 1);
}

KERNEL(tiles_of_several_warps, 2, 256, EXACT) {
    auto tile = cg::tiled_partition<128>(cg::this_thread_block());
    dynamic[TID] = in[GID];
    tile.sync();
    unsigned x = dynamic[TID ^ 127];
    out[GID] = cg::reduce(tile, x, cg::plus<unsigned>()) + tile.shfl(x, 77) + cg::exclusive_scan(tile, x);
}

KERNEL(partitions, 2, 64, EXACT) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto peers = cg::labeled_partition(warp, in[GID] % 5);
    out[GID] = cg::inclusive_scan(peers, in[GID]) + peers.shfl_down(TID, 1) * (peers.thread_rank() + 1 < peers.size());
}

KERNEL(aggregated_increment, 4, 96, EXACT) {
    if (in[GID] % 3 == 0) return;
    auto active = cg::coalesced_threads();
    unsigned first = active.thread_rank() == 0 ? atomicAdd(out, active.size()) : 0;
    out[1 + active.shfl(first, 0) + active.thread_rank()] = 1;
}

KERNEL(group_copy, 2, 64, EXACT) {
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, dynamic, in + blockIdx.x * 300, 300 * sizeof(unsigned));
    cg::wait(block);
    out[GID] = dynamic[299 - TID * 4];
}

KERNEL(grid_barriers, 24, 96, COOPERATIVE) {
    auto grid = cg::this_grid();
    unsigned x = in[GID];
    for (int round = 0; round < 6; round++) {
        out[GID] = x;
        grid.sync();
        x = mix(x, out[x % grid.size()]);
        grid.sync();
    }
}

KERNEL(distributed_shared_memory, 8, 64, EXACT, __cluster_dims__(4, 1, 1)) {
    __shared__ unsigned total;
    auto cluster = cg::this_cluster();
    dynamic[TID] = in[GID];
    if (TID == 0) total = 0;
    cluster.sync();
    unsigned* neighbour = cluster.map_shared_rank(dynamic, (cluster.block_rank() + 1) % 4);
    atomicAdd(cluster.map_shared_rank(&total, TID % 4), neighbour[63 - TID]);
    unsigned rank = cluster.query_shared_rank(neighbour);
    cluster.sync();
    out[GID] = total + rank + cluster.block_index().x + cg::this_grid().cluster_rank();
}
