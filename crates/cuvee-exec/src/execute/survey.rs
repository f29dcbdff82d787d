//! The shape of a warp's addresses.

use super::first_lane;
use super::registers::Values;

/// The lowest and highest address, all of them ORed, and whether they are consecutive.
#[inline(always)]
pub(super) fn survey(addresses: &Values, mask: u32, bytes: u64) -> (u64, u64, u64, bool) {
    let first = first_lane(mask);
    let (start, run) = (addresses[first], (mask >> first).trailing_ones() as usize);
    let mut strays = 0;
    if mask == u32::MAX {
        (0..32).for_each(|lane| {
            strays |= addresses[lane].wrapping_sub(start) ^ (lane as u64) << bytes.ilog2()
        });
    } else if first + run + mask.leading_zeros() as usize == 32 {
        (1..run).for_each(|step| {
            strays |= addresses[first + step].wrapping_sub(start) ^ (step as u64 * bytes)
        });
    } else {
        strays = 1;
    }
    if strays == 0 {
        return (start, start.saturating_add((run as u64 - 1) * bytes), start, true);
    }
    let (mut low, mut high, mut all) = (start, start, 0);
    for (lane, &address) in addresses.iter().enumerate() {
        let address = start ^ (start ^ address) & (u64::from(mask) >> lane & 1).wrapping_neg();
        (low, high, all) = (low.min(address), high.max(address), all | address);
    }
    (low, high, all, false)
}
