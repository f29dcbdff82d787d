use cuvee_ptx::{Type, Value};

use super::{Integer, IntoVal, Val};

impl<T: Integer> Val<T> {
    /// As [`u32::count_ones`].
    pub fn count_ones(self) -> Val<u32> {
        self.unary(|a| a.count_ones())
    }

    /// As [`u32::leading_zeros`].
    pub fn leading_zeros(self) -> Val<u32> {
        self.unary(|a| a.leading_zeros())
    }

    /// As [`u32::trailing_zeros`].
    pub fn trailing_zeros(self) -> Val<u32> {
        self.unary(|a| a.trailing_zeros())
    }

    /// As [`u32::reverse_bits`].
    pub fn reverse_bits(self) -> Self {
        self.unary(|a| a.reverse_bits())
    }

    /// As [`u32::swap_bytes`].
    pub fn swap_bytes(self) -> Self {
        self.unary(|a| {
            let swap = |word| Value::permute_bytes(word, 0, 0x0123);
            match a.ty().bytes() {
                8 => swap(a.split()[1]).join(swap(a.split()[0])),
                _ => swap(a.cast(Type::U32)) >> (32 - a.ty().bits()),
            }
            .cast(a.ty())
        })
    }

    /// As [`u32::rotate_left`].
    pub fn rotate_left(self, amount: impl IntoVal<u32>) -> Self {
        self.binary(amount, rotate_left)
    }

    /// As [`u32::rotate_right`].
    pub fn rotate_right(self, amount: impl IntoVal<u32>) -> Self {
        self.binary(amount, |a, amount| rotate_left(a, -amount))
    }

    /// As [`u32::saturating_add`].
    pub fn saturating_add(self, other: impl IntoVal<T>) -> Self {
        self.binary(other, |a, b| match a.ty().is_signed() {
            true => ((a ^ (a + b)) & (b ^ (a + b))).lt(0).select(limit_beyond(a), a + b),
            false => a + b.min(!a),
        })
    }

    /// As [`u32::saturating_sub`].
    pub fn saturating_sub(self, other: impl IntoVal<T>) -> Self {
        self.binary(other, |a, b| match a.ty().is_signed() {
            true => ((a ^ b) & (a ^ (a - b))).lt(0).select(limit_beyond(a), a - b),
            false => a - b.min(a),
        })
    }
}

fn rotate_left<'k>(a: Value<'k>, amount: Value<'k>) -> Value<'k> {
    let (bits, mask) = (a.to_bits(), a.ty().bits() - 1);
    (bits << (amount & mask) | bits >> (-amount & mask)).cast(a.ty())
}

/// `MIN` for a negative signed integer, and `MAX` for any other.
fn limit_beyond(a: Value<'_>) -> Value<'_> {
    let sign_bit = a.ty().bits() - 1;
    (a >> sign_bit) ^ ((1u64 << sign_bit) - 1)
}
