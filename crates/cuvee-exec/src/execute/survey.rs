//! The shape of a warp's addresses.

use super::registers::Values;
use crate::lanes::{first_lane, last_lane, or_lanes, spread};

/// Each lane's offset in an access to consecutive values, by log2 of their size.
static STEPS: [Values; 6] = {
    let (mut steps, mut index) = ([[0; 32]; 6], 0);
    while index < 6 * 32 {
        steps[index / 32][index % 32] = (index as u64 % 32) << (index / 32);
        index += 1;
    }
    steps
};

/// The lowest and highest address, all of them ORed, and whether they are consecutive.
#[inline(always)]
pub(super) fn survey(addresses: &Values, mask: u32, bytes: u64) -> (u64, u64, u64, bool) {
    let first = first_lane(mask);
    let (start, run) = (addresses[first], (mask >> first).trailing_ones() as usize);
    let origin = start.wrapping_sub(first as u64 * bytes);
    let steps = &STEPS[bytes.ilog2() as usize];
    let stray = |lane: usize| addresses[lane].wrapping_sub(steps[lane]) ^ origin;
    let active = spread(mask);
    let strays = match mask {
        u32::MAX => or_lanes(stray),
        _ if first + run != last_lane(mask) + 1 => 1,
        _ => or_lanes(|lane| stray(lane) & active[lane] as u64),
    };
    if strays == 0 {
        return (start, start.saturating_add((run as u64 - 1) * bytes), start, true);
    }
    let (mut low, mut high, mut all) = (start, start, 0);
    for (lane, &address) in addresses.iter().enumerate() {
        let address = start ^ (start ^ address) & active[lane] as u64;
        (low, high, all) = (low.min(address), high.max(address), all | address);
    }
    (low, high, all, false)
}
