//! One buffer in chunks: a stream uploads each, a second adds to it, and a third downloads it.

use std::sync::Arc;

use anyhow::Result;
use cuvee::{DeviceBuffer, Launch, PinnedHostBuffer};
use rayon::prelude::*;

use crate::data::{random, resident};
use crate::peers::Gpu;
use crate::peers::driver::{Event, Kernel, Memory, Pinned, Stream, call};
use crate::race::{Race, Timings};

const CHUNKS: usize = 64;
const THREADS: u32 = 256;
const AMOUNT: u32 = 3;

pub fn pipeline(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes.div_ceil(4), |word| word as u32);
    let is_right = |output: &[u32]| {
        output
            .par_iter()
            .zip_eq(&source)
            .all(|(&after, before)| after == before.wrapping_add(AMOUNT))
    };
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Tracked::new(gpu, &source),
        Tracked::run,
        |tracked, ()| Ok(is_right(&tracked.output)),
    )?;
    race.enter(
        "driver",
        || ByHand::new(&source),
        ByHand::run,
        |hand, ()| Ok(is_right(&hand.output)),
    )?;
    race.run()
}

/// Ordered by cuvee, from the borrows alone.
struct Tracked {
    input: PinnedHostBuffer<u32>,
    output: PinnedHostBuffer<u32>,
    buffer: DeviceBuffer<u32>,
    kernel: cuvee::Kernel<fn(*mut u32, u32, u32)>,
    streams: [Arc<cuvee::Stream>; 3],
}

impl Tracked {
    fn new(gpu: &Gpu, source: &[u32]) -> Result<Self> {
        let device = gpu.cuvee.device();
        Ok(Self {
            input: PinnedHostBuffer::from_slice(device, source)?,
            output: PinnedHostBuffer::zeroed(device, source.len())?,
            buffer: DeviceBuffer::zeroed(&gpu.cuvee, source.len())?,
            kernel: gpu.kernel("add_to")?,
            streams: [device.new_stream()?, device.new_stream()?, device.new_stream()?],
        })
    }

    fn run(&mut self) -> Result<()> {
        let [up, compute, down] = &self.streams;
        let chunk = self.input.len().div_ceil(CHUNKS);
        let ends =
            self.input.on_device().chunks(chunk).zip(self.output.on_device_mut().chunks_mut(chunk));
        for ((input, output), part) in ends.zip(self.buffer.chunks_mut(chunk)) {
            let len = input.len() as u32;
            part.copy_from(up, input)?;
            let shape = Launch::new(len.div_ceil(THREADS), THREADS);
            // SAFETY: the kernel touches the first `len` elements.
            unsafe { self.kernel.launch(compute, shape, (&mut *part, AMOUNT, len)) }?;
            output.copy_from(down, part)?;
        }
        Ok(down.synchronize()?)
    }
}

/// Ordered with an event at each crossing.
struct ByHand {
    input: Pinned<u32>,
    output: Pinned<u32>,
    buffer: Memory,
    kernel: Kernel,
    streams: [Stream; 3],
    events: [Event; 2],
}

impl ByHand {
    fn new(source: &[u32]) -> Result<Self> {
        Ok(Self {
            input: Pinned::holding(source)?,
            output: Pinned::holding(&resident(source.len(), 0))?,
            buffer: Memory::poisoned(size_of_val(source))?,
            kernel: Kernel::load(c"add_to")?,
            streams: [Stream::new()?, Stream::new()?, Stream::new()?],
            events: [Event::new()?, Event::new()?],
        })
    }

    fn run(&mut self) -> Result<()> {
        let ([up, compute, down], [uploaded, computed]) = (&self.streams, &self.events);
        let chunk = self.input.len().div_ceil(CHUNKS);
        let mut address = self.buffer.0;
        for (input, output) in self.input.chunks(chunk).zip(self.output.chunks_mut(chunk)) {
            let (len, bytes) = (input.len() as u32, size_of_val(input));
            call!(cuMemcpyHtoDAsync_v2(address, input.as_ptr().cast(), bytes, up.0));
            up.hand_over(uploaded, compute)?;
            let arguments = [address, AMOUNT.into(), len.into()];
            self.kernel.launch(compute, (len.div_ceil(THREADS), THREADS), arguments)?;
            compute.hand_over(computed, down)?;
            call!(cuMemcpyDtoHAsync_v2(output.as_mut_ptr().cast(), address, bytes, down.0));
            address += bytes as u64;
        }
        down.synchronize()
    }
}
