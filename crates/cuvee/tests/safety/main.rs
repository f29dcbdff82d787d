//! Odd but safe programs, each of which tries to race, dangle, read unwritten memory or lose data.
//!
//! A test with `needs_rustc` in its path compiles a program of its own.

mod liars;
mod resources;
#[allow(unused_imports)]
#[path = "../runtime/support/mod.rs"]
mod support;
mod tearing;
mod unwritten;

type Outcome = cuvee::Result<()>;
