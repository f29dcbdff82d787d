use cuvee_ptx::{Type, Value};

use super::{Integer, IntoVal, Val};

/// Each method does what the integer's own method of that name does.
#[allow(missing_docs, reason = "std documents them")]
impl<T: Integer> Val<T> {
    pub fn count_ones(self) -> Val<u32> {
        self.unary(|a| a.count_ones())
    }

    pub fn leading_zeros(self) -> Val<u32> {
        self.unary(|a| a.leading_zeros())
    }

    pub fn trailing_zeros(self) -> Val<u32> {
        self.unary(|a| a.trailing_zeros())
    }

    pub fn reverse_bits(self) -> Self {
        self.unary(|a| a.reverse_bits())
    }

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

    pub fn rotate_left(self, amount: impl IntoVal<u32>) -> Self {
        self.binary(amount, rotate_left)
    }

    pub fn rotate_right(self, amount: impl IntoVal<u32>) -> Self {
        self.binary(amount, |a, amount| rotate_left(a, -amount))
    }

    pub fn saturating_add(self, other: impl IntoVal<T>) -> Self {
        self.binary(other, |a, b| match a.ty().is_signed() {
            true => ((a ^ (a + b)) & (b ^ (a + b))).lt(0).select(limit_beyond(a), a + b),
            false => a + b.min(!a),
        })
    }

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
