// What tutorials and small programs do: spinning, talking to a running kernel, objects and pointers
// to functions, and the older idioms of warps.
#include "check.cuh"
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

__global__ void answer(volatile int* mail, int* count) {
    for (int i = 0; i < 100; i++) atomicAdd_system(count, 1);
    while (mail[0] == 0) __nanosleep(100);
    if (threadIdx.x == 0) mail[1] = mail[0] + 1;
    __threadfence_system();
}

void with_the_host() {
    int *mail, *count = managed<int>(1), kilohertz, lowest, highest;
    CHECK(cudaHostAlloc(&mail, 8, cudaHostAllocMapped));
    mail[0] = mail[1] = 0;
    cudaStream_t stream;
    cudaEvent_t start, end;
    CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
    CHECK(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
    CHECK(cudaEventRecord(start, stream));
    spin<<<1, 1, 0, stream>>>(kilohertz * 2ll);
    answer<<<1, 64, 0, stream>>>(mail, count);
    CHECK(cudaEventRecord(end, stream));
    printf("while it waits: %s\n", cudaGetErrorName(cudaEventQuery(end)));
    __atomic_store_n(mail, 41, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(mail + 1, __ATOMIC_SEQ_CST) == 0) {}
    while (cudaEventQuery(end) == cudaErrorNotReady) {}
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    printf("answer %d, count %d, spun %d, priorities %d to %d\n", mail[1], *count, milliseconds > 1, lowest, highest);
}

struct Shape {
    __device__ virtual ~Shape() {}
    __device__ virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};

using Operation = int (*)(int);
__device__ int twice(int x) { return 2 * x; }
__device__ Operation chosen = twice;

struct Large {
    int values[2000];
};

__global__ void create(Shape** shapes) { shapes[threadIdx.x] = new Square(threadIdx.x); }

__global__ void use(Shape** shapes, Operation operation, const __grid_constant__ Large large, int* total) {
    atomicAdd(total, operation(shapes[threadIdx.x]->area()) + large.values[1999]);
    delete shapes[threadIdx.x];
}

void objects() {
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    Shape** shapes = managed<Shape*>(40);
    int* total = managed<int>(1);
    Operation operation;
    Large large = {};
    large.values[1999] = 1000;
    CHECK(cudaMemcpyFromSymbol(&operation, chosen, sizeof operation));
    create<<<1, 40>>>(shapes);
    use<<<1, 40>>>(shapes, operation, large, total);
    CHECK(cudaDeviceSynchronize());
    printf("areas %d\n", *total);
}

__device__ unsigned finished;

// The last warp needs no barrier if its accesses are volatile. The last block sums the blocks' sums.
__global__ void old_sum(int* sums) {
    extern __shared__ int part[];
    __shared__ bool is_last;
    int self = threadIdx.x;
    part[self] = blockIdx.x * blockDim.x + self;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 32; half /= 2) {
        if (self < half) part[self] += part[self + half];
        __syncthreads();
    }
    volatile int* unfenced = part;
    for (int half = 32; self < 32 && half > 0; half /= 2) unfenced[self] += unfenced[self + half];
    if (self == 0) {
        sums[blockIdx.x] = part[0];
        __threadfence();
        is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && self < 32) {
        int sum = self < gridDim.x ? sums[self] : 0;
        for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
        if (self == 0) sums[gridDim.x] = sum;
    }
}

__global__ void keep_multiples(int* kept, int* count) {
    int self = blockIdx.x * blockDim.x + threadIdx.x, first;
    if (self % 3) return;
    auto active = cg::coalesced_threads();
    auto alike = cg::labeled_partition(active, self % 2);
    if (alike.thread_rank() == 0) first = atomicAdd(count, alike.size());
    kept[alike.shfl(first, 0) + cg::exclusive_scan(alike, 1)] = self;
}

__global__ void formats() {
    printf("%5.2f|%-4d|%+e|%#x|%llu|%c|%s|%g|%%|%08.3f|%hd\n", 3.14159, 7, -1e-7, 255, ~0ull, 'x', "text", 1e10, -2.5f, 5);
}

void warps() {
    int *sums = managed<int>(9), *kept = managed<int>(101), blocks, threads;
    old_sum<<<8, 256, 256 * sizeof(int)>>>(sums);
    keep_multiples<<<3, 100>>>(kept, kept + 100);
    formats<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, keep_multiples));
    std::sort(kept, kept + 100);
    printf("sum %d; kept %d, from %d to %d; best with %d\n", sums[8], kept[100], kept[1], kept[99], threads);
}

int main() {
    objects();
    with_the_host();
    warps();
}
