//! Lines of several tiles. The first launch sorts each tile, and each pass then merges pairs of runs
//! from one half of the scratch into the other. A pass is two launches: the first finds the splits.

use super::tile::SharedTile;
use super::{SortPlan, Sorter};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::word;
use crate::algorithm::skeleton::lines::Shape;
use crate::algorithm::skeleton::merge::path::{Slots, shares, split};
use crate::kernel::raw::build::{block_index, constant, if_else, if_then, thread_index};
use crate::kernel::raw::{Address, Type, Value};

/// The tags of pass `p` are `2p + 2` for its splits, and the one after that for its merges.
const SORT_TAG: u32 = 1;

pub(super) fn launches(plan: SortPlan, shape: Shape) -> Launches {
    let tile = plan.team.items() as usize;
    let tiles_each = shape.len.div_ceil(tile);
    let tiles = shape.count * tiles_each;
    let passes = 0..tiles_each.next_power_of_two().ilog2();
    let merges = passes.flat_map(|pass| {
        [(2 * pass + 2, tiles.div_ceil(plan.team.threads as usize)), (2 * pass + 3, tiles)]
    });
    let steps = [(SORT_TAG, tiles)].into_iter().chain(merges).collect();
    Launches { steps, words: tiles * (tile * plan.words as usize + 1), needs_zeros: false }
}

/// A tile's place in the pair of runs that it is merged from. The numbers are `U64`s.
struct Pair {
    line: Value,
    /// The index in the line of the tile's first item.
    start: Value,
    /// How many of the pair's items come before the tile.
    taken: Value,
    runs: [Slots; 2],
    lens: [Value; 2],
}

pub(super) fn generate(sorter: &Sorter<'_>, tile: &SharedTile<'_>) {
    let (&Sorter { frame, matrix, .. }, team) = (sorter, tile.team);
    let (items, bytes) = (team.items(), tile.slots.item_bytes());
    let tiles_each = ((matrix.most_len + (items - 1)) / items).cast(Type::U32);
    let tiles = tiles_each.cast(Type::U64) * matrix.count;
    let (pass, rank) = ((frame.tag >> 1) - 1, team.rank());
    // Each line starts at a whole tile of the scratch.
    let half = |number: Value, first_tile: Value| {
        let tile_number = tiles * (number & 1).cast(Type::U64) + first_tile.cast(Type::U64);
        Slots {
            start: frame.scratch.index(tile_number, items * bytes),
            types: tile.slots.types.clone(),
        }
    };
    let splits: Address = frame.scratch.index(tiles, 2 * items * bytes.max(4));
    let locate = |number: Value| {
        let line = number / tiles_each;
        (line.cast(Type::U64), number - line * tiles_each)
    };
    let pair_of = |number: Value| {
        let ((line, in_line), run) = (locate(number), (word(1) << pass).mul_wide(items));
        let in_pair = in_line & ((word(2) << pass) - 1);
        let left = matrix.len - (in_line - in_pair).mul_wide(items).min(matrix.len);
        let left = line.lt(matrix.count).select(left, 0);
        let (first, runs) = (left.min(run), half(pass, number - in_pair));
        let (start, taken) = (in_line.mul_wide(items), in_pair.mul_wide(items));
        Pair {
            line,
            start,
            taken,
            lens: [first, (left - first).min(run)],
            runs: [runs.clone(), runs.skip(first)],
        }
    };
    let spill = |to: Slots, len: Value| {
        let (own, left) = (to.skip(rank), (len - rank).cast(Type::I32));
        tile.drain(left, |offset, exists, item| own.write(offset, exists, &item));
    };

    if_then(frame.tag.eq(SORT_TAG), || {
        let (line, in_line) = locate(block_index());
        let start = in_line.mul_wide(items);
        sorter.sort_tile(tile, line, start);
        spill(half(word(0), block_index()), matrix.left(line, start, items).cast(Type::U32));
    });
    if_then((frame.tag & 1).eq(0), || {
        let number = block_index().mul_add(team.threads, thread_index());
        let Pair { taken, runs, lens, .. } = pair_of(number);
        if_then(taken.lt(lens[0] + lens[1]), || {
            let precedes =
                |j, i| (tile.less)(&runs[1].get(j), &runs[0].get(i), constant(Type::Bool, true));
            splits.index(number, 8).store(split(taken, lens, precedes));
        });
    });
    if_then((frame.tag & 1).ne(0) & frame.tag.ne(SORT_TAG), || {
        let Pair { line, start, taken, runs, lens } = pair_of(block_index());
        let total = lens[0] + lens[1];
        let [(taken, first), (end, after)] = [0, 1].map(|ahead| {
            let taken = (taken + ahead * items).min(total);
            let found = splits
                .index(block_index(), 8)
                .offset(8 * ahead)
                .when(taken.lt(total))
                .load(Type::U64);
            (taken, taken.lt(total).select(found, lens[0]))
        });
        let len = (end - taken).cast(Type::U32);
        let shares = shares([first, after], [lens[0] - first, lens[1] - (taken - first)], len);
        let [in_first, in_tile] = [shares[0], len].map(|count| (count - rank).cast(Type::I32));
        let starts = [runs[0].skip(first), runs[1].skip(taken - first - shares[0].cast(Type::U64))];
        let [a, b] = starts.map(|run| run.skip(rank).start.value());
        tile.fill(|offset| {
            let from = Slots {
                start: Address::global(in_first.gt(offset).select(a, b)),
                ..tile.slots.clone()
            };
            from.read(offset, in_tile.gt(offset))
        });
        tile.merge(word(0), shares, rank * team.rows);
        if_else(
            (word(2) << pass).ge(tiles_each),
            || sorter.store(tile, line, start),
            || spill(half(pass + 1, block_index()), len),
        );
    });
}
