//! How many steps each pixel's orbit stays within radius 2, up to a limit.

use cuvee::kernel::prelude::*;

#[kernel(threads = (32, 8))]
pub fn mandelbrot(grid: Grid, counts: MatrixMut<u32>, left: f32, top: f32, pitch: f32, limit: u32) {
    for ((row, column), cell) in counts.cells(grid) {
        let (re, im) = ((column as f32).mul_add(pitch, left), (row as f32).mul_add(pitch, top));
        let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
        while count < limit && x.mul_add(x, y * y) <= 4.0 {
            (x, y) = (x.mul_add(x, (-y).mul_add(y, re)), (x + x).mul_add(y, im));
            count += 1;
        }
        *cell = count;
    }
}
