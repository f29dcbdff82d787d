//! Scans into an output allocated beforehand, timed until they are done.

use cuvee::algorithm::{Float, prelude::*};
use rayon::prelude::*;

use super::contest::{Contest, Peer, Skip};
use super::element::{Element, affine};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::peers::cccl::algorithms;
use crate::race::Timings;

algorithms!(thrust_scan, cub_scan, cub_scan_float, cub_scan_exclusive, cub_scan_ordered);

pub const CUB: &[Peer] = &[("cub", cub_scan)];
pub const BOTH: &[Peer] = &[("thrust", thrust_scan), ("cub", cub_scan)];

/// Whether each of `totals` is the one before it combined with its value.
pub fn is_scan<T: Copy + PartialEq + Sync>(totals: &[T], values: &[T], op: fn(T, T) -> T) -> bool {
    let steps = totals.par_windows(2).zip_eq(&values[1..]);
    totals[0] == values[0] && steps.all(|(pair, &value)| pair[1] == op(pair[0], value))
}

pub fn inclusive<T: Element>(gpu: &Gpu, len: usize, skip: Skip, peers: &[Peer]) -> Timings {
    let values = random(len, T::from_word);
    Contest::skipping(gpu, &values, skip)?.for_output(
        |x, sums| x.iter().inclusive_sum().write_to(&gpu.cuvee, sums),
        peers,
        |sums, _| is_scan(sums, &values, T::plus),
    )
}

pub fn exclusive(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let shifted = [&[0], &values[..len - 1]].concat();
    Contest::new(gpu, &values)?.for_output(
        |x, sums| x.iter().exclusive_sum().write_to(&gpu.cuvee, sums),
        &[("cub", cub_scan_exclusive)],
        |sums, _| is_scan(sums, &shifted, u32::plus),
    )
}

/// An operation that does not commute.
pub fn ordered(gpu: &Gpu, len: usize) -> Timings {
    let maps = random(len, affine::from_word);
    Contest::new(gpu, &maps)?.for_output(
        |x, totals| x.iter().inclusive_scan(affine::traced_then).write_to(&gpu.cuvee, totals),
        &[("cub", cub_scan_ordered)],
        |totals, _| is_scan(totals, &maps, affine::then),
    )
}

pub fn floats<T: Float + Default + From<f32> + Into<f64>>(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, |word| T::from(fraction(word)));
    // CUB adds the totals of its blocks one after another, so its error grows with the length.
    let is_right = |sums: &[T], _| {
        let mut exact = 0.0;
        sums.iter().zip(&values).all(|(&sum, &value)| {
            exact += value.into();
            (sum.into() - exact).abs() <= exact * 1e-3
        })
    };
    Contest::new(gpu, &values)?.for_output(
        |x, sums| x.iter().inclusive_sum().write_to(&gpu.cuvee, sums),
        &[("cub", cub_scan_float)],
        is_right,
    )
}
