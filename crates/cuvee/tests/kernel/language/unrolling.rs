//! Loops keep their meaning when they are unrolled, and are unrolled where that pays.

use cuvee::kernel::Target;
use cuvee::kernel::prelude::*;

use super::assert_agree;
use crate::fixtures::{output, stream, upload};

agree! {
    fn every_number_of_rounds_is_split_into_batches_and_a_rest(a: u32, b: u32) -> u32 {
        let mut hash = b;
        for i in 0..a % 23 {
            hash = hash.wrapping_mul(31) ^ i;
        }
        hash
    }

    fn a_batch_never_runs_past_the_top_of_its_counters_type(a: u32, b: u32) -> u32 {
        let mut hash = 1u32;
        for i in (a as u8..b as u8 | 0xf0).step_by(37) {
            hash = hash.wrapping_mul(31) ^ i as u32;
        }
        hash
    }

    fn constant_loops_of_any_length_agree(a: u32, b: u32) -> u32 {
        let mut hash = b;
        for i in 0..1000u32 {
            hash = hash.wrapping_mul(a) ^ i;
        }
        for i in 0..1009u32 {
            hash = hash.rotate_left(3) ^ i;
        }
        for i in 0..3u32 {
            for j in 0..5u32 {
                if hash & 15 == j {
                    break;
                }
                hash = hash.wrapping_add(i * j);
            }
        }
        hash
    }

    fn a_loop_with_two_counters_agrees(a: u32, b: u32) -> u32 {
        let (mut low, mut high, mut hash) = (a & 15, b & 255, 0u32);
        while low < high {
            hash = hash.wrapping_mul(7) ^ high;
            (low, high) = (low + 3, high - high / 8);
        }
        hash ^ low << 16
    }

    fn a_cast_keeps_the_value_from_before_a_branch(a: u32, b: u32) -> i32 {
        let (mut x, mut sum) = (a, 0i32);
        for i in 0..b & 7 {
            let before = x as i32;
            if i != x & 3 {
                x = x.wrapping_mul(3);
            }
            sum = sum.wrapping_add(before);
        }
        sum
    }
}

#[test]
fn a_loop_that_is_unrolled_by_a_number_can_be_left_in_any_round() {
    #[device]
    fn on_device(a: u32, b: u32) -> u32 {
        let mut hash = b;
        #[unroll(3)]
        for i in 0..a % 20 {
            if hash & 7 == 0 {
                break;
            }
            hash = hash.wrapping_mul(5) ^ i;
        }
        hash
    }
    let step = |hash: u32, i| if hash & 7 == 0 { hash } else { hash.wrapping_mul(5) ^ i };
    assert_agree("", |a, b| (0..a % 20).fold(b, step), on_device);
}

#[test]
fn the_rounds_past_a_loops_end_touch_nothing_and_cannot_fail() {
    /// The first column of `out` gets a sum, and the second a count of the rounds.
    #[kernel(threads = 16)]
    fn gather(block: Block, order: &[u32], x: &[u32], copies: &mut [u32], out: AtomicSlice<u32>) {
        let (t, mut sum) = (block.rank(), 0);
        for i in 0..t {
            let value = x[order[i] - 1];
            copies[t * 16 + i] = value;
            out[2 * t + 1].fetch_add(1);
            sum += value + 1;
        }
        out[2 * t].store(sum);
    }

    // A round past the end finds no more of `order`, and the zero that it gets is no index of `x`.
    let stream = stream();
    let order = upload(&stream, &Vec::from_iter((1..=15).rev()));
    let x = upload(&stream, &Vec::from_iter(100..115));
    let mut copies = upload(&stream, &[7; 256]);
    let out = output(&stream, 32, |out| gather(stream.grid(1), &order, &x, &mut copies, out));
    let value = |i| 114 - i;
    let totals = (0..16).flat_map(|t| [(0..t).map(|i| value(i) + 1).sum(), t]);
    assert_eq!(out, Vec::from_iter(totals));
    let written = (0..256).map(|at| if at % 16 < at / 16 { value(at % 16) } else { 7 });
    assert_eq!(copies.to_vec(&stream).unwrap(), Vec::from_iter(written));
}

#[test]
fn a_loop_is_written_out_as_often_as_it_is_marked_or_as_pays() {
    #[kernel(threads = 1)]
    fn sum<const ROUNDS: usize>(x: &[f32], out: &mut [f32]) {
        let mut sum = 0.0;
        #[unroll(ROUNDS)]
        for i in 0..x.len() {
            sum += x[i];
        }
        out[0] = sum;
    }
    #[kernel(threads = 1)]
    fn unmarked(x: &[f32], y: &[f32], out: &mut [f32]) {
        let mut sum = 0.0;
        for i in 0..x.len() {
            sum += x[i];
        }
        for i in 0..9 {
            sum *= y[i];
        }
        out[0] = sum;
    }
    let count = |report: cuvee::Result<cuvee::kernel::Report>, opcode| {
        report.unwrap().ptx(Target::Sm90).matches(opcode).count()
    };
    assert_eq!(count(sum::check::<1>(), "add.rn"), 1);
    assert_eq!(count(sum::check::<8>(), "add.rn"), 8 + 1);
    assert_eq!(count(unmarked::check(), "add.rn"), 4 + 3);
    assert_eq!(count(unmarked::check(), "mul.rn"), 9);
}
