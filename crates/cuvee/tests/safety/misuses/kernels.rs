//! Launches of Rust kernels that could race or read another type.

use super::Words;
use cuvee::kernel::prelude::*;
use cuvee::{DeviceBuffer, Stream};

#[kernel]
fn copy(grid: Grid, from: &[u32], to: &mut [u32]) {
    for (i, to) in to.cells(grid) {
        *to = from[i];
    }
}

fn one_buffer_as_input_and_output(on: &Stream, mut words: Words, other: Words) {
    either!(E0502, copy(on, &words, &mut words), copy(on, &other, &mut words));
}

fn a_shared_borrow_as_the_output(on: &Stream, mut words: Words, other: Words) {
    either!(E0277, copy(on, &other, &words), copy(on, &other, &mut words));
}

fn elements_of_another_type(on: &Stream, mut words: Words, other: Words, bytes: DeviceBuffer<u8>) {
    either!(E0271, copy(on, &bytes, &mut words), copy(on, &other, &mut words));
}
