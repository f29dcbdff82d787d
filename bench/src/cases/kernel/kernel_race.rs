//! What the kernels' cases share: contenders that each fill an output of their own, and its check.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use cuvee::DeviceBuffer;
use rayon::prelude::*;

use crate::peers::Gpu;
use crate::race::{Race, Timings};

/// Enough launches in a row that the latency of the first does not show.
pub const CALLS: usize = 10;

/// Loads `twins/NAME.cu`, which `build.rs` has compiled.
macro_rules! twin {
    ($name:literal) => {
        cuvee::Library::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".fatbin")))
    };
}
pub(super) use twin;

/// Whether the output's element at an index is right.
type Check<'a, T> = &'a (dyn Fn(usize, T) -> bool + Sync);

pub struct KernelRace<'a, T> {
    gpu: &'a Gpu,
    pub race: Race<'a>,
    output_len: usize,
    is_right: Check<'a, T>,
}

impl<'a, T: Pod + Send + Sync> KernelRace<'a, T> {
    pub fn new(gpu: &'a Gpu, output_len: usize, is_right: Check<'a, T>) -> Self {
        Self::of_batches(gpu, CALLS, output_len, is_right)
    }

    pub fn of_batches(
        gpu: &'a Gpu,
        calls: usize,
        output_len: usize,
        is_right: Check<'a, T>,
    ) -> Self {
        Self { gpu, race: Race::of_batches(gpu, calls), output_len, is_right }
    }

    /// Adds a contender, which queues work on `gpu.cuvee` that writes the whole output.
    pub fn enter(
        &mut self,
        name: &'static str,
        mut launch: impl FnMut(&mut DeviceBuffer<T>) -> cuvee::Result<()> + 'a,
    ) -> Result<()> {
        let (stream, len, is_right) = (&self.gpu.cuvee, self.output_len, self.is_right);
        // No case expects these bytes, so an element that is left unwritten is a wrong one.
        let poison = bytemuck::pod_read_unaligned(&vec![0xaa; size_of::<T>()]);
        self.race.enter(
            name,
            || Ok(DeviceBuffer::uninit(stream, len)?.into_filled(stream, poison)?),
            move |output| Ok(launch(output)?),
            move |output, ()| {
                Ok(output.to_vec(stream)?.into_par_iter().enumerate().all(|(i, x)| is_right(i, x)))
            },
        )
    }

    pub fn run(self) -> Timings {
        self.race.run()
    }
}

/// A size as a twin takes it. Twins index with 32 bits, and some handle only whole tiles.
pub fn size_in_tiles(size: usize, tile: usize, most: usize) -> Result<u32> {
    ensure!(size.is_multiple_of(tile), "the size must be a multiple of {tile}");
    ensure!(size <= most, "the size must be at most {most}");
    Ok(size.try_into()?)
}

/// Whether a result is within `tolerance` of the exact one. NaN never is.
pub fn is_within(result: f32, exact: f64, tolerance: f64) -> bool {
    (f64::from(result) - exact).abs() <= tolerance
}

/// Picks about 4,000 of `len` outputs, for a check that would take the host too long on all. The
/// step is odd, so they fall on every place in a tile.
pub fn is_sampled(index: usize, len: usize) -> bool {
    index.is_multiple_of((len / 4093) | 1)
}
