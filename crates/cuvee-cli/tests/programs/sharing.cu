// Three ways to share device memory with another process: IPC handles, pools and virtual memory.
#include "check.cuh"
#include <cuda.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DRIVER(name, ...) CHECK(cudaError_t(look_up<decltype(&name)>(#name)(__VA_ARGS__)))

template <class Function> Function look_up(const char* name) {
    void* function;
    CHECK(cudaGetDriverEntryPointByVersion(name, &function, 13000, 0));
    return Function(function);
}

struct Message {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
    cudaMemPoolPtrExportData pooled;
    int pool, pages;
    size_t granule;
};

__global__ void add(int* value, int step) { *value += step; }

int* map(CUmemGenericAllocationHandle handle, size_t bytes) {
    CUdeviceptr address;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    DRIVER(cuMemAddressReserve, &address, bytes, 0, 0, 0);
    DRIVER(cuMemMap, address, bytes, 0, handle, 0);
    DRIVER(cuMemRelease, handle);
    DRIVER(cuMemSetAccess, address, bytes, &access, 1);
    return (int*)address;
}

void child() {
    Message it;
    if (read(0, &it, sizeof it) != sizeof it) exit(1);
    int *plain, *pooled;
    cudaEvent_t event;
    CHECK(cudaIpcOpenMemHandle((void**)&plain, it.memory, cudaIpcMemLazyEnablePeerAccess));
    CHECK(cudaIpcOpenEventHandle(&event, it.event));
    CHECK(cudaStreamWaitEvent(0, event));
    add<<<1, 1>>>(plain, 10);

    cudaMemPool_t pool;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice}, cudaMemAccessFlagsProtReadWrite};
    CHECK(cudaMemPoolImportFromShareableHandle(&pool, (void*)size_t(it.pool), cudaMemHandleTypePosixFileDescriptor, 0));
    CHECK(cudaMemPoolSetAccess(pool, &access, 1));
    CHECK(cudaMemPoolImportPointer((void**)&pooled, pool, &it.pooled));
    add<<<1, 1>>>(pooled, 20);
    CHECK(cudaFreeAsync(pooled, 0));
    printf("allocating from an imported pool: %s\n", cudaGetErrorName(cudaMallocAsync(&pooled, 4, pool, 0)));

    CUmemGenericAllocationHandle handle;
    DRIVER(cuMemImportFromShareableHandle, &handle, (void*)size_t(it.pages), CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    close(it.pages);
    add<<<1, 1>>>(map(handle, it.granule), 30);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaIpcCloseMemHandle(plain));
    CHECK(cudaMemPoolDestroy(pool));
}

int main(int arguments, char** argument) {
    if (arguments > 1) return child(), 0;
    Message it;
    int *plain, *pooled, kinds;
    cudaEvent_t event;
    CHECK(cudaMalloc(&plain, 4));
    CHECK(cudaIpcGetMemHandle(&it.memory, plain));
    CHECK(cudaEventCreate(&event, cudaEventInterprocess | cudaEventDisableTiming));
    CHECK(cudaIpcGetEventHandle(&it.event, event));

    cudaMemPool_t pool;
    cudaMemPoolProps shareable = {cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor, {cudaMemLocationTypeDevice}};
    CHECK(cudaDeviceGetAttribute(&kinds, cudaDevAttrMemoryPoolSupportedHandleTypes, 0));
    printf("pools have descriptors: %d\n", kinds & cudaMemHandleTypePosixFileDescriptor);
    CHECK(cudaMemPoolCreate(&pool, &shareable));
    CHECK(cudaMallocAsync(&pooled, 4, pool, 0));
    CHECK(cudaMemPoolExportToShareableHandle(&it.pool, pool, cudaMemHandleTypePosixFileDescriptor, 0));
    CHECK(cudaMemPoolExportPointer(&it.pooled, pooled));

    CUmemGenericAllocationHandle handle, again;
    CUmemAllocationProp wanted = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, {CU_MEM_LOCATION_TYPE_DEVICE}}, had;
    DRIVER(cuDeviceGetAttribute, &kinds, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 0);
    DRIVER(cuMemGetAllocationGranularity, &it.granule, &wanted, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    DRIVER(cuMemCreate, &handle, it.granule, &wanted, 0);
    DRIVER(cuMemExportToShareableHandle, &it.pages, handle, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
    int* mapped = map(handle, it.granule);
    unsigned long long access;
    DRIVER(cuMemRetainAllocationHandle, &again, mapped + 1);
    DRIVER(cuMemGetAllocationPropertiesFromHandle, &had, again);
    DRIVER(cuMemRelease, again);
    DRIVER(cuMemGetAccess, &access, &wanted.location, CUdeviceptr(mapped));
    printf("pages have descriptors: %d; same handle %d, of kind %d, access %llu\n", kinds, again == handle, had.requestedHandleTypes, access);

    for (int* value : {plain, pooled, mapped}) {
        CHECK(cudaMemsetAsync(value, 0, 4));
        add<<<1, 1>>>(value, 1);
    }
    CHECK(cudaEventRecord(event));
    int ends[2], status;
    if (pipe(ends) || write(ends[1], &it, sizeof it) != sizeof it) return 1;
    for (int descriptor : {it.pool, it.pages}) fcntl(descriptor, F_SETFD, 0);
    fflush(stdout);
    if (fork() == 0) {
        dup2(ends[0], 0);
        _exit(execl(argument[0], argument[0], "child", nullptr));
    }
    wait(&status);
    printf("status %d: %d %d %d\n", status, download(plain), download(pooled), download(mapped));
    CHECK(cudaFree(pooled));
}
