// Cubins from NVRTC and nvJitLink, loaded by a program that is linked against both.
#include "check.cuh"
#include <nvJitLink.h>
#include <nvrtc.h>
#include <string>

#define REQUIRE(call) CHECK((call) == 0 ? cudaSuccess : cudaErrorUnknown)

const char* KERNEL = R"(__device__ int answer(); extern "C" __global__ void ask(int* out) { *out = answer(); })";
const char* FUNCTION = "__device__ int answer() { return 42; }";

template <class Handle, class GetSize, class Get> std::string output(Handle handle, GetSize get_size, Get get) {
    size_t size;
    REQUIRE(get_size(handle, &size));
    std::string bytes(size, 0);
    REQUIRE(get(handle, bytes.data()));
    return bytes;
}

std::string compile(std::string source, nvJitLinkInputType form, bool is_whole = false) {
    bool is_lto = form == NVJITLINK_INPUT_LTOIR;
    const char* options[] = {"-arch=sm_90", is_whole ? "-rdc=false" : "-rdc=true", "-dlto"};
    nvrtcProgram program;
    REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "source.cu", 0, nullptr, nullptr));
    REQUIRE(nvrtcCompileProgram(program, is_lto ? 3 : 2, options));
    if (is_lto) return output(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
    if (form == NVJITLINK_INPUT_PTX) return output(program, nvrtcGetPTXSize, nvrtcGetPTX);
    return output(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

std::string link(nvJitLinkInputType kernel, nvJitLinkInputType function) {
    const char* options[] = {"-arch=sm_90", "-lto"};
    nvJitLinkHandle linker;
    REQUIRE(nvJitLinkCreate(&linker, kernel == NVJITLINK_INPUT_LTOIR || function == NVJITLINK_INPUT_LTOIR ? 2 : 1, options));
    for (auto [source, form] : {std::pair(KERNEL, kernel), std::pair(FUNCTION, function)}) {
        std::string input = compile(source, form);
        REQUIRE(nvJitLinkAddData(linker, form, input.data(), input.size(), "input"));
    }
    REQUIRE(nvJitLinkComplete(linker));
    return output(linker, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
}

void run(const char* name, const std::string& cubin) {
    int* result = managed<int>(1);
    void* arguments[] = {&result};
    cudaLibrary_t library;
    cudaKernel_t kernel;
    CHECK(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    CHECK(cudaLibraryGetKernel(&kernel, library, "ask"));
    CHECK(cudaLaunchKernel((void*)kernel, 1, 1, arguments, 0, 0));
    CHECK(cudaDeviceSynchronize());
    printf("%s: %.3s gives %d\n", name, cubin.c_str() + 1, *result);
}

int main() {
    run("NVRTC", compile(std::string(KERNEL) + FUNCTION, NVJITLINK_INPUT_CUBIN, true));
    run("PTX and a cubin", link(NVJITLINK_INPUT_PTX, NVJITLINK_INPUT_CUBIN));
    run("LTO", link(NVJITLINK_INPUT_LTOIR, NVJITLINK_INPUT_LTOIR));
    run("LTO that calls PTX", link(NVJITLINK_INPUT_LTOIR, NVJITLINK_INPUT_PTX));
}
