// The softmax of each row, by one block. The width is known only at run time, so the row cannot stay
// in registers: the second and third passes read it from the cache.
constexpr unsigned THREADS = 256, WARPS = THREADS / 32;

// Gives every thread the reduction of the block's values. Each call needs `partials` of its own.
template <class Op> __device__ float reduce_block(float value, float* partials, Op op) {
    for (unsigned step = 16; step > 0; step /= 2) value = op(value, __shfl_xor_sync(~0u, value, step));
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = value;
    __syncthreads();
    value = partials[0];
    for (unsigned warp = 1; warp < WARPS; warp++) value = op(value, partials[warp]);
    return value;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    softmax(const float* __restrict__ logits, float* __restrict__ shares, unsigned width) {
    __shared__ float tops[WARPS], totals[WARPS];
    logits += size_t(blockIdx.x) * width;
    shares += size_t(blockIdx.x) * width;

    float top = -INFINITY, total = 0;
#pragma unroll 8
    for (unsigned c = threadIdx.x; c < width; c += THREADS) top = fmaxf(top, logits[c]);
    top = reduce_block(top, tops, [](float a, float b) { return fmaxf(a, b); });
#pragma unroll 8
    for (unsigned c = threadIdx.x; c < width; c += THREADS) total += expf(logits[c] - top);
    float scale = 1 / reduce_block(total, totals, [](float a, float b) { return a + b; });
#pragma unroll 8
    for (unsigned c = threadIdx.x; c < width; c += THREADS) shares[c] = expf(logits[c] - top) * scale;
}
