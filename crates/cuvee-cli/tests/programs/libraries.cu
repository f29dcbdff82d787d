// The toolkit's header libraries: CUB, libcu++, halves, wmma and cuRAND's device API.
#include "check.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
#include <mma.h>

namespace cg = cooperative_groups;
constexpr int COUNT = 30000;

template <class Call> void with_scratch(Call call) {
    size_t bytes = 0;
    void* scratch = nullptr;
    CHECK(call(scratch, bytes));
    CHECK(cudaMalloc(&scratch, bytes));
    CHECK(call(scratch, bytes));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFree(scratch));
}

__global__ void draw(int* keys) {
    curandStateXORWOW_t one;
    curandStatePhilox4_32_10_t other;
    curand_init(7, threadIdx.x, 0, &one);
    curand_init(7, threadIdx.x, 0, &other);
    for (int i = threadIdx.x; i < COUNT; i += blockDim.x) keys[i] = (curand(&one) ^ curand(&other)) % 1000;
}

__global__ void staged_sum(const int* values, int* total) {
    __shared__ alignas(16) int stages[2][256];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&barrier, blockDim.x);
    auto pipeline = cuda::make_pipeline(block, &state);
    int sum = 0, mirrored = 255 - threadIdx.x;
    for (int round = 0, fetched = 0; round < 8; round++) {
        for (; fetched < min(round + 2, 8); fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, stages[fetched % 2], values + 256 * fetched, sizeof stages[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum += stages[round % 2][mirrored];
        pipeline.consumer_release();
    }
    block.sync();
    cuda::memcpy_async(block, stages[0], values, cuda::aligned_size_t<16>(sizeof stages[0]), barrier);
    barrier.arrive_and_wait();
    cg::memcpy_async(block, stages[1], values + 256, sizeof stages[1]);
    cg::wait(block);
    cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += sum + stages[0][mirrored] - stages[1][mirrored];
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__global__ void count_under_a_lock(int* total) {
    lock.acquire();
    ++*total;
    lock.release();
}

__global__ void narrow(const int* keys, float* out) {
    using namespace nvcuda::wmma;
    __shared__ alignas(32) __half tile[256];
    for (int i = threadIdx.x; i < 256; i += 32) {
        float rounded = float(__nv_fp8_e4m3(keys[i] / 64.0f)) + float(__nv_bfloat16(keys[i] / 3.0f));
        tile[i] = __low2half(__hfma2(__float2half2_rn(rounded), __float2half2_rn(0.1f), __float2half2_rn(-9)));
    }
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, __half, row_major> a;
    fragment<matrix_b, 16, 16, 16, __half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    load_matrix_sync(a, tile, 16);
    load_matrix_sync(b, tile, 16);
    fill_fragment(c, 1);
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, mem_row_major);
}

int main() {
    int *keys = managed<int>(COUNT), *sorted = managed<int>(COUNT), *out = managed<int>(COUNT), *total = managed<int>(3);
    draw<<<1, 64>>>(keys);
    with_scratch([&](void* at, size_t& n) { return cub::DeviceRadixSort::SortKeys(at, n, keys, sorted, COUNT); });
    with_scratch([&](void* at, size_t& n) { return cub::DeviceScan::InclusiveSum(at, n, sorted, out, COUNT); });
    printf("median %d, sums %d %d\n", sorted[COUNT / 2], out[COUNT / 2], out[COUNT - 1]);
    with_scratch([&](void* at, size_t& n) {
        return cub::DeviceRunLengthEncode::Encode(at, n, sorted, out + 1000, out, total, COUNT);
    });
    printf("%d runs, the last of %d\n", total[0], out[total[0] - 1]);
    with_scratch([&](void* at, size_t& n) {
        return cub::DeviceHistogram::HistogramEven(at, n, keys, out, 11, 0, 1000, COUNT);
    });
    printf("bins %d %d\n", out[0], out[9]);

    float* product = managed<float>(256);
    staged_sum<<<2, 256>>>(keys, total + 1);
    count_under_a_lock<<<3, 40>>>(total + 2);
    narrow<<<1, 32>>>(keys, product);
    CHECK(cudaDeviceSynchronize());
    printf("staged %d, counted %d, products %a %a\n", total[1], total[2], product[0], product[200]);
}
