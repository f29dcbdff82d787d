//! Buffers that a closure reaches at indices of its own.

use std::marker::PhantomData;

use cuvee_ptx::Type;

use super::{Integer, IntoVal, Symbolic, Traceable, Val, leaves};
use crate::algorithm::trace::{Leaf, Op, record};

/// A buffer that a closure can read at any index. [`with`] hands it out.
///
/// [`with`]: crate::algorithm::DeviceIterator::with
#[derive(Clone, Copy, Debug)]
pub struct Lookup<T> {
    pub(crate) buffer: u32,
    len: Val<usize>,
    element: PhantomData<T>,
}

/// Whether the item has passed the filters that come before this point of the chain.
pub(crate) fn is_kept() -> Val<bool> {
    record(|trace| trace.keep).map_or_else(|| Val::constant(true), Val::from_leaf)
}

/// The same, and `condition`, without an operation where there is no filter.
fn if_kept(condition: Val<bool>) -> Val<bool> {
    record(|trace| trace.keep).map_or(condition, |keep| condition & Val::from_leaf(keep))
}

/// Whether an index of the item has been out of range, if any can have been.
pub(crate) fn has_failed() -> Option<Val<bool>> {
    record(|trace| trace.failed).map(Val::from_leaf)
}

/// Records a node whose arguments are all other nodes.
fn effect(op: Op, ty: Type, args: [Leaf; 3]) -> Leaf {
    record(|trace| {
        let args = args.map(|leaf| trace.node_of(leaf));
        trace.push(op, ty, args)
    })
}

impl Val<usize> {
    /// Whether this index is below `len`. Where it is not and `wanted` holds, the algorithm fails.
    pub(crate) fn check_below(self, len: Self, wanted: Val<bool>) -> Val<bool> {
        self.check(self.lt(len), len, wanted)
    }

    /// The same for the end of a range, which may equal `len`.
    pub(crate) fn check_at_most(self, len: Self, wanted: Val<bool>) -> Val<bool> {
        self.check(self.le(len), len, wanted)
    }

    fn check(self, in_range: Val<bool>, len: Self, wanted: Val<bool>) -> Val<bool> {
        let fails = wanted & !in_range;
        effect(Op::Fail, Type::Bool, [fails.leaf, self.leaf, len.leaf]);
        let failed = has_failed().map_or(fails, |earlier| earlier | fails);
        record(|trace| (trace.shape.fallible, trace.failed) = (true, Some(failed.leaf)));
        wanted & in_range
    }
}

impl<T: Traceable> Lookup<T> {
    pub(crate) fn new(buffer: u32, len: Val<usize>) -> Self {
        Self { buffer, len, element: PhantomData }
    }

    /// The number of elements.
    #[allow(clippy::len_without_is_empty, reason = "it would return a Val, not a bool")]
    pub fn len(self) -> Val<usize> {
        self.len
    }

    /// The element at `index`. An index out of range makes the algorithm return an error, unless
    /// an earlier filter dropped the item. [`select`](Val::select) does not shield an index.
    pub fn at<I: Integer>(self, index: impl IntoVal<I>) -> T::Val {
        let index = index.into_val();
        self.read(index, index.cast().check(self.has(index), self.len, is_kept()))
    }

    /// The element at `index`, or `default` where that is out of range or negative.
    ///
    /// This cannot fail, so an algorithm that uses only this does not wait to learn whether it did.
    pub fn get_or<I: Integer>(self, index: impl IntoVal<I>, default: impl IntoVal<T>) -> T::Val {
        let index = index.into_val();
        let in_range = if_kept(self.has(index));
        in_range.select(self.read(index, in_range), default)
    }

    /// Whether `index` is in range. One of 32 bits or fewer takes one comparison and not two.
    fn has<I: Integer>(self, index: Val<I>) -> Val<bool> {
        index.binary(self.len, |index, len| {
            if index.ty().bytes() == 8 {
                return index.cast(Type::U64).lt(len);
            }
            let [low, high] =
                if index.ty().is_signed() { len.min(1u64 << 31) } else { len }.split();
            index.cast(Type::U32).lt(low) | high.ne(0)
        })
    }

    /// `guard` must fail for an index out of range.
    fn read<I: Integer>(self, index: Val<I>, guard: Val<bool>) -> T::Val {
        let mut fields = 0..;
        T::Val::from_leaves(&mut |ty| {
            record(|trace| {
                let field = fields.next().unwrap_or_default();
                let args = [trace.node_of(index.leaf), trace.node_of(guard.leaf), field];
                trace.push(Op::Read { buffer: self.buffer }, ty, args)
            })
        })
    }
}

/// A buffer that a chain writes at indices of its own.
#[derive(Clone, Copy)]
pub(crate) struct Sink<T>(pub Lookup<T>);

impl<T: Traceable> Sink<T> {
    /// Where `wanted` holds, writes `value` at `index` or fails if that is out of range.
    pub fn store(self, index: Val<usize>, value: T::Val, wanted: Val<bool>) {
        self.write(index, value, index.check_below(self.0.len, wanted & is_kept()));
    }

    /// Like [`store`](Self::store) for an index that cannot be out of range, so that the algorithm
    /// stays infallible. A write out of range would be dropped.
    pub fn store_in_range(self, index: Val<usize>, value: T::Val, wanted: Val<bool>) {
        self.write(index, value, wanted & is_kept() & index.lt(self.0.len));
    }

    fn write(self, index: Val<usize>, value: T::Val, guard: Val<bool>) {
        let guard = has_failed().map_or(guard, |failed| guard & !failed);
        let fields = leaves(value);
        record(|trace| {
            let list = trace.list(&fields).start;
            let args = [trace.node_of(index.leaf), trace.node_of(guard.leaf), list];
            trace.push(Op::Write { buffer: self.0.buffer }, Type::Bool, args)
        });
    }
}
