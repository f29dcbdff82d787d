//! Choosing where in an arena a buffer goes. Offsets count from the start of its first page.

use crate::memory::virtual_memory::PAGE_BYTES;
use smallvec::SmallVec;
use std::ops::Range;

/// The offsets that a buffer lies on, in the order in which it uses them.
pub(super) type Extents = SmallVec<[Range<usize>; 1]>;

pub(super) fn overlap(a: &[Range<usize>], b: &[Range<usize>]) -> bool {
    a.iter().any(|a| b.iter().any(|b| a.start < b.end && b.start < a.end))
}

/// The parts of `extents` that lie outside `removed`.
pub(super) fn without(extents: &[Range<usize>], removed: &[Range<usize>]) -> Extents {
    removed.iter().fold(extents.into(), |left: Extents, removed| {
        let sides = |it: &Range<usize>| {
            [it.start..it.end.min(removed.start), it.start.max(removed.end)..it.end]
        };
        left.iter().flat_map(sides).filter(|side| !side.is_empty()).collect()
    })
}

/// The numbers of the pages that `extent` lies on.
pub(super) fn pages_of(extent: &Range<usize>) -> Range<usize> {
    extent.start / PAGE_BYTES..extent.end.div_ceil(PAGE_BYTES)
}

/// The free ranges between those that are taken. The last has no end.
pub(super) struct Gaps(Vec<Range<usize>>);

impl Gaps {
    pub fn between(mut taken: Vec<Range<usize>>) -> Self {
        taken.sort_unstable_by_key(|range| range.start);
        let (mut gaps, mut free_from) = (Vec::new(), 0);
        for range in taken {
            gaps.extend(Some(free_from..range.start).filter(|gap| !gap.is_empty()));
            free_from = free_from.max(range.end);
        }
        gaps.push(free_from..usize::MAX);
        Self(gaps)
    }

    /// One range, on as few pages as possible that the arena lacks, and then in the smallest gap.
    pub fn contiguous(&self, bytes: usize, align: usize, has_page: &[bool]) -> Range<usize> {
        let fits = self.0.iter().filter_map(|gap| {
            let start = gap.start.next_multiple_of(align);
            let range = start..start + bytes;
            (range.end <= gap.end).then(|| (missing(pages_of(&range), has_page), gap.len(), start))
        });
        let (.., start) = fits.min().expect("the last gap has no end");
        start..start + bytes
    }

    /// Whole free pages from anywhere, with those that the arena has first.
    pub fn scattered(&self, bytes: usize, has_page: &[bool]) -> Extents {
        let whole = |gap: &Range<usize>| gap.start.div_ceil(PAGE_BYTES)..gap.end / PAGE_BYTES;
        let free = || self.0.iter().flat_map(whole);
        let held = free().take_while(|&page| page < has_page.len()).filter(|&page| has_page[page]);
        let lacking = free().filter(|&page| has_page.get(page) != Some(&true));
        let mut extents = Extents::new();
        for page in held.chain(lacking).take(bytes.div_ceil(PAGE_BYTES)) {
            match extents.last_mut() {
                Some(last) if last.end == page * PAGE_BYTES => last.end += PAGE_BYTES,
                _ => extents.push(page * PAGE_BYTES..(page + 1) * PAGE_BYTES),
            }
        }
        if let Some(last) = extents.last_mut() {
            last.end -= bytes.next_multiple_of(PAGE_BYTES) - bytes;
        }
        extents
    }
}

/// How many of these pages the arena lacks.
pub(super) fn missing(pages: impl Iterator<Item = usize>, has_page: &[bool]) -> usize {
    pages.filter(|&page| has_page.get(page) != Some(&true)).count()
}
