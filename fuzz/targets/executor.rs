//! No kernel panics, hangs or touches memory that it was not given.
//!
//! An input is a module, or else the body of a kernel that has registers and memory set up.
#![no_main]

#[path = "../../crates/cuvee-exec/tests/behaviour/sandbox.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../../crates/cuvee-exec/tests/behaviour/support.rs"]
mod support;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let text = if input.contains(".version") { input.into() } else { support::module("", input) };
    // The length picks the launch, so that most mutations keep it.
    sandbox::run_guarded(text.as_bytes(), 0, &mut fastrand::Rng::with_seed(input.len() as u64));
});
