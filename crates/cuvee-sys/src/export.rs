//! Exporting every symbol of one of NVIDIA's libraries, for the libraries that stand in for them.

/// Exports each listed symbol, and the variant for the per-thread default stream that follows it.
///
/// A symbol leads to the function of its name in `crate::calls`, whose one generic parameter says
/// which variant was called. Where there is none, it leads to a stub that gives its name to
/// `crate::missing`. So a call is implemented by writing it, and the list never changes for that.
/// The list has no signatures: a symbol only jumps, which leaves any arguments where they are.
///
/// `SYMBOLS` holds each name with the addresses of its two variants.
#[doc(hidden)]
#[allow(clippy::crate_in_macro_def, reason = "it means the crate that exports")]
#[macro_export]
macro_rules! export_symbols {
    ($($symbol:ident $($per_thread:ident)?;)*) => {
        $(
            #[allow(dead_code, reason = "a function in `calls` may hide it")]
            extern "C" fn $symbol<const PER_THREAD: bool>() -> u32 {
                crate::missing(concat!(stringify!($symbol), "\0"))
            }
        )*

        #[allow(dead_code)]
        pub(crate) const SYMBOLS: &[(&str, [*const (); 2])] = {
            // In this block the implemented functions hide the stubs.
            use crate::calls::*;
            $(
                $crate::export_symbols!(@jump $symbol, $symbol::<false>);
                $($crate::export_symbols!(@jump $per_thread, $symbol::<true>);)?
            )*
            &[$((
                stringify!($symbol),
                [$symbol::<false> as _, $symbol::<{ !stringify!($($per_thread)?).is_empty() }> as _],
            ),)*]
        };
    };
    (@jump $symbol:ident, $target:path) => {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        const _: () = {
            #[unsafe(naked)]
            #[unsafe(export_name = stringify!($symbol))]
            extern "C" fn jump() {
                #[cfg(target_arch = "x86_64")]
                core::arch::naked_asm!("jmp {}", sym $target);
                #[cfg(target_arch = "aarch64")]
                core::arch::naked_asm!("b {}", sym $target);
            }
        };
    };
}
