//! What an array can hold.

use crate::{Pod, sys};

/// One, two or four channels of an integer of up to 32 bits, `f32`, or with the `half` feature `f16`.
pub trait Texel: sealed::Format + Pod + Send + Sync {
    /// What a texture of it gives: itself, with `f32` for `f16`.
    type Sampled: Texel;
}

/// A texel of 8-bit or 16-bit integers, which a texture can also give as floats.
pub trait NarrowTexel: Texel {
    /// As many `f32`s.
    type Normalized: Texel;
}

pub(super) mod sealed {
    pub trait Format {
        const FORMAT: crate::sys::CUarray_format;
        const CHANNELS: u32;
        const IS_FLOAT: bool;
    }
}

macro_rules! texels {
    ($($channel:ty: $format:ident, $is_float:literal => $sampled:ty $(, $normalized:ty)?;)*) => {$(
        texels!(@one $channel, 1, $format, $is_float => $sampled $(, $normalized)?);
        texels!(@one [$channel; 2], 2, $format, $is_float => [$sampled; 2] $(, [$normalized; 2])?);
        texels!(@one [$channel; 4], 4, $format, $is_float => [$sampled; 4] $(, [$normalized; 4])?);
    )*};
    (@one $texel:ty, $channels:literal, $format:ident, $is_float:literal
        => $sampled:ty $(, $normalized:ty)?) => {
        impl sealed::Format for $texel {
            const FORMAT: sys::CUarray_format = sys::$format;
            const CHANNELS: u32 = $channels;
            const IS_FLOAT: bool = $is_float;
        }

        impl Texel for $texel {
            type Sampled = $sampled;
        }

        $(impl NarrowTexel for $texel {
            type Normalized = $normalized;
        })?
    };
}

texels! {
    u8: CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT8, false => u8, f32;
    i8: CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT8, false => i8, f32;
    u16: CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT16, false => u16, f32;
    i16: CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT16, false => i16, f32;
    u32: CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT32, false => u32;
    i32: CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT32, false => i32;
    f32: CUarray_format_enum_CU_AD_FORMAT_FLOAT, true => f32;
}
#[cfg(feature = "half")]
texels! {
    half::f16: CUarray_format_enum_CU_AD_FORMAT_HALF, true => f32;
}
