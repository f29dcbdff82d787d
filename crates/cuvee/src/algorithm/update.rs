use bytemuck::Pod;

use super::call::Call;
use super::skeleton::Skeleton;
use super::trace::close;
use super::{
    DeviceIterator, DeviceScalar, DeviceVec, IntoDeviceIterator, Iter, Submit, Traceable, repeat,
};
use crate::{DeviceSlice, Result};

impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Replaces each element by what `f` makes of it.
    #[track_caller]
    pub fn update<S: Submit>(
        &mut self,
        stream: S,
        f: impl FnOnce(T::Val) -> T::Val,
    ) -> Result<S::Scalar<()>> {
        self.update_with(stream, repeat(()), |element, ()| f(element))
    }

    /// Replaces each element by what `f` makes of it and of the matching item of `other`.
    /// Unequal lengths are an error. An element for which an index is out of range stays as it is.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[1.0f32, 2.0])?;
    /// let mut y = DeviceBuffer::from_slice(&stream, &[10.0f32, 20.0])?;
    /// y.update_with(&stream, &x, |y, x| 2.0 * x + y)?;
    /// assert_eq!(y.to_vec(&stream)?, [12.0, 24.0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn update_with<S: Submit, O: IntoDeviceIterator>(
        &mut self,
        stream: S,
        other: O,
        f: impl FnOnce(T::Val, O::Item) -> T::Val,
    ) -> Result<S::Scalar<()>> {
        update_first(stream, self, None, other, f)
    }
}

/// These work as a slice's methods do, without waiting for the length. If the sequence has failed,
/// nothing changes and the result is that error.
impl<T: Traceable + Pod> DeviceVec<T> {
    /// Replaces each element by what `f` makes of it.
    #[track_caller]
    pub fn update<S: Submit>(
        &mut self,
        stream: S,
        f: impl FnOnce(T::Val) -> T::Val,
    ) -> Result<S::Scalar<()>> {
        self.update_with(stream, repeat(()), |element, ()| f(element))
    }

    /// Replaces each element by what `f` makes of it and of the matching item of `other`.
    #[track_caller]
    pub fn update_with<S: Submit, O: IntoDeviceIterator>(
        &mut self,
        stream: S,
        other: O,
        f: impl FnOnce(T::Val, O::Item) -> T::Val,
    ) -> Result<S::Scalar<()>> {
        update_first(stream, &mut self.elements, Some(&self.len), other, f)
    }
}

/// Updates the first `len` elements, or all of them.
#[track_caller]
fn update_first<S: Submit, T: Traceable + Pod, O: IntoDeviceIterator>(
    stream: S,
    elements: &mut DeviceSlice<T>,
    len: Option<&DeviceScalar<usize>>,
    other: O,
    f: impl FnOnce(T::Val, O::Item) -> T::Val,
) -> Result<S::Scalar<()>> {
    let mut call = Call::new("update");
    call.require(|call| Iter { elements, len }.length(call));
    let element = call.in_place(elements);
    close(f(element, other.into_device_iter().trace(&mut call)));
    Ok(S::scalar(&call.run(stream, Skeleton::Map)?))
}
