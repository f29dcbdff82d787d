// Joins two columns of keys through an open-addressed table of 2^bits slots, with linear probing.
// A slot holds a key in its high half and that key's row in its low half, or all ones if it is empty.
using Slot = unsigned long long;
constexpr Slot EMPTY = ~Slot{};

__device__ unsigned home_of(unsigned key, unsigned bits) { return key * 0x9e3779b1u >> (32 - bits); }

// The keys all differ, and the table is empty and larger than they need.
extern "C" __global__ void __launch_bounds__(256)
    build(const unsigned* __restrict__ keys, unsigned rows, Slot* table, unsigned bits) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x, mask = (1u << bits) - 1;
    if (row >= rows) return;
    unsigned key = keys[row], place = home_of(key, bits);
    while (atomicCAS(&table[place], EMPTY, Slot{key} << 32 | row) != EMPTY) place = (place + 1) & mask;
}

// Writes the row of the build side that has each key, or all ones.
extern "C" __global__ void __launch_bounds__(256)
    probe(const unsigned* __restrict__ keys, unsigned rows, const Slot* __restrict__ table,
          unsigned bits, unsigned* __restrict__ matches) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x, mask = (1u << bits) - 1;
    if (row >= rows) return;
    unsigned key = keys[row], place = home_of(key, bits);
    Slot slot = table[place];
    while (slot != EMPTY && slot >> 32 != key) {
        place = (place + 1) & mask;
        slot = table[place];
    }
    matches[row] = unsigned(slot);
}
