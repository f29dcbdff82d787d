//! Holding a stream for a moment.

use cuvee::{PinnedHostBuffer, Result, Stream, Uses, driver};
use cuvee_cpu::control;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Long enough for the next few steps to be queued, and for wrongly unordered work to run.
const TICKS: u32 = 3;
const TICK: Duration = Duration::from_micros(500);

pub fn hold_briefly(stream: &Stream) -> Result<()> {
    if !driver::is_cpu()? {
        return wait_for_ticks(stream);
    }
    // This hold orders nothing, so it hides no race from the check.
    let hold = stream.device().with_context(|| control::hold(stream.cu_stream()))?;
    std::thread::spawn(move || {
        std::thread::sleep(TICK * TICKS);
        drop(hold);
    });
    Ok(())
}

/// The clock runs by itself. A free on another thread waits for the held stream and stalls this
/// thread's calls meanwhile, so a release that this thread had yet to arrange would never come.
fn wait_for_ticks(stream: &Stream) -> Result<()> {
    static CLOCK: OnceLock<(u64, &AtomicU32)> = OnceLock::new();
    let &(address, clock) = CLOCK.get_or_init(|| {
        let word = Box::leak(Box::new(PinnedHostBuffer::zeroed(stream.device(), 1).unwrap()));
        // SAFETY: the word is never freed, and the host touches it only through this.
        let clock = unsafe { AtomicU32::from_ptr(word.as_mut_ptr()) };
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(TICK);
                clock.fetch_add(1, Relaxed);
            }
        });
        (word.address(), clock)
    });
    let (wait, end) = (driver::table()?.cuStreamWaitValue32, clock.load(Relaxed) + TICKS);
    // SAFETY: the word is never freed.
    let status = stream.lend(&Uses::new(), |raw| unsafe { wait(raw, address, end, 0) })?;
    driver::check("cuStreamWaitValue32", status)
}
