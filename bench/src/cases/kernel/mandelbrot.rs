//! The Mandelbrot set: a loop that each thread leaves at its own time.

use cuvee::Launch;

use super::kernel_race::{KernelRace, is_sampled, size_in_tiles, twin};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

const LEFT: f32 = -2.0;
const TOP: f32 = -1.25;
const SPAN: f32 = 2.5;
const LIMIT: u32 = 256;

fn count_on_host(re: f32, im: f32) -> u32 {
    let (mut x, mut y, mut count) = (0f32, 0f32, 0);
    while count < LIMIT && x.mul_add(x, y * y) <= 4.0 {
        (x, y) = (x.mul_add(x, (-y).mul_add(y, re)), (x + x).mul_add(y, im));
        count += 1;
    }
    count
}

pub fn mandelbrot(gpu: &Gpu, side: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(side, 32, 1 << 15)?);
    let (pixels, pitch) = (side * side, SPAN / side as f32);
    let along = |place: usize, start| (place as f32).mul_add(pitch, start);
    let is_right = |i, count: u32| match is_sampled(i, pixels) {
        true => count == count_on_host(along(i % side, LEFT), along(i / side, TOP)),
        false => (1..=LIMIT).contains(&count),
    };
    let twin =
        twin!("mandelbrot")?.kernel::<fn(*mut u32, u32, f32, f32, f32, u32)>("mandelbrot")?;
    let grid = Launch::new((n / 32, n / 8), (32, 8));

    let mut race = KernelRace::new(gpu, pixels, &is_right);
    // SAFETY: each thread writes its own pixel.
    race.enter("cuda", |counts| unsafe {
        twin.launch(stream, grid, (counts, n, LEFT, TOP, pitch, LIMIT))
    })?;
    race.enter("cuvee", |counts| {
        twins::mandelbrot::mandelbrot(
            stream,
            counts.as_matrix_mut(side, side)?,
            LEFT,
            TOP,
            pitch,
            LIMIT,
        )
    })?;
    race.run()
}
