// Scans in CUB and Thrust.
#include <cub/device/device_scan.cuh>
#include <thrust/scan.h>

#include "chains.h"
#include "pooled.h"

template <class T> static cudaError_t scan_of(Call* c) {
    return cub::DeviceScan::InclusiveSum(c->scratch, c->scratch_bytes, c->in<T>(0), c->out<T>(0),
                                         c->len, c->stream);
}

static cudaError_t scan(Call* c) {
    return with_element(c, [&](auto element) { return scan_of<decltype(element)>(c); });
}
CUB_PEERS(scan)

PEER cub_scan_float(Call* c) {
    return finish(c, c->second_len == 4 ? scan_of<float>(c) : scan_of<double>(c));
}

PEER cub_scan_exclusive(Call* c) {
    return finish(c, cub::DeviceScan::ExclusiveSum(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                                   c->out<u32>(0), c->len, c->stream));
}

// Composes maps `x * scale + shift`, each with its scale in the low half of a word.
struct Then {
    __device__ u64 operator()(u64 a, u64 b) const {
        return u64{u32(a >> 32) * u32(b) + u32(b >> 32)} << 32 | u32(a) * u32(b);
    }
};

PEER cub_scan_ordered(Call* c) {
    return finish(c, cub::DeviceScan::InclusiveScan(c->scratch, c->scratch_bytes, c->in<u64>(0),
                                                    c->out<u64>(0), Then{}, c->len, c->stream));
}

PEER thrust_scan(Call* c) {
    auto* x = c->in<u32>(0);
    return attempt(c, [&](auto on) { thrust::inclusive_scan(on, x, x + c->len, c->out<u32>(0)); });
}
