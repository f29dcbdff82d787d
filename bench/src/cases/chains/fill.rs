//! Fills, timed until they are done.

use anyhow::Result;
use cuvee::DeviceBuffer;
use rayon::prelude::*;

use super::element::Element;
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::peers::driver::{Memory, call};
use crate::race::{Race, Timings};

algorithms!(thrust_fill);

/// `FILL_BYTES` in `peers/chains_map.cu`. They differ, so a plain `memset` cannot write them.
const FILL_BYTES: [u8; 16] = [4, 3, 2, 1, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];

/// Fills `len` elements after `skip`. The driver can take part for elements of 1, 2 and 4 bytes.
pub fn fill<T: Element>(gpu: &Gpu, len: usize, skip: usize, with_driver: bool) -> Timings {
    let (bytes, end) = (size_of::<T>(), skip + len);
    let value: T = bytemuck::pod_read_unaligned(&FILL_BYTES[..bytes]);
    let is_right = |output: Vec<T>| output[skip..].par_iter().all(|&found| found == value);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::<T>::zeroed(&gpu.cuvee, end)?),
        |output| {
            output[skip..].fill(&gpu.cuvee, value)?;
            Ok(gpu.cuvee.synchronize()?)
        },
        |output, ()| Ok(is_right(output.to_vec(&gpu.cuvee)?)),
    )?;
    let setup = || {
        let job = Job::with_second_len(gpu, ("thrust", thrust_fill), (end, bytes), &[], &[bytes]);
        Ok(job?.skipping([0, skip], bytes))
    };
    race.enter("thrust", setup, Job::run, |job, _| Ok(is_right(job.outputs[0].read(end)?)))?;
    if with_driver {
        race.enter(
            "driver",
            || Memory::poisoned(end * bytes),
            |output| memset(gpu, output.0 + (skip * bytes) as u64, len, bytes),
            |output, ()| Ok(is_right(output.read(end)?)),
        )?;
    }
    race.run()
}

fn memset(gpu: &Gpu, start: u64, len: usize, element_bytes: usize) -> Result<()> {
    let (value, stream) = (bytemuck::pod_read_unaligned::<u32>(&FILL_BYTES[..4]), gpu.bare.0);
    match element_bytes {
        1 => call!(cuMemsetD8Async(start, value as u8, len, stream)),
        2 => call!(cuMemsetD16Async(start, value as u16, len, stream)),
        _ => call!(cuMemsetD32Async(start, value, len, stream)),
    }
    gpu.bare.synchronize()
}
