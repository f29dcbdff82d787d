// The indices of floats in sorted order. CUB has no call for that, so it sorts pairs. Their indices
// have 32 bits until the end, which is faster.
#include <algorithm>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>

#include "call.h"
#include "sorts.h"

namespace {

constexpr int THREADS = 256, PER_THREAD = 4;

// Without a source it writes each place's own index.
template <class T> __global__ void write_indices(T* to, const u32* from, int len) {
    for (u32 row = 0; row < PER_THREAD; row++) {
        u32 i = (blockIdx.x * PER_THREAD + row) * THREADS + threadIdx.x;
        if (i < len) to[i] = from ? from[i] : i;
    }
}

// The outputs are the sorted keys, the first `wanted` indices, and room for two arrays of `u32`.
template <bool is_descending> const char* sort_indices(Call* c, int wanted) {
    auto write = [&](auto* to, const u32* from, int len) {
        int blocks = cuda::ceil_div(len, THREADS * PER_THREAD);
        if (c->scratch) write_indices<<<blocks, THREADS, 0, c->stream>>>(to, from, len);
    };
    u32 *unsorted = c->out<u32>(2), *sorted = unsorted + c->len;
    write(unsorted, nullptr, c->len);
    auto sort = [](auto&&... arguments) {
        if constexpr (is_descending) return Radix::SortPairsDescending(arguments...);
        else return Radix::SortPairs(arguments...);
    };
    auto status = sort(c->scratch, c->scratch_bytes, c->in<float>(0), c->out<float>(0), unsorted,
                       sorted, c->len, 0, 32, c->stream);
    write(c->out<u64>(1), sorted, wanted);
    return finish(c, status);
}

}  // namespace

PEER cub_argsort(Call* c) { return sort_indices<false>(c, c->len); }
PEER cub_top_k_by_sorting(Call* c) { return sort_indices<true>(c, c->second_len); }

// DeviceTopK gives its result in no order, so a sort follows. The outputs are the sorted keys, their
// indices, and room for both before the sort.
PEER cub_top_k(Call* c) {
    namespace execution = cuda::execution;
    cuda::std::execution::env options{
        cuda::stream_ref(c->stream),
        execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted)};
    int k = c->second_len;
    u64* indices = c->out<u64>(2);
    float* keys = reinterpret_cast<float*>(indices + k);
    std::size_t select_bytes = c->scratch_bytes, sort_bytes = c->scratch_bytes;
    auto status = cub::DeviceTopK::MaxPairs(c->scratch, select_bytes, c->in<float>(0), keys,
                                            cuda::counting_iterator<u64>(0), indices, c->len, k, options);
    if (status == cudaSuccess) {
        status = Radix::SortPairsDescending(c->scratch, sort_bytes, keys, c->out<float>(0), indices,
                                            c->out<u64>(1), k, 0, 32, c->stream);
    }
    c->scratch_bytes = std::max(select_bytes, sort_bytes);
    return finish(c, status);
}
