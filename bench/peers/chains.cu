// Fills, reductions, scans and filters in CUB and Thrust.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include "call.h"

constexpr u32 FILL_VALUE = 0x01020304;

struct IsOdd {
    __device__ bool operator()(u32 x) const { return x & 1; }
};

PEER cub_sum(Call* c) {
    return finish(c, cub::DeviceReduce::Sum(c->scratch, c->scratch_bytes, c->in<u32>(0), c->answer,
                                            c->len, c->stream));
}

PEER cub_scan(Call* c) {
    return finish(c, cub::DeviceScan::InclusiveSum(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                                   c->out<u32>(0), c->len, c->stream));
}

PEER cub_select(Call* c) {
    return finish(c, cub::DeviceSelect::If(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                           c->out<u32>(0), c->answer, c->len, IsOdd{}, c->stream));
}

PEER thrust_fill(Call* c) {
    return attempt(c, [&](auto on) { thrust::fill_n(on, c->out<u32>(0), c->len, FILL_VALUE); });
}

PEER thrust_sum(Call* c) {
    auto* x = c->in<u32>(0);
    return attempt(c, [&](auto on) { *c->answer = thrust::reduce(on, x, x + c->len, 0u); });
}

PEER thrust_dot(Call* c) {
    auto *x = c->in<float>(0), *y = c->in<float>(1);
    return attempt(c, [&](auto on) {
        *c->answer = cuda::std::bit_cast<u32>(thrust::inner_product(on, x, x + c->len, y, 0.f));
    });
}

PEER thrust_scan(Call* c) {
    auto* x = c->in<u32>(0);
    return attempt(c, [&](auto on) { thrust::inclusive_scan(on, x, x + c->len, c->out<u32>(0)); });
}

PEER thrust_select(Call* c) {
    auto* x = c->in<u32>(0);
    auto* kept = c->out<u32>(0);
    return attempt(c, [&](auto on) {
        *c->answer = thrust::copy_if(on, x, x + c->len, kept, IsOdd{}) - kept;
    });
}
