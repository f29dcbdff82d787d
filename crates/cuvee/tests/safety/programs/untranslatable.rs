//! Kernels that must not compile. Each comment gives words of the error on its line.
#![allow(unused)]

use cuvee::kernel::prelude::*;

#[kernel]
fn result(x: &[u32]) -> u32 {} // returns nothing

#[kernel(blocks = 4)] // expected `threads`
fn option() {}

#[kernel]
fn panics(x: u32) {
    panic!("no"); // cannot stop the device
}

#[kernel]
fn pops(x: u32) {
    while let Some(item) = [x].iter().next() {} // `while let` cannot run on the device
}

#[device]
fn questions(x: Option<u32>) -> Option<u32> {
    Some(x?) // `?` cannot run on the device
}

#[kernel]
fn writes_an_input(x: &[u32]) {
    x[0] = 1; // cannot be assigned to
}

#[kernel]
fn changes_the_host(x: u32) {
    let mut name = String::new();
    if x > 0 {
        name.push('x'); // lives on the host
    }
}

#[kernel]
fn indexes_by_a_float(x: &mut [u32], at: f32) {
    x[at] = 1; // trait
}

#[kernel]
fn misses_a_case(x: u8) {
    match x { // non-exhaustive patterns
        0..=100 => {}
    }
}

#[kernel]
fn unrolls_a_branch(x: u32) {
    #[unroll] // applies to a loop
    if x > 0 {}
}
