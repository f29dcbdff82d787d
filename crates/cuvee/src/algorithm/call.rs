//! One call of an algorithm, while its chain is traced: its buffers and its length.

use std::panic::Location;

use bytemuck::Pod;

use super::arrangement::Arrangement;
use super::iter::Length;
use super::results::{invalid, unequal_lengths};
use super::trace::{BufferUse, Hole, Role, Tracer, fields_of, nest_since, record};
use super::{DeviceIterator, Symbolic, Traceable, Val, leaves};
use crate::kernel::raw::{Type, build};
use crate::{DeviceSlice, Element, Error, Result, Uses};

/// Past this, a grid could have more blocks than the hardware counts.
pub(super) const MOST_ITEMS: usize = 1 << 38;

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
    /// Whether an adaptor has taken the lengths of the sources that are being traced, so that they
    /// need not be the kernel's.
    is_measured: bool,
    /// Whether the device finds the length of the result, although the host knows that of the chain.
    pub(super) finds_its_result: bool,
    /// What the chain does with its items, if that decides the kernel.
    pub(super) arrangement: Option<Arrangement>,
    /// Adaptors cannot fail, so the first error waits here for the end of the chain.
    error: Option<Error>,
}

impl<'a> Call<'a> {
    pub(crate) const NEVER_ENDS: &'static str =
        "the chain never ends: zip `repeat` with something, or use `repeat_n`";

    /// Starts tracing, with the chain's routine open.
    #[track_caller]
    pub(crate) fn new(operation: &'static str) -> Self {
        let (site, tracer, uses) = (Location::caller(), Tracer::start(), Uses::new());
        let (host_len, capacity, arrangement, error) = (None, None, None, None);
        Self {
            operation,
            site,
            tracer,
            uses,
            host_len,
            capacity,
            is_measured: false,
            finds_its_result: false,
            arrangement,
            error,
        }
    }

    pub(crate) fn fail(&mut self, message: impl std::fmt::Display) {
        self.fail_with(invalid(self.operation, message));
    }

    pub(crate) fn fail_with(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Requires the chain to have this many items.
    pub(crate) fn require_len(&mut self, len: usize) {
        let first = *self.host_len.get_or_insert(len);
        if first != len {
            self.fail_with(unequal_lengths(self.operation, first as u64, len as u64));
        }
    }

    /// Requires the chain to have the length that `measure` gives, unless it is measured already.
    pub(crate) fn require(&mut self, measure: impl FnOnce(&mut Self) -> Length) {
        if self.is_measured {
            return;
        }
        let start = build::position();
        let length @ Length { most, on_device, .. } = measure(self);
        if let Some(len) = on_device {
            nest_since(start, Role::Length, len);
            record(|recording| recording.trace.fallible = true);
            self.capacity = Some(self.capacity.map_or(most, |least| least.min(most)));
        } else if !length.is_endless {
            self.require_len(most);
        }
    }

    pub(crate) fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// Traces a chain whose [`length`](DeviceIterator::length) the caller has taken. The kernel must
    /// evaluate it only at positions below that.
    pub(crate) fn trace_measured<I: DeviceIterator + 'a>(&mut self, items: I) -> I::Item {
        let was_measured = std::mem::replace(&mut self.is_measured, true);
        let item = items.trace(self);
        self.is_measured = was_measured;
        item
    }

    /// The same for its item at `index`. Its sources look their elements up, so any index is safe.
    pub(crate) fn trace_at<I: DeviceIterator + 'a>(
        &mut self,
        items: I,
        index: Val<usize>,
    ) -> I::Item {
        let outer = record(|recording| recording.index.replace(index));
        let item = self.trace_measured(items);
        record(|recording| recording.index = outer);
        item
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
            (None, None) => Self::NEVER_ENDS.into(),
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

    /// The item's element of `slice`, which is also the next output. The caller requires its length.
    pub(crate) fn in_place<T: Traceable + Pod>(&mut self, slice: &'a mut DeviceSlice<T>) -> T::Val {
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
