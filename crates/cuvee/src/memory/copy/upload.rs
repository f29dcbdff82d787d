//! From ordinary host memory to the device.

use super::memset::{can_repeat, memset};
use super::plan::{CopyPlan, Direction};
use super::relay::Relay;
use super::rows::Rows;
use super::streaming::copy_past_cache;
use super::{SMALL_BYTES, staging, transfer};
use crate::memory::{Region, SharedAllocation};
use crate::stream::{Point, Step};
use crate::sync::Mutex;
use crate::{Result, Stream};
use std::collections::VecDeque;

/// How much pinned memory a stream's large uploads may hold while they wait their turn.
const MAX_BACKLOG_BYTES: usize = 128 << 20;

/// Up to this size the device gets staged bytes sooner if they stay in the core's cache.
const CACHED_BYTES: usize = 64 << 10;

/// The ends of a stream's large uploads, with the size of each one's ring.
#[derive(Default)]
struct Backlog(Mutex<VecDeque<(Point, usize)>>);

/// Copies the rows of `from`, which have the bytes of `to`, and has done with them on return.
pub(super) fn upload(stream: &Stream, to: Region<'_>, from: &[u8], rows: Rows) -> Result<()> {
    assert_eq!(from.len(), rows.extent(to.bytes));
    // A graph replays from its staging memory, so that has to hold all the bytes.
    if to.bytes > SMALL_BYTES && !stream.is_capturing() {
        let _step = Step::begin();
        return upload_through_ring(stream, to, from, rows);
    }
    upload_staged(stream, to, from, rows)
}

/// Like `upload`, as one operation, so that no other thread's work can come between its pieces.
pub(crate) fn upload_whole(stream: &Stream, to: Region<'_>, from: &[u8]) -> Result<()> {
    // A number fits in the command itself, and needs no staging memory or event.
    if from.len() == to.bytes && can_repeat(to.bytes, to) {
        return memset(stream, to, from);
    }
    upload_staged(stream, to, from, Rows::ONE)
}

fn upload_staged(stream: &Stream, to: Region<'_>, from: &[u8], rows: Rows) -> Result<()> {
    if to.bytes == 0 {
        return Ok(());
    }
    transfer(stream, to, stage(stream, from, rows, to.bytes)?.first(to.bytes)).map(drop)
}

/// Pinned memory that holds the rows of `from`, which have `bytes`.
pub(super) fn stage(
    stream: &Stream,
    from: &[u8],
    rows: Rows,
    bytes: usize,
) -> Result<SharedAllocation> {
    let staging = staging(stream, bytes)?;
    let staged = staging.first(bytes);
    rows.for_each_run(0..bytes, |run, place| {
        let from = from[place..][..run.len()].as_ptr();
        // SAFETY: the run is within the staging memory, which nothing else uses.
        unsafe {
            let to = staged.host_pointer().add(run.start);
            match run.len() > CACHED_BYTES {
                true => copy_past_cache(from, to, run.len()),
                false => from.copy_to_nonoverlapping(to, run.len()),
            }
        }
    });
    Ok(staging)
}

fn upload_through_ring(stream: &Stream, to: Region<'_>, from: &[u8], rows: Rows) -> Result<()> {
    let (plan, timeline) = (CopyPlan::new(Direction::Up, to.bytes, rows), stream.timeline()?);
    let backlog = stream.local::<Backlog>();
    backlog.make_room(plan.ring)?;
    let ring = staging(stream, plan.ring)?;
    let ring = ring.first(plan.ring);
    // SAFETY: both outlive the relay, and an upload only reads `from`.
    let relay = unsafe { Relay::new(plan, from.as_ptr().cast_mut(), ring.host_pointer()) };

    let mut queued = Vec::with_capacity(plan.chunks());
    let mut allowed = plan.slots();
    relay.allow(allowed);
    while queued.len() < plan.chunks() {
        // The position of the chunk whose slot the next one to be allowed takes over.
        let blocker =
            queued.get(allowed - plan.slots()).copied().filter(|_| allowed < plan.chunks());
        let batch = plan.batch(queued.len());
        if batch.clone().rev().all(|chunk| relay.is_copied(chunk)) {
            let bytes = plan.chunk(batch.start).start..plan.chunk(batch.end - 1).end;
            let slots = ring.part(bytes.start % plan.ring, bytes.len());
            queued.resize(batch.end, transfer(stream, to.part(bytes.start, bytes.len()), slots)?);
        } else if blocker.map_or(Ok(false), |position| timeline.poll(position))? {
            allowed += 1;
            relay.allow(allowed);
        } else if !relay.step() {
            match blocker {
                Some(position) if allowed < batch.end => timeline.block_on(position)?,
                _ => std::thread::yield_now(),
            }
        }
    }
    backlog.0.lock().push_back((timeline.end(), plan.ring));
    Ok(())
}

impl Backlog {
    fn make_room(&self, bytes: usize) -> Result<()> {
        loop {
            let mut uploads = self.0.lock();
            uploads.retain(|(end, _)| !end.is_reached());
            let held: usize = uploads.iter().map(|(_, bytes)| bytes).sum();
            let Some((oldest, _)) =
                uploads.front().filter(|_| held + bytes > MAX_BACKLOG_BYTES).cloned()
            else {
                return Ok(());
            };
            drop(uploads);
            oldest.block_on()?;
        }
    }
}
