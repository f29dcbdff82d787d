// Thrust at its quickest: with memory from a pool, so that a warm call never reaches cudaMalloc or
// cudaFree, and with no waits but those that its results need.
#pragma once
#include <thrust/execution_policy.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/device_memory_resource.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>

#include "call.h"

using Pool = thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                               thrust::mr::new_delete_resource>;
template <class T> using Pooled = thrust::mr::allocator<T, Pool>;

inline Pool* pool() {
    // Never destroyed: the runtime may be gone by then.
    static Pool* pool = new Pool;
    return pool;
}

inline auto policy() { return thrust::cuda::par_nosync(Pooled<char>(pool())); }

// Makes a call of Thrust on the call's stream, and waits for it.
template <class Work> const char* attempt(const Call* call, Work work) {
    const char* error = error_of([&] { work(policy().on(call->stream)); });
    return error ? error : finish(call, cudaSuccess);
}
