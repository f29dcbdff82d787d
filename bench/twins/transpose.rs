//! A transpose through a tile in shared memory, so that both reads and writes run along rows.

use cuvee::kernel::prelude::*;

const TILE: usize = 32;
const ROWS: usize = 8;

#[kernel(threads = (32, 8))]
pub fn transpose(block: Block, from: Matrix<f32>, to: MatrixMut<f32>) {
    // The extra column spreads a column of the tile over all the banks.
    let tile = block.shared::<[[f32; TILE + 1]; TILE]>();
    let (x, y) = (block.thread().x, block.thread().y);
    let (left, top) = (block.index().x * TILE, block.index().y * TILE);
    #[unroll]
    for i in (0..TILE).step_by(ROWS) {
        tile[y + i][x] = from[(top + y + i, left + x)];
    }
    block.sync();
    #[unroll]
    for i in (0..TILE).step_by(ROWS) {
        to[(left + y + i, top + x)] = tile[x][y + i];
    }
}
