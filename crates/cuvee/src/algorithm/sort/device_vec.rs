//! Sorts of sequences whose length only the device knows.

use bytemuck::Pod;

use super::Request;
use super::key::Order;
use crate::algorithm::{
    DeviceIterator, DeviceScalar, DeviceVec, Number, Reduce, Submit, Traceable,
};
use crate::graph::Step;
use crate::{DeviceBuffer, DeviceSlice, Result};

/// These sort as a slice's methods do. If a sequence has failed, or two differ in length, nothing
/// moves and the result is that error. With `stream.deferred()` the host does not wait for it.
impl<T: Number> DeviceVec<T> {
    /// Sorts the elements from least to greatest.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[5i32, -2, 9, 1])?;
    /// let mut positive = x.iter().filter(|x| x.gt(0)).collect(stream.deferred())?;
    /// positive.sort(stream.deferred())?;
    /// assert_eq!(positive.to_vec(&stream)?, [1, 5, 9]); // the only wait
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn sort<S: Submit>(&mut self, stream: S) -> Result<S::Scalar<()>> {
        sort_first::<S, T, ()>(stream, &self.len, &mut self.elements, None, Order::Ascending)
    }

    /// Sorts the elements from greatest to least.
    #[track_caller]
    pub fn sort_descending<S: Submit>(&mut self, stream: S) -> Result<S::Scalar<()>> {
        sort_first::<S, T, ()>(stream, &self.len, &mut self.elements, None, Order::Descending)
    }

    /// Sorts the elements as keys, and moves each element of `values` as its key moves.
    #[track_caller]
    pub fn sort_by_key<S: Submit, V: Traceable + Pod>(
        &mut self,
        stream: S,
        values: &mut DeviceVec<V>,
    ) -> Result<S::Scalar<()>> {
        self.sort_pairs(stream, values, Order::Ascending)
    }

    /// Like [`sort_by_key`](Self::sort_by_key), from the greatest key to the least.
    #[track_caller]
    pub fn sort_by_key_descending<S: Submit, V: Traceable + Pod>(
        &mut self,
        stream: S,
        values: &mut DeviceVec<V>,
    ) -> Result<S::Scalar<()>> {
        self.sort_pairs(stream, values, Order::Descending)
    }

    #[track_caller]
    fn sort_pairs<S: Submit, V: Traceable + Pod>(
        &mut self,
        stream: S,
        values: &mut DeviceVec<V>,
        order: Order,
    ) -> Result<S::Scalar<()>> {
        let _step = Step::begin();
        // Zipping is what compares the lengths, and passes on the errors of both.
        let len = self.iter().zip(values.iter()).count(stream.stream().deferred())?;
        let most = self.capacity().min(values.capacity());
        sort_first(
            stream,
            &len,
            &mut self.elements[..most],
            Some(&mut values.elements[..most]),
            order,
        )
    }
}

/// Sorts the first `len` items, or none if `len` is an error.
#[track_caller]
fn sort_first<S: Submit, T: Number, V: Pod>(
    stream: S,
    len: &DeviceScalar<usize>,
    keys: &mut DeviceSlice<T>,
    values: Option<&mut DeviceSlice<V>>,
    order: Order,
) -> Result<S::Scalar<()>> {
    let _step = Step::begin();
    let mut word = DeviceBuffer::<usize>::zeroed(stream.stream(), 1)?;
    let outcome = word.update(stream, |_| len.val())?;
    keys.sort_with(stream, values, Request { order, len_on_device: Some(&word) })?;
    Ok(outcome)
}
