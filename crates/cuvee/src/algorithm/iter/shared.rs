use bytemuck::Pod;

use super::DeviceIterator;
use crate::AsDeviceSlice;
use crate::algorithm::call::Call;
use crate::algorithm::{DeviceScalar, DeviceVec, Lookup, Traceable, val};

/// What [`DeviceIterator::with`] can hand to every item: a slice, a buffer or a [`DeviceVec`] as
/// a [`Lookup`], or a [`DeviceScalar`] as its value.
pub trait Shared {
    /// What the closure sees.
    type Item;

    #[doc(hidden)]
    fn share<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a;
}

impl<T: Traceable + Pod, M: AsDeviceSlice<Element = T> + ?Sized> Shared for &M {
    type Item = Lookup<T>;

    fn share<'a>(self, call: &mut Call<'a>) -> Lookup<T>
    where
        Self: 'a,
    {
        let slice = self.as_device_slice();
        call.table(slice, val(slice.len()))
    }
}

impl<T: Traceable + Pod> Shared for &DeviceVec<T> {
    type Item = Lookup<T>;

    fn share<'a>(self, call: &mut Call<'a>) -> Lookup<T>
    where
        Self: 'a,
    {
        let len = self.len.trace(call).min(self.capacity());
        call.table(&self.elements, len)
    }
}

impl<T: Traceable> Shared for &DeviceScalar<T> {
    type Item = T::Val;

    fn share<'a>(self, call: &mut Call<'a>) -> T::Val
    where
        Self: 'a,
    {
        self.trace(call)
    }
}

pub(super) struct With<I, S>(pub I, pub S);

impl<I: DeviceIterator, S: Shared> DeviceIterator for With<I, S> {
    type Item = (I::Item, S::Item);
    type Kind = I::Kind;

    fn trace<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a,
    {
        (self.0.trace(call), self.1.share(call))
    }
}
