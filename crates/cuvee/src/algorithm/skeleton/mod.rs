//! The kernels that a chain's closures are inlined into, one for each way in which a chain can end.
//!
//! A warp is the unit of work: it loads a [`Tile`] of consecutive items in wide accesses,
//! evaluates the chain on each, and then does what its skeleton is for.

mod elements;
mod evaluate;
mod frame;
mod grouped;
pub(super) mod histogram;
mod inline;
pub(super) mod lines;
mod load;
mod lookback;
mod lookup;
mod map;
pub(super) mod merge;
pub(super) mod merge_sort;
mod offsets;
mod prefetch;
mod reduce;
mod runs;
mod scan;
mod scatter;
mod search;
pub(super) mod segments;
mod select;
mod store;
mod window;

use elements::Elements;
use evaluate::Item;
use frame::Frame;
pub(super) use frame::{ChainArguments, ChainParameters};
pub(super) use prefetch::prefetch_distance;
pub(super) use reduce::Reduction;
use window::{Budget, Window};

use super::trace::ChainTrace;
use crate::algorithm::parts::Tile;
use crate::kernel::raw::build;
use crate::{Result, Stream};

/// What a kernel does with the items of its chain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Skeleton {
    #[default]
    Map,
    /// Evaluates one item, and gives it as the result.
    Single,
    Scan,
    Select,
    Partition,
    Scatter,
    Reduce(Reduction),
    Runs,
    Segments,
    Histogram,
    Lines(lines::LinePlan),
    Ragged(lines::RaggedPlan),
    Merge(merge::MergePlan),
    Sort(merge_sort::SortPlan),
}

impl Skeleton {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Map => "cuvee_map",
            Self::Single => "cuvee_single",
            Self::Scan => "cuvee_scan",
            Self::Select => "cuvee_select",
            Self::Partition => "cuvee_partition",
            Self::Scatter => "cuvee_scatter",
            Self::Reduce(Reduction::Traced) => "cuvee_reduce",
            Self::Reduce(Reduction::Any | Reduction::All | Reduction::First) => "cuvee_find",
            Self::Reduce(_) => "cuvee_reduce_unordered",
            Self::Runs => "cuvee_reduce_by_key",
            Self::Segments => "cuvee_reduce_segments",
            Self::Histogram => "cuvee_histogram",
            Self::Lines(_) => "cuvee_lines",
            Self::Ragged(_) => "cuvee_segments",
            Self::Merge(_) => "cuvee_merge",
            Self::Sort(_) => "cuvee_merge_sort",
        }
    }

    /// Whether it adds the items up if it is given no operation.
    pub(super) fn combines(self) -> bool {
        matches!(self, Self::Scan | Self::Reduce(Reduction::Sum))
    }

    /// Whether it has an arrangement. Its launches then overlap each other, and wait as they begin.
    pub(super) fn is_arranged(self) -> bool {
        matches!(self, Self::Lines(_) | Self::Ragged(_) | Self::Merge(_) | Self::Sort(_))
    }

    /// Whether its result is more than a length that the host gave.
    pub(super) fn finds_its_result(self) -> bool {
        matches!(self, Self::Single | Self::Select | Self::Partition | Self::Reduce(_) | Self::Runs)
            || matches!(self, Self::Merge(plan) if plan.keeps.drops_items())
    }
}

impl ChainTrace {
    /// Records the body of its kernel.
    pub(super) fn generate(&self, parameters: ChainParameters) -> Geometry {
        if self.skeleton.is_arranged() {
            build::release_next_grid();
            build::await_previous_grid();
        }
        let frame = &Frame::new(self, parameters);
        let geometry = match self.skeleton {
            Skeleton::Map => map::generate(frame),
            Skeleton::Single => map::generate_single(frame),
            Skeleton::Scan => scan::generate(frame),
            Skeleton::Select => select::generate(frame, false),
            Skeleton::Partition => select::generate(frame, true),
            Skeleton::Scatter => scatter::generate(frame),
            Skeleton::Reduce(reduction) => reduce::generate(frame, reduction),
            Skeleton::Runs => runs::generate(frame),
            Skeleton::Segments => segments::generate(frame),
            Skeleton::Histogram => histogram::generate(frame),
            Skeleton::Lines(plan) => plan.generate(frame),
            Skeleton::Ragged(plan) => plan.generate(frame),
            Skeleton::Merge(plan) => plan.generate(frame),
            Skeleton::Sort(plan) => plan.generate(frame),
        };
        frame.finish();
        Geometry { result_words: frame.published_words.get(), fallible: frame.fallible, ..geometry }
    }
}

/// What the host must know to launch a generated kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub threads: u32,
    /// The grid has a block for every so many items...
    pub items_per_block: u32,
    /// ...but no more than this many for each multiprocessor, if its blocks loop.
    pub blocks_per_multiprocessor: Option<u32>,
    /// How many blocks make a cluster.
    pub cluster: u32,
    /// The largest grid that it works in.
    pub most_blocks: u32,
    /// The tagged words through which the blocks of a grid talk to each other.
    pub scratch_words_per_block: u32,
    /// Whether it understands [`COUNTED_TAG`](super::scratch::COUNTED_TAG).
    pub counts_tags: bool,
    /// The tagged words that it publishes.
    pub result_words: u32,
    /// Whether it can report an error.
    pub fallible: bool,
}

impl Geometry {
    /// Blocks that take one tile for each warp, and have nothing to say to each other.
    fn tiled(threads: u32, tile: Tile) -> Self {
        Self {
            threads,
            items_per_block: threads * tile.items_per_thread(),
            blocks_per_multiprocessor: None,
            cluster: 1,
            most_blocks: i32::MAX as u32,
            scratch_words_per_block: 0,
            counts_tags: false,
            result_words: 0,
            fallible: false,
        }
    }

    /// The size of the grid for this many items.
    pub fn blocks(self, items: usize, stream: &Stream) -> Result<usize> {
        let blocks = items.div_ceil(self.items_per_block as usize);
        let Some(resident) = self.blocks_per_multiprocessor else { return Ok(blocks) };
        // One block gathers the parts of all, with a thread for each.
        Ok(blocks.min((resident * stream.multiprocessor_count()?).min(self.threads) as usize))
    }
}
