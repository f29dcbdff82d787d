use std::ops::Range;

use bytemuck::Pod;

use super::{DeviceIterator, Exact, Length};
use crate::algorithm::call::Call;
use crate::algorithm::lookup::fail_if;
use crate::algorithm::trace::{position, record};
use crate::algorithm::{DeviceScalar, DeviceVec, Integer, Lookup, Traceable, Val, val};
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

    /// Starts a chain from every run of `N` neighbours, of which there are none in a shorter slice.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let squares = DeviceBuffer::from_slice(&stream, &[1u32, 4, 9, 16])?;
    /// let steps = squares.windows().map(|[a, b]| b - a).collect(&stream)?;
    /// assert_eq!(steps.to_vec(&stream)?, [3, 5, 7]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "adjacent_difference")]
    pub fn windows<const N: usize>(&self) -> impl DeviceIterator<Item = [T::Val; N], Kind = Exact> {
        const { assert!(N > 0, "a window has at least one element") };
        Windows(self)
    }
}

impl<T: Traceable + Pod> DeviceIterator for Iter<'_, T> {
    type Item = T::Val;
    type Kind = Exact;

    fn length(&self, _: &mut Call<'_>) -> Length {
        let most = self.elements.len();
        self.len.map_or(Length::known(most), |len| len.as_length(most))
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> T::Val
    where
        Self: 'a,
    {
        if let Some(index) = record(|recording| recording.index) {
            return Lookup::of(self.elements, self.len).get_or_zero(index);
        }
        call.require(|call| self.length(call));
        call.column(self.elements)
    }
}

struct Windows<'s, T, const N: usize>(&'s DeviceSlice<T>);

impl<T: Traceable + Pod, const N: usize> DeviceIterator for Windows<'_, T, N> {
    type Item = [T::Val; N];
    type Kind = Exact;

    fn length(&self, _: &mut Call<'_>) -> Length {
        Length::known((self.0.len() + 1).saturating_sub(N))
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a,
    {
        let len = self.length(call).most;
        std::array::from_fn(|i| self.0[i.min(self.0.len())..][..len].iter().trace(call))
    }
}

/// The integers below a number that is on the device.
struct UpTo<'s> {
    end: &'s DeviceScalar<usize>,
    most: usize,
}

impl DeviceIterator for UpTo<'_> {
    type Item = Val<usize>;
    type Kind = Exact;

    fn length(&self, _: &mut Call<'_>) -> Length {
        let (end, most) = (self.end.val(), val(self.most));
        fail_if(end.gt(most), end - Val::constant(1), most);
        Length::new(self.most, Some(end.gt(most).select(Val::default(), end)))
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> Val<usize>
    where
        Self: 'a,
    {
        call.require(|call| self.length(call));
        position()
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

    fn length(&self, _: &mut Call<'_>) -> Length {
        self.len.map_or(Length::ENDLESS, Length::known)
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> U
    where
        Self: 'a,
    {
        call.require(|call| self.length(call));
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

/// The integers from zero up to a number that only the device knows. If that is more than `most`,
/// it is an error.
pub fn range_to(
    end: &DeviceScalar<usize>,
    most: usize,
) -> impl DeviceIterator<Item = Val<usize>, Kind = Exact> {
    UpTo { end, most }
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
