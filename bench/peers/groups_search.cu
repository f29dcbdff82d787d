// Searches in CUB and Thrust.
#include <cub/device/device_find.cuh>
#include <thrust/binary_search.h>

#include "pooled.h"

PEER cub_search(Call* c) {
    return finish(c, cub::DeviceFind::LowerBound(c->scratch, c->scratch_bytes, c->in<u32>(1),
                                                 c->second_len, c->in<u32>(0), c->len, c->out<u64>(0),
                                                 cuda::std::less<>{}, cuda::stream_ref(c->stream)));
}

// It merges the needles with the table, so it has to be told that they are sorted.
PEER cub_search_sorted(Call* c) {
    return finish(c, cub::DeviceFind::LowerBoundSortedValues(
                         c->scratch, c->scratch_bytes, c->in<u32>(1), c->second_len, c->in<u32>(0),
                         c->len, c->out<u64>(0), cuda::std::less<>{}, c->stream));
}

PEER thrust_search(Call* c) {
    auto *needles = c->in<u32>(0), *table = c->in<u32>(1);
    return attempt(c, [&](auto on) {
        thrust::lower_bound(on, table, table + c->second_len, needles, needles + c->len,
                            c->out<u64>(0));
    });
}
