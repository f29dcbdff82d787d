//! Relaxed atomic accesses to one cell.

use cuvee_ir::Atomic as Operation;
use cuvee_ir::build::{self, Variable};

use super::{Atomic, Cell};
use crate::kernel::{Integer, IntoVal, Number, Val, at_caller};

/// These are relaxed, as with Rust's `Ordering::Relaxed`. All but `load` and `store` give the value
/// from before, and need a type of 32 or 64 bits.
impl<T: Number> Cell<T, Atomic> {
    /// Reads the value.
    #[track_caller]
    pub fn load(self) -> Val<T> {
        at_caller(|| Val::from_value(self.path.access(&[T::TYPE], |place| place.read(true))[0]))
    }

    /// Writes the value.
    #[track_caller]
    pub fn store(self, value: impl IntoVal<T>) {
        at_caller(|| {
            self.path.access(&[], |place| {
                place.write(0, &[value.into_val().value()], true);
                Vec::new()
            })
        });
    }

    /// Adds to it. An integer wraps. In global memory, the GPU takes a subnormal `f32` for zero.
    #[doc(alias = "atomicAdd")]
    #[track_caller]
    pub fn fetch_add(self, value: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::Add, [value.into_val()])
    }

    /// Subtracts from it, as [`fetch_add`](Self::fetch_add) adds.
    #[doc(alias = "atomicSub")]
    #[track_caller]
    pub fn fetch_sub(self, value: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::Add, [-value.into_val()])
    }

    /// Keeps the lesser value. A NaN loses to a number.
    #[doc(alias = "atomicMin")]
    #[track_caller]
    pub fn fetch_min(self, value: impl IntoVal<T>) -> Val<T> {
        let value = value.into_val();
        match T::TYPE.is_float() {
            true => self.fetch_update(|old| old.min(value)),
            false => self.apply(Operation::Min, [value]),
        }
    }

    /// Keeps the greater value. A NaN loses to a number.
    #[doc(alias = "atomicMax")]
    #[track_caller]
    pub fn fetch_max(self, value: impl IntoVal<T>) -> Val<T> {
        let value = value.into_val();
        match T::TYPE.is_float() {
            true => self.fetch_update(|old| old.max(value)),
            false => self.apply(Operation::Max, [value]),
        }
    }

    /// Replaces it.
    #[doc(alias = "atomicExch")]
    #[track_caller]
    pub fn swap(self, value: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::Exchange, [value.into_val()])
    }

    /// Replaces it by `new` if it has the bits of `expected`. It did if the result has those bits.
    #[doc(alias = "atomicCAS")]
    #[track_caller]
    pub fn compare_exchange(self, expected: impl IntoVal<T>, new: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::CompareExchange, [expected.into_val(), new.into_val()])
    }

    /// Replaces it by a function of itself, and tries again until no other thread has come between.
    #[track_caller]
    pub fn fetch_update(self, change: impl FnOnce(Val<T>) -> Val<T>) -> Val<T> {
        at_caller(|| {
            let seen = Variable::new(self.load().value());
            build::repeat(|attempt| {
                let old = Val::from_value(seen.get());
                let (new, old_bits) = (change(old), old.value().to_bits());
                attempt.break_if(new.value().to_bits().eq(old_bits));
                seen.set(self.compare_exchange(old, new).value());
                attempt.break_if(seen.get().to_bits().eq(old_bits));
            });
            let old = seen.get();
            build::forget_variables_from(seen);
            Val::from_value(old)
        })
    }

    #[track_caller]
    fn apply<const N: usize>(self, operation: Operation, operands: [Val<T>; N]) -> Val<T> {
        const { assert!(size_of::<T>() >= 4, "atomic updates need a type of 32 or 64 bits") };
        let operands = operands.map(Val::value);
        let old = at_caller(|| {
            self.path.access(&[T::TYPE], |place| vec![place.update(operation, &operands)])
        });
        Val::from_value(old[0])
    }
}

impl<T: Integer> Cell<T, Atomic> {
    /// Keeps the bits that `value` has too.
    #[doc(alias = "atomicAnd")]
    #[track_caller]
    pub fn fetch_and(self, value: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::And, [value.into_val()])
    }

    /// Sets the bits that `value` has.
    #[doc(alias = "atomicOr")]
    #[track_caller]
    pub fn fetch_or(self, value: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::Or, [value.into_val()])
    }

    /// Flips the bits that `value` has.
    #[doc(alias = "atomicXor")]
    #[track_caller]
    pub fn fetch_xor(self, value: impl IntoVal<T>) -> Val<T> {
        self.apply(Operation::Xor, [value.into_val()])
    }
}
