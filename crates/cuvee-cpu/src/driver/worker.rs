//! The thread behind a stream.

use super::stream::{Operation, Running};
use super::wait::wait_until;
use super::{Id, Locked, Stream, announce_progress, lock};
use crate::check::Stamp;
use crate::status::{OPERATING_SYSTEM, Result, UNKNOWN};
use parking_lot::Condvar;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

/// A stream that has been idle this long gives up its thread.
const LINGER: Duration = Duration::from_secs(1);

pub fn spawn(id: Id<Stream>) -> Result<Arc<Condvar>> {
    let wake = Arc::new(Condvar::new());
    let handle = wake.clone();
    let thread = std::thread::Builder::new().name("cuvee-cpu stream".into());
    thread.spawn(move || serve(id, &wake)).map_err(|error| OPERATING_SYSTEM.because(error))?;
    Ok(handle)
}

fn serve(id: Id<Stream>, wake: &Condvar) {
    let driver = &mut lock();
    let mut tired = false;
    while let Ok(stream) = driver.streams.get_mut(id) {
        if let Some(operation) = stream.queue.front().cloned() {
            run(driver, id, &operation);
            tired = false;
        } else if tired {
            stream.worker = None;
            return;
        } else {
            tired = wake.wait_for(driver, LINGER).timed_out();
        }
    }
}

fn run(driver: &mut Locked, id: Id<Stream>, operation: &Operation) {
    let context = driver.streams[id].context;
    wait_until(driver, |driver| {
        operation.after.iter().all(|mark| mark.reached().is_some())
            || driver.check_health(context).is_err()
    });

    let stream = &mut driver.streams[id];
    stream.clock.join(&operation.host);
    for (clock, _) in operation.after.iter().filter_map(|mark| mark.reached()) {
        stream.clock.join(clock);
    }
    stream.clock.tick(stream.timeline);
    let name = format!("{} on stream {id:?}", operation.task.work.name());
    let stamp = Arc::new(Stamp { timeline: stream.timeline, clock: stream.clock.clone(), name });
    stream.running = Some(Running { stamp: stamp.clone(), touched: Vec::new() });

    let outcome = catch_unwind(AssertUnwindSafe(|| operation.task.perform(driver, id, &stamp)));
    let panicked = |_| Err(UNKNOWN.because(format!("{} panicked", stamp.name)));
    if let Err(failure) = outcome.unwrap_or_else(panicked) {
        driver.lose_context(context, failure);
    }

    let stream = &mut driver.streams[id];
    operation.end.reach(stream.clock.clone());
    stream.running = None;
    stream.queue.pop_front();
    driver.retire_if_done(id);
    announce_progress();
}
