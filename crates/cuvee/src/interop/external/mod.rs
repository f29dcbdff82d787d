//! Memory and semaphores that Vulkan, wgpu, OpenGL or Direct3D has exported.
//!
//! [`import_buffer`] gives the other API's memory as an ordinary buffer, so kernels write it with no
//! copy. A [`Semaphore`] hands it back and forth on the GPU, and the host waits for neither side.
//!
//! ```no_run
//! use cuvee::interop::external::{Exported, OsHandle, Semaphore, import_buffer};
//! use cuvee::{Stream, algorithm::prelude::*};
//!
//! fn draw(stream: &Stream, memory: OsHandle, timeline: OsHandle) -> cuvee::Result<()> {
//!     let exported = Exported { handle: memory, bytes: 1 << 20, is_dedicated: true };
//!     // SAFETY: Vulkan has exported both from this GPU, and the semaphore orders its uses.
//!     let (mut pixels, frames) = unsafe {
//!         let pixels = import_buffer::<u32>(stream.device(), exported, 0..1 << 20)?;
//!         (pixels, Semaphore::import_timeline(stream.device(), timeline)?)
//!     };
//!     for frame in 0..60 {
//!         frames.acquire(stream, 2 * frame, &mut pixels)?;
//!         pixels.fill(stream, 0xff00_0000 + frame as u32)?;
//!         // Vulkan waits for this value, and signals the next.
//!         frames.publish(stream, 2 * frame + 1, &mut pixels)?;
//!     }
//!     Ok(())
//! }
//! ```

mod handle;
mod memory;
mod semaphore;

pub use handle::OsHandle;
pub use memory::{Exported, import_buffer};
pub use semaphore::Semaphore;
