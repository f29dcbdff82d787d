//! Sorts each line of a matrix by a traced order, stably. A whole chain is one line.
//!
//! `Chain` gives the items and `Less` their order. `Finish` is given each sorted item, and its first
//! index as a `U32`, and gives what is stored.

mod passes;
mod select;
mod tile;

use self::tile::SharedTile;
use super::lines::{Matrix, Shape, Team};
use super::{Elements, Frame, Geometry};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::word;
use crate::algorithm::trace::{ChainTrace, Role};
use crate::kernel::raw::build::{self, constant};
use crate::kernel::raw::{Type, Value};

/// The registers that a thread spends on items, and the most items that it takes.
const WORDS: u32 = 36;
const MOST_ITEMS: u32 = 17;

/// The team of a line that takes several tiles, and the largest for a line that takes one.
const THREADS: u32 = 256;
const MOST_THREADS: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SortPlan {
    method: Method,
    team: Team,
    is_contiguous: bool,
    /// Whether an item's first index moves with it.
    has_indices: bool,
    /// The size of an item with that.
    words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Method {
    /// A line fits in one tile.
    InTile,
    /// Tiles are sorted, and then merged in [`passes`].
    Passes,
    /// So few of a line's items are wanted that one block can [`select`] them.
    Select,
}

/// The most items that each of so many threads can take. It is odd.
fn items_each(trace: &ChainTrace, words: u32, threads: u32) -> u32 {
    // A block of a device with little shared memory may take all of it, and of others a third.
    let room = trace.most_shared_bytes.min(76 << 10) - (1 << 10);
    let most = (WORDS / words).min(room / (4 * words * threads)).clamp(1, MOST_ITEMS);
    (most - 1) | 1
}

impl SortPlan {
    pub(crate) fn new(trace: &ChainTrace, shape: Shape, wanted: usize, has_indices: bool) -> Self {
        let words = (trace.item_words() + u32::from(has_indices)).max(1);
        let plan = |method, threads, rows| {
            let (team, is_contiguous) = (Team { threads, run: 1, rows }, shape.is_contiguous());
            Self { method, team, is_contiguous, has_indices, words }
        };
        let with_index = trace.item_words() + 1;
        let selecting =
            Team { threads: THREADS, run: 1, rows: items_each(trace, with_index, THREADS) };
        if let Some(team) = select::team_for(selecting, shape, wanted) {
            return Self {
                has_indices: true,
                words: with_index,
                ..plan(Method::Select, THREADS, team.rows)
            };
        }
        let most_threads =
            if words * MOST_THREADS * 4 < trace.most_shared_bytes { MOST_THREADS } else { THREADS };
        for threads in (0..=most_threads.ilog2()).map(|power| 1 << power) {
            let (needed, most) =
                (shape.len.div_ceil(threads as usize), items_each(trace, words, threads.max(128)));
            if needed <= most as usize {
                // Lengths that are much alike share a kernel.
                return plan(
                    Method::InTile,
                    threads,
                    ((needed as u32).saturating_sub(1).next_multiple_of(4) + 1).min(most),
                );
            }
        }
        plan(Method::Passes, THREADS, items_each(trace, words, THREADS))
    }

    pub(crate) fn launches(self, shape: Shape) -> Launches {
        match self.method {
            Method::Passes => passes::launches(self, shape),
            _ => Launches::one(self.team.blocks(shape.count)),
        }
    }

    pub(super) fn generate(self, frame: &Frame) -> Geometry {
        let team = self.team;
        let registers = if team.rows * self.words <= WORDS / 2 + 2 { 64 } else { 80 };
        build::launch_bounds(
            team.block_size(),
            ((1 << 16) / registers / team.block_size()).min(16),
        );
        frame.publish_length(frame.len);
        let sorter = Sorter {
            frame,
            matrix: Matrix::new(frame, self.is_contiguous),
            has_indices: self.has_indices,
        };
        let mut types = frame.trace.result_types(Role::Chain);
        types.extend(self.has_indices.then_some(Type::U32));
        let less = |a: &[Value], b: &[Value], are_real| frame.is_less(a, b, are_real);
        let tile = SharedTile::new(team, types, &less);
        match self.method {
            Method::InTile => {
                let (line, start) = (team.number(), constant(Type::U64, 0));
                sorter.sort_tile(&tile, line, start);
                sorter.store(&tile, line, start);
            }
            Method::Passes => passes::generate(&sorter, &tile),
            Method::Select => select::generate(&sorter, &tile),
        }
        Geometry::tiled(team.block_size(), team.tile())
    }
}

/// The two ends of a sort: its chain and its outputs.
struct Sorter<'f> {
    frame: &'f Frame,
    matrix: Matrix,
    has_indices: bool,
}

impl Sorter<'_> {
    /// Gives the thread's item at an offset, of those of a line from index `start` on, and whether it exists.
    fn source(&self, team: Team, line: Value, start: Value) -> impl Fn(u32) -> (Vec<Value>, Value) {
        let first = start + team.rank().cast(Type::U64);
        let ([source, _], left) =
            (self.matrix.places(line, first), self.matrix.left(line, first, team.items()));
        move |offset| {
            let mut item = self.frame.item_at(Role::Chain, source(offset, left.gt(offset)));
            item.extend(self.has_indices.then(|| first.cast(Type::U32) + offset));
            (item, left.gt(offset))
        }
    }

    fn sort_tile(&self, tile: &SharedTile<'_>, line: Value, start: Value) {
        let (source, most) = (self.source(tile.team, line, start), tile.team.items());
        tile.fill(|offset| source(offset).0);
        let len = self.matrix.left(line, start, most).cast(Type::U32);
        tile.sort(len, self.matrix.len.min(most).cast(Type::U32));
    }

    /// Writes the tile as the items of a line from index `start` on, as far as those are wanted.
    fn store(&self, tile: &SharedTile<'_>, line: Value, start: Value) {
        let first = start + tile.team.rank().cast(Type::U64);
        let wanted = Matrix { len: self.matrix.len.min(self.matrix.wanted), ..self.matrix };
        let ([_, target], left) =
            (wanted.places(line, first), wanted.left(line, first, tile.team.items()));
        let outputs = Elements::of(&self.frame.outputs());
        tile.drain(left, |offset, exists, mut item| {
            item.push(word(0));
            let place = target(offset, exists);
            outputs.at(place).store(&self.frame.call_at(Role::Finish, &item, place).values);
        });
    }
}
