//! The first few items of a long line, in one read.
//!
//! A block gathers candidates in its tile. When the next batch might not fit, it sorts them and keeps
//! those that are wanted. The last of these is a bar that later items must pass, which few do.
//! Candidates arrive in any order, so their indices decide between equals.

use super::Sorter;
use super::tile::SharedTile;
use crate::algorithm::parts::{Variables, word};
use crate::algorithm::skeleton::lines::{Shape, Team};
use crate::kernel::raw::build::{
    self, constant, if_then, sync_block, sync_block_any, thread_index,
};
use crate::kernel::raw::{Atomic, Type, Value, Variable};

/// The rows of a tile that do not take a batch, and so are sure to have room for the wanted items.
const KEPT_ROWS: u32 = 3;
const MOST_ROWS: u32 = 11;

/// With lines that are longer and fewer than this, too few blocks would do all the work.
const LONG: usize = 1 << 20;
const FEW: usize = 32;

/// The team for this method if it suits the shape, from the largest that there is room for.
pub(super) fn team_for(largest: Team, shape: Shape, wanted: usize) -> Option<Team> {
    let team = Team { rows: largest.rows.min(MOST_ROWS), ..largest };
    let fits = team.rows > KEPT_ROWS && (1..=(KEPT_ROWS * team.threads) as usize).contains(&wanted);
    let pays = shape.len > team.items() as usize && (shape.len <= LONG || shape.count >= FEW);
    (fits && pays && u32::try_from(shape.len).is_ok()).then_some(team)
}

pub(super) fn generate(sorter: &Sorter<'_>, tile: &SharedTile<'_>) {
    let (&Sorter { matrix, .. }, team, less) = (sorter, tile.team, tile.less);
    let by_index_too = |a: &[Value], b: &[Value], are_real| {
        let is_earlier = a[a.len() - 1].lt(b[b.len() - 1]);
        is_earlier.select(!less(b, a, are_real), less(a, b, are_real))
    };
    let candidates = SharedTile { less: &by_index_too, slots: tile.slots.clone(), team };
    let (line, wanted) = (team.number(), matrix.wanted.cast(Type::U32));
    let (batch_rows, count) = (team.rows - KEPT_ROWS, build::shared(4));
    let is_first = thread_index().eq(0);
    count.when(is_first).store(word(0));
    sync_block();

    let (start, has_bar) =
        (Variable::new(constant(Type::U64, 0)), Variable::new(constant(Type::Bool, false)));
    let bar = Variables::zeros(&tile.slots.types);
    build::repeat(|batches| {
        let source = sorter.source(team, line, start.get());
        let batch: Vec<_> = team.offsets().take(batch_rows as usize).map(source).collect();
        let passes = |(item, exists): &(Vec<Value>, Value)| {
            *exists & (!has_bar.get() | less(item, &bar.get(), *exists & has_bar.get()))
        };
        let passed: Vec<_> = batch.iter().map(passes).collect();
        let own = passed.iter().fold(word(0), |own, passes| own + passes.cast(Type::U32));
        let end = Variable::new(word(0));
        if_then(own.ne(0), || {
            end.set(count.fetch(Atomic::Add, own));
            for ((item, _), &passes) in batch.iter().zip(&passed) {
                tile.slots.skip(end.get()).write(0, passes, item);
                end.set(end.get() + passes.cast(Type::U32));
            }
        });
        start.set(start.get() + batch_rows * team.threads);
        let is_over = start.get().ge(matrix.len);
        if_then(sync_block_any(end.get().gt(KEPT_ROWS * team.threads) | is_over), || {
            let len = count.load(Type::U32);
            candidates.sort(len, len);
            has_bar.set(len.ge(wanted));
            bar.set(&tile.slots.skip(wanted - 1).read(0, has_bar.get()));
            count.when(is_first).store(len.min(wanted));
            sync_block();
        });
        batches.break_if(is_over);
    });
    sorter.store(team, line, constant(Type::U64, 0), tile.striped());
}
