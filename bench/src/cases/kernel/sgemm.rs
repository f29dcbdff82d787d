//! A product of square matrices, with tiles in shared memory and in registers.

use cuvee::{DeviceBuffer, Launch};

use super::kernel_race::{KernelRace, is_sampled, is_within, size_in_tiles, twin};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

pub fn sgemm(gpu: &Gpu, side: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(side, 128, 1 << 15)?);
    let cells = side * side;
    let (host_a, host_b) = (random(cells, fraction), random(cells, |word| fraction(word >> 16)));
    let is_right = |i: usize, found: f32| {
        let row = host_a[i - i % side..].iter().map(|&a| f64::from(a));
        let column = host_b[i % side..].iter().step_by(side).map(|&b| f64::from(b));
        match is_sampled(i, cells) {
            true => is_within(found, row.zip(column).map(|(a, b)| a * b).sum(), side as f64 * 1e-5),
            false => found > 0.0,
        }
    };
    let a = DeviceBuffer::from_slice(stream, &host_a)?;
    let b = DeviceBuffer::from_slice(stream, &host_b)?;
    let twin = twin!("sgemm")?.kernel::<fn(*const f32, *const f32, *mut f32, u32)>("sgemm")?;
    let grid = Launch::new((n / 128, n / 128), 256);

    let mut race = KernelRace::new(gpu, cells, &is_right);
    // SAFETY: it reads within both matrices, and each block writes its own tile.
    race.enter("cuda", |c| unsafe { twin.launch(stream, grid, (&a, &b, c, n)) })?;
    race.enter("cuvee", |c| {
        let (a, b) = (a.as_matrix(side, side)?, b.as_matrix(side, side)?);
        twins::sgemm::sgemm(stream.grid((n / 128, n / 128)), a, b, c.as_matrix_mut(side, side)?)
    })?;
    race.run()
}
