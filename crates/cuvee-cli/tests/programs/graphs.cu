// Graphs: built node by node, captured, nested, cloned and updated.
#include "check.cuh"
#include <atomic>

__global__ void add(int* value, int step) { *value += step; }

cudaStream_t stream;

cudaGraphNode_t add_node(cudaGraph_t graph, cudaGraphNode_t* after, int* value, int step) {
    void* arguments[] = {&value, &step};
    cudaKernelNodeParams kernel = {(void*)add, 1, 1, 0, arguments};
    cudaGraphNode_t node;
    CHECK(cudaGraphAddKernelNode(&node, graph, after, after != nullptr, &kernel));
    return node;
}

void run(cudaGraphExec_t instance) {
    CHECK(cudaGraphLaunch(instance, stream));
    CHECK(cudaStreamSynchronize(stream));
}

cudaGraphExec_t run(cudaGraph_t graph) {
    cudaGraphExec_t instance;
    CHECK(cudaGraphInstantiate(&instance, graph));
    run(instance);
    return instance;
}

void by_hand(int* value, int* result) {
    cudaGraph_t graph, clone, parent;
    cudaGraphNode_t fill, copy, host, child, found;
    CHECK(cudaGraphCreate(&graph, 0));
    // The copy is made before the nodes that it follows.
    CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, result, value, 4, cudaMemcpyDeviceToHost));
    cudaMemsetParams hundred = {value, 0, 100, 4, 1, 1};
    CHECK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &hundred));
    cudaGraphNode_t kernel = add_node(graph, &fill, value, 1);
    CHECK(cudaGraphAddDependencies(graph, &kernel, &copy, nullptr, 1));
    cudaHostNodeParams print = {[](void* result) { printf("result %d\n", *(int*)result); }, result};
    CHECK(cudaGraphAddHostNode(&host, graph, &copy, 1, &print));
    cudaGraphExec_t instance = run(graph);

    cudaKernelNodeParams was;
    CHECK(cudaGraphKernelNodeGetParams(kernel, &was));
    printf("same kernel %d, step %d\n", was.func == (void*)add, *(int*)was.kernelParams[1]);
    hundred.value = 200;
    CHECK(cudaGraphExecMemsetNodeSetParams(instance, fill, &hundred));
    run(instance);
    CHECK(cudaGraphNodeSetEnabled(instance, kernel, 0));
    run(instance);

    CHECK(cudaGraphClone(&clone, graph));
    CHECK(cudaGraphNodeFindInClone(&found, fill, clone));
    CHECK(cudaGraphDestroyNode(found));
    CHECK(cudaGraphCreate(&parent, 0));
    kernel = add_node(parent, nullptr, value, 30);
    CHECK(cudaGraphAddChildGraphNode(&child, parent, &kernel, 1, clone));
    CHECK(cudaGraphDestroy(clone));
    run(parent);
}

cudaGraph_t capture(int* values, int step) {
    cudaStream_t side;
    cudaEvent_t event;
    cudaGraph_t graph;
    CHECK(cudaStreamCreate(&side));
    CHECK(cudaEventCreate(&event));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemsetAsync(values, 0, 8, stream));
    CHECK(cudaEventRecord(event, stream));
    CHECK(cudaStreamWaitEvent(side, event));
    add<<<1, 1, 0, side>>>(values + 1, step);
    CHECK(cudaEventRecord(event, side));

    // A node is added by hand in the middle of the capture.
    cudaStreamCaptureStatus state;
    const cudaGraphNode_t* last;
    size_t count;
    CHECK(cudaStreamGetCaptureInfo(stream, &state, nullptr, &graph, &last, nullptr, &count));
    cudaGraphNode_t node = last[count - 1];
    node = add_node(graph, &node, values, 2 * step);
    CHECK(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
    CHECK(cudaStreamWaitEvent(stream, event));
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

void by_capture(int* values) {
    cudaGraph_t graph = capture(values, 3);
    size_t nodes, roots, edges;
    CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
    CHECK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    CHECK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    cudaGraphExec_t instance = run(graph);
    printf("%zu nodes, %zu root, %zu edges: %d %d\n", nodes, roots, edges, download(values), download(values + 1));
    cudaGraphExecUpdateResultInfo info;
    CHECK(cudaGraphExecUpdate(instance, capture(values, 5), &info));
    run(instance);
    printf("updated: %d %d\n", download(values), download(values + 1));
}

void with_memory_and_objects(int* result) {
    cudaGraph_t maker, freer;
    cudaGraphNode_t node;
    CHECK(cudaGraphCreate(&maker, 0));
    CHECK(cudaGraphCreate(&freer, 0));
    cudaGraphNodeParams allocation = {cudaGraphNodeTypeMemAlloc};
    allocation.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    allocation.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
    allocation.alloc.bytesize = 4;
    CHECK(cudaGraphAddNode(&node, maker, nullptr, nullptr, 0, &allocation));
    int* value = (int*)allocation.alloc.dptr;
    cudaMemsetParams forty = {value, 0, 40, 4, 1, 1};
    CHECK(cudaGraphAddMemsetNode(&node, maker, &node, 1, &forty));
    node = add_node(freer, nullptr, value, 2);
    CHECK(cudaGraphAddMemcpyNode1D(&node, freer, &node, 1, result, value, 4, cudaMemcpyDefault));
    CHECK(cudaGraphAddMemFreeNode(&node, freer, &node, 1, value));

    static std::atomic<int> destroyed;
    cudaUserObject_t object;
    CHECK(cudaUserObjectCreate(&object, nullptr, [](void*) { destroyed++; }, 1, cudaUserObjectNoDestructorSync));
    CHECK(cudaGraphRetainUserObject(maker, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t make = run(maker), free = run(freer);
    CHECK(cudaGraphDestroy(maker));
    run(make);
    run(free);
    printf("allocated %d, destroyed %d\n", *result, destroyed.load());
    CHECK(cudaGraphExecDestroy(make));
    while (destroyed == 0) CHECK(cudaDeviceSynchronize());
}

int main() {
    int *values, *result;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&values, 8));
    CHECK(cudaMallocHost(&result, 4));
    by_hand(values, result);
    by_capture(values);
    with_memory_and_objects(result);
}
