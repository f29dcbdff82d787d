//! Chains that decide their own kernel, which may take several launches.

use super::skeleton::lines::{LinePlan, RaggedPlan, Shape};
use super::skeleton::merge::MergePlan;
use super::skeleton::merge_sort::{SortJob, SortPlan};
use super::skeleton::{Geometry, Skeleton};
use super::trace::ChainTrace;
use crate::graph::Step;
use crate::{DeviceBuffer, DeviceSlice, Result, Stream};

/// What an [`Arranged`](super::Arranged) chain does, with the sizes that the host knows.
#[derive(Clone, Copy)]
pub(crate) enum Arrangement {
    Lines {
        shape: Shape,
        gives_totals: bool,
    },
    /// With the most segments, and the most items.
    Segments {
        sizes: [usize; 2],
        gives_totals: bool,
    },
    Sort(SortJob),
    Merge {
        keeps: super::skeleton::merge::Keeps,
        items: usize,
    },
}

/// Launches of one kernel, each of which learns its part from its tag.
#[derive(Default)]
pub(crate) struct Launches {
    /// The tag and the blocks of each.
    pub steps: Vec<(u32, usize)>,
    /// The scratch that they share, and whether it must start as zeros.
    pub words: usize,
    pub needs_zeros: bool,
}

impl Arrangement {
    pub fn skeleton(self, trace: &ChainTrace) -> Skeleton {
        match self {
            Self::Lines { shape, gives_totals } => {
                Skeleton::Lines(LinePlan::new(trace, shape, gives_totals))
            }
            Self::Segments { sizes, gives_totals } => {
                Skeleton::Ragged(RaggedPlan::new(trace, sizes, gives_totals))
            }
            Self::Sort(job) => Skeleton::Sort(SortPlan::new(trace, job)),
            Self::Merge { keeps, .. } => Skeleton::Merge(MergePlan::new(trace, keeps)),
        }
    }

    /// Whether there may be fewer items than the most that the call allows for.
    pub fn may_drop_items(self) -> bool {
        matches!(self, Self::Merge { keeps, .. } if keeps.drops_items())
    }

    pub fn launches(self, trace: &ChainTrace, geometry: Geometry) -> Launches {
        match (self, trace.skeleton) {
            (Self::Lines { shape, .. }, Skeleton::Lines(plan)) => {
                plan.launches(trace, shape, geometry)
            }
            (Self::Segments { sizes, .. }, Skeleton::Ragged(plan)) => plan.launches(sizes),
            (Self::Sort(job), Skeleton::Sort(plan)) => plan.launches(job),
            (Self::Merge { items, .. }, Skeleton::Merge(plan)) => plan.launches(items, geometry),
            _ => unreachable!("the skeleton was made from the arrangement"),
        }
    }
}

impl Launches {
    pub fn one(blocks: usize) -> Self {
        Self { steps: vec![(super::scratch::FIRST_TAG, blocks)], ..Self::default() }
    }

    pub fn most_blocks(&self) -> usize {
        self.steps.iter().map(|&(_, blocks)| blocks).max().unwrap_or(0)
    }

    /// Calls `launch` with the scratch, the tag and the blocks of each.
    pub fn queue(
        self,
        stream: &Stream,
        launch: impl Fn(Option<&mut DeviceSlice<u64>>, u32, usize) -> Result<()>,
    ) -> Result<()> {
        let _step = Step::begin();
        let mut scratch = match (self.words, self.needs_zeros) {
            (0, _) => None,
            (words, true) => Some(DeviceBuffer::zeroed(stream, words)?),
            (words, false) => {
                // SAFETY: a launch reads only the words that earlier ones have written.
                Some(unsafe { DeviceBuffer::<u64>::uninit(stream, words)?.assume_init() })
            }
        };
        let mut steps = self.steps.into_iter();
        steps.try_for_each(|(tag, blocks)| launch(scratch.as_deref_mut(), tag, blocks.max(1)))
    }
}
