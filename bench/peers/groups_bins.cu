// Histograms in CUB, with 32-bit counts.
#include <cub/device/device_histogram.cuh>

#include "call.h"

template <class T, class Edge> const char* histogram(Call* c, Edge end) {
    return finish(c, cub::DeviceHistogram::HistogramEven(c->scratch, c->scratch_bytes, c->in<T>(0),
                                                         c->out<u32>(0), c->second_len + 1, Edge{},
                                                         end, c->len, c->stream));
}

PEER cub_histogram_u8(Call* c) { return histogram<std::uint8_t>(c, c->second_len); }
PEER cub_histogram_u32(Call* c) { return histogram<u32>(c, u32(c->second_len)); }
PEER cub_histogram_f32(Call* c) { return histogram<float>(c, float(c->second_len)); }
