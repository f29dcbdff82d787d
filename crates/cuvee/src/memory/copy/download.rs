//! From the device to ordinary host memory.

use super::plan::{Direction, Plan};
use super::relay::Relay;
use super::{SMALL_BYTES, staging, transfer};
use crate::graph::Sequence;
use crate::memory::{Region, huge_pages};
use crate::ordering::Kind;
use crate::{Error, ErrorKind, Result, Stream};
use bytemuck::Pod;

/// Copies `from`, and has done with `to` on return. `is_new` says that its pages are untouched.
///
/// # Safety
///
/// `to` is valid for writing the bytes of `from`.
pub(super) unsafe fn download(
    stream: &Stream,
    from: Region<'_>,
    to: *mut u8,
    is_new: bool,
) -> Result<()> {
    if from.bytes <= SMALL_BYTES || stream.is_capturing() {
        // SAFETY: the caller makes the same promise.
        return unsafe { download_whole(stream, from, to) };
    }
    let plan =
        Plan::new(if is_new { Direction::DownToNewPages } else { Direction::Down }, from.bytes);
    let ring = staging(stream, plan.ring)?;
    let ring = ring.first(plan.ring);
    // SAFETY: both outlive the relay.
    let relay = unsafe { Relay::new(plan, to, ring.host_pointer()) };
    Sequence::of([from.used_as(Kind::Read)])
        .run(|| download_through_ring(stream, from, ring, plan, &relay))
}

/// Like `download`, as one operation, so that no other thread's work can come between its pieces.
///
/// # Safety
///
/// `to` is valid for writing the bytes of `from`.
pub(crate) unsafe fn download_whole(stream: &Stream, from: Region<'_>, to: *mut u8) -> Result<()> {
    stream.refuse_capture("copying to a host slice")?;
    let bytes = from.bytes;
    if bytes == 0 {
        return Ok(());
    }
    let staging = staging(stream, bytes)?;
    let staged = staging.first(bytes);
    transfer(stream, staged, from)?;
    staged.settle(Kind::Read)?;
    // SAFETY: the device has written the staging memory, and the caller vouches for `to`.
    unsafe { staged.host_pointer().copy_to_nonoverlapping(to, bytes) };
    Ok(())
}

fn download_through_ring(
    stream: &Stream,
    from: Region<'_>,
    ring: Region<'_>,
    plan: Plan,
    relay: &Relay,
) -> Result<()> {
    let timeline = stream.timeline()?;
    let mut queued = Vec::with_capacity(plan.chunks());
    let mut landed = 0;
    while landed < plan.chunks() {
        let next = queued.len();
        let can_queue = next < plan.chunks()
            && next.checked_sub(plan.slots()).is_none_or(|old| relay.is_copied(old));
        let oldest = queued.get(landed).copied();
        // Keeping the device busy comes before asking how far it is.
        let should_ask = !can_queue || next >= landed + 2;
        if oldest.filter(|_| should_ask).map_or(Ok(false), |position| timeline.poll(position))? {
            landed += 1;
            relay.allow(landed);
        } else if can_queue {
            let chunk = plan.chunk(next);
            let slot = ring.part(chunk.start % plan.ring, chunk.len());
            queued.push(transfer(stream, slot, from.part(chunk.start, chunk.len()))?);
            if next == 0 {
                relay.allow(0);
            }
        } else if !relay.step() {
            match oldest {
                Some(position) => timeline.block_on(position)?,
                None => std::thread::yield_now(),
            }
        }
    }
    while relay.step() {}
    Ok(())
}

/// An empty vector with room for `len` elements, on huge pages where the system has them.
pub(super) fn new_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut vec = Vec::<T>::new();
    vec.try_reserve_exact(len).map_err(|error| {
        Error::new(
            ErrorKind::OutOfMemory,
            "allocating host memory",
            format!("{len} elements: {error}"),
        )
    })?;
    huge_pages::prefer_for(vec.spare_capacity_mut());
    Ok(vec)
}

/// `from.to_vec()`, on several threads if it is large.
pub(super) fn vec_of<T: Pod>(from: &[T]) -> Result<Vec<T>> {
    let mut vec = new_vec::<T>(from.len())?;
    if size_of_val(from) <= SMALL_BYTES {
        vec.extend_from_slice(from);
        return Ok(vec);
    }
    let plan = Plan::new(Direction::DownToNewPages, size_of_val(from)).in_place();
    // SAFETY: both have the plan's bytes and outlive the relay, and a download only reads its ring.
    let relay =
        unsafe { Relay::new(plan, vec.as_mut_ptr().cast(), from.as_ptr().cast_mut().cast()) };
    relay.allow(plan.chunks());
    while relay.step() {}
    drop(relay);
    // SAFETY: every piece was taken, and dropping the relay waited for them.
    unsafe { vec.set_len(from.len()) };
    Ok(vec)
}
