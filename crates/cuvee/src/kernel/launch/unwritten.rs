//! Outputs that a kernel is the first to write.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::Arc;

use bytemuck::Pod;

use super::Strided;
use super::strided::Layout;
use crate::kernel::raw::Bytes;
use crate::memory::Access;
use crate::{Arguments, Buffer, DeviceSlice, Error, ErrorKind, Result, Stream};

/// New memory, to be passed once for a kernel's mutable view. [`Buffer::written_by`] lends it.
#[derive(Debug)]
pub struct Unwritten<'a, T> {
    memory: &'a mut DeviceSlice<MaybeUninit<T>>,
    owner: &'a Owner<'a>,
}

/// What `written_by` keeps while it lends its memory.
#[derive(Debug)]
pub(super) struct Owner<'a> {
    stream: &'a Stream,
    is_written: Cell<bool>,
}

impl<T: Pod, A: Access, Extra> Buffer<MaybeUninit<T>, A, Extra> {
    /// Lends the memory to a kernel's launch, and gives it back as written.
    ///
    /// Whatever the kernel does not write is zero. Where its checks show that it writes every
    /// element, no time goes on zeroing them first.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// #[kernel]
    /// fn squares(grid: Grid, out: SliceMut<usize>) {
    ///     for (i, cell) in out.cells(grid) {
    ///         *cell = i * i;
    ///     }
    /// }
    ///
    /// let new = DeviceBuffer::<usize>::uninit(&stream, 4)?;
    /// let out = new.written_by(&stream, |out| squares(&stream, out))?;
    /// assert_eq!(out.to_vec(&stream)?, [0, 1, 4, 9]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn written_by(
        self,
        stream: &Stream,
        launch: impl FnOnce(Unwritten<'_, T>) -> Result<()>,
    ) -> Result<Buffer<T, A, Extra>> {
        let owner = Owner { stream, is_written: Cell::new(false) };
        let write = |memory: &mut DeviceSlice<MaybeUninit<T>>| {
            launch(Unwritten { memory, owner: &owner })?;
            if owner.is_written.get() { Ok(()) } else { memory.fill_zero::<T>(stream) }
        };
        // SAFETY: the flag is set only by a launch that has queued a write of every element, in the
        // same capture as `stream` if there is one. Without it they are zeroed.
        unsafe { self.init_with(stream, write) }
    }
}

impl<'a, T> Unwritten<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.memory.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.memory.is_empty()
    }

    /// All the elements, as rows that follow each other.
    pub fn into_matrix(self, rows: usize, columns: usize) -> Result<Strided<Self, 2>> {
        self.into_tensor([rows, columns])
    }

    /// All the elements, in a shape whose last axis varies fastest.
    pub fn into_tensor<const D: usize>(self, shape: [usize; D]) -> Result<Strided<Self, D>> {
        Ok(Strided { layout: Layout::dense(shape, self.len())?, memory: self })
    }

    pub(super) fn address(&self) -> u64 {
        self.memory.address()
    }

    /// For a view of `viewed` of the elements, whose address is at this offset of the parameter.
    pub(super) fn into_pending(self, address_offset: u32, viewed: usize) -> PendingOutput<'a> {
        let is_whole = viewed == self.len();
        let (memory, owner) = (self.memory.untyped_mut(), self.owner);
        PendingOutput { memory, owner, address_offset, is_whole }
    }
}

/// An [`Unwritten`] among the arguments of a launch that has not been queued.
#[derive(Debug)]
pub(super) struct PendingOutput<'a> {
    memory: &'a mut Bytes,
    owner: &'a Owner<'a>,
    pub address_offset: u32,
    is_whole: bool,
}

impl<'a> PendingOutput<'a> {
    /// Zeroes it unless the kernel fills its view, and declares the launch's write. It gives the
    /// flag to set once the launch is queued.
    pub fn prepare(
        self,
        stream: &Stream,
        is_filled: bool,
        arguments: &mut Arguments<'a>,
    ) -> Result<&'a Cell<bool>> {
        let capture_of = |stream: &Stream| stream.recording().map(|it| Arc::as_ptr(it).addr());
        if capture_of(stream) != capture_of(self.owner.stream) {
            let message = "it and the launch must both be in the same capture, or both outside any";
            return Err(Error::new(ErrorKind::Capture, "Buffer::written_by", message));
        }
        if !(is_filled && self.is_whole) {
            self.memory.fill_zero::<u8>(stream)?;
        }
        arguments.overwrites(self.memory);
        Ok(&self.owner.is_written)
    }
}
