//! Chains of random numbers.
//!
//! A seed is a `u64`, or a reference to a [`DeviceScalar<u64>`](super::DeviceScalar). The same seed
//! gives the same items on any device, and a longer chain starts as a shorter one does. The items are
//! what [`Philox`] draws from sequence zero, whole blocks at a time. Use that inside a closure.
//!
//! ```
//! # use cuvee::{Device, algorithm::prelude::*};
//! # let stream = Device::new(0)?.new_stream()?;
//! let weights = random::normal::<f32>(42, 10_000).map(|z| z * 0.02).collect(&stream)?;
//! assert!(weights.iter().sum(&stream)?.abs() < 8.0);
//! # Ok::<(), cuvee::Error>(())
//! ```

use std::ops::Range;

use bytemuck::Pod;

use super::iter::Generated;
use super::submit::allocate;
use super::trace::{position, position_in_groups};
use super::{
    Collect, DeviceIterator, Exact, Float, Integer, Scalar, Shared, Submit, Traceable, Val, val,
};
use crate::graph::Step;
use crate::kernel::Philox;
use crate::kernel::raw::build::{self, Variable};
use crate::{DeviceSlice, Result};

/// `len` numbers from 0 up to, and not including, 1.
pub fn uniform<T: Float>(
    seed: impl Shared<Item = Val<u64>>,
    len: usize,
) -> impl DeviceIterator<Item = Val<T>, Kind = Exact> {
    let item = || match size_of::<T>() {
        8 => item_of_block(seed.share(), Philox::uniforms::<T, 2>),
        _ => item_of_block(seed.share(), Philox::uniforms::<T, 4>),
    };
    Generated::new(Some(len), item)
}

/// `len` normally distributed numbers, with a mean of 0 and a variance of 1.
pub fn normal<T: Float>(
    seed: impl Shared<Item = Val<u64>>,
    len: usize,
) -> impl DeviceIterator<Item = Val<T>, Kind = Exact> {
    let item = || match size_of::<T>() {
        8 => item_of_block(seed.share(), Philox::normals::<T, 2>),
        _ => item_of_block(seed.share(), Philox::normals::<T, 4>),
    };
    Generated::new(Some(len), item)
}

/// `len` integers in a range. An empty range is an error.
pub fn integers<T: Integer>(
    seed: impl Shared<Item = Val<u64>>,
    range: Range<T>,
    len: usize,
) -> impl DeviceIterator<Item = Val<T>, Kind = Exact> {
    let problem = range.is_empty().then_some("random integers need a range that is not empty");
    let item = || match size_of::<T>() {
        8 => item_of_block(seed.share(), |philox| philox.integers::<T, 1>(range)),
        _ => item_of_block(seed.share(), |philox| philox.integers::<T, 2>(range)),
    };
    Generated::new(Some(len), item).unless(problem)
}

/// The item's own number, of the `N` that each block gives.
fn item_of_block<T: Scalar, const N: usize>(
    seed: Val<u64>,
    draw: impl FnOnce(&mut Philox) -> [Val<T>; N],
) -> Val<T> {
    let (block, place) = position_in_groups(N.ilog2());
    let numbers = draw(&mut Philox::new(seed, 0).skip(block));
    (1..N).fold(numbers[0], |own, i| place.eq(Val::constant(i as u32)).select(numbers[i], own))
}

/// With fewer bits than this, a few rounds would favour some orders.
const FEWEST_SHUFFLED_BITS: u32 = 8;
const SHUFFLE_ROUNDS: usize = 16;

/// The indices `0..len` in a random order. It takes no memory and no sort.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let cards = DeviceBuffer::from_slice(&stream, b"A23456789TJQK")?;
/// let mut dealt = random::permutation(7, 13).gather(&cards).collect(&stream)?.to_vec(&stream)?;
/// dealt.sort();
/// assert_eq!(dealt, b"23456789AJKQT");
/// # Ok::<(), cuvee::Error>(())
/// ```
pub fn permutation(
    seed: impl Shared<Item = Val<u64>>,
    len: usize,
) -> impl DeviceIterator<Item = Val<usize>, Kind = Exact> {
    let item = move || {
        let bits = (usize::BITS - len.saturating_sub(1).leading_zeros()).max(FEWEST_SHUFFLED_BITS);
        let mut philox = Philox::new(seed.share(), 0);
        let keys: Vec<_> = (0..SHUFFLE_ROUNDS / 4).flat_map(|_| philox.bits()).collect();
        let (widths, len) = (val([bits / 2, bits - bits / 2]), val(len));
        // The network orders a power of two of numbers. Following its cycles past those that are too
        // large leaves an order of the others.
        let index = Variable::new(position().value());
        build::repeat(|walk| {
            index.set(feistel(Val::from_value(index.get()), widths, &keys).value());
            walk.break_if(index.get().lt(len.value()));
        });
        let found = index.get();
        build::forget_variables_from(index);
        Val::from_value(found)
    };
    Generated::new(Some(len), item)
}

/// Maps the numbers that have two parts of these widths onto each other, one to one.
fn feistel(number: Val<usize>, widths: [Val<u32>; 2], keys: &[Val<u32>]) -> Val<usize> {
    let constant = Val::<u32>::constant;
    let masks = widths.map(|width| !(constant(u32::MAX) << width));
    let mut parts = [number.cast::<u32>() & masks[0], (number >> widths[0]).cast()];
    for (round, &key) in keys.iter().enumerate() {
        let (own, other) = (round % 2, 1 - round % 2);
        let mixed = (parts[other] ^ key) * constant(0x85eb_ca6b);
        let mixed = (mixed ^ mixed >> constant(15)) * constant(0xc2b2_ae35);
        // Unlike an exclusive or, an addition can also make an odd permutation.
        parts[own] = (parts[own] + (mixed ^ mixed >> constant(16))) & masks[own];
    }
    parts[1].cast::<usize>() << widths[0] | parts[0].cast::<usize>()
}

impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Puts the elements in the order of the seed's [`permutation`]. It takes a copy of them as scratch.
    #[track_caller]
    pub fn shuffle<S: Submit>(
        &mut self,
        stream: S,
        seed: impl Shared<Item = Val<u64>>,
    ) -> Result<S::Scalar<()>> {
        let _step = Step::begin();
        let mut copy = allocate::<S, T>(stream, self.len())?;
        let len = copy.len();
        self[..len].iter().write_to(stream, &mut copy)?;
        // SAFETY: every element has been written.
        let copy = unsafe { copy.assume_init() };
        self[..len].update_with(stream, permutation(seed, len), |own, from| {
            copy.lookup().get_or(from, own)
        })
    }
}
