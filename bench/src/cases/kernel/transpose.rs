//! A transpose, through padded tiles in shared memory.

use cuvee::{DeviceBuffer, Launch};

use super::kernel_race::{KernelRace, size_in_tiles, twin};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

pub fn transpose(gpu: &Gpu, side: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(side, 32, 1 << 15)?);
    let on_host = random(side * side, fraction);
    let is_right = |i: usize, found: f32| found == on_host[i % side * side + i / side];
    let from = DeviceBuffer::from_slice(stream, &on_host)?;
    let twin = twin!("transpose")?.kernel::<fn(*const f32, *mut f32, u32)>("transpose")?;
    let grid = Launch::new((n / 32, n / 32), (32, 8));

    let mut race = KernelRace::new(gpu, side * side, &is_right);
    // SAFETY: each block reads one tile, and writes its mirror image.
    race.enter("cuda", |to| unsafe { twin.launch(stream, grid, (&from, to, n)) })?;
    race.enter("cuvee", |to| {
        let (from, to) = (from.as_matrix(side, side)?, to.as_matrix_mut(side, side)?);
        twins::transpose::transpose(stream.grid((n / 32, n / 32)), from, to)
    })?;
    race.run()
}
