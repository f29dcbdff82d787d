// Thrust's common algorithms.
#include <cstdio>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

struct Scramble {
    __device__ int operator()(int index) const { return index * 7919 % 1009; }
};

struct IsOdd {
    __device__ bool operator()(int value) const { return value % 2 == 1; }
};

int main() {
    thrust::device_vector<int> values(20000), odd(values.size());
    thrust::tabulate(values.begin(), values.end(), Scramble());
    printf("sum %d\n", thrust::reduce(values.begin(), values.end()));
    printf("odd %td\n", thrust::copy_if(values.begin(), values.end(), odd.begin(), IsOdd()) - odd.begin());
    thrust::sort(values.begin(), values.end());
    printf("median %d, largest %d\n", int(values[10000]), int(values.back()));
    odd = values;
    printf("distinct %td\n", thrust::unique(odd.begin(), odd.end()) - odd.begin());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    printf("sum of the lower half %d\n", int(values[9999]));
}
