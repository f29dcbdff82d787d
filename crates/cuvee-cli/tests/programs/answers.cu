// What the runtime answers, mostly to calls made wrongly.
#include "check.cuh"
#include <thread>

#define ASK(call) printf("%s = %s\n", #call, cudaGetErrorName(call))
#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))

extern "C" cudaError_t cudaProfilerStop();

__device__ int table[4];
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void stop() { __trap(); }

char *device, *pinned, pageable[256];
void* pointer;
int number;
size_t size;

void devices() {
    unsigned flags;
    cudaDeviceProp properties;
    ASK(cudaGetDevice(&number));
    ASK(cudaGetDevice(nullptr));
    ASK(cudaGetDeviceCount(nullptr));
    ASK(cudaSetDevice(99));
    ASK(cudaSetDevice(-1));
    ASK(cudaPeekAtLastError());
    std::thread([] { ASK(cudaGetLastError()); }).join();
    ASK(cudaGetLastError());
    ASK(cudaGetLastError());
    ASK(cudaGetDeviceProperties(&properties, 99));
    ASK(cudaGetDeviceProperties(nullptr, 0));
    ASK(cudaGetDeviceProperties(&properties, 0));
    SHOW(properties.sharedMemPerBlockOptin);
    SHOW(properties.maxGridSize[1]);
    ASK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
    ASK(cudaGetDeviceFlags(&flags));
    SHOW(flags);
    ASK(cudaSetDeviceFlags(1 << 20));
    ASK(cudaDeviceEnablePeerAccess(0, 0));
    ASK(cudaDeviceDisablePeerAccess(0));
    ASK(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    ASK(cudaDeviceGetByPCIBusId(&number, "nonsense"));
    ASK(cudaProfilerStop());
    ASK(cudaError_t(12345));
}

void memory() {
    unsigned flags;
    CHECK(cudaMalloc(&device, 256));
    CHECK(cudaHostAlloc(&pinned, 256, cudaHostAllocPortable));
    ASK(cudaMalloc(&pointer, 0));
    SHOW(pointer);
    ASK(cudaMalloc(nullptr, 4));
    ASK(cudaMalloc(&pointer, size_t(1) << 50));
    ASK(cudaMallocManaged(&pointer, 0));
    ASK(cudaMallocPitch(&pointer, &size, 0, 4));
    ASK(cudaFree(nullptr));
    ASK(cudaFree(pageable));
    ASK(cudaFreeHost(device));
    ASK(cudaHostGetFlags(&flags, pinned));
    SHOW(flags);
    ASK(cudaHostGetFlags(&flags, device));
    for (void* address : {(void*)device, (void*)pinned, (void*)pageable, (void*)managed<int>(1), (void*)0}) {
        cudaPointerAttributes it;
        ASK(cudaPointerGetAttributes(&it, address));
        printf("type %d, device %d, pointers %d %d\n", it.type, it.device, !!it.devicePointer, !!it.hostPointer);
    }
    ASK(cudaMemcpy(device, pageable, 257, cudaMemcpyHostToDevice));
    ASK(cudaMemcpy(device, pageable, 4, cudaMemcpyKind(9)));
    ASK(cudaMemcpy(device, pageable, 4, cudaMemcpyDeviceToHost));
    ASK(cudaMemcpy(pageable, device, 4, cudaMemcpyHostToDevice));
    ASK(cudaMemcpy(device, device + 8, 4, cudaMemcpyHostToDevice));
    ASK(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToDevice));
    ASK(cudaMemcpy(device, pageable, 4, cudaMemcpyDeviceToDevice));
    ASK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault));
    ASK(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    ASK(cudaMemcpy2D(device, 4, pageable, 8, 8, 2, cudaMemcpyHostToDevice));
    ASK(cudaMemcpy2D(device, 4, pageable, 8, 8, 1, cudaMemcpyHostToDevice));
    ASK(cudaMemcpyPeer(device, 0, device + 8, 99, 4));
    ASK(cudaMemset(device, 0, 257));
    ASK(cudaMemset(pageable, 0, 4));
    ASK(cudaMemset(nullptr, 0, 0));
    ASK(cudaMemset2D(device, 4, 0, 8, 2));
    ASK(cudaMemcpyToSymbol(table, pageable, 17));
    ASK(cudaMemcpyToSymbol(table, pageable, 4, 16));
    ASK(cudaMemcpyToSymbol(table, pageable, 4, 0, cudaMemcpyDeviceToHost));
    ASK(cudaMemcpyToSymbol(number, pageable, 4));
    ASK(cudaGetSymbolAddress(&pointer, (const void*)nullptr));
    ASK(cudaGetSymbolSize(&size, table));
    SHOW(size);
}

void launches() {
    cudaFuncAttributes attributes;
    cudaGetLastError();
    ASK((nothing<<<0, 1>>>(), cudaGetLastError()));
    ASK((nothing<<<1, 2000>>>(), cudaGetLastError()));
    ASK((nothing<<<dim3(1, 70000), 1>>>(), cudaGetLastError()));
    ASK((nothing<<<1, 1, 1 << 20>>>(), cudaGetLastError()));
    ASK((bounded<<<1, 128>>>(), cudaGetLastError()));
    ASK(cudaLaunchKernel((void*)nothing, 0, 1, nullptr));
    ASK(cudaLaunchKernel((void*)nullptr, 1, 1, nullptr));
    ASK(cudaLaunchCooperativeKernel((void*)nothing, 1 << 20, 1024, nullptr));
    ASK(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    ASK(cudaFuncGetAttributes(&attributes, bounded));
    SHOW(attributes.maxThreadsPerBlock);
    ASK(cudaStreamDestroy(0));
    ASK(cudaEventRecord(nullptr));
}

void graphs() {
    cudaGraph_t graph, other;
    cudaGraphNode_t first, second, foreign, node, twice[2];
    cudaGraphExec_t instance;
    cudaKernelNodeParams kernel;
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphCreate(&other, 0));
    CHECK(cudaGraphAddEmptyNode(&first, graph, nullptr, 0));
    CHECK(cudaGraphAddEmptyNode(&second, graph, &first, 1));
    CHECK(cudaGraphAddEmptyNode(&foreign, other, nullptr, 0));
    twice[0] = twice[1] = first;
    ASK(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
    ASK(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    ASK(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    ASK(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    ASK(cudaGraphAddDependencies(graph, &first, &first, nullptr, 1));
    ASK(cudaGraphRemoveDependencies(graph, &second, &first, nullptr, 1));
    ASK(cudaGraphKernelNodeGetParams(first, &kernel));
    ASK(cudaGraphNodeFindInClone(&node, first, other));
    ASK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, pinned, 257, cudaMemcpyDefault));
    ASK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, pinned, 0, cudaMemcpyDefault));
    cudaMemsetParams odd = {device, 0, 0, 3, 1, 1}, empty = {device, 0, 0, 1, 0, 1};
    ASK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &odd));
    ASK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &empty));
    cudaHostNodeParams no_function = {};
    ASK(cudaGraphAddHostNode(&node, graph, nullptr, 0, &no_function));
    ASK(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, device));
    ASK(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
    CHECK(cudaGraphInstantiate(&instance, graph));
    ASK(cudaGraphNodeSetEnabled(instance, first, 0));
    ASK(cudaGraphAddDependencies(graph, &second, &first, nullptr, 1));
    ASK(cudaGraphInstantiate(&instance, graph));
    ASK(cudaStreamUpdateCaptureDependencies(cudaStreamPerThread, &first, nullptr, 1));

    cudaMemAllocNodeParams allocation = {{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}}, nullptr, 0, 4};
    CHECK(cudaGraphAddMemAllocNode(&node, other, nullptr, 0, &allocation));
    ASK(cudaGraphDestroyNode(node));
    ASK(cudaGraphClone(&graph, other));
}

void advice() {
    char* memory = managed<char>(1 << 20);
    cudaMemLocation gpu = {cudaMemLocationTypeDevice}, host = {cudaMemLocationTypeHost};
    auto show = [&](size_t start, size_t bytes) {
        for (int attribute = 1; attribute <= 8; attribute++) {
            int answers[2] = {77, 77};
            size_t size = attribute == cudaMemRangeAttributeAccessedBy ? 8 : 4;
            CHECK(cudaMemRangeGetAttribute(answers, size, cudaMemRangeAttribute(attribute), memory + start, bytes));
            printf("%d %d%s", answers[0], answers[1], attribute < 8 ? ", " : "\n");
        }
    };
    show(0, 1 << 20);
    ASK(cudaMemAdvise(memory, 1 << 16, cudaMemAdviseSetReadMostly, gpu));
    ASK(cudaMemAdvise(memory, 1 << 16, cudaMemAdviseSetPreferredLocation, host));
    ASK(cudaMemAdvise(memory, 1 << 20, cudaMemAdviseSetAccessedBy, gpu));
    ASK(cudaMemPrefetchAsync(memory, 1 << 16, gpu, 0));
    show(0, 1 << 16);
    show(0, 1 << 20);
    ASK(cudaMemAdvise(memory, 1 << 20, cudaMemAdviseUnsetReadMostly, gpu));
    ASK(cudaMemAdvise(memory, 1 << 20, cudaMemAdviseSetPreferredLocation, gpu));
    ASK(cudaMemAdvise(memory, 1 << 20, cudaMemAdviseUnsetAccessedBy, gpu));
    ASK(cudaMemPrefetchAsync(memory, 1 << 20, host, 0));
    show(100, 1 << 17);
    ASK(cudaMemRangeGetAttribute(&number, 4, cudaMemRangeAttributeReadMostly, device, 4));
    ASK(cudaMemRangeGetAttribute(&size, 8, cudaMemRangeAttributeReadMostly, memory, 4));
    ASK(cudaMemRangeGetAttribute(&number, 4, cudaMemRangeAttributeReadMostly, memory, 0));
}

void pools() {
    cudaMemPool_t pool, current;
    cudaMemPoolPtrExportData exported;
    cudaMemPoolProps plain = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};
    CHECK(cudaMemPoolCreate(&pool, &plain));
    ASK(cudaMemSetMemPool(&plain.location, plain.allocType, pool));
    CHECK(cudaDeviceGetMemPool(&current, 0));
    SHOW(current == pool);
    CHECK(cudaMallocAsync(&pointer, 4, 0));
    ASK(cudaMemPoolExportToShareableHandle(&number, pool, cudaMemHandleTypePosixFileDescriptor, 0));
    ASK(cudaMemPoolExportPointer(&exported, pointer));
    ASK(cudaMemPoolExportPointer(&exported, device));
    for (auto kind : {cudaMemAllocationTypePinned, cudaMemAllocationTypeManaged}) {
        for (int place = cudaMemLocationTypeNone; place <= cudaMemLocationTypeHostNumaCurrent; place++) {
            cudaMemPoolProps wanted = {kind, {}, {cudaMemLocationType(place)}};
            cudaPointerAttributes it = {};
            cudaMemAccessFlags access = {};
            cudaError_t created = cudaMemPoolCreate(&pool, &wanted);
            if (cudaMemGetDefaultMemPool(&current, &wanted.location, kind) == cudaSuccess) {
                CHECK(cudaMallocAsync(&pointer, 4, current, 0));
                CHECK(cudaPointerGetAttributes(&it, pointer));
                cudaMemPoolGetAccess(&access, current, &plain.location);
                CHECK(cudaFree(pointer));
            }
            printf("pool %d at %d: %s, memory %d, access %d\n", kind, place, cudaGetErrorName(created), it.type, access);
        }
    }
    ASK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &(size = 0)));
    ASK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &(size = 1)));
    ASK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &(size = 0)));
    ASK(cudaSetValidDevices(&(number = 0), 1));
    ASK(cudaSetValidDevices(&(number = 99), 1));
}

void textures() {
    cudaArray_t array, other;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    auto words = cudaCreateChannelDesc<int>(), three = cudaCreateChannelDesc(8, 8, 8, 0, words.f);
    ASK(cudaMallocArray(&array, &three, 4, 4));
    ASK(cudaMallocArray(&array, &words, 0, 4));
    ASK(cudaMallocArray(&array, &words, 1 << 20, 4));
    ASK(cudaMalloc3DArray(&array, &words, {4, 5, 6}, cudaArrayCubemap));
    CHECK(cudaMallocArray(&array, &words, 4, 4));
    CHECK(cudaMallocArray(&other, &words, 2, 8));
    for (int i = 0; i < 64; i++) pageable[i] = i;
    ASK(cudaMemcpy2DToArray(array, 4, 0, pageable, 16, 16, 4, cudaMemcpyHostToDevice));
    ASK(cudaMemcpyToArray(array, 0, 0, pageable, 64, cudaMemcpyHostToDevice));
    ASK(cudaMemcpyArrayToArray(other, 4, 1, array, 8, 0, 40));
    ASK(cudaMemcpyFromArray(pageable, other, 4, 1, 40, cudaMemcpyDeviceToHost));
    SHOW(pageable[39]);

    cudaResourceDesc resource = {cudaResourceTypeArray, {array}}, resource_was;
    cudaTextureDesc how = {}, how_was;
    ASK(cudaCreateSurfaceObject(&surface, &resource));
    ASK((how.filterMode = cudaFilterModeLinear, cudaCreateTextureObject(&texture, &resource, &how, 0)));
    how = {{cudaAddressModeMirror}};
    ASK((how.readMode = cudaReadModeNormalizedFloat, cudaCreateTextureObject(&texture, &resource, &how, 0)));
    how.readMode = cudaReadModeElementType, how.normalizedCoords = 1;
    resource = {cudaResourceTypeLinear};
    ASK((resource.res.linear = {device + 4, words, 16}, cudaCreateTextureObject(&texture, &resource, &how, 0)));
    ASK((resource.res.linear = {device, words, 512}, cudaCreateTextureObject(&texture, &resource, &how, 0)));
    resource = {cudaResourceTypePitch2D};
    ASK((resource.res.pitch2D = {device, words, 4, 4, 20}, cudaCreateTextureObject(&texture, &resource, &how, 0)));
    ASK((resource.res.pitch2D = {device, words, 4, 3, 32}, cudaCreateTextureObject(&texture, &resource, &how, 0)));
    ASK(cudaGetTextureObjectResourceDesc(&resource_was, texture));
    ASK(cudaGetTextureObjectTextureDesc(&how_was, texture));
    auto& rows = resource_was.res.pitch2D;
    printf("%d %zu %zu %d; %d %d %d\n", rows.devPtr == device, rows.height, rows.pitchInBytes, rows.desc.x,
           how_was.addressMode[0], how_was.readMode, how_was.normalizedCoords);
    ASK(cudaDeviceGetTexture1DLinearMaxWidth(&size, &words, 0));
    SHOW(size);
    ASK(cudaDestroyTextureObject(texture));
    ASK(cudaDestroyTextureObject(0));
}

void after_a_fault() {
    stop<<<1, 1>>>();
    ASK(cudaDeviceSynchronize());
    ASK(cudaGetLastError());
    ASK(cudaGetLastError());
    ASK(cudaMalloc(&pointer, 4));
    ASK((nothing<<<1, 1>>>(), cudaGetLastError()));
    ASK(cudaGetDevice(&number));
    ASK(cudaDeviceReset());
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    devices();
    memory();
    launches();
    graphs();
    advice();
    pools();
    textures();
    after_a_fault();
}
