//! Checks PTX, cubin and fatbin images before the CUDA driver sees them.
//!
//! The driver takes an image as a bare pointer and trusts the offsets inside it, so a file that was
//! cut short makes it read past the end. An [`Image`] is a copy that has been checked against its
//! length. This crate needs no driver and no GPU.
//!
//! ```
//! use cuvee_image::{Image, Kind};
//!
//! let image = Image::new(b".version 7.0\n.target sm_75\n.address_size 64\n")?;
//! assert_eq!(image.kind(), Kind::Ptx);
//! assert_eq!(image.targets()[0].to_string(), "PTX 7.0 for sm_75");
//! # Ok::<(), cuvee_image::ImageError>(())
//! ```

#[cfg(feature = "extract")]
mod carried;
mod cubin;
mod error;
#[cfg(feature = "extract")]
mod extract;
mod fatbin;
mod image;
#[cfg(feature = "extract")]
mod link;
#[cfg(feature = "extract")]
pub mod listing;
mod pointer;
mod ptx;
mod reader;
mod target;

#[cfg(feature = "extract")]
pub use carried::attach_ptx;
pub use error::ImageError;
pub use image::{Image, Kind, MAX_IMAGE_BYTES};
#[cfg(feature = "extract")]
pub use link::Linker;
pub use pointer::bytes_at;
pub use target::{Architecture, Code, Target};
