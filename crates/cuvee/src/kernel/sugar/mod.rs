//! What the expansions of the macros call. None of it is meant to be called by hand.
//!
//! A macro sees no types. Where the meaning of code depends on one, the expansion calls a method
//! that several types here have, and Rust's method lookup picks the one that applies.

mod compare;
mod gate;
mod memory;
mod passes;
mod print;
mod probe;
mod registers;

pub use compare::{Equal, Ordered};
pub use cuvee_ir::build::is_reachable;
pub use cuvee_macros::closure;
pub use gate::Gate;
pub use memory::{Entry, Pending, Table};
pub use passes::{OnDevice, OnHost};
pub use print::{Printer, Style};
pub use probe::{Fit, Probe};

pub use super::control::{Branch, Carrier, Forever, Join, Steps};
pub use super::{IntoVal, Val};

use cuvee_ir::build;

use super::Symbolic;

/// The traits whose methods a body can call. Importing them hides no name of the user's.
pub mod methods {
    pub use super::gate::{Keep as _, Lend as _};
    pub use super::memory::{Memory as _, Table as _, Writable as _};
    pub use super::registers::{Referent as _, Registers as _};
    pub use crate::kernel::Sequence as _;
}

/// Lets the closure of an algorithm use Rust's own `if`, `match`, loops, comparisons and `as`.
///
/// It means what the body of a [`kernel`](macro@crate::kernel::kernel) means. The numbers that it
/// captures are parameters of the algorithm's kernel, so changing them compiles nothing.
///
/// ```
/// # use cuvee::{Device, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let collatz = range(1u64..8).map(on_device!(|mut n| {
///     let mut steps = 0u32;
///     while n != 1 {
///         n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
///         steps += 1;
///     }
///     steps
/// }));
/// assert_eq!(collatz.collect(&stream)?.to_vec(&stream)?, [0, 1, 7, 2, 5, 8, 16]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __on_device {
    ($($closure:tt)*) => {
        $crate::kernel::sugar::closure!($crate; $($closure)*)
    };
}

/// Runs the body of an `on_device!` closure, which runs once and so must not change what it captures.
pub fn unchanging<R>(body: impl Fn() -> R) -> R {
    body()
}

/// What a variable holds before its first assignment.
#[track_caller]
pub fn unassigned<V: Symbolic>() -> V {
    let line = build::here();
    build::at_line(line, || V::from_leaves(&mut |ty| build::from_bits(ty, 0)))
}

/// Stands for the result of a function that no thread leaves.
#[track_caller]
pub fn endless<R>() -> R {
    panic!("this function or closure gives a value, but loops without end on the device")
}

/// Gives the type on which rustc checks that a `match` is exhaustive. It is never called.
pub fn host_of<V: Symbolic>(_: V) -> V::Host {
    unreachable!("a value on the device is not known to the host")
}

/// Where `condition` does not hold, the launch fails with this message. The thread goes on.
#[track_caller]
pub fn assert(condition: Val<bool>, message: &str) {
    if condition.known() != Some(true) {
        build::assert(condition.value(), message);
    }
}
