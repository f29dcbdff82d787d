//! A softmax of rows: two reductions over a block, and loops whose length is a parameter.

use cuvee::{DeviceBuffer, Launch};
use rayon::prelude::*;

use super::kernel_race::{KernelRace, is_within, size_in_tiles, twin};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

/// The kernels get it at run time.
const WIDTH: usize = 4096;

pub fn softmax(gpu: &Gpu, rows: usize) -> Timings {
    let (stream, blocks) = (&gpu.cuvee, size_in_tiles(rows, 1, 1 << 19)?);
    // Their exponentials overflow an `f32` unless a kernel first subtracts the row's greatest.
    let on_host = random(rows * WIDTH, |word| 90.0 + 16.0 * fraction(word));
    let weight = |&logit: &f32| f64::from(logit).exp();
    let totals: Vec<f64> =
        on_host.par_chunks(WIDTH).map(|row| row.iter().map(weight).sum()).collect();
    let is_right = |i: usize, found| {
        let exact = weight(&on_host[i]) / totals[i / WIDTH];
        is_within(found, exact, exact * 1e-5)
    };
    let logits = DeviceBuffer::from_slice(stream, &on_host)?;
    let twin = twin!("softmax")?.kernel::<fn(*const f32, *mut f32, u32)>("softmax")?;
    let grid = Launch::new(blocks, 256);

    let mut race = KernelRace::new(gpu, rows * WIDTH, &is_right);
    // SAFETY: each block reads and writes its own row.
    race.enter("cuda", |shares| unsafe {
        twin.launch(stream, grid, (&logits, shares, WIDTH as u32))
    })?;
    race.enter("cuvee", |shares| {
        twins::softmax::softmax(
            stream,
            logits.as_matrix(rows, WIDTH)?,
            shares.as_matrix_mut(rows, WIDTH)?,
        )
    })?;
    race.run()
}
