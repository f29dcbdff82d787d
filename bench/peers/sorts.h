// CUB's radix sorts, from the inputs of a call to its outputs.
#pragma once
#include <cub/device/device_radix_sort.cuh>

#include "call.h"

using Radix = cub::DeviceRadixSort;

template <class K> cudaError_t sort_keys(Call* c) {
    return Radix::SortKeys(c->scratch, c->scratch_bytes, c->in<K>(0), c->out<K>(0), c->len, 0,
                           8 * sizeof(K), c->stream);
}

template <class K, class V> cudaError_t sort_pairs(Call* c) {
    return Radix::SortPairs(c->scratch, c->scratch_bytes, c->in<K>(0), c->out<K>(0), c->in<V>(1),
                            c->out<V>(1), c->len, 0, 8 * sizeof(K), c->stream);
}
