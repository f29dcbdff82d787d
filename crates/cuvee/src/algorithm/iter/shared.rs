use bytemuck::Pod;

use crate::AsDeviceSlice;
use crate::algorithm::{DeviceScalar, DeviceVec, Lookup, Traceable, Val, val};

/// What [`with`](super::DeviceIterator::with) can hand to every item: a slice, a buffer or a [`DeviceVec`] as
/// a [`Lookup`], or a [`DeviceScalar`] or a seed as its value.
pub trait Shared {
    /// What the closure sees.
    type Item;

    #[doc(hidden)]
    fn share(self) -> Self::Item;
}

impl<T: Traceable + Pod, M: AsDeviceSlice<Element = T> + ?Sized> Shared for &M {
    type Item = Lookup<T>;

    fn share(self) -> Lookup<T> {
        self.as_device_slice().lookup()
    }
}

impl<T: Traceable + Pod> Shared for &DeviceVec<T> {
    type Item = Lookup<T>;

    fn share(self) -> Lookup<T> {
        self.lookup()
    }
}

impl<T: Traceable> Shared for &DeviceScalar<T> {
    type Item = T::Val;

    fn share(self) -> T::Val {
        self.val()
    }
}

impl Shared for u64 {
    type Item = Val<u64>;

    fn share(self) -> Val<u64> {
        val(self)
    }
}
