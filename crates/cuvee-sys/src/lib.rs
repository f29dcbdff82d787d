//! Types and entry points of the CUDA driver, loaded at run time.
//!
//! It builds with no toolkit. Status codes are integers, so a newer driver's codes are harmless,
//! and one binary serves every driver from CUDA 12.0 up: see [`Table`].
#![allow(non_snake_case)]

mod checker;
mod entry_points;
mod export;
mod load;
mod table;
#[allow(missing_docs, non_camel_case_types, non_upper_case_globals, unsafe_op_in_unsafe_fn)]
#[allow(clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod types;

pub use checker::DeclaredUse;
pub use load::{DRIVER_LIBRARY, LoadError, load};
pub use table::{GetProcAddress, Table, version_needed};
pub use types::*;
