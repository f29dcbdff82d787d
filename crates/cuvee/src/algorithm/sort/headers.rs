//! Headers of zeros that cost no launch: a stream keeps two, and each sort clears the next one's.

use std::sync::{Mutex, PoisonError};

use super::parts::Header;
use crate::kernel::raw::Bytes;
use crate::{DeviceBuffer, Result, Stream};

const BYTES: usize = Header::BYTES as usize;

struct KeptHeaders {
    both: DeviceBuffer<u8>,
    is_first_clear: bool,
}

/// Calls `launch` with a header of zeros, and perhaps another, which it must clear if it succeeds.
pub(super) fn with(
    stream: &Stream,
    launch: impl FnOnce(&mut Bytes, Option<&mut Bytes>) -> Result<()>,
) -> Result<()> {
    // Every replay of a graph would use the same one of the two.
    if stream.is_capturing() {
        return launch(DeviceBuffer::<u8>::zeroed(stream, BYTES)?.untyped_mut(), None);
    }
    let mut slot =
        stream.local::<Mutex<Option<KeptHeaders>>>().lock().unwrap_or_else(PoisonError::into_inner);
    // They go back only after a success, because a failure may leave both in any state.
    let mut kept = match slot.take() {
        Some(kept) => kept,
        None => {
            KeptHeaders { both: DeviceBuffer::zeroed(stream, 2 * BYTES)?, is_first_clear: true }
        }
    };
    let (first, second) = kept.both.untyped_mut().split_at_mut(BYTES);
    let (clear, used) = if kept.is_first_clear { (first, second) } else { (second, first) };
    launch(clear, Some(used))?;
    *slot = Some(KeptHeaders { is_first_clear: !kept.is_first_clear, ..kept });
    Ok(())
}
