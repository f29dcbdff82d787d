//! Parses PTX and runs it on the CPU, checking every access.
//!
//! This is the kernel half of cuvee's CPU device. It knows nothing of the driver: the caller says
//! which memory exists ([`Memory`]) and learns what a launch did to it ([`Outcome`]).
//!
//! ```
//! use cuvee_exec::{Launch, Module, Permission, Region, RegionList};
//!
//! let module = Module::parse(
//!     b".version 8.0 .target sm_75 .address_size 64
//!     .entry number(.param .u64 out) {
//!         .reg .b32 %id; .reg .b64 %at;
//!         mov.u32 %id, %tid.x;
//!         ld.param.u64 %at, [out];
//!         mad.wide.u32 %at, %id, 4, %at;
//!         st.global.u32 [%at], %id;
//!     }",
//! )?;
//! let mut out = [0u32; 4];
//! let address = out.as_mut_ptr() as u64;
//! // SAFETY: `out` outlives the launch, and nothing else uses it meanwhile.
//! let memory = unsafe { RegionList::new(vec![Region::new(address, 16, Permission::ReadWrite)]) };
//! let params = address.to_le_bytes();
//! let outcome = module.link(&[]).run(0, &Launch::new([1, 1, 1], [4, 1, 1], &params), &memory);
//! assert!(outcome.fault.is_none());
//! assert_eq!(out, [0, 1, 2, 3]);
//! # Ok::<(), cuvee_exec::ParseError>(())
//! ```

mod check;
mod code;
mod decode;
mod execute;
mod fault;
mod lanes;
mod launch;
pub mod limits;
mod memory;
mod number;
mod parse;
mod program;
mod simd;
mod tensor_map;
mod texture;

pub use check::{ByteSet, Shadow};
pub use execute::{Findings, Heap};
pub use fault::{Fault, FaultKind};
pub use launch::{Footprint, Launch, Outcome, Question};
pub use memory::{Memory, Permission, Region, RegionList};
pub use parse::{Kernel, Module, Param, ParseError, Variable, VariableSpace};
pub use program::Program;
pub use tensor_map::TensorMap;
pub use texture::{AddressMode, Channel, Sampler, Texels, Texture, Textures};
