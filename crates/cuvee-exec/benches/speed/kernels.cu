// Rebuild with: nvcc -ptx -arch=compute_75 kernels.cu

extern "C" __global__ void saxpy(const float* x, float* y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2.0f * x[i] + y[i];
}

extern "C" __global__ void saxpy_in_a_loop(const float* x, float* y, unsigned n) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = 2.0f * x[i] + y[i];
}

extern "C" __global__ void gather(const float* x, float* y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i * 40503 & (n - 1)];
}

extern "C" __global__ void block_sums(const float* x, float* y, unsigned n) {
    __shared__ float sums[256];
    sums[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
    for (unsigned gap = 128; gap >= 32; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap) sums[threadIdx.x] += sums[threadIdx.x + gap];
    }
    if (threadIdx.x >= 32) return;
    float sum = sums[threadIdx.x];
    for (unsigned gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

// Squares an n by n matrix.
extern "C" __global__ void tiled_product(const float* x, float* y, unsigned n) {
    __shared__ float a[16][16], b[16][16];
    unsigned tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    unsigned column = blockIdx.x % (n / 16) * 16 + tx, row = blockIdx.x / (n / 16) * 16 + ty;
    float sum = 0;
    for (unsigned tile = 0; tile < n; tile += 16) {
        a[ty][tx] = x[row * n + tile + tx];
        b[ty][tx] = x[(tile + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    y[row * n + column] = sum;
}

extern "C" __global__ void exponential(const float* x, float* y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = expf(x[i]);
}
