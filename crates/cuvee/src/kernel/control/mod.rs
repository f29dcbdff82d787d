//! Branches and loops on the device. The macros turn Rust's own into these.

mod adaptors;
mod carry;
mod join;
mod sequence;
mod steps;

pub use adaptors::{Enumerate, Filter, Map};
pub use carry::{Carrier, Carry};
pub use join::{Branch, Join};
pub use sequence::{Forever, Loops, Repeat, Sequence};
pub use steps::{Reversed, Steps};
