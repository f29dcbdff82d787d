//! One pass: each tile is sorted by a digit in shared memory, and its runs go to their places.

use std::ops::Range;

use cuvee_ptx::{Address, Atomic, Shuffle, Type, Value, Variable, WARP_SIZE};

use super::Sweep;
use super::lookback::Lookback;
use crate::algorithm::sort::key::{RADIX, digit};
use crate::algorithm::sort::parts::{Block, Digits, Parameters, Ranker, SharedLayout, Side};
use crate::algorithm::sort::shape::THREADS;

/// A row in which this many lanes have their neighbour's digit ranks faster by votes.
const CROWDED_LANES: u32 = 12;

pub(super) struct Pass<'a, 'k> {
    sweep: Sweep,
    block: Block<'k>,
    parameters: &'a Parameters<'k>,
    tickets: Address<'k>,
    tiles: Value<'k>,
    ranker: Ranker<'k>,
    /// The sorted tile. Its keys are codes.
    staged: Side<'k>,
    /// For each digit, a `U64` that turns a position in the tile into one in the output.
    moves: Address<'k>,
    anchors: Address<'k>,
    next_ticket: Address<'k>,
}

/// A tile of the input, as one thread sees it.
#[derive(Clone, Copy)]
struct Source<'k> {
    /// The thread's first item. Its others follow a row apart.
    first: Side<'k>,
    /// Its index, as a `U64`.
    index: Value<'k>,
    /// How many items the tile has, as a `U32`.
    len: Value<'k>,
    /// How many of them lie at or after the thread's first, as an `I32`.
    available: Value<'k>,
}

impl<'a, 'k> Pass<'a, 'k> {
    pub fn new(
        &sweep: &Sweep,
        block: Block<'k>,
        shared: &mut SharedLayout<'k>,
        parameters: &'a Parameters<'k>,
        tickets: Address<'k>,
        tiles: Value<'k>,
    ) -> Self {
        let (items, len) = (sweep.items, sweep.tile.len());
        let counters = shared.take(Ranker::COUNTER_BYTES);
        let ranker = Ranker::new(block, shared, counters);
        let [moves, anchors, next_ticket, keys, values] =
            [8 * RADIX, 8 * RADIX, 4, len * items.key.bytes(), len * items.value.bytes]
                .map(|bytes| shared.take(bytes));
        let staged = Side { keys, values, items };
        Self {
            sweep,
            block,
            parameters,
            tickets,
            tiles,
            ranker,
            staged,
            moves,
            anchors,
            next_ticket,
        }
    }

    /// Gives the whole block its next ticket, and does something else until that arrives.
    pub fn draw_ticket(&self, meanwhile: impl FnOnce()) -> Value<'k> {
        let is_first = self.block.thread.eq(0);
        let drawn = self.tickets.when(is_first).fetch(Atomic::Add, self.block.word(1));
        meanwhile();
        self.next_ticket.when(is_first).store(drawn);
        self.block.kernel.sync_block();
        self.next_ticket.load(Type::U32)
    }

    /// Sorts tiles until `ticket` belongs to a later pass, and gives their number.
    pub fn run(
        &self,
        ticket: Variable<'k>,
        first_ticket: Value<'k>,
        place: Value<'k>,
        passes_before: Value<'k>,
    ) -> Value<'k> {
        let (block, kernel, header) = (self.block, self.block.kernel, self.parameters.header);
        let tables = [header.totals.index(place, 8 * RADIX), self.anchors];
        let lookback =
            Lookback::new(block, self.sweep, self.parameters.statuses, passes_before, tables);
        let source = |ticket: Variable<'k>| self.source(passes_before, ticket.get() - first_ticket);
        let keys: Vec<_> =
            self.load(source(ticket)).into_iter().map(|bits| kernel.variable(bits)).collect();
        let written = kernel.variable(block.word(0));
        kernel.repeat(|this_pass| {
            let (tile, from) = (ticket.get() - first_ticket, source(ticket));
            let held = self.encode(from, &keys);
            let digits = Digits { codes: &held, place, rows: None };
            let run = self.ranker.count(digits, |count| lookback.publish_count(tile, count));
            self.stage(from, digits, passes_before.eq(0));
            kernel.if_then(block.thread.lt(RADIX), || {
                let position = lookback.position(tile, run.len);
                self.moves.index(block.thread, 8).store(position - run.start.cast(Type::U64));
            });
            from.first.await_staged(kernel);
            kernel.sync_block();

            // The next ticket, and then its keys, are on their way while this tile is written. To
            // draw it sooner would keep later tiles waiting for its counts.
            let (output, rows) =
                (self.parameters.side_after(passes_before + 1), self.sweep.tile.per_thread);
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

    fn source(&self, passes_before: Value<'k>, tile: Value<'k>) -> Source<'k> {
        let (start, own) = (
            tile.mul_wide(self.sweep.tile.len()),
            self.ranker.first_item(self.block.word(self.sweep.tile.per_thread)),
        );
        let left = self.parameters.len - start.min(self.parameters.len);
        let len = left.min(self.sweep.tile.len()).cast(Type::U32);
        let first = self.parameters.side_after(passes_before).index(start).index(own);
        Source {
            first,
            index: start + own.cast(Type::U64),
            len,
            available: (len - own).cast(Type::I32),
        }
    }

    /// The keys as they are in memory. Any use of them, even a choice between two ways of loading,
    /// would wait for them.
    fn load(&self, from: Source<'k>) -> Vec<Value<'k>> {
        let load = |skipped| {
            let item = from.first.offset(skipped).when(from.available.gt(skipped));
            self.sweep.items.key.load_bits(item.keys)
        };
        (0..self.sweep.tile.per_thread).map(|row| load(row * WARP_SIZE)).collect()
    }

    /// The last tile is padded with the greatest code, which a stable ranking leaves at its end.
    fn encode(&self, from: Source<'k>, keys: &[Variable<'k>]) -> Vec<Value<'k>> {
        let (kernel, key) = (self.block.kernel, self.sweep.items.key);
        let codes: Vec<_> =
            keys.iter().map(|bits| kernel.variable(key.encode(bits.get()))).collect();
        kernel.if_then(from.len.lt(self.sweep.tile.len()), || {
            for (row, code) in (0..).zip(&codes) {
                code.set(
                    from.available.gt(row * WARP_SIZE).select(code.get(), key.greatest_code()),
                );
            }
        });
        codes.iter().map(|code| code.get()).collect()
    }

    fn stage(&self, from: Source<'k>, digits: Digits<'_, 'k>, is_first_pass: Value<'k>) {
        let (kernel, Sweep { items, tile, .. }) = (self.block.kernel, self.sweep);
        let put = |row: u32, position: Value<'k>| {
            let (to, skipped) = (self.staged.index(position), row * WARP_SIZE);
            items.key.store_bits(to.keys, digits.codes[row as usize]);
            let item = from.first.offset(skipped).when(from.available.gt(skipped));
            if items.is_numbered {
                item.when(!is_first_pass).stage_value(kernel, to.values);
                item.stage_number(from.index + skipped, to.values.when(is_first_pass));
            } else {
                item.stage_value(kernel, to.values);
            }
        };
        let stably = || self.ranker.rank(digits, put);
        if items.has_values() {
            return stably();
        }
        // Keys alone have no order to keep before their first pass.
        let first = digit(digits.codes[0], digits.place);
        let twins = kernel.ballot(first.eq(first.shuffle(Shuffle::Xor, 1))).count_ones();
        let is_free = is_first_pass & from.len.eq(tile.len()) & twins.lt(CROWDED_LANES);
        kernel.if_else(is_free, || self.ranker.rank_unstably(digits, put), stably);
    }

    fn write(&self, output: Side<'k>, len: Value<'k>, place: Value<'k>, rows: Range<u32>) {
        let (kernel, thread, tile) = (self.block.kernel, self.block.thread, self.sweep.tile);
        let write = |position: Value<'k>, skipped: u32| {
            let from = self.staged.index(position).offset(skipped);
            let code = self.sweep.items.key.load_bits(from.keys);
            let moved = self.moves.index(digit(code, place), 8).load(Type::U64);
            output.index(position).index(moved).offset(skipped).write(code, from.values);
        };
        kernel.if_else(
            len.eq(tile.len()),
            || rows.clone().for_each(|i| write(thread, i * THREADS)),
            || {
                kernel.for_range(
                    thread + rows.start * THREADS,
                    len.min(rows.end * THREADS),
                    THREADS,
                    |position| write(position, 0),
                )
            },
        );
    }
}
