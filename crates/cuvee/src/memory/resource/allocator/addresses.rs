//! A band's reserved addresses, and mapping new pages into them.

use super::spans::{Span, Spans};
use crate::Result;
use crate::memory::Block;
use crate::memory::virtual_memory::{Reservation, VirtualMemory};
use crate::sync::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// A page is unmapped by whichever thread releases it, so this has a lock of its own.
#[derive(Clone, Default)]
pub(super) struct Addresses(Arc<Mutex<Unmapped>>);

#[derive(Default)]
struct Unmapped {
    gaps: Spans,
    reservations: BTreeMap<u64, Arc<Reservation>>,
}

/// Addresses that are set aside for new pages. What is left of them goes back on a drop.
pub(super) struct Vacancy {
    pub range: Range<u64>,
    reservation: Arc<Reservation>,
    addresses: Addresses,
}

impl Addresses {
    /// The fewest pages that, with the `free` spans beside them, make room for `bytes`.
    pub fn beside(&self, free: &Spans, bytes: u64, page: u64, timeline: u64) -> Option<Vacancy> {
        let mut unmapped = self.0.lock();
        let candidates = unmapped.gaps.iter().filter_map(|gap| {
            let [before, after] = free.neighbours(gap, timeline).map(|it| it.map_or(0, Span::len));
            let len = bytes.saturating_sub(before).max(1).next_multiple_of(page).min(gap.len());
            let room = before + len + if len == gap.len() { after } else { 0 };
            (room >= bytes).then_some((len, gap.range.start, gap.segment))
        });
        let (len, start, segment) = candidates.min()?;
        unmapped.gaps.cut(start..start + len);
        let reservation = unmapped.reservations[&segment].clone();
        Some(Vacancy { range: start..start + len, reservation, addresses: self.clone() })
    }

    /// The first `bytes` of a new reservation.
    pub fn add(&self, reservation: Arc<Reservation>, bytes: u64) -> Vacancy {
        let (start, mut unmapped) = (reservation.address, self.0.lock());
        let rest = start + bytes..start + reservation.bytes as u64;
        if !rest.is_empty() {
            unmapped.gaps.merge(Span::idle(rest, start), 0);
        }
        unmapped.reservations.insert(start, reservation.clone());
        Vacancy { range: start..start + bytes, reservation, addresses: self.clone() }
    }
}

impl Vacancy {
    pub fn segment(&self) -> u64 {
        self.reservation.address
    }

    /// Fills it with new pages, each a block that unmaps itself when it is released.
    pub fn map(mut self, page_bytes: usize) -> Result<Vec<Block>> {
        let memory: &Arc<VirtualMemory> = &self.reservation.memory;
        let pages = self.range.clone().step_by(page_bytes).map(|_| memory.new_page(page_bytes));
        let mappings =
            self.reservation.map(self.range.start, pages.collect::<Result<Vec<_>>>()?)?;
        let blocks = mappings.into_iter().map(|mut mapping| {
            let range = mapping.address..mapping.address + page_bytes as u64;
            self.range.start = range.end;
            let (reservation, addresses) = (self.reservation.clone(), self.addresses.clone());
            let mut vacancy = Self { range, reservation, addresses };
            let block = Block::mapped(memory, mapping.address, page_bytes);
            block.with_page(mapping.page.clone()).released_by(move || {
                if !mapping.unmap() {
                    vacancy.range = 0..0;
                }
                drop((mapping, vacancy));
            })
        });
        Ok(blocks.collect())
    }
}

impl Drop for Vacancy {
    fn drop(&mut self) {
        if self.range.is_empty() {
            return;
        }
        let (start, mut unmapped) = (self.segment(), self.addresses.0.lock());
        unmapped.gaps.merge(Span::idle(self.range.clone(), start), 0);
        let whole = start..start + self.reservation.bytes as u64;
        if unmapped.gaps.overlapping(whole.clone()).next().is_some_and(|gap| gap.range == whole) {
            unmapped.gaps.cut(whole);
            unmapped.reservations.remove(&start);
        }
    }
}
