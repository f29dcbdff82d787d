//! The pages of one band of sizes, and what is free on them.

use super::addresses::Addresses;
use super::spans::{Span, Spans};
use crate::memory::Block;
use std::collections::BTreeMap;
use std::ops::Range;

const MOST_SPARES: usize = 16;

/// The pages of one reservation or slab, by their distance from its start.
#[derive(Default)]
struct Segment {
    /// Releasing one gives its memory to the driver.
    pages: Vec<Option<Block>>,
    /// How many blocks that have been cut lie on each, wholly or partly.
    pieces: Vec<u32>,
    /// Blocks that own nothing any more. Moving one is quicker than making another.
    spares: Vec<Block>,
}

pub(super) struct Band {
    /// A power of two.
    pub page_bytes: usize,
    pub free: Spans,
    pub addresses: Addresses,
    segments: BTreeMap<u64, Segment>,
    pages: usize,
    /// How many pages have no pieces.
    empty_pages: usize,
}

impl Band {
    pub fn new(page_bytes: usize) -> Self {
        let (free, addresses, segments) = Default::default();
        Self { page_bytes, free, addresses, segments, pages: 0, empty_pages: 0 }
    }

    pub fn held_bytes(&self) -> usize {
        self.pages * self.page_bytes
    }

    pub fn empty_bytes(&self) -> usize {
        self.empty_pages * self.page_bytes
    }

    /// The segment that starts at an address, and the numbers of its pages under a range.
    fn pages_under(&mut self, segment: u64, range: &Range<u64>) -> (&mut Segment, Range<usize>) {
        let number = |address| (address - segment) as usize >> self.page_bytes.ilog2();
        let numbers = number(range.start)..number(range.end - 1) + 1;
        (self.segments.entry(segment).or_default(), numbers)
    }

    /// Adds an idle page for `timeline` to use.
    pub fn add_page(&mut self, block: Block, segment: u64, timeline: u64) {
        self.free.merge(Span::idle(block.range(), segment), timeline);
        (self.pages, self.empty_pages) = (self.pages + 1, self.empty_pages + 1);
        let start = block.address();
        let (Segment { pages, pieces, .. }, numbers) =
            self.pages_under(segment, &(start..start + 1));
        pages.resize_with(pages.len().max(numbers.end), || None);
        pieces.resize(pages.len(), 0);
        pages[numbers.start] = Some(block);
    }

    /// Cuts `len` bytes from a free span, as a block of their first `bytes` that has no release yet.
    /// It also gives the segment.
    pub fn cut(&mut self, span: (u64, u64), len: u64, bytes: usize) -> (Block, u64) {
        let Span { range, segment, busy_until } = self.free.cut_front(span, len);
        let is_like_a_page = bytes == self.page_bytes;
        let (Segment { pages, pieces, spares }, numbers) = self.pages_under(segment, &range);
        let page = pages[numbers.start].as_ref().expect("free spans lie on pages");
        let mut piece = match spares.pop_if(|_| !is_like_a_page) {
            Some(spare) => spare.moved_to(range.start, bytes),
            None => page.piece(range.start, bytes),
        };
        piece.inherit(busy_until.filter(|point| !point.is_reached()).as_slice());
        let pieces = &mut pieces[numbers];
        let were_empty = pieces.iter().filter(|&&count| count == 0).count();
        pieces.iter_mut().for_each(|count| *count += 1);
        self.empty_pages -= were_empty;
        (piece, segment)
    }

    /// Takes back a range that `cut` gave out.
    pub fn put_back(&mut self, span: Span, timeline: u64) {
        let (Segment { pieces, .. }, numbers) = self.pages_under(span.segment, &span.range);
        let pieces = &mut pieces[numbers];
        pieces.iter_mut().for_each(|count| *count -= 1);
        self.empty_pages += pieces.iter().filter(|&&count| count == 0).count();
        let timeline = if span.busy_until.is_some() { span.owner() } else { timeline };
        self.free.merge(span, timeline);
    }

    pub fn note_split(&mut self, segment: u64, address: u64) {
        let (Segment { pieces, .. }, numbers) =
            self.pages_under(segment, &(address - 1..address + 1));
        pieces[numbers.start] += u32::from(numbers.len() == 1);
    }

    /// Keeps a block of this segment that has no release, unless it would keep a page alive.
    pub fn recycle(&mut self, mut block: Block, segment: u64) {
        let spares = &mut self.segments.get_mut(&segment).expect("it was just there").spares;
        if block.bytes() != self.page_bytes && spares.len() < MOST_SPARES {
            block.forget_uses();
            spares.push(block);
        }
    }

    /// Takes out empty pages, last first, until they add up to `bytes`. Each follows the work that
    /// may still use it. `may_go` judges a page by its range and the spans on it.
    pub fn remove_empty_pages(
        &mut self,
        bytes: usize,
        mut may_go: impl FnMut(Range<u64>, &Spans) -> bool,
    ) -> Vec<Block> {
        let Self { segments, free, .. } = self;
        let all = segments.values_mut().flat_map(|it| it.pages.iter_mut().zip(&it.pieces)).rev();
        let empty = all.filter(|&(ref page, &pieces)| page.is_some() && pieces == 0);
        let remove = |(page, _): (&mut Option<Block>, _)| {
            let mut page = page.take_if(|page| may_go(page.range(), free))?;
            page.inherit(&free.cut(page.range()));
            Some(page)
        };
        let wanted = bytes.div_ceil(self.page_bytes);
        let removed: Vec<_> =
            empty.take(self.empty_pages).filter_map(remove).take(wanted).collect();
        (self.pages, self.empty_pages) =
            (self.pages - removed.len(), self.empty_pages - removed.len());
        if !removed.is_empty() {
            segments.retain(|_, segment| segment.pages.iter().any(Option::is_some));
        }
        removed
    }
}

impl Drop for Band {
    fn drop(&mut self) {
        // The spans know what work still uses the pages, and the pages have to wait for it.
        self.remove_empty_pages(usize::MAX, |_, _| true);
    }
}
