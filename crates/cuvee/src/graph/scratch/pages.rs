//! An arena's pages, and the addresses at which it maps them.
//!
//! The pages are blocks from the user's resource, mapped a second time. Only weak references are
//! kept here, so a page goes back to the resource when no graph or buffer lies on it any more.

use super::layout::pages_of;
use crate::Result;
use crate::memory::SharedAllocation;
use crate::memory::virtual_memory::{Mapping, PAGE_BYTES, Reservation, VirtualMemory};
use crate::sys::CUdeviceptr;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// A page at one of its addresses. Its holders drop it only once their work has finished.
pub(super) struct MappedPage {
    mapping: Mapping,
    _block: Arc<SharedAllocation>,
}

impl MappedPage {
    pub fn address(&self) -> CUdeviceptr {
        self.mapping.address
    }
}

#[derive(Default)]
pub(super) struct Pages {
    /// By their numbers.
    blocks: Vec<Weak<SharedAllocation>>,
    /// The addresses at which the pages lie in the order of their numbers. When the arena outgrows
    /// it, a larger one takes its place, and earlier graphs go on using the old one.
    window: Weak<Reservation>,
    in_window: Vec<Weak<MappedPage>>,
}

/// The arena's pages by their numbers, kept alive while a buffer is being placed.
pub(super) type HeldPages = Vec<Option<Arc<SharedAllocation>>>;

impl Pages {
    pub fn hold(&self) -> HeldPages {
        self.blocks.iter().map(Weak::upgrade).collect()
    }

    pub fn add(&mut self, held: &mut HeldPages, number: usize, block: SharedAllocation) {
        let len = held.len().max(number + 1);
        held.resize(len, None);
        self.blocks.resize(len, Weak::new());
        self.blocks[number] = Arc::downgrade(held[number].insert(Arc::new(block)));
    }

    /// The pages of `extents` side by side. All of them are in `held`.
    pub fn map(
        &mut self,
        memory: &Arc<VirtualMemory>,
        held: &HeldPages,
        extents: &[Range<usize>],
    ) -> Result<Vec<Arc<MappedPage>>> {
        if let [extent] = extents {
            return self.map_in_window(memory, held, pages_of(extent));
        }
        let numbers: Vec<_> = extents.iter().flat_map(pages_of).collect();
        let reservation = memory.reserve(numbers.len() * PAGE_BYTES, 0)?;
        map_at(&reservation, 0, numbers.into_iter(), held)
    }

    fn map_in_window(
        &mut self,
        memory: &Arc<VirtualMemory>,
        held: &HeldPages,
        numbers: Range<usize>,
    ) -> Result<Vec<Arc<MappedPage>>> {
        // A page whose last holder is leaving may not be unmapped yet, so its place cannot be used.
        let is_leaving =
            |page: &Weak<MappedPage>| !page.ptr_eq(&Weak::new()) && page.strong_count() == 0;
        let slots = self.in_window.get(numbers.clone());
        let mut mapped: Vec<_> = slots.unwrap_or_default().iter().map(Weak::upgrade).collect();
        let is_usable = slots.is_some_and(|slots| !slots.iter().any(is_leaving));
        let window = match self.window.upgrade().filter(|_| is_usable) {
            Some(window) => window,
            None => {
                let len = (4 * numbers.end).max(held.len());
                let window = memory.reserve(len * PAGE_BYTES, 0)?;
                self.window = Arc::downgrade(&window);
                self.in_window = (0..len).map(|_| Weak::new()).collect();
                mapped = vec![None; numbers.len()];
                window
            }
        };
        let mut pages = Vec::new();
        for run in mapped.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let first = numbers.start + pages.len();
            match run[0] {
                Some(_) => pages.extend(run.iter().flatten().cloned()),
                None => pages.extend(map_at(&window, first, first..first + run.len(), held)?),
            }
        }
        for (slot, page) in self.in_window[numbers].iter_mut().zip(&pages) {
            *slot = Arc::downgrade(page);
        }
        Ok(pages)
    }
}

/// Maps the pages with these numbers side by side, from page `first` of the reservation on.
fn map_at(
    reservation: &Arc<Reservation>,
    first: usize,
    numbers: impl Iterator<Item = usize>,
    held: &HeldPages,
) -> Result<Vec<Arc<MappedPage>>> {
    let blocks: Vec<_> = numbers.filter_map(|number| held[number].clone()).collect();
    let start = reservation.address + (first * PAGE_BYTES) as u64;
    let mappings =
        reservation.map(start, blocks.iter().filter_map(|block| block.page().cloned()))?;
    let pages = mappings.into_iter().zip(blocks);
    Ok(pages.map(|(mapping, _block)| Arc::new(MappedPage { mapping, _block })).collect())
}
