// CUB's block and warp algorithms.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_scan.cuh>

#include "common.cuh"

#define STORAGE(name, ...) \
    using name = __VA_ARGS__; \
    __shared__ typename name::TempStorage name##_storage

KERNEL(block_reduce, 3, 200, EXACT) {
    STORAGE(ByWarps, cub::BlockReduce<unsigned long long, 200>);
    STORAGE(Raking, cub::BlockReduce<float, 200, cub::BLOCK_REDUCE_RAKING>);
    unsigned long long sum = ByWarps(ByWarps_storage).Sum(in[GID], 171);
    float other = Raking(Raking_storage).Sum(real(in[GID]));
    if (TID == 0) out[blockIdx.x] = (sum >> 8) + __float_as_uint(other);
}

KERNEL(block_scan, 3, 128, EXACT) {
    STORAGE(Load, cub::BlockLoad<unsigned, 128, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>);
    STORAGE(Raking, cub::BlockScan<unsigned, 128>);
    STORAGE(ByWarps, cub::BlockScan<unsigned, 128, cub::BLOCK_SCAN_WARP_SCANS>);
    STORAGE(Store, cub::BlockStore<unsigned, 128, 3, cub::BLOCK_STORE_TRANSPOSE>);
    unsigned items[3];
    Load(Load_storage).Load(in + blockIdx.x * 384, items, 380, 0);
    Raking(Raking_storage).ExclusiveSum(items, items);
    ByWarps(ByWarps_storage).InclusiveSum(items, items);
    Store(Store_storage).Store(out + blockIdx.x * 384, items, 377);
}

KERNEL(odd_warp_scan, 1, 13, EXACT) {
    STORAGE(Scan, cub::WarpScan<unsigned, 13>);
    Scan(Scan_storage).InclusiveSum(in[GID], out[GID]);
}

KERNEL(block_radix_sort, 2, 128, EXACT) {
    STORAGE(Sort, cub::BlockRadixSort<float, 128, 2, unsigned char>);
    float keys[] = {real(in[GID]), real(in[GID + 256])};
    unsigned char values[] = {(unsigned char)TID, (unsigned char)~TID};
    Sort(Sort_storage).SortDescending(keys, values);
    for (int i = 0; i < 2; i++) out[GID * 2 + i] = __float_as_uint(keys[i]) + values[i];
}

KERNEL(block_merge_sort, 2, 64, EXACT) {
    STORAGE(Sort, cub::BlockMergeSort<unsigned, 64, 3>);
    STORAGE(Heads, cub::BlockDiscontinuity<unsigned, 64>);
    unsigned keys[] = {in[GID] % 99, in[GID + 128] % 99, in[GID + 256] % 99}, heads[3];
    Sort(Sort_storage).Sort(keys, [](unsigned a, unsigned b) { return a < b; });
    Heads(Heads_storage).FlagHeads(heads, keys, [](unsigned a, unsigned b) { return a != b; });
    for (int i = 0; i < 3; i++) out[GID * 3 + i] = keys[i] * 2 + heads[i];
}

KERNEL(block_histogram, 2, 64, EXACT) {
    STORAGE(Histogram, cub::BlockHistogram<unsigned char, 64, 2, 256, cub::BLOCK_HISTO_ATOMIC>);
    unsigned char samples[] = {(unsigned char)in[GID], (unsigned char)(in[GID] >> 8)};
    Histogram(Histogram_storage).Histogram(samples, dynamic);
    __syncthreads();
    for (int i = TID; i < 256; i += 64) out[blockIdx.x * 256 + i] = dynamic[i];
}
