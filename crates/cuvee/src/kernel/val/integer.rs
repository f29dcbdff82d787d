use cuvee_ir::Type;
use cuvee_ir::build::{self, Value, Variable};

use super::{Integer, IntoVal, Maybe, Val};

/// An integer of any type, on the host or the device, as indices and the amounts of shifts are.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait AnyInteger: Copy {
    /// The integer as a value of the IR, in its own type.
    #[track_caller]
    fn into_value(self) -> Value;
}

impl<I: Integer> AnyInteger for I {
    fn into_value(self) -> Value {
        IntoVal::<I>::into_val(self).value
    }
}

impl<I: Integer> AnyInteger for Val<I> {
    fn into_value(self) -> Value {
        self.value
    }
}

macro_rules! wrapping {
    ($($method:ident $operator:tt $right:ty;)*) => {$(
        #[doc = concat!("`self ", stringify!($operator), " other`, which always wraps.")]
        #[track_caller]
        pub fn $method(self, other: impl IntoVal<$right>) -> Self {
            self $operator other.into_val()
        }
    )*};
}

impl<T: Integer> Val<T> {
    wrapping! {
        wrapping_add + T;
        wrapping_sub - T;
        wrapping_mul * T;
        wrapping_div / T;
        wrapping_rem % T;
        wrapping_shl << u32;
        wrapping_shr >> u32;
    }

    /// `-self`, which always wraps.
    #[track_caller]
    pub fn wrapping_neg(self) -> Self {
        -self
    }

    /// The same as [`abs`](Self::abs).
    #[track_caller]
    pub fn wrapping_abs(self) -> Self {
        self.abs()
    }

    /// The same as [`pow`](Self::pow).
    #[track_caller]
    pub fn wrapping_pow(self, exponent: impl IntoVal<u32>) -> Self {
        self.pow(exponent)
    }

    /// As [`u32::wrapping_pow`]. A constant exponent takes no loop.
    #[track_caller]
    pub fn pow(self, exponent: impl IntoVal<u32>) -> Self {
        let (exponent, one) = (exponent.into_val().value, build::constant(T::TYPE, 1));
        let [product, square, bits] = [one, self.value, exponent].map(Variable::new);
        let step = || {
            product.set(product.get() * (bits.get() & 1).ne(0).select(square.get(), 1));
            square.set(square.get() * square.get());
            bits.set(bits.get() >> 1);
        };
        build::at_line(build::here(), || match exponent.known_bits() {
            Some(known) => (0..u64::BITS - known.leading_zeros()).for_each(|_| step()),
            None => build::while_loop(|| bits.get().ne(0), step),
        });
        let power = product.get();
        build::forget_variables_from(product);
        Val::from_value(power)
    }

    /// The quotient, rounded up, as in [`u32::div_ceil`].
    #[track_caller]
    pub fn div_ceil(self, divisor: impl IntoVal<T>) -> Self {
        let (a, b) = (self.value, divisor.into_val().value);
        let is_inexact = (a % b).ne(0);
        let is_low = if T::TYPE.is_signed() { is_inexact & (a ^ b).ge(0) } else { is_inexact };
        Val::from_value(a / b + is_low.cast(T::TYPE))
    }

    /// As [`u32::next_multiple_of`].
    #[track_caller]
    pub fn next_multiple_of(self, factor: impl IntoVal<T>) -> Self {
        let factor = factor.into_val();
        self.div_ceil(factor) * factor
    }

    /// As [`u32::is_multiple_of`].
    #[track_caller]
    pub fn is_multiple_of(self, factor: impl IntoVal<T>) -> Val<bool> {
        Val::from_value((self % factor).value.eq(0))
    }

    /// As [`u32::is_power_of_two`].
    #[track_caller]
    pub fn is_power_of_two(self) -> Val<bool> {
        Val::from_value(self.value.count_ones().eq(1) & self.value.gt(0))
    }

    /// As [`u32::next_power_of_two`]. Where that overflows, it is zero.
    #[track_caller]
    pub fn next_power_of_two(self) -> Self {
        let below = self.value.gt(0).select(self.value - 1, 0);
        Val::from_value(build::constant(T::TYPE, 1) << (below.highest_bit() + 1))
    }

    /// As [`u32::ilog2`]. For zero it is `u32::MAX`.
    #[track_caller]
    pub fn ilog2(self) -> Val<u32> {
        Val::from_value(self.value.highest_bit())
    }

    /// As [`i32::abs_diff`].
    #[track_caller]
    pub fn abs_diff(self, other: impl IntoVal<T>) -> Val<T::Unsigned> {
        let other = other.into_val();
        (self.max(other) - self.min(other)).cast()
    }

    /// As [`i32::unsigned_abs`].
    #[track_caller]
    pub fn unsigned_abs(self) -> Val<T::Unsigned> {
        self.abs().cast()
    }

    /// As [`i32::is_negative`].
    #[track_caller]
    pub fn is_negative(self) -> Val<bool> {
        Val::from_value(self.value.lt(0))
    }

    /// As [`i32::is_positive`].
    #[track_caller]
    pub fn is_positive(self) -> Val<bool> {
        Val::from_value(self.value.gt(0))
    }

    /// As [`u32::count_zeros`].
    #[track_caller]
    pub fn count_zeros(self) -> Val<u32> {
        (!self).count_ones()
    }

    /// As [`u32::leading_ones`].
    #[track_caller]
    pub fn leading_ones(self) -> Val<u32> {
        (!self).leading_zeros()
    }

    /// As [`u32::trailing_ones`].
    #[track_caller]
    pub fn trailing_ones(self) -> Val<u32> {
        (!self).trailing_zeros()
    }

    /// As [`u32::count_ones`].
    #[track_caller]
    pub fn count_ones(self) -> Val<u32> {
        Val::from_value(self.value.count_ones())
    }

    /// As [`u32::leading_zeros`].
    #[track_caller]
    pub fn leading_zeros(self) -> Val<u32> {
        Val::from_value(self.value.leading_zeros())
    }

    /// As [`u32::trailing_zeros`].
    #[track_caller]
    pub fn trailing_zeros(self) -> Val<u32> {
        Val::from_value(self.value.trailing_zeros())
    }

    /// As [`u32::reverse_bits`].
    #[track_caller]
    pub fn reverse_bits(self) -> Self {
        Val::from_value(self.value.reverse_bits())
    }

    /// As [`u32::swap_bytes`].
    #[track_caller]
    pub fn swap_bytes(self) -> Self {
        let swapped = match T::TYPE.bytes() {
            8 => {
                let [low, high] = self.value.split();
                swap_word(high).join(swap_word(low))
            }
            _ => swap_word(self.value.cast(Type::U32)) >> (32 - T::TYPE.bits()),
        };
        Val::from_value(swapped.cast(T::TYPE))
    }

    /// As [`u32::rotate_left`].
    #[track_caller]
    pub fn rotate_left(self, amount: impl IntoVal<u32>) -> Self {
        Val::from_value(rotate_left(self.value, amount.into_val().value))
    }

    /// As [`u32::rotate_right`].
    #[track_caller]
    pub fn rotate_right(self, amount: impl IntoVal<u32>) -> Self {
        Val::from_value(rotate_left(self.value, -amount.into_val().value))
    }

    /// As [`u32::checked_add`].
    #[track_caller]
    pub fn checked_add(self, other: impl IntoVal<T>) -> Maybe<Self> {
        let other = other.into_val();
        (self + other).eq(self.saturating_add(other)).then_some(self + other)
    }

    /// As [`u32::checked_sub`].
    #[track_caller]
    pub fn checked_sub(self, other: impl IntoVal<T>) -> Maybe<Self> {
        let other = other.into_val();
        (self - other).eq(self.saturating_sub(other)).then_some(self - other)
    }

    /// As [`u32::saturating_add`].
    #[track_caller]
    pub fn saturating_add(self, other: impl IntoVal<T>) -> Self {
        Val::from_value(self.value.saturating_add(other.into_val().value))
    }

    /// As [`u32::saturating_sub`].
    #[track_caller]
    pub fn saturating_sub(self, other: impl IntoVal<T>) -> Self {
        let (a, b) = (self.value, other.into_val().value);
        Val::from_value(match a.ty().is_signed() {
            true => ((a ^ b) & (a ^ (a - b))).lt(0).select(limit_beyond(a), a - b),
            false => a - b.min(a),
        })
    }
}

#[track_caller]
fn swap_word(word: Value) -> Value {
    word.permute_bytes(0, 0x0123)
}

#[track_caller]
fn rotate_left(a: Value, amount: Value) -> Value {
    let (bits, mask) = (a.to_bits(), a.ty().bits() - 1);
    (bits << (amount & mask) | bits >> (-amount & mask)).cast(a.ty())
}

/// `MIN` for a negative signed integer, and `MAX` for any other.
#[track_caller]
fn limit_beyond(a: Value) -> Value {
    let sign_bit = a.ty().bits() - 1;
    (a >> sign_bit) ^ ((1u64 << sign_bit) - 1)
}
