// CUB's side of the benchmark. Each call has finished when it returns.
// With null scratch, a call only reports how much it needs.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "call.h"

static const char* finish(const Call* call, cudaError_t status) {
    if (status == cudaSuccess) status = cudaStreamSynchronize(call->stream);
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

PEER cub_sum(Call* c) {
    return finish(c, cub::DeviceReduce::Sum(c->scratch, c->scratch_bytes, c->in<u32>(0), c->answer,
                                            c->len, c->stream));
}

PEER cub_scan(Call* c) {
    return finish(c, cub::DeviceScan::InclusiveSum(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                                   c->out<u32>(0), c->len, c->stream));
}

PEER cub_select(Call* c) {
    return finish(c, cub::DeviceSelect::If(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                           c->out<u32>(0), c->answer, c->len, IsOdd{}, c->stream));
}

PEER cub_sort(Call* c) {
    return finish(c, cub::DeviceRadixSort::SortKeys(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                                    c->out<u32>(0), c->len, 0, 32, c->stream));
}

PEER cub_sort_pairs(Call* c) {
    return finish(c, cub::DeviceRadixSort::SortPairs(c->scratch, c->scratch_bytes, c->in<u64>(0),
                                                     c->out<u64>(0), c->in<u32>(1), c->out<u32>(1),
                                                     c->len, 0, 64, c->stream));
}
