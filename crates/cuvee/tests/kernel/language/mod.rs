//! Holds the macros to their promise: a body gives the values that it gives as plain Rust.
#![forbid(unsafe_code)]
#![allow(clippy::all, reason = "the bodies are odd on purpose, to try each form of the language")]

/// For each body, a test that it gives the same as plain Rust and on the device.
macro_rules! agree {
    ($($(#[$attribute:meta])* fn $name:ident($($parameters:tt)*) -> $result:ty { $($body:tt)* })*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            fn on_host($($parameters)*) -> $result { $($body)* }
            #[cuvee::kernel::device]
            fn on_device($($parameters)*) -> $result { $($body)* }
            crate::language::assert_agree("", on_host, on_device);
        }
    )*};
}

mod arrays;
mod branches;
mod closures;
mod items;
mod kernels;
mod loops;
mod messages;
mod numbers;
mod random;
mod refusals;
mod slices;
mod unrolling;

use std::fmt::Debug;
use std::sync::Arc;

use bytemuck::Pod;
use cuvee::algorithm::prelude::*;
use cuvee::kernel::Traceable;
use cuvee::{Device, DeviceBuffer, Result, Stream};

fn stream() -> Arc<Stream> {
    Device::new(0).unwrap().new_stream().unwrap()
}

/// Every pair of small numbers and of extremes, and then pairs of any bits.
fn inputs() -> Vec<[u32; 2]> {
    let few = || (0..10).chain([127, 128, 255, 1 << 31, u32::MAX]);
    let mut rng = fastrand::Rng::with_seed(1);
    let random = std::iter::repeat_with(|| [rng.u32(..), rng.u32(..)]).take(159);
    few().flat_map(|a| few().map(move |b| [a, b])).chain(random).collect()
}

/// What a function gives on the device for each of the inputs.
fn run<T: Traceable + Pod>(function: impl FnOnce(Val<u32>, Val<u32>) -> T::Val) -> Result<Vec<T>> {
    let stream = stream();
    let pairs = DeviceBuffer::from_slice(&stream, &inputs())?;
    pairs.iter().map(|[a, b]| function(a, b)).collect(&stream)?.to_vec(&stream)
}

#[track_caller]
fn assert_agree<T: Traceable + Pod + Debug>(
    context: &str,
    on_host: impl Fn(u32, u32) -> T,
    on_device: impl FnOnce(Val<u32>, Val<u32>) -> T::Val,
) {
    let found = run::<T>(on_device).unwrap_or_else(|error| panic!("{error}\n{context}"));
    for ([a, b], found) in inputs().into_iter().zip(found) {
        assert_eq!(format!("{found:?}"), format!("{:?}", on_host(a, b)), "for {a}, {b}\n{context}");
    }
}
