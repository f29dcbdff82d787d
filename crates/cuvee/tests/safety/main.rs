//! Odd but safe programs, each of which tries to race, dangle, read unwritten memory or lose data.
//!
//! The tests in `needs_rustc` compile programs of their own.

mod auto_traits;
mod forgetting;
mod huge;
mod liars;
mod misuses;
#[cfg(target_os = "linux")]
mod needs_rustc;
mod nothing;
mod peer_faults;
mod resources;
#[allow(unused_imports)]
#[path = "../runtime/support/mod.rs"]
mod support;
mod tearing;
mod unwritten;

type Outcome = cuvee::Result<()>;
