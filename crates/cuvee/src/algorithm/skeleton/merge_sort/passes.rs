//! Lines of several tiles. The first launch sorts each tile, and each pass then merges groups of four
//! runs from one half of the scratch into the other. A pass is two launches: the first finds the splits.
//!
//! A tile that two passes in a row leave where it is lies in both halves, and is not copied again. So items
//! that are nearly in order, as those of short segments are, take few trips through memory.

use std::array::from_fn;

use super::tile::MergeTile;
use super::{SortEnds, SortPlan};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::{Variables, choose, word};
use crate::algorithm::skeleton::lines::{Shape, Team};
use crate::algorithm::skeleton::merge::path::{Less, Slots, shares};
use crate::kernel::raw::build::{
    block_index, grid_size, if_else, if_then, thread_index, while_loop,
};
use crate::kernel::raw::{Address, Type, Value, Variable};

/// The tags of pass `p` are `2p + 2` for its splits, and the one after that for its merges.
const SORT_TAG: u32 = 1;

/// A pass is bound by memory, and two rounds of merging in shared memory take no longer than that.
const WAYS: usize = 4;

/// The words that each tile has beside its items: its splits, and whether the last pass left it in place.
const NOTES: usize = WAYS + 1;

/// The searches for splits wait on memory, so they are spread over at least so many blocks.
const SEARCHING_BLOCKS: usize = 128;

/// The items in a tile. A thread cannot work on two merges at once, so one is kept to spare.
fn tile_items(team: Team) -> u32 {
    team.items() - team.rows
}

pub(super) fn launches(plan: SortPlan, shape: Shape) -> Launches {
    let tile = tile_items(plan.team) as usize;
    let tiles_each = shape.len.div_ceil(tile);
    let tiles = shape.count * tiles_each;
    let searches = tiles.div_ceil(plan.team.threads as usize).max(tiles.min(SEARCHING_BLOCKS));
    let passes = 0..tiles_each.next_power_of_two().ilog2().div_ceil(WAYS.ilog2());
    let merges = passes.flat_map(|pass| [(2 * pass + 2, searches), (2 * pass + 3, tiles)]);
    let steps = [(SORT_TAG, tiles)].into_iter().chain(merges).collect();
    Launches { steps, words: tiles * (tile * plan.words as usize + NOTES), needs_zeros: false }
}

/// A tile's place in the group of runs that it is merged from. The numbers are `U64`s.
struct RunGroup {
    line: Value,
    /// The index in the line of the tile's first item.
    start: Value,
    /// How many of the group's items come before the tile, and how many it has.
    taken: Value,
    total: Value,
    runs: [Slots; WAYS],
    lens: [Value; WAYS],
}

pub(super) fn generate(sorter: &SortEnds<'_>, tile: &MergeTile<'_>) {
    let (&SortEnds { frame, matrix, .. }, team) = (sorter, tile.team);
    let (items, bytes) = (tile_items(team), tile.slots.item_bytes());
    let tiles_each = ((matrix.most_len + (items - 1)) / items).cast(Type::U32);
    let tiles = tiles_each.cast(Type::U64) * matrix.count;
    let (pass, rank) = ((frame.tag >> 1) - 1, team.rank());
    let tiles_in_run = word(1) << (pass * WAYS.ilog2());
    // Each line starts at a whole tile of the scratch.
    let half = |number: Value, first_tile: Value| {
        let tile_number = tiles * (number & 1).cast(Type::U64) + first_tile.cast(Type::U64);
        Slots { start: frame.scratch.index(tile_number, items * bytes), ..tile.slots.clone() }
    };
    let note = |number: Value, word: usize| -> Address {
        let notes = frame.scratch.index(tiles, 2 * items * bytes.max(4));
        notes.index(number, 8 * NOTES as u32).offset(8 * word as u32)
    };
    let locate = |number: Value| {
        let line = number / tiles_each;
        (line.cast(Type::U64), number - line * tiles_each)
    };
    let group_of = |number: Value| {
        let ((line, in_line), run) = (locate(number), tiles_in_run.mul_wide(items));
        let in_group = in_line & (tiles_in_run * WAYS - 1);
        let left = matrix.len - (in_line - in_group).mul_wide(items).min(matrix.len);
        let total = line.lt(matrix.count).select(left.min(run * WAYS), 0);
        let lens = from_fn(|i| (total - total.min(run * i)).min(run));
        let runs = from_fn(|i| half(pass, number - in_group).skip(run * i));
        let (start, taken) = (in_line.mul_wide(items), in_group.mul_wide(items));
        RunGroup { line, start, taken, total, runs, lens }
    };

    let has_stayed = note(block_index(), WAYS);
    if_then(frame.tag.eq(SORT_TAG), || {
        has_stayed.when(rank.eq(0)).store(word(0));
        let (line, in_line) = locate(block_index());
        let len = sorter.sort_tile(tile, line, in_line.mul_wide(items), items);
        tile.spill(&half(word(0), block_index()).skip(rank), len);
    });
    if_then((frame.tag & 1).eq(0), || {
        let number = thread_index().mul_add(grid_size(), block_index());
        let group = group_of(number);
        if_then(group.taken.lt(group.total), || {
            let found = group.split(tile.less);
            (0..WAYS).for_each(|run| note(number, run).store(found[run]));
        });
    });
    if_then((frame.tag & 1).ne(0) & frame.tag.ne(SORT_TAG), || {
        let RunGroup { line, start, taken, total, runs, lens } = group_of(block_index());
        let [first, after] = [0, 1].map(|ahead| {
            let is_inside = (taken + ahead * items).lt(total);
            let found = |run| note(block_index() + ahead, run).when(is_inside).load(Type::U64);
            from_fn::<_, WAYS, _>(|run| is_inside.select(found(run), lens[run]))
        });
        let len = (total - taken.min(total)).min(items).cast(Type::U32);
        let shares = shares(first, after, len);

        let is_own = |i: usize| (first[i] + lens[0] * i).eq(taken) & shares[i].eq(len);
        let stays = (1..WAYS).fold(is_own(0), |stays, run| stays | is_own(run));
        let is_last = tiles_in_run.ge((tiles_each + (WAYS - 1)) / WAYS);
        if_then(is_last | !stays | has_stayed.load(Type::U32).eq(0), || {
            fill(tile, from_fn(|run| runs[run].skip(first[run])), shares);
            has_stayed.when(rank.eq(0)).store(stays.cast(Type::U32));
            tile.merge_four(shares);
            if_else(
                is_last,
                || sorter.store_some(team, line, start, items, tile.striped()),
                || tile.spill(&half(pass + 1, block_index()).skip(rank), len),
            );
        });
    });
}

/// Fills a tile with so many items of each run, one after another.
fn fill(tile: &MergeTile<'_>, runs: [Slots; WAYS], shares: [Value; WAYS]) {
    // For each run: where its share ends, and the item that would go to the thread's first slot.
    let mut ahead = (-tile.team.rank()).cast(Type::I32);
    let sources: [_; WAYS] = from_fn(|run| {
        let from = runs[run].skip(-ahead).start.value();
        ahead = ahead + shares[run].cast(Type::I32);
        (ahead, from)
    });
    tile.fill(|offset| {
        let (&(left, last), others) = sources.split_last().expect("there are runs");
        let earlier = |from, &(left, other): &(Value, Value)| left.gt(offset).select(other, from);
        let start = Address::global(others.iter().rfold(last, earlier));
        Slots { start, ..tile.slots.clone() }.read(offset, left.gt(offset))
    });
}

impl RunGroup {
    /// How many items each run has before the tile.
    ///
    /// With `n` still to take, look `n / 4` ahead in each run. Fewer than `n` items go before the least
    /// of those, so its run can be taken that far.
    fn split(&self, less: Less<'_>) -> Vec<Value> {
        let (cursors, left) = (Variables::zeros(&[Type::U64; WAYS]), Variable::new(self.taken));
        let step = || {
            let reach = self.lens[2].eq(0).select((left.get() + 1) >> 1, (left.get() + 3) >> 2);
            let at = cursors.get();
            let ahead = (0..WAYS).map(|run| {
                let exists = (at[run] + reach).le(self.lens[run]);
                let item = self.runs[run].skip(at[run] + reach - 1).read(0, exists);
                [vec![exists, word(run as u32)], item].concat()
            });
            let lesser = |a: Vec<Value>, b: Vec<Value>| {
                choose(b[0] & (!a[0] | less(&b[2..], &a[2..], a[0] & b[0])), &b, &a)
            };
            let least =
                Vec::from_iter(ahead).into_iter().reduce(lesser).expect("there are runs")[1];
            cursors.set(&from_fn::<_, WAYS, _>(|run| at[run] + least.eq(run).select(reach, 0)));
            left.set(left.get() - reach);
        };
        while_loop(|| left.get().ne(0), step);
        cursors.finish()
    }
}
