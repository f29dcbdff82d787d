//! Seeded random programs, with nested control flow and assignment.
//!
//! To try others, build with a range of seeds: `CUVEE_PROGRAMS=100..600 cargo test --test kernel`.

use cuvee::kernel::{Val, device};

use super::assert_agree;

struct Program {
    seed: u64,
    source: &'static str,
    on_host: fn(u32, u32) -> u64,
    on_device: fn(Val<u32>, Val<u32>) -> Val<u64>,
}

// This makes cargo build the test again when the variable changes.
const _: Option<&str> = option_env!("CUVEE_PROGRAMS");

#[test]
#[allow(unused, unused_comparisons, clippy::all)]
fn random_programs_give_what_they_give_as_plain_rust() {
    for Program { seed, source, on_host, on_device } in cuvee_generator::random_programs!() {
        assert_agree(&format!("seed {seed}: {source}"), on_host, on_device);
    }
}
