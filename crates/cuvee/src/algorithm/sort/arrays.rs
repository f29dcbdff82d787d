//! The memory of one sort, and how the host hands it to a kernel.

use std::mem::MaybeUninit;

use super::key::Encoding;
use crate::{Arguments, DeviceBuffer, DeviceSlice, Result, Stream};

pub(super) type Bytes = DeviceSlice<MaybeUninit<u8>>;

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

    /// What [`Parameters`](super::parts::Parameters) receives.
    pub fn arguments<'b>(&'b mut self, scratch: &'b mut Scratch<'_>, len: usize) -> Arguments<'b> {
        let mut arguments = Arguments::new();
        let home = [Some(&mut *self.keys), self.values.as_deref_mut()];
        for array in home.into_iter().chain(scratch.iter_mut().map(Option::as_deref_mut)) {
            match array {
                Some(array) => arguments.write(array),
                None => arguments.value(0u64),
            };
        }
        for array in [self.source, self.len_on_device.map(DeviceSlice::untyped)] {
            match array {
                Some(array) => arguments.read(array),
                None => arguments.value(0u64),
            };
        }
        arguments.value(len as u64);
        arguments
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
