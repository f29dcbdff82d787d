//! Turns keys of every type into unsigned integers that have the same order.

use crate::kernel::raw::{Address, Type, Value};

/// A digit is a byte of a key.
pub(super) const DIGIT_BITS: u32 = 8;
pub(super) const RADIX: u32 = 1 << DIGIT_BITS;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Order {
    Ascending,
    Descending,
}

/// How the keys in memory become the *codes* that the kernels sort from least to greatest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Encoding {
    pub ty: Type,
    pub order: Order,
}

impl Encoding {
    pub const INDEX: Self = Self { ty: Type::U64, order: Order::Ascending };

    /// That of keys which are codes already.
    pub fn of_codes(self) -> Self {
        Self { ty: Type::unsigned(self.bytes()), order: Order::Ascending }
    }

    /// The size of a key, which is also the number of its digits.
    pub fn bytes(self) -> u32 {
        self.ty.bytes()
    }

    /// The type of a code. That of a narrow key is extended by zeros.
    pub fn code(self) -> Type {
        Type::unsigned(self.bytes().max(4))
    }

    pub fn greatest_code(self) -> u64 {
        u64::MAX >> (64 - self.ty.bits())
    }

    pub fn load(self, from: Address) -> Value {
        self.encode(self.load_bits(from))
    }

    pub fn store(self, to: Address, code: Value) {
        self.store_bits(to, self.decode(code));
    }

    /// Reads as many bytes as a key has, unchanged.
    pub fn load_bits(self, from: Address) -> Value {
        from.load(Type::unsigned(self.bytes())).cast(self.code())
    }

    pub fn store_bits(self, to: Address, bits: Value) {
        to.store(bits.cast(Type::unsigned(self.bytes())));
    }

    pub fn decode(self, code: Value) -> Value {
        self.flip_negative(self.flip_always(code))
    }

    pub fn encode(self, bits: Value) -> Value {
        self.flip_always(self.flip_negative(bits))
    }

    /// Reverses the magnitudes of negative floats, after which they order as signed integers.
    fn flip_negative(self, bits: Value) -> Value {
        if !self.ty.is_float() {
            return bits;
        }
        let sign = bits >> (self.ty.bits() - 1);
        bits ^ (-sign & (self.greatest_code() >> 1))
    }

    fn flip_always(self, bits: Value) -> Value {
        let has_sign = self.ty.is_signed() || self.ty.is_float();
        let sign = u64::from(has_sign) << (self.ty.bits() - 1);
        bits ^ if self.order == Order::Descending { sign ^ self.greatest_code() } else { sign }
    }
}

/// An unsigned integer that orders as `Ord` or `total_cmp` orders `key`.
pub(crate) fn ordered_bits(key: Value) -> Value {
    let encoding = Encoding { ty: key.ty(), order: Order::Ascending };
    encoding.encode(key.to_bits().cast(encoding.code()))
}

/// The number of type `ty` that has these [`ordered_bits`].
pub(crate) fn from_ordered_bits(bits: Value, ty: Type) -> Value {
    let encoding = Encoding { ty, order: Order::Ascending };
    encoding.decode(bits.cast(encoding.code())).cast(Type::unsigned(ty.bytes())).bitcast(ty)
}

/// Byte number `place` of a code, as a `U32`.
pub(super) fn digit(code: Value, place: Value) -> Value {
    match code.ty() {
        Type::U64 => {
            let [low, high] = code.split();
            low.permute_bytes(high, place) & (RADIX - 1)
        }
        _ => code.permute_bytes(0, place + 0x4440),
    }
}
