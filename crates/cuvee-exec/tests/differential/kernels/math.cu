// The maths library and the small floating-point types.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "common.cuh"

// Every 8th thread takes the slow path of the trigonometric functions.
template <typename T>
__device__ void library(const unsigned* in, T* out) {
    T x = real(in[GID]), y = fabs((T)real(in[GID + 99])), angle = TID % 8 ? x : x * (T)1e18;
    T results[] = {sin(angle), tan(x), exp(x), log(y), pow(y, x), tanh(x), erf(x), atan2(x, y), cbrt(x), fmod(angle, y),
                   log1p(y), rsqrt(y)};
    for (int i = 0; i < 12; i++) out[i * blockDim.x + TID] = results[i];
}

KERNEL(single_precision_library, 1, 64, SINGLE) { library(in, (float*)out); }

KERNEL(double_precision_library, 1, 32, DOUBLE) { library(in, (double*)out); }

KERNEL(fast_intrinsics, 1, 64, SINGLE) {
    float x = real(in[GID]), y = fabsf(real(in[GID + 99]));
    float results[] = {__sinf(x), __cosf(x), __expf(x), __logf(y), __fdividef(x, y), __saturatef(x), __frsqrt_rn(y)};
    for (int i = 0; i < 7; i++) ((float*)out)[i * 64 + TID] = results[i];
}

template <typename Pair>
__device__ unsigned small_floats(Pair a, Pair b) {
    Pair result = __hfma2(a, b, __hmax2(__habs2(a), __hneg2(b)));
    result.x = __hlt(a.x, b.y) ? __hmul_rn(result.x, b.x) : hfloor(result.y);
    result = __hadd2_rn(result, __shfl_xor_sync(~0u, a, 3));
    return *(unsigned*)&result;
}

KERNEL(half_precision, 2, 64, EXACT) {
    float2 a{real(in[GID]), real(in[GID + 128])}, b{real(in[GID + 256]), real(in[GID + 384])};
    out[GID] = small_floats(__float22half2_rn(a), __float22half2_rn(b));
    out[GID + 128] = small_floats(__float22bfloat162_rn(a), __float22bfloat162_rn(b));
    out[GID + 256] = __float_as_uint((float)__nv_fp8_e4m3(a.x * 200) + (float)__nv_fp8_e5m2(b.x));
    atomicAdd((__half*)(out + 512) + TID % 7, __int2half_rn(in[GID] % 9));
}
