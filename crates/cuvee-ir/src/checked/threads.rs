//! The threads of a block, numbered as the hardware groups them in warps.

use std::ops::{BitAnd, BitOr};

use crate::{Axis, Function, WARP_SIZE};

const WARP: usize = WARP_SIZE as usize;

/// The shape of a block.
#[derive(Clone, Copy)]
pub(super) struct Threads(pub [u32; 3]);

impl Threads {
    pub fn of(function: &Function) -> Self {
        Self(function.bounds().exact_threads.expect("it was verified"))
    }

    pub fn count(self) -> usize {
        self.0.iter().product::<u32>() as usize
    }

    pub fn index(self, thread: usize, axis: Axis) -> u32 {
        let faster: u32 = self.0[..axis as usize].iter().product();
        thread as u32 / faster % self.0[axis as usize]
    }

    /// What messages call a thread.
    pub fn name(self, thread: usize) -> String {
        let [x, y, z] = Axis::ALL.map(|axis| self.index(thread, axis));
        match self.0 {
            [_, 1, 1] => format!("thread {x}"),
            [_, _, 1] => format!("thread ({x}, {y})"),
            _ => format!("thread ({x}, {y}, {z})"),
        }
    }
}

/// Some threads of a block: a word for each warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ThreadSet([u32; 32]);

impl ThreadSet {
    pub fn contains(&self, thread: usize) -> bool {
        self.0[thread / WARP] >> (thread % WARP) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.warps() == 0
    }

    /// A bit for each warp that has a thread in the set.
    pub fn warps(&self) -> u32 {
        self.0.iter().rev().fold(0, |warps, &lanes| warps << 1 | u32::from(lanes != 0))
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(warp, &lanes)| {
            let left = |lanes: u32| (lanes != 0).then_some(lanes);
            std::iter::successors(left(lanes), move |&lanes| left(lanes & (lanes - 1)))
                .map(move |lanes| warp * WARP + lanes.trailing_zeros() as usize)
        })
    }

    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.iter().filter(|&thread| keep(thread)).collect()
    }
}

impl FromIterator<usize> for ThreadSet {
    fn from_iter<I: IntoIterator<Item = usize>>(threads: I) -> Self {
        let mut set = Self::default();
        threads.into_iter().for_each(|thread| set.0[thread / WARP] |= 1 << (thread % WARP));
        set
    }
}

impl BitOr for ThreadSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|warp| self.0[warp] | other.0[warp]))
    }
}

impl BitAnd for ThreadSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|warp| self.0[warp] & other.0[warp]))
    }
}
