// Cooperative groups: tiles, a grid-wide barrier, and a cluster's shared memory.
#include "check.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__global__ void sum_then_spread(int* total, int* seen) {
    auto grid = cg::this_grid();
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    int sum = cg::reduce(tile, int(grid.thread_rank()), cg::plus<int>());
    if (tile.thread_rank() == 0) atomicAdd(total, sum);
    grid.sync();
    seen[grid.thread_rank()] = *total;
}

__global__ void read_neighbour(int* seen) {
    __shared__ int own;
    auto cluster = cg::this_cluster();
    own = 10 * blockIdx.x;
    cluster.sync();
    seen[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1);
    cluster.sync();
}

int main() {
    int *total = managed<int>(1), *seen = managed<int>(256), blocks;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sum_then_spread, 64, 0));
    void* arguments[] = {&total, &seen};
    CHECK(cudaLaunchCooperativeKernel(sum_then_spread, 4, 64, arguments));
    CHECK(cudaDeviceSynchronize());
    printf("%d blocks fit; the first and last thread saw %d and %d\n", blocks, seen[0], seen[255]);

    cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
    pairs.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {dim3(4), dim3(1), 0, 0, &pairs, 1};
    CHECK(cudaLaunchKernelEx(&config, read_neighbour, seen));
    CHECK(cudaDeviceSynchronize());
    printf("neighbours %d %d %d %d\n", seen[0], seen[1], seen[2], seen[3]);
}
