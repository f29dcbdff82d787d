//! The checks that span operations. Those inside a kernel are the executor's.

mod bounds;
mod clock;
pub mod exemption;
mod history;

pub use bounds::{Bounds, Place};
pub use clock::{Clock, Stamp, Timelines};
pub use history::{Access, History, race_report};
