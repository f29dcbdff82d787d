// Filters in CUB and Thrust.
#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/copy.h>

#include "chains.h"
#include "pooled.h"

struct IsOdd {
    template <class T> __device__ bool operator()(T x) const { return x & 1; }
    template <class T, int N> __device__ bool operator()(Lanes<T, N> x) const { return x.lanes[0] & 1; }
};

static cudaError_t select(Call* c) {
    return with_element(c, [&](auto element) {
        using T = decltype(element);
        return cub::DeviceSelect::If(c->scratch, c->scratch_bytes, c->in<T>(0), c->out<T>(0),
                                     c->answer, c->len, IsOdd{}, c->stream);
    });
}
CUB_PEERS(select)

PEER cub_dedup(Call* c) {
    return finish(c, cub::DeviceSelect::Unique(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                               c->out<u32>(0), c->answer, c->len, c->stream));
}

// The other items follow in the same output, from last to first.
PEER cub_partition(Call* c) {
    return finish(c, cub::DevicePartition::If(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                              c->out<u32>(0), c->answer, c->len, IsOdd{}, c->stream));
}

PEER thrust_select(Call* c) {
    auto* x = c->in<u32>(0);
    auto* kept = c->out<u32>(0);
    return attempt(c, [&](auto on) {
        *c->answer = thrust::copy_if(on, x, x + c->len, kept, IsOdd{}) - kept;
    });
}
