//! `z = a * x + y`. Each thread moves four elements with 16-byte accesses.

use cuvee::kernel::prelude::*;

#[kernel]
pub fn saxpy(grid: Grid, a: f32, x: &[f32], y: &[f32], z: &mut [f32]) {
    scale_and_add(grid, a, x, y, z);
}

#[device]
pub fn scale_and_add(grid: Grid, a: f32, x: &[f32], y: &[f32], z: &mut [f32]) {
    for quad in grid.share(0..z.len() / 4) {
        let (p, q) = (x.load::<4>(4 * quad), y.load::<4>(4 * quad));
        z.store(4 * quad, std::array::from_fn::<_, 4, _>(|i| a.mul_add(p[i], q[i])));
    }
}
