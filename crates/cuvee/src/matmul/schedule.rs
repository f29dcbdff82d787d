//! Chooses the shape of a product's tiles, and whether to copy its factors, cluster its blocks or split its sums.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::iter::once;

use rustc_hash::FxBuildHasher;

use super::job::Job;
use super::repack::Candidate;
use super::{Input, SWAP};
use crate::Result;
use crate::kernel::tile::Encoding;
use crate::kernel::{LaunchOptions, Number};

const MOST_SPLITS: usize = 256;
const REMEMBERED: usize = 64;

/// A schedule with its estimate.
type Choice = (Schedule, f64);
type Slot = Cell<Option<(Job, Choice)>>;

thread_local! {
    /// Comparing a job's schedules takes longer than a launch, and a program has few jobs.
    static RECENT: Box<[Slot]> = vec![Cell::new(None); REMEMBERED].into();
}

/// The tiles of one kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct TileShape {
    pub height: usize,
    pub width: usize,
    /// How far a stage goes along the sums.
    pub depth_bytes: usize,
    pub stages: usize,
}

impl TileShape {
    /// Whether a product with few rows may be transposed, so that those are its columns.
    pub const fn is_narrow(self) -> bool {
        self.width <= 32
    }

    /// Whether it takes long stretches of each line, which memory gives a little faster.
    pub const fn is_deep(self) -> bool {
        self.depth_bytes > 256
    }

    pub fn suits(self, job: &Job) -> bool {
        if self.is_deep() {
            job.streams_from_memory()
        } else if job.is_unaligned() {
            // Threads that wait for their loads need many blocks beside them.
            self.height == 64 && self.width < 128
        } else {
            // Without a producer that lends its registers, a thread has too few for the largest.
            job.is_hopper || self.height * self.width * job.class.element_bytes().max(4) <= 1 << 16
        }
    }

    pub const fn stage_bytes(self) -> usize {
        (self.height + self.width) * self.depth_bytes
    }
}

const fn shape(height: usize, width: usize, depth_bytes: usize, stages: usize) -> TileShape {
    TileShape { height, width, depth_bytes, stages }
}

/// The encodings that share their kernels' shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Bytes,
    Halves,
    Tf32,
    Singles,
    Doubles,
}

impl Class {
    pub const fn of<E: Encoding>() -> Self {
        match (size_of::<E::Stored>(), E::DIGITS) {
            (1, _) => Self::Bytes,
            (2, _) => Self::Halves,
            (4, f32::MANTISSA_DIGITS) => Self::Singles,
            (4, _) => Self::Tf32,
            _ => Self::Doubles,
        }
    }

    pub const fn element_bytes(self) -> usize {
        match self {
            Self::Bytes => 1,
            Self::Halves => 2,
            Self::Tf32 | Self::Singles => 4,
            Self::Doubles => 8,
        }
    }

    /// Whether compute capability 9.0 multiplies it by `wgmma`.
    pub const fn has_wgmma(self) -> bool {
        !matches!(self, Self::Singles | Self::Doubles)
    }

    pub const fn shapes(self) -> &'static [TileShape] {
        const WGMMA: &[TileShape] = &[
            shape(64, 16, 256, 5),
            shape(64, 32, 256, 4),
            shape(64, 64, 128, 6),
            shape(64, 96, 128, 5),
            shape(64, 128, 128, 8),
            shape(128, 64, 128, 8),
            shape(128, 128, 128, 6),
            shape(128, 192, 128, 5),
            shape(128, 256, 128, 4),
            shape(192, 128, 128, 5),
            shape(64, 16, 512, 5),
        ];
        const SINGLES: &[TileShape] = &[
            shape(64, 16, 256, 4),
            shape(64, 64, 128, 3),
            shape(128, 64, 128, 3),
            shape(256, 128, 128, 3),
        ];
        const DOUBLES: &[TileShape] =
            &[shape(64, 16, 256, 4), shape(64, 64, 128, 4), shape(128, 128, 128, 4)];
        match self {
            Self::Singles => SINGLES,
            Self::Doubles => DOUBLES,
            // A tile has at most 256 elements along the sums.
            Self::Bytes => WGMMA.split_at(WGMMA.len() - 1).0,
            _ => WGMMA,
        }
    }
}

/// Which factors to copy first, and the schedule that suits them then.
pub(super) struct Plan<'a, T> {
    pub factors: [Candidate<'a, T>; 2],
    pub job: Job,
    pub schedule: Schedule,
}

impl<'a, T: Number> Plan<'a, T> {
    /// The one with the least estimate, for a product of this shape.
    pub fn choose(
        options: LaunchOptions<'_>,
        class: Class,
        [a, b]: [Input<'a, T>; 2],
        shape: [usize; 4],
    ) -> Result<Self> {
        let mut best = None;
        for a in Candidate::all(class, a, [0, 1, 2, 3]) {
            for b in Candidate::all(class, b, SWAP) {
                let job = Job::new(options, class, [a, b], shape)?;
                let (schedule, cycles) = Schedule::choose(&job);
                let cycles = cycles + job.repacking();
                if best.as_ref().is_none_or(|&(_, least)| cycles < least) {
                    best = Some((Self { factors: [a, b], job, schedule }, cycles));
                }
            }
        }
        Ok(best.expect("there is a way to take each factor").0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// The number of a [`TileShape`] in the list for the factors' type.
    pub shape: usize,
    pub threads: u32,
    /// Whether the kernel computes the transpose, so that few rows can be a narrow tile's columns.
    pub is_transposed: bool,
    /// The rows and columns of tiles in a cluster, whose blocks share their loads of the factors.
    pub cluster: [usize; 2],
    /// Into how many parts each sum is split.
    pub splits: usize,
    /// The stages of one part, or zero if there is only one.
    pub steps_in_split: usize,
}

impl Schedule {
    /// The one with the least [estimate](Job::cycles), and that estimate.
    pub fn choose(job: &Job) -> Choice {
        let slot = FxBuildHasher.hash_one(job) as usize % REMEMBERED;
        if let Some((known, choice)) = RECENT.with(|recent| recent[slot].get())
            && known == *job
        {
            return choice;
        }
        let all = Self::unsplit(job).flat_map(|whole| whole.with_splits(job));
        let estimates = all.map(|schedule| (schedule, job.cycles(schedule)));
        let choice = estimates.min_by(|a, b| a.1.total_cmp(&b.1)).expect("every type has shapes");
        RECENT.with(|recent| recent[slot].set(Some((*job, choice))));
        choice
    }

    fn unsplit(job: &Job) -> impl Iterator<Item = Self> {
        let shapes = job.class.shapes().iter().enumerate();
        shapes
            .filter(|(_, tile)| tile.suits(job))
            .flat_map(|(shape, _)| Self::with_shape(job, shape))
    }

    /// Those that have one shape, and do not split their sums.
    pub fn with_shape(job: &Job, shape: usize) -> impl Iterator<Item = Self> + use<> {
        let tile = job.class.shapes()[shape];
        let (is_tall, uses_wgmma) = (tile.height > 64, job.is_hopper && job.class.has_wgmma());
        let threads = match uses_wgmma {
            true => 2 * tile.height as u32,
            false if is_tall && !job.class.has_wgmma() => 256,
            false => 128,
        };
        let plain = Self {
            shape,
            threads,
            is_transposed: false,
            cluster: [1, 1],
            splits: 1,
            steps_in_split: 0,
        };
        let can_pair = is_tall && uses_wgmma && job.rows > tile.height;
        let paired = can_pair.then_some(Self { cluster: [2, 1], ..plain });
        let is_wide = can_pair && job.columns > tile.width && job.has_clusters_of_four;
        let in_fours = is_wide.then_some(Self { cluster: [2, 2], ..plain });
        let transposed = tile.is_narrow().then_some(Self { is_transposed: true, ..plain });
        once(plain).chain(paired).chain(in_fours).chain(transposed)
    }

    /// This one, and then with its sums in enough parts for an eighth, a quarter, half and all of the
    /// blocks that could run at once.
    fn with_splits(self, job: &Job) -> impl Iterator<Item = Self> + use<> {
        let tile = job.class.shapes()[self.shape];
        let resident = if job.is_unaligned() { 4 } else { 1 + usize::from(tile.height == 64) };
        let (steps, blocks) = (job.steps(tile), resident * job.usable_processors(self));
        let room = if job.can_split { blocks / job.tiles(self) } else { 1 };
        let most = room
            .min(if job.is_unaligned() { steps } else { steps.div_ceil(2) })
            .clamp(1, MOST_SPLITS);
        let split = move |wanted: usize| {
            let steps_in_split = steps.div_ceil(wanted);
            Self { splits: steps.div_ceil(steps_in_split), steps_in_split, ..self }
        };
        once(self).chain(
            [8, 4, 2, 1].map(|it| most.div_ceil(it)).into_iter().filter(|&it| it > 1).map(split),
        )
    }

    /// For pairs that stay for several tiles: the fewest blocks that need no more rounds than all would.
    /// They share more of their loads, and leave more power to each.
    pub fn blocks(self, job: &Job) -> Option<u32> {
        let (pairs, at_once) = (job.tiles(self) / 2, (job.processors / 2).max(1));
        (self.cluster == [2, 1] && pairs > at_once)
            .then(|| 2 * pairs.div_ceil(pairs.div_ceil(at_once)) as u32)
    }
}
