// Separate compilation. This file is compiled twice, once with PART defined.
#include "check.cuh"

// Each object has its own of these two, and both have the template.
static __device__ __noinline__ int own() {
#ifdef PART
    printf("in the part\n");
    return 100;
#else
    printf("in the main object\n");
    return 20;
#endif
}

template <class T> __device__ __noinline__ T twice(T value) { return 2 * value; }

#ifdef PART
__device__ int offset = 3;
__device__ int from_part() { return twice(own()); }
#else
extern __device__ int offset;
__device__ int from_part();

__global__ void combine(int* result) {
    int first = from_part();
    *result = first + twice(own()) + offset;
}

int main() {
    int* result = managed<int>(1);
    combine<<<1, 1>>>(result);
    CHECK(cudaDeviceSynchronize());
    printf("%d\n", *result);
}
#endif
