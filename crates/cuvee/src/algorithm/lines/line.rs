use crate::algorithm::trace::{Combiner, Hole, Role, inputs, nest_since};
use crate::algorithm::{IntoVal, Number, Symbolic, Val, leaves};
use crate::kernel::raw::{Type, build};

/// A row, a column or a segment, as the closure of [`Lines::map`](super::Lines::map) sees it.
///
/// Its methods mean what those of a chain mean, and their results can be used at once: by a later
/// `map`, or inside one. A reduction or a scan cannot be in a branch or a loop on the device.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Line<V> {
    /// What stands for every one of its items.
    pub(super) item: V,
    number: Val<usize>,
    index: Val<usize>,
    len: Val<usize>,
}

impl<V> Line<V> {
    pub(super) fn new(item: V, [number, index, len]: [Val<usize>; 3]) -> Self {
        Self { item, number, index, len }
    }

    /// Which row, column or segment this is.
    pub fn number(&self) -> Val<usize> {
        self.number
    }

    /// The number of its items.
    #[allow(clippy::len_without_is_empty, reason = "a closure sees no empty line")]
    pub fn len(&self) -> Val<usize> {
        self.len
    }

    /// Replaces each item by what `f` makes of it.
    pub fn map<U>(self, f: impl FnOnce(V) -> U) -> Line<U> {
        Line::new(f(self.item), [self.number, self.index, self.len])
    }

    /// Pairs each item with its index in the line, which comes first.
    pub fn enumerate(self) -> Line<(Val<usize>, V)> {
        let index = self.index;
        self.map(|item| (index, item))
    }

    /// Pairs each item with that of another line that was made from the same row or column.
    pub fn zip<U>(self, other: Line<U>) -> Line<(V, U)> {
        self.map(|item| (item, other.item))
    }
}

impl<V: Symbolic> Line<V> {
    /// The sum of the items, field by field. 16-bit floats are added in `f32`.
    #[track_caller]
    pub fn sum(self) -> V {
        self.combine(Hole::ReduceLine, Combiner::Sum, ())
    }

    /// Combines the items in their order. `op` must be associative, and need not commute.
    #[track_caller]
    pub fn reduce(self, op: impl FnOnce(V, V) -> V) -> V {
        self.combine(Hole::ReduceLine, traced(op), ())
    }

    /// Replaces each item by the sum of the items up to and with it.
    #[track_caller]
    pub fn inclusive_sum(self) -> Self {
        Self { item: self.combine(Hole::ScanLine, Combiner::Sum, ()), ..self }
    }

    /// Replaces each item by the sum of the items before it.
    #[track_caller]
    pub fn exclusive_sum(self) -> Self {
        let zero = V::from_leaves(&mut |ty| build::from_bits(ty, 0));
        Self { item: self.combine(Hole::ScanLineBefore, Combiner::Sum, zero), ..self }
    }

    /// Replaces each item by the combination of the items up to and with it.
    #[track_caller]
    pub fn inclusive_scan(self, op: impl FnOnce(V, V) -> V) -> Self {
        Self { item: self.combine(Hole::ScanLine, traced(op), ()), ..self }
    }

    /// Replaces each item by the combination of `initial` and the items before it.
    #[track_caller]
    pub fn exclusive_scan(
        self,
        initial: impl IntoVal<V::Host>,
        op: impl FnOnce(V, V) -> V,
    ) -> Self {
        Self { item: self.combine(Hole::ScanLineBefore, traced(op), initial.into_val()), ..self }
    }

    /// Leaves the hole, and gives as many fields of its result as an `R` has.
    #[track_caller]
    fn combine<R: Symbolic>(
        self,
        hole: fn(u32) -> Hole,
        operation: Combiner,
        initial: impl Symbolic,
    ) -> R {
        hole(operation.number()).leave(Type::Bool, &leaves((self.len, self.item, initial)));
        let mut fields = 0..;
        R::from_leaves(&mut |ty| Hole::Combined(fields.next().unwrap_or(0)).leave(ty, &[]))
    }
}

/// Floats compare as in `total_cmp`, and of equal items the first wins.
impl<T: Number> Line<Val<T>> {
    /// The least item.
    #[track_caller]
    pub fn min(self) -> Val<T> {
        self.combine(Hole::ReduceLine, Combiner::Min, ())
    }

    /// The greatest item.
    #[track_caller]
    pub fn max(self) -> Val<T> {
        self.combine(Hole::ReduceLine, Combiner::Max, ())
    }

    /// The index of the least item.
    #[track_caller]
    pub fn argmin(self) -> Val<usize> {
        self.enumerate().combine(Hole::ReduceLine, Combiner::Min, ())
    }

    /// The index of the greatest item.
    #[track_caller]
    pub fn argmax(self) -> Val<usize> {
        self.enumerate().combine(Hole::ReduceLine, Combiner::Max, ())
    }
}

#[track_caller]
fn traced<V: Symbolic>(op: impl FnOnce(V, V) -> V) -> Combiner {
    let start = build::position();
    let (a, b) = inputs();
    Combiner::Traced(nest_since(start, Role::Operation, op(a, b)))
}

/// What the closure of [`Lines::map`](super::Lines::map) can give: a [`Line`], or one value.
#[diagnostic::on_unimplemented(
    message = "a closure over a row or a column cannot give `{Self}`",
    note = "it gives a line, or a value on the device: `zip` lines to give several"
)]
pub trait LineResult {
    /// The item of the chain that follows.
    type Item;

    #[doc(hidden)]
    const IS_TOTAL: bool;

    #[doc(hidden)]
    fn into_item(self) -> Self::Item;
}

impl<V> LineResult for Line<V> {
    type Item = V;
    const IS_TOTAL: bool = false;

    fn into_item(self) -> V {
        self.item
    }
}

impl<V: Symbolic> LineResult for V {
    type Item = V;
    const IS_TOTAL: bool = true;

    fn into_item(self) -> V {
        self
    }
}
