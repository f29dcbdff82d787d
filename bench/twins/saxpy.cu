// z = a * x + y. Each thread moves four elements with 16-byte accesses.
extern "C" __global__ void __launch_bounds__(256)
    saxpy(float a, const float4* __restrict__ x, const float4* __restrict__ y, float4* __restrict__ z,
          unsigned quads) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= quads) return;
    float4 p = x[i], q = y[i];
    z[i] = {fmaf(a, p.x, q.x), fmaf(a, p.y, q.y), fmaf(a, p.z, q.z), fmaf(a, p.w, q.w)};
}
