// What Rust passes to Thrust and CUB. src/peers/cccl.rs declares the same.
#pragma once
#include <cstdint>
#include <cuda/version>
#include <exception>
#include <string>

static_assert(CCCL_VERSION >= 3005000, "The peers need CCCL 3.5: set CUVEE_BENCH_CCCL");

using u32 = std::uint32_t;
using u64 = std::uint64_t;

struct Call {
    void* inputs[3];
    void* outputs[3];
    void* scratch;
    std::size_t scratch_bytes;
    // Pinned, so that a kernel can write a result straight to the host.
    u32* answer;
    cudaStream_t stream;
    // 32 bits, which gives CUB the offset type that is usually faster.
    int len;
    // Of segments, bins or a table, where there is one.
    int second_len;

    template <class T> T* in(int i) const { return static_cast<T*>(inputs[i]); }
    template <class T> T* out(int i) const { return static_cast<T*>(outputs[i]); }
};

// Returns null, or what went wrong.
#define PEER extern "C" const char*

template <class Work> const char* error_of(Work work) {
    static thread_local std::string message;
    try {
        work();
        return nullptr;
    } catch (const std::exception& error) {
        return (message = error.what()).c_str();
    }
}

// Ends a call of CUB. With null scratch, that has only reported how much it needs.
inline const char* finish(const Call* call, cudaError_t status) {
    if (status == cudaSuccess) status = cudaStreamSynchronize(call->stream);
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
