// c = a * b for square row-major matrices. A block of 256 threads computes a tile of 128 by 128, and
// each thread holds 8 by 8 of its sums in registers. While the block multiplies one slab of 8 steps
// from shared memory, the next is on its way to registers.
constexpr unsigned TILE = 128, HALF = TILE / 2, DEPTH = 8;

__device__ float4 load4(const float* from) { return *reinterpret_cast<const float4*>(from); }
__device__ void store4(float* to, float4 quad) { *reinterpret_cast<float4*>(to) = quad; }

extern "C" __global__ void __launch_bounds__(256, 2)
    sgemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, unsigned n) {
    // The slab of `a` is transposed, so that both are read along rows. Its padding keeps the stores
    // that transpose it on different banks.
    __shared__ alignas(16) float a_slab[DEPTH][TILE + 4], b_slab[DEPTH][TILE];
    unsigned t = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    // Each thread fetches four elements of each slab.
    unsigned a_row = t / 2, a_step = t % 2 * 4, b_step = t / 32, b_column = t % 32 * 4;
    const float* a_next = a + (top + a_row) * n + a_step;
    const float* b_next = b + b_step * n + left + b_column;
    // A thread's sums are four squares of 4 by 4, half a tile apart, so that neighbouring threads
    // read neighbouring quads.
    unsigned row = t / 16 * 4, column = t % 16 * 4;

    float sums[8][8] = {};
    float4 a_quad = load4(a_next), b_quad = load4(b_next);
    for (unsigned start = 0; start < n; start += DEPTH) {
        a_slab[a_step][a_row] = a_quad.x;
        a_slab[a_step + 1][a_row] = a_quad.y;
        a_slab[a_step + 2][a_row] = a_quad.z;
        a_slab[a_step + 3][a_row] = a_quad.w;
        store4(&b_slab[b_step][b_column], b_quad);
        __syncthreads();
        if (start + DEPTH < n) {
            a_quad = load4(a_next += DEPTH);
            b_quad = load4(b_next += DEPTH * n);
        }
#pragma unroll
        for (unsigned k = 0; k < DEPTH; k++) {
            float4 a0 = load4(&a_slab[k][row]), a1 = load4(&a_slab[k][row + HALF]);
            float4 b0 = load4(&b_slab[k][column]), b1 = load4(&b_slab[k][column + HALF]);
            float down[] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
            float across[] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
#pragma unroll
            for (unsigned i = 0; i < 8; i++) {
#pragma unroll
                for (unsigned j = 0; j < 8; j++) sums[i][j] = fmaf(down[i], across[j], sums[i][j]);
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < 8; i++) {
        float* to = c + (top + row + i / 4 * HALF + i % 4) * n + left + column;
        store4(to, {sums[i][0], sums[i][1], sums[i][2], sums[i][3]});
        store4(to + HALF, {sums[i][4], sums[i][5], sums[i][6], sums[i][7]});
    }
}
