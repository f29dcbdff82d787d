// Transposes a square matrix. A block of 32 by 8 threads turns a tile of 32 by 32 in shared memory,
// so that both its reads and its writes run along rows.
constexpr unsigned TILE = 32, ROWS = 8;

extern "C" __global__ void __launch_bounds__(TILE* ROWS)
    transpose(const float* __restrict__ from, float* __restrict__ to, unsigned side) {
    // The extra column spreads a column of the tile over all the banks.
    __shared__ float tile[TILE][TILE + 1];
    unsigned x = threadIdx.x, y = threadIdx.y;
    unsigned left = blockIdx.x * TILE, top = blockIdx.y * TILE;
#pragma unroll
    for (unsigned i = 0; i < TILE; i += ROWS) tile[y + i][x] = from[(top + y + i) * side + left + x];
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < TILE; i += ROWS) to[(left + y + i) * side + top + x] = tile[x][y + i];
}
