//! Compiling CUDA C++ at run time. Run with `--features compile -- --include-ignored`.

mod cache;
mod diagnostics;
mod kernels;
mod link_options;
#[path = "../runtime/support/mod.rs"]
#[allow(unused_imports)]
mod support;

use cuvee::compile::{Compiled, Program};
use cuvee::{DeviceBuffer, Launch};

/// A program that leaves the user's own cache alone.
fn uncached(source: &str) -> Program {
    Program::new(source).cache(None)
}

/// Runs `void kernel(int*)` on one block of 64 threads, with 0..64 as its data.
fn run(compiled: &Compiled, kernel: &str) -> Vec<i32> {
    let stream = support::stream();
    let mut data = DeviceBuffer::from_slice(&stream, &Vec::from_iter(0..64)).unwrap();
    let kernel = compiled.load().unwrap().kernel::<fn(*mut i32)>(kernel).unwrap();
    // SAFETY: each kernel of these tests touches at most one element for each thread.
    unsafe { kernel.launch(&stream, Launch::new(1, 64), (&mut data,)) }.unwrap();
    data.to_vec(&stream).unwrap()
}

fn compile(program: &Program) -> Compiled {
    program.compile(&support::device()).unwrap()
}
