//! The softmax of each row, by one block. The width is known only at run time.

use cuvee::kernel::prelude::*;

#[kernel]
pub fn softmax(block: Block, logits: Matrix<f32>, shares: MatrixMut<f32>) {
    for (r, row) in shares.each_row(block) {
        let (mut top, mut total) = (f32::NEG_INFINITY, 0.0);
        #[unroll(8)]
        for c in block.share(0..row.len()) {
            top = top.max(logits[(r, c)]);
        }
        let top = block.max(top);
        #[unroll(8)]
        for c in block.share(0..row.len()) {
            total += (logits[(r, c)] - top).exp();
        }
        let scale = 1.0 / block.sum(total);
        #[unroll(8)]
        for (c, cell) in row.cells(block) {
            *cell = (logits[(r, c)] - top).exp() * scale;
        }
    }
}
