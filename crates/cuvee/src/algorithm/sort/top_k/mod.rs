//! The greatest elements: a threshold is found, what passes it is taken, and only that is sorted.

mod take;
mod threshold;

use super::key::{Encoding, Order};
use super::shape::ValueLayout;
use super::{room, run};
use crate::algorithm::collect::Buffers;
use crate::algorithm::receipt::Receipt;
use crate::algorithm::submit::allocate;
use crate::algorithm::{Number, Submit};
use crate::{DeviceSlice, Result, Uses};

impl<T: Number> DeviceSlice<T> {
    /// The `k` greatest elements, from the greatest down, and their indices. Of equal elements the
    /// earlier come first. If there are fewer than `k`, it gives them all.
    ///
    /// Floats order as `total_cmp` does, so a positive NaN is greater than every number.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let scores = DeviceBuffer::from_slice(&stream, &[0.1f32, 0.7, 0.2, 0.7])?;
    /// let (best, indices) = scores.top_k(&stream, 3)?;
    /// assert_eq!(best.to_vec(&stream)?, [0.7, 0.7, 0.2]);
    /// assert_eq!(indices.to_vec(&stream)?, [1, 3, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn top_k<S: Submit>(&self, stream: S, k: usize) -> Result<Buffers<S, T, usize>> {
        let (k, key) =
            (room::<S>(k.min(self.len())), Encoding { ty: T::TYPE, order: Order::Descending });
        let (mut best, mut indices) =
            (allocate::<S, T>(stream, k)?, allocate::<S, usize>(stream, k)?);
        // The threshold lets `k` elements pass only as long as no graph replay changes them.
        Uses::new().reads(self).sequence().run(|| {
            let found = threshold::find(stream.stream(), key, self.untyped(), k)?;
            let outputs = [best.untyped_mut(), indices.untyped_mut()];
            take::take(stream.stream(), key, self.untyped(), &found, outputs)
        })?;
        let values = Some((ValueLayout::of(&indices), indices.untyped_mut()));
        run::sort(stream.stream(), S::MODE, key.ty, key.order.into(), best.untyped_mut(), values)?;
        let receipt = Receipt::known(k);
        // SAFETY: exactly `k` elements were taken, each to a slot of its own.
        unsafe { Ok((stream.buffer(best, &receipt, 0)?, stream.buffer(indices, &receipt, 0)?)) }
    }
}
