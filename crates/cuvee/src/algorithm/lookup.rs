//! Buffers that a closure reaches at indices of its own.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::trace::{BufferUse, Hole, fields_of, record};
use super::{DeviceScalar, DeviceVec, Integer, IntoVal, Symbolic, Traceable, Val, leaves};
use crate::DeviceSlice;
use crate::kernel::raw::{Type, build};
use crate::kernel::sugar::{Entry, Table};

/// A buffer that the closure of an algorithm can read at any index. [`DeviceSlice::lookup`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<T> {
    pub(super) buffer: u32,
    /// Every use takes this as an operand, so that one in another closure is refused.
    len: Val<usize>,
    element: PhantomData<T>,
}

impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Lets the closure of an algorithm read the elements. The algorithm is ordered as one that
    /// reads them, and keeps their memory alive.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[1, 4, 9])?;
    /// let steps = range(0..3i64).map(|i| x.lookup().at(i) - x.lookup().get_or(i - 1, 0));
    /// assert_eq!(steps.collect(&stream)?.to_vec(&stream)?, [1, 3, 5]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Outside the closure of an algorithm.
    #[track_caller]
    pub fn lookup(&self) -> Lookup<T> {
        Lookup::of(self, None)
    }
}

impl<T: Traceable + Pod> DeviceVec<T> {
    /// Like [`DeviceSlice::lookup`], without waiting for the length.
    #[track_caller]
    pub fn lookup(&self) -> Lookup<T> {
        Lookup::of(&self.elements, Some(&self.len))
    }
}

impl<T: Traceable> Lookup<T> {
    /// The first `len` of the elements, or all of them.
    #[track_caller]
    pub(super) fn of(elements: &DeviceSlice<T>, len: Option<&DeviceScalar<usize>>) -> Self {
        let (elements, len) = match len.map(DeviceScalar::capture).transpose() {
            Ok(record) => (elements, record),
            Err(known) => (&elements[..known.min(elements.len())], None),
        };
        let usage = BufferUse::Table { len };
        let buffer = record(|recording| recording.capture::<T, T>(usage, elements));
        let len = Val::from_value(Hole::Len(buffer).leave(Type::U64, &[]));
        Self { buffer, len, element: PhantomData }
    }

    /// The number of elements.
    #[allow(clippy::len_without_is_empty, reason = "it would return a Val, not a bool")]
    pub fn len(self) -> Val<usize> {
        self.len
    }

    /// The element at `index`. An index out of range makes the algorithm return an error, unless
    /// an earlier filter dropped the item. A branch shields an index, and
    /// [`select`](Val::select) does not.
    #[track_caller]
    pub fn at<I: Integer>(self, index: impl IntoVal<I>) -> T::Val {
        Hole::CheckedRead(self.buffer)
            .leave(Type::Bool, &[self.len.value(), index.into_val().value()]);
        fields_of::<T>(self.buffer)
    }

    /// The element at `index`, or `default` where that is out of range or negative.
    ///
    /// This cannot fail, so an algorithm that uses only this does not wait to learn whether it did.
    #[track_caller]
    pub fn get_or<I: Integer>(self, index: impl IntoVal<I>, default: impl IntoVal<T>) -> T::Val {
        let operands = leaves((self.len, index.into_val(), default.into_val()));
        Hole::Read(self.buffer).leave(Type::Bool, &operands);
        fields_of::<T>(self.buffer)
    }

    #[track_caller]
    pub(super) fn get_or_zero(self, index: Val<usize>) -> T::Val {
        self.get_or(index, T::Val::from_leaves(&mut |ty| build::from_bits(ty, 0)))
    }
}

/// In [`on_device!`](crate::kernel::on_device), `table[index]` is [`Lookup::at`].
macro_rules! tables {
    ($($table:ty $(: $lookup:ident)?),*) => {$(
        impl<T: Traceable + Pod> Table<T> for $table {
            fn __at<I: Integer>(&self, index: Val<I>) -> Entry<T> {
                Entry((*self)$(.$lookup())?.at(index))
            }
        }
    )*};
}

tables!(Lookup<T>, DeviceSlice<T>: lookup, DeviceVec<T>: lookup);

/// Where `fails` holds, the algorithm reports that `index` is out of range for `len`.
pub(super) fn fail_if(fails: Val<bool>, index: Val<usize>, len: Val<usize>) {
    Hole::Fail.leave(Type::Bool, &leaves((fails, index, len)));
}
