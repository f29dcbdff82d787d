//! From the device to ordinary host memory.

use super::on_host::copy_on_host;
use super::plan::{CopyPlan, Direction};
use super::relay::Relay;
use super::rows::Rows;
use super::{SMALL_BYTES, staging, transfer};
use crate::memory::{Region, huge_pages};
use crate::ordering::Kind;
use crate::stream::Step;
use crate::{Error, ErrorKind, Result, Stream};
use bytemuck::Pod;

/// Copies `from`, and has done with `to` on return. `is_new` says that its pages are untouched.
///
/// # Safety
///
/// `to` is valid for writing rows that hold the bytes of `from`.
pub(super) unsafe fn download(
    stream: &Stream,
    from: Region<'_>,
    to: *mut u8,
    rows: Rows,
    is_new: bool,
) -> Result<()> {
    if from.bytes <= SMALL_BYTES || stream.is_capturing() {
        // SAFETY: the caller makes the same promise.
        return unsafe { download_staged(stream, from, to, rows) };
    }
    let plan = CopyPlan::new(
        if is_new { Direction::DownToNewPages } else { Direction::Down },
        from.bytes,
        rows,
    );
    let ring = staging(stream, plan.ring)?;
    let ring = ring.first(plan.ring);
    // SAFETY: both outlive the relay.
    let relay = unsafe { Relay::new(plan, to, ring.host_pointer()) };
    let _step = Step::begin();
    download_through_ring(stream, from, ring, plan, &relay)
}

/// Like `download`, as one operation, so that no other thread's work can come between its pieces.
///
/// # Safety
///
/// `to` is valid for writing the bytes of `from`.
pub(crate) unsafe fn download_whole(stream: &Stream, from: Region<'_>, to: *mut u8) -> Result<()> {
    // SAFETY: the caller makes the same promise.
    unsafe { download_staged(stream, from, to, Rows::ONE) }
}

/// # Safety
///
/// As for `download`.
unsafe fn download_staged(
    stream: &Stream,
    from: Region<'_>,
    to: *mut u8,
    rows: Rows,
) -> Result<()> {
    // SAFETY: the caller makes the same promise, and the transfer fills the staging memory.
    unsafe {
        unstage(stream, from.bytes, to, rows, |staged| transfer(stream, staged, from).map(drop))
    }
}

/// Lets `queue` write `bytes` of pinned memory, and copies those to the rows of `to`.
///
/// # Safety
///
/// `to` is valid for writing such rows, and `queue` queues a write of all the memory.
pub(super) unsafe fn unstage(
    stream: &Stream,
    bytes: usize,
    to: *mut u8,
    rows: Rows,
    queue: impl FnOnce(Region<'_>) -> Result<()>,
) -> Result<()> {
    stream.refuse_capture("copying to a host slice")?;
    if bytes == 0 {
        return Ok(());
    }
    let staging = staging(stream, bytes)?;
    let staged = staging.first(bytes);
    queue(staged)?;
    finish_download(stream, staged)?;
    // SAFETY: the device has written the staging memory, and the caller vouches for `to`.
    rows.for_each_run(0..bytes, |run, place| unsafe {
        staged.host_pointer().add(run.start).copy_to_nonoverlapping(to.add(place), run.len());
    });
    Ok(())
}

fn download_through_ring(
    stream: &Stream,
    from: Region<'_>,
    ring: Region<'_>,
    plan: CopyPlan,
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
    finish_download(stream, ring)
}

/// Waits for a download to `to`. That is both a read of its source and a wait on `stream`.
pub(super) fn finish_download(stream: &Stream, to: Region<'_>) -> Result<()> {
    to.settle(Kind::Read).and(stream.timeline()?.report_reached())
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
    copy_on_host(Direction::DownToNewPages, from, &mut vec.spare_capacity_mut()[..from.len()]);
    // SAFETY: that wrote every element.
    unsafe { vec.set_len(from.len()) };
    Ok(vec)
}
