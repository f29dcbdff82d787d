//! A line that fits in one tile, in an order that has a [`Role::Key`].
//!
//! The top bits of each key share a word with the item's index, and a bitonic network sorts those words
//! in registers, at one instruction a step. That leaves only neighbours out of order, whose keys start
//! alike, and a few rounds of swaps put them right. If they do not, the tile is merged as any other is.
//! No step changes the order of equal items.

use std::iter::zip;

use super::SortEnds;
use super::tile::{MergeTile, swap_neighbours};
use crate::algorithm::parts::{Operation, Partial, Variables, choose, word};
use crate::algorithm::skeleton::evaluate::Place;
use crate::algorithm::skeleton::lines::Team;
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{
    self, any_lane, constant, if_else, reserve_shared, sync_block, sync_block_any, thread_index,
};
use crate::kernel::raw::{Shuffle, Type, Value, Variable, WARP_SIZE, WarpReduction};

/// Each has two rounds of swaps, so this many sort a stretch of 14 items whose keys start alike.
const MOST_TURNS: u32 = 8;

/// The tile has one row more than the network, whose threads hold a power of two of items.
pub(super) fn generate(sorter: &SortEnds<'_>, tile: &MergeTile<'_>) {
    let (frame, line, start) = (sorter.frame, tile.team.number(), constant(Type::U64, 0));
    let team = Team { rows: tile.team.rows - 1, ..tile.team };
    let (rank, always) = (team.rank(), constant(Type::Bool, true));

    let source = sorter.source(team, line, start);
    let loaded: Vec<_> = team.offsets().map(source).collect();
    let key_of = |(offset, (item, exists)): (u32, &(Vec<Value>, Value))| {
        tile.slots.skip(rank).write(offset, always, item);
        let key = frame.call_at(Role::Key, item, Place::at(frame.len, Some(*exists))).values[0];
        Partial::from(key).only_if(*exists)
    };
    let keys: Vec<_> = zip(team.offsets(), &loaded).map(key_of).collect();
    let words = sort(team, pack(team, &keys));

    tile.sync();
    let items = Vec::from_iter(words.iter().map(|&word| tile.slots.get(word & (team.items() - 1))));
    tile.sync();
    let len = sorter.matrix.left(line, start, team.items()).cast(Type::U32);
    let (items, is_sorted) = mend(tile, items, len);

    let write = |each: u32| {
        let own = tile.slots.skip(rank * each);
        (0..).zip(&items).for_each(|(i, item)| own.write(i, always, item));
        tile.sync();
    };
    // The gap after each thread's items puts those of its neighbours in other banks.
    let with_gaps = || {
        write(team.rows + 1);
        let own = tile.slots.skip(rank + rank / team.rows);
        sorter.store(team, line, start, |offset, exists| {
            own.read(offset + offset / team.rows, exists)
        });
    };
    if_else(is_sorted, with_gaps, || {
        write(team.rows);
        tile.sort(len, sorter.matrix.len.cast(Type::U32));
        sorter.store(team, line, start, tile.striped());
    });
}

/// For each key, a word with as many of its top bits as fit above its index. Bits in which all the
/// team's keys agree are left out. The words of missing items are the greatest.
fn pack(team: Team, keys: &[Partial]) -> Vec<Value> {
    let (ty, index_bits) = (keys[0].value().ty(), team.items().ilog2());
    let [least, greatest] = [WarpReduction::Min, WarpReduction::Max].map(|reduction| {
        let operation = Operation::of_unsigned(ty, reduction);
        let keys: Vec<_> = keys.iter().map(|key| operation.settle(key.clone())).collect();
        team.reduce(&operation, &keys).value()
    });
    let spread = greatest - least;
    let dropped = (-spread.leading_zeros() + ty.bits()).max(32 - index_bits) - (32 - index_bits);
    let pack = |(offset, key): (u32, &Partial)| {
        let top = ((key.value() - least) >> dropped).cast(Type::U32);
        let top = key.present.map_or(top, |exists| exists.select(top, u32::MAX));
        top.mul_add(team.items(), team.rank() + offset)
    };
    zip(team.offsets(), keys).map(pack).collect()
}

/// Sorts the team's words, so that each thread has consecutive ones. Each merge starts by comparing
/// mirrored positions, and so every comparison puts the lesser word first.
fn sort(team: Team, mut words: Vec<Value>) -> Vec<Value> {
    let board = team.is_block().then(|| reserve_shared(4 * team.items()));
    let exchange = |words: &[Value], ranks: u32| -> Vec<Value> {
        let Some(board) = board.filter(|_| ranks >= WARP_SIZE) else {
            return words.iter().map(|word| word.shuffle(Shuffle::Xor, ranks)).collect();
        };
        let at = |thread, i: u32| board.index(thread, 16).offset(16 * i * team.threads);
        (0..).zip(words.chunks(4)).for_each(|(i, four)| at(thread_index(), i).store_vector(four));
        sync_block();
        let load = |i| at(thread_index() ^ ranks, i).load_vector(Type::U32, 4);
        let others = (0..team.rows / 4).flat_map(load).collect();
        sync_block();
        others
    };
    for merge in 1..=team.items().ilog2() {
        let halvings = (0..merge - 1).rev().map(|power| 1 << power);
        for bits in std::iter::once((1u32 << merge) - 1).chain(halvings) {
            let (ranks, places) = (bits / team.rows, (bits % team.rows) as usize);
            let others = if ranks == 0 { words.clone() } else { exchange(&words, ranks) };
            let is_lower = (team.rank() ^ ranks).gt(team.rank());
            for (place, own) in words.iter_mut().enumerate() {
                let other = others[place ^ places];
                *own = match ranks {
                    0 if place < place ^ places => own.min(other),
                    0 => own.max(other),
                    _ => is_lower.select(own.min(other), own.max(other)),
                };
            }
        }
    }
    words
}

/// Swaps neighbours among the first `len` items until none is out of order, and tells whether it got
/// there. That is the same for the whole warp.
fn mend(tile: &MergeTile<'_>, items: Vec<Vec<Value>>, len: Value) -> (Vec<Vec<Value>>, Value) {
    let (team, each, fields) = (tile.team, items.len() as u32, tile.slots.types.len());
    let (rank, always) = (team.rank(), constant(Type::Bool, true));
    let left = (len - rank * each).cast(Type::I32);
    let held = Variables::new(&items.concat());
    let current = || held.get().chunks(fields).map(<[_]>::to_vec).collect::<Vec<_>>();
    let (turns, has_moved) = (Variable::new(word(0)), Variable::new(always));
    build::repeat(|mending| {
        let (mut items, last) = (current(), each as usize - 1);
        let moved = swap_neighbours(&mut items, 0..2, left, tile.less);
        // The two threads at a boundary ask the same question.
        let ends = tile.slots.skip(rank);
        ends.write(0, always, &items[0]);
        ends.write(team.threads, always, &items[last]);
        tile.sync();
        let (has_before, has_after) = (rank.ne(0) & left.gt(0), left.gt(each));
        let (before, after) = (ends.read(team.threads - 1, has_before), ends.read(1, has_after));
        let takes_before = has_before & (tile.less)(&items[0], &before, has_before);
        let takes_after = has_after & (tile.less)(&after, &items[last], has_after);
        items[0] = choose(takes_before, &before, &items[0]);
        items[last] = choose(takes_after, &after, &items[last]);
        held.set(&items.concat());

        let moved = moved | takes_after;
        has_moved.set(if team.is_block() {
            sync_block_any(moved)
        } else {
            tile.sync();
            any_lane(moved)
        });
        turns.set(turns.get() + 1);
        mending.break_if(!has_moved.get() | turns.get().eq(MOST_TURNS));
    });
    (current(), !has_moved.get())
}
