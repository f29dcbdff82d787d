//! One call of an algorithm, while its chain is traced: its buffers and its length.

use std::panic::Location;

use bytemuck::Pod;

use super::results::{invalid, unequal_lengths};
use super::trace::{BufferUse, Hole, Tracer, fields_of, record};
use super::{DeviceScalar, Symbolic, Traceable, Val, leaves};
use crate::kernel::raw::Type;
use crate::{DeviceSlice, Element, Error, Result, Uses};

/// Past this, a grid could have more blocks than the hardware counts.
const MOST_ITEMS: usize = 1 << 38;

/// A chain that is being traced. Nothing outside the crate can name or make one, which seals the
/// traits that mention it.
pub struct Call<'a> {
    pub(super) operation: &'static str,
    /// Where the user made the call.
    pub(super) site: &'static Location<'static>,
    pub(super) tracer: Tracer,
    /// The buffers that are borrowed for the whole call, as sources and outputs are.
    pub(super) uses: Uses<'a>,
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
        let (site, tracer, uses) = (Location::caller(), Tracer::start(), Uses::new());
        Self { operation, site, tracer, uses, host_len: None, capacity: None, error: None }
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
    pub(crate) fn require_device_len(&mut self, len: &DeviceScalar<usize>, capacity: usize) {
        if let Err(known) = len.capture(true) {
            return self.require_len(known);
        }
        record(|recording| recording.trace.fallible = true);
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

    /// The item's element of `slice`. The caller requires its length.
    pub(crate) fn column<T: Traceable + Pod>(&mut self, slice: &'a DeviceSlice<T>) -> T::Val {
        self.uses.reads(slice);
        fields_of::<T>(record(|recording| {
            let usage =
                if recording.is_reversed { BufferUse::ReversedColumn } else { BufferUse::Column };
            recording.bind::<T, T>(usage, slice)
        }))
    }

    /// The item's element of `slice`, which is also the next output.
    pub(crate) fn in_place<T: Traceable + Pod>(&mut self, slice: &'a mut DeviceSlice<T>) -> T::Val {
        self.require_len(slice.len());
        fields_of::<T>(self.write::<T, T>(BufferUse::InPlace, slice))
    }

    /// Adds an output, which takes the next of each item's values. The caller checks its length.
    pub(crate) fn output<T: Traceable + Pod>(
        &mut self,
        slice: &'a mut DeviceSlice<impl Element<T>>,
    ) {
        self.write::<T, _>(BufferUse::Output, slice);
    }

    /// Adds a slice that is written at any index, and gives its number.
    pub(crate) fn sink<T: Traceable + Pod>(
        &mut self,
        slice: &'a mut DeviceSlice<impl Element<T>>,
    ) -> u32 {
        self.write::<T, _>(BufferUse::Sink, slice)
    }

    /// Makes each item write `value` at `index`. It does not if that is out of range, or if an
    /// earlier index was.
    pub(crate) fn store<V: Symbolic<Host: Pod>>(
        &mut self,
        slice: &'a mut DeviceSlice<impl Element<V::Host>>,
        index: Val<usize>,
        value: V,
    ) {
        Hole::Write(self.sink::<V::Host>(slice)).leave(Type::Bool, &leaves((index, value)));
    }

    fn write<T: Traceable, E>(&mut self, usage: BufferUse, slice: &'a mut DeviceSlice<E>) -> u32 {
        let number = record(|recording| recording.bind::<T, E>(usage, slice));
        self.uses.writes(slice.untyped_mut());
        number
    }
}
