// The pull on each body (x, y, z, mass) of all the bodies, which pass through shared memory a tile
// at a time.
constexpr unsigned THREADS = 256;

extern "C" __global__ void __launch_bounds__(THREADS)
    nbody(const float4* __restrict__ bodies, float4* __restrict__ pulls, unsigned count, float softening) {
    __shared__ float4 tile[THREADS];
    unsigned i = blockIdx.x * THREADS + threadIdx.x;
    float4 own = bodies[i], pull = {};
    for (unsigned start = 0; start < count; start += THREADS) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
#pragma unroll 32
        for (unsigned j = 0; j < THREADS; j++) {
            float4 other = tile[j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrtf(fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, softening))));
            float strength = other.w * inverse * (inverse * inverse);
            pull.x = fmaf(dx, strength, pull.x);
            pull.y = fmaf(dy, strength, pull.y);
            pull.z = fmaf(dz, strength, pull.z);
        }
        __syncthreads();
    }
    pulls[i] = pull;
}
