//! The allocator behind a device's default resources.
//!
//! A dropped block goes on a shelf as it is, so that the next request of its size calls nothing and
//! searches nothing. Only a request that finds no such block merges shelved ones into the [`Heap`],
//! which cuts by best fit, maps pages when it has to, and gives back those that are empty.

mod addresses;
mod allowance;
mod band;
mod heap;
mod sizes;
mod source;
mod spans;

pub(crate) use source::Source;

use super::shelves::{self, Shelves};
use super::{CacheUsage, MemoryResource};
use crate::driver::{self, NoReclaim};
use crate::memory::allocation::Origin;
use crate::memory::{Access, Block};
use crate::sync::{BriefMutex, Mutex};
use crate::{Error, ErrorKind, Result, Stream, background};
use allowance::{Allowance, PATIENCE};
use heap::{Heap, Progress};
use sizes::{BANDS, FIRST_LARGE_BAND, LARGE};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Instant;

/// Where a driver checks bounds, this many bytes after each block belong to no other.
const RED_ZONE: u16 = 512;

pub(crate) struct Allocator<A: Access> {
    shelves: BriefMutex<Shelves>,
    heap: Arc<SharedHeap>,
    source: Source,
    /// The bytes of the blocks that come whole from the source, and are no part of the heap.
    whole_bytes: AtomicUsize,
    allowance: Allowance,
    /// All the memory that there is.
    capacity: usize,
    this: Weak<Self>,
    access: PhantomData<A>,
}

/// Every block that was cut from the heap keeps it alive.
struct SharedHeap {
    heap: Mutex<Heap>,
    /// The heap's free bytes, for a drop to read without the lock.
    free_bytes: AtomicUsize,
}

impl SharedHeap {
    fn change<T>(&self, change: impl FnOnce(&mut Heap) -> T) -> T {
        // Reclaiming takes this lock, and so may a drop that the change sets off.
        let _not_again = NoReclaim::begin();
        let mut heap = self.heap.lock();
        let result = change(&mut heap);
        self.free_bytes.store(heap.free_bytes(), Relaxed);
        result
    }
}

impl<A: Access> Allocator<A> {
    /// One that usually keeps at most `limit` unused bytes.
    ///
    /// # Safety
    ///
    /// The source's memory is what `A` describes.
    pub unsafe fn new(source: Source, limit: usize, capacity: usize) -> Arc<Self> {
        let heap = SharedHeap { heap: Mutex::new(Heap::new()), free_bytes: AtomicUsize::new(0) };
        Arc::new_cyclic(|this| Self {
            shelves: BriefMutex::new(Shelves::new(source.reuses_larger_blocks())),
            heap: Arc::new(heap),
            source,
            whole_bytes: AtomicUsize::new(0),
            allowance: Allowance::new(if crate::debug::is_on() { 0 } else { limit }),
            capacity,
            this: this.clone(),
            access: PhantomData,
        })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn usage(&self) -> CacheUsage {
        if background::fork::is_child() {
            return CacheUsage::default();
        }
        let held = self.heap.change(|heap| heap.held_bytes()) + self.whole_bytes.load(Relaxed);
        let used = self.shelves.lock().used;
        CacheUsage { used, cached: held.saturating_sub(used) }
    }

    #[inline(never)]
    fn allocate_anew(&self, asked: usize, size: usize, timeline: u64) -> Result<Block> {
        if asked > self.capacity {
            let (total, used) = (self.capacity, self.usage().used);
            let message = format!(
                "{asked} bytes were asked for, and there are {total} in all, free or not. Buffers \
                 use {used} bytes."
            );
            return Err(Error::new(ErrorKind::OutOfMemory, "allocating", message));
        }
        crate::device::refuse_in_host_closure()?;
        let block = match self.find_room(size, timeline) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                self.make_room(asked, size, timeline)
            }
            outcome => outcome,
        }?;
        self.shelves.lock().add_used(block.bytes());
        Ok(block)
    }

    fn find_room(&self, size: usize, timeline: u64) -> Result<Block> {
        if size > self.source.largest_piece() {
            return self.allocate_whole(size);
        }
        let (bands, rivals) = (sizes::bands_for(size), sizes::sharing_pages_with(size));
        // Small blocks are worth more on their shelves than the room that merging them would gain.
        if size > LARGE {
            self.merge_shelved(rivals.clone(), timeline, |block| block.is_ready_for(timeline));
        }
        if let Some(block) = self.heap.change(|heap| self.cut(heap, bands.clone(), size, timeline))
        {
            return Ok(block);
        }
        // Before it grows, it looks at the blocks of near sizes and then at all. Pages that this
        // leaves empty can be traded for the new ones.
        let mut progress = Progress::default();
        for sizes in [rivals, 0..self.source.largest_piece().saturating_add(1)] {
            self.merge_shelved(sizes, timeline, |block| {
                let mut elsewhere = block.unfinished_uses();
                elsewhere.retain(|point| point.timeline.id() != timeline);
                elsewhere.iter().all(|point| progress.has_finished(point))
            });
            let block = self.heap.change(|heap| {
                heap.take_over(bands.clone(), timeline);
                self.cut(heap, bands.clone(), size, timeline)
            });
            if let Some(block) = block {
                return Ok(block);
            }
        }
        self.grow(None, size, timeline)
    }

    fn red_zone(&self, size: usize) -> u16 {
        let is_alone = sizes::own_band(size) == sizes::SINGLE_PAGES;
        if driver::checker().is_some() && !is_alone { RED_ZONE } else { 0 }
    }

    fn cut(
        &self,
        heap: &mut Heap,
        bands: impl Iterator<Item = usize>,
        size: usize,
        timeline: u64,
    ) -> Option<Block> {
        let mut block = heap.cut(bands, size, self.red_zone(size), timeline)?;
        self.give_release(&mut block);
        Some(block)
    }

    /// Makes a piece go back to the heap if it is dropped instead of being given back.
    fn give_release(&self, block: &mut Block) {
        let (shared, range) = (self.heap.clone(), block.range());
        let origin = block.origin().expect("it was cut from the heap");
        block.set_release(move || shared.change(|heap| heap.put_back(range, origin, None, 0)));
    }

    /// Cuts a block from new pages, in this band or else the usual one.
    #[cold]
    fn grow(&self, band: Option<usize>, size: usize, timeline: u64) -> Result<Block> {
        let wanted = Instant::now();
        let band = band.unwrap_or_else(|| self.heap.change(|heap| heap.band_to_grow(size)));
        let cut = |heap: &mut Heap| self.cut(heap, band..band + 1, size, timeline);
        let block = match &self.source {
            Source::Pages(memory) => self.heap.change(|heap| {
                let len = size + usize::from(self.red_zone(size));
                // Another thread may have made room meanwhile.
                if let Some(block) = cut(heap) {
                    return Ok::<_, Error>(Some(block));
                }
                let added = heap.map_pages(memory, self.capacity, band, len, timeline);
                if self.allowance.note_growth(*added.as_ref().unwrap_or(&0), wanted) {
                    self.restore_limit_when_unneeded();
                }
                added.map(|_| cut(heap))
            })?,
            Source::Slabs(slabs) => {
                let slab =
                    self.heap.change(Heap::take_idle_slab).map_or_else(|| slabs.slab(), Ok)?;
                self.heap.change(|heap| {
                    let segment = slab.address();
                    heap.add_page(band, slab, segment, timeline);
                    cut(heap)
                })
            }
        };
        Ok(block.expect("the new pages have room"))
    }

    fn allocate_whole(&self, bytes: usize) -> Result<Block> {
        let Source::Slabs(slabs) = &self.source else { unreachable!("pages serve every size") };
        let block = slabs.whole(bytes)?;
        self.whole_bytes.fetch_add(block.bytes(), Relaxed);
        Ok(block)
    }

    /// Gives everything back and tries again. As a last resort it takes room in any band.
    #[cold]
    fn make_room(&self, asked: usize, size: usize, timeline: u64) -> Result<Block> {
        let usage = self.usage();
        self.allowance.while_emptying(usage.cached, || self.give_all_back())?;
        let block = match &self.source {
            Source::Slabs(_) => self.allocate_whole(asked),
            Source::Pages(_) => self.grow(None, size, timeline).or_else(|error| {
                // The smallest pages waste the least.
                let has_larger_pages = sizes::own_band(size) > FIRST_LARGE_BAND;
                let smallest = Some(FIRST_LARGE_BAND);
                if has_larger_pages { self.grow(smallest, size, timeline) } else { Err(error) }
            }),
        };
        let anywhere = |heap: &mut Heap| {
            heap.take_over(0..BANDS, timeline);
            self.cut(heap, 0..BANDS, size, timeline)
        };
        block.or_else(|error| {
            let may_cut = size <= self.source.largest_piece();
            let refusal = || self.source.explain(error, asked).explain(usage.given_back(asked));
            may_cut.then(|| self.heap.change(anywhere)).flatten().ok_or_else(refusal)
        })
    }

    /// Merges into the heap the shelved blocks of these sizes that `is_ready` accepts.
    fn merge_shelved(
        &self,
        sizes: Range<usize>,
        timeline: u64,
        mut is_ready: impl FnMut(&mut Block) -> bool,
    ) {
        let mut blocks = self.shelves.lock().remove_sizes(sizes);
        // Asking may call the driver, which is too slow for the shelves' lock.
        let busy: Vec<_> = blocks.extract_if(.., |(_, block)| !is_ready(block)).collect();
        if !busy.is_empty() {
            self.shelves.lock().restore(busy);
        }
        self.merge(blocks.into_iter().map(|(_, block)| block), timeline, drop);
    }

    /// Merges blocks into the heap. Those that it cannot take go to `release`.
    fn merge(&self, blocks: impl Iterator<Item = Block>, timeline: u64, release: fn(Block)) {
        let mut others = Vec::new();
        self.heap.change(|heap| {
            for mut block in blocks {
                let mut uses = block.unfinished_uses();
                match block.origin() {
                    None => {
                        self.whole_bytes.fetch_sub(block.bytes(), Relaxed);
                        others.push(block);
                    }
                    Some(_) if uses.len() > 1 => others.push(block),
                    Some(origin) => {
                        block.forget_release();
                        heap.put_back(block.range(), origin, uses.pop(), timeline);
                        heap.recycle(block, origin);
                    }
                }
            }
        });
        others.into_iter().for_each(release);
    }

    /// Gives memory back, oldest first, until no more than the limit is unused.
    #[cold]
    fn keep_to_limit(&self) {
        // This drop may come from within the heap's lock. The next one will do instead.
        while driver::may_reclaim() {
            let shelved = self.shelves.lock().cached;
            let pages = self.heap.change(|heap| {
                let excess = (shelved + heap.free_bytes()).saturating_sub(self.allowance.now());
                heap.remove_empty_pages(excess)
            });
            self.allowance.note_release(pages.into_iter().map(|page| page.bytes()).sum());
            let evicted = self.shelves.lock().evict_down_to(self.room_on_shelves());
            if evicted.is_empty() {
                return;
            }
            self.merge(evicted.into_iter(), 0, drop);
        }
    }

    /// Starts a thread that ends once more than the usual limit has gone unused for a while.
    fn restore_limit_when_unneeded(&self) {
        let this = self.this.clone();
        let watch = move || {
            while let Some(allocator) = this.upgrade().filter(|it| it.allowance.is_lifted()) {
                allocator.shelves.lock().take_peak();
                drop(allocator);
                std::thread::sleep(PATIENCE);
                let Some(allocator) = this.upgrade() else { return };
                let CacheUsage { used, cached } = allocator.usage();
                let never_used =
                    (used + cached).saturating_sub(allocator.shelves.lock().take_peak());
                // With nothing to gain from a lifted limit, this thread can go too.
                if never_used > allocator.allowance.usual
                    || used + cached <= allocator.allowance.usual
                {
                    allocator.allowance.restore();
                    // The janitor knows to keep out of the driver once the process exits.
                    return background::defer(Vec::new(), move || allocator.keep_to_limit());
                }
            }
        };
        if !background::spawn("trimmer", watch) {
            self.allowance.restore();
        }
    }

    /// The gaps between live blocks cannot be given back. If they alone come near the limit, the
    /// shelves still get a little room, or every drop would have to merge.
    #[inline]
    fn room_on_shelves(&self) -> usize {
        let limit = self.allowance.now();
        limit.checked_sub(self.heap.free_bytes.load(Relaxed)).unwrap_or(limit / 16)
    }

    /// Gives back all that it can without a helper thread, and says whether there was any. The
    /// caller may hold a stream's lock, which a helper could need.
    pub fn reclaim(&self) -> bool {
        self.allowance.restore();
        let blocks = self.shelves.lock().evict_down_to(0);
        let had_whole_blocks = blocks.iter().any(|block| block.origin().is_none());
        self.merge(blocks.into_iter(), 0, Block::release_now);
        let pages = self.heap.change(|heap| {
            heap.start_afresh();
            heap.remove_empty_pages(usize::MAX)
        });
        let had_pages = !pages.is_empty();
        pages.into_iter().for_each(Block::release_now);
        had_pages || had_whole_blocks
    }

    /// Like `reclaim`, and also waits for what helper threads have yet to give back.
    pub fn give_all_back(&self) -> Result<()> {
        crate::device::refuse_in_host_closure()?;
        // What the helpers finish may land on the shelves, and what cannot go now goes to them.
        self.reclaim();
        crate::finish_drops();
        self.reclaim();
        self.source.trim()
    }
}

// SAFETY: the blocks are disjoint parts of the source's memory, which `new` was promised is `A`.
unsafe impl<A: Access> MemoryResource for Allocator<A> {
    type Access = A;

    #[inline]
    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        let size = self.source.block_size(bytes).max(bytes);
        let timeline = shelves::timeline_id(stream)?;
        let reused = shelves::reuse(&self.shelves, size, timeline, self.allowance.usual);
        let mut block = reused.map_or_else(|| self.allocate_anew(bytes, size, timeline), Ok)?;
        *block.home() = timeline;
        Ok(block)
    }

    #[inline]
    unsafe fn deallocate(&self, block: Block) {
        let mut shelves = self.shelves.lock();
        if block.bytes() > self.allowance.usual && block.origin().is_none() {
            // It would push every other block out, and then go itself.
            shelves.used = shelves.used.saturating_sub(block.bytes());
            drop(shelves);
            return self.merge([block].into_iter(), 0, drop);
        }
        shelves.put(block);
        if shelves.cached > self.room_on_shelves() {
            drop(shelves);
            self.keep_to_limit();
        }
    }

    unsafe fn shrink(&self, block: &mut Block, bytes: usize) {
        let size = sizes::rounded(bytes);
        // What stays must be worth the pages that it keeps, and what goes must be worth a block.
        let suits = |origin: &Origin| {
            size > sizes::page_bytes(origin.band.into())
                && block.bytes().saturating_sub(size) > LARGE
        };
        let Some(origin) = block.origin().filter(suits) else { return };
        let (before, mut rest) = (block.bytes(), block.split_off(size));
        self.heap.change(|heap| heap.note_split(origin, rest.address()));
        self.give_release(block);
        self.give_release(&mut rest);
        // The red zone between the two is in use by neither.
        self.shelves.lock().used -= before - size - rest.bytes();
        // SAFETY: it is a piece of this heap, and counted as used.
        unsafe { self.deallocate(rest) };
    }

    fn trim(&self) -> Result<()> {
        self.give_all_back()
    }

    fn capacity(&self) -> usize {
        self.capacity
    }
}

impl<A: Access> Drop for Allocator<A> {
    fn drop(&mut self) {
        if !background::fork::is_child() {
            let blocks = self.shelves.get_mut().evict_down_to(0);
            self.merge(blocks.into_iter(), 0, drop);
        }
    }
}
