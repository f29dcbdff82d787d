// Streams, events, variables, pitched memory, and the place of a kernel's output among the host's.
#include "check.cuh"
#include <thread>

__constant__ int factor;
__device__ int table[3] = {1, 2, 3};
__managed__ int visits = 5;

__global__ void scale(int* values) { values[threadIdx.x] *= factor + table[2]; }
__global__ void visit() { printf("visit %d\n", ++visits); }

void overlap_copies() {
    int *host, *device, four = 4;
    cudaStream_t upload, compute;
    cudaEvent_t arrived;
    CHECK(cudaMallocHost(&host, 64 * sizeof(int)));
    CHECK(cudaStreamCreateWithFlags(&upload, cudaStreamNonBlocking));
    CHECK(cudaStreamCreate(&compute));
    CHECK(cudaEventCreate(&arrived));
    CHECK(cudaMemcpyToSymbolAsync(factor, &four, sizeof four, 0, cudaMemcpyDefault, upload));
    for (int i = 0; i < 64; i++) host[i] = i;
    CHECK(cudaMallocAsync(&device, 64 * sizeof(int), upload));
    CHECK(cudaMemcpyAsync(device, host, 64 * sizeof(int), cudaMemcpyHostToDevice, upload));
    CHECK(cudaEventRecord(arrived, upload));
    CHECK(cudaStreamWaitEvent(compute, arrived));
    scale<<<1, 64, 0, compute>>>(device);
    CHECK(cudaMemcpyAsync(host, device, 64 * sizeof(int), cudaMemcpyDefault, compute));
    CHECK(cudaFreeAsync(device, compute));
    CHECK(cudaLaunchHostFunc(compute, [](void* last) { printf("scaled %d\n", *(int*)last); }, host + 63));
    CHECK(cudaStreamSynchronize(compute));
}

void copy_a_box() {
    char host[4][3][5], corner[2][2][2];
    for (int i = 0; i < 60; i++) host[i / 15][i / 5 % 3][i % 5] = i;
    cudaMemcpy3DParms up = {}, down = {};
    up.extent = make_cudaExtent(5, 3, 4);
    CHECK(cudaMalloc3D(&up.dstPtr, up.extent));
    up.srcPtr = make_cudaPitchedPtr(host, 5, 5, 3);
    up.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&up));
    CHECK(cudaMemset3D(up.dstPtr, 99, make_cudaExtent(4, 2, 3)));
    down = {nullptr, {3, 1, 2}, up.dstPtr, nullptr, {}, {corner, 2, 2, 2}, {2, 2, 2}, cudaMemcpyDeviceToHost};
    CHECK(cudaMemcpy3D(&down));
    for (int i = 0; i < 8; i++) printf("%d%c", corner[i / 4][i / 2 % 2][i % 2], i < 7 ? ' ' : '\n');
}

int main() {
    std::thread(overlap_copies).join();
    copy_a_box();

    printf("before the launch\n");
    visits++;
    visit<<<1, 1>>>();
    printf("before the wait\n");
    CHECK(cudaDeviceSynchronize());
    printf("after the wait: %d\n", visits);

    int seven = 7, last;
    CHECK(cudaMemcpyToSymbol(table, &seven, sizeof seven, 2 * sizeof(int)));
    CHECK(cudaDeviceReset());
    CHECK(cudaMemcpyFromSymbol(&last, table, sizeof last, 2 * sizeof(int)));
    printf("after a reset %d\n", last);
}
