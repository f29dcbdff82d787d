//! Compiles CUDA C++ at run time with NVRTC, and links it with nvJitLink.
//!
//! Both libraries are found and loaded on first need (see [`Toolkit`]), and results are kept in a
//! [`Cache`] on disk. Needs the `compile` feature.
//!
//! ```no_run
//! use cuvee::Device;
//! use cuvee::compile::Program;
//!
//! let device = Device::new(0)?;
//! let compiled = Program::new("template <class T> __global__ void twice(T* x) { *x += *x; }")
//!     .instantiate("twice<float>")
//!     .compile(&device)?;
//! let library = compiled.load()?;
//! let twice = library.kernel::<fn(*mut f32)>(compiled.lowered_name("twice<float>")?)?;
//! # Ok::<(), cuvee::Error>(())
//! ```

mod build;
mod cache;
mod clean;
mod compiled;
mod directives;
mod includes;
mod key;
mod link;
mod link_options;
mod nvrtc;
mod program;
mod search;
mod shared_library;
mod toolkit;

pub use cache::Cache;
pub use compiled::Compiled;
pub use cuvee_image::Architecture;
pub use program::Program;
pub use toolkit::Toolkit;

use crate::{Error, ErrorKind};

fn error(kind: ErrorKind, message: String) -> Error {
    Error::new(kind, "compile", message)
}
