// One step of diffusion on a square plate whose edges let no heat out. A block of 32 by 8 threads
// stages a tile of 32 by 32 cells in shared memory, with a halo of one cell.
constexpr unsigned TILE = 32, ROWS = 8;

extern "C" __global__ void __launch_bounds__(TILE* ROWS)
    heat(const float* __restrict__ plate, float* __restrict__ next, unsigned side, float rate) {
    __shared__ float tile[TILE + 2][TILE + 2];
    unsigned x = threadIdx.x, y = threadIdx.y;
    unsigned left = blockIdx.x * TILE, top = blockIdx.y * TILE;
#pragma unroll
    for (unsigned i = 0; i < TILE; i += ROWS) {
        tile[y + i + 1][x + 1] = plate[(top + y + i) * side + left + x];
    }
    // Four warps each fetch one side of the halo. Beyond the plate, its edge repeats.
    if (y == 0) tile[0][x + 1] = plate[(max(top, 1u) - 1) * side + left + x];
    if (y == 1) tile[TILE + 1][x + 1] = plate[min(top + TILE, side - 1) * side + left + x];
    if (y == 2) tile[x + 1][0] = plate[(top + x) * side + max(left, 1u) - 1];
    if (y == 3) tile[x + 1][TILE + 1] = plate[(top + x) * side + min(left + TILE, side - 1)];
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < TILE; i += ROWS) {
        unsigned r = y + i + 1, c = x + 1;
        float here = tile[r][c];
        float around = (tile[r - 1][c] + tile[r + 1][c]) + (tile[r][c - 1] + tile[r][c + 1]);
        next[(top + y + i) * side + left + x] = fmaf(rate, fmaf(-4, here, around), here);
    }
}
