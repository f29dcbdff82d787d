use std::ops::Range;

use bytemuck::Pod;

use super::{DeviceIterator, Exact};
use crate::algorithm::call::Call;
use crate::algorithm::trace::position;
use crate::algorithm::{DeviceScalar, DeviceVec, Integer, Traceable, Val, val};
use crate::memory::OnDevice;
use crate::{Buffer, DeviceSlice, SharedSlice};

/// The elements of a slice or a [`DeviceVec`], as the start of a chain.
#[derive(Clone, Copy, Debug)]
#[must_use = "a chain does nothing until it is reduced, collected or written"]
pub struct Iter<'s, T: Pod> {
    pub(crate) elements: &'s DeviceSlice<T>,
    /// How many of the elements count, unless all do.
    pub(crate) len: Option<&'s DeviceScalar<usize>>,
}

impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Starts a chain of [algorithms](crate::algorithm) from the elements.
    pub fn iter(&self) -> Iter<'_, T> {
        Iter { elements: self, len: None }
    }
}

impl<T: Traceable + Pod> DeviceIterator for Iter<'_, T> {
    type Item = T::Val;
    type Kind = Exact;

    fn trace<'a>(self, call: &mut Call<'a>) -> T::Val
    where
        Self: 'a,
    {
        match self.len {
            Some(len) => call.require_device_len(len, self.elements.len()),
            None => call.require_len(self.elements.len()),
        }
        call.column(self.elements)
    }
}

/// Items that a closure computes from nothing. Without a length it fits whatever it is zipped with.
pub(crate) struct Generated<F> {
    len: Option<usize>,
    item: F,
    problem: Option<&'static str>,
}

impl<F> Generated<F> {
    pub fn new(len: Option<usize>, item: F) -> Self {
        Self { len, item, problem: None }
    }

    /// With a problem, the call that ends the chain gives it as an error.
    pub fn unless(self, problem: Option<&'static str>) -> Self {
        Self { problem, ..self }
    }
}

impl<U, F: FnOnce() -> U> DeviceIterator for Generated<F> {
    type Item = U;
    type Kind = Exact;

    fn trace<'a>(self, call: &mut Call<'a>) -> U
    where
        Self: 'a,
    {
        if let Some(len) = self.len {
            call.require_len(len);
        }
        if let Some(problem) = self.problem {
            call.fail(problem);
        }
        (self.item)()
    }
}

/// The integers of a range.
///
/// ```
/// # use cuvee::{Device, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// assert_eq!(range(1..5).map(|i| i * i).sum(&stream)?, 30);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub fn range<T: Integer>(range: Range<T>) -> impl DeviceIterator<Item = Val<T>, Kind = Exact> {
    let len = (range.end.to_i128() - range.start.to_i128()).max(0) as usize;
    Generated::new(Some(len), move || position().cast::<T>() + range.start)
}

/// The same value for as long as whatever it is zipped with.
pub fn repeat<T: Traceable>(value: T) -> impl DeviceIterator<Item = T::Val, Kind = Exact> {
    Generated::new(None, move || val(value))
}

/// The same value `len` times.
pub fn repeat_n<T: Traceable>(
    value: T,
    len: usize,
) -> impl DeviceIterator<Item = T::Val, Kind = Exact> {
    Generated::new(Some(len), move || val(value))
}

/// What [`zip`](DeviceIterator::zip) accepts: an [`Exact`] chain, or a reference to a slice, a
/// buffer or a [`DeviceVec`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chain, a device buffer or a device slice",
    note = "upload host data with `DeviceBuffer::from_slice`; a pinned buffer has `.on_device()`",
    note = "a chain that has been filtered or scanned must be collected first"
)]
pub trait IntoDeviceIterator {
    /// The item of the chain.
    type Item;

    /// The chain.
    fn into_device_iter(self) -> impl DeviceIterator<Item = Self::Item, Kind = Exact>;
}

impl<I: DeviceIterator<Kind = Exact>> IntoDeviceIterator for I {
    type Item = I::Item;

    fn into_device_iter(self) -> impl DeviceIterator<Item = I::Item, Kind = Exact> {
        self
    }
}

macro_rules! by_iter {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<T: Traceable + Pod, $($generics)*> IntoDeviceIterator for &$container {
            type Item = T::Val;

            fn into_device_iter(self) -> impl DeviceIterator<Item = T::Val, Kind = Exact> {
                self.iter()
            }
        }
    )*};
}
by_iter!([] DeviceSlice<T>, [Extra] Buffer<T, OnDevice, Extra>, [] SharedSlice<T>, [] DeviceVec<T>);
