#include "window.cuh"

// A moving average, whose window shrinks at the two ends.
extern "C" __global__ void smooth(const float* input, float* output, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= len) return;
    int first = max(i - RADIUS, 0), last = min(i + RADIUS, len - 1);
    float sum = 0;
    for (int j = first; j <= last; j++) sum += input[j];
    output[i] = sum / (last - first + 1);
}
