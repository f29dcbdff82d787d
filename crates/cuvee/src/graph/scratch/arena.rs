//! The pages that a scratch has from one resource, and the buffers that lie on them.
//!
//! Buffers of any size overlap those that were dropped before them. Where the free pages are not
//! side by side they are mapped again so that they are, so the arena stays near its peak use.

use super::layout::{self, Extents, Gaps};
use super::pages::{MappedPage, Pages};
use crate::memory::Tenancy;
use crate::memory::virtual_memory::{PAGE_BYTES, VirtualMemory};
use crate::memory::{AnyResource, BLOCK_ALIGN, Block, HostUser, Lease, SharedAllocation};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Mapping pages again takes time, so the arena first grows by this fraction past its peak use.
const SLACK_FRACTION: usize = 8;

pub(super) struct Arena {
    resource: AnyResource,
    memory: Arc<VirtualMemory>,
    /// Stands for all the arena's memory: every replay writes it, so they run one at a time.
    pub turn: SharedAllocation,
    /// Numbers buffers and captures in the order of their arrival.
    next_id: AtomicU64,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pages: Pages,
    /// The buffers whose contents somebody may still need.
    pub tenants: BTreeMap<u64, Tenant>,
    /// All that each capture or graph writes.
    pub written_by: BTreeMap<u64, Extents>,
    peak_bytes: usize,
}

#[derive(Clone)]
pub(super) struct Tenant {
    pub allocation: SharedAllocation,
    pub extents: Extents,
    /// The id of the capture that made it.
    pub capture: u64,
}

/// A new buffer.
pub(super) struct Placed {
    pub lease: Lease,
    pub generation: u64,
    pub extents: Extents,
    pub pages: Vec<Arc<MappedPage>>,
}

fn page_from(resource: &AnyResource) -> Result<SharedAllocation> {
    SharedAllocation::new(resource, PAGE_BYTES, None, HostUser::NOBODY)
}

impl Arena {
    /// None if the resource's memory cannot be mapped again.
    pub fn new(resource: &AnyResource) -> Result<Option<Arc<Self>>> {
        let Some(memory) = page_from(resource)?.page().map(|page| page.memory.clone()) else {
            return Ok(None);
        };
        let turn = SharedAllocation::of(Block::empty(), HostUser::NOBODY);
        turn.provenance.exempt();
        let (resource, (next_id, state)) = (resource.clone(), Default::default());
        Ok(Some(Arc::new(Self { resource, memory, turn, next_id, state })))
    }

    pub fn new_id(&self) -> u64 {
        self.next_id.fetch_add(1, Relaxed)
    }

    /// No buffer so far has this id or a higher one.
    pub fn next_id(&self) -> u64 {
        self.next_id.load(Relaxed)
    }

    /// The bytes of the pages that graphs and buffers lie on.
    pub fn bytes(&self) -> usize {
        let mut state = self.state.lock();
        self.forget_free_tenants(&mut state);
        let tenants = state.tenants.values().map(|tenant| &tenant.extents);
        let extents = tenants.chain(state.written_by.values()).flatten();
        BTreeSet::from_iter(extents.flat_map(layout::pages_of)).len() * PAGE_BYTES
    }

    pub fn forget_free_tenants(&self, state: &mut State) {
        state.tenants.retain(|_, Tenant { allocation, .. }| {
            let is_free = allocation.tenancy.is_free();
            if is_free {
                // Whatever takes its place has to wait for the work that still reads it.
                self.turn.tracker().inherit(&allocation.unfinished_uses());
            }
            !is_free
        });
    }

    /// Makes a buffer for a capture, away from the live ones and from `avoided`.
    pub fn place(
        &self,
        capture: u64,
        (bytes, align): (usize, usize),
        avoided: &[Range<usize>],
    ) -> Result<Placed> {
        let (len, align) = (bytes.next_multiple_of(BLOCK_ALIGN), align.max(BLOCK_ALIGN));
        // A resource is the user's code, so these are taken and dropped without the lock.
        let (mut spare, mut held) = (Vec::new(), Vec::new());
        loop {
            held.clear();
            let mut state = self.state.lock();
            self.forget_free_tenants(&mut state);
            held = state.pages.hold();
            let has_page: Vec<_> = held.iter().map(Option::is_some).collect();
            let extents = state.choose(len, align, avoided, &has_page);
            let numbers = extents.iter().flat_map(layout::pages_of);
            let lacking: Vec<_> =
                numbers.filter(|&page| has_page.get(page) != Some(&true)).collect();
            if lacking.len() > spare.len() {
                drop(state);
                for _ in spare.len()..lacking.len() {
                    spare.push(self.new_page()?);
                }
                continue;
            }
            for (number, page) in lacking.into_iter().zip(spare.drain(..)) {
                state.pages.add(&mut held, number, page);
            }
            let pages = state.pages.map(&self.memory, &held, &extents)?;
            let (address, kept) =
                (pages[0].address() + (extents[0].start % PAGE_BYTES) as u64, pages.clone());
            let block = Block::mapped(&self.memory, address, len).released_by(move || drop(kept));
            let allocation = SharedAllocation::of(block, HostUser::NOBODY);
            let (lease, generation) = Tenancy::lease(&allocation);
            let written = state.written_by.entry(capture).or_default();
            written.extend(layout::without(&extents, written));
            let tenant = Tenant { allocation, extents: extents.clone(), capture };
            state.tenants.insert(self.new_id(), tenant);
            return Ok(Placed { lease, generation, extents, pages });
        }
    }

    fn new_page(&self) -> Result<SharedAllocation> {
        let block = page_from(&self.resource)?;
        if !block.page().is_some_and(|page| Arc::ptr_eq(&page.memory, &self.memory)) {
            let message = "the resource has no more whole pages";
            return Err(Error::new(ErrorKind::OutOfMemory, "allocating", message));
        }
        self.turn.tracker().inherit(&block.unfinished_uses());
        Ok(block)
    }
}

impl State {
    fn choose(
        &mut self,
        len: usize,
        align: usize,
        avoided: &[Range<usize>],
        has_page: &[bool],
    ) -> Extents {
        let live = self.tenants.values().flat_map(|tenant| &tenant.extents);
        let taken: Vec<_> = live.chain(avoided).cloned().collect();
        self.peak_bytes = self.peak_bytes.max(len + taken.iter().map(Range::len).sum::<usize>());
        let gaps = Gaps::between(taken);
        let missing =
            |it: &Extents| layout::missing(it.iter().flat_map(layout::pages_of), has_page);
        let contiguous = Extents::from([gaps.contiguous(len, align, has_page)]);
        let pages = has_page.iter().filter(|&&has| has).count() + missing(&contiguous);
        if pages * PAGE_BYTES <= self.peak_bytes + self.peak_bytes / SLACK_FRACTION {
            return contiguous;
        }
        let scattered = gaps.scattered(len, has_page);
        if missing(&scattered) < missing(&contiguous) { scattered } else { contiguous }
    }
}
