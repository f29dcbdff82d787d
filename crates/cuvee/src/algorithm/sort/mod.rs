//! Stable sorts, and what is built on them: a [`merge`] sort for few items, and a [`radix`] sort.

mod arrays;
mod chunks;
mod count;
mod device_vec;
mod finish;
mod headers;
mod key;
mod merge;
mod parts;
mod plan;
mod radix;
mod refill;
mod sizes;
mod sweep;
#[cfg(test)]
mod tests;
mod top_k;
mod wide;

use arrays::Arrays;
use bytemuck::Pod;
use key::{Encoding, Order};
pub(super) use key::{from_ordered_bits, ordered_bits};
use sizes::{Items, ValueLayout};

use super::results::{Results, unequal_lengths};
use super::submit::Mode;
use super::{Collect, DeviceIterator, Number, Submit};
use crate::graph::Step;
use crate::{DeviceBuffer, DeviceSlice, Result, Stream};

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
                let _step = Step::begin();
                wide::sort(stream, self, values, request)?;
            }
            values => self.sort_narrow::<S, V>(stream, values, request)?,
        }
        Ok(S::scalar(&Results::known(0)))
    }

    /// Sorts with values that are small enough to move with their keys.
    fn sort_narrow<S: Submit, V>(
        &mut self,
        stream: S,
        values: Option<&mut DeviceSlice<V>>,
        Request { order, len_on_device }: Request<'_>,
    ) -> Result<()> {
        let value = values.as_deref().map_or(ValueLayout::NONE, ValueLayout::of);
        let items = Items { value, ..Items::keys(Encoding { ty: T::TYPE, order }) };
        let arrays = Arrays::in_place(self.untyped_mut(), values.map(DeviceSlice::untyped_mut));
        sort(stream.stream(), S::MODE, items, Arrays { len_on_device, ..arrays })
    }

    fn argsort_in<S: Submit>(&self, stream: S, order: Order) -> Result<S::Buffer<usize>> {
        let (len, key) = (room::<S>(self.len()), Encoding { ty: T::TYPE, order });
        let (long, short) = (Items::numbered::<usize>(key), Items::numbered::<u32>(key));
        let mut keys = DeviceBuffer::<T>::uninit(stream.stream(), len)?;
        let merges = merge::suits(stream.stream().device(), long, len, len)?;
        if S::MODE == Mode::LoadOnly || !merges && has_short_indices(len) {
            let mut indices = DeviceBuffer::<u32>::uninit(stream.stream(), len)?;
            let arrays =
                Arrays::indexing(self.untyped(), keys.untyped_mut(), indices.untyped_mut());
            radix::sort(stream.stream(), S::MODE, short, arrays)?;
            if S::MODE == Mode::LoadOnly {
                merge::load(stream.stream().device(), long)?;
            }
            drop(keys);
            // SAFETY: the sort has written every index.
            return unsafe { indices.assume_init() }.iter().map(|i| i.cast()).collect(stream);
        }
        let mut indices = DeviceBuffer::<usize>::uninit(stream.stream(), len)?;
        let arrays = Arrays::indexing(self.untyped(), keys.untyped_mut(), indices.untyped_mut());
        sort(stream.stream(), S::MODE, long, arrays)?;
        // SAFETY: the sort has written every index.
        unsafe { stream.buffer(indices, &Results::known(len), 0) }
    }
}

/// Sorts by the method that suits the length.
fn sort(stream: &Stream, mode: Mode, items: Items, arrays: Arrays<'_>) -> Result<()> {
    let len = arrays.len(items.key);
    if mode == Mode::LoadOnly {
        merge::load(stream.device(), items)?;
    } else if merge::suits(stream.device(), items, len, len)? {
        return merge::sort(stream, items, arrays);
    }
    radix::sort(stream, mode, items, arrays)
}

/// The length to allocate, which is none for an algorithm that is only to be loaded.
fn room<S: Submit>(len: usize) -> usize {
    if S::MODE == Mode::LoadOnly { 0 } else { len }
}

/// Whether `u32` can index this many items, which makes the indices quicker to sort.
fn has_short_indices(len: usize) -> bool {
    u32::try_from(len).is_ok()
}
