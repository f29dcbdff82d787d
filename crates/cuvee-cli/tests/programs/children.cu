// Kernels that launch kernels, and graphs whose branches and loops a kernel decides.
#include "check.cuh"

__global__ void sort(int* values, int count) {
    if (count < 2) return;
    int pivot = values[count - 1], below = 0;
    for (int i = 0; i < count; i++) {
        int value = values[i];
        if (value <= pivot) values[i] = values[below], values[below++] = value;
    }
    cudaStream_t side;
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    sort<<<1, 1, 0, side>>>(values, below - 1);
    cudaStreamDestroy(side);
    sort<<<1, 1, 0, cudaStreamFireAndForget>>>(values + below, count - below);
}

__global__ void squares(int* values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

__global__ void show(int* values, bool frees) {
    printf("shown %d %d\n", values[0], values[7]);
    if (frees) cudaFree(values);
}

__global__ void in_order(int* copy) {
    int *values, device = -1, warp = 0;
    cudaMalloc(&values, 8 * sizeof(int));
    show<<<1, 1, 0, cudaStreamTailLaunch>>>(values, true);
    squares<<<1, 8>>>(values);
    cudaMemcpyAsync(copy, values, 8 * sizeof(int), cudaMemcpyDeviceToDevice);
    squares<<<1, 2000>>>(values);
    cudaError_t error = cudaGetLastError();
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device);
    printf("%s, then %d; device %d has warps of %d\n", cudaGetErrorName(error), cudaGetLastError(), device, warp);
}

void launches() {
    int* values = managed<int>(40);
    for (int i = 0; i < 40; i++) values[i] = i * 17 % 41;
    sort<<<1, 1>>>(values, 40);
    CHECK(cudaDeviceSynchronize());
    for (int i = 0; i < 40; i++) printf("%d%c", values[i], i < 39 ? ' ' : '\n');
    CHECK(cudaMalloc(&values, 8 * sizeof(int)));
    in_order<<<1, 1>>>(values);
    CHECK(cudaDeviceSynchronize());
    printf("copied %d %d\n", download(values), download(values + 7));
}

__global__ void decide(cudaGraphConditionalHandle handle, int* value, int modulus) {
    cudaGraphSetConditional(handle, modulus ? *value % modulus : *value != 1);
}

__global__ void step(int* value, int factor, int term, int divisor) {
    value[0] = (value[0] * factor + term) / divisor;
    value[1]++;
}

// Adds a conditional node to a capture, and gives its bodies.
cudaGraph_t* branch(cudaStream_t stream, cudaGraphConditionalNodeType type, unsigned bodies, int* value,
                    int modulus, cudaGraphConditionalHandle& handle) {
    cudaStreamCaptureStatus state;
    cudaGraph_t graph;
    const cudaGraphNode_t* last;
    size_t count;
    CHECK(cudaStreamGetCaptureInfo(stream, &state, nullptr, &graph));
    CHECK(cudaGraphConditionalHandleCreate(&handle, graph));
    decide<<<1, 1, 0, stream>>>(handle, value, modulus);
    CHECK(cudaStreamGetCaptureInfo(stream, &state, nullptr, nullptr, &last, nullptr, &count));
    cudaGraphNodeParams it = {cudaGraphNodeTypeConditional};
    it.conditional = {handle, type, bodies};
    cudaGraphNode_t node;
    CHECK(cudaGraphAddNode(&node, graph, last, nullptr, count, &it));
    CHECK(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
    return it.conditional.phGraph_out;
}

template <class Work> void capture_into(cudaGraph_t graph, Work work) {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed));
    work(stream);
    CHECK(cudaStreamEndCapture(stream, nullptr));
}

void conditionals() {
    int* value = managed<int>(2);
    cudaGraph_t graph;
    cudaGraphConditionalHandle going_on, is_odd, remainder;
    CHECK(cudaGraphCreate(&graph, 0));
    auto step_in = [&](cudaGraph_t body, int factor, int term, int divisor) {
        capture_into(body, [&](cudaStream_t stream) { step<<<1, 1, 0, stream>>>(value, factor, term, divisor); });
    };
    // Collatz's steps down to 1, and then one of three more.
    capture_into(graph, [&](cudaStream_t stream) {
        capture_into(*branch(stream, cudaGraphCondTypeWhile, 1, value, 0, going_on), [&](cudaStream_t stream) {
            cudaGraph_t* arms = branch(stream, cudaGraphCondTypeIf, 2, value, 2, is_odd);
            step_in(arms[0], 3, 1, 1);
            step_in(arms[1], 1, 0, 2);
            decide<<<1, 1, 0, stream>>>(going_on, value, 0);
        });
        cudaGraph_t* cases = branch(stream, cudaGraphCondTypeSwitch, 3, value + 1, 4, remainder);
        for (int i = 0; i < 3; i++) step_in(cases[i], 1, 100 * (i + 1), 1);
    });
    cudaGraphExec_t instance;
    CHECK(cudaGraphInstantiate(&instance, graph));
    for (int start : {1, 5, 4, 27}) {
        value[0] = start, value[1] = 0;
        CHECK(cudaGraphLaunch(instance, 0));
        CHECK(cudaDeviceSynchronize());
        printf("from %d to %d in %d steps\n", start, value[0], value[1]);
    }
}

int main() {
    conditionals();
    launches();
}
