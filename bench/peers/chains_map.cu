// Fills, maps, gathers and scatters in CUB, Thrust and the driver.
#include <cstring>
#include <cub/device/device_transform.cuh>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>
#include <thrust/tabulate.h>

#include "chains.h"
#include "pooled.h"

// An element is filled with as many of these as it holds.
constexpr std::uint8_t FILL_BYTES[16] = {4, 3, 2, 1, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

PEER thrust_fill(Call* c) {
    return with_element(c, [&](auto value) {
        std::memcpy(&value, FILL_BYTES, sizeof value);
        return attempt(c, [&](auto on) { thrust::fill_n(on, c->out<decltype(value)>(0), c->len, value); });
    });
}

template <class Inputs, class Output, class Op>
static const char* transform(Call* c, Inputs inputs, Output output, Op op) {
    return finish(c, cub::DeviceTransform::Transform(c->scratch, c->scratch_bytes, inputs, output,
                                                     c->len, op, c->stream));
}

struct Twice {
    template <class T> __device__ T operator()(T x) const { return x + x; }
};

struct Halves {
    __device__ auto operator()(u64 x) const { return cuda::std::make_tuple(u32(x), u32(x >> 32)); }
};

// CUB keeps the tile size that it chose for its first call, and a short one makes it choose badly.
template <class T> static bool prime_map() {
    constexpr int LEN = 1 << 16;
    T* memory;
    return !cudaMalloc(&memory, LEN * sizeof(T)) &&
           !cub::DeviceTransform::Transform(memory, memory, LEN, Twice{}) && !cudaFree(memory);
}

PEER cub_map(Call* c) {
    return with_element(c, [&](auto element) {
        using T = decltype(element);
        [[maybe_unused]] static bool is_primed = prime_map<T>();
        return transform(c, c->in<T>(0), c->out<T>(0), Twice{});
    });
}

struct Softplus {
    __device__ float operator()(float x) const { return logf(expf(x) + 1); }
};

PEER cub_softplus(Call* c) { return transform(c, c->in<float>(0), c->out<float>(0), Softplus{}); }

PEER cub_update_with(Call* c) {
    auto* y = c->out<u32>(0);
    return transform(c, cuda::std::tuple{y, c->in<u32>(0)}, y, cuda::std::bit_and<u32>{});
}

PEER cub_unzip(Call* c) {
    auto* low = c->out<u32>(0);
    auto* high = c->out<u32>(1);
    return transform(c, c->in<u64>(0), thrust::make_zip_iterator(low, high), Halves{});
}

PEER thrust_rev(Call* c) {
    auto* x = c->in<u32>(0);
    return attempt(c, [&](auto on) { thrust::reverse_copy(on, x, x + c->len, c->out<u32>(0)); });
}

// The indices are their own table.
PEER thrust_gather(Call* c) {
    auto* x = c->in<u32>(0);
    return attempt(c, [&](auto on) { thrust::gather(on, x, x + c->len, x, c->out<u32>(0)); });
}

// Writes each index's own position.
PEER thrust_scatter(Call* c) {
    thrust::counting_iterator<u32> first(0);
    return attempt(c, [&](auto on) {
        thrust::scatter(on, first, first + c->len, c->in<u32>(0), c->out<u32>(0));
    });
}

constexpr u32 STENCIL_WIDTH = 4001;

struct SumAround {
    const std::uint8_t* picture;
    u32 len;

    __device__ std::uint8_t operator()(u32 pixel) const {
        u32 sum = 0;
        for (u32 i = 0; i < 9; i++) {
            u32 near = pixel + i / 3 * STENCIL_WIDTH + i % 3 - (STENCIL_WIDTH + 1);
            if (near < len) sum += __ldg(picture + near);
        }
        return sum;
    }
};

PEER thrust_stencil(Call* c) {
    auto* sums = c->out<std::uint8_t>(0);
    SumAround sum_around{c->in<std::uint8_t>(0), u32(c->len)};
    return attempt(c, [&](auto on) { thrust::tabulate(on, sums, sums + c->len, sum_around); });
}
