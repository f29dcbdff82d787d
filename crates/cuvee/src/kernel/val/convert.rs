//! The conversions that Rust's numbers have by name, beside `as`.

use super::Val;

/// Implements `From` for the conversions that lose nothing.
macro_rules! widenings {
    ($($from:ty => $($to:ty),*;)*) => {$($(
        impl From<Val<$from>> for Val<$to> {
            #[track_caller]
            fn from(value: Val<$from>) -> Self {
                value.cast()
            }
        }
    )*)*};
}

widenings! {
    bool => u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64;
    u8 => u16, u32, u64, usize, i16, i32, i64, isize, f32, f64;
    u16 => u32, u64, usize, i32, i64, f32, f64;
    u32 => u64, i64, f64;
    i8 => i16, i32, i64, isize, f32, f64;
    i16 => i32, i64, isize, f32, f64;
    i32 => i64, f64;
    f32 => f64;
}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($half:ty),*) => {$(
        widenings!($half => f32, f64;);

        impl Val<$half> {
            /// The nearest value.
            #[track_caller]
            pub fn from_f32(value: impl super::IntoVal<f32>) -> Self {
                value.into_val().cast()
            }

            /// The same value.
            #[track_caller]
            pub fn to_f32(self) -> Val<f32> {
                self.cast()
            }
        }
    )*};
}

#[cfg(feature = "half")]
halves!(half::f16, half::bf16);
