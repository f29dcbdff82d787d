//! Records a [`Function`] from Rust code.
//!
//! A [`Session`] makes a function the one that this thread is recording. Each [`Value`] is a result
//! in it that knows its [`Type`](crate::Type), and Rust's operators on values append instructions.
//! Rust's own `for` and `if` run while the function is recorded, so they unroll and specialise;
//! [`if_then`], [`repeat`] and their kin branch on the device.
//!
//! ```
//! use cuvee_ir::{Target, Type, build};
//!
//! let saxpy = build::function("saxpy", Target::Sm90, || {
//!     let a = build::parameter(Type::F32);
//!     let (x, y) = (build::pointer_parameter(), build::pointer_parameter());
//!     let i = build::block_index() * build::block_size() + build::thread_index();
//!     build::if_then(i.lt(build::parameter(Type::U32)), || {
//!         let (x, y) = (x.index(i, 4), y.index(i, 4));
//!         y.store(a.mul_add(x.load(Type::F32), y.load(Type::F32)));
//!     });
//! });
//! assert_eq!(saxpy.unwrap().parameters().len(), 4);
//! ```
//!
//! # Panics
//!
//! Everything here panics if the thread is recording nothing. Operands of the wrong type are a bug
//! in the caller, and panic at the line that combined them.

mod address;
mod arithmetic;
mod array;
mod builder;
pub mod bytes;
mod control;
mod fold;
mod host_values;
mod region;
mod session;
mod signature;
mod threads;
mod value;

pub use address::{Address, constant_table, dynamic_shared, local, shared};
pub use address::{reserve_shared, reserved_shared_bytes};
pub use array::{Array, Place, assert, check, print, request_blocks};
pub(crate) use builder::{Builder, with};
pub use builder::{at_line, external, here, position, ptx, refuse, target, trusted};
pub use control::{Loop, for_range, if_else, if_then, jump_if, repeat, return_if, while_loop};
pub use host_values::{host_value, pass_host_values};
pub use region::{
    Label, Variable, begin_block, begin_if, begin_loop, end, is_reachable, set_unroll,
};
pub use region::{depth, forget_variables_from, is_in_loop, jump, jump_with, outermost};
pub use session::{Session, function, start_afresh};
pub use signature::{StructParameter, next_field, parameter, pointer_parameter, struct_parameter};
pub use signature::{exact_threads, launch_bounds, most_threads, resident_blocks};
pub use threads::*;
pub use value::{Operand, Value, constant, from_bits};

#[cfg(doc)]
use crate::Function;
