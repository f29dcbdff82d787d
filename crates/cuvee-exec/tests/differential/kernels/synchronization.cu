// Barriers, atomics, and threads that wait for each other.
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "common.cuh"

KERNEL(bitonic_sort, 3, 512, EXACT) {
    dynamic[TID] = in[GID];
    for (unsigned size = 2; size <= 512; size *= 2) {
        for (unsigned gap = size / 2; gap > 0; gap /= 2) {
            __syncthreads();
            unsigned other = TID ^ gap;
            if (other > TID && (dynamic[TID] > dynamic[other]) == !(TID & size)) {
                unsigned own = dynamic[TID];
                dynamic[TID] = dynamic[other];
                dynamic[other] = own;
            }
        }
    }
    __syncthreads();
    out[GID] = dynamic[TID];
}

KERNEL(tiled_product, 16, 256, EXACT) {
    __shared__ float a[16][16], b[16][17];
    unsigned x = TID % 16, y = TID / 16, column = blockIdx.x % 4 * 16 + x, row = blockIdx.x / 4 * 16 + y;
    float sum = 0;
    for (int tile = 0; tile < 64; tile += 16) {
        a[y][x] = real(in[row * 64 + tile + x]);
        b[y][x] = real(in[4096 + (tile + y) * 64 + column]);
        __syncthreads();
        for (int k = 0; k < 16; k++) sum = fmaf(a[y][k], b[k][x], sum);
        __syncthreads();
    }
    out[row * 64 + column] = __float_as_uint(sum);
}

KERNEL(histogram, 8, 128, EXACT) {
    __shared__ unsigned bins[256], any_zero;
    __shared__ unsigned char seen[256];
    for (int i = TID; i < 256; i += 128) bins[i] = seen[i] = any_zero = 0;
    __syncthreads();
    for (int i = GID; i < 3000; i += 1024) {
        atomicAdd(&bins[in[i] & 255], 1);
        seen[in[i] & 255] = 1;
        if (in[i] % 64 == 0) any_zero = 1;
    }
    int odd = __syncthreads_count(in[GID] & 1);
    for (int i = TID; i < 256; i += 128) atomicAdd(&out[i], bins[i] + 1000 * seen[i] + odd + any_zero);
}

KERNEL(early_return_before_a_barrier, 3, 128, EXACT) {
    if (GID >= 300) return;
    dynamic[TID] = in[GID];
    __syncthreads();
    out[GID] = dynamic[TID ^ 3];
}

KERNEL(last_block_sums, 20, 64, EXACT) {
    __shared__ bool is_last;
    volatile unsigned* sums = dynamic;
    dynamic[TID] = in[GID];
    __syncthreads();
    for (int gap = 32; gap > 0 && TID < 32; gap /= 2) {
        unsigned sum = sums[TID] + sums[TID + gap];
        __syncwarp();
        sums[TID] = sum;
        __syncwarp();
    }
    if (TID == 0) {
        out[2 + blockIdx.x] = dynamic[0];
        __threadfence();
        is_last = atomicInc(out, 99) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && TID < gridDim.x) atomicAdd(out + 1, __ldcg(out + 2 + TID));
}

KERNEL(look_back, 200, 32, EXACT) {
    auto status = [&](int block) { return cuda::atomic_ref<unsigned long long>(((unsigned long long*)out)[block]); };
    unsigned own = __reduce_add_sync(~0u, in[GID]), before = 0;
    if (TID == 0) status(blockIdx.x).store(1ull << 32 | own, cuda::memory_order_release);
    for (int block = (int)blockIdx.x - 1 - TID;; block -= 32) {
        unsigned long long seen = 2ull << 32;
        while (block >= 0 && (seen = status(block).load(cuda::memory_order_acquire)) == 0) __nanosleep(20);
        unsigned complete = __ballot_sync(~0u, seen >> 33);
        before += __reduce_add_sync(~0u, complete & ((1u << TID) - 1) ? 0 : (unsigned)seen);
        if (complete) break;
    }
    if (TID == 0) status(blockIdx.x).store(2ull << 32 | (before + own), cuda::memory_order_release);
}

__device__ void locked_add(unsigned* lock, unsigned* total, unsigned value) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total += value;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL(locks_within_a_warp, 4, 96, EXACT) {
    if (TID < 2) dynamic[TID] = 0;
    __syncthreads();
    locked_add(dynamic, dynamic + 1, in[GID]);
    __syncthreads();
    if (TID % 16 == 0) locked_add(out, out + 1, dynamic[1]);
}

KERNEL(waiting_for_a_later_block, 6, 32, EXACT) {
    volatile unsigned* flags = out;
    if (blockIdx.x + 1 < gridDim.x) while (flags[blockIdx.x + 1] == 0) {}
    if (TID == 0) flags[blockIdx.x] = flags[blockIdx.x + 1] + 1;
}

KERNEL(maximum_by_compare_and_swap, 2, 128, EXACT) {
    __shared__ unsigned best;
    if (TID == 0) best = 0;
    __syncthreads();
    for (unsigned old = best, guess = ~old; old != guess;) old = atomicCAS(&best, guess = old, max(old, in[GID]));
    __syncthreads();
    out[GID] = best;
}

KERNEL(named_barriers, 2, 128, EXACT) {
    unsigned sum = 0;
    for (int round = 0; round < 5; round++) {
        if (TID < 64) {
            if (round > 0) asm volatile("bar.sync 2, 128;" ::: "memory");
            dynamic[TID] = in[GID + round * 256];
            asm volatile("bar.arrive 1, 128;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 128;" ::: "memory");
            sum = mix(sum, dynamic[127 - TID]);
            if (round < 4) asm volatile("bar.arrive 2, 128;" ::: "memory");
        }
    }
    out[GID] = sum;
}

KERNEL(shuffles_from_both_sides_of_a_branch, 1, 64, EXACT) {
    unsigned x = in[GID];
    if (x & 1) {
        x = __shfl_sync(~0u, x * 3, x >> 8) + 1;
    } else {
        x = __shfl_sync(~0u, x + in[x % 100], TID + 1) ^ 5;
    }
    out[GID] = x;
}

#pragma nv_diag_suppress static_var_with_dynamic_init

KERNEL(barriers_in_memory, 2, 128, EXACT) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (TID == 0) init(&barrier, blockDim.x);
    __syncthreads();
    unsigned sum = 0;
    for (int round = 0; round < 4; round++) {
        cuda::memcpy_async(dynamic + TID * 4, in + round * 1024 + GID * 4, cuda::aligned_size_t<16>(16), barrier);
        barrier.arrive_and_wait();
        sum = mix(sum, dynamic[511 - TID * 3]);
        barrier.wait(barrier.arrive());
    }
    out[GID] = sum;
}

KERNEL(pipelined_copies, 2, 64, EXACT) {
    auto pipeline = cuda::make_pipeline();
    unsigned sum = 0;
    for (int round = 0; round < 4; round++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(dynamic + TID, in + round * 128 + GID, sizeof(unsigned), pipeline);
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((unsigned)__cvta_generic_to_shared(dynamic + 64 + TID * 4)),
                     "l"(in + GID * 4), "r"(TID % 17) : "memory");
        pipeline.producer_commit();
        pipeline.consumer_wait();
        __syncthreads();
        sum = mix(sum, dynamic[63 - TID] + dynamic[64 + TID * 3 + round]);
        pipeline.consumer_release();
        __syncthreads();
    }
    out[GID] = sum;
}

KERNEL(wide_atomics, 4, 64, EXACT) {
    struct __align__(16) Pair { unsigned long long sum, count; };
    Pair guess{}, old;
    while ((old = atomicCAS((Pair*)out, guess, Pair{guess.sum + in[GID], guess.count + 1})).count != guess.count) guess = old;
    atomicAdd((double*)out + 2, (double)in[GID]);
    atomicMin((long long*)out + 3, (int)in[GID]);
}
