//! Which schedule a product gets depends on the device, so these try them all.

use super::SWAP;
use super::epilogue::convert;
use super::job::Job;
use super::kernels::product;
use super::repack::Candidate;
use super::schedule::{Class, Schedule};
use crate::algorithm::prelude::*;
use crate::kernel::tile::{Encoding, Tf32};
use crate::kernel::{Bf16, LaunchOptions};
use crate::{Device, DeviceBuffer, Result};

fn check_every_schedule<E: Encoding>() -> Result<()> {
    let (stream, [m, n, k]) = (Device::new(0)?.new_stream()?, [200, 264, 48]);
    let (options, class) = (LaunchOptions::new(&stream), Class::of::<E>());
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] = [m, n].map(|rows| Vec::from_iter((0..rows * k).map(|_| random.i32(-9..9))));
    let sum = |i: usize| (0..k).map(|j| a[i / n * k + j] * b[i % n * k + j]).sum::<i32>();
    let expected = Vec::from_iter((0..m * n).map(sum));

    let upload = |host| {
        DeviceBuffer::from_slice(&stream, host)?
            .iter()
            .map(|it: Val<i32>| it.cast::<E::Stored>())
            .collect(&stream)
    };
    let (a, b) = (upload(&a)?, upload(&b)?);
    let factors =
        [a.as_matrix(m, k)?, b.as_matrix(n, k)?.transposed()].map(|it| it.with_four_axes());
    let as_it_is =
        |factor, order| Candidate::all(class, factor, order).next().expect("it is aligned");
    let candidates = [as_it_is(factors[0], [0, 1, 2, 3]), as_it_is(factors[1], SWAP)];
    let job = Job::new(options, class, candidates, [1, 1, m, n])?;
    let shapes =
        (0..class.shapes().len()).filter(|&it| job.is_hopper || class.shapes()[it].suits(&job));
    for schedule in shapes.flat_map(|shape| Schedule::with_shape(&job, shape)) {
        let mut c = DeviceBuffer::<i32>::zeroed(&stream, m * n)?;
        let view = c.as_tensor_mut([1, 1, m, n])?;
        product::<E, _, _>(
            options,
            schedule,
            factors,
            view,
            None,
            &|_| {},
            convert::<E::Sum, i32>,
        )?;
        assert!(c.to_vec(&stream)? == expected, "{schedule:?}");
    }
    Ok(())
}

#[test]
fn every_schedule_multiplies_bytes() {
    check_every_schedule::<i8>().unwrap();
}

#[test]
fn every_schedule_multiplies_halves() {
    check_every_schedule::<Bf16>().unwrap();
}

#[test]
fn every_schedule_multiplies_tf32() {
    check_every_schedule::<Tf32>().unwrap();
}

#[test]
fn every_schedule_multiplies_singles_and_doubles() {
    check_every_schedule::<f32>().unwrap();
    check_every_schedule::<f64>().unwrap();
}
