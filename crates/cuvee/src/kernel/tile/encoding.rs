//! The kinds of number that tiles can be multiplied as.

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Target, Type};

use crate::kernel::{Bf16, Number, Val, at_caller};

mod sealed {
    /// How the tensor cores are to read the bits of an element.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Reading {
        /// As its own type.
        Plain,
        Tf32,
        E4m3,
        E5m2,
    }

    pub trait Sealed {
        const READING: Reading;
    }
}

pub(super) use sealed::Reading;

/// A way to read the elements of a product's factors: a [`Factor`], [`Tf32`], [`E4m3`] or [`E5m2`].
pub trait Encoding: sealed::Sealed + Copy + Default + 'static {
    /// The type of an element in memory.
    type Stored: Number;
    /// The type in which products are added up: `i32` for integers, `f64` for `f64`, or else `f32`.
    type Sum: Number;
    /// How many bits of precision a factor has, its leading one included.
    const DIGITS: u32;

    /// The number that a product takes an element for.
    #[track_caller]
    fn decode(element: Val<Self::Stored>) -> Val<Self::Sum> {
        at_caller(|| Val::from_value(Self::READING.decode(element.value())))
    }
}

/// A type that is multiplied as itself: `f32`, `f64`, `i8`, `u8`, `f16` or `bf16`.
pub trait Factor: Number + Encoding<Stored = Self> {}

impl<T: Number + Encoding<Stored = T>> Factor for T {}

/// `f32`s whose last 13 bits are ignored, so that the tensor cores can multiply them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tf32;

/// `u8`s that hold floats with 4 bits of exponent and 3 of fraction. They reach 448, and have NaN but
/// no infinity.
#[doc(alias = "fp8")]
#[derive(Clone, Copy, Debug, Default)]
pub struct E4m3;

/// `u8`s that hold the upper halves of `f16`s. They reach 57,344.
#[doc(alias = "fp8")]
#[derive(Clone, Copy, Debug, Default)]
pub struct E5m2;

macro_rules! encodings {
    ($($name:ty: $reading:ident $stored:ty => $sum:ty, $digits:literal;)*) => {$(
        impl sealed::Sealed for $name {
            const READING: Reading = Reading::$reading;
        }

        impl Encoding for $name {
            type Stored = $stored;
            type Sum = $sum;
            const DIGITS: u32 = $digits;
        }
    )*};
}

encodings! {
    f32: Plain f32 => f32, 24;
    Bf16: Plain Bf16 => f32, 8;
    f64: Plain f64 => f64, 53;
    i8: Plain i8 => i32, 7;
    u8: Plain u8 => i32, 8;
    Tf32: Tf32 f32 => f32, 11;
    E4m3: E4m3 u8 => f32, 4;
    E5m2: E5m2 u8 => f32, 3;
}

#[cfg(feature = "half")]
encodings! {
    half::f16: Plain half::f16 => f32, 11;
    half::bf16: Plain half::bf16 => f32, 8;
}

macro_rules! encoders {
    ($($name:ident),*) => {$(
        impl $name {
            /// The nearest such float. Beyond the greatest finite one, it is that.
            #[track_caller]
            pub fn encode(value: Val<f32>) -> Val<u8> {
                at_caller(|| Val::from_value(Reading::$name.encode(value.value())))
            }
        }
    )*};
}

encoders!(E4m3, E5m2);

impl Reading {
    pub(super) fn of<E: Encoding>() -> Self {
        E::READING
    }

    pub(super) fn is_fp8(self) -> bool {
        matches!(self, Self::E4m3 | Self::E5m2)
    }

    /// What PTX calls elements of this type that are read in this way.
    pub(super) fn name(self, stored: Type) -> String {
        match (self, stored) {
            (Self::Plain, Type::I8) => "s8".into(),
            (Self::Plain, _) => stored.to_string(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    pub(super) fn decode(self, element: Value) -> Value {
        match (self, element.ty()) {
            (Self::Plain, Type::F64) => element,
            (Self::Plain, Type::I8 | Type::U8) => element.cast(Type::I32),
            (Self::Plain, _) => element.cast(Type::F32),
            (Self::Tf32, _) => (element.bitcast(Type::U32) & 0xffff_e000_u32).bitcast(Type::F32),
            _ => {
                let halves = self.to_halves(element.cast(Type::U32) << 8);
                halves.cast(Type::U16).bitcast(Type::F16).cast(Type::F32)
            }
        }
    }

    /// Two `f16`s that equal the 8-bit floats in the upper bytes of a word's halves.
    pub(super) fn to_halves(self, word: Value) -> Value {
        if self == Self::E5m2 {
            return word & 0xff00_ff00_u32;
        }
        let (signs, sizes) = (word & 0x8000_8000_u32, word & 0x7f00_7f00_u32);
        // A NaN has all bits set, so adding one carries into the bit that its exponent lacks.
        let nans = (sizes + 0x0100_0100_u32) & 0x8000_8000_u32;
        // The exponent's bias is less by eight than that of an `f16`, so this multiplies by 256.
        let operands = [signs | (sizes | nans) >> 1, super::word(0x5c00_5c00)];
        let scale = || build::ptx("mul.rn.f16x2 {0}, {1}, {2};", &[Type::U32], &operands)[0];
        // SAFETY: it only computes.
        unsafe { build::trusted(scale) }
    }

    fn encode(self, value: Value) -> Value {
        if build::target() >= Target::Sm90 {
            let text =
                format!("cvt.rn.satfinite.{}x2.f32 {{0}}, {{1}}, {{1}};", self.name(Type::U8));
            // SAFETY: it only computes.
            let pair = unsafe { build::trusted(|| build::ptx(&text, &[Type::F16], &[value])[0]) };
            return pair.bitcast(Type::U16).cast(Type::U8);
        }
        let (fraction_bits, bias, greatest) =
            if self == Self::E4m3 { (3, 7_u32, 448.0) } else { (2, 15, 57344.0) };
        let bits = value.bitcast(Type::U32);
        let size = (bits & 0x7fff_ffff_u32).min(f32::to_bits(greatest));
        // Adding a power of two whose last place is the result's makes the hardware round there.
        let least_exponent = 127 + 1 - bias;
        let exponent = (size >> 23).max(least_exponent);
        let power = (exponent + (23 - fraction_bits)) << 23;
        let units = (size.bitcast(Type::F32) + power.bitcast(Type::F32)).bitcast(Type::U32) - power;
        let code = (((exponent - least_exponent) << fraction_bits) + units) | (bits >> 24) & 0x80;
        value.eq(value).select(code, 0x7f).cast(Type::U8)
    }
}
