//! Methods that move a slice's elements within it.

use bytemuck::Pod;

use super::results::Results;
use super::submit::Mode;
use super::{Collect, DeviceIterator, Submit, Symbolic, Traceable, Val};
use crate::graph::Step;
use crate::kernel::prelude::*;
use crate::{DeviceSlice, Result};

#[kernel(crate = crate)]
fn swap_mirrored<T: Traceable + Pod>(grid: Grid, front: &mut [T], back: &mut [T]) {
    for i in grid.share(0..front.len()) {
        let (early, late) = (front.at(i), back.at(front.len() - 1 - i));
        let (first, second) = (early.get(), late.get());
        early.set(second);
        late.set(first);
    }
}

/// All but `reverse` pass the elements through scratch: a copy of them, or two for `partition`.
impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Reverses the order of the elements.
    #[track_caller]
    pub fn reverse<S: Submit>(&mut self, stream: S) -> Result<S::Scalar<()>> {
        let half = self.len() / 2;
        let (front, back) = self.split_at_mut(self.len() - half);
        swap_mirrored::<T>(stream, &mut front[..half], back)?;
        Ok(S::scalar(&Results::known(0)))
    }

    /// Moves the elements for which `predicate` holds to the start, in their order, and gives their
    /// number. The rest of the slice stays as it is.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut x = DeviceBuffer::from_slice(&stream, &[4i32, -1, 6, -3])?;
    /// let kept = x.retain_if(&stream, |x| x.gt(0))?;
    /// x.truncate(kept);
    /// assert_eq!(x.to_vec(&stream)?, [4, 6]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "remove_if")]
    #[track_caller]
    pub fn retain_if<S: Submit>(
        &mut self,
        stream: S,
        predicate: impl FnOnce(T::Val) -> Val<bool>,
    ) -> Result<S::Scalar<usize>> {
        let (_step, this) = (Step::begin(), self.part_to_run_on::<S>());
        let kept = this.iter().filter(predicate).collect(stream.stream().deferred())?;
        kept.iter().write_to(stream, this)
    }

    /// Like [`retain_if`](Self::retain_if), for the first of each run of equal elements.
    #[track_caller]
    pub fn dedup<S: Submit>(&mut self, stream: S) -> Result<S::Scalar<usize>> {
        self.dedup_by_key(stream, |element| element)
    }

    /// The same for each run of elements that have equal keys.
    #[track_caller]
    pub fn dedup_by_key<S: Submit, K: Symbolic>(
        &mut self,
        stream: S,
        key: impl FnOnce(T::Val) -> K,
    ) -> Result<S::Scalar<usize>> {
        let (_step, this) = (Step::begin(), self.part_to_run_on::<S>());
        let kept = this.iter().dedup_by_key(key).collect(stream.stream().deferred())?;
        kept.iter().write_to(stream, this)
    }

    /// Moves the elements for which `predicate` holds before the others, and gives their number. Both
    /// keep their order.
    #[track_caller]
    pub fn partition<S: Submit>(
        &mut self,
        stream: S,
        predicate: impl FnOnce(T::Val) -> Val<bool>,
    ) -> Result<S::Scalar<usize>> {
        let (_step, this, later) =
            (Step::begin(), self.part_to_run_on::<S>(), stream.stream().deferred());
        let (first, second) = this.iter().partition(later, predicate)?;
        first.iter().chain(&second).take(this.len()).write_to(later, this)?;
        first.len().map(stream, |count| count)
    }

    /// A chain that uses a deferred result is loaded by running it on no elements.
    fn part_to_run_on<S: Submit>(&mut self) -> &mut Self {
        if S::MODE == Mode::LoadOnly { &mut self[..0] } else { self }
    }
}
