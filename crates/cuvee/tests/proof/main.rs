//! Attempts to break the safety promise: random programs, injected failures and long runs.

mod contention;
mod history;
#[allow(dead_code)]
#[path = "../loom/mock.rs"]
mod mock;
mod model;
mod soak;
#[path = "../runtime/support/mod.rs"]
#[allow(unused_imports)]
mod support;
mod sweep;
mod watchdog;

// The ordering core is private, so its source is compiled here too.
#[allow(dead_code, unused_imports)]
#[path = "../../src/ordering/mod.rs"]
mod ordering;
#[allow(dead_code, unused_imports)]
#[path = "../../src/sync.rs"]
mod sync;

use cuvee::{Error, Result};

/// A number from the environment.
fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} must be a number"));
    std::env::var(name).map_or(default, parse)
}
