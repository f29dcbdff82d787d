//! One call of an algorithm, while its chain is traced: its buffers and its length.

use std::mem::MaybeUninit;
use std::panic::Location;

use bytemuck::Pod;

use super::kernel::bytes::VECTOR_BYTES;
use super::receipt::{Record, invalid, unequal_lengths};
use super::trace::{BufferShape, BufferUse, Op, Session, record};
use super::val::{Sink, field_types};
use super::{DeviceScalar, Lookup, Symbolic, Traceable, Val, val};
use crate::{DeviceSlice, Element, Error, Result};

/// Past this, a grid could have more blocks than the hardware counts.
const MOST_ITEMS: usize = 1 << 38;

pub(super) enum Binding<'a> {
    Read(&'a DeviceSlice<MaybeUninit<u8>>),
    Write(&'a mut DeviceSlice<MaybeUninit<u8>>),
}

impl Binding<'_> {
    pub fn address(&self) -> u64 {
        match self {
            Self::Read(bytes) => bytes.address(),
            Self::Write(bytes) => bytes.address(),
        }
    }
}

/// A chain that is being traced. Nothing outside the crate can name or make one, which seals the
/// traits that mention it.
pub struct Call<'a> {
    pub(super) operation: &'static str,
    /// Where the user made the call.
    pub(super) site: &'static Location<'static>,
    pub(super) session: Session,
    pub(super) bindings: Vec<Binding<'a>>,
    /// The length of the sources whose length the host knows.
    host_len: Option<usize>,
    /// The least capacity of the others.
    capacity: Option<usize>,
    /// Adaptors cannot fail, so the first error waits here for the end of the chain.
    error: Option<Error>,
}

impl<'a> Call<'a> {
    /// Starts tracing, with the chain's routine open.
    #[track_caller]
    pub(crate) fn new(operation: &'static str) -> Self {
        let (session, bindings) = (Session::start(), Vec::with_capacity(4));
        let site = Location::caller();
        Self { operation, site, session, bindings, host_len: None, capacity: None, error: None }
    }

    pub(crate) fn fail(&mut self, message: impl std::fmt::Display) {
        self.error.get_or_insert_with(|| invalid(self.operation, message));
    }

    /// Requires the chain to have this many items.
    pub(crate) fn require_len(&mut self, len: usize) {
        let first = *self.host_len.get_or_insert(len);
        if first != len && self.error.is_none() {
            self.error = Some(unequal_lengths(self.operation, first as u64, len as u64));
        }
    }

    /// Requires the chain to have as many items as the device will find in `len`.
    pub(crate) fn require_device_len(&mut self, len: &'a DeviceScalar<usize>, capacity: usize) {
        if let Some(len) = len.known() {
            return self.require_len(len);
        }
        let leaf = len.trace(self).leaf;
        record(|trace| {
            let node = trace.node_of(leaf);
            trace.shape.device_lengths.push(node);
            trace.shape.fallible = true;
        });
        self.capacity = Some(self.capacity.map_or(capacity, |least| least.min(capacity)));
    }

    /// The number of items, if the host knows it.
    pub(crate) fn host_len(&self) -> Option<usize> {
        self.host_len
    }

    /// The most items that the chain can have, or what is wrong with it.
    pub(crate) fn most_items(&self) -> Result<usize> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let problem = match (self.host_len, self.capacity) {
            (None, None) => {
                "the chain never ends: zip `repeat` with something, or use `repeat_n`".into()
            }
            (Some(len), Some(most)) if len > most => {
                format!("the lengths must be equal, but one is {len} and another at most {most}")
            }
            (Some(len), _) | (None, Some(len)) if len <= MOST_ITEMS => return Ok(len),
            (Some(len), _) | (None, Some(len)) => {
                format!("a chain can have {MOST_ITEMS} items, and this one has {len}")
            }
        };
        Err(invalid(self.operation, problem))
    }

    fn bind<T: Traceable + Pod>(&mut self, usage: BufferUse, binding: Binding<'a>) -> u32 {
        let address = binding.address();
        // Two classes of alignment keep the number of kernels small.
        let is_aligned =
            address.is_multiple_of(VECTOR_BYTES.into()) && usage != BufferUse::ReversedColumn;
        let align =
            if is_aligned { VECTOR_BYTES } else { VECTOR_BYTES.min(align_of::<T>() as u32) };
        let shape =
            BufferShape { usage, fields: field_types::<T>, bytes: size_of::<T>() as u32, align };
        record(|trace| trace.shape.buffers.push(shape));
        self.bindings.push(binding);
        self.bindings.len() as u32 - 1
    }

    fn fields_of<T: Traceable>(buffer: u32) -> T::Val {
        let mut fields = 0..;
        T::Val::from_leaves(&mut |ty| {
            record(|trace| {
                trace.push(Op::Column, ty, [buffer, fields.next().unwrap_or_default(), 0])
            })
        })
    }

    /// The item's element of `slice`. The caller requires its length.
    pub(crate) fn column<T: Traceable + Pod>(&mut self, slice: &'a DeviceSlice<T>) -> T::Val {
        let reversed = record(|trace| trace.reversed);
        let usage = if reversed { BufferUse::ReversedColumn } else { BufferUse::Column };
        Self::fields_of::<T>(self.bind::<T>(usage, Binding::Read(slice.untyped())))
    }

    /// The item's element of `slice`, which is also the next output.
    pub(crate) fn in_place<T: Traceable + Pod>(&mut self, slice: &'a mut DeviceSlice<T>) -> T::Val {
        self.require_len(slice.len());
        Self::fields_of::<T>(
            self.bind::<T>(BufferUse::InPlace, Binding::Write(slice.untyped_mut())),
        )
    }

    /// Adds an output, which takes the next of each item's values. The caller checks its length.
    pub(crate) fn output<T: Traceable + Pod>(
        &mut self,
        slice: &'a mut DeviceSlice<impl Element<T>>,
    ) {
        self.bind::<T>(BufferUse::Output, Binding::Write(slice.untyped_mut()));
    }

    /// A slice that the open routine can read at any index below `len`, which must be in range.
    pub(crate) fn table<T: Traceable + Pod>(
        &mut self,
        slice: &'a DeviceSlice<T>,
        len: Val<usize>,
    ) -> Lookup<T> {
        Lookup::new(self.bind::<T>(BufferUse::Table, Binding::Read(slice.untyped())), len)
    }

    /// A slice that the open routine can write at any index.
    pub(crate) fn sink<T: Traceable + Pod>(
        &mut self,
        slice: &'a mut DeviceSlice<impl Element<T>>,
    ) -> Sink<T> {
        let len = val(slice.len());
        Sink(Lookup::new(
            self.bind::<T>(BufferUse::Table, Binding::Write(slice.untyped_mut())),
            len,
        ))
    }

    /// Words that the generator reads and writes as it sees fit.
    pub(crate) fn workspace(&mut self, words: &'a mut DeviceSlice<u32>) {
        self.bind::<u32>(BufferUse::Table, Binding::Write(words.untyped_mut()));
    }

    /// Binds the record of an earlier kernel, whose error becomes this one's.
    pub(crate) fn record(&mut self, source: &'a Record) -> u32 {
        record(|trace| trace.shape.fallible |= source.fallible);
        let usage = if source.fallible { BufferUse::Status } else { BufferUse::Table };
        self.bind::<u64>(usage, Binding::Read(source.words.untyped()))
    }
}
