//! What must not compile.
//!
//! Each function has one `either!`: an error code, a misuse, and the nearest thing that is allowed.
//! Cargo compiles the allowed form, and a test in `needs_rustc` compiles the misuse.
#![allow(unexpected_cfgs, unused, clippy::all)]
#![allow(non_local_definitions, clippy::undocumented_unsafe_blocks, reason = "none of it runs")]

#[cfg(not(misuse))]
macro_rules! either {
    ($code:ident, $wrong:expr, $right:expr) => {
        let _ = $right;
    };
}

#[cfg(misuse)]
macro_rules! either {
    ($code:ident, $wrong:expr, $right:expr) => {
        let _ = $wrong;
    };
}

mod borrows;
mod chains;
mod elements;
mod kernels;
mod promises;

type Words = cuvee::DeviceBuffer<u32>;
type PinnedWords = cuvee::PinnedHostBuffer<u32>;
