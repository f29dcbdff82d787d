//! Which sizes share pages.
//!
//! A page goes back to the driver only when nothing on it is in use. So a small buffer that lives
//! long must not sit among large ones that do not: each band of sizes has pages of its own.

use crate::memory::virtual_memory::PAGE_BYTES;
use std::ops::Range;

const SMALLEST: usize = 512;

/// Beyond this size a block keeps about one page mapped besides its own bytes, so at most as much
/// again. It can lie among any others.
pub(super) const LARGE: usize = PAGE_BYTES;

/// Mapping a page takes as long whatever its size, so a block of at least two gets larger pages.
const LARGE_PAGES: [usize; 3] = [PAGE_BYTES, 8 << 20, 32 << 20];

/// Below `LARGE` there are two bands to each doubling.
const SMALL_BANDS: usize = 2 * (LARGE / SMALLEST).ilog2() as usize;

/// Each of this band's blocks is exactly one page, which a graph's scratch can map again.
pub(super) const SINGLE_PAGES: usize = SMALL_BANDS;

/// A few pages that all small sizes share, so that a small program needs no more than these.
pub(super) const MIXED: usize = SINGLE_PAGES + 1;
pub(super) const MIXED_BYTES: usize = 2 * PAGE_BYTES;
pub(super) const LARGEST_MIXED: usize = PAGE_BYTES / 2;

pub(super) const FIRST_LARGE_BAND: usize = MIXED + 1;
pub(super) const BANDS: usize = FIRST_LARGE_BAND + LARGE_PAGES.len();

/// The size to cut for `bytes`. It wastes at most a 32nd, and lets near sizes reuse one block.
#[inline]
pub(super) fn rounded(bytes: usize) -> usize {
    let step = (1_usize << bytes.max(1).ilog2()) / 32;
    let mask = step.clamp(SMALLEST, 128 << 10) - 1;
    bytes.saturating_add(mask) & !mask
}

/// The band that is meant for blocks of this rounded size.
pub(super) fn own_band(size: usize) -> usize {
    match size {
        ..LARGE => 2 * (size / SMALLEST).ilog2() as usize + (size >> (size.ilog2() - 1) & 1),
        PAGE_BYTES => SINGLE_PAGES,
        _ => FIRST_LARGE_BAND + LARGE_PAGES[1..].partition_point(|page| 2 * page <= size),
    }
}

/// The bands that it may be cut from: its own, and then the mixed one or those of smaller pages. Room
/// there comes last, since some sizes can go nowhere else.
pub(super) fn bands_for(size: usize) -> impl Iterator<Item = usize> + Clone {
    let own = own_band(size);
    (own.min(FIRST_LARGE_BAND)..=own).rev().chain((size <= LARGEST_MIXED).then_some(MIXED))
}

/// The sizes whose blocks, once free, could make room for one of this size.
pub(super) fn sharing_pages_with(size: usize) -> Range<usize> {
    let step = 1 << (size.ilog2() - 1);
    let least = size / step * step;
    if size < LARGE { least..least + step } else { LARGE..usize::MAX }
}

pub(super) fn page_bytes(band: usize) -> usize {
    band.checked_sub(FIRST_LARGE_BAND).map_or(PAGE_BYTES, |index| LARGE_PAGES[index])
}
