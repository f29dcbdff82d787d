//! The pull of every body on every other, through tiles in shared memory.

use cuvee::{DeviceBuffer, Launch};

use super::kernel_race::{KernelRace, is_sampled, is_within, size_in_tiles, twin};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

/// A position and a mass, or a pull and a zero.
type Quad = [f32; 4];

/// Added to each squared distance, so that a body's pull on itself is zero and not infinite.
const SOFTENING: f32 = 0.01;

fn pull_on_host(own: Quad, bodies: &[Quad]) -> [f64; 3] {
    bodies.iter().fold([0.0; 3], |pull, other| {
        let way = [0, 1, 2].map(|axis| f64::from(other[axis] - own[axis]));
        let squared = way.iter().map(|d| d * d).sum::<f64>() + f64::from(SOFTENING);
        let strength = f64::from(other[3]) / (squared * squared.sqrt());
        [0, 1, 2].map(|axis| pull[axis] + way[axis] * strength)
    })
}

pub fn nbody(gpu: &Gpu, count: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(count, 256, 1 << 20)?);
    let on_host = random(count, |word| [0, 16, 32, 48].map(|bit| fraction(word >> bit)));
    // A pull is of the order of the count.
    let tolerance = count as f64 * 1e-4;
    let is_right = |i, pull: Quad| {
        let is_near = |(exact, found)| is_within(found, exact, tolerance);
        let exact = || pull_on_host(on_host[i], &on_host).into_iter();
        pull[3] == 0.0 && (!is_sampled(i, count) || exact().zip(pull).all(is_near))
    };
    let bodies = DeviceBuffer::from_slice(stream, &on_host)?;
    let twin = twin!("nbody")?.kernel::<fn(*const Quad, *mut Quad, u32, f32)>("nbody")?;
    let grid = Launch::new(n / 256, 256);

    let mut race = KernelRace::new(gpu, count, &is_right);
    // SAFETY: it reads `n` bodies, and each thread writes its own body's pull.
    race.enter("cuda", |pulls| unsafe {
        twin.launch(stream, grid, (&bodies, pulls, n, SOFTENING))
    })?;
    race.enter("cuvee", |pulls| {
        twins::nbody::nbody(stream.grid(n / 256), &bodies, pulls, SOFTENING)
    })?;
    race.run()
}
