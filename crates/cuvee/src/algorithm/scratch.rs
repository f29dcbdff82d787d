//! The memory through which the blocks of a kernel talk to each other.
//!
//! It holds only [tagged words](super::parts::tagged), and each launch gets a new tag. So a stream
//! keeps one piece for all its launches, and nothing has to clear it between them.

use std::sync::{Mutex, PoisonError};

use crate::{DeviceBuffer, DeviceSlice, Result, Stream};

/// A stream keeps up to 8 MiB. A kernel that needs more runs long enough to hide the clearing.
const MOST_KEPT_WORDS: usize = 1 << 20;
const FEWEST_KEPT_WORDS: usize = 1 << 13;

/// The tag of the first launch on cleared words.
pub(crate) const FIRST_TAG: u32 = 1;

/// In place of a tag, this tells a kernel to take the one after that in its first word, and to leave
/// its own there.
pub(crate) const COUNTED_TAG: u32 = 0;

struct KeptWords {
    words: DeviceBuffer<u64>,
    last_tag: u32,
}

/// Cleared words for a kernel that counts its own tags, if `stream` is one of a graph's. They are
/// cleared now and not by the graph, which then needs no node for that.
pub(crate) fn for_replays(stream: &Stream, words: usize) -> Result<Option<DeviceBuffer<u64>>> {
    // Another library's capture would not order its replays after the clearing.
    let clear = |_| DeviceBuffer::zeroed(&*stream.device().new_stream()?, words);
    stream.recording().map(clear).transpose()
}

/// Calls `launch` with at least `words` words, and a tag that none of them carries.
pub(crate) fn with<R>(
    stream: &Stream,
    words: usize,
    launch: impl FnOnce(&mut DeviceSlice<u64>, u32) -> Result<R>,
) -> Result<R> {
    // A graph repeats its tag, so it has words of its own, which each replay clears.
    if words > MOST_KEPT_WORDS || stream.is_capturing() {
        return launch(&mut DeviceBuffer::zeroed(stream, words)?, FIRST_TAG);
    }
    let mut slot =
        stream.local::<Mutex<Option<KeptWords>>>().lock().unwrap_or_else(PoisonError::into_inner);
    let kept = match &mut *slot {
        Some(kept) if kept.words.len() >= words && kept.last_tag < u32::MAX => kept,
        slot => {
            let words =
                DeviceBuffer::zeroed(stream, words.next_power_of_two().max(FEWEST_KEPT_WORDS))?;
            slot.insert(KeptWords { words, last_tag: FIRST_TAG - 1 })
        }
    };
    kept.last_tag += 1;
    launch(&mut kept.words, kept.last_tag)
}
