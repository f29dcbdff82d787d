// A library whose constructor and destructor wait for kernels, and, without PLUGIN, its host.
#include "check.cuh"
#include <dlfcn.h>

#ifdef PLUGIN
__global__ void say(int step) { printf("step %d\n", step); }

void run(int step) {
    say<<<1, 1>>>(step);
    CHECK(cudaDeviceSynchronize());
}

struct Lifetime {
    Lifetime() { run(1); }
    ~Lifetime() { run(2); }
} lifetime;
#else
int main() {
    for (int round = 0; round < 2; round++) dlclose(dlopen("./plugin.so", RTLD_NOW));
}
#endif
