//! All the bands of one allocator: cutting blocks, growing, and giving pages back.

use super::band::Band;
use super::sizes::{
    self, BANDS, FIRST_LARGE_BAND, LARGEST_MIXED, MIXED, MIXED_BYTES, SINGLE_PAGES,
};
use super::spans::{Span, Spans};
use crate::Result;
use crate::memory::Block;
use crate::memory::allocation::Origin;
use crate::memory::virtual_memory::{PAGE_BYTES, VirtualMemory};
use crate::stream::Point;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

/// How many addresses a band of small sizes reserves at a time.
const SMALL_RESERVATION: usize = 1 << 30;

/// A heap holds this much more than the most that was ever in use before it trades pages.
const ALLOWED_WASTE: usize = 32 << 20;

/// A band that gets back pages which it has traded away raises the allowed waste by this fraction of them.
/// So a program that goes back and forth between sizes soon keeps pages for both, and stops calling the
/// driver.
const TRADE_DAMPING: usize = 3;

pub(super) struct Heap {
    bands: Vec<Band>,
    /// The sum of the bands'.
    held_bytes: usize,
    /// The bytes that have been cut out, and the most that ever were.
    cut_bytes: usize,
    peak_bytes: usize,
    allowed_waste: usize,
    /// The bytes that each band has given up for others, and not got back.
    traded: [usize; BANDS],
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
        Self {
            bands,
            held_bytes: 0,
            cut_bytes: 0,
            peak_bytes: 0,
            allowed_waste: ALLOWED_WASTE,
            traded: [0; BANDS],
        }
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub fn free_bytes(&self) -> usize {
        self.held_bytes() - self.cut_bytes
    }

    /// The best fit for a block of `size` and a red zone after it, in the first of these bands that has
    /// room.
    pub fn cut(
        &mut self,
        mut bands: impl Iterator<Item = usize>,
        size: usize,
        red_zone: u16,
        timeline: u64,
    ) -> Option<Block> {
        let len = size as u64 + u64::from(red_zone);
        let (span, band) =
            bands.find_map(|band| Some((self.bands[band].free.best_fit(len, timeline)?, band)))?;
        self.cut_bytes += len as usize;
        self.peak_bytes = self.peak_bytes.max(self.cut_bytes);
        let (block, segment) = self.bands[band].cut(span, len, size);
        Some(block.cut_from(Origin { band: band as u8, segment }, red_zone))
    }

    /// Takes back the range of a block.
    pub fn put_back(
        &mut self,
        range: Range<u64>,
        from: Origin,
        busy: Option<Point>,
        timeline: u64,
    ) {
        self.cut_bytes -= (range.end - range.start) as usize;
        let span = Span { range, segment: from.segment, busy_until: busy };
        self.bands[usize::from(from.band)].put_back(span, timeline);
    }

    /// Notes that a block has become two, of which the second starts at this address.
    pub fn note_split(&mut self, from: Origin, address: u64) {
        self.bands[usize::from(from.band)].note_split(from.segment, address);
    }

    /// Keeps what is left of a block that has been put back, for a later cut.
    pub fn recycle(&mut self, block: Block, from: Origin) {
        self.bands[usize::from(from.band)].recycle(block, from.segment);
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
        sizes::bands_for(size)
            .min_by_key(|&it| Reverse(self.bands[it].empty_bytes()))
            .unwrap_or(own)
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
        let regained = self.traded[band].min(added);
        self.traded[band] -= regained;
        self.allowed_waste += regained / TRADE_DAMPING;
        self.trade_idle_pages(added, band);
        for page in vacancy.map(page_bytes)? {
            self.add_page(band, page, segment, timeline);
        }
        Ok(added)
    }

    /// Unmaps other bands' idle pages, if `more` bytes for this one would be in excess. Its own stay,
    /// since the holes that they left would only be filled again.
    fn trade_idle_pages(&mut self, more: usize, band: usize) {
        let mut progress = Progress::default();
        for other in (0..BANDS).rev().filter(|&other| other != band) {
            let is_idle = |page, free: &Spans| progress.is_idle(page, free);
            for page in self.remove_from(other..other + 1, self.excess(more), is_idle) {
                self.traded[other] += page.bytes();
                page.release_now();
            }
        }
    }

    /// An empty slab that no work uses, which any band can have.
    pub fn take_idle_slab(&mut self) -> Option<Block> {
        let mut progress = Progress::default();
        self.remove_from(0..BANDS, PAGE_BYTES, |slab, free| progress.is_idle(slab, free)).pop()
    }

    /// A slab is a segment of its own.
    pub fn add_page(&mut self, band: usize, page: Block, segment: u64, timeline: u64) {
        page.mark_free();
        self.held_bytes += self.bands[band].page_bytes;
        self.bands[band].add_page(page, segment, timeline);
    }

    /// Takes out empty pages, largest first, until they add up to `bytes`.
    pub fn remove_empty_pages(&mut self, bytes: usize) -> Vec<Block> {
        self.remove_from(0..BANDS, bytes, |_, _| true)
    }

    fn remove_from(
        &mut self,
        bands: Range<usize>,
        bytes: usize,
        mut may_go: impl FnMut(Range<u64>, &Spans) -> bool,
    ) -> Vec<Block> {
        let (mut removed, mut wanted) = (Vec::new(), bytes);
        for band in bands.rev() {
            let band = &mut self.bands[band];
            let pages = band.remove_empty_pages(wanted, &mut may_go);
            wanted = wanted.saturating_sub(pages.len() * band.page_bytes);
            self.held_bytes -= pages.len() * band.page_bytes;
            removed.extend(pages);
        }
        removed
    }

    /// Forgets how much was in use in the past.
    pub fn start_afresh(&mut self) {
        (self.peak_bytes, self.allowed_waste) = (self.cut_bytes, ALLOWED_WASTE);
        self.traded = [0; BANDS];
    }
}
