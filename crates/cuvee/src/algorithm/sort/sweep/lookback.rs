//! Tells a tile where its run of each digit goes, from the status words of the tiles before it.
//!
//! The thread whose index is a digit does this for that digit. A status word holds a count in its
//! high bits and a state in its lowest two. Every pass leaves every word complete, and passes use
//! two sets of states by turns, so nothing has to clear the words between them.
//!
//! Counts wrap. To recover a whole position, a block keeps the exact one at a recent *anchor* tile.

use cuvee_ptx::{Access, Address, Scope, Type, Value, Variable};

use super::Sweep;
use crate::algorithm::sort::key::RADIX;
use crate::algorithm::sort::parts::Block;
use crate::algorithm::sort::shape::Scale;

pub(crate) const COUNT_BITS: u32 = 30;

/// The word is left from the pass before.
const STALE: u32 = 0;
/// The count is that of the tile alone.
const OWN: u32 = 1;
/// The count is the position at which the tile's run ends.
const COMPLETE: u32 = 2;

const ROW_BYTES: u32 = 4 * RADIX;

pub(super) struct Lookback<'k> {
    block: Block<'k>,
    sweep: Sweep,
    statuses: Address<'k>,
    /// What this pass flips in each state. Its `COMPLETE` is the next pass's `STALE`.
    flip: Value<'k>,
    anchor: Variable<'k>,
    /// A `U64` in shared memory: where this digit's run of the anchor tile starts.
    anchored: Address<'k>,
}

impl<'k> Lookback<'k> {
    /// `starts` says where each digit begins in the output, and `anchors` is room for a copy.
    pub fn new(
        block: Block<'k>,
        sweep: Sweep,
        statuses: Address<'k>,
        passes_before: Value<'k>,
        [starts, anchors]: [Address<'k>; 2],
    ) -> Self {
        let [start, anchored] = [starts, anchors].map(|table| table.index(block.thread, 8));
        block.kernel.if_then(block.thread.lt(RADIX), || anchored.store(start.load(Type::U64)));
        let (flip, anchor) = ((passes_before & 1) * COMPLETE, block.kernel.variable(block.word(0)));
        Self {
            block,
            sweep,
            statuses: statuses.with(Access::Relaxed(Scope::Device)),
            flip,
            anchor,
            anchored,
        }
    }

    fn status(&self, tile: Value<'k>) -> Address<'k> {
        self.statuses.index(tile.mul_add(RADIX, self.block.thread), 4)
    }

    fn in_high_bits(&self, count: Value<'k>) -> Value<'k> {
        count.cast(Type::U32) << (32 - self.sweep.count_bits)
    }

    /// The first position from `known` on that has the count of `word`.
    fn unwrap(&self, known: Value<'k>, word: Value<'k>) -> Value<'k> {
        known + ((word - self.in_high_bits(known)) >> (32 - self.sweep.count_bits)).cast(Type::U64)
    }

    pub fn publish_count(&self, tile: Value<'k>, count: Value<'k>) {
        self.status(tile).store(self.in_high_bits(count) | self.flip ^ OWN);
    }

    /// Where the tile's run starts, as a `U64`.
    pub fn position(&self, tile: Value<'k>, count: Value<'k>) -> Value<'k> {
        let start = self.sum_before(tile);
        self.status(tile).store((start + self.in_high_bits(count)) | self.flip ^ COMPLETE);
        self.move_anchor_near(tile);
        self.unwrap(self.anchored.load(Type::U64), start)
    }

    fn sum_before(&self, tile: Value<'k>) -> Value<'k> {
        let kernel = self.block.kernel;
        // The tiles of a small sort all start together, so each has far to look.
        let window = if self.sweep.scale == Scale::Small { 4 } else { 1 };
        let (sum, unread) = (kernel.variable(self.block.word(0)), kernel.variable(tile));
        // The first tile has read nothing yet, so the anchor is still where the digit starts.
        kernel.if_then(tile.eq(0), || sum.set(self.in_high_bits(self.anchored.load(Type::U64))));
        kernel.while_loop(
            || unread.get().ne(0),
            || {
                let (from, left) = (self.status(unread.get()), unread.get());
                let read = |back: u32| {
                    let word = from
                        .offset(-i64::from(back * ROW_BYTES))
                        .when(left.ge(back))
                        .load(Type::U32);
                    word ^ self.flip
                };
                let words: Vec<_> = (1..=window).map(read).collect();
                let mut goes_on = kernel.constant(Type::Bool, true);
                for word in words {
                    // The first tile is read again until it is complete, as nothing lies before it.
                    let (state, is_first) = (word & 3, unread.get().eq(1));
                    let counts = goes_on & state.ne(STALE) & (state.eq(COMPLETE) | !is_first);
                    sum.set(sum.get() + counts.select(word & !3u32, 0));
                    goes_on = counts & state.eq(OWN);
                    unread.set(counts.select(goes_on.select(unread.get() - 1, 0), unread.get()));
                }
            },
        );
        sum.get()
    }

    fn move_anchor_near(&self, tile: Value<'k>) {
        let kernel = self.block.kernel;
        let reach = ((1 << self.sweep.count_bits) - 1) / self.sweep.tile.len();
        kernel.while_loop(
            || (tile - self.anchor.get()).gt(reach),
            || {
                let word = self.status(self.anchor.get() + (reach - 1)).load(Type::U32) ^ self.flip;
                kernel.if_then((word & 3).eq(COMPLETE), || {
                    self.anchored.store(self.unwrap(self.anchored.load(Type::U64), word));
                    self.anchor.set(self.anchor.get() + reach);
                });
            },
        );
    }
}
