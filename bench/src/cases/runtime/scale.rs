//! Launches among many threads, streams or ranges, where the cost of ordering could grow.

use std::sync::Arc;

use anyhow::Result;
use cuvee::{DeviceBuffer, Stream};

use super::launchers::{Bare, Cudarc, Cuvee};
use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver::{self, Event, Memory};
use crate::race::{Race, Timings};

const LEN: usize = 256;
const LAUNCHES_A_THREAD: usize = 500;

type CudarcLane = (Arc<cudarc::driver::CudaStream>, cudarc::driver::CudaSlice<f32>);

/// Streams, each with an output of its own.
fn cuvee_lanes(gpu: &Gpu, count: usize) -> Result<Vec<(Arc<Stream>, DeviceBuffer<f32>)>> {
    let lane = |_| {
        let stream = gpu.cuvee.device().new_stream()?;
        DeviceBuffer::zeroed(&stream, LEN).map(|output| (stream, output))
    };
    Ok((0..count).map(lane).collect::<Result<_, _>>()?)
}

fn cudarc_lanes(first: &cudarc::driver::CudaStream, count: usize) -> Result<Vec<CudarcLane>> {
    let lane = |_| {
        let stream = first.context().new_stream()?;
        stream.alloc_zeros(LEN).map(|output| (stream, output))
    };
    Ok((0..count).map(lane).collect::<Result<_, _>>()?)
}

fn on_threads<T: Send>(
    lanes: &mut [T],
    launch: impl Fn(&mut T) -> Result<()> + Sync,
) -> Result<()> {
    std::thread::scope(|scope| {
        let launch = &launch;
        let start = |lane| {
            scope.spawn(move || {
                (0..LAUNCHES_A_THREAD).try_fold(lane, |lane: &mut T, _| launch(lane).map(|()| lane))
            })
        };
        let threads: Vec<_> = lanes.iter_mut().map(start).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("a thread panicked").map(drop))
    })
}

/// Threads that each launch 500 times on a stream of their own, all reading the same weights.
pub fn threads(gpu: &Gpu, count: usize) -> Timings {
    let mut race = Race::of_batches(gpu, 1);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, LEN)?, cuvee_lanes(gpu, count)?)),
        |(cuvee, lanes)| on_threads(lanes, |(stream, output)| cuvee.launch(stream, output)),
        succeeded,
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok((Cudarc::new(stream, LEN)?, cudarc_lanes(stream, count)?)),
            |(cudarc, lanes)| on_threads(lanes, |(stream, output)| cudarc.launch(stream, output)),
            succeeded,
        )?;
    }
    race.run()
}

/// One step on each of many streams: allocate an output, launch on shared weights, and drop it.
pub fn streams(gpu: &Gpu, count: usize) -> Timings {
    let mut race = Race::of_batches(gpu, 20);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, LEN)?, cuvee_lanes(gpu, count)?)),
        |(cuvee, lanes)| {
            lanes.iter().try_for_each(|(stream, _)| {
                cuvee.launch(stream, &mut DeviceBuffer::<f32>::uninit(stream, LEN)?)
            })
        },
        succeeded,
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok((Cudarc::new(stream, LEN)?, cudarc_lanes(stream, count)?)),
            |(cudarc, lanes)| {
                lanes.iter().try_for_each(|(stream, _)| {
                    // SAFETY: nothing reads the output.
                    cudarc.launch(stream, &mut unsafe { stream.alloc(LEN) }?)
                })
            },
            succeeded,
        )?;
    }
    race.run()
}

/// One buffer written by each of some streams in turn, so that every launch needs a wait.
pub fn crossing(gpu: &Gpu, count: usize) -> Timings {
    let mut race = Race::of_batches(gpu, 1000 / count + 1);
    race.enter(
        "cuvee",
        || {
            Ok((
                Cuvee::new(gpu, LEN)?,
                cuvee_lanes(gpu, count)?,
                DeviceBuffer::<f32>::zeroed(&gpu.cuvee, LEN)?,
            ))
        },
        |(cuvee, lanes, shared)| {
            lanes.iter().try_for_each(|(stream, _)| cuvee.launch(stream, shared))
        },
        succeeded,
    )?;
    race.enter(
        "driver",
        || {
            let streams = (0..count).map(|_| driver::Stream::new()).collect::<Result<Vec<_>>>()?;
            Ok((Bare::new(LEN * 4)?, streams, Event::new()?, Memory::poisoned(LEN * 4)?))
        },
        |(bare, streams, event, shared)| {
            streams.iter().zip(streams.iter().cycle().skip(1)).try_for_each(|(stream, next)| {
                bare.launch(stream, shared.0)?;
                stream.hand_over(event, next)
            })
        },
        succeeded,
    )?;
    race.enter(
        "cudarc",
        || {
            Ok((
                Cudarc::new(&gpu.cudarc, LEN)?,
                cudarc_lanes(&gpu.cudarc, count)?,
                gpu.cudarc.alloc_zeros(LEN)?,
            ))
        },
        |(cudarc, lanes, shared)| {
            lanes.iter().try_for_each(|(stream, _)| cudarc.launch(stream, shared))
        },
        succeeded,
    )?;
    race.run()
}

/// One launch on each of many parts of one buffer, in a scattered order.
pub fn ranges(gpu: &Gpu, count: usize) -> Timings {
    let starts = move || {
        (0..count).map(move |index| crate::data::scramble(index as u64) as usize % count * LEN)
    };
    let mut race = Race::of_batches(gpu, 1);
    race.enter_with_reset(
        "cuvee",
        || Ok((Cuvee::new(gpu, LEN)?, DeviceBuffer::<f32>::zeroed(&gpu.cuvee, count * LEN)?)),
        // Cuvee then knows that the earlier uses are over, and has to note each range anew.
        |_| Ok(gpu.cuvee.synchronize()?),
        move |(cuvee, all)| {
            starts().try_for_each(|start| cuvee.launch(&gpu.cuvee, &mut all[start..start + LEN]))
        },
        succeeded,
    )?;
    race.enter(
        "driver",
        || Ok((Bare::new(LEN * 4)?, Memory::poisoned(count * LEN * 4)?)),
        move |(bare, all)| {
            starts().try_for_each(|start| bare.launch(&gpu.bare, all.0 + start as u64 * 4))
        },
        succeeded,
    )?;
    race.run()
}
