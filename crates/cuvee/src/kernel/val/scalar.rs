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
pub trait Number: Scalar + Pod {}

/// An integer of up to 64 bits.
pub trait Integer: Number + Ord {
    #[doc(hidden)]
    fn to_i128(self) -> i128;
}

/// `f32` and `f64`, and with the `half` feature `f16` and `bf16`.
pub trait Float: Number {}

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

macro_rules! integers {
    ($($host:ty: $ty:ident),*) => {$(
        scalar!($host, $ty, |value| value as u64, |raw| raw as Self);
        super::operators::on_the_left!($host: Add add, Sub sub, Mul mul, Div div, Rem rem);
        super::operators::on_the_left!($host: BitAnd bitand, BitOr bitor, BitXor bitxor);
        impl Number for $host {}
        impl Integer for $host {
            fn to_i128(self) -> i128 {
                self as i128
            }
        }
    )*};
}

macro_rules! floats {
    ($($host:ty: $ty:ident),*) => {$(
        scalar!($host, $ty, |value: Self| value.to_bits().into(), |raw| Self::from_bits(raw as _));
        super::operators::on_the_left!($host: Add add, Sub sub, Mul mul, Div div, Rem rem);
        impl Number for $host {}
        impl Float for $host {}
    )*};
}

scalar!(bool, Bool, u64::from, |raw| raw != 0);
integers!(u8: U8, u16: U16, u32: U32, u64: U64, usize: U64);
integers!(i8: I8, i16: I16, i32: I32, i64: I64, isize: I64);
floats!(f32: F32, f64: F64);
#[cfg(feature = "half")]
floats!(half::f16: F16, half::bf16: BF16);
