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

extern "C" __global__ void tree_reduction(const float* x, float* y, unsigned n) {
    __shared__ float sums[256];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) sums[t] += sums[t + gap];
        __syncthreads();
    }
    if (t == 0) y[blockIdx.x] = sums[0];
}

// Squares an n by n matrix.
extern "C" __global__ void tiled_product(const float* x, float* y, unsigned n) {
    __shared__ float a[16][16], b[16][16];
    unsigned tx = threadIdx.x, ty = threadIdx.y;
    unsigned column = blockIdx.x * 16 + tx, row = blockIdx.y * 16 + ty;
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

extern "C" __global__ void mandelbrot(const float*, float* y, unsigned n) {
    unsigned column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    float real = column * 3.0f / n - 2.0f, imaginary = row * 3.0f / n - 1.5f, a = 0, b = 0;
    int steps = 0;
    for (; steps < 256 && a * a + b * b <= 4; steps++) {
        float next = a * a - b * b + real;
        b = 2 * a * b + imaginary;
        a = next;
    }
    y[row * n + column] = steps;
}

// Each block takes one row of an n by n matrix.
extern "C" __global__ void softmax(const float* x, float* y, unsigned n) {
    __shared__ float partial[256];
    unsigned t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;
    float top = -INFINITY, total = 0;
    for (unsigned i = t; i < n; i += blockDim.x) top = fmaxf(top, x[i]);
    partial[t] = top;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) partial[t] = fmaxf(partial[t], partial[t + gap]);
        __syncthreads();
    }
    top = partial[0];
    __syncthreads();
    for (unsigned i = t; i < n; i += blockDim.x) total += y[i] = expf(x[i] - top);
    partial[t] = total;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) partial[t] += partial[t + gap];
        __syncthreads();
    }
    total = partial[0];
    for (unsigned i = t; i < n; i += blockDim.x) y[i] /= total;
}
