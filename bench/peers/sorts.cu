// Sorts in CUB and Thrust.
#include <thrust/sort.h>

#include "pooled.h"
#include "sorts.h"

PEER cub_sort(Call* c) { return finish(c, sort_keys<u32>(c)); }
PEER cub_sort_pairs(Call* c) { return finish(c, sort_pairs<u64, u32>(c)); }

// It does not wait, so that a graph can capture it.
PEER cub_queue_sort(Call* c) {
    auto status = sort_keys<u32>(c);
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

// Thrust's sorts work in place, on outputs that start as copies of the inputs.
PEER thrust_sort(Call* c) {
    auto* keys = c->out<u32>(0);
    return attempt(c, [&](auto on) { thrust::sort(on, keys, keys + c->len); });
}

PEER thrust_sort_pairs(Call* c) {
    auto* keys = c->out<u64>(0);
    return attempt(c, [&](auto on) { thrust::sort_by_key(on, keys, keys + c->len, c->out<u32>(1)); });
}
