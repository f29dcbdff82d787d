//! The pull on each body of all the bodies, which pass through shared memory a tile at a time.

use cuvee::kernel::prelude::*;

const THREADS: usize = 256;

#[kernel]
pub fn nbody(block: Block, bodies: &[[f32; 4]], pulls: &mut [[f32; 4]], softening: f32) {
    let (t, tile) = (block.thread().x, block.shared::<[[f32; 4]; THREADS]>());
    let i = block.index().x * THREADS + t;
    let (own, mut pull) = (bodies[i], [0.0f32; 4]);
    for start in 0..bodies.len() / THREADS {
        tile[t] = bodies[start * THREADS + t];
        block.sync();
        #[unroll(32)]
        for j in 0..THREADS {
            let other = tile[j];
            let (dx, dy, dz) = (other[0] - own[0], other[1] - own[1], other[2] - own[2]);
            let inverse = dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, softening))).fast_rsqrt();
            let strength = other[3] * inverse * (inverse * inverse);
            pull[0] = dx.mul_add(strength, pull[0]);
            pull[1] = dy.mul_add(strength, pull[1]);
            pull[2] = dz.mul_add(strength, pull[2]);
        }
        block.sync();
    }
    pulls[i] = pull;
}
