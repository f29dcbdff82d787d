//! Tiles, and what is built on them. Each test runs through every instruction set that the device has.

#[path = "../../examples/attention.rs"]
#[allow(dead_code)]
mod attention_example;
#[path = "../kernel/fixtures.rs"]
#[allow(dead_code)]
mod fixtures;

mod assembly;
mod attention;
mod control;
mod encodings;
mod matmul;
mod operations;
mod refusals;
mod vectors;

use cuvee::Stream;
use cuvee::kernel::{LaunchOptions, Target};

/// The stream, once for each instruction path.
fn paths(stream: &Stream) -> [LaunchOptions<'_>; 3] {
    [Target::Sm90a, Target::Sm80, Target::Sm75].map(|it| LaunchOptions::new(stream).at_most(it))
}
