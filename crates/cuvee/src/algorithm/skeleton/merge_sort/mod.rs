//! Sorts each line of a matrix by a traced order, stably. A whole chain is one line.
//!
//! `Chain` gives the items and `Less` their order. `Finish` is given each sorted item and its first
//! index, and gives what is stored.

mod network;
mod passes;
mod ragged;
mod select;
mod tile;

use self::ragged::Ragged;
use self::tile::MergeTile;
use super::evaluate::Place;
use super::lines::{Matrix, Shape, Team};
use super::offsets::Offsets;
use super::{Elements, Frame, Geometry};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::trace::{ChainTrace, Role};
use crate::kernel::raw::build::{self, constant};
use crate::kernel::raw::{Type, Value};

/// The registers that a thread spends on items, and the most items that it takes.
const WORDS: u32 = 36;
const MOST_ITEMS: u32 = 17;

/// The team of a line that takes several tiles, and the largest for a line that takes one.
const THREADS: u32 = 256;
const MOST_THREADS: u32 = 512;

/// The words that each thread of a [`network`] sorts. With longer lines, too few bits would be left for keys.
const NETWORK_ROWS: u32 = 16;
const MOST_NETWORK_ITEMS: usize = 8192;

/// A sort, as far as the host knows it.
#[derive(Clone, Copy)]
pub(crate) struct SortJob {
    pub shape: Shape,
    /// How many of each line's items are stored, or of each segment's.
    pub wanted: usize,
    pub has_indices: bool,
    /// If its one line is cut into segments, the most that there can be.
    pub segments: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SortPlan {
    method: Method,
    team: Team,
    is_contiguous: bool,
    /// Whether an item's first index moves with it.
    has_indices: bool,
    /// Whether the number of its segment does, and if so whether those are [padded](Ragged::is_padded).
    ragged: Option<bool>,
    /// The size of an item with those.
    words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Method {
    /// A line fits in one tile.
    InTile,
    /// The same for narrow items that have a key, which a [`network`] sorts.
    Network,
    /// Tiles are sorted, and then merged in [`passes`].
    Passes,
    /// So few of a line's items are wanted that a block can [`select`] them.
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
    pub(crate) fn new(trace: &ChainTrace, job: SortJob) -> Self {
        let SortJob { shape, wanted, has_indices, segments } = job;
        let ragged = segments.map(|_| wanted != usize::MAX);
        let words =
            (trace.item_words() + u32::from(has_indices) + u32::from(ragged.is_some())).max(1);
        let plan = |method, threads, rows| {
            let (team, is_contiguous) = (Team { threads, run: 1, rows }, shape.is_contiguous());
            Self { method, team, is_contiguous, has_indices, ragged, words }
        };
        let with_index = trace.item_words() + 1;
        let selecting =
            Team { threads: THREADS, run: 1, rows: items_each(trace, with_index, THREADS) };
        if let (Some(team), None) = (select::team_for(selecting, job), ragged) {
            let plan = plan(Method::Select, team.threads, team.rows);
            return Self { has_indices: true, words: with_index, ..plan };
        }

        let padded = shape.len.clamp(2, 2 * MOST_NETWORK_ITEMS).next_power_of_two() as u32;
        let rows = padded.min(NETWORK_ROWS);
        // The network takes a word for each item, beside the tile.
        let bytes = (padded + padded / rows) * (words + 1) * 4;
        let has_key = !trace.result_types(Role::Key).is_empty() && ragged.is_none();
        if has_key
            && words <= 3
            && shape.len <= MOST_NETWORK_ITEMS
            && bytes < trace.most_shared_bytes
        {
            return plan(Method::Network, padded / rows, rows + 1);
        }

        let most_threads =
            if words * MOST_THREADS * 4 < trace.most_shared_bytes { MOST_THREADS } else { THREADS };
        for threads in (0..=most_threads.ilog2()).map(|power| 1 << power) {
            let (needed, most) =
                (shape.len.div_ceil(threads as usize), items_each(trace, words, threads.max(128)));
            if needed <= most as usize {
                // Lengths that are much alike share a kernel.
                let rows = (needed as u32).saturating_sub(1).next_multiple_of(4) + 1;
                return plan(Method::InTile, threads, rows.min(most));
            }
        }
        plan(Method::Passes, THREADS, items_each(trace, words, THREADS))
    }

    pub(crate) fn launches(self, job: SortJob) -> Launches {
        let mut launches = match self.method {
            Method::Passes => passes::launches(self, job.shape),
            Method::Select => select::launches(self, job),
            _ => Launches::one(self.team.blocks(job.shape.count)),
        };
        if let Some(count) = job.segments {
            let places = count * if self.ragged == Some(true) { job.wanted } else { 1 };
            let blocks = places.div_ceil(self.team.block_size() as usize).min(ragged::MOST_BLOCKS);
            launches.steps.push((ragged::TAG, blocks));
        }
        launches
    }

    pub(super) fn generate(self, frame: &Frame) -> Geometry {
        let team = self.team;
        let registers = if team.rows * self.words <= WORDS / 2 + 2 { 64 } else { 80 };
        build::launch_bounds(
            team.block_size(),
            ((1 << 16) / registers / team.block_size()).clamp(1, 16),
        );
        frame.publish_length(frame.len);
        let sorter = SortEnds {
            frame,
            matrix: Matrix::new(frame, self.is_contiguous),
            has_indices: self.has_indices,
            ragged: self.ragged.map(|is_padded| Ragged { offsets: Offsets::new(frame), is_padded }),
        };
        let mut types = frame.trace.result_types(Role::Chain);
        types.extend(self.has_indices.then_some(Type::U32));
        types.extend(self.ragged.map(|_| Type::U32));
        let less = |a: &[Value], b: &[Value], are_real| match (self.ragged, a.last(), b.last()) {
            (Some(_), Some(&i), Some(&j)) => i.lt(j) | i.eq(j) & frame.is_less(a, b, are_real),
            _ => frame.is_less(a, b, are_real),
        };
        let tile = MergeTile::new(team, types, &less);
        let sort = || match self.method {
            Method::InTile => {
                let (line, start) = (team.number(), constant(Type::U64, 0));
                sorter.sort_tile(&tile, line, start, team.items());
                sorter.store(team, line, start, tile.striped());
            }
            Method::Network => network::generate(&sorter, &tile),
            Method::Passes => passes::generate(&sorter, &tile),
            Method::Select => select::generate(&sorter, &tile),
        };
        match sorter.ragged {
            Some(it) => build::if_else(frame.tag.eq(ragged::TAG), || it.complete(&sorter), sort),
            None => sort(),
        }
        Geometry::tiled(team.block_size(), team.tile())
    }
}

/// The two ends of a sort: its chain and its outputs.
struct SortEnds<'f> {
    frame: &'f Frame,
    matrix: Matrix,
    has_indices: bool,
    ragged: Option<Ragged<'f>>,
}

impl SortEnds<'_> {
    /// Gives the thread's item at an offset, of those of a line from index `start` on, and whether it exists.
    fn source(&self, team: Team, line: Value, start: Value) -> impl Fn(u32) -> (Vec<Value>, Value) {
        let first = start + team.rank().cast(Type::U64);
        let ([source, _], left) =
            (self.matrix.places(line, first), self.matrix.left(line, first, team.items()));
        let segment_of = self.ragged.map(|it| it.numbers([start, start + team.items()]));
        move |offset| {
            let mut item = self.frame.item_at(Role::Chain, source(offset, left.gt(offset)));
            item.extend(self.has_indices.then(|| first.cast(Type::U32) + offset));
            item.extend(segment_of.as_ref().map(|segment_of| segment_of(first + offset)));
            (item, left.gt(offset))
        }
    }

    /// Sorts up to `most` items of a line, from index `start` on, and tells how many there are.
    fn sort_tile(&self, tile: &MergeTile<'_>, line: Value, start: Value, most: u32) -> Value {
        let source = self.source(tile.team, line, start);
        tile.fill(|offset| source(offset).0);
        let len = self.matrix.left(line, start, most).cast(Type::U32);
        tile.sort(len, self.matrix.len.min(most).cast(Type::U32));
        len
    }

    /// Writes a team's items as those of a line from index `start` on, as far as they are wanted. `read`
    /// gives the thread's item at an offset, if that exists.
    fn store(
        &self,
        team: Team,
        line: Value,
        start: Value,
        read: impl Fn(u32, Value) -> Vec<Value>,
    ) {
        self.store_some(team, line, start, team.items(), read);
    }

    /// The same for up to `most` of them.
    fn store_some(
        &self,
        team: Team,
        line: Value,
        start: Value,
        most: u32,
        read: impl Fn(u32, Value) -> Vec<Value>,
    ) {
        let (matrix, first) = (self.matrix, start + team.rank().cast(Type::U64));
        let len = if self.ragged.is_some() { matrix.len } else { matrix.len.min(matrix.wanted) };
        let left = Matrix { len, ..matrix }.left(line, start, most) - team.rank().cast(Type::I32);
        let ([_, target], outputs) =
            (matrix.places(line, first), Elements::of(&self.frame.outputs()));
        for offset in team.offsets() {
            let exists = left.gt(offset);
            let (mut item, place) = (read(offset, exists), target(offset, exists));
            let segment =
                self.ragged.and_then(|it| Some(it.target(item.pop()?, place, matrix.wanted)));
            let zero = constant(Type::U64, 0);
            let (place, origin) = segment.unwrap_or((place, zero));
            let index =
                item.pop_if(|_| self.has_indices).map_or(zero, |it| it.cast(Type::U64) - origin);
            outputs.at(place).store(&self.finish(&item, index, place));
        }
    }

    /// What is stored for a sorted item that had this index.
    fn finish(&self, item: &[Value], index: Value, place: Place) -> Vec<Value> {
        self.frame.call_at(Role::Finish, &[item, &[index]].concat(), place).values
    }
}
