//! The first few items of a long line, in one read.
//!
//! A block gathers candidates in its tile. When the next batch might not fit, it sorts them and keeps
//! those that are wanted. The last of these is a bar that later items must pass, which few do.
//! Candidates arrive in any order, so their indices decide between equals.
//!
//! If there are too few lines to fill the device, each is cut into parts. One launch leaves the best of
//! each part in scratch, and a second chooses among those. A tag is twice the parts, and one more for that.

use super::tile::MergeTile;
use super::{SortEnds, SortJob, SortPlan};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::{Variables, branch, word};
use crate::algorithm::skeleton::lines::{Matrix, Team};
use crate::algorithm::skeleton::merge::path::Slots;
use crate::kernel::raw::build::{
    self, block_index, constant, if_else, if_then, sync_block, sync_block_any, thread_index,
};
use crate::kernel::raw::{Atomic, Type, Value, Variable};

/// The rows of a tile that do not take a batch, and so are sure to have room for the wanted items.
const KEPT_ROWS: u32 = 3;
const MOST_ROWS: u32 = 7;

/// So many blocks fill any device, and a shorter part would be all sorting.
const BUSY_BLOCKS: usize = 512;
const SHORTEST_PART: usize = 1 << 14;

/// The team for this method if it suits the job, from the largest that there is room for.
pub(super) fn team_for(largest: Team, SortJob { shape, wanted, .. }: SortJob) -> Option<Team> {
    // A smaller team sorts its candidates sooner, and so has a bar sooner.
    let threads = largest.threads >> u32::from(wanted <= largest.threads as usize / 2);
    let team = Team { threads, rows: largest.rows.min(MOST_ROWS), ..largest };
    let fits = team.rows > KEPT_ROWS && (1..=(KEPT_ROWS * team.threads) as usize).contains(&wanted);
    (fits && shape.len > team.items() as usize && u32::try_from(shape.len).is_ok()).then_some(team)
}

pub(super) fn launches(plan: SortPlan, SortJob { shape, wanted, .. }: SortJob) -> Launches {
    // With more parts than the root, the second launch would be the longer.
    let most = (shape.len / SHORTEST_PART).min((shape.len / wanted).isqrt());
    let parts = (BUSY_BLOCKS / shape.count.max(1)).min(most).max(1);
    let (tag, blocks) = (2 * parts as u32, shape.count * parts);
    if parts == 1 {
        return Launches { steps: vec![(tag, blocks)], ..Launches::default() };
    }
    let words = (blocks * wanted * plan.words as usize).div_ceil(2);
    Launches { steps: vec![(tag, blocks), (tag + 1, shape.count)], words, needs_zeros: false }
}

pub(super) fn generate(sorter: &SortEnds<'_>, tile: &MergeTile<'_>) {
    let (&SortEnds { frame, matrix, .. }, team) = (sorter, tile.team);
    let (parts, is_second) = (frame.tag >> 1, (frame.tag & 1).ne(0));
    let part_len = (matrix.most_len - 1) / parts.cast(Type::U64) + 1;
    let blocks_each = is_second.select(word(1), parts);
    let [line, part] =
        [block_index() / blocks_each, block_index() % blocks_each].map(|it| it.cast(Type::U64));
    let best = Slots { start: frame.scratch, ..tile.slots.clone() };
    let best = best.skip((line * parts.cast(Type::U64) + part) * matrix.wanted).skip(team.rank());

    // Only the last part that has any items can have fewer than are wanted.
    let found = matrix.len / part_len * matrix.wanted + (matrix.len % part_len).min(matrix.wanted);
    let end = is_second.select(found, ((part + 1) * part_len).min(matrix.len));
    let end = line.lt(matrix.count).select(end, 0);
    let sorter_of_part = SortEnds { matrix: Matrix { len: end, ..matrix }, ..*sorter };
    let batch = Team { rows: team.rows - KEPT_ROWS, ..team };
    let load = |start: Value| {
        let left =
            sorter_of_part.matrix.left(line, start, batch.items()) - team.rank().cast(Type::I32);
        let from_scratch = || {
            batch
                .offsets()
                .flat_map(|offset| best.skip(start).read(offset, left.gt(offset)))
                .collect()
        };
        let from_chain = || {
            let source = sorter_of_part.source(batch, line, start);
            let items = batch.offsets().flat_map(|offset| source(offset).0).collect();
            let ahead = start + 2 * batch.items();
            if_then(team.rank().eq(0), || {
                sorter_of_part.matrix.prefetch(frame, line, ahead, batch.items())
            });
            items
        };
        let types = tile.slots.types.repeat(batch.rows as usize);
        (branch(is_second, &types, from_scratch, from_chain), left)
    };
    let kept = select(tile, batch, [part * part_len, end], matrix.wanted.cast(Type::U32), load);

    if_else(
        blocks_each.eq(1),
        || sorter.store(team, line, constant(Type::U64, 0), tile.striped()),
        || tile.spill(&best, kept),
    );
}

/// Leaves the best of the items from `start` up to `end` at the start of the tile, in order, and tells
/// how many they are. `load` gives the thread's items of a batch, and the offset at which they end.
fn select(
    tile: &MergeTile<'_>,
    batch: Team,
    [start, end]: [Value; 2],
    wanted: Value,
    load: impl Fn(Value) -> (Vec<Value>, Value),
) -> Value {
    let (team, less) = (tile.team, tile.less);
    let by_index_too = |a: &[Value], b: &[Value], are_real| {
        let is_earlier = a[a.len() - 1].lt(b[b.len() - 1]);
        is_earlier.select(!less(b, a, are_real), less(a, b, are_real))
    };
    let candidates = MergeTile { less: &by_index_too, slots: tile.slots.clone(), team };
    let (count, is_first) = (build::shared(4), thread_index().eq(0));
    count.when(is_first).store(word(0));
    sync_block();

    let (start, has_bar) = (Variable::new(start), Variable::new(constant(Type::Bool, false)));
    let bar = Variables::zeros(&tile.slots.types);
    build::repeat(|batches| {
        let (values, left) = load(start.get());
        let items = || values.chunks(tile.slots.types.len());
        let passes = |(offset, item): (u32, &[Value])| {
            left.gt(offset)
                & (!has_bar.get() | less(item, &bar.get(), left.gt(offset) & has_bar.get()))
        };
        let passed: Vec<_> = batch.offsets().zip(items()).map(passes).collect();
        let own = passed.iter().fold(word(0), |own, passes| own + passes.cast(Type::U32));
        let filled = Variable::new(word(0));
        if_then(own.ne(0), || {
            filled.set(count.fetch(Atomic::Add, own));
            for (item, &passes) in items().zip(&passed) {
                tile.slots.skip(filled.get()).write(0, passes, item);
                filled.set(filled.get() + passes.cast(Type::U32));
            }
        });
        start.set(start.get() + batch.items());
        let is_over = start.get().ge(end);
        if_then(sync_block_any(filled.get().gt(KEPT_ROWS * team.threads) | is_over), || {
            let len = count.load(Type::U32);
            candidates.sort(len, len);
            has_bar.set(len.ge(wanted));
            bar.set(&tile.slots.skip(wanted - 1).read(0, has_bar.get()));
            count.when(is_first).store(len.min(wanted));
            sync_block();
        });
        batches.break_if(is_over);
    });
    count.load(Type::U32)
}
