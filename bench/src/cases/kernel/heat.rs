//! One step of diffusion: a five-point stencil, on tiles with a halo in shared memory.

use cuvee::{DeviceBuffer, Launch};

use super::kernel_race::{KernelRace, size_in_tiles, twin};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

/// With this and temperatures of 16 bits, the result is exact in any order of operations.
const RATE: f32 = 0.125;

pub fn heat(gpu: &Gpu, side: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(side, 32, 1 << 15)?);
    let on_host = random(side * side, fraction);
    let at = |row: usize, column: usize| on_host[row.min(side - 1) * side + column.min(side - 1)];
    let is_right = |i: usize, found: f32| {
        let (r, c) = (i / side, i % side);
        let around = at(r.max(1) - 1, c) + at(r + 1, c) + at(r, c.max(1) - 1) + at(r, c + 1);
        found == at(r, c) + RATE * (around - 4.0 * at(r, c))
    };
    let plate = DeviceBuffer::from_slice(stream, &on_host)?;
    let twin = twin!("heat")?.kernel::<fn(*const f32, *mut f32, u32, f32)>("heat")?;
    let grid = Launch::new((n / 32, n / 32), (32, 8));

    let mut race = KernelRace::new(gpu, side * side, &is_right);
    // SAFETY: it reads within the plate, and each block writes its own tile.
    race.enter("cuda", |next| unsafe { twin.launch(stream, grid, (&plate, next, n, RATE)) })?;
    race.enter("cuvee", |next| {
        let (plate, next) = (plate.as_matrix(side, side)?, next.as_matrix_mut(side, side)?);
        twins::heat::heat(stream.grid((n / 32, n / 32)), plate, next, RATE)
    })?;
    race.run()
}
