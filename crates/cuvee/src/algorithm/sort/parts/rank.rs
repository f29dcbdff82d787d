//! Finds where each item of a tile goes when the tile is sorted, stably, by one digit.
//!
//! Each warp holds consecutive items, in rows of one for each lane, and has a counter for each
//! digit. The counters are first filled, then turned into positions, then counted up again.

use cuvee_ptx::{Address, Atomic, Shuffle, Type, Value, WARP_SIZE, WarpReduction};

use super::{Block, SharedLayout, WarpSlots};
use crate::algorithm::sort::key::{DIGIT_BITS, RADIX, digit};
use crate::algorithm::sort::shape::WARPS;

#[derive(Clone, Copy)]
pub(crate) struct Ranker<'k> {
    block: Block<'k>,
    counters: Address<'k>,
    sums: WarpSlots<'k>,
}

/// What the thread whose index is a digit learns of that digit.
pub(crate) struct Run<'k> {
    pub start: Value<'k>,
    pub len: Value<'k>,
}

impl<'k> Ranker<'k> {
    pub const COUNTER_BYTES: u32 = 4 * RADIX * WARPS;

    pub fn new(block: Block<'k>, shared: &mut SharedLayout<'k>, counters: Address<'k>) -> Self {
        Self { block, counters, sums: WarpSlots::new(block, shared, Type::U32, WarpReduction::Add) }
    }

    /// The place in the tile of this thread's first item. Its others follow a row apart.
    pub fn first_item(self, rows: Value<'k>) -> Value<'k> {
        self.block.warp.mul_add(rows * WARP_SIZE, self.block.lane)
    }

    fn counter(self, digit: Value<'k>) -> Address<'k> {
        self.counters.index(self.block.warp, 4 * RADIX).index(digit, 4)
    }

    /// Counts the digits of the block, and prepares to rank them. As soon as a digit's total is
    /// known, its thread calls `counted` with it.
    pub fn count(self, digits: Digits<'_, 'k>, counted: impl FnOnce(Value<'k>)) -> Run<'k> {
        let (block, kernel) = (self.block, self.block.kernel);
        for first in (0..RADIX).step_by(4 * WARP_SIZE as usize) {
            self.counter(block.lane * 4).offset(4 * first).store_vector(&[block.word(0); 4]);
        }
        kernel.sync_warp();
        digits.for_each(|digit| self.counter(digit).update(Atomic::Add, block.word(1)), |_, ()| {});
        kernel.sync_block();

        let has_digit = block.thread.lt(RADIX);
        let of_warps =
            || (0..WARPS).map(|warp| self.counters.index(block.thread, 4).offset(4 * RADIX * warp));
        let [start, len] = [(); 2].map(|()| kernel.variable(block.word(0)));
        kernel.if_then(has_digit, || {
            len.set(of_warps().fold(block.word(0), |sum, counter| sum + counter.load(Type::U32)));
            counted(len.get());
            start.set(self.sums.post_scan(len.get()));
        });
        kernel.sync_block();
        kernel.if_then(has_digit, || {
            start.set(start.get() + self.sums.earlier());
            of_warps().fold(start.get(), |position, counter| {
                let count = counter.load(Type::U32);
                counter.store(position);
                position + count
            });
        });
        kernel.sync_block();
        Run { start: start.get(), len: len.get() }
    }

    /// Calls `put` with each row and its item's position. Equal digits keep their order.
    pub fn rank(self, digits: Digits<'_, 'k>, put: impl Fn(u32, Value<'k>)) {
        let (block, kernel, digits) = (self.block, self.block.kernel, digits.afresh());
        let reserve = |digit| {
            let peers = lanes_with_same(digit);
            let (last, before) =
                (peers.highest_bit(), (peers & kernel.lanes_before()).count_ones());
            let first =
                self.counter(digit).when(last.eq(block.lane)).fetch(Atomic::Add, before + 1);
            kernel.sync_warp();
            (first, last, before)
        };
        digits.for_each(reserve, |row, (first, last, before)| {
            put(row, first.shuffle(Shuffle::Index, last) + before);
        });
    }

    /// Like [`rank`](Self::rank), but equal digits of one row come in any order. It is faster
    /// unless many lanes have the same digit.
    pub fn rank_unstably(self, digits: Digits<'_, 'k>, put: impl Fn(u32, Value<'k>)) {
        digits
            .afresh()
            .for_each(|digit| self.counter(digit).fetch(Atomic::Add, self.block.word(1)), put);
    }
}

/// The digits in one place of a thread's codes, which has one for each row.
#[derive(Clone, Copy)]
pub(crate) struct Digits<'a, 'k> {
    pub codes: &'a [Value<'k>],
    pub place: Value<'k>,
    /// How many rows are in use, unless all are.
    pub rows: Option<Value<'k>>,
}

impl<'k> Digits<'_, 'k> {
    /// Hides from the assembler that it has seen these digits, which it would keep and spill.
    fn afresh(self) -> Self {
        Self { place: self.place.shuffle(Shuffle::Index, 0), ..self }
    }

    fn for_each<T>(self, start: impl Fn(Value<'k>) -> T, end: impl Fn(u32, T)) {
        let start = |row: u32| start(digit(self.codes[row as usize], self.place));
        let (kernel, all) = (self.place.kernel(), self.codes.len() as u32);
        match self.rows {
            None => in_batches(all, start, end),
            Some(rows) => kernel.repeat(|once| {
                for row in 0..all {
                    end(row, start(row));
                    // The vote shows the assembler that the warp stays together.
                    once.break_if(kernel.all_lanes(rows.le(row + 1)) | (row + 1 == all));
                }
            }),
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
fn lanes_with_same(digit: Value<'_>) -> Value<'_> {
    let kernel = digit.kernel();
    // The logic unit is the bottleneck, so the multiplier inverts: `!x` is `x * -1 + -1`. The
    // assembler would undo that if it knew this number, which is minus the height of the grid.
    let minus_one = -kernel.compute(Type::U32, "mov.u32", &[&"%nctaid.y"]);
    let agree_on = |bit: u32| {
        let is_set = (digit & (1 << bit)).ne(0);
        let lanes = kernel.ballot(is_set);
        kernel
            .emit(format_args!("@!{is_set} mad.lo.s32 {lanes}, {lanes}, {minus_one}, {minus_one}"));
        lanes
    };
    (1..DIGIT_BITS).fold(agree_on(0), |lanes, bit| lanes & agree_on(bit))
}
