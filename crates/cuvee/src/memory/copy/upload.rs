//! From ordinary host memory to the device.

use super::plan::{Direction, Plan};
use super::relay::Relay;
use super::{SMALL_BYTES, staging, transfer};
use crate::graph::Sequence;
use crate::memory::Region;
use crate::ordering::Kind;
use crate::stream::Point;
use crate::sync::Mutex;
use crate::{Result, Stream};
use std::collections::VecDeque;

/// How much pinned memory a stream's large uploads may hold while they wait their turn.
const MAX_BACKLOG_BYTES: usize = 128 << 20;

/// The ends of a stream's large uploads, with the size of each one's ring.
#[derive(Default)]
struct Backlog(Mutex<VecDeque<(Point, usize)>>);

/// Copies `from`, which has the bytes of `to`, and has done with it on return.
pub(super) fn upload(stream: &Stream, to: Region<'_>, from: &[u8]) -> Result<()> {
    assert_eq!(from.len(), to.bytes);
    // A graph replays from its staging memory, so that has to hold all the bytes.
    if from.len() > SMALL_BYTES && !stream.is_capturing() {
        return Sequence::of([to.used_as(Kind::Write)])
            .run(|| upload_through_ring(stream, to, from));
    }
    upload_whole(stream, to, from)
}

/// Like `upload`, as one operation, so that no other thread's work can come between its pieces.
pub(crate) fn upload_whole(stream: &Stream, to: Region<'_>, from: &[u8]) -> Result<()> {
    assert_eq!(from.len(), to.bytes);
    if from.is_empty() {
        return Ok(());
    }
    let staging = staging(stream, from.len())?;
    let staged = staging.first(from.len());
    // SAFETY: the staging memory is this long, and nothing else uses it.
    unsafe { from.as_ptr().copy_to_nonoverlapping(staged.host_pointer(), from.len()) };
    transfer(stream, to, staged).map(drop)
}

fn upload_through_ring(stream: &Stream, to: Region<'_>, from: &[u8]) -> Result<()> {
    let (plan, timeline) = (Plan::new(Direction::Up, from.len()), stream.timeline()?);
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
        if relay.is_copied(queued.len()) {
            let chunk = plan.chunk(queued.len());
            let slot = ring.part(chunk.start % plan.ring, chunk.len());
            queued.push(transfer(stream, to.part(chunk.start, chunk.len()), slot)?);
        } else if blocker.map_or(Ok(false), |position| timeline.poll(position))? {
            allowed += 1;
            relay.allow(allowed);
        } else if !relay.step() {
            match blocker {
                Some(position) if allowed == queued.len() => timeline.block_on(position)?,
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
