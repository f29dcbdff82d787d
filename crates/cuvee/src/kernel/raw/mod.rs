//! Kernels that nothing checks, recorded from the instructions of the IR.
//!
//! The library's own [algorithms](crate::algorithm) are written this way. [`parameters!`] declares
//! what a kernel takes, [`build`] records its body, and [`Kernel`] caches and launches it.
//!
//! ```
//! use cuvee::kernel::raw::{Kernel, Type, Write, build, parameters};
//! use cuvee::{Device, DeviceBuffer};
//!
//! parameters!(Scale from ScaleArguments { words: Write, factor: u32 });
//!
//! let stream = Device::new(0)?.new_stream()?;
//! let scale = Kernel::load(stream.device(), &(), "scale", |Scale { words, factor }| {
//!     build::most_threads(3);
//!     let word = words.index(build::thread_index(), 4);
//!     word.store(word.load(Type::U32) * factor);
//! })?;
//!
//! let mut x = DeviceBuffer::from_slice(&stream, &[1u32, 2, 3])?;
//! let arguments = ScaleArguments { words: x.untyped_mut(), factor: 10 };
//! // SAFETY: there is a word for each thread.
//! unsafe { scale.launch(&stream, scale.blocks(1), arguments) }?;
//! assert_eq!(x.to_vec(&stream)?, [10, 20, 30]);
//! # Ok::<(), cuvee::Error>(())
//! ```

mod launcher;
mod parameter;
mod status;

pub use cuvee_ir::build::{Address, Operand, Value, Variable};
pub use cuvee_ir::*;
pub use launcher::Kernel;
pub use parameter::{Bytes, Layout, List, Overwrite, Packer, Parameter, Read, Write};
pub use status::write_status;

pub use super::cache::{Loaded, load, target_of};
#[doc(inline)]
pub use crate::__raw_parameters as parameters;
