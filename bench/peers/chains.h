// The elements of the chains' cases. src/cases/chains/element.rs has the same.
#pragma once
#include "call.h"

// Aligned to its whole size where it can be, which gives both libraries their widest accesses.
template <class Lane, int N> struct alignas(N == 4 ? 4 * sizeof(Lane) : sizeof(Lane)) Lanes {
    Lane lanes[N];

    __host__ __device__ Lanes operator+(Lanes other) const {
        for (int i = 0; i < N; i++) other.lanes[i] += lanes[i];
        return other;
    }
};

// Calls `work` with an element of as many bytes as the call's second length says.
template <class Work> auto with_element(const Call* call, Work work) {
    switch (call->second_len) {
        case 1: return work(std::uint8_t{});
        case 2: return work(std::uint16_t{});
        case 3: return work(Lanes<std::uint8_t, 3>{});
        case 8: return work(u64{});
        case 12: return work(Lanes<u32, 3>{});
        case 16: return work(Lanes<u32, 4>{});
        default: return work(u32{});
    }
}

template <class T> T* answer_of(const Call* call) { return reinterpret_cast<T*>(call->answer); }

// Declares `cub_NAME`, and `cub_queue_NAME` for a graph to capture, from a function that queues it.
#define CUB_PEERS(name)                                    \
    PEER cub_##name(Call* c) { return finish(c, name(c)); } \
    PEER cub_queue_##name(Call* c) { return name(c) ? "CUB failed" : nullptr; }
