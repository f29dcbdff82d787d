use cuvee_ir::Type;
use cuvee_ir::build::Value;

use super::{Integer, IntoVal, Val};

impl<T: Integer> Val<T> {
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
