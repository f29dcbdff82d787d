// Thrust's side of the benchmark. Each call has finished when it returns.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "call.h"

template <class Work> static const char* attempt(const Call* call, Work work) {
    return error_of([&] { work(thrust::cuda::par.on(call->stream)); });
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

// The sorts work in place, on outputs that start as copies of the inputs.
PEER thrust_sort(Call* c) {
    auto* keys = c->out<u32>(0);
    return attempt(c, [&](auto on) { thrust::sort(on, keys, keys + c->len); });
}

PEER thrust_sort_pairs(Call* c) {
    auto* keys = c->out<u64>(0);
    return attempt(c, [&](auto on) { thrust::sort_by_key(on, keys, keys + c->len, c->out<u32>(1)); });
}
