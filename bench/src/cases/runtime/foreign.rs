//! Launches that share a stream with another library.

use std::mem::ManuallyDrop;

use cudarc::driver::DevicePtrMut;
use cuvee::{DeviceBuffer, Stream, Uses};

use super::launch::{enter_cudarc, enter_driver};
use super::launchers::{Bare, Cuvee};
use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver;
use crate::race::{Race, Timings};

const CALLS: usize = 1000;

/// Cuvee's launch on a stream that it has borrowed.
pub fn borrowed(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    // SAFETY: the stream is of the primary context, and `gpu` outlives the handle.
    let stream = unsafe { Stream::borrow_raw(gpu.bare.0.cast(), gpu.cuvee.device()) };
    let mut race = Race::of_batches(gpu, CALLS);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, len)?, DeviceBuffer::<f32>::zeroed(&stream, len)?)),
        |(cuvee, output)| cuvee.launch(&stream, output),
        succeeded,
    )?;
    enter_cudarc(&mut race, gpu, len)?;
    enter_driver(&mut race, gpu, bytes)?;
    race.run()
}

/// The bare driver's launch on a stream and a buffer that a library has lent.
pub fn lent(gpu: &Gpu, bytes: usize) -> Timings {
    let mut race = Race::of_batches(gpu, CALLS);
    race.enter(
        "cuvee",
        || Ok((Bare::new(bytes)?, DeviceBuffer::<u8>::zeroed(&gpu.cuvee, bytes)?)),
        |(bare, output)| {
            let address = output.address();
            gpu.cuvee.lend(Uses::new().writes(output), |raw| {
                bare.launch(&ManuallyDrop::new(driver::Stream(raw.cast())), address)
            })?
        },
        succeeded,
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok((Bare::new(bytes)?, stream.alloc_zeros::<u8>(bytes)?)),
            |(bare, output)| {
                let (address, _recorded_on_drop) = output.device_ptr_mut(stream);
                bare.launch(&ManuallyDrop::new(driver::Stream(stream.cu_stream())), address)
            },
            succeeded,
        )?;
    }
    enter_driver(&mut race, gpu, bytes)?;
    race.run()
}
