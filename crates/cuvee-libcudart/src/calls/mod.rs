//! The calls that are implemented. Each has the contract that `cuda_runtime_api.h` states.

/// Writes calls whose bodies give a `Result`, after what they need first: `start` or `bind`.
macro_rules! calls {
    ($first:ident; $($(#[$doc:meta])* fn $name:ident($($arg:tt: $ty:ty),* $(,)?) $body:block)*) => {$(
        $(#[$doc])*
        pub unsafe extern "C" fn $name<const PER_THREAD: bool>($($arg: $ty),*) -> Status {
            enter(PER_THREAD, &mut || {
                $first()?;
                $body
            })
        }
    )*};
}

/// Writes each call in its two forms, without a stream and with one, which `$action` gets last.
macro_rules! with_and_without_stream {
    ($($plain:ident, $queued:ident($($arg:ident: $ty:ty),* $(,)?) => $action:ident($($value:expr),*);)*) => {
        calls! {
            bind;
            $(
                fn $plain($($arg: $ty),*) { $action($($value,)* None) }
                fn $queued($($arg: $ty,)* stream: CUstream) { $action($($value,)* Some(stream)) }
            )*
        }
    };
}

mod array;
mod array_copy;
mod copy;
mod device;
mod forwarded;
mod function;
mod graph;
mod memory;
mod properties;
mod texture;

pub use crate::status::{cudaGetLastError, cudaPeekAtLastError};
pub use {
    array::*, array_copy::*, copy::*, device::*, forwarded::*, function::*, graph::*, memory::*,
    properties::*, texture::*,
};

use crate::context::{self, bind, start};
use crate::registration;
use crate::status::{Result, Status, record, require};
use crate::symbols::*;
use crate::types::*;
use cuvee_sys::*;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

/// The stream of a call that has one.
type Queue = Option<CUstream>;

fn enter(per_thread: bool, call: &mut dyn FnMut() -> Result) -> Status {
    let before = crate::driver::PER_THREAD.replace(per_thread);
    let outcome = call();
    crate::driver::PER_THREAD.set(before);
    record(outcome)
}

fn valid(condition: bool) -> Result {
    require(condition, cudaErrorInvalidValue)
}

/// A pointer to one C value that the call reads, or null. The program vouches for those it passes.
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T> In<T> {
    fn get(&self) -> Result<T> {
        // SAFETY: a pointer that is not null is live, and a C value may be copied.
        valid(!self.0.is_null()).map(|()| unsafe { self.0.read() })
    }
}

/// The same for a value that the call writes.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    fn set(&self, value: T) -> Result {
        // SAFETY: a pointer that is not null is live.
        valid(!self.0.is_null()).map(|()| unsafe { self.0.write(value) })
    }
}
