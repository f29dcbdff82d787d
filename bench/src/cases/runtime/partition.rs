//! A short kernel's latency while a long one fills the GPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use cuvee::{Kernel, Launch, Library, Stream};

use crate::peers::Gpu;
use crate::race::{Contender, Race, Timings};

/// Each thread spins for that many nanoseconds.
const PTX: &str = ".version 7.0\n.target sm_75\n.address_size 64
    .visible .entry spin(.param .u64 nanoseconds) {
        .reg .u64 %end, %now; .reg .pred %early;
        ld.param.u64 %end, [nanoseconds]; mov.u64 %now, %globaltimer; add.u64 %end, %end, %now;
    again:
        mov.u64 %now, %globaltimer; setp.lt.u64 %early, %now, %end; @%early bra again;
    }";

/// The long kernel is four waves of blocks that each take a millisecond.
const WAVES: u32 = 4;
const BLOCK_NANOSECONDS: u64 = 1_000_000;

/// `cuvee` has this many multiprocessors to itself, and the long kernel the rest. `shared` is two
/// ordinary streams, `priority` gives the short kernel's the highest, and `idle` has no long kernel.
pub fn latency(gpu: &Gpu, multiprocessors: usize) -> Timings {
    let device = gpu.cuvee.device();
    let spin = Library::from_bytes(PTX.as_bytes())?.kernel("spin")?;
    let parts = device.partition(&[u32::try_from(multiprocessors)?])?;
    let urgent = device.new_stream_with_priority(*device.stream_priorities()?.start())?;
    let mut race = Race::of_single_calls(gpu);
    for (name, short, long) in [
        ("cuvee", parts[0].new_stream()?, parts.get(1).map(|it| it.new_stream()).transpose()?),
        ("shared", device.new_stream()?, Some(device.new_stream()?)),
        ("priority", urgent, Some(device.new_stream()?)),
        ("idle", device.new_stream()?, None),
    ] {
        if gpu.wants(name) {
            race.enter_own(name, Beside { spin: spin.clone(), short, long });
        }
    }
    race.run()
}

struct Beside {
    spin: Kernel<fn(u64)>,
    short: Arc<Stream>,
    long: Option<Arc<Stream>>,
}

impl Contender for Beside {
    fn time(&mut self, _: &Gpu, _: Option<usize>) -> Result<f64> {
        if let Some(long) = &self.long {
            let resident = self.spin.function().max_active_blocks(long.device(), 1024, 0)?;
            let shape = Launch::new(WAVES * resident * long.multiprocessor_count()?, 1024);
            // SAFETY: it touches no memory.
            unsafe { self.spin.launch(long, shape, (BLOCK_NANOSECONDS,)) }?;
        }
        let queued = Instant::now();
        while queued.elapsed() < Duration::from_micros(500) {}
        let start = Instant::now();
        // SAFETY: it touches no memory.
        unsafe { self.spin.launch(&self.short, Launch::new(8, 256), (0,)) }?;
        self.short.synchronize()?;
        let microseconds = start.elapsed().as_secs_f64() * 1e6;
        self.long.iter().try_for_each(|long| long.synchronize())?;
        Ok(microseconds)
    }

    fn is_right(&mut self, _: &Gpu) -> Result<bool> {
        Ok(self.short.query()?)
    }
}
