//! Replaying a graph of small launches, each of which adds 1 to a buffer of its own.

use anyhow::Result;
use cuvee::{DeviceBuffer, Graph, Launch};

use crate::peers::Gpu;
use crate::peers::driver::{Kernel, Memory, call};
use crate::race::{Race, Timings};

const REPLAYS: usize = 20;
const LEN: u32 = 256;

pub fn replay(gpu: &Gpu, launches: usize) -> Timings {
    let zeros = [0u32; LEN as usize];
    let mut race = Race::of_batches(gpu, REPLAYS);
    race.enter(
        "cuvee",
        || {
            let kernel = gpu.kernel::<fn(*mut u32, u32, u32)>("add_to")?;
            let buffers = (0..launches).map(|_| DeviceBuffer::from_slice(&gpu.cuvee, &zeros));
            let mut buffers = buffers.collect::<Result<Vec<_>, _>>()?;
            let (graph, ()) = Graph::capture(gpu.cuvee.device(), |stream| {
                // SAFETY: the kernel touches the first `LEN` elements.
                let add = |buffer| unsafe {
                    kernel.launch(stream, Launch::new(1, LEN), (buffer, 1, LEN))
                };
                buffers.iter_mut().try_for_each(add)
            })?;
            Ok((graph, 0, buffers))
        },
        |(graph, replays, _)| {
            graph.replay(&gpu.cuvee)?;
            *replays += 1;
            Ok(*replays)
        },
        |(_, _, buffers), replays| {
            all_hold(buffers.iter().map(|b| Ok(b.to_vec(&gpu.cuvee)?)), replays)
        },
    )?;
    race.enter(
        "driver",
        || {
            let kernel = Kernel::load(c"add_to")?;
            let buffers =
                (0..launches).map(|_| Memory::holding(&zeros)).collect::<Result<Vec<_>>>()?;
            let add =
                |buffer: &Memory| kernel.launch(&gpu.bare, (1, LEN), [buffer.0, 1, LEN.into()]);
            let graph = gpu.bare.capture(|| buffers.iter().try_for_each(add))?;
            Ok((graph, 0, buffers, kernel))
        },
        |(graph, replays, ..)| {
            call!(cuGraphLaunch(graph.0, gpu.bare.0));
            *replays += 1;
            Ok(*replays)
        },
        |(_, _, buffers, _), replays| {
            all_hold(buffers.iter().map(|b| b.read(zeros.len())), replays)
        },
    )?;
    race.run()
}

fn all_hold(buffers: impl Iterator<Item = Result<Vec<u32>>>, replays: u32) -> Result<bool> {
    Ok(buffers.collect::<Result<Vec<_>>>()?.iter().flatten().all(|&value| value == replays))
}
