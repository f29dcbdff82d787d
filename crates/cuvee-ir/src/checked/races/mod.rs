//! Refuses a kernel in which two threads could reach one element with nothing to order them, unless
//! both only read it or both are atomic.
//!
//! Threads of different blocks are never ordered, so [`ownership`] proves that each element of an
//! output belongs to one block. Within a block, [`simulation`] runs the index arithmetic for all
//! the threads, and compares the accesses that no barrier stands between.

mod bases;
mod conflict;
mod congruence;
mod digits;
mod mirror;
mod ownership;
mod parts;
mod simulation;
mod state;
mod touch;
mod values;
mod written;

pub(super) use ownership::Ownership;
pub(super) use simulation::simulate;
pub(super) use written::demand_zeros_once;
