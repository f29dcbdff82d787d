//! Repeating a short pattern, which the driver does with no kernel of ours.

use crate::driver::call;
use crate::memory::{DeviceSlice, Element, Region};
use crate::stream::Operation;
use crate::{Error, Result, Stream};
use bytemuck::Pod;

/// Whether the driver can repeat a pattern of `width` bytes over the region.
pub(super) fn can_repeat(width: usize, over: Region<'_>) -> bool {
    matches!(width, 1 | 2 | 4) && (over.address() | over.bytes as u64).is_multiple_of(width as u64)
}

pub(super) fn memset(stream: &Stream, to: Region<'_>, pattern: &[u8]) -> Result<()> {
    if to.bytes == 0 {
        return Ok(());
    }
    if !can_repeat(pattern.len(), to) {
        let (width, bytes, start) = (pattern.len(), to.bytes, to.address());
        let message = format!(
            "a pattern has 1, 2 or 4 bytes, which divide the address and the size; this has \
             {width}, for {bytes} bytes at {start:#x}"
        );
        return Err(Error::invalid("DeviceSlice::memset", message));
    }
    let (start, len) = (to.address(), to.bytes / pattern.len());
    // SAFETY: the range is in bounds, and its use keeps it alive and ordered.
    let queued = stream.submit(Operation::using([to.overwritten()]), |raw| unsafe {
        match *pattern {
            [byte] => call!(cuMemsetD8Async(start, byte, len, raw)),
            [a, b] => call!(cuMemsetD16Async(start, u16::from_ne_bytes([a, b]), len, raw)),
            _ => call!(cuMemsetD32Async(start, bytemuck::pod_read_unaligned(pattern), len, raw)),
        }
    });
    queued.map(drop)
}

impl<E> DeviceSlice<E> {
    /// Queues setting every byte to zero.
    #[doc(alias = "cuMemsetD8Async")]
    pub fn fill_zero<T: Pod>(&mut self, stream: &Stream) -> Result<()>
    where
        E: Element<T>,
    {
        self.memset(stream, &[0])
    }

    /// Queues repeating a pattern of 1, 2 or 4 bytes, which divide the slice's address and size.
    /// Unlike [`fill`](Self::fill), it never loads a kernel.
    #[doc(alias = "cuMemsetD16Async", alias = "cuMemsetD32Async")]
    pub fn memset<T: Pod>(&mut self, stream: &Stream, pattern: &[u8]) -> Result<()>
    where
        E: Element<T>,
    {
        memset(stream, self.region(), pattern)
    }
}
