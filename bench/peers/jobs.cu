// The jobs of cuvee's examples, in Thrust. Inputs and outputs are ordinary host memory.
// src/peers/thrust_jobs.rs declares the same functions.
#include <cstring>
#include <cuda/functional>
#include <cuda/std/array>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include "pooled.h"

using u8 = std::uint8_t;
using u16 = std::uint16_t;

// Unlike a device_vector, it is not cleared first.
template <class T> class Vector {
    std::size_t len;
    thrust::device_ptr<T> start;

public:
    explicit Vector(std::size_t len) : len(len), start(Pooled<T>(pool()).allocate(len).get()) {}
    Vector(const T* values, std::size_t len) : Vector(len) { thrust::copy_n(values, len, start); }
    Vector(const Vector&) = delete;
    ~Vector() { Pooled<T>(pool()).deallocate(typename Pooled<T>::pointer(start.get()), len); }

    thrust::device_ptr<T> begin() const { return start; }
    thrust::device_ptr<T> end() const { return start + len; }
};

constexpr int CLUSTERS = 8;
using Centres = cuda::std::array<float2, CLUSTERS>;

struct Totals {
    float x[CLUSTERS], y[CLUSTERS];
    u32 count[CLUSTERS];

    __host__ __device__ Totals operator+(Totals other) const {
        for (int i = 0; i < CLUSTERS; i++) {
            other.x[i] += x[i], other.y[i] += y[i], other.count[i] += count[i];
        }
        return other;
    }
};

struct ShareOfNearest {
    Centres centres;

    __device__ Totals operator()(float2 point) const {
        int nearest = 0;
        float least = INFINITY;
        for (int i = 0; i < CLUSTERS; i++) {
            float dx = point.x - centres[i].x, dy = point.y - centres[i].y;
            float distance = dx * dx + dy * dy;
            if (distance < least) nearest = i, least = distance;
        }
        Totals share;
        for (int i = 0; i < CLUSTERS; i++) {
            bool is_own = i == nearest;
            share.x[i] = is_own ? point.x : 0, share.y[i] = is_own ? point.y : 0;
            share.count[i] = is_own;
        }
        return share;
    }
};

PEER thrust_kmeans(const float2* host_points, int len, int rounds, float2* found) {
    return error_of([&] {
        Vector points(host_points, len);
        Centres centres;
        std::memcpy(centres.data(), host_points, sizeof centres);
        while (rounds--) {
            auto totals = thrust::transform_reduce(policy(), points.begin(), points.end(),
                                                   ShareOfNearest{centres}, Totals{},
                                                   cuda::std::plus<>{});
            for (int i = 0; i < CLUSTERS; i++) {
                u32 count = totals.count[i];
                if (count > 0) centres[i] = {totals.x[i] / count, totals.y[i] / count};
            }
        }
        std::memcpy(found, centres.data(), sizeof centres);
    });
}

struct Takings {
    u64 cents, sales;

    __host__ __device__ Takings operator+(Takings other) const {
        return {cents + other.cents, sales + other.sales};
    }
};

struct OneSale {
    __host__ __device__ Takings operator()(u32 cents) const { return {cents, 1}; }
};

struct IsBetween {
    u16 first, end;

    __device__ bool operator()(u16 day) const { return first <= day && day < end; }
};

// The outputs have room for `len` groups.
PEER thrust_group_by(const u32* host_products, const u16* host_days, const u32* host_cents, int len,
                     u16 first_day, u16 end_day, u32* sold, Takings* takings, int* groups) {
    return error_of([&] {
        Vector products(host_products, len);
        Vector days(host_days, len);
        Vector cents(host_cents, len);
        Vector<u32> keys(len), values(len);
        auto rows = thrust::make_zip_iterator(products.begin(), cents.begin());
        auto kept = thrust::make_zip_iterator(keys.begin(), values.begin());
        int count = thrust::copy_if(policy(), rows, rows + len, days.begin(), kept,
                                    IsBetween{first_day, end_day}) - kept;
        thrust::sort_by_key(policy(), keys.begin(), keys.begin() + count, values.begin());
        Vector<Takings> totals(count);
        auto ends = thrust::reduce_by_key(policy(), keys.begin(), keys.begin() + count,
                                          thrust::make_transform_iterator(values.begin(), OneSale{}),
                                          products.begin(), totals.begin());
        *groups = ends.first - products.begin();
        thrust::copy_n(products.begin(), *groups, sold);
        thrust::copy_n(totals.begin(), *groups, takings);
    });
}

// The 3 by 3 pixels around one. Beyond the border, the border repeats.
struct Around {
    int at[3][3];

    __device__ Around(const u8* image, int side, u32 pixel) {
        int row = pixel / side, column = pixel % side;
        for (int down = 0; down < 3; down++) {
            for (int across = 0; across < 3; across++) {
                int y = min(max(row + down - 1, 0), side - 1);
                int x = min(max(column + across - 1, 0), side - 1);
                at[down][across] = image[y * side + x];
            }
        }
    }

    __device__ int row(int i) const { return at[i][0] + 2 * at[i][1] + at[i][2]; }
    __device__ int column(int i) const { return at[0][i] + 2 * at[1][i] + at[2][i]; }
};

struct Grey {
    __device__ u8 operator()(uchar3 rgb) const { return (54 * rgb.x + 183 * rgb.y + 19 * rgb.z) >> 8; }
};

struct Blur {
    const u8* image;
    int side;

    __device__ u8 operator()(u32 pixel) const {
        Around around(image, side, pixel);
        return (around.row(0) + 2 * around.row(1) + around.row(2)) >> 4;
    }
};

struct Sobel {
    const u8* image;
    int side;

    __device__ float operator()(u32 pixel) const {
        Around around(image, side, pixel);
        int across = around.column(2) - around.column(0), down = around.row(2) - around.row(0);
        return sqrtf(across * across + down * down);
    }
};

struct Stretch {
    float strongest;

    __device__ u8 operator()(float strength) const { return 255 * strength / strongest; }
};

PEER thrust_edges(const uchar3* host_picture, int side, u8* found) {
    return error_of([&] {
        int len = side * side;
        Vector picture(host_picture, len);
        Vector<u8> grey(len), blurred(len);
        Vector<float> strength(len);
        thrust::transform(policy(), picture.begin(), picture.end(), grey.begin(), Grey{});
        thrust::tabulate(policy(), blurred.begin(), blurred.end(), Blur{grey.begin().get(), side});
        thrust::tabulate(policy(), strength.begin(), strength.end(), Sobel{blurred.begin().get(), side});
        float strongest = thrust::reduce(policy(), strength.begin(), strength.end(), 0.f, cuda::maximum<>{});
        thrust::transform(policy(), strength.begin(), strength.end(), grey.begin(), Stretch{strongest});
        thrust::copy(grey.begin(), grey.end(), found);
    });
}
