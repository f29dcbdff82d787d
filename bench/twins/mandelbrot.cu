// How many steps each pixel's orbit stays within radius 2, up to a limit. A block is 32 by 8 pixels.
// Each fused operation is spelled out, so that the host gets the same counts.
extern "C" __global__ void __launch_bounds__(256)
    mandelbrot(unsigned* __restrict__ counts, unsigned side, float left, float top, float pitch,
               unsigned limit) {
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
    float re = fmaf(column, pitch, left), im = fmaf(row, pitch, top);
    float x = 0, y = 0;
    unsigned count = 0;
    while (count < limit && fmaf(x, x, y * y) <= 4) {
        float next_x = fmaf(x, x, fmaf(-y, y, re));
        y = fmaf(x + x, y, im);
        x = next_x;
        count++;
    }
    counts[row * side + column] = count;
}
