//! Element types, as other libraries name them.

use bytemuck::Pod;
use std::fmt;

/// An element type that is known at run time. It has the layout and the codes of `DLDataType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct DataType {
    /// The family: one of the constants here, or a later one of DLPack's.
    pub code: u8,
    /// The size of one lane.
    pub bits: u8,
    /// More than 1 for a vector.
    pub lanes: u16,
}

impl DataType {
    /// The code of signed integers.
    pub const INT: u8 = 0;
    /// The code of unsigned integers.
    pub const UINT: u8 = 1;
    /// The code of IEEE floats.
    pub const FLOAT: u8 = 2;
    /// The code of bfloat16.
    pub const BFLOAT: u8 = 4;
    /// The code of complex numbers, whose `bits` count both parts.
    pub const COMPLEX: u8 = 5;
    /// The code of booleans, which take a byte each.
    pub const BOOL: u8 = 6;

    /// One lane of the family `code` that has the size of `T`.
    pub const fn scalar<T>(code: u8) -> Self {
        assert!(size_of::<T>() < 32, "a lane has fewer than 256 bits");
        Self { code, bits: 8 * size_of::<T>() as u8, lanes: 1 }
    }

    /// That of `T`. It does not compile if `T` has another size than it claims.
    pub const fn of<T: Numeric>() -> Self {
        const {
            let Self { bits, lanes, .. } = T::DATA_TYPE;
            assert!(bits as usize * lanes as usize == 8 * size_of::<T>() && size_of::<T>() > 0);
            T::DATA_TYPE
        }
    }
}

/// NumPy's names, such as `float32`.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, bits, lanes } = *self;
        match code {
            Self::INT => write!(f, "int{bits}"),
            Self::UINT => write!(f, "uint{bits}"),
            Self::FLOAT => write!(f, "float{bits}"),
            Self::BFLOAT => write!(f, "bfloat{bits}"),
            Self::COMPLEX => write!(f, "complex{bits}"),
            Self::BOOL => write!(f, "bool"),
            _ => write!(f, "DLPack's type {code} of {bits} bits"),
        }?;
        if lanes == 1 { Ok(()) } else { write!(f, " x {lanes}") }
    }
}

/// An element that other libraries know. Implement it to exchange complex numbers or 8-bit floats.
///
/// ```
/// use cuvee::interop::{DataType, Numeric};
///
/// #[derive(Clone, Copy, cuvee::Pod, cuvee::Zeroable)]
/// #[repr(C)]
/// struct Complex(f32, f32);
///
/// impl Numeric for Complex {
///     const DATA_TYPE: DataType = DataType::scalar::<Self>(DataType::COMPLEX);
/// }
/// assert_eq!(DataType::of::<Complex>().to_string(), "complex64");
/// ```
pub trait Numeric: Pod + Send + Sync {
    /// What they call it.
    const DATA_TYPE: DataType;
}

macro_rules! numeric {
    ($code:ident: $($ty:ty),*) => {$(
        impl Numeric for $ty {
            const DATA_TYPE: DataType = DataType::scalar::<Self>(DataType::$code);
        }
    )*};
}

numeric!(INT: i8, i16, i32, i64, isize);
numeric!(UINT: u8, u16, u32, u64, usize);
numeric!(FLOAT: f32, f64);
#[cfg(feature = "half")]
numeric!(FLOAT: half::f16);
#[cfg(feature = "half")]
numeric!(BFLOAT: half::bf16);
