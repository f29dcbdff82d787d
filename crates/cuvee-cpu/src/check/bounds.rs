//! The buffers that a caching allocator has made of the driver's allocations.

use cuvee_exec::Shadow;
use rpds::RedBlackTreeMapSync;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
struct Block {
    end: u64,
    /// Where the buffer in the block ends. At its start, if it is free.
    live_end: u64,
    written: Option<Arc<Shadow>>,
}

/// What surrounds an address.
pub enum Place {
    /// A part of the allocation that no allocator has spoken of.
    Unmarked(Range<u64>),
    Buffer(Range<u64>, Option<Arc<Shadow>>),
    /// The rest of a block, past its buffer.
    Slack,
    Freed(Range<u64>),
}

/// The blocks by their starts. A clone is a cheap snapshot, which queued work keeps.
#[derive(Clone, Default)]
pub struct Bounds(RedBlackTreeMapSync<u64, Block>);

impl Bounds {
    pub fn set(&mut self, block: Range<u64>, live_end: u64, written: Option<Arc<Shadow>>) {
        self.forget(block.clone());
        self.0.insert_mut(block.start, Block { end: block.end, live_end, written });
    }

    /// Unmarks a range. Blocks that stick out of it keep their other parts.
    pub fn forget(&mut self, range: Range<u64>) {
        let below = self.0.range(..range.end).rev();
        let overlapping = below.take_while(|(_, block)| block.end > range.start);
        let overlapping: Vec<_> =
            overlapping.map(|(&start, block)| (start, block.clone())).collect();
        for (start, block) in overlapping {
            self.0.remove_mut(&start);
            for part in [start..range.start, range.end..block.end] {
                if !part.is_empty() {
                    let live_end = block.live_end.clamp(part.start, part.end);
                    self.0
                        .insert_mut(part.start, Block { end: part.end, live_end, ..block.clone() });
                }
            }
        }
    }

    /// The place of an address, cut to the allocation that holds it.
    pub fn place(&self, address: u64, allocation: Range<u64>) -> Place {
        let cut = |start: u64, end: u64| start.max(allocation.start)..end.min(allocation.end);
        match self.0.range(..=address).next_back() {
            Some((&start, block)) if address < block.live_end => {
                Place::Buffer(cut(start, block.live_end), block.written.clone())
            }
            Some((&start, block)) if address < block.end => match block.live_end == start {
                true => Place::Freed(cut(start, block.end)),
                false => Place::Slack,
            },
            below => {
                let above = self.0.range(address..).next().map_or(u64::MAX, |(&start, _)| start);
                Place::Unmarked(cut(below.map_or(0, |(_, block)| block.end), above))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_carved_from_a_free_block_leaves_the_rest_free_and_snapshots_alone() {
        let mut bounds = Bounds::default();
        bounds.set(100..400, 100, None);
        let before = bounds.clone();
        bounds.set(200..300, 250, None);
        let place = |address| bounds.place(address, 0..1000);
        assert!(matches!(place(50), Place::Unmarked(range) if range == (0..100)));
        assert!(matches!(place(199), Place::Freed(range) if range == (100..200)));
        assert!(matches!(place(249), Place::Buffer(range, _) if range == (200..250)));
        assert!(matches!(place(250), Place::Slack));
        assert!(matches!(place(300), Place::Freed(range) if range == (300..400)));
        assert!(matches!(place(400), Place::Unmarked(range) if range == (400..1000)));
        assert!(matches!(before.place(249, 0..1000), Place::Freed(_)));
    }
}
