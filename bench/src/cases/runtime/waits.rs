//! Streams, events, and the ways to wait for them.

use std::ffi::c_void;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cuvee::DeviceBuffer;

use super::launchers::{Bare, Cudarc, Cuvee};
use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver::{Event, Memory, Stream, call};
use crate::race::{Race, Timings};

/// A launch, and a wait for its stream.
pub fn launch_and_wait(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, len)?, DeviceBuffer::<f32>::zeroed(&gpu.cuvee, len)?)),
        |(cuvee, output)| {
            cuvee.launch(&gpu.cuvee, output)?;
            Ok(gpu.cuvee.synchronize()?)
        },
        succeeded,
    )?;
    race.enter(
        "driver",
        || Ok((Bare::new(bytes)?, Memory::poisoned(bytes)?)),
        |(bare, output)| bare.launch(&gpu.bare, output.0).and_then(|()| gpu.bare.synchronize()),
        succeeded,
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok((Cudarc::new(stream, len)?, stream.alloc_zeros(len)?)),
            |(cudarc, output)| {
                cudarc.launch(stream, output)?;
                Ok(stream.synchronize()?)
            },
            succeeded,
        )?;
    }
    race.run()
}

/// A launch, a new event after it, and another stream's wait for that event.
pub fn event(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    let mut race = Race::of_batches(gpu, 500);
    race.enter(
        "cuvee",
        || {
            let output = DeviceBuffer::<f32>::zeroed(&gpu.cuvee, len)?;
            Ok((Cuvee::new(gpu, len)?, output, gpu.cuvee.device().new_stream()?))
        },
        |(cuvee, output, other)| {
            cuvee.launch(&gpu.cuvee, output)?;
            Ok(other.wait_event(&gpu.cuvee.record_event()?)?)
        },
        succeeded,
    )?;
    race.enter(
        "driver",
        || Ok((Bare::new(bytes)?, Memory::poisoned(bytes)?, Stream::new()?)),
        |(bare, output, other)| {
            bare.launch(&gpu.bare, output.0)?;
            gpu.bare.hand_over(&Event::timed()?, other)
        },
        succeeded,
    )?;
    race.run()
}

/// Creates this many streams, and drops them.
pub fn new_streams(gpu: &Gpu, count: usize) -> Timings {
    let mut race = Race::of_batches(gpu, 100 / count + 1);
    race.enter(
        "cuvee",
        || Ok(gpu.cuvee.device()),
        |device| Ok((0..count).map(|_| device.new_stream()).collect::<Result<Vec<_>, _>>()?),
        |_, streams| Ok(streams.len() == count),
    )?;
    race.enter(
        "driver",
        || Ok(()),
        |()| (0..count).map(|_| Stream::new()).collect::<Result<Vec<_>, _>>(),
        |(), streams| Ok(streams.len() == count),
    )?;
    race.run()
}

/// This many host closures in a row.
pub fn host_closures(gpu: &Gpu, count: usize) -> Timings {
    static RUN: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn tick(_: *mut c_void) {
        RUN.fetch_add(1, Relaxed);
    }
    let reset = |(): &mut ()| {
        RUN.store(0, Relaxed);
        Ok(())
    };
    let all_ran = |(): &mut (), ()| Ok(RUN.load(Relaxed) == count);
    let mut race = Race::of_batches(gpu, 1);
    let run = |(): &mut ()| {
        Ok((0..count).try_for_each(|_| gpu.cuvee.enqueue_host(|| tick(std::ptr::null_mut())))?)
    };
    race.enter_with_reset("cuvee", || Ok(()), reset, run, all_ran)?;
    let run = |(): &mut ()| {
        for _ in 0..count {
            call!(cuLaunchHostFunc(gpu.bare.0, Some(tick), std::ptr::null_mut()));
        }
        Ok(())
    };
    race.enter_with_reset("driver", || Ok(()), reset, run, all_ran)?;
    race.run()
}
