//! Finds where each item of a tile goes when the tile is sorted, stably, by one digit.
//!
//! Each warp holds consecutive items, in rows of one for each lane, and has a counter for each
//! digit. The counters are first filled, then turned into positions, then counted up again.

use super::warp_totals;
use crate::algorithm::parts::{WarpTotals, word};
use crate::algorithm::sort::key::{DIGIT_BITS, RADIX, digit};
use crate::algorithm::sort::sizes::WARPS;
use crate::kernel::raw::build::{
    self, all_lanes, ballot, if_then, lane, sync_block, sync_warp, thread_index, warp_index,
};
use crate::kernel::raw::{
    Address, Atomic, Axis, Shuffle, Special, Type, Value, Variable, WARP_SIZE, WarpReduction,
};

pub(crate) struct Ranker {
    counters: Address,
    sums: WarpTotals<'static>,
}

/// What the thread whose index is a digit learns of that digit.
pub(crate) struct DigitRun {
    pub start: Value,
    pub len: Value,
}

impl Ranker {
    pub const COUNTER_BYTES: u32 = 4 * RADIX * WARPS;

    pub fn new(counters: Address) -> Self {
        Self { counters, sums: warp_totals(Type::U32, WarpReduction::Add) }
    }

    /// The place in the tile of this thread's first item. Its others follow a row apart.
    pub fn first_item(&self, rows: Value) -> Value {
        warp_index().mul_add(rows * WARP_SIZE, lane())
    }

    fn counter(&self, digit: Value) -> Address {
        self.counters.index(warp_index(), 4 * RADIX).index(digit, 4)
    }

    /// Counts the digits of the block, and prepares to rank them. As soon as a digit's total is
    /// known, its thread calls `counted` with it.
    pub fn count(&self, digits: Digits<'_>, counted: impl FnOnce(Value)) -> DigitRun {
        for first in (0..RADIX).step_by(4 * WARP_SIZE as usize) {
            self.counter(lane() * 4).offset(4 * first).store_vector(&[word(0); 4]);
        }
        sync_warp();
        digits.for_each(|digit| self.counter(digit).fetch(Atomic::Add, word(1)), |_, _| {});
        sync_block();

        let has_digit = thread_index().lt(RADIX);
        let of_warps = || {
            (0..WARPS).map(|warp| self.counters.index(thread_index(), 4).offset(4 * RADIX * warp))
        };
        let [start, len] = [(); 2].map(|()| Variable::new(word(0)));
        if_then(has_digit, || {
            len.set(of_warps().fold(word(0), |sum, counter| sum + counter.load(Type::U32)));
            counted(len.get());
            start.set(self.sums.post_scan(len.get()).value() - len.get());
        });
        sync_block();
        if_then(has_digit, || {
            start.set(start.get() + self.sums.earlier().value());
            of_warps().fold(start.get(), |position, counter| {
                let count = counter.load(Type::U32);
                counter.store(position);
                position + count
            });
        });
        sync_block();
        DigitRun { start: start.get(), len: len.get() }
    }

    /// Calls `put` with each row and its item's position. Equal digits keep their order.
    pub fn rank(&self, digits: Digits<'_>, put: impl Fn(u32, Value)) {
        let digits = digits.afresh();
        let reserve = |digit| {
            let peers = lanes_with_same(digit);
            let (last, before) =
                (peers.highest_bit(), (peers & build::lanes_before()).count_ones());
            let first = self.counter(digit).when(last.eq(lane())).fetch(Atomic::Add, before + 1);
            sync_warp();
            (first, last, before)
        };
        digits.for_each(reserve, |row, (first, last, before)| {
            put(row, first.shuffle(Shuffle::Index, last) + before);
        });
    }

    /// Like [`rank`](Self::rank), but equal digits of one row come in any order. It is faster
    /// unless many lanes have the same digit.
    pub fn rank_unstably(&self, digits: Digits<'_>, put: impl Fn(u32, Value)) {
        digits.afresh().for_each(|digit| self.counter(digit).fetch(Atomic::Add, word(1)), put);
    }
}

/// The digits in one place of a thread's codes, which has one for each row.
#[derive(Clone, Copy)]
pub(crate) struct Digits<'a> {
    pub codes: &'a [Value],
    pub place: Value,
    /// How many rows are in use, unless all are.
    pub rows: Option<Value>,
}

impl Digits<'_> {
    /// Hides from the assembler that it has seen these digits, which it would keep and spill. It
    /// sees through a shuffle of a uniform value, but does not know that the grid's height is one.
    fn afresh(self) -> Self {
        Self { place: self.place * build::special(Special::GridSize(Axis::Y)), ..self }
    }

    fn for_each<T>(self, start: impl Fn(Value) -> T, end: impl Fn(u32, T)) {
        let start = |row: u32| start(digit(self.codes[row as usize], self.place));
        let all = self.codes.len() as u32;
        match self.rows {
            None => in_batches(all, start, end),
            Some(rows) => {
                let done = build::begin_block();
                for row in 0..all {
                    end(row, start(row));
                    // The vote shows the assembler that the warp stays together.
                    if_then(all_lanes(rows.le(row + 1)), || build::jump(done));
                }
                build::end();
            }
        }
    }
}

/// Starts several rows before it ends any, because the assembler keeps shared accesses in order.
pub(crate) fn in_batches<T>(rows: u32, start: impl Fn(u32) -> T, end: impl Fn(u32, T)) {
    const BATCH: u32 = 4;
    for first in (0..rows).step_by(BATCH as usize) {
        let started: Vec<_> = (first..rows.min(first + BATCH)).map(&start).collect();
        (first..).zip(started).for_each(|(row, started)| end(row, started));
    }
}

/// One vote for each bit is several times faster than the hardware's own match.
///
/// The assembler must be able to prove that the warp is together here, as it can after a barrier
/// or a vote. Where it cannot, it runs out of predicate registers and refuses the kernel.
fn lanes_with_same(digit: Value) -> Value {
    // The logic unit is the bottleneck, so the multiplier inverts: `!x` is `x * -1 + -1`. The
    // assembler would undo that if it knew this number, which is minus the height of the grid.
    let minus_one = -build::special(Special::GridSize(Axis::Y));
    let agree_on = |bit: u32| {
        let is_set = (digit & (1 << bit)).ne(0);
        let inverted_unless_set = "mov.b32 {0}, {1}; @!{2} mad.lo.s32 {0}, {0}, {3}, {3};";
        build::ptx(inverted_unless_set, &[Type::U32], &[ballot(is_set), is_set, minus_one])[0]
    };
    (1..DIGIT_BITS).fold(agree_on(0), |lanes, bit| lanes & agree_on(bit))
}
