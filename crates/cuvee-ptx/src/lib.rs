//! Writes a kernel of `cuvee-ir` as PTX, with [`emit`]. It knows no driver: the result is text.

#![forbid(unsafe_code)]

mod emit;

pub use emit::emit;
