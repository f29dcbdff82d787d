// Kernels whose results are recorded on a GPU. Rebuild a file's PTX in this folder with
//   nvcc -ptx -arch=compute_90 NAME.cu
//
// Each kernel gets 65536 random words, 65536 zeroed ones to fill, and 8 KiB of dynamic shared memory.
// The tests read the launch from its declaration. The mode is EXACT, COOPERATIVE (also exact), or
// SINGLE or DOUBLE for a kernel whose first 3072 bytes of output are approximate floats.
#pragma once

#define KERNEL(name, blocks, threads, mode, ...) \
    extern "C" __global__ void __VA_ARGS__ name(const unsigned* __restrict__ in, unsigned* out)

#define TID (threadIdx.x)
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

extern __shared__ __align__(16) unsigned dynamic[];

__device__ inline unsigned mix(unsigned hash, unsigned value) { return hash * 31 + value; }

// A float in [-4, 4).
__device__ inline float real(unsigned bits) { return (int)(bits & ~255u) * 0x1p-29f; }
