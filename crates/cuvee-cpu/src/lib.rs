//! A CUDA driver that runs and checks GPU programs on the CPU.
//!
//! It answers the driver's entry points as NVIDIA's driver does, errors included. Streams are
//! really asynchronous, and kernels run from their PTX. It reports what a GPU lets pass: stray
//! accesses, and conflicting accesses that no stream or event orders. Tests steer it through
//! [`control`].
//!
//! ```
//! let driver = cuvee_cpu::table();
//! let mut devices = 0;
//! // SAFETY: the output is live.
//! unsafe {
//!     assert_eq!((driver.cuInit)(0), 0);
//!     assert_eq!((driver.cuDeviceGetCount)(&mut devices), 0);
//! }
//! assert_eq!(devices, 1);
//! ```

mod api;
mod argument;
mod check;
mod config;
pub mod control;
mod driver;
#[doc(hidden)]
pub mod entry;
#[doc(hidden)]
pub mod journal;
mod status;

pub use entry::get_proc_address;

/// The CPU device's entry points.
pub fn table() -> cuvee_sys::Table {
    // SAFETY: it keeps `cuGetProcAddress_v2`'s contract, and its functions are part of the program.
    unsafe { cuvee_sys::Table::resolve(get_proc_address) }
}
