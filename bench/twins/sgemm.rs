//! `c = a * b`. A block computes a tile of 128 by 128, and each thread holds 8 by 8 of its sums.
//! While the block multiplies one slab from shared memory, the next is on its way to registers.

use cuvee::kernel::prelude::*;

const TILE: usize = 128;
const HALF: usize = TILE / 2;
const DEPTH: usize = 8;

#[kernel(resident_blocks = 2)]
pub fn sgemm(block: Block, a: Matrix<f32>, b: Matrix<f32>, c: MatrixMut<f32>) {
    let a_slab = block.shared::<[[f32; TILE + 4]; DEPTH]>();
    let b_slab = block.shared::<[[f32; TILE]; DEPTH]>();
    let (t, top, left) = (block.thread().x, block.index().y * TILE, block.index().x * TILE);
    let (a_row, a_step, b_step, b_column) = (t / 2, t % 2 * 4, t / 32, t % 32 * 4);
    let (row, column, slabs) = (t / 16 * 4, t % 16 * 4, a.columns() / DEPTH);

    let mut sums = [[0.0f32; 8]; 8];
    let mut a_quad = a.row(top + a_row).load::<4>(a_step);
    let mut b_quad = b.row(b_step).load::<4>(left + b_column);
    for slab in 0..slabs {
        #[unroll]
        for i in 0..4 {
            a_slab[a_step + i][a_row] = a_quad[i];
        }
        b_slab.at(b_step).store(b_column, b_quad);
        block.sync();
        if slab + 1 < slabs {
            let next = (slab + 1) * DEPTH;
            a_quad = a.row(top + a_row).load::<4>(next + a_step);
            b_quad = b.row(next + b_step).load::<4>(left + b_column);
        }
        #[unroll]
        for k in 0..DEPTH {
            let down = [a_slab.at(k).load::<4>(row), a_slab.at(k).load::<4>(row + HALF)];
            let across = [b_slab.at(k).load::<4>(column), b_slab.at(k).load::<4>(column + HALF)];
            #[unroll]
            for i in 0..8 {
                #[unroll]
                for j in 0..8 {
                    sums[i][j] = down[i / 4][i % 4].mul_add(across[j / 4][j % 4], sums[i][j]);
                }
            }
        }
        block.sync();
    }
    #[unroll]
    for i in 0..8 {
        let (to, own) = (c.row(top + row + i / 4 * HALF + i % 4), sums[i]);
        to.store(left + column, [own[0], own[1], own[2], own[3]]);
        to.store(left + column + HALF, [own[4], own[5], own[6], own[7]]);
    }
}
