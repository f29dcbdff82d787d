//! The method for keys without values whose bins are all small.

use super::window::WindowSorter;
use crate::algorithm::parts::word;
use crate::kernel::raw::build::{for_range, if_then, sync_block, thread_index};
use crate::kernel::raw::{Value, Variable};

impl WindowSorter {
    /// The size of the largest bin that the network can sort.
    pub fn network_reach(&self) -> u32 {
        self.finish.tile.rows / 2 + 1
    }

    /// Each thread sorts a stretch of keys by swapping neighbours in its registers. Then it merges the
    /// end of that with the start of the next, which is all that a bin across their border needs.
    pub fn sort_by_network(&self, count: Value, fullest: Value) {
        let stretch = self.finish.tile.rows;
        let (start, half) = (thread_index() * stretch, stretch / 2);
        self.rearrange(start, stretch, start.lt(count), |codes| {
            for_range(word(0), fullest, 2, |_| {
                codes.chunks_exact(2).chain(codes[1..].chunks_exact(2)).for_each(order);
            });
            codes.to_vec()
        });
        let border = start + stretch;
        self.rearrange(border - half, 2 * half, border.lt(count), |codes| {
            let (low, high) = codes.split_at(half as usize);
            merge(low, high)
        });
    }

    /// Lets `change` reorder so many codes in registers where `wanted` holds, and waits for the block.
    fn rearrange(
        &self,
        start: Value,
        len: u32,
        wanted: Value,
        change: impl FnOnce(&[Variable]) -> Vec<Variable>,
    ) {
        let ty = self.code_type();
        if_then(wanted, || {
            let slots = || (0..len).map(|i| self.code(start).offset(i * ty.bytes()));
            let codes: Vec<_> = slots().map(|slot| Variable::new(slot.load(ty))).collect();
            slots().zip(change(&codes)).for_each(|(slot, code)| slot.store(code.get()));
        });
        sync_block();
    }
}

/// Puts the lesser of two codes first. One alone stays as it is.
fn order(pair: &[Variable]) {
    if let [first, second] = pair {
        let (a, b) = (first.get(), second.get());
        first.set(a.min(b));
        second.set(a.max(b));
    }
}

/// Batcher's odd-even merge of two sorted lists of any lengths. It gives their variables from the least on.
fn merge(a: &[Variable], b: &[Variable]) -> Vec<Variable> {
    if a.len() * b.len() <= 1 {
        let both = [a, b].concat();
        if a.len() == b.len() {
            order(&both);
        }
        return both;
    }
    let [even, odd] = [0, 1].map(|skipped| {
        let [a, b] = [a, b].map(|it| Vec::from_iter(it.iter().copied().skip(skipped).step_by(2)));
        merge(&a, &b)
    });
    let in_turn = (0..even.len()).flat_map(|i| [even.get(i), odd.get(i)]);
    let merged: Vec<_> = in_turn.flatten().copied().collect();
    merged[1..].chunks(2).for_each(order);
    merged
}
