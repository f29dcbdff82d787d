//! Chooses the shape of a product's tiles, and whether to pair its blocks or split its sums.

use super::estimate::Job;
use crate::kernel::tile::Encoding;

const MOST_SPLITS: usize = 256;

/// The tiles of one kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct TileShape {
    pub height: usize,
    pub width: usize,
    /// How far a stage goes along the sums.
    pub depth_bytes: usize,
    pub stages: usize,
}

const fn shape(height: usize, width: usize, depth_bytes: usize, stages: usize) -> TileShape {
    TileShape { height, width, depth_bytes, stages }
}

/// The encodings that share their kernels' shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// From the smallest to the largest.
    pub const fn shapes(self) -> &'static [TileShape] {
        const WGMMA: &[TileShape] = &[
            shape(64, 16, 256, 5),
            shape(64, 64, 128, 6),
            shape(128, 64, 128, 8),
            shape(128, 128, 128, 6),
            shape(128, 192, 128, 5),
            shape(128, 256, 128, 4),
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
            _ => WGMMA,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// The number of a [`TileShape`] in the list for the factors' type.
    pub shape: usize,
    pub threads: u32,
    /// Whether the kernel computes the transpose, so that few rows can be a narrow tile's columns.
    pub is_transposed: bool,
    /// Whether blocks go in pairs that share their loads of the right factor.
    pub is_paired: bool,
    /// Into how many parts each sum is split.
    pub splits: usize,
    /// The stages of one part, or zero if there is only one.
    pub steps_in_split: usize,
}

impl Schedule {
    /// The one with the least [estimate](Job::cycles).
    pub fn choose(job: &Job) -> Self {
        let (class, mut best) = (job.class, None::<(f64, Self)>);
        for (number, &tile) in class.shapes().iter().enumerate() {
            // Without a producer that lends its registers, a thread has too few for the largest.
            if !job.is_hopper && tile.height * tile.width * class.element_bytes().max(4) > 1 << 16 {
                continue;
            }
            let (is_tall, steps) = (tile.height > 64, job.steps(tile));
            let whole = Self {
                shape: number,
                threads: if is_tall && (job.is_hopper || !class.has_wgmma()) { 256 } else { 128 },
                is_transposed: number == 0 && job.rows < job.columns,
                is_paired: false,
                splits: 1,
                steps_in_split: 0,
            };
            let can_pair = is_tall && job.is_hopper && class.has_wgmma() && job.rows > tile.height;
            for is_paired in [false, true].into_iter().take(1 + usize::from(can_pair)) {
                let whole = Self { is_paired, ..whole };
                let room = if job.can_split { job.processors / job.tiles(whole) } else { 1 };
                let most = room.min(steps.div_ceil(2)).clamp(1, MOST_SPLITS);
                let split = [most.div_ceil(4), most.div_ceil(2), most]
                    .into_iter()
                    .filter(|&it| it > 1)
                    .map(|wanted| {
                        let steps_in_split = steps.div_ceil(wanted);
                        Self { splits: steps.div_ceil(steps_in_split), steps_in_split, ..whole }
                    });
                for schedule in std::iter::once(whole).chain(split) {
                    let cycles = job.cycles(schedule);
                    if best.is_none_or(|(least, _)| cycles < least) {
                        best = Some((cycles, schedule));
                    }
                }
            }
        }
        best.expect("every type has shapes").1
    }
}
