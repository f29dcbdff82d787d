// Reductions of runs and of segments in CUB.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "call.h"

struct alignas(16) Pair {
    u64 first, second;
    __host__ __device__ Pair operator+(Pair other) const {
        return {first + other.first, second + other.second};
    }
};

#define GROUP_PEERS(name, T)                                                                     \
    PEER cub_by_key_##name(Call* c) {                                                            \
        return finish(c, cub::DeviceReduce::ReduceByKey(                                         \
                             c->scratch, c->scratch_bytes, c->in<u32>(0), c->out<u32>(0),        \
                             c->in<T>(1), c->out<T>(1), c->answer, cuda::std::plus<>{}, c->len,  \
                             c->stream));                                                        \
    }                                                                                            \
    PEER cub_segments_##name(Call* c) {                                                          \
        return finish(c, cub::DeviceSegmentedReduce::Reduce(                                     \
                             c->scratch, c->scratch_bytes, c->in<T>(0), c->out<T>(0),            \
                             c->second_len, c->in<int>(1), c->in<int>(1) + 1,                    \
                             cuda::std::plus<>{}, T{}, c->stream));                              \
    }

GROUP_PEERS(u32, u32)
GROUP_PEERS(u64, u64)
GROUP_PEERS(pair, Pair)
