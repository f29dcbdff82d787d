//! Runs a closure over each row or column of a matrix.
//!
//! A line that fits in the registers of a [`Team`] or of a [`cluster`] is loaded once, and the copies of
//! the closure for its items meet at each reduction and scan. A longer one is cut into [`parts`].
//! Segments of different lengths are [`ragged`].

mod cluster;
mod parts;
mod ragged;
mod shape;
mod stage;
mod stretch;
mod team;

use self::cluster::Cluster;
pub(crate) use self::ragged::RaggedPlan;
pub(super) use self::shape::Matrix;
pub(crate) use self::shape::Shape;
use self::stage::Stage;
use self::stretch::Stretch;
pub(super) use self::team::Team;
use super::{Frame, Geometry};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::VECTOR_BYTES;
use crate::algorithm::trace::{BufferLayout, ChainTrace, Combiner, Hole};
use crate::kernel::raw::Type;
use crate::kernel::raw::build::{self, constant};

/// A block of this many threads leaves each 128 registers.
const LARGEST_TEAM: usize = 512;

/// A line that would take more registers in such a block goes to a cluster of smaller ones.
const CLUSTER_TEAM: usize = 256;
const CLUSTER_WORDS: usize = 56;

/// The registers that a thread spends on items: as a rule, and at most.
const USUAL_WORDS: usize = 16;
const MOST_WORDS: usize = 104;

/// Past this, the copies of a closure would take too long to compile.
const MOST_COPIED_OPERATIONS: usize = 4096;

/// The bytes of the widest element that is moved, and the items that a thread holds at most and as a rule.
fn room(trace: &ChainTrace, gives_totals: bool) -> (u32, usize, usize) {
    let is_moved =
        |buffer: &&BufferLayout| buffer.is_column() || buffer.is_output() && !gives_totals;
    let moved = || trace.buffers.iter().filter(is_moved);
    let widest = moved().map(|buffer| buffer.bytes).max().unwrap_or(4).max(1);
    let words_of = |are_outputs: bool| -> u32 {
        let buffers = moved().filter(|buffer| buffer.is_output() == are_outputs);
        buffers.map(|buffer| buffer.bytes.div_ceil(4)).sum()
    };
    let words = words_of(false).max(words_of(true)).max(1) as usize;
    let most = (MOST_WORDS / words).min(MOST_COPIED_OPERATIONS / trace.operations()).max(1);
    (widest, most, 1 << (USUAL_WORDS / words).clamp(1, most).ilog2())
}

/// Whether all its stages take a line's items in any order.
fn is_unordered(trace: &ChainTrace) -> bool {
    trace.line_holes().all(|id| {
        matches!(trace.hole(id), Some(Hole::ReduceLine(_)))
            && !matches!(trace.line_operation(id), Combiner::Traced(_))
    })
}

/// All that a kernel is compiled to know of the shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinePlan {
    team: Team,
    cluster: Cluster,
    /// How many of the team's rows a line is sure to fill.
    full_rows: u32,
    is_contiguous: bool,
    /// Whether the outputs have an element for each line, and not for each item.
    gives_totals: bool,
    /// If the lines are cut into parts: the team that scans the totals of one line's.
    joiners: Option<Team>,
}

impl LinePlan {
    pub(crate) fn new(trace: &ChainTrace, shape: Shape, gives_totals: bool) -> Self {
        let is_contiguous = shape.is_contiguous() || gives_totals && shape.from[1] == 1;
        let (widest, most, usual) = room(trace, gives_totals);

        // A run must neither cross the end of a line nor start off its alignment.
        let longest_run =
            if is_contiguous { (VECTOR_BYTES / widest).clamp(1, usual as u32) } else { 1 };
        let run = 1 << (shape.len | shape.from[0] | 1 << longest_run.ilog2()).trailing_zeros();
        let runs = shape.len.div_ceil(run).max(1);
        let threads = match shape.lies_across() {
            true => 1,
            false => {
                let for_whole_sectors = runs.div_ceil(4).min(8);
                runs.div_ceil(usual / run)
                    .max(for_whole_sectors)
                    .next_power_of_two()
                    .min(LARGEST_TEAM)
            }
        };
        // With nothing to read again, there is no gain in holding much.
        let is_read_again = trace.line_holes().count() > usize::from(gives_totals);
        let holds_much = is_read_again && !shape.lies_across();
        let most = if holds_much { most } else { most.min(2 * usual) };
        let in_cluster = (most * CLUSTER_WORDS / MOST_WORDS / run).max(1);
        let is_pooled = holds_much && trace.has_clusters && is_unordered(trace);
        let (threads, blocks) = match runs.div_ceil(CLUSTER_TEAM * in_cluster) {
            blocks if blocks <= 2 || !is_pooled => (threads, 1),
            blocks if blocks > cluster::MOST_BLOCKS * 3 / 2 => (LARGEST_TEAM, cluster::MOST_BLOCKS),
            blocks => (CLUSTER_TEAM, blocks.next_power_of_two().min(cluster::MOST_BLOCKS)),
        };
        // Lengths that are much alike share a kernel.
        let rows = runs.div_ceil(threads * blocks);
        let step = rows.next_power_of_two().div_ceil(if rows > 32 { 16 } else { 8 });
        let rows = rows.next_multiple_of(step);
        let (full_rows, run) = ((rows - step) as u32, run as u32);
        if rows * run as usize <= most {
            let team = Team { threads: threads as u32, run, rows: rows as u32 };
            let cluster = Cluster { blocks: blocks as u32 };
            return Self { team, cluster, full_rows, is_contiguous, gives_totals, joiners: None };
        }
        let team = Team { threads: shape.lanes_of_part(), run, rows: usual as u32 / run };
        Self {
            team,
            cluster: Cluster::NONE,
            full_rows: 0,
            is_contiguous,
            gives_totals,
            joiners: Some(parts::joiners(shape)),
        }
    }

    pub(crate) fn launches(self, trace: &ChainTrace, shape: Shape, geometry: Geometry) -> Launches {
        match self.joiners {
            Some(joiners) => parts::launches(self, joiners, trace, shape, geometry),
            None => {
                Launches::one(self.team.blocks(shape.count.max(1)) * self.cluster.blocks as usize)
            }
        }
    }

    pub(super) fn generate(self, frame: &Frame) -> Geometry {
        let Self { team, cluster, .. } = self;
        build::most_threads(team.block_size());
        frame.publish_length(frame.len);
        let matrix = Matrix::new(frame, self.is_contiguous);
        let stages: Vec<_> = frame.trace.line_holes().map(|id| Stage::new(frame, id)).collect();
        let geometry = Geometry::tiled(team.block_size(), team.tile());
        if let Some(joiners) = self.joiners {
            let scratch_words_per_block = parts::generate(self, joiners, frame, matrix, &stages);
            return Geometry { scratch_words_per_block, ..geometry };
        }
        let line = team.number() >> cluster.blocks.ilog2();
        let mut stretch = if team.is_block() && is_unordered(&frame.trace) {
            build::return_if(line.ge(matrix.count));
            cluster.gather(|| {
                Stretch::load_striped(frame, matrix, (team, cluster), line, self.full_rows)
            })
        } else {
            Stretch::load(frame, matrix, team, line, constant(Type::U64, 0))
        };
        for stage in &stages {
            let nothing = stage.operation.nothing();
            if stage.is_scan() {
                stretch.pass_scan(stage, &nothing);
            } else {
                let total = stretch.total(stage, &nothing);
                stretch.pass_reduction(stage, &total);
            }
        }
        if self.gives_totals {
            stretch.store_total()
        } else {
            stretch.store_items()
        }
        Geometry { cluster: cluster.blocks, ..geometry }
    }
}
