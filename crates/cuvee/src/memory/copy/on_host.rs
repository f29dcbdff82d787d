//! Large copies from host memory to host memory, on several threads.

use super::SMALL_BYTES;
use super::plan::{Direction, Plan};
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
    let plan = Plan::new(direction, size_of_val(from), Rows::ONE).in_place();
    let (from, to) = (from.as_ptr().cast_mut().cast(), to.as_mut_ptr().cast());
    let (host, ring) = if direction == Direction::Up { (from, to) } else { (to, from) };
    // SAFETY: both have the plan's bytes and outlive the relay, which only reads `from`.
    let relay = unsafe { Relay::new(plan, host, ring) };
    relay.allow(plan.chunks());
    // Dropping the relay waits for the pieces that other threads have taken.
    while relay.step() {}
}

/// Writes `from` to pinned or managed memory of its length.
pub(crate) fn copy_for_device<T: Pod>(from: &[T], to: &mut [MaybeUninit<T>]) {
    copy_on_host(Direction::Up, from, to);
}
