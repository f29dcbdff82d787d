// Reductions in CUB and Thrust.
#include <cub/device/device_find.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/iterator>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>

#include "chains.h"
#include "pooled.h"

struct IsOdd {
    __device__ u32 operator()(u32 x) const { return x & 1; }
};

struct IsZero {
    __device__ bool operator()(u32 x) const { return x == 0; }
};

struct IsNotZero {
    __device__ bool operator()(u32 x) const { return x != 0; }
};

template <class T> static cudaError_t sum_of(Call* c) {
    return cub::DeviceReduce::Sum(c->scratch, c->scratch_bytes, c->in<T>(0), answer_of<T>(c), c->len,
                                  c->stream);
}

static cudaError_t sum(Call* c) {
    return with_element(c, [&](auto element) { return sum_of<decltype(element)>(c); });
}
CUB_PEERS(sum)

PEER cub_sum_f32(Call* c) { return finish(c, sum_of<float>(c)); }

PEER cub_min(Call* c) {
    return finish(c, cub::DeviceReduce::Min(c->scratch, c->scratch_bytes, c->in<float>(0),
                                            answer_of<float>(c), c->len, c->stream));
}

PEER cub_max(Call* c) {
    return finish(c, cub::DeviceReduce::Max(c->scratch, c->scratch_bytes, c->in<u32>(0), c->answer,
                                            c->len, c->stream));
}

PEER cub_argmin(Call* c) {
    return finish(c, cub::DeviceReduce::ArgMin(c->scratch, c->scratch_bytes, c->in<float>(0),
                                               answer_of<float>(c) + 1, answer_of<int>(c), c->len,
                                               c->stream));
}

template <class Op, class Test> static const char* reduce_tests(Call* c, u32 initial) {
    return finish(c, cub::DeviceReduce::TransformReduce(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                                        c->answer, c->len, Op{}, Test{}, initial,
                                                        c->stream));
}

PEER cub_count(Call* c) { return reduce_tests<cuda::std::plus<u32>, IsOdd>(c, 0); }
PEER cub_any(Call* c) { return reduce_tests<cuda::std::bit_or<u32>, IsZero>(c, 0); }
PEER cub_all(Call* c) { return reduce_tests<cuda::std::bit_and<u32>, IsNotZero>(c, 1); }

// Given a plain pointer, the search would poll its result in the host's memory. Through an iterator
// it works in its scratch, and writes the answer once.
template <class Answer> static const char* find_zero(Call* c, Answer answer_for_index) {
    cuda::transform_output_iterator answer(c->answer, answer_for_index);
    return finish(c, cub::DeviceFind::FindIf(c->scratch, c->scratch_bytes, c->in<u32>(0), answer,
                                             IsZero{}, c->len, cuda::stream_ref(c->stream)));
}

struct IsBelow {
    u32 end;

    __host__ __device__ u32 operator()(u32 index) const { return index < end; }
};

PEER cub_find_any(Call* c) { return find_zero(c, IsBelow{u32(c->len)}); }
PEER cub_position(Call* c) { return find_zero(c, cuda::std::identity{}); }

PEER cub_dot(Call* c) {
    cuda::zip_transform_iterator products(cuda::std::multiplies<float>{}, c->in<float>(0), c->in<float>(1));
    return finish(c, cub::DeviceReduce::Sum(c->scratch, c->scratch_bytes, products, answer_of<float>(c),
                                            c->len, c->stream));
}

// Gives what `work` makes of the input as the answer.
template <class Work> static const char* ask_thrust(Call* c, Work work) {
    auto* x = c->in<u32>(0);
    return attempt(c, [&](auto on) { *c->answer = work(on, x, x + c->len); });
}

PEER thrust_sum(Call* c) {
    return ask_thrust(c, [](auto on, u32* x, u32* end) { return thrust::reduce(on, x, end, 0u); });
}

PEER thrust_any(Call* c) {
    return ask_thrust(c, [](auto on, u32* x, u32* end) { return thrust::any_of(on, x, end, IsZero{}); });
}

PEER thrust_position(Call* c) {
    return ask_thrust(c, [](auto on, u32* x, u32* end) { return thrust::find_if(on, x, end, IsZero{}) - x; });
}

PEER thrust_dot(Call* c) {
    auto *x = c->in<float>(0), *y = c->in<float>(1);
    return attempt(c, [&](auto on) {
        *answer_of<float>(c) = thrust::inner_product(on, x, x + c->len, y, 0.f);
    });
}
