// Merges, set operations, sorts by a comparator or of rows, and scans by key.
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <thrust/set_operations.h>

#include "call.h"
#include "pooled.h"

// The two halves of the input are the two sorted sequences.
PEER cub_merge(Call* c) {
    int half = c->len / 2;
    return finish(c, cub::DeviceMerge::MergeKeys(c->scratch, c->scratch_bytes, c->in<u32>(0), half,
                                                 c->in<u32>(0) + half, c->len - half, c->out<u32>(0),
                                                 cuda::std::less<>{}, c->stream));
}

PEER thrust_intersection(Call* c) {
    u32 *first = c->in<u32>(0), *second = first + c->len / 2, *out = c->out<u32>(0);
    return attempt(c, [&](auto on) {
        *c->answer = thrust::set_intersection(on, first, second, second, first + c->len, out) - out;
    });
}

struct alignas(16) Record {
    u32 fields[4];
};

struct ByTwoFields {
    __device__ bool operator()(const Record& a, const Record& b) const {
        return (a.fields[0] < b.fields[0]) | ((a.fields[0] == b.fields[0]) & (a.fields[1] < b.fields[1]));
    }
};

PEER cub_sort_by(Call* c) {
    return finish(c, cub::DeviceMergeSort::StableSortKeysCopy(c->scratch, c->scratch_bytes, c->in<Record>(0),
                                                              c->out<Record>(0), c->len, ByTwoFields{}, c->stream));
}

PEER cub_scan_by_key(Call* c) {
    return finish(c, cub::DeviceScan::InclusiveSumByKey(c->scratch, c->scratch_bytes, c->in<u32>(0), c->in<u32>(1),
                                                        c->out<u32>(0), c->len, cuda::std::equal_to<>{}, c->stream));
}

// The inputs are the keys, each one's index in its row, and the offsets of the rows.
PEER cub_sort_rows(Call* c) {
    return finish(c, cub::DeviceSegmentedSort::StableSortPairs(
                         c->scratch, c->scratch_bytes, c->in<float>(0), c->out<float>(0), c->in<u32>(1),
                         c->out<u32>(1), c->len, c->second_len, c->in<int>(2), c->in<int>(2) + 1, c->stream));
}

PEER cub_radix_sort_rows(Call* c) {
    return finish(c, cub::DeviceSegmentedRadixSort::SortPairs(
                         c->scratch, c->scratch_bytes, c->in<float>(0), c->out<float>(0), c->in<u32>(1),
                         c->out<u32>(1), c->len, c->second_len, c->in<int>(2), c->in<int>(2) + 1, 0, 32, c->stream));
}
