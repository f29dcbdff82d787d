//! One step of diffusion on a plate whose edges let no heat out, through tiles with a halo.

use cuvee::kernel::prelude::*;

const TILE: usize = 32;
const ROWS: usize = 8;

#[kernel(threads = (32, 8))]
pub fn heat(block: Block, plate: Matrix<f32>, next: MatrixMut<f32>, rate: f32) {
    let tile = block.shared::<[[f32; TILE + 2]; TILE + 2]>();
    let (x, y) = (block.thread().x, block.thread().y);
    let (left, top) = (block.index().x * TILE, block.index().y * TILE);
    #[unroll]
    for i in (0..TILE).step_by(ROWS) {
        tile[y + i + 1][x + 1] = plate[(top + y + i, left + x)];
    }
    // Four warps each fetch one side of the halo. Beyond the plate, its edge repeats.
    if y == 0 {
        tile[0][x + 1] = plate[(top.max(1) - 1, left + x)];
    }
    if y == 1 {
        tile[TILE + 1][x + 1] = plate[((top + TILE).min(plate.rows() - 1), left + x)];
    }
    if y == 2 {
        tile[x + 1][0] = plate[(top + x, left.max(1) - 1)];
    }
    if y == 3 {
        tile[x + 1][TILE + 1] = plate[(top + x, (left + TILE).min(plate.columns() - 1))];
    }
    block.sync();
    #[unroll]
    for i in (0..TILE).step_by(ROWS) {
        let (r, c) = (y + i + 1, x + 1);
        let here = tile[r][c];
        let around = (tile[r - 1][c] + tile[r + 1][c]) + (tile[r][c - 1] + tile[r][c + 1]);
        next[(top + y + i, left + x)] = rate.mul_add(here.mul_add(-4.0, around), here);
    }
}
