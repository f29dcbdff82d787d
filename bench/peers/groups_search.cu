// Searches in Thrust.
#include <thrust/binary_search.h>

#include "call.h"

PEER thrust_search(Call* c) {
    auto *needles = c->in<u32>(0), *table = c->in<u32>(1);
    return attempt(c, [&](auto on) {
        thrust::lower_bound(on, table, table + c->second_len, needles, needles + c->len,
                            c->out<u64>(0));
    });
}
