use super::call::Call;
use super::skeleton::{Skeleton, Walk};
use super::trace::{Role, close, routine};
use super::{
    DeviceIterator, Exact, Maybe, Number, Submit, Symbolic, Traceable, Unscanned, Val, val,
};
use crate::Result;
use crate::kernel::raw::{Type, Value};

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
        let mut call = Call::new("sum");
        close(self.trace(&mut call));
        deliver(call, stream, Walk::Unordered)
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
        let call = start("reduce", self, op);
        routine(Role::Finish, |total: Maybe<Self::Item>| total);
        deliver(call, stream, Walk::Ordered)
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
        let call = start("fold", self, op);
        routine(Role::Seed, |()| val(initial));
        routine(Role::Finish, |total: Maybe<Self::Item>| total.value);
        deliver(call, stream, Walk::Ordered)
    }

    /// The number of items.
    #[track_caller]
    fn count<S: Submit>(self, stream: S) -> Result<S::Scalar<usize>> {
        let ones = self.map(|_| Val::constant(1));
        with_identity(("count", Walk::Unordered), ones, stream, 0, |a, b| a + b, |count| count)
    }

    /// Whether `predicate` holds for any item.
    #[track_caller]
    fn any<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<S::Scalar<bool>> {
        with_identity(
            ("any", Walk::UntilFound),
            self.map(predicate),
            stream,
            false,
            |a, b| a | b,
            |any| any,
        )
    }

    /// Whether `predicate` holds for every item.
    #[track_caller]
    fn all<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<S::Scalar<bool>> {
        with_identity(
            ("all", Walk::UntilFound),
            self.map(predicate),
            stream,
            true,
            |a, b| a & b,
            |all| all,
        )
    }

    /// The index of the first item for which `predicate` holds.
    #[track_caller]
    fn position<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<S::Scalar<Option<usize>>>
    where
        Self: DeviceIterator<Kind = Exact>,
    {
        let found = self.map(predicate).enumerate().filter(|(_, holds)| holds).map(|(i, _)| i);
        let finish =
            |value: Val<usize>| Maybe { is_some: value.ne(Val::constant(usize::MAX)), value };
        with_identity(
            ("position", Walk::UntilFound),
            found,
            stream,
            usize::MAX,
            |a, b| a.min(b),
            finish,
        )
    }

    /// The least item. Floats compare as in `total_cmp`.
    #[track_caller]
    fn min<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<T>>>
    where
        Self: DeviceIterator<Item = Val<T>>,
    {
        extreme("min", self, stream, Value::min)
    }

    /// The greatest item. Floats compare as in `total_cmp`.
    #[track_caller]
    fn max<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<T>>>
    where
        Self: DeviceIterator<Item = Val<T>>,
    {
        extreme("max", self, stream, Value::max)
    }

    /// The index of the first item that is the [`min`](Self::min).
    #[track_caller]
    fn argmin<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<usize>>>
    where
        Self: DeviceIterator<Item = Val<T>, Kind = Exact>,
    {
        index_of_extreme("argmin", self, stream, |a, b| precedes(a, b))
    }

    /// The index of the first item that is the [`max`](Self::max).
    #[track_caller]
    fn argmax<S: Submit, T: Number>(self, stream: S) -> Result<S::Scalar<Option<usize>>>
    where
        Self: DeviceIterator<Item = Val<T>, Kind = Exact>,
    {
        index_of_extreme("argmax", self, stream, |a, b| precedes(b, a))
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

fn deliver<S: Submit, T: Traceable>(call: Call<'_>, stream: S, walk: Walk) -> Result<S::Scalar<T>> {
    Ok(S::scalar(&call.run(stream, Skeleton::Reduce(walk))?))
}

/// A reduction that commutes and has an identity.
#[track_caller]
fn with_identity<S: Submit, T: super::Scalar, R: Symbolic>(
    (operation, walk): (&'static str, Walk),
    items: impl DeviceIterator<Item = Val<T>>,
    stream: S,
    identity: T,
    op: fn(Val<T>, Val<T>) -> Val<T>,
    finish: fn(Val<T>) -> R,
) -> Result<S::Scalar<R::Host>> {
    let call = start(operation, items, op);
    routine(Role::Identity, |()| Val::constant(identity));
    routine(Role::Finish, |total: Maybe<Val<T>>| finish(total.value));
    deliver(call, stream, walk)
}

#[track_caller]
fn extreme<S: Submit, T: Number>(
    operation: &'static str,
    items: impl DeviceIterator<Item = Val<T>>,
    stream: S,
    pick: fn(Value, Value) -> Value,
) -> Result<S::Scalar<Option<T>>> {
    let call = start(operation, items.map(ordinal), |a, b| {
        Val::from_value(pick(signed(a), signed(b)).bitcast(T::TYPE))
    });
    routine(Role::Finish, |best: Maybe<Val<T>>| Maybe { value: ordinal(best.value), ..best });
    deliver(call, stream, Walk::Unordered)
}

#[track_caller]
fn index_of_extreme<S: Submit, T: Number>(
    operation: &'static str,
    items: impl DeviceIterator<Item = Val<T>, Kind = Exact>,
    stream: S,
    beats: fn(Val<T>, Val<T>) -> Val<bool>,
) -> Result<S::Scalar<Option<usize>>> {
    let call = start(operation, items.map(ordinal).enumerate(), |a, b| {
        (beats(b.1, a.1) | !beats(a.1, b.1) & b.0.lt(a.0)).select(b, a)
    });
    routine(Role::Finish, |best: Maybe<(Val<usize>, Val<T>)>| Maybe {
        is_some: best.is_some,
        value: best.value.0,
    });
    deliver(call, stream, Walk::Unordered)
}

/// Flips the magnitude of a negative float, so that its [`signed`] bits order as `total_cmp` does.
/// Doing it again gives the float back.
fn ordinal<T: Number>(number: Val<T>) -> Val<T> {
    if !T::TYPE.is_float() {
        return number;
    }
    let flip = (signed(number) >> (T::TYPE.bits() - 1)).to_bits() >> 1;
    Val::from_value((number.value().to_bits() ^ flip).bitcast(T::TYPE))
}

/// The bits of a float as a signed integer. An integer stays as it is.
fn signed<T: Number>(number: Val<T>) -> Value {
    number.value().bitcast(match T::TYPE {
        Type::F16 | Type::BF16 => Type::I16,
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        integer => integer,
    })
}

fn precedes<T: Number>(a: Val<T>, b: Val<T>) -> Val<bool> {
    Val::from_value(signed(a).lt(signed(b)))
}
