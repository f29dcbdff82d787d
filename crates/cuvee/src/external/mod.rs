//! Finding and loading the libraries that only some features need.

#[cfg(any(feature = "compile", feature = "nccl"))]
mod roots;
mod shared_library;

#[cfg(any(feature = "compile", feature = "nccl"))]
pub(crate) use roots::installation_roots;
pub(crate) use shared_library::SharedLibrary;
