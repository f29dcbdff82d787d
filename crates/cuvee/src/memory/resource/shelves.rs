//! A cache's unused blocks, by size.

use crate::memory::Block;
use crate::sync::BriefMutex;
use crate::{Result, Stream};
use std::collections::VecDeque;
use std::ops::Range;

/// How many of a size's newest blocks are looked at, so that a search takes constant time.
const WINDOW: usize = 96;

/// With this many of its own blocks waiting on other streams, a stream waits too instead of
/// growing the cache.
const RUN_AHEAD: usize = 8;

/// Asking the device takes as long as a small upload. So the host has this many small blocks in
/// flight before it asks, and one answer frees several.
const SMALL_IN_FLIGHT: usize = 32;
const SMALL_BYTES: usize = 16 << 10;

/// Oldest first, each with the time when it was shelved.
type Shelf = VecDeque<(u64, Block)>;

pub(super) struct Shelves {
    /// Sorted by size.
    by_size: Vec<(usize, Shelf)>,
    clock: u64,
    /// Whether a block may be up to a quarter larger than was asked.
    reuses_larger: bool,
    pub cached: usize,
    pub used: usize,
    peak: usize,
}

enum Found {
    Usable(Block),
    /// It was busy on another stream when last seen.
    Doubtful(Block),
}

/// The size to allocate for `bytes`: four steps to each doubling, and at most 2 MiB apart.
#[inline]
pub(super) fn size_class(bytes: usize) -> usize {
    let step = (1_usize << bytes.max(1).ilog2()) / 4;
    let mask = step.clamp(512, 2 << 20) - 1;
    bytes.saturating_add(mask) & !mask
}

/// The id of the stream's timeline, or 0.
#[inline(always)]
pub(super) fn timeline_id(stream: Option<&Stream>) -> Result<u64> {
    stream.map_or(Ok(0), Stream::timeline_id)
}

/// The best shelved block of `size` for the timeline with this id. `limit` is the most that the
/// shelves may keep.
#[inline(always)]
pub(super) fn reuse(
    shelves: &BriefMutex<Shelves>,
    size: usize,
    timeline: u64,
    limit: usize,
) -> Option<Block> {
    let found = shelves.lock().take(size, timeline, limit)?;
    match found {
        Found::Usable(block) => Some(block),
        Found::Doubtful(block) => reuse_if_finished(shelves, block, timeline),
    }
}

#[inline(never)]
fn reuse_if_finished(shelves: &BriefMutex<Shelves>, block: Block, timeline: u64) -> Option<Block> {
    let mut elsewhere = block.unfinished_uses();
    elsewhere.retain(|point| point.timeline.id() != timeline);
    if elsewhere.iter().all(|point| point.poll().unwrap_or(false)) {
        elsewhere.iter().for_each(|point| point.timeline.look_ahead(point.position));
        return Some(block);
    }
    shelves.lock().put(block);
    None
}

impl Shelves {
    pub fn new(reuses_larger: bool) -> Self {
        Self { by_size: Vec::new(), clock: 0, reuses_larger, cached: 0, used: 0, peak: 0 }
    }

    #[inline]
    pub fn add_used(&mut self, bytes: usize) {
        self.used += bytes;
        self.peak = self.peak.max(self.used);
    }

    /// The most bytes that were in use since the last call.
    pub fn take_peak(&mut self) -> usize {
        std::mem::replace(&mut self.peak, self.used)
    }

    #[inline]
    fn take(&mut self, size: usize, timeline: u64, limit: usize) -> Option<Found> {
        let closest = self.fitting(size).next();
        match closest
            .and_then(|(_, shelf)| shelf.pop_back_if(|(_, block)| block.is_ready_for(timeline)))
        {
            Some((_, block)) => Some(Found::Usable(self.hand_out(block))),
            None => self.search(size, timeline, limit),
        }
    }

    #[inline]
    fn fitting(&mut self, size: usize) -> impl Iterator<Item = &mut (usize, Shelf)> {
        let first = self.by_size.partition_point(|(shelved, _)| *shelved < size);
        let slack = if self.reuses_larger { size / 4 } else { 0 };
        self.by_size[first..].iter_mut().take_while(move |(shelved, _)| shelved - size <= slack)
    }

    #[inline(never)]
    fn search(&mut self, size: usize, timeline: u64, limit: usize) -> Option<Found> {
        let ready = self.fitting(size).find_map(|(_, shelf)| {
            let mut newest = shelf.iter_mut().rev().take(WINDOW);
            let age = newest.position(|(_, block)| block.is_ready_for(timeline))?;
            shelf.remove(shelf.len() - 1 - age)
        });
        if let Some((_, block)) = ready {
            return Some(Found::Usable(self.hand_out(block)));
        }
        let has_room = self.cached + self.used + size <= limit;
        let (_, shelf) = self.fitting(size).find(|(_, shelf)| !shelf.is_empty())?;
        if timeline == 0 && has_room && size <= SMALL_BYTES && shelf.len() < SMALL_IN_FLIGHT {
            return None;
        }
        let (mut own, mut oldest_own) = (0, 0);
        for (index, (_, block)) in shelf.iter_mut().enumerate().rev().take(WINDOW) {
            if timeline != 0 && *block.home() == timeline {
                (own, oldest_own) = (own + 1, index);
            }
        }
        let (_, block) = shelf.remove(oldest_own)?;
        let block = self.hand_out(block);
        Some(if own >= RUN_AHEAD { Found::Usable(block) } else { Found::Doubtful(block) })
    }

    #[inline]
    fn hand_out(&mut self, block: Block) -> Block {
        self.cached -= block.bytes();
        self.add_used(block.bytes());
        block
    }

    /// Shelves a block as the newest, which also lets another be the next doubtful one.
    #[inline]
    pub fn put(&mut self, block: Block) {
        self.used = self.used.saturating_sub(block.bytes());
        self.clock += 1;
        let clock = self.clock;
        self.shelf_for(&block).push_back((clock, block));
    }

    /// The shelf of a block that is about to go on it.
    #[inline(always)]
    fn shelf_for(&mut self, block: &Block) -> &mut Shelf {
        self.cached += block.bytes();
        let found = self.by_size.binary_search_by_key(&block.bytes(), |(size, _)| *size);
        let index = found.unwrap_or_else(|index| {
            self.by_size.insert(index, (block.bytes(), Shelf::new()));
            index
        });
        &mut self.by_size[index].1
    }

    /// Removes all blocks of these sizes, each with the time when it was shelved.
    pub fn remove_sizes(&mut self, sizes: Range<usize>) -> Vec<(u64, Block)> {
        let index_of = |size| self.by_size.partition_point(|(shelved, _)| *shelved < size);
        let shelves = self.by_size.drain(index_of(sizes.start)..index_of(sizes.end));
        let blocks: Vec<_> = shelves.flat_map(|(_, shelf)| shelf).collect();
        self.cached -= blocks.iter().map(|(_, block)| block.bytes()).sum::<usize>();
        blocks
    }

    /// Puts back some of what `remove_sizes` gave, as older than what has been shelved since.
    pub fn restore(&mut self, blocks: Vec<(u64, Block)>) {
        for (shelved_at, block) in blocks.into_iter().rev() {
            self.shelf_for(&block).push_front((shelved_at, block));
        }
    }

    /// Removes the oldest blocks until at most `limit` bytes are left.
    #[cold]
    pub fn evict_down_to(&mut self, limit: usize) -> Vec<Block> {
        if limit == 0 {
            return self.remove_sizes(0..usize::MAX).into_iter().map(|(_, block)| block).collect();
        }
        let mut evicted = Vec::new();
        while self.cached > limit {
            self.by_size.retain(|(_, shelf)| !shelf.is_empty());
            let oldest =
                self.by_size.iter_mut().map(|(_, shelf)| shelf).min_by_key(|shelf| shelf[0].0);
            let Some((_, block)) = oldest.and_then(VecDeque::pop_front) else { break };
            self.cached -= block.bytes();
            evicted.push(block);
        }
        evicted
    }
}
