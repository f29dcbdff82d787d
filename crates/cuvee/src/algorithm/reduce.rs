use super::call::Call;
use super::skeleton::{Reduction, Skeleton};
use super::trace::{Role, close, open, routine};
use super::{
    DeviceIterator, Number, Positioned, Scalar, Submit, Symbolic, Total, Traceable, Unscanned, Val,
    val,
};
use crate::Result;

/// The host's type for the items of a chain.
pub(crate) type Host<I> = <<I as DeviceIterator>::Item as Symbolic>::Host;

/// Ends a chain in one value, in one launch.
pub trait Reduce: DeviceIterator<Kind: Unscanned> {
    /// The sum of the items; for tuples, arrays and structs, of each field. Integers wrap.
    ///
    /// Floats are added in a fixed order, so the same items give the same bits on the same device.
    /// 16-bit floats are added up in `f32`.
    #[track_caller]
    fn sum<S: Submit>(self, stream: S) -> Result<S::Scalar<Host<Self>>>
    where
        Self::Item: Symbolic,
    {
        deliver("sum", self, stream, Reduction::Sum)
    }

    /// Combines the items in their order, or gives `None` if there are none. `op` must be
    /// associative, and need not commute.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let digits = DeviceBuffer::from_slice(&stream, &[4u32, 0, 9, 6])?;
    /// let number = digits
    ///     .iter()
    ///     .zip(repeat(10u32))
    ///     .reduce(&stream, |(a, a_scale), (b, b_scale)| (a * b_scale + b, a_scale * b_scale))?;
    /// assert_eq!(number, Some((4096, 10_000)));
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn reduce<S: Submit>(
        self,
        stream: S,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> Result<S::Scalar<Option<Host<Self>>>>
    where
        Self::Item: Symbolic,
    {
        Ok(S::scalar(&start("reduce", self, op).run(stream, Skeleton::Reduce(Reduction::Traced))?))
    }

    /// Like [`reduce`](Self::reduce), starting from `initial`, which is used once.
    #[track_caller]
    fn fold<S: Submit>(
        self,
        stream: S,
        initial: Host<Self>,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> Result<S::Scalar<Host<Self>>>
    where
        Self::Item: Symbolic,
    {
        let mut call = start("fold", self, op);
        routine(Role::Seed, |()| val(initial));
        Ok(S::scalar(&call.run(stream, Skeleton::Reduce(Reduction::Traced))?))
    }

    /// The [`sum`](Self::sum), as a [`Total`] that can be mapped or written to a buffer in the same launch.
    fn total(self) -> Total<impl DeviceIterator<Item = Self::Item>>
    where
        Self::Item: Symbolic,
    {
        let add = |item| {
            close(item);
            open(Role::Finish)
        };
        Total { chain: self.map(add), reduction: Reduction::Sum }
    }

    /// The same for a [`fold`](Self::fold).
    fn total_by(
        self,
        initial: Host<Self>,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> Total<impl DeviceIterator<Item = Self::Item>>
    where
        Self::Item: Symbolic,
    {
        let fold = move |item| {
            close(item);
            routine(Role::Combine, |(a, b)| op(a, b));
            routine(Role::Seed, |()| val(initial));
            open(Role::Finish)
        };
        Total { chain: self.map(fold), reduction: Reduction::Traced }
    }

    /// The number of items.
    #[track_caller]
    fn count<S: Submit>(self, stream: S) -> Result<S::Scalar<usize>> {
        deliver("count", self.map(|_| Val::constant(1_usize)), stream, Reduction::Sum)
    }

    /// The number of items that are not zero or `false`. This is how to count a mask, whose
    /// [`sum`](Self::sum) would wrap at 256.
    ///
    /// ```
    /// # use cuvee::{Device, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mask = range(0..1000).mask(|i| i.lt(700)).collect(&stream)?;
    /// assert_eq!(mask.iter().count_nonzero(&stream)?, 700);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn count_nonzero<S: Submit, T: Scalar>(self, stream: S) -> Result<S::Scalar<usize>>
    where
        Self: DeviceIterator<Item = Val<T>>,
    {
        self.filter(|item| item.ne(Val::default())).count(stream)
    }

    /// Whether `predicate` holds for any item.
    #[track_caller]
    fn any<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<S::Scalar<bool>> {
        deliver("any", self.map(predicate), stream, Reduction::Any)
    }

    /// Whether `predicate` holds for every item.
    #[track_caller]
    fn all<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<S::Scalar<bool>> {
        deliver("all", self.map(predicate), stream, Reduction::All)
    }

    /// The index of the first item for which `predicate` holds.
    #[track_caller]
    fn position<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<S::Scalar<Option<usize>>>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        let found = self.map(predicate).enumerate().filter(|(_, holds)| holds).map(|(i, _)| i);
        deliver("position", found, stream, Reduction::First)
    }

    /// The least item. Floats compare as in `total_cmp`.
    #[track_caller]
    fn min<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<T>>>
    where
        Self: DeviceIterator<Item = Val<T>>,
    {
        deliver("min", self, stream, Reduction::Min)
    }

    /// The greatest item. Floats compare as in `total_cmp`.
    #[track_caller]
    fn max<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<T>>>
    where
        Self: DeviceIterator<Item = Val<T>>,
    {
        deliver("max", self, stream, Reduction::Max)
    }

    /// The index of the first item that is the [`min`](Self::min).
    #[track_caller]
    fn argmin<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<usize>>>
    where
        Self: DeviceIterator<Item = Val<T>, Kind: Positioned>,
    {
        deliver("argmin", self.enumerate(), stream, Reduction::Min)
    }

    /// The index of the first item that is the [`max`](Self::max).
    #[track_caller]
    fn argmax<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<usize>>>
    where
        Self: DeviceIterator<Item = Val<T>, Kind: Positioned>,
    {
        deliver("argmax", self.enumerate(), stream, Reduction::Max)
    }
}

impl<I: DeviceIterator<Kind: Unscanned>> Reduce for I {}

/// Traces the chain and the operation.
#[track_caller]
pub(super) fn start<'a, I: DeviceIterator<Item: Symbolic> + 'a>(
    operation: &'static str,
    items: I,
    op: impl FnOnce(I::Item, I::Item) -> I::Item,
) -> Call<'a> {
    let mut call = Call::new(operation);
    close(items.trace(&mut call));
    routine(Role::Combine, |(a, b)| op(a, b));
    call
}

/// Runs a reduction that the library knows, whose result is a `T`.
#[track_caller]
fn deliver<S: Submit, T: Traceable>(
    operation: &'static str,
    items: impl DeviceIterator<Item: Symbolic>,
    stream: S,
    reduction: Reduction,
) -> Result<S::Scalar<T>> {
    let mut call = Call::new(operation);
    close(items.trace(&mut call));
    Ok(S::scalar(&call.run(stream, Skeleton::Reduce(reduction))?))
}
