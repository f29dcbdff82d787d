//! Kernels in safe Rust.

mod atomics;
mod collectives;
mod driver_calls;
#[allow(dead_code)]
mod fixtures;

mod in_place;
mod language;
mod launches;
mod loopholes;
#[path = "../runtime/support/process.rs"]
#[allow(dead_code)]
mod process;
mod refusals;
mod teams;
mod textbook;
mod views;
