//! The memory of one sort, and how the host hands it to a kernel.

use std::mem::MaybeUninit;

use super::key::Encoding;
use crate::kernel::raw::{Bytes, Read, Write, parameters};
use crate::{DeviceBuffer, DeviceSlice, Result, Stream};

/// What a sort reads and writes.
pub(super) struct Arrays<'a> {
    /// The keys to sort, unless `keys` holds them. The values are then their indices.
    pub source: Option<&'a Bytes>,
    /// Where the sorted keys go. Only a merge sort can leave out the last ones.
    pub keys: &'a mut Bytes,
    pub values: Option<&'a mut Bytes>,
    /// One word, if only that many of the first items are to be sorted.
    pub len_on_device: Option<&'a DeviceSlice<usize>>,
}

/// The spare keys and values, the statuses, the header and the next header, if a kernel has them.
pub(super) type Scratch<'a> = [Option<&'a mut Bytes>; 5];

impl<'a> Arrays<'a> {
    pub fn in_place(keys: &'a mut Bytes, values: Option<&'a mut Bytes>) -> Self {
        Self { source: None, keys, values, len_on_device: None }
    }

    pub fn indexing(source: &'a Bytes, keys: &'a mut Bytes, indices: &'a mut Bytes) -> Self {
        Self { source: Some(source), ..Self::in_place(keys, Some(indices)) }
    }

    pub fn len(&self, key: Encoding) -> usize {
        self.source.unwrap_or(self.keys).len() / key.bytes() as usize
    }

    pub fn arguments<'b>(
        &'b mut self,
        scratch: &'b mut Scratch<'_>,
        len: usize,
    ) -> ArrayArguments<'b> {
        ArrayArguments {
            keys: self.keys,
            values: self.values.as_deref_mut(),
            scratch: scratch.each_mut().map(Option::as_deref_mut),
            source: self.source,
            len_on_device: self.len_on_device.map(DeviceSlice::untyped),
            len,
        }
    }
}

parameters! {
    /// The [`Arrays`] and the [`Scratch`], which every kernel of a sort takes.
    pub(super) ArrayParameters from ArrayArguments {
        keys: Write,
        values: Option<Write>,
        scratch: [Option<Write>; 5],
        source: Option<Read>,
        len_on_device: Option<Read>,
        len: usize,
    }
}

/// Room for `len` elements of `bytes` each, unless that is none.
pub(super) fn spare(
    stream: &Stream,
    len: usize,
    bytes: u32,
) -> Result<Option<DeviceBuffer<MaybeUninit<u8>>>> {
    let bytes = len * bytes as usize;
    (bytes > 0).then(|| DeviceBuffer::<u8>::uninit(stream, bytes)).transpose()
}
