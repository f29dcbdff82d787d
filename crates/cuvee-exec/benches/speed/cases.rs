//! The launch of each kernel in `kernels.cu`, and the loop that a programmer would write instead.

/// Elements in each of the two buffers.
pub const ITEMS: usize = 1 << 22;

pub struct Case {
    pub kernel: &'static str,
    pub grid: [usize; 2],
    pub block: [usize; 2],
    pub n: usize,
    pub on_host: HostLoop,
}

type HostLoop = fn(&[f32], &mut [f32], usize);

const fn linear(kernel: &'static str, blocks: usize, n: usize, on_host: HostLoop) -> Case {
    Case { kernel, grid: [blocks, 1], block: [256, 1], n, on_host }
}

const fn square(kernel: &'static str, n: usize, on_host: HostLoop) -> Case {
    Case { kernel, grid: [n / 16; 2], block: [16; 2], n, on_host }
}

pub const CASES: [Case; 7] = [
    linear("saxpy", ITEMS / 256, ITEMS, saxpy),
    linear("saxpy_in_a_loop", 1024, ITEMS, saxpy),
    linear("gather", ITEMS / 256, ITEMS, gather),
    square("tiled_product", 384, product),
    linear("tree_reduction", ITEMS / 256, ITEMS, block_sums),
    square("mandelbrot", 1024, mandelbrot),
    linear("softmax", 1024, 1024, softmax),
];

fn saxpy(x: &[f32], y: &mut [f32], _: usize) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += 2.0 * x);
}

fn gather(x: &[f32], y: &mut [f32], n: usize) {
    y.iter_mut().enumerate().for_each(|(i, y)| *y = x[(i * 40503) & (n - 1)]);
}

fn product(x: &[f32], y: &mut [f32], n: usize) {
    for (row, y) in x.chunks(n).zip(y.chunks_mut(n)).take(n) {
        for (column, y) in y.iter_mut().enumerate() {
            *y = row.iter().zip(x[column..].iter().step_by(n)).map(|(a, b)| a * b).sum();
        }
    }
}

fn block_sums(x: &[f32], y: &mut [f32], _: usize) {
    y.iter_mut().zip(x.chunks(256)).for_each(|(y, block)| *y = block.iter().sum());
}

fn mandelbrot(_: &[f32], y: &mut [f32], n: usize) {
    for (i, y) in y[..n * n].iter_mut().enumerate() {
        let [real, imaginary] = [i % n, i / n].map(|at| at as f32 * 3.0 / n as f32);
        let (mut a, mut b, mut steps) = (0f32, 0f32, 0);
        while steps < 256 && a * a + b * b <= 4.0 {
            (a, b) = (a * a - b * b + (real - 2.0), 2.0 * a * b + (imaginary - 1.5));
            steps += 1;
        }
        *y = steps as f32;
    }
}

fn softmax(x: &[f32], y: &mut [f32], n: usize) {
    for (x, y) in x.chunks(n).zip(y.chunks_mut(n)).take(n) {
        let (top, mut total) = (x.iter().fold(f32::NEG_INFINITY, |top, &x| top.max(x)), 0.0);
        for (y, x) in y.iter_mut().zip(x) {
            *y = (x - top).exp();
            total += *y;
        }
        y.iter_mut().for_each(|y| *y /= total);
    }
}
