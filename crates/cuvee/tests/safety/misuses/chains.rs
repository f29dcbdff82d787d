//! Algorithms that could not be right.

use super::Words;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Stream};

#[derive(Clone, Copy)]
#[repr(C)]
struct Pair {
    low: u32,
    high: u32,
}

// SAFETY: it is two integers with no gap.
unsafe impl cuvee::Zeroable for Pair {}
// SAFETY: as above.
unsafe impl cuvee::Pod for Pair {}

// `traceable!` must not take this for the standard one.
macro_rules! assert {
    ($($anything:tt)*) => {};
}

fn writing_the_input(on: &Stream, mut words: Words, mut other: Words) {
    either!(
        E0502,
        words.iter().rev().write_to(on, &mut words),
        words.iter().rev().write_to(on, &mut other)
    );
}

fn writing_a_table(on: &Stream, mut words: Words, mut other: Words) {
    let gathered = range(0..1).gather(&words);
    either!(E0502, gathered.write_to(on, &mut words), gathered.write_to(on, &mut other));
}

fn an_output_of_another_type(
    on: &Stream,
    words: &Words,
    mut bytes: DeviceBuffer<u8>,
    mut out: Words,
) {
    either!(E0277, words.iter().write_to(on, &mut bytes), words.iter().write_to(on, &mut out));
}

fn collecting_bools(on: &Stream, words: &Words) {
    let odd = words.iter().map(|x| x.eq(1));
    either!(E0277, odd.collect(on), odd.mask(|odd| odd).collect(on));
}

fn grouping_what_was_filtered(on: &Stream, words: &Words) {
    let pairs = words.iter().zip(words);
    either!(
        E0277,
        pairs.filter(|(key, _)| key.gt(0)).reduce_by_key(on, |a, b| a + b),
        pairs.reduce_by_key(on, |a, b| a + b)
    );
}

fn zipping_what_was_filtered(words: &Words) {
    let kept = words.iter().filter(|x| x.gt(0));
    either!(E0277, kept.zip(words), kept.with(words));
}

fn branching_on_the_host(x: Val<u32>) {
    either!(E0308, if x.gt(0) { x } else { !x }, x.gt(0).select(x, !x));
}

fn a_val_on_another_thread(x: Val<u32>, host: u32) {
    either!(E0277, std::thread::spawn(move || _ = !x), std::thread::spawn(move || _ = !host));
}

fn fields_out_of_order() {
    either!(
        E0080,
        {
            cuvee::traceable!(Pair as V { high: u32, low: u32 });
        },
        {
            cuvee::traceable!(Pair as V { low: u32, high: u32 });
        }
    );
}
