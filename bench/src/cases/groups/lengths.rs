//! Cuts a sequence into groups.

use crate::data::scramble;

/// How long the groups are.
#[derive(Clone, Copy)]
pub enum Lengths {
    /// Uniform from 1 up, with this mean.
    About(u64),
    /// One group.
    Whole,
    /// Half are empty, and one in `2 * k` has at least `k` items.
    Zipf,
}

impl Lengths {
    /// Where each group of `len` items starts, and then `len`.
    pub fn offsets(self, len: usize) -> Vec<u32> {
        let length = |word: u64| match self {
            Self::About(mean) => 1 + (((word >> 32) * (2 * mean - 1)) >> 32),
            Self::Whole => len as u64,
            Self::Zipf => u64::MAX / 2 / word.max(1),
        };
        let (mut offsets, mut end) = (vec![0], 0);
        while end < len as u64 {
            end = (end + length(scramble(offsets.len() as u64))).min(len as u64);
            offsets.push(end as u32);
        }
        offsets
    }
}
