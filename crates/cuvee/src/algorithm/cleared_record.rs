//! Records that need no clearing of their own.
//!
//! A kernel that can fail needs a record of zeros, and a fill costs as much as the launch. So each
//! such kernel clears the record of its stream's next one.

use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::kernel::raw::build::{self, constant};
use crate::kernel::raw::{Address, Type};
use crate::{DeviceBuffer, Result, Stream};

/// Enough for a status and nearly every result.
const WORDS: usize = 8;

#[derive(Default)]
struct Spare(Mutex<Option<DeviceBuffer<u64>>>);

fn spare_of(stream: &Stream) -> MutexGuard<'_, Option<DeviceBuffer<u64>>> {
    stream.local::<Spare>().0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Memory for the kernel to clear.
pub(super) type NextRecord = DeviceBuffer<MaybeUninit<u64>>;

/// A record of `words` zeros, and perhaps the next one.
pub(super) fn take(
    stream: &Stream,
    words: usize,
) -> Result<(DeviceBuffer<u64>, Option<NextRecord>)> {
    // A graph uses its record again, so each replay has to clear that.
    if words > WORDS || stream.is_capturing() {
        return Ok((DeviceBuffer::zeroed(stream, words)?, None));
    }
    let (next, spare) = (DeviceBuffer::uninit(stream, WORDS)?, spare_of(stream).take());
    let mut record = spare.map_or_else(|| DeviceBuffer::zeroed(stream, words), Ok)?;
    record.truncate(words);
    Ok((record, Some(next)))
}

/// # Safety
///
/// A kernel that runs [`clear`] on `next` has been queued.
pub(super) unsafe fn keep(stream: &Stream, next: NextRecord) {
    // SAFETY: that kernel writes every word.
    let _earlier = spare_of(stream).replace(unsafe { next.assume_init() });
}

/// The kernel's part. `next` may be null.
pub(super) fn clear(next: Address) {
    let thread = build::thread_index();
    let has_word = build::block_index().eq(0) & thread.lt(WORDS as u32) & next.value().ne(0);
    next.index(thread, size_of::<u64>() as u32).when(has_word).store(constant(Type::U64, 0));
}
