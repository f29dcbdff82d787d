// Sorts in CUB and Thrust.
#include <cub/device/device_radix_sort.cuh>
#include <thrust/sort.h>

#include "call.h"

PEER cub_sort(Call* c) {
    return finish(c, cub::DeviceRadixSort::SortKeys(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                                    c->out<u32>(0), c->len, 0, 32, c->stream));
}

PEER cub_sort_pairs(Call* c) {
    return finish(c, cub::DeviceRadixSort::SortPairs(c->scratch, c->scratch_bytes, c->in<u64>(0),
                                                     c->out<u64>(0), c->in<u32>(1), c->out<u32>(1),
                                                     c->len, 0, 64, c->stream));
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
