//! One pass: each tile is sorted by a digit in shared memory, and its runs go to their places.

use std::ops::Range;

use super::Sweep;
use super::lookback::Lookback;
use crate::algorithm::parts::word;
use crate::algorithm::sort::key::{DIGIT_BITS, RADIX, digit};
use crate::algorithm::sort::parts::{DeviceArrays, Digits, ItemAddress, Ranker};
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{
    self, all_lanes, ballot, constant, for_range, if_else, if_then, reserve_shared, sync_block,
    thread_index,
};
use crate::kernel::raw::{Address, Atomic, Shuffle, Type, Value, Variable, WARP_SIZE};

/// A row in which this many lanes have their neighbour's digit ranks faster by votes.
const CROWDED_LANES: u32 = 12;

pub(super) struct Pass<'a> {
    sweep: Sweep,
    arrays: &'a DeviceArrays,
    tickets: Address,
    tiles: Value,
    ranker: Ranker,
    /// The sorted tile. Its keys are codes.
    staged: ItemAddress,
    /// For each digit, a `U64` that turns a position in the tile into one in the output.
    moves: Address,
    anchors: Address,
    next_ticket: Address,
}

/// A tile of the input, as one thread sees it.
#[derive(Clone, Copy)]
struct PassInput {
    /// The thread's first item. Its others follow a row apart.
    first: ItemAddress,
    /// Its index, as a `U64`.
    index: Value,
    /// How many items the tile has, as a `U32`.
    len: Value,
    /// How many of them lie at or after the thread's first, as an `I32`.
    available: Value,
}

impl<'a> Pass<'a> {
    pub fn new(&sweep: &Sweep, arrays: &'a DeviceArrays, tickets: Address, tiles: Value) -> Self {
        let (items, len) = (sweep.items, sweep.tile.items());
        let counters = reserve_shared(Ranker::COUNTER_BYTES);
        let ranker = Ranker::new(counters);
        let [moves, anchors, next_ticket, keys, values] =
            [8 * RADIX, 8 * RADIX, 4, len * items.key.bytes(), len * items.value.bytes]
                .map(|bytes| reserve_shared(bytes));
        let staged = ItemAddress { keys, values, items };
        Self { sweep, arrays, tickets, tiles, ranker, staged, moves, anchors, next_ticket }
    }

    /// Gives the whole block its next ticket, and does something else until that arrives.
    pub fn draw_ticket(&self, meanwhile: impl FnOnce()) -> Value {
        let is_first = thread_index().eq(0);
        let drawn = self.tickets.when(is_first).fetch(Atomic::Add, word(1));
        meanwhile();
        self.next_ticket.when(is_first).store(drawn);
        sync_block();
        self.next_ticket.load(Type::U32)
    }

    /// Sorts tiles until `ticket` belongs to a later pass, and gives their number. The items are in order
    /// by the places from `first_place` up to this one.
    pub fn run(
        &self,
        ticket: Variable,
        first_ticket: Value,
        [first_place, place]: [Value; 2],
        passes_before: Value,
    ) -> Value {
        let header = self.arrays.header;
        let tables = [header.totals.index(place, 8 * RADIX), self.anchors];
        let lookback = Lookback::new(self.sweep, self.arrays.statuses, passes_before, tables);
        let source = |ticket: Variable| self.source(passes_before, ticket.get() - first_ticket);
        let keys: Vec<_> =
            self.load(source(ticket)).into_iter().map(|bits| Variable::new(bits)).collect();
        let written = Variable::new(word(0));
        build::repeat(|this_pass| {
            let (tile, from) = (ticket.get() - first_ticket, source(ticket));
            let held = self.encode(from, &keys);
            let digits = Digits { codes: &held, place, rows: None };
            let run = self.ranker.count(digits, |count| lookback.publish_count(tile, count));
            self.stage(from, digits, first_place, passes_before.eq(0));
            if_then(thread_index().lt(RADIX), || {
                let position = lookback.position(tile, run.len);
                self.moves.index(thread_index(), 8).store(position - run.start.cast(Type::U64));
            });
            from.first.await_staged();
            sync_block();

            // The next ticket, and then its keys, are on their way while this tile is written. To
            // draw it sooner would keep later tiles waiting for its counts.
            let (output, rows) = (self.arrays.side_after(passes_before + 1), self.sweep.tile.rows);
            let early = rows / 2;
            ticket.set(self.draw_ticket(|| self.write(output, from.len, place, 0..early)));
            let goes_on = (ticket.get() - first_ticket).lt(self.tiles);
            keys.iter().zip(self.load(source(ticket))).for_each(|(key, bits)| key.set(bits));
            self.write(output, from.len, place, early..rows);
            written.set(written.get() + 1);
            this_pass.break_if(!goes_on);
        });
        written.get()
    }

    fn source(&self, passes_before: Value, tile: Value) -> PassInput {
        let (start, own) = (
            tile.mul_wide(self.sweep.tile.items()),
            self.ranker.first_item(word(self.sweep.tile.rows)),
        );
        let left = self.arrays.len - start.min(self.arrays.len);
        let len = left.min(self.sweep.tile.items()).cast(Type::U32);
        let first = self.arrays.side_after(passes_before).index(start).index(own);
        PassInput {
            first,
            index: start + own.cast(Type::U64),
            len,
            available: (len - own).cast(Type::I32),
        }
    }

    /// The keys as they are in memory. Any use of them, even a choice between two ways of loading,
    /// would wait for them.
    fn load(&self, from: PassInput) -> Vec<Value> {
        let load = |skipped| {
            let item = from.first.offset(skipped).when(from.available.gt(skipped));
            self.sweep.items.key.load_bits(item.keys)
        };
        (0..self.sweep.tile.rows).map(|row| load(row * WARP_SIZE)).collect()
    }

    /// The last tile is padded with the greatest code, which a stable ranking leaves at its end.
    fn encode(&self, from: PassInput, keys: &[Variable]) -> Vec<Value> {
        let key = self.sweep.items.key;
        let codes: Vec<_> = keys.iter().map(|bits| Variable::new(key.encode(bits.get()))).collect();
        if_then(from.len.lt(self.sweep.tile.items()), || {
            for (row, code) in (0..).zip(&codes) {
                code.set(
                    from.available.gt(row * WARP_SIZE).select(code.get(), key.greatest_code()),
                );
            }
        });
        codes.iter().map(|code| code.get()).collect()
    }

    fn stage(&self, from: PassInput, digits: Digits<'_>, first_place: Value, is_first_pass: Value) {
        let Sweep { items, tile, .. } = self.sweep;
        let put = |row: u32, position: Value| {
            let (to, skipped) = (self.staged.index(position), row * WARP_SIZE);
            items.key.store_bits(to.keys, digits.codes[row as usize]);
            let item = from.first.offset(skipped).when(from.available.gt(skipped));
            if items.is_numbered {
                item.when(!is_first_pass).stage_value(to.values);
                item.stage_number(from.index + skipped, to.values.when(is_first_pass));
            } else {
                item.stage_value(to.values);
            }
        };
        let stably = || self.ranker.rank(digits, put);
        if items.has_values() {
            return stably();
        }
        // Keys alone have no order to keep among those that agree in all the sorted places. Those are
        // in order, so a warp's keys do if its first and last rows do.
        let [low, high] = [first_place, digits.place]
            .map(|it| constant(items.key.code(), 1) << (it * DIGIT_BITS));
        assert!(tile.rows > 1, "keys alone fill several rows");
        let differences = (digits.codes[0] ^ digits.codes[tile.rows as usize - 1]) & (high - low);
        let has_no_order = all_lanes(differences.eq(0));
        let first = digit(digits.codes[0], digits.place);
        let twins = ballot(first.eq(first.shuffle(Shuffle::Xor, 1))).count_ones();
        let is_free = has_no_order & from.len.eq(tile.items()) & twins.lt(CROWDED_LANES);
        if_else(is_free, || self.ranker.rank_unstably(digits, put), stably);
    }

    fn write(&self, output: ItemAddress, len: Value, place: Value, rows: Range<u32>) {
        let (thread, tile) = (thread_index(), self.sweep.tile);
        let write = |position: Value, skipped: u32| {
            let from = self.staged.index(position).offset(skipped);
            let code = self.sweep.items.key.load_bits(from.keys);
            let moved = self.moves.index(digit(code, place), 8).load(Type::U64);
            output.index(position).index(moved).offset(skipped).write(code, from.values);
        };
        if_else(
            len.eq(tile.items()),
            || rows.clone().for_each(|i| write(thread, i * THREADS)),
            || {
                for_range(
                    thread + rows.start * THREADS,
                    len.min(rows.end * THREADS),
                    THREADS,
                    |position| write(position, 0),
                )
            },
        );
    }
}
