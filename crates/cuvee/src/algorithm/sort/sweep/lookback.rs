//! Tells a tile where its run of each digit goes, from the status words of the tiles before it.
//!
//! The thread whose index is a digit does this for that digit. A status word holds a count in its
//! high bits and a state in its lowest two. Every pass leaves every word complete, and passes use
//! two sets of states by turns, so nothing has to clear the words between them.
//!
//! Counts wrap. To recover a whole position, a block keeps the exact one at a recent *anchor* tile.

use super::Sweep;
use crate::algorithm::parts::word;
use crate::algorithm::sort::key::RADIX;
use crate::algorithm::sort::sizes::Scale;
use crate::kernel::raw::build::{constant, if_then, thread_index, while_loop};
use crate::kernel::raw::{Access, Address, Scope, Type, Value, Variable};

pub(crate) const COUNT_BITS: u32 = 30;

/// The word is left from the pass before.
const STALE: u32 = 0;
/// The count is that of the tile alone.
const OWN: u32 = 1;
/// The count is the position at which the tile's run ends.
const COMPLETE: u32 = 2;

const ROW_BYTES: u32 = 4 * RADIX;

pub(super) struct Lookback {
    sweep: Sweep,
    statuses: Address,
    /// What this pass flips in each state. Its `COMPLETE` is the next pass's `STALE`.
    flip: Value,
    anchor: Variable,
    /// A `U64` in shared memory: where this digit's run of the anchor tile starts.
    anchored: Address,
}

impl Lookback {
    /// `starts` says where each digit begins in the output, and `anchors` is room for a copy.
    pub fn new(
        sweep: Sweep,
        statuses: Address,
        passes_before: Value,
        [starts, anchors]: [Address; 2],
    ) -> Self {
        let [start, anchored] = [starts, anchors].map(|table| table.index(thread_index(), 8));
        if_then(thread_index().lt(RADIX), || anchored.store(start.load(Type::U64)));
        let (flip, anchor) = ((passes_before & 1) * COMPLETE, Variable::new(word(0)));
        Self {
            sweep,
            statuses: statuses.with(Access::Relaxed(Scope::Device)),
            flip,
            anchor,
            anchored,
        }
    }

    fn status(&self, tile: Value) -> Address {
        self.statuses.index(tile.mul_add(RADIX, thread_index()), 4)
    }

    fn in_high_bits(&self, count: Value) -> Value {
        count.cast(Type::U32) << (32 - self.sweep.count_bits)
    }

    /// The first position from `known` on that has the count of `status`.
    fn unwrap(&self, known: Value, status: Value) -> Value {
        known
            + ((status - self.in_high_bits(known)) >> (32 - self.sweep.count_bits)).cast(Type::U64)
    }

    pub fn publish_count(&self, tile: Value, count: Value) {
        self.status(tile).store(self.in_high_bits(count) | self.flip ^ OWN);
    }

    /// Where the tile's run starts, as a `U64`.
    pub fn position(&self, tile: Value, count: Value) -> Value {
        let start = self.sum_before(tile);
        self.status(tile).store((start + self.in_high_bits(count)) | self.flip ^ COMPLETE);
        self.move_anchor_near(tile);
        self.unwrap(self.anchored.load(Type::U64), start)
    }

    fn sum_before(&self, tile: Value) -> Value {
        // The tiles of a small sort all start together, so each has far to look.
        let window = if self.sweep.scale == Scale::Small { 4 } else { 1 };
        let (sum, unread) = (Variable::new(word(0)), Variable::new(tile));
        // The first tile has read nothing yet, so the anchor is still where the digit starts.
        if_then(tile.eq(0), || sum.set(self.in_high_bits(self.anchored.load(Type::U64))));
        while_loop(
            || unread.get().ne(0),
            || {
                let (from, left) = (self.status(unread.get()), unread.get());
                let read = |back: u32| {
                    let status = from
                        .offset(-i64::from(back * ROW_BYTES))
                        .when(left.ge(back))
                        .load(Type::U32);
                    status ^ self.flip
                };
                let statuses: Vec<_> = (1..=window).map(read).collect();
                let mut goes_on = constant(Type::Bool, true);
                for status in statuses {
                    // The first tile is read again until it is complete, as nothing lies before it.
                    let (state, is_first) = (status & 3, unread.get().eq(1));
                    let counts = goes_on & state.ne(STALE) & (state.eq(COMPLETE) | !is_first);
                    sum.set(sum.get() + counts.select(status & !3u32, 0));
                    goes_on = counts & state.eq(OWN);
                    unread.set(counts.select(goes_on.select(unread.get() - 1, 0), unread.get()));
                }
            },
        );
        sum.get()
    }

    fn move_anchor_near(&self, tile: Value) {
        let reach = ((1 << self.sweep.count_bits) - 1) / self.sweep.tile.items();
        while_loop(
            || (tile - self.anchor.get()).gt(reach),
            || {
                let status =
                    self.status(self.anchor.get() + (reach - 1)).load(Type::U32) ^ self.flip;
                if_then((status & 3).eq(COMPLETE), || {
                    self.anchored.store(self.unwrap(self.anchored.load(Type::U64), status));
                    self.anchor.set(self.anchor.get() + reach);
                });
            },
        );
    }
}
