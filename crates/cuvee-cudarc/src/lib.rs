//! Lets cuvee and cudarc work on each other's memory, so that a program can use cudarc's bindings of
//! cuBLASLt, cuDNN and cuFFT, or move to cuvee a piece at a time.
//!
//! A [`Bridge`] is one stream, as both libraries know it. Each call lends some memory to a closure.
//! The closure's work follows the owner's earlier work and precedes its later work, on any streams,
//! and the host waits for nothing.
//!
//! ```
//! use cudarc::driver::CudaContext;
//! use cuvee::{DeviceBuffer, algorithm::prelude::*};
//! use cuvee_cudarc::Bridge;
//!
//! let theirs = CudaContext::new(0)?.new_stream()?;
//! let bridge = Bridge::new(&theirs)?;
//!
//! // cuvee's algorithms and kernels on cudarc's slices.
//! let (x, mut y) = (theirs.clone_htod(&[3u32, 1, 2])?, theirs.alloc_zeros::<u32>(3)?);
//! bridge.with_cuvee((&x, &mut y), |stream, (x, y)| {
//!     x.iter().map(|x| x * 10).write_to(stream, y)?;
//!     y.sort(stream)
//! })?;
//!
//! // cudarc's calls on cuvee's buffers.
//! let mut z = DeviceBuffer::<u32>::zeroed(bridge.stream(), 3)?;
//! bridge.with_cudarc(&mut z, |mut z| theirs.memcpy_dtod(&y, &mut z))??;
//! assert_eq!(z.to_vec(bridge.stream())?, [10, 20, 30]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bridge;
#[cfg(feature = "cufft")]
mod complex;
mod to_cudarc;
mod to_cuvee;

pub use bridge::Bridge;
#[cfg(feature = "cufft")]
pub use complex::Complex;
pub use to_cudarc::ToCudarc;
pub use to_cuvee::ToCuvee;

/// Calls a macro with the type parameters and field numbers of each tuple of up to eight.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $implement!(A 0, B 1);
        $implement!(A 0, B 1, C 2);
        $implement!(A 0, B 1, C 2, D 3);
        $implement!(A 0, B 1, C 2, D 3, E 4);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}
use for_each_tuple;

mod sealed {
    /// Only this crate can make one, so only it can call or implement the methods that take one.
    pub struct Key;
}
