//! Stable radix sorts, and what is built on them.
//!
//! A sort is four launches, and the device decides what each of them does:
//!
//! 1. [`count`] counts every digit of every key, and [`plan`] chooses the passes.
//! 2. [`sweep`] sorts by as few of the top digits as leave short *segments*: runs of keys that
//!    share those digits. If no choice does, it sorts by every digit that varies.
//! 3. [`finish`] sorts each segment in shared memory.
//! 4. [`sweep`] sorts by every digit after all, if a segment was longer than the plan expected.

mod count;
mod device_vec;
mod finish;
mod headers;
mod key;
mod parts;
mod plan;
mod run;
mod shape;
mod sweep;
#[cfg(test)]
mod tests;
mod top_k;
mod wide;

use bytemuck::Pod;
use key::Order;
pub(super) use key::ordered_bits;
use shape::ValueLayout;

use super::receipt::{Receipt, unequal_lengths};
use super::submit::Mode;
use super::{Collect, DeviceIterator, Integer, Number, Submit, range};
use crate::{DeviceBuffer, DeviceSlice, Element, Result};

/// How to sort.
#[derive(Clone, Copy)]
struct Request<'a> {
    order: Order,
    /// One word, if only that many of the first items are to be sorted.
    len_on_device: Option<&'a DeviceSlice<usize>>,
}

impl From<Order> for Request<'_> {
    fn from(order: Order) -> Self {
        Self { order, len_on_device: None }
    }
}

/// The sorts are stable, order floats as `total_cmp` does, and never make the host wait.
impl<T: Number> DeviceSlice<T> {
    /// Sorts the elements from least to greatest.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut x = DeviceBuffer::from_slice(&stream, &[2.5f32, -1.0, 0.0])?;
    /// x.sort(&stream)?;
    /// assert_eq!(x.to_vec(&stream)?, [-1.0, 0.0, 2.5]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn sort<S: Submit>(&mut self, stream: S) -> Result<S::Scalar<()>> {
        self.sort_with::<S, ()>(stream, None, Order::Ascending.into())
    }

    /// Sorts the elements from greatest to least.
    pub fn sort_descending<S: Submit>(&mut self, stream: S) -> Result<S::Scalar<()>> {
        self.sort_with::<S, ()>(stream, None, Order::Descending.into())
    }

    /// Sorts the elements as keys, and moves each element of `values` as its key moves. Unequal
    /// lengths are an error.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut ages = DeviceBuffer::from_slice(&stream, &[40u8, 7, 40, 19])?;
    /// let mut names = DeviceBuffer::from_slice(&stream, &[*b"Ada", *b"Bob", *b"Cal", *b"Dee"])?;
    /// ages.sort_by_key(&stream, &mut names)?;
    /// assert_eq!(names.to_vec(&stream)?.as_flattened(), b"BobDeeAdaCal");
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "sort_pairs")]
    pub fn sort_by_key<S: Submit, V: Pod>(
        &mut self,
        stream: S,
        values: &mut DeviceSlice<V>,
    ) -> Result<S::Scalar<()>> {
        self.sort_with(stream, Some(values), Order::Ascending.into())
    }

    /// Like [`sort_by_key`](Self::sort_by_key), from the greatest key to the least. Equal keys
    /// keep their order.
    pub fn sort_by_key_descending<S: Submit, V: Pod>(
        &mut self,
        stream: S,
        values: &mut DeviceSlice<V>,
    ) -> Result<S::Scalar<()>> {
        self.sort_with(stream, Some(values), Order::Descending.into())
    }

    /// The indices of the elements, from that of the least to that of the greatest.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[30, 10, 20, 10])?;
    /// assert_eq!(x.argsort(&stream)?.to_vec(&stream)?, [1, 3, 2, 0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn argsort<S: Submit>(&self, stream: S) -> Result<S::Buffer<usize>> {
        self.argsort_in(stream, Order::Ascending)
    }

    /// Like [`argsort`](Self::argsort), from the greatest element to the least. Equal elements
    /// keep their order.
    pub fn argsort_descending<S: Submit>(&self, stream: S) -> Result<S::Buffer<usize>> {
        self.argsort_in(stream, Order::Descending)
    }

    fn sort_with<S: Submit, V: Pod>(
        &mut self,
        stream: S,
        values: Option<&mut DeviceSlice<V>>,
        request: Request<'_>,
    ) -> Result<S::Scalar<()>> {
        let len = self.len();
        match values {
            Some(values) if values.len() != len => {
                return Err(unequal_lengths("sort_by_key", len as u64, values.len() as u64));
            }
            Some(values) if size_of::<V>() > ValueLayout::MOST_BYTES => {
                let sequence = run::sequence_on(self.untyped_mut(), Some(values.untyped_mut()));
                sequence.run(|| wide::sort(stream, self, values, request))?;
            }
            values => {
                let values = values.map(|values| (ValueLayout::of(values), values.untyped_mut()));
                run::sort(stream.stream(), S::MODE, T::TYPE, request, self.untyped_mut(), values)?;
            }
        }
        Ok(S::scalar(&Receipt::known(0)))
    }

    fn argsort_in<S: Submit>(&self, stream: S, order: Order) -> Result<S::Buffer<usize>> {
        let len = room::<S>(self.len());
        let mut keys = DeviceBuffer::<T>::uninit(stream.stream(), len)?;
        keys.copy_from(stream.stream(), &self[..len])?;
        if has_short_indices(len) {
            let indices = sort_indices::<S, T, u32>(stream, &mut keys, order.into())?;
            drop(keys);
            indices.iter().map(|index| index.cast()).collect(stream)
        } else {
            let indices = sort_indices::<S, T, usize>(stream, &mut keys, order.into())?;
            drop(keys);
            indices.iter().collect(stream)
        }
    }
}

/// The length to allocate, which is none for an algorithm that is only to be loaded.
fn room<S: Submit>(len: usize) -> usize {
    if S::MODE == Mode::LoadOnly { 0 } else { len }
}

/// Whether `u32` can index this many items, which makes the indices quicker to sort.
fn has_short_indices(len: usize) -> bool {
    u32::try_from(len).is_ok()
}

/// Sorts keys that have been written, and gives the index that each came from.
fn sort_indices<S: Submit, T: Number, I: Integer>(
    stream: S,
    keys: &mut DeviceSlice<impl Element<T>>,
    request: Request<'_>,
) -> Result<DeviceBuffer<I>> {
    let len = room::<S>(keys.len());
    let mut indices = DeviceBuffer::<I>::uninit(stream.stream(), len)?;
    range(0..len).map(|index| index.cast::<I>()).write_to(stream, &mut indices)?;
    let values = Some((ValueLayout::of(&indices), indices.untyped_mut()));
    run::sort(stream.stream(), S::MODE, T::TYPE, request, keys.untyped_mut(), values)?;
    // SAFETY: every index was written before it was sorted.
    Ok(unsafe { indices.assume_init() })
}
