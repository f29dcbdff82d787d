//! Large copies from host memory to host memory, on several threads.

use super::SMALL_BYTES;
use super::plan::{CopyPlan, Direction};
use super::relay::Relay;
use super::rows::Rows;
use bytemuck::Pod;
use std::mem::MaybeUninit;

/// Writes `from` to `to`, which has its length. `direction` says what `to` is: memory that the
/// device will read, or the host's own.
pub(super) fn copy_on_host<T: Pod>(direction: Direction, from: &[T], to: &mut [MaybeUninit<T>]) {
    assert_eq!(from.len(), to.len());
    if size_of_val(from) <= SMALL_BYTES {
        to.write_copy_of_slice(from);
        return;
    }
    let plan = CopyPlan::new(direction, size_of_val(from), Rows::ONE).in_place();
    let (from, to) = (from.as_ptr().cast_mut().cast(), to.as_mut_ptr().cast());
    let (host, ring) = if direction == Direction::Up { (from, to) } else { (to, from) };
    // SAFETY: both have the plan's bytes and outlive the relay, which only reads `from`.
    let relay = unsafe { Relay::new(plan, host, ring) };
    relay.run_to_end();
}

/// Writes `from` to pinned or managed memory of its length.
pub(crate) fn copy_for_device<T: Pod>(from: &[T], to: &mut [MaybeUninit<T>]) {
    copy_on_host(Direction::Up, from, to);
}

/// Writes one byte of each page of new memory. The system clears a page on the thread that first
/// touches it, which is most of the time that pinning takes.
pub(crate) fn touch_pages(memory: &mut [MaybeUninit<u8>], page: usize) {
    let zeros = vec![0_u8; memory.len() / page];
    let (pages, rows) = (zeros.len(), Rows { width: 1, pitch: page });
    let plan = CopyPlan {
        piece: 1,
        threads: pages.clamp(1, 12),
        ..CopyPlan::new(Direction::Down, pages, rows).in_place()
    };
    // SAFETY: `memory` has a row for each of the zeros, and both outlive the relay.
    let relay = unsafe { Relay::new(plan, memory.as_mut_ptr().cast(), zeros.as_ptr().cast_mut()) };
    relay.run_to_end();
}
