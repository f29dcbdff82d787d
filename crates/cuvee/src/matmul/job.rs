//! What the choice of a schedule knows of a product and of the device.

use super::Input;
use super::repack::{self, Candidate};
use super::schedule::{Class, Schedule, TileShape};
use crate::Result;
use crate::kernel::{LaunchOptions, Number, Target};

pub(super) const CACHE_LINE_BYTES: usize = 128;
const SECTOR_BYTES: usize = 32;
/// The most that an H100's L2 cache keeps from one product to the next.
const CACHED_BYTES: usize = 48 << 20;

/// Where the lines of a factor start, from the quickest to load to the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Alignment {
    CacheLine,
    Sector,
    /// At multiples of 16 bytes, which is the least that loads in bulk.
    Chunk,
    Element,
    /// The elements of a line are not neighbours.
    Scattered,
}

impl Alignment {
    pub fn of<T>(factor: Input<'_, T>) -> Self {
        let [.., down, across] = factor.strides();
        match (factor.has_aligned_lines(), down.max(across).wrapping_mul(size_of::<T>())) {
            (true, pitch) if pitch.is_multiple_of(CACHE_LINE_BYTES) => Self::CacheLine,
            (true, pitch) if pitch.is_multiple_of(SECTOR_BYTES) => Self::Sector,
            (true, _) => Self::Chunk,
            (false, _) if down.min(across) == 1 => Self::Element,
            (false, _) => Self::Scattered,
        }
    }
}

/// All that the choice of a schedule depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Job {
    pub class: Class,
    pub is_hopper: bool,
    pub processors: usize,
    pub has_clusters_of_four: bool,
    /// Parts take the place of the outer axis of batches.
    pub can_split: bool,
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    pub batches: usize,
    /// That of each factor as the kernel gets it.
    pub alignments: [Alignment; 2],
    /// The bytes of the factors that are copied first.
    pub repacked_bytes: usize,
    /// The bytes of both factors, which count as endless if either repeats its elements.
    pub factor_bytes: usize,
}

impl Job {
    pub fn new<T: Number>(
        options: LaunchOptions<'_>,
        class: Class,
        candidates: [Candidate<'_, T>; 2],
        [outer, inner, rows, columns]: [usize; 4],
    ) -> Result<Self> {
        let factors = candidates.map(Candidate::original);
        let alignments = candidates.map(|it| {
            if it.is_copied { Alignment::CacheLine } else { Alignment::of(it.original()) }
        });
        let bytes = |factor: Input<'_, T>| match repack::repeats(factor) {
            true => usize::MAX,
            false => factor.shape().into_iter().fold(size_of::<T>(), usize::saturating_mul),
        };
        let (stream, processors) = (options.stream(), options.stream().multiprocessor_count()?);
        Ok(Self {
            factor_bytes: bytes(factors[0]).saturating_add(bytes(factors[1])),
            class,
            is_hopper: options.tile_target()? == Target::Sm90a,
            processors: processors as usize,
            has_clusters_of_four: processors >= 4 && stream.runs_clusters()?,
            can_split: outer == 1,
            rows,
            columns,
            depth: factors[0].shape()[3],
            batches: outer * inner,
            alignments,
            repacked_bytes: candidates
                .iter()
                .filter(|it| it.is_copied)
                .map(|it| bytes(it.original()))
                .sum(),
        })
    }

    /// Whether the blocks' own threads load the tiles, and wait for each.
    pub fn is_unaligned(&self) -> bool {
        self.alignments.iter().any(|&it| it > Alignment::Chunk)
    }

    /// Whether TMA loads its factors, and the cache is too small to keep them.
    pub fn streams_from_memory(&self) -> bool {
        self.is_hopper && !self.is_unaligned() && self.factor_bytes > CACHED_BYTES
    }

    /// A cluster stays within one group of about 17 multiprocessors, and fours leave some of each over.
    pub fn usable_processors(&self, schedule: Schedule) -> usize {
        if schedule.cluster == [2, 2] {
            (self.processors - self.processors / 11) / 4 * 4
        } else {
            self.processors
        }
    }

    pub fn unsplit(self) -> Self {
        Self { can_split: false, ..self }
    }

    /// The stages of a whole sum.
    pub fn steps(&self, tile: TileShape) -> usize {
        self.depth.div_ceil(tile.depth_bytes / self.class.element_bytes()).max(1)
    }

    /// How many tiles cover the rows and the columns of what the kernel computes.
    pub fn cuts(&self, schedule: Schedule) -> [usize; 2] {
        let TileShape { height, width, .. } = self.class.shapes()[schedule.shape];
        let (sides, [down, across]) = ([self.rows, self.columns], schedule.cluster);
        let [rows, columns] = if schedule.is_transposed { [sides[1], sides[0]] } else { sides };
        [
            rows.div_ceil(height).next_multiple_of(down),
            columns.div_ceil(width).next_multiple_of(across),
        ]
    }

    pub fn tiles(&self, schedule: Schedule) -> usize {
        self.batches * self.cuts(schedule).iter().product::<usize>() * schedule.splits
    }
}
