//! All the bands of one allocator: cutting blocks, growing, and giving pages back.

use super::band::Band;
use super::sizes::{
    self, BANDS, FIRST_LARGE_BAND, LARGEST_MIXED, MIXED, MIXED_BYTES, SINGLE_PAGES,
};
use super::spans::Spans;
use crate::Result;
use crate::memory::Block;
use crate::memory::virtual_memory::{PAGE_BYTES, VirtualMemory};
use crate::stream::Point;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// How many addresses a band of small sizes reserves at a time.
const SMALL_RESERVATION: usize = 1 << 30;

/// A heap holds this much more than the most that was ever in use before it trades pages.
const ALLOWED_WASTE: usize = 32 << 20;

/// Trading pages raises the allowed waste by this fraction of them. So a program that goes back and
/// forth between sizes soon keeps pages for both, and stops calling the driver.
const TRADE_DAMPING: usize = 6;

pub(super) struct Heap {
    bands: Vec<Band>,
    /// The bytes that have been cut out, and the most that ever were.
    cut_bytes: usize,
    peak_bytes: usize,
    allowed_waste: usize,
}

/// Asks the device how far timelines are, but not about work that follows unfinished work.
#[derive(Default)]
pub(super) struct Progress(SmallVec<[(u64, u64); 4]>);

impl Progress {
    pub fn has_finished(&mut self, point: &Point) -> bool {
        let id = point.timeline.id();
        let follows_unfinished =
            |&(on, position): &(u64, u64)| on == id && position <= point.position;
        if self.0.iter().any(follows_unfinished) {
            return false;
        }
        let has_finished = point.poll().unwrap_or(false);
        if !has_finished {
            self.0.retain(|(on, _)| *on != id);
            self.0.push((id, point.position));
        }
        has_finished
    }

    fn is_idle(&mut self, range: Range<u64>, free: &Spans) -> bool {
        free.overlapping(range).flat_map(|span| &span.busy_until).all(|it| self.has_finished(it))
    }
}

impl Heap {
    pub fn new() -> Self {
        let bands = (0..BANDS).map(|band| Band::new(sizes::page_bytes(band))).collect();
        Self { bands, cut_bytes: 0, peak_bytes: 0, allowed_waste: ALLOWED_WASTE }
    }

    pub fn held_bytes(&self) -> usize {
        self.bands.iter().map(Band::held_bytes).sum()
    }

    pub fn free_bytes(&self) -> usize {
        self.held_bytes() - self.cut_bytes
    }

    /// The best fit in these bands for a block of `size` and a red zone after it.
    pub fn cut(
        &mut self,
        bands: impl Iterator<Item = usize>,
        size: usize,
        red_zone: u16,
        timeline: u64,
    ) -> Option<Block> {
        let len = size as u64 + u64::from(red_zone);
        let fits =
            bands.filter_map(|band| Some((self.bands[band].free.best_fit(len, timeline)?, band)));
        let ((_, start), band) = fits.min()?;
        self.cut_bytes += len as usize;
        self.peak_bytes = self.peak_bytes.max(self.cut_bytes);
        Some(self.bands[band].cut(start..start + len, size).with_red_zone(red_zone))
    }

    /// Takes back the range of a block of `size`.
    pub fn put_back(&mut self, range: Range<u64>, size: usize, busy: Option<Point>, timeline: u64) {
        // A block is nearly always in a band of its own size.
        let mut bands = sizes::bands_for(size).chain(0..BANDS);
        let band = bands.find(|&band| self.bands[band].holds(range.start));
        self.cut_bytes -= (range.end - range.start) as usize;
        self.bands[band.expect("a page stays while it has pieces")].put_back(range, busy, timeline);
    }

    /// Opens to `timeline` what other timelines have finished with in these bands.
    pub fn take_over(&mut self, bands: impl Iterator<Item = usize>, timeline: u64) {
        let mut progress = Progress::default();
        for band in bands {
            self.bands[band].free.take_over(timeline, |point| progress.has_finished(point));
        }
    }

    /// The band that should get new pages for a block of `size`.
    pub fn band_to_grow(&self, size: usize) -> usize {
        let own = sizes::own_band(size);
        if size <= LARGEST_MIXED && self.bands[MIXED].held_bytes() < MIXED_BYTES {
            return MIXED;
        }
        if own < FIRST_LARGE_BAND || self.excess(size) == 0 {
            return own;
        }
        // Smaller pages serve more sizes, so trading them for larger ones would soon be undone.
        sizes::bands_for(size).max_by_key(|&band| self.bands[band].empty_bytes()).unwrap_or(own)
    }

    /// How far `more` bytes of pages would take the heap past its peak and the allowed waste.
    fn excess(&self, more: usize) -> usize {
        let peak = self.peak_bytes.max(self.cut_bytes + more);
        (self.held_bytes() + more).saturating_sub(peak + self.allowed_waste)
    }

    /// Maps pages until `band` has room for `len` bytes that `timeline` may use, and returns their size.
    pub fn map_pages(
        &mut self,
        memory: &Arc<VirtualMemory>,
        capacity: usize,
        band: usize,
        len: usize,
        timeline: u64,
    ) -> Result<usize> {
        let Band { page_bytes, ref free, ref addresses, .. } = self.bands[band];
        let vacancy = match addresses.beside(free, len as u64, page_bytes as u64, timeline) {
            Some(vacancy) => vacancy,
            None => {
                let needed = len.next_multiple_of(page_bytes);
                let wanted = match band {
                    SINGLE_PAGES => needed,
                    FIRST_LARGE_BAND.. => needed + capacity.next_multiple_of(page_bytes),
                    _ => SMALL_RESERVATION,
                };
                // A process may be limited in its addresses, as by `ulimit -v`.
                let reserve = |bytes| memory.reserve(bytes, page_bytes);
                addresses.add(reserve(wanted).or_else(|_| reserve(needed))?, needed as u64)
            }
        };
        let (new, segment) = (vacancy.range.clone(), vacancy.segment());
        let added = (new.end - new.start) as usize;
        self.peak_bytes = self.peak_bytes.max(self.cut_bytes + len);
        self.trade_idle_pages(added, band);
        for page in vacancy.map(page_bytes)? {
            page.mark_free();
            self.bands[band].add_page(page, segment, timeline);
        }
        Ok(added)
    }

    /// Unmaps other bands' idle pages, if `more` bytes for this one would be in excess. Its own stay,
    /// since the holes that they left would only be filled again.
    fn trade_idle_pages(&mut self, more: usize, band: usize) {
        let (others, mut progress) =
            ((0..BANDS).filter(|&other| other != band), Progress::default());
        let pages =
            self.remove_from(others, self.excess(more), |page, free| progress.is_idle(page, free));
        for page in pages {
            self.allowed_waste += page.bytes() / TRADE_DAMPING;
            page.release_now();
        }
    }

    /// An empty slab that no work uses, which any band can have.
    pub fn take_idle_slab(&mut self) -> Option<Block> {
        let mut progress = Progress::default();
        self.remove_from(0..BANDS, PAGE_BYTES, |slab, free| progress.is_idle(slab, free)).pop()
    }

    pub fn add_slab(&mut self, band: usize, slab: Block, timeline: u64) {
        let segment = slab.address();
        slab.mark_free();
        self.bands[band].add_page(slab, segment, timeline);
    }

    /// Takes out empty pages, largest first, until they add up to `bytes`.
    pub fn remove_empty_pages(&mut self, bytes: usize) -> Vec<Block> {
        self.remove_from(0..BANDS, bytes, |_, _| true)
    }

    fn remove_from(
        &mut self,
        bands: impl DoubleEndedIterator<Item = usize>,
        bytes: usize,
        mut may_go: impl FnMut(Range<u64>, &Spans) -> bool,
    ) -> Vec<Block> {
        let (mut removed, mut wanted) = (Vec::new(), bytes);
        for band in bands.rev() {
            let band = &mut self.bands[band];
            let pages = band.remove_empty_pages(wanted, &mut may_go);
            wanted = wanted.saturating_sub(pages.len() * band.page_bytes);
            removed.extend(pages);
        }
        removed
    }

    /// Forgets how much was in use in the past.
    pub fn start_afresh(&mut self) {
        (self.peak_bytes, self.allowed_waste) = (self.cut_bytes, ALLOWED_WASTE);
    }
}
