//! Generic addresses of what is not global memory. They lie where no host pointer does.

use super::Space;

pub const SHARED: u64 = 0xffff_a000 << 32;
pub const LOCAL: u64 = 0xffff_b000 << 32;
pub const PARAM: u64 = 0xffff_c000 << 32;
const FUNCTION: u64 = 0xffff_d000 << 32;

/// As on a GPU, the first kilobyte of shared memory is reserved for libraries.
pub const FIRST_SHARED: u64 = 1024;
pub const RESERVED_SHARED: std::ops::Range<u64> = 64..768;
/// Above this bit, a shared address holds 0 for the thread's own block, or a block's rank plus one.
const RANK_SHIFT: u32 = 24;

pub fn function_address(index: u32) -> u64 {
    FUNCTION + u64::from(index) * 16
}

/// The space of a generic address, and the address at which that space starts.
#[inline]
pub fn classify(address: u64) -> (Space, u64) {
    match address >> 32 << 32 {
        SHARED => (Space::Shared, SHARED),
        LOCAL => (Space::Local, LOCAL),
        PARAM => (Space::Param, PARAM),
        _ => (Space::Global, 0),
    }
}

/// The block that a shared address names, unless it is the thread's own.
#[inline]
pub fn rank(address: u64) -> Option<u64> {
    (address >> RANK_SHIFT & 0xff).checked_sub(1)
}

#[inline]
pub fn shared_offset(address: u64) -> u64 {
    address & ((1 << RANK_SHIFT) - 1)
}

/// The same shared address in another block of the cluster.
pub fn in_block(address: u64, rank: u64) -> u64 {
    address & !(0xff << RANK_SHIFT) | (rank + 1).min(0xff) << RANK_SHIFT
}
