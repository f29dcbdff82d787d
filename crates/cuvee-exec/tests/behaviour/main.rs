//! The parser, the checks and the scheduler, on small kernels.

mod asynchronous;
mod barriers;
mod builtins;
mod byte_set;
mod children;
mod fuzz;
mod global_races;
mod launches;
mod memory;
mod parsing;
mod races;
mod sandbox;
mod support;
mod textures;
