//! The pages of one band of sizes, and what is free on them.

use super::addresses::Addresses;
use super::spans::{Span, Spans};
use crate::memory::Block;
use crate::stream::Point;
use std::collections::BTreeMap;
use std::ops::Range;

struct BandPage {
    /// A mapped page or a slab. Releasing it gives the memory to the driver.
    block: Block,
    segment: u64,
    /// How many blocks that have been cut lie on it, wholly or partly.
    pieces: usize,
}

pub(super) struct Band {
    pub page_bytes: usize,
    pub free: Spans,
    pub addresses: Addresses,
    pages: BTreeMap<u64, BandPage>,
    /// How many pages have no pieces.
    empty_pages: usize,
}

impl Band {
    pub fn new(page_bytes: usize) -> Self {
        let (free, addresses, pages) = Default::default();
        Self { page_bytes, free, addresses, pages, empty_pages: 0 }
    }

    pub fn held_bytes(&self) -> usize {
        self.pages.len() * self.page_bytes
    }

    pub fn empty_bytes(&self) -> usize {
        self.empty_pages * self.page_bytes
    }

    /// Adds an idle page for `timeline` to use.
    pub fn add_page(&mut self, block: Block, segment: u64, timeline: u64) {
        self.free.merge(Span::idle(block.range(), segment), timeline);
        self.pages.insert(block.address(), BandPage { block, segment, pieces: 0 });
        self.empty_pages += 1;
    }

    fn page_at(&self, address: u64) -> Option<&BandPage> {
        let (_, page) = self.pages.range(..=address).next_back()?;
        page.block.range().contains(&address).then_some(page)
    }

    pub fn holds(&self, address: u64) -> bool {
        self.page_at(address).is_some()
    }

    fn pages_under(&self, range: &Range<u64>) -> Range<u64> {
        range.start.saturating_sub(self.page_bytes as u64 - 1)..range.end
    }

    /// Cuts out a free range, as a block of its first `bytes` that has no release yet.
    pub fn cut(&mut self, range: Range<u64>, bytes: usize) -> Block {
        for (_, page) in self.pages.range_mut(self.pages_under(&range)) {
            self.empty_pages -= usize::from(page.pieces == 0);
            page.pieces += 1;
        }
        let page = self.page_at(range.start).expect("free spans lie on pages");
        let mut piece = page.block.piece(range.start, bytes);
        piece.inherit(&self.free.cut(range));
        piece
    }

    /// Takes back a range that `cut` gave out.
    pub fn put_back(&mut self, range: Range<u64>, busy_until: Option<Point>, timeline: u64) {
        let mut segment = 0;
        for (_, page) in self.pages.range_mut(self.pages_under(&range)) {
            page.pieces -= 1;
            self.empty_pages += usize::from(page.pieces == 0);
            segment = page.segment;
        }
        let span = Span { range, segment, busy_until };
        let timeline = if span.busy_until.is_some() { span.owner() } else { timeline };
        self.free.merge(span, timeline);
    }

    /// Takes out empty pages, last first, until they add up to `bytes`. Each follows the work that
    /// may still use it. `may_go` judges a page by its range and the spans on it.
    pub fn remove_empty_pages(
        &mut self,
        bytes: usize,
        mut may_go: impl FnMut(Range<u64>, &Spans) -> bool,
    ) -> Vec<Block> {
        let empty =
            self.pages.values().rev().filter(|page| page.pieces == 0).take(self.empty_pages);
        let chosen: Vec<_> = empty
            .map(|page| page.block.range())
            .filter(|range| may_go(range.clone(), &self.free))
            .take(bytes.div_ceil(self.page_bytes))
            .collect();
        self.empty_pages -= chosen.len();
        let remove = |range: Range<u64>| {
            let mut block = self.pages.remove(&range.start).expect("it was just found").block;
            block.inherit(&self.free.cut(range));
            block
        };
        chosen.into_iter().map(remove).collect()
    }
}

impl Drop for Band {
    fn drop(&mut self) {
        // The spans know what work still uses the pages, and the pages have to wait for it.
        self.remove_empty_pages(usize::MAX, |_, _| true);
    }
}
