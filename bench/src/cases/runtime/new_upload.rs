//! Uploads into new buffers.

use anyhow::Result;
use cuvee::DeviceBuffer;

use crate::data::random;
use crate::peers::Gpu;
use crate::race::{Race, Timings};

/// One after another, with no wait in between.
pub fn in_a_row(gpu: &Gpu, bytes: usize) -> Timings {
    upload(gpu, bytes, ((8 << 20) / bytes).clamp(4, 1000), || Ok(()))
}

/// As a process's first: no library has cached any memory yet.
pub fn cold(gpu: &Gpu, bytes: usize) -> Timings {
    upload(gpu, bytes, 1, || gpu.empty_caches())
}

/// After a pause, in which cuvee's threads have gone to sleep.
pub fn after_a_pause(gpu: &Gpu, bytes: usize) -> Timings {
    upload(gpu, bytes, 1, || {
        std::thread::sleep(std::time::Duration::from_millis(1));
        Ok(())
    })
}

fn upload(gpu: &Gpu, bytes: usize, calls: usize, reset: impl Fn() -> Result<()>) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_batches(gpu, calls);
    race.enter_with_reset(
        "cuvee",
        || Ok(&gpu.cuvee),
        |_| reset(),
        |stream| Ok(DeviceBuffer::from_slice(stream, &source)?),
        |stream, buffer| Ok(buffer.to_vec(stream)? == source),
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter_with_reset(
            name,
            || Ok(stream),
            |_| reset(),
            |stream| Ok(stream.clone_htod(&source)?),
            |stream, buffer| Ok(stream.clone_dtoh(&buffer)? == source),
        )?;
    }
    race.run()
}
