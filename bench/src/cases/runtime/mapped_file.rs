//! Uploads from a mapped file.

use std::fs::File;
use std::os::unix::fs::FileExt;

use cuvee::DeviceBuffer;
use memmap2::Mmap;
use rayon::prelude::*;

use crate::data::random;
use crate::peers::Gpu;
use crate::race::{Race, Timings};

/// A prime, so that no two chunks of a copy look alike.
const PERIOD: usize = 16_777_259;

/// Maps a file that is in the page cache, and uploads it. The file goes in the temporary folder.
pub fn upload(gpu: &Gpu, bytes: usize) -> Timings {
    let (file, period) = (tempfile::tempfile()?, random(PERIOD, |word| word as u8));
    let starts = || (0..bytes).into_par_iter().step_by(PERIOD);
    file.set_len(bytes as u64)?;
    starts().try_for_each(|start| {
        file.write_all_at(&period[..PERIOD.min(bytes - start)], start as u64)
    })?;
    // SAFETY: nothing else can reach the file.
    let map = |file: &File| unsafe { Mmap::map(file) };
    let last = (bytes - 1) / PERIOD * PERIOD;

    let mut race = Race::of_batches(gpu, 1);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::<u8>::zeroed(&gpu.cuvee, bytes)?),
        |buffer| Ok(buffer.copy_from_slice(&gpu.cuvee, &map(&file)?)?),
        |buffer, ()| {
            Ok(buffer.chunks(PERIOD).all(|chunk| {
                chunk.to_vec(&gpu.cuvee).is_ok_and(|chunk| period.starts_with(&chunk))
            }))
        },
    )?;
    race.enter(
        "cudarc",
        || Ok(gpu.cudarc.alloc_zeros::<u8>(bytes)?),
        |buffer| Ok(gpu.cudarc.memcpy_htod(&map(&file)?[..], buffer)?),
        |buffer, ()| Ok(period.starts_with(&gpu.cudarc.clone_dtoh(&buffer.slice(last..))?)),
    )?;
    race.run()
}
