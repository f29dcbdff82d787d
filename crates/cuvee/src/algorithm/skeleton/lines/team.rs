//! The threads that hold a stretch of one line in their registers.

use crate::algorithm::parts::{Operation, Partial, Tile, WarpTotals};
use crate::algorithm::skeleton::scan::scan_rows;
use crate::kernel::raw::build::{block_index, lane, sync_block, thread_index, warp_index};
use crate::kernel::raw::{Shuffle, Type, Value, WARP_SIZE};

/// A block of teams that are no larger than a warp has this many threads.
const SHARED_BLOCK: u32 = 128;

/// Some lanes of a warp, or a whole block. Each of its warps has a tile of consecutive items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::algorithm::skeleton) struct Team {
    /// A power of two.
    pub threads: u32,
    pub run: u32,
    pub rows: u32,
}

impl Team {
    pub fn tile(self) -> Tile {
        Tile { threads: self.threads.min(WARP_SIZE), run: self.run, rows: self.rows }
    }

    pub fn items(self) -> u32 {
        self.threads * self.run * self.rows
    }

    /// How far a thread's items lie from its first, when neighbouring threads take neighbouring items.
    pub fn offsets(self) -> impl Iterator<Item = u32> {
        (0..self.rows).map(move |row| row * self.threads)
    }

    pub fn block_size(self) -> u32 {
        if self.threads > WARP_SIZE { self.threads } else { SHARED_BLOCK }
    }

    /// The size of a grid with so many teams.
    pub fn blocks(self, teams: usize) -> usize {
        teams.div_ceil((self.block_size() / self.threads) as usize)
    }

    /// The team's number in the grid, as a `U64`.
    pub fn number(self) -> Value {
        let first = block_index().mul_wide(self.block_size() / self.threads);
        if self.is_block() {
            first
        } else {
            first + (thread_index() / self.threads).cast(Type::U64)
        }
    }

    /// The thread's number in the team, as a `U32`.
    pub fn rank(self) -> Value {
        thread_index() & (self.threads - 1)
    }

    pub fn is_block(self) -> bool {
        self.threads > WARP_SIZE
    }

    /// Where the thread's first item lies among the team's, as a `U32`.
    pub fn first_item(self) -> Value {
        match self.is_block() {
            true => warp_index().mul_add(self.tile().items(), lane() * self.run),
            false => self.rank() * self.run,
        }
    }

    /// Combines the team's items in any order, and gives every thread the result.
    pub fn reduce(self, operation: &Operation<'_>, items: &[Partial]) -> Partial {
        let mut total = operation.combine_all(items);
        if self.threads >= WARP_SIZE && operation.of_warp.is_some() {
            total = operation.reduce_lanes(total, WARP_SIZE);
        } else {
            for step in 0..self.tile().threads.ilog2() {
                total = operation.combine(&total, &total.shuffle(Shuffle::Xor, 1 << step));
            }
        }
        self.pool(operation, &total).map_or(total, |warps| warps.total().shuffle(Shuffle::Index, 0))
    }

    /// What precedes each of the thread's items, from `carried` on, and the total after the team's.
    pub fn scan(
        self,
        operation: &Operation<'_>,
        carried: &Partial,
        items: &[Partial],
    ) -> (Vec<Partial>, Partial) {
        let runs = || items.chunks(self.run as usize);
        let of_runs = runs().map(|run| operation.combine_all(run)).collect();
        let (before_runs, of_warp) = scan_rows(operation, of_runs, self.tile().threads);
        let (before_warp, total) = match self.pool(operation, &of_warp) {
            Some(warps) => (
                operation.combine(carried, &warps.earlier()),
                warps.total().shuffle(Shuffle::Index, 0),
            ),
            None => (carried.clone(), of_warp),
        };
        let mut before_items = Vec::new();
        for (run, before_run) in runs().zip(before_runs) {
            let mut before = operation.combine(&before_warp, &before_run);
            for item in run {
                let after = operation.combine(&before, item);
                before_items.push(std::mem::replace(&mut before, after));
            }
        }
        (before_items, operation.combine(carried, &total))
    }

    /// Shows the totals of the warps to each other, if there are several.
    fn pool<'a>(self, operation: &Operation<'a>, of_warp: &Partial) -> Option<WarpTotals<'a>> {
        self.is_block().then(|| {
            let totals = WarpTotals::new(operation, of_warp, self.threads / WARP_SIZE);
            totals.post_from(0, of_warp);
            sync_block();
            totals
        })
    }
}
