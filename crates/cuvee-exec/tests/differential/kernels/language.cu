// Control flow, calls and every kind of memory.
#include "common.cuh"

__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ __noinline__ unsigned walk(unsigned depth, const unsigned* above) {
    unsigned own[4];
    for (int i = 0; i < 4; i++) own[i] = mix(above[(i + depth) % 4], i);
    return depth == 0 ? own[own[0] % 4] : walk(depth - 1, own) ^ own[depth % 4];
}

KERNEL(recursion, 2, 70, EXACT) { out[GID] = fibonacci(in[GID] % 13) + walk(in[GID] % 17, in + GID); }

KERNEL(jump_table, 2, 64, EXACT) {
    unsigned x = in[GID];
#pragma unroll 1
    for (int step = 0; step < 20; step++) {
        switch (x % 13) {
            case 0: x = x * 3 + 1; break;
            case 1: x = __brev(x);
            case 2: x ^= x >> 7; break;
            case 3: x += __popc(x); continue;
            case 4: x = x / (step + 1); break;
            case 5: x = __byte_perm(x, step, 0x2143); break;
            case 6: x -= in[x % 999]; break;
            case 7: x = __umulhi(x, 0x9e3779b9); break;
            case 8: x = __funnelshift_l(x, ~x, step); break;
            case 9: if (x & 64) goto done; break;
            case 10: x += __clz(x); break;
            default: x = ~x;
        }
        x += step;
    }
done:
    out[GID] = x;
}

KERNEL(loop_with_two_entries, 1, 64, EXACT) {
    unsigned x = in[GID], left = x % 23;
    if (x & 256) goto odd;
even:
    x = x * 5 + in[x % 512];
    if (left-- == 0) goto done;
odd:
    x ^= x >> 3;
    if (x & 1) goto even;
    if (left-- != 0) goto odd;
done:
    out[GID] = x + __shfl_xor_sync(~0u, x, 1);
}

__device__ unsigned twice(unsigned a, double b) { return a * 2 + (unsigned)b; }
__device__ unsigned square(unsigned a, double b) { return a * a - (unsigned)b; }
__device__ unsigned deep(unsigned a, double) { return fibonacci(a % 8); }
__device__ unsigned (*operations[])(unsigned, double) = {twice, square, deep};

KERNEL(function_pointers, 2, 48, EXACT) { out[GID] = operations[in[GID] % 3](in[GID + 100], TID + 0.5); }

struct Shape {
    __device__ virtual ~Shape() {}
    __device__ virtual unsigned area() const = 0;
};
struct Square : Shape {
    unsigned side;
    __device__ Square(unsigned side) : side(side) {}
    __device__ unsigned area() const override { return side * side; }
};
struct Strip : Shape {
    unsigned* cells;
    __device__ Strip(unsigned value) : cells(new unsigned[5]()) { cells[value % 5] = value; }
    __device__ ~Strip() override { delete[] cells; }
    __device__ unsigned area() const override { return cells[0] + 2 * cells[4]; }
};

KERNEL(virtual_calls_on_the_heap, 3, 40, EXACT) {
    Shape* shape = in[GID] & 32 ? (Shape*)new Square(in[GID]) : new Strip(in[GID]);
    out[GID] = shape->area();
    delete shape;
}

struct Record {
    char tag;
    double weight;
    short counts[5];
};

__device__ __noinline__ Record merge(Record a, const Record b, bool swap, signed char bias) {
    a.counts[b.tag & 3] += b.counts[a.tag & 3] + bias;
    a.weight += b.weight;
    return swap ? b : a;
}

KERNEL(structs_by_value, 1, 64, EXACT) {
    Record a{(char)in[GID], 1.5, {1, 2, 3, 4, 5}}, b{(char)TID, (double)in[GID], {-1, -2, -3, -4, -5}};
    Record c = merge(a, b, TID % 3 == 0, in[GID] >> 8);
    out[GID] = c.tag + (unsigned)(c.weight / 2) + c.counts[in[GID + 64] % 5];
}

__constant__ short primes[2][4] = {{2, 3, 5}, {-7, 11, 13, 17}};
__device__ unsigned table[8] = {1, 4, 9, 16, 25};
__device__ const char* words[] = {"one", "three", "eleven"};
__device__ struct __attribute__((packed)) { char tag; unsigned* inside; } link = {7, table + 3};

KERNEL(variables_with_initial_values, 1, 64, EXACT) {
    static const float steps[] = {0.5f, -1.25f, 3.0f};
    unsigned length = 0;
    while (words[TID % 3][length]) length++;
    out[GID] = primes[TID & 1][TID / 2 % 4] + table[TID % 8] + *link.inside + link.tag + length + (int)(4 * steps[TID % 3]);
}

__device__ __noinline__ unsigned bump(unsigned* anywhere) {
    return (*anywhere += 3) + __isShared(anywhere) + 2 * __isLocal(anywhere) + 4 * __isGlobal(anywhere);
}

KERNEL(generic_pointers, 2, 64, EXACT) {
    __shared__ unsigned fixed[64];
    unsigned own[3] = {in[GID], 5, 6};
    fixed[TID] = dynamic[TID] = TID;
    unsigned* places[] = {&own[TID % 3], fixed + TID, dynamic + TID, out + 1000 + GID};
    out[GID] = bump(places[in[GID] % 4]) + own[0] + fixed[TID] * dynamic[TID];
}

KERNEL(stack_arrays, 1, 64, EXACT) {
    unsigned count = in[GID] % 40 + 1, *values = (unsigned*)alloca(count * 4);
    for (unsigned i = 0; i < count; i++) {
        unsigned at = i, value = in[GID * 40 + i];
        for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
        values[at] = value;
    }
    out[GID] = values[count / 2];
}

KERNEL(wide_integers, 1, 64, EXACT) {
    const unsigned long long* words = (const unsigned long long*)in + 3 * GID;
    unsigned __int128 product = (unsigned __int128)words[0] * words[1] + words[2];
    __int128 quotient = (__int128)product / (long long)(words[2] >> TID | 1);
    ((unsigned long long*)out)[GID] = (quotient >> (TID + 3)) ^ (long long)words[0] % (int)(words[1] | 1);
}

KERNEL(bytes_and_vectors, 4, 96, EXACT) {
    uint4 quad = ((const uint4*)in)[GID];
    char4 bytes = ((const char4*)in)[GID ^ 5];
    short2 pair = __ldg((const short2*)in + GID * 3);
    ((uint4*)out)[GID] = make_uint4(quad.w + bytes.x, quad.z * bytes.w, quad.y ^ pair.y, __vsubss4(quad.x, quad.y));
    memcpy((char*)(out + 4096) + GID * 7, (const char*)in + GID * 11 + 1, 7);
    out[8192 + GID] = __vcmpgts2(quad.x, quad.y) ^ __vabsdiffu4(quad.z, quad.w) ^ __vhaddu4(quad.x, quad.z) ^
                      __vsads2(quad.y, quad.w) ^ __vimax3_s16x2_relu(quad.x, quad.y, quad.z) ^ __dp4a((int)quad.x, (int)quad.y, 1);
}
