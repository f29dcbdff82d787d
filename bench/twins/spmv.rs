//! `y = A * x` for a matrix in compressed sparse rows. Each warp sums one row.

use cuvee::kernel::prelude::*;

#[kernel]
pub fn spmv(warp: Warp, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    for row in warp.claim(0..y.len()) {
        let mut sum = 0.0;
        for i in warp.share(starts[row]..starts[row + 1]) {
            sum = values[i].mul_add(x[columns[i]], sum);
        }
        let sum = warp.sum(sum);
        if warp.lane() == 0 {
            y[row] = sum;
        }
    }
}
