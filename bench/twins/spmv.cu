// y = A * x for a matrix in compressed sparse rows. Each warp sums one row.
extern "C" __global__ void __launch_bounds__(256)
    spmv(const unsigned* __restrict__ starts, const unsigned* __restrict__ columns,
         const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y,
         unsigned rows) {
    unsigned row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float sum = 0;
    for (unsigned i = starts[row] + lane, end = starts[row + 1]; i < end; i += 32) {
        sum = fmaf(values[i], x[columns[i]], sum);
    }
    for (unsigned step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (lane == 0) y[row] = sum;
}
