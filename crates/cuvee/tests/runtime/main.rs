//! The runtime's behaviour, through its public API.
//!
//! Words in a test's path say what it cannot run under: `fault` loses the context on purpose,
//! `held` blocks a stream, `cache` needs the caches, and `cpu_only` uses the CPU device's controls.

mod borrowing;
mod buffers;
mod cache;
mod copies;
mod copy_ranges;
mod cpu_only;
mod devices;
mod drivers;
mod faults;
#[cfg(target_os = "linux")]
mod forking;
mod held_streams;
mod launches;
mod libraries;
mod loading;
mod repeats;
mod resources;
mod shortage;
mod streams;
mod support;
mod texture;
mod threads;
mod waste;
