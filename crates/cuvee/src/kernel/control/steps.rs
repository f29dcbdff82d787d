//! Ranges on the device.

use std::ops::{Range, RangeInclusive};

use cuvee_ir::build::{self, Variable};
use cuvee_ir::{Line, Refusal, Type, Unroll};

use super::{Loops, Sequence};
use crate::kernel::{AnyInteger, Integer, IntoVal, Number, Val};

/// A range whose ends are on the device. In a kernel, `a..b` and `a..=b` are of this type.
///
/// As a [`Sequence`] it is a loop on the device. Its `into_iter` unrolls it, if it is constant.
#[derive(Clone, Copy)]
#[must_use]
pub struct Steps<T> {
    start: Val<T>,
    /// The first value beyond the range, or the last one in it if it is inclusive.
    bound: Val<T>,
    step: Val<T>,
    is_inclusive: bool,
}

impl<T: Number> Steps<T> {
    /// `start..end`.
    #[track_caller]
    pub fn new(start: impl IntoVal<T>, end: impl IntoVal<T>) -> Self {
        let (start, bound) = (start.into_val(), end.into_val());
        Self { start, bound, step: Val::constant(T::ONE), is_inclusive: false }
    }

    /// `start..=last`.
    #[track_caller]
    pub fn inclusive(start: impl IntoVal<T>, last: impl IntoVal<T>) -> Self {
        let this = Self::new(start, last);
        let has_next = T::TYPE.is_integer() && this.is_below_max().known() == Some(true);
        match has_next {
            true => Self { bound: this.bound + this.step, ..this },
            false => Self { is_inclusive: true, ..this },
        }
    }

    /// `start..`, which ends with the greatest number of the type.
    #[track_caller]
    pub fn starting_at(start: impl IntoVal<T>) -> Self {
        Self::inclusive(start, Val::constant(T::MAX))
    }

    /// Whether a value lies between the ends.
    #[track_caller]
    pub fn contains(&self, value: impl IntoVal<T>) -> Val<bool> {
        let value = value.into_val();
        value.ge(self.start) & self.is_before_end(value)
    }

    #[track_caller]
    fn is_before_end(&self, value: Val<T>) -> Val<bool> {
        if self.is_inclusive { value.le(self.bound) } else { value.lt(self.bound) }
    }

    #[track_caller]
    fn is_below_max(&self) -> Val<bool> {
        self.bound.lt(Val::constant(T::MAX))
    }
}

impl<T: Integer> Steps<T> {
    /// `(start..end).step_by(step)`, for a step that the caller knows to be positive.
    pub(in crate::kernel) fn strided(start: Val<T>, end: Val<T>, step: Val<T>) -> Self {
        Self { start, bound: end, step, is_inclusive: false }
    }

    /// The first value.
    pub fn start(&self) -> Val<T> {
        self.start
    }

    /// The first value beyond the range. If the type has none, the launch fails.
    #[track_caller]
    pub fn end(&self) -> Val<T> {
        if !self.is_inclusive {
            return self.bound;
        }
        let message = "this inclusive range must end below the greatest number of its type";
        build::assert(self.is_below_max().value(), message);
        self.bound.saturating_add(Val::constant(T::ONE))
    }

    /// The distance from one value to the next, which is at least one.
    pub fn step(&self) -> Val<T> {
        self.step
    }

    /// Takes the first value, and every `step`th after it.
    ///
    /// A step that is not positive, or that the range's type cannot hold, makes the launch fail,
    /// and counts as one.
    #[track_caller]
    pub fn step_by(self, step: impl AnyInteger) -> Self {
        let factor = step.into_value();
        let most = (Val::constant(T::MAX) / self.step).value().cast(Type::U64);
        let mut is_valid = factor.gt(0);
        if most.known_bits().is_none_or(|most| i128::from(most) < factor.ty().range().1) {
            is_valid = is_valid & factor.cast(Type::U64).le(most);
        }
        if is_valid.known_bits() != Some(1) {
            build::assert(is_valid, "the step of a range is zero, negative or too large");
        }
        let factor = Val::<T>::from_value(is_valid.select(factor.cast(T::TYPE), 1));
        Self { step: self.step * factor, ..self }
    }

    /// The same values, from the last to the first.
    #[track_caller]
    pub fn rev(self) -> Reversed<T> {
        let (start, step) = (self.start.value(), self.step.value());
        let mut last = self.bound.value() - u32::from(!self.is_inclusive);
        if step.known_bits() != Some(1) {
            last = last - ((last - start).to_bits() % step.to_bits()).cast(T::TYPE);
        }
        Reversed { rising: self, ends: Val::from_value(start + last) }
    }
}

impl<T: Integer> Sequence for Steps<T> {
    type Item = Val<T>;

    fn begin(self, loops: &mut Loops) -> Val<T> {
        let counter = Variable::new(self.start.value());
        let exit = build::begin_block();
        build::begin_loop(Unroll::Auto);
        let (index, bound, step) = (counter.get(), self.bound.value(), self.step.value());
        build::jump_if(if self.is_inclusive { index.gt(bound) } else { index.ge(bound) }, exit);
        loops.on_close(move || {
            // The type may have no number beyond the last.
            if self.is_inclusive {
                build::jump_if((bound - index).to_bits().lt(step.to_bits()), exit);
            }
            let is_one = step.known_bits() == Some(1);
            counter.set(if is_one { index + 1 } else { index.saturating_add(step) });
            build::end();
            build::end();
            build::forget_variables_from(counter);
        });
        Val::from_value(index)
    }
}

/// Unrolls it. A range whose ends or step are not constants is refused.
impl<T: Integer> IntoIterator for Steps<T> {
    type Item = Val<T>;
    type IntoIter = Box<dyn Iterator<Item = Val<T>>>;

    #[track_caller]
    fn into_iter(self) -> Self::IntoIter {
        let known = [self.start, self.bound, self.step].map(|it| it.known().map(T::to_i128));
        let [Some(start), Some(bound), Some(step)] = known else {
            refuse_to_unroll(build::here());
            return Box::new(std::iter::empty());
        };
        let numbers = (start..bound + i128::from(self.is_inclusive)).step_by(step as usize);
        Box::new(numbers.map(|number| Val::from_value(build::from_bits(T::TYPE, number as u64))))
    }
}

fn refuse_to_unroll(line: Line) {
    let refusal = Refusal::new(
        "a range that is not constant cannot be unrolled",
        "Give it constant ends, or go through it with a plain `for`.",
    );
    build::refuse(refusal.at(line, "it is unrolled here"));
}

impl<T: Number, E: IntoVal<T>> From<Range<E>> for Steps<T> {
    #[track_caller]
    fn from(range: Range<E>) -> Self {
        Self::new(range.start, range.end)
    }
}

impl<T: Number, E: IntoVal<T>> From<RangeInclusive<E>> for Steps<T> {
    #[track_caller]
    fn from(range: RangeInclusive<E>) -> Self {
        let (start, last) = range.into_inner();
        Self::inclusive(start, last)
    }
}

/// A falling range, which [`Steps::rev`] gives.
#[derive(Clone, Copy)]
#[must_use]
pub struct Reversed<T> {
    rising: Steps<T>,
    /// The wrapping sum of the first and the last value, which mirrors each in the other.
    ends: Val<T>,
}

impl<T: Integer> Reversed<T> {
    /// As [`Steps::step_by`].
    #[track_caller]
    pub fn step_by(self, step: impl AnyInteger) -> Self {
        Self { rising: self.rising.step_by(step), ..self }
    }
}

impl<T: Integer> Sequence for Reversed<T> {
    type Item = Val<T>;

    fn begin(self, loops: &mut Loops) -> Val<T> {
        self.ends - self.rising.begin(loops)
    }
}

/// Unrolls it, as for [`Steps`].
impl<T: Integer> IntoIterator for Reversed<T> {
    type Item = Val<T>;
    type IntoIter = Box<dyn Iterator<Item = Val<T>>>;

    #[track_caller]
    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.rising.into_iter().map(move |value| self.ends - value))
    }
}
