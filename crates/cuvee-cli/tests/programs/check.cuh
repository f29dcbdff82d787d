// What the test programs share. Each prints the same text on a GPU and on the CPU device.
#pragma once
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                     \
    do {                                                                                \
        if (cudaError_t status = (call)) {                                              \
            printf("line %d: %s gave %s\n", __LINE__, #call, cudaGetErrorName(status)); \
            exit(1);                                                                    \
        }                                                                               \
    } while (0)

template <class T> T* managed(size_t count) {
    T* memory;
    CHECK(cudaMallocManaged(&memory, count * sizeof(T)));
    for (size_t i = 0; i < count; i++) memory[i] = T();
    return memory;
}

template <class T> T download(const T* value) {
    T copy;
    CHECK(cudaMemcpy(&copy, value, sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}
