// A program that ignores errors and exits with 0. Its argument chooses what goes wrong.
#include "check.cuh"
#include <cstring>

namespace demo {
__global__ void overrun(int* values) { values[threadIdx.x] = 1; }

__global__ void rotate(int* values) {
    __shared__ int shared[64];
    shared[threadIdx.x] = threadIdx.x + 1;
    values[threadIdx.x] = shared[(threadIdx.x + 1) % 64] * 0.0f + 7;
}

__global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
}  // namespace demo

int main(int, char** arguments) {
    int *values, *unwritten;
    cudaMalloc(&values, 64 * sizeof(int));
    cudaMalloc(&unwritten, 64 * sizeof(int));
    for (char** bug = arguments + 1; *bug; bug++) {
        cudaMipmappedArray_t array;
        cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
        if (!strcmp(*bug, "overrun")) demo::overrun<<<1, 65>>>(values);
        if (!strcmp(*bug, "race")) demo::rotate<<<1, 64>>>(values);
        if (!strcmp(*bug, "unwritten")) demo::copy<<<1, 64>>>(values, unwritten);
        if (!strcmp(*bug, "array")) cudaMallocMipmappedArray(&array, &format, {8}, 2);
        if (!strcmp(*bug, "late")) atexit([] { demo::overrun<<<1, 1>>>(nullptr); });
        if (!strcmp(*bug, "print")) printf("last %d\n", download(values + 63));
    }
}
