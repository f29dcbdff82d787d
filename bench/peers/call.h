// What Rust passes to Thrust and CUB. src/peers/cccl.rs declares the same.
#pragma once
#include <cstdint>
#include <exception>
#include <string>

using u32 = std::uint32_t;
using u64 = std::uint64_t;

struct Call {
    void* inputs[2];
    void* outputs[2];
    void* scratch;
    std::size_t scratch_bytes;
    // Pinned, so that a kernel can write a result straight to the host.
    u32* answer;
    cudaStream_t stream;
    // 32 bits, which gives both libraries their faster offset type.
    int len;

    template <class T> T* in(int i) const { return static_cast<T*>(inputs[i]); }
    template <class T> T* out(int i) const { return static_cast<T*>(outputs[i]); }
};

constexpr u32 FILL_VALUE = 0x01020304;

struct IsOdd {
    __device__ bool operator()(u32 x) const { return x & 1; }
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
