// A C function that launches with `<<<>>>`, as other libraries' do.

__global__ void add_bias(float* data, float bias, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] += bias;
}

extern "C" int launch_add_bias(float* data, float bias, unsigned n, cudaStream_t stream) {
    add_bias<<<(n + 255) / 256, 256, 0, stream>>>(data, bias, n);
    return cudaGetLastError();
}
