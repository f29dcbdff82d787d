//! The method for a window whose keys crowd into a few bins: a pass for each digit that varies.

use super::window::{Held, WindowSorter};
use crate::algorithm::parts::word;
use crate::algorithm::sort::key::digit;
use crate::algorithm::sort::parts::Digits;
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{
    for_range, from_bits, if_then, sync_block, sync_block_any, thread_index,
};
use crate::kernel::raw::{Type, Value, Variable, WARP_SIZE};

impl WindowSorter {
    /// Sorts the codes and their indices, which lie in their first order and are padded.
    pub fn sort_by_digits(&self, held: &Held) {
        let ty = self.code_type();
        let (unsorted_bits, rows) =
            (self.unsorted_bits(held), (held.count + (THREADS - 1)) / THREADS);
        let first = self.ranker.first_item(rows);
        for_range(word(0), self.finish.items.key.bytes(), 1, |place| {
            if_then(digit(unsorted_bits, place).ne(0), || {
                // Padding has no index of its own, and unused rows have nothing.
                let positions = || {
                    (0..self.finish.tile.rows).map(|row| (first + row * WARP_SIZE).min(held.count))
                };
                let codes: Vec<_> =
                    positions().map(|position| self.code(position).load(ty)).collect();
                let indices: Vec<_> =
                    positions().map(|position| self.index(position.min(held.count - 1))).collect();
                let digits = Digits { codes: &codes, place, rows: Some(rows) };
                self.ranker.count(digits, |_| {});
                self.ranker.rank(digits, |row, position| {
                    self.put(
                        position,
                        position.lt(held.count),
                        codes[row as usize],
                        indices[row as usize],
                    );
                });
                sync_block();
            });
        });
    }

    /// The bits in which the codes differ, or none if they are in order already.
    fn unsorted_bits(&self, held: &Held) -> Value {
        let ty = self.code_type();
        let [varying, falls] = [ty, Type::Bool].map(|ty| Variable::new(from_bits(ty, 0)));
        for_range(thread_index(), held.count, THREADS, |position| {
            let [code, next] =
                [position, position + 1].map(|position| self.code(position).load(ty));
            varying.set(varying.get() | code ^ held.least);
            falls.set(falls.get() | code.gt(next));
        });
        self.varying_bits.post(varying.get());
        let is_unsorted = sync_block_any(falls.get());
        is_unsorted.select(self.varying_bits.total().value(), 0)
    }
}
