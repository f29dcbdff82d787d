// Textures and surfaces of each geometry, format and mode. It prints every value's bits.
#include "check.cuh"
#include <cstring>
#include <cuda_fp16.h>
#include <string>
#include <vector>

enum Geometry { Linear, Line, Plane, Gather, Volume, Lines, Planes, Cube, Cubes };

constexpr int FETCHES = 96;
float4* places;
uint4* results;

unsigned random_word() {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return state >> 32;
}

float between(float low, float high) { return low + (high - low) * (random_word() % 65536) / 65536; }

template <class T> __global__ void fetch(cudaTextureObject_t it, Geometry geometry, float4* places, T* out) {
    auto [x, y, z, w] = places[threadIdx.x];
    T& result = out[threadIdx.x];
    switch (geometry) {
    case Linear: result = tex1Dfetch<T>(it, x); break;
    case Line: result = tex1D<T>(it, x); break;
    case Plane: result = tex2D<T>(it, x, y); break;
    case Gather: result = tex2Dgather<T>(it, x, y, 1); break;
    case Volume: result = tex3D<T>(it, x, y, z); break;
    case Lines: result = tex1DLayered<T>(it, x, w); break;
    case Planes: result = tex2DLayered<T>(it, x, y, w); break;
    case Cube: result = texCubemap<T>(it, x, y, z); break;
    case Cubes: result = texCubemapLayered<T>(it, x, y, z, int(w) % 2); break;
    }
}

void report(const std::string& name, const void* bytes, size_t words) {
    printf("%s:", name.c_str());
    for (size_t i = 0; i < words; i++) printf(" %x", ((unsigned*)bytes)[i]);
    printf("\n");
}

struct Image {
    Geometry geometry;
    cudaChannelFormatDesc format;
    cudaExtent extent;
    cudaResourceDesc resource = {};

    size_t row_bytes() const { return extent.width * (format.x + format.y + format.z + format.w) / 8; }

    std::vector<char> random_texels() const {
        std::vector<char> bytes(row_bytes() * std::max<size_t>(extent.height, 1) * std::max<size_t>(extent.depth, 1));
        for (size_t at = 0; at < bytes.size(); at += format.x / 8) {
            float value = between(-4, 4);
            __half half = value;
            unsigned word = random_word();
            void* from = format.f != cudaChannelFormatKindFloat ? &word : format.x == 16 ? (void*)&half : &value;
            memcpy(&bytes[at], from, format.x / 8);
        }
        return bytes;
    }

    void copy(void* host, cudaMemcpyKind kind) const {
        cudaMemcpy3DParms it = {};
        it.extent = {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
        it.kind = kind;
        bool is_up = kind == cudaMemcpyHostToDevice;
        (is_up ? it.srcPtr : it.dstPtr) = {host, row_bytes(), extent.width, it.extent.height};
        (is_up ? it.dstArray : it.srcArray) = resource.res.array.array;
        CHECK(cudaMemcpy3D(&it));
    }

    Image& in_array(unsigned flags = 0) {
        CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
        copy(random_texels().data(), cudaMemcpyHostToDevice);
        return *this;
    }

    Image& in_memory() {
        void* memory;
        size_t pitch, row = row_bytes(), height = std::max<size_t>(extent.height, 1);
        CHECK(cudaMallocPitch(&memory, &pitch, row, height));
        CHECK(cudaMemcpy2D(memory, pitch, random_texels().data(), row, row, height, cudaMemcpyHostToDevice));
        resource.resType = geometry == Linear ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
        if (geometry == Linear) resource.res.linear = {memory, format, row};
        else resource.res.pitch2D = {memory, format, extent.width, height, pitch};
        return *this;
    }

    Image& sample(std::string name, bool blends, bool is_normalized = false, int mode = cudaAddressModeClamp) {
        bool is_float = format.f == cudaChannelFormatKindFloat, scales = !is_float && format.x < 32;
        cudaTextureDesc how = {};
        for (auto& axis : how.addressMode) axis = cudaTextureAddressMode(mode);
        how.filterMode = cudaTextureFilterMode(blends);
        how.readMode = cudaTextureReadMode(scales);
        how.normalizedCoords = is_normalized;
        how.borderColor[0] = is_float ? 0.75f : 0;
        for (int i = 0; i < FETCHES; i++) {
            auto along = [&](size_t size) {
                if (geometry >= Cube) return between(-1, 1);
                // Every fourth place is on the edge or the centre of a texel.
                float at = i % 4 ? between(-0.5f * size, 1.5f * size) : int(between(-2, 2 * size + 3)) / 2.0f;
                return is_normalized && size ? at / size : at;
            };
            places[i] = {along(extent.width), along(extent.height), along(extent.depth), float(i % 4)};
        }
        cudaTextureObject_t texture;
        CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
        if (is_float || scales) fetch<<<1, FETCHES>>>(texture, geometry, places, (float4*)results);
        else fetch<<<1, FETCHES>>>(texture, geometry, places, results);
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaDestroyTextureObject(texture));
        name += std::string(blends ? ", blended" : "") + (is_normalized ? ", normalized" : "");
        report(name + ", mode " + std::to_string(mode), results, 4 * FETCHES);
        return *this;
    }

    void both_ways(const char* name) { sample(name, false).sample(name, true); }
};

__global__ void shift(cudaSurfaceObject_t from, cudaSurfaceObject_t to, Geometry geometry) {
    int x = 4 * threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    auto clamp = cudaBoundaryModeClamp, zero = cudaBoundaryModeZero;
    switch (geometry) {
    case Line: surf1Dwrite(surf1Dread<uchar4>(from, x - 8, clamp), to, x, zero); break;
    case Plane: surf2Dwrite(surf2Dread<short2>(from, x + 4, y - 1, zero), to, x, y + 1, zero); break;
    case Volume: surf3Dwrite(surf3Dread<int>(from, x, y + 1, z - 1, clamp), to, x, y, z); break;
    default: surf2DLayeredwrite(surf2DLayeredread<int>(from, x, y, 2 - z), to, x, y, z); break;
    }
}

void surfaces(const char* name, Geometry geometry, cudaExtent extent, unsigned flags = 0) {
    Image from = {geometry, cudaCreateChannelDesc<int>(), extent}, to = from;
    cudaSurfaceObject_t source, target;
    CHECK(cudaCreateSurfaceObject(&source, &from.in_array(flags | cudaArraySurfaceLoadStore).resource));
    CHECK(cudaCreateSurfaceObject(&target, &to.in_array(flags | cudaArraySurfaceLoadStore).resource));
    dim3 block(extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1));
    shift<<<1, block>>>(source, target, geometry);
    auto bytes = to.random_texels();
    to.copy(bytes.data(), cudaMemcpyDeviceToHost);
    report(name, bytes.data(), bytes.size() / 4);
    CHECK(cudaDestroySurfaceObject(source));
    CHECK(cudaFreeArray(from.resource.res.array.array));
}

int main() {
    places = managed<float4>(FETCHES);
    results = managed<uint4>(FETCHES);
    auto single = cudaCreateChannelDesc<float>(), pair = cudaCreateChannelDesc<float2>();
    Image plane = Image{Plane, single, {7, 5}}.in_array();
    for (int i = 0; i < 16; i++) plane.sample("plane", i & 1, i & 2, i / 4);

    Image{Linear, pair, {9}}.in_memory().sample("linear", false);
    Image{Linear, cudaCreateChannelDesc<int>(), {9}}.in_memory().sample("linear int", false);
    Image{Plane, pair, {7, 5}}.in_memory().both_ways("pitched");
    Image{Line, single, {9}}.in_array().both_ways("line");
    Image{Gather, pair, {7, 5}}.in_array(cudaArrayTextureGather).both_ways("gather");
    Image{Volume, single, {5, 4, 3}}.in_array().both_ways("volume");
    Image{Lines, single, {9, 0, 3}}.in_array(cudaArrayLayered).both_ways("lines");
    Image{Planes, single, {5, 4, 3}}.in_array(cudaArrayLayered).both_ways("planes");
    Image{Cube, single, {4, 4, 6}}.in_array(cudaArrayCubemap).both_ways("cube");
    Image{Cube, single, {4, 4, 6}}.in_array(cudaArrayCubemap).sample("cube", true, true, cudaAddressModeWrap);
    Image{Cubes, single, {4, 4, 12}}.in_array(cudaArrayCubemap | cudaArrayLayered).both_ways("cubes");

    Image{Plane, cudaCreateChannelDesc<float4>(), {7, 5}}.in_array().both_ways("float4");
    Image{Plane, cudaCreateChannelDescHalf2(), {7, 5}}.in_array().both_ways("half2");
    Image{Plane, cudaCreateChannelDesc<uchar4>(), {7, 5}}.in_array().both_ways("uchar4");
    Image{Plane, cudaCreateChannelDesc<char2>(), {7, 5}}.in_array().both_ways("char2");
    Image{Plane, cudaCreateChannelDesc<ushort2>(), {7, 5}}.in_array().both_ways("ushort2");
    Image{Plane, cudaCreateChannelDesc<short2>(), {7, 5}}.in_array().both_ways("short2");
    Image{Plane, cudaCreateChannelDesc<uint2>(), {7, 5}}.in_array().sample("uint2", false);

    surfaces("surface line", Line, {8});
    surfaces("surface plane", Plane, {8, 4});
    surfaces("surface volume", Volume, {8, 4, 3});
    surfaces("surface planes", Planes, {8, 4, 3}, cudaArrayLayered);
}
