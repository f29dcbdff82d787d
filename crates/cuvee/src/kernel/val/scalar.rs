use bytemuck::Pod;
use cuvee_ir::Type;
use cuvee_ir::build::{self, Value};

use super::{IntoVal, Symbolic, Traceable, Val, val};

mod sealed {
    pub trait Raw {
        fn to_raw(self) -> u64;
    }
}

/// A number or `bool`: a type that [`Val`] can stand for.
pub trait Scalar: Traceable<Val = Val<Self>> + IntoVal<Self> + sealed::Raw {
    #[doc(hidden)]
    const TYPE: Type;
}

/// An integer or a float.
pub trait Number: Scalar + Pod {
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;
}

/// An integer of up to 64 bits.
pub trait Integer: Number + Ord {
    /// The unsigned integer of the same size.
    type Unsigned: Integer;

    #[doc(hidden)]
    fn to_i128(self) -> i128;
}

/// `f32` and `f64`, and with the `half` feature `f16` and `bf16`.
pub trait Float: Number {
    /// The unsigned integer of the same size.
    type Bits: Integer;

    /// Infinity.
    const INFINITY: Self;
    /// Minus infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The distance from one to the next greater value.
    const EPSILON: Self;
}

// SAFETY: a scalar has one field, and this has one leaf of the same type.
unsafe impl<T: Scalar> Symbolic for Val<T> {
    type Host = T;

    fn from_leaves(next: &mut dyn FnMut(Type) -> Value) -> Self {
        Self::from_value(next(T::TYPE))
    }

    fn for_each_leaf(self, visit: &mut dyn FnMut(Value)) {
        visit(self.value);
    }
}

macro_rules! scalar {
    ($host:ty, $ty:ident, $to_raw:expr, $from_raw:expr) => {
        impl sealed::Raw for $host {
            fn to_raw(self) -> u64 {
                $to_raw(self)
            }
        }

        impl Scalar for $host {
            const TYPE: Type = Type::$ty;
        }

        // SAFETY: the one field is the whole value.
        unsafe impl Traceable for $host {
            type Val = Val<Self>;

            fn from_fields(next: &mut dyn FnMut(Type) -> u64) -> Self {
                $from_raw(next(Self::TYPE))
            }

            fn for_each_field(self, visit: &mut dyn FnMut(Type, u64)) {
                visit(Self::TYPE, sealed::Raw::to_raw(self));
            }
        }

        impl IntoVal<$host> for $host {
            #[inline]
            #[track_caller]
            fn into_val(self) -> Val<Self> {
                Val::from_value(build::host_value(Type::$ty, sealed::Raw::to_raw(self)))
            }
        }

        const _: () = assert!(size_of::<$host>() == Type::$ty.bytes() as usize);
    };
}

macro_rules! number {
    ($host:ty, $zero:expr, $one:expr) => {
        super::operators::on_the_left!($host: Add add, Sub sub, Mul mul, Div div, Rem rem);

        impl Number for $host {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
        }
    };
}

macro_rules! integers {
    ($($host:ty: $ty:ident $unsigned:ty),*) => {$(
        scalar!($host, $ty, |value| value as u64, |raw| raw as Self);
        number!($host, 0, 1);
        super::operators::on_the_left!($host: BitAnd bitand, BitOr bitor, BitXor bitxor);
        super::operators::shifts_of_host!($host);

        impl Integer for $host {
            type Unsigned = $unsigned;

            fn to_i128(self) -> i128 {
                self as i128
            }
        }
    )*};
}

macro_rules! floats {
    ($zero:expr, $one:expr; $($host:ty: $ty:ident $bits:ty),*) => {$(
        scalar!($host, $ty, |value: Self| value.to_bits().into(), |raw| Self::from_bits(raw as _));
        number!($host, $zero, $one);

        impl Float for $host {
            type Bits = $bits;

            const INFINITY: Self = Self::INFINITY;
            const NEG_INFINITY: Self = Self::NEG_INFINITY;
            const NAN: Self = Self::NAN;
            const EPSILON: Self = Self::EPSILON;
        }
    )*};
}

/// A `bf16` for the library's own kernels, which cannot count on the feature `half`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub(crate) struct Bf16(u16);

// SAFETY: it is a `u16`.
unsafe impl bytemuck::Zeroable for Bf16 {}
// SAFETY: as above.
unsafe impl Pod for Bf16 {}

impl Number for Bf16 {
    const ZERO: Self = Self(0);
    const ONE: Self = Self(0x3f80);
    const MIN: Self = Self(0xff7f);
    const MAX: Self = Self(0x7f7f);
}

scalar!(Bf16, BF16, |value: Self| value.0.into(), |raw| Self(raw as u16));
scalar!(bool, Bool, u64::from, |raw| raw != 0);
super::operators::on_the_left!(bool: BitAnd bitand, BitOr bitor, BitXor bitxor);
integers!(u8: U8 u8, u16: U16 u16, u32: U32 u32, u64: U64 u64, usize: U64 usize);
integers!(i8: I8 u8, i16: I16 u16, i32: I32 u32, i64: I64 u64, isize: I64 usize);
floats!(0.0, 1.0; f32: F32 u32, f64: F64 u64);
#[cfg(feature = "half")]
floats!(Self::ZERO, Self::ONE; half::f16: F16 u16, half::bf16: BF16 u16);
