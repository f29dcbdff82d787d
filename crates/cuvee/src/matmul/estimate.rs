//! How long a product would take with a schedule.
//!
//! The constants count cycles. They are fitted so that the least estimate is the quickest schedule, on an
//! H100 and for about 400 products of `bf16`, nearly all of them random. So they rank schedules, and predict no times.

use super::schedule::{Class, Schedule, TileShape};
use super::{Input, pieces, repack};
use crate::Result;
use crate::kernel::{LaunchOptions, Target};

pub(super) const CACHE_LINE_BYTES: usize = 128;
const SECTOR_BYTES: usize = 32;

/// The products of halves that a multiprocessor adds up in a cycle, in a tile of endless width. A
/// narrower tile reads more of shared memory for each, and is as slow as one so many columns wider.
const RATE: f64 = 2900.0;
const EXTRA_COLUMNS: f64 = 64.0;
/// The same for the other types, whose tiles' widths matter little.
const SINGLES_RATES: [f64; 2] = [62.0, 92.0];
const DOUBLES_RATE: f64 = 130.0;
/// The least that a stage takes, from the wait for it to its release.
const STEP: f64 = 165.0;
/// The bytes that a multiprocessor gets in a cycle while all of them do, from the cache and from memory.
const CACHE_BYTES: f64 = 71.0;
const MEMORY_BYTES: f64 = 26.0;
/// How many times as long lines take to load if they start inside a sector, or else inside a cache line.
const MISALIGNMENT: [f64; 2] = [2.1, 1.15];
/// The same for the part of a tile that is beyond its matrix.
const PADDING: f64 = 2.9;
/// Each element of a result that leaves in bulk or else from registers, and the start and the end of a pair.
const STORE: [f64; 2] = [0.034, 0.21];
const PAIR: f64 = 550.0;
/// The kernel that adds up parts, what each part adds to that, and each element of one.
const ADDING: [f64; 3] = [1660.0, 25.0, 0.0027];

/// A stage of a product in [`pieces`], and the launches that it adds.
const PIECES_STEP: f64 = 3500.0;
const PIECES_LAUNCHES: f64 = 12000.0;
/// Larger factors are not cut into pieces, which take half as much memory again.
const MOST_CUT_BYTES: f64 = (2_u64 << 30) as f64;

/// All that the choice of a schedule depends on.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub class: Class,
    pub is_hopper: bool,
    pub processors: usize,
    /// Parts take the place of the outer axis of batches.
    pub can_split: bool,
    pub rows: usize,
    pub columns: usize,
    depth: usize,
    batches: usize,
    /// The [`MISALIGNMENT`] of each factor.
    misalignment: [f64; 2],
    /// The bytes of both factors, which count as endless if either repeats its elements.
    copied_bytes: f64,
}

impl Job {
    pub fn new<T>(
        options: LaunchOptions<'_>,
        class: Class,
        factors: [Input<'_, T>; 2],
        [outer, inner, rows, columns]: [usize; 4],
    ) -> Result<Self> {
        let misalignment = factors.map(|factor| {
            let [.., down, across] = factor.strides();
            let pitch = down.max(across).wrapping_mul(size_of::<T>());
            let unit = [SECTOR_BYTES, CACHE_LINE_BYTES].iter().position(|unit| pitch % unit != 0);
            unit.map_or(1.0, |unit| MISALIGNMENT[unit])
        });
        let bytes = |factor: Input<'_, T>| match repack::repeats(factor) {
            true => f64::INFINITY,
            false => {
                factor.shape().iter().fold(size_of::<T>() as f64, |all, &len| all * len as f64)
            }
        };
        Ok(Self {
            copied_bytes: bytes(factors[0]) + bytes(factors[1]),
            class,
            is_hopper: options.tile_target()? == Target::Sm90a,
            processors: options.stream().multiprocessor_count()? as usize,
            can_split: outer == 1,
            rows,
            columns,
            depth: factors[0].shape()[3],
            batches: outer * inner,
            misalignment,
        })
    }

    pub fn unsplit(self) -> Self {
        Self { can_split: false, ..self }
    }

    /// The stages of a whole sum.
    pub fn steps(&self, tile: TileShape) -> usize {
        self.depth.div_ceil(tile.depth_bytes / self.class.element_bytes()).max(1)
    }

    /// The factors' sides and [`MISALIGNMENT`]s, in the order in which the kernel takes them.
    fn factors(&self, schedule: Schedule) -> [(usize, f64); 2] {
        let [a, b] = [(self.rows, self.misalignment[0]), (self.columns, self.misalignment[1])];
        if schedule.is_transposed { [b, a] } else { [a, b] }
    }

    /// How many tiles cover those sides.
    fn cuts(&self, schedule: Schedule) -> [usize; 2] {
        let TileShape { height, width, .. } = self.class.shapes()[schedule.shape];
        let ([(rows, _), (columns, _)], pair) =
            (self.factors(schedule), 1 + usize::from(schedule.is_paired));
        [rows.div_ceil(height).next_multiple_of(pair), columns.div_ceil(width)]
    }

    pub fn tiles(&self, schedule: Schedule) -> usize {
        self.batches * self.cuts(schedule).iter().product::<usize>() * schedule.splits
    }

    /// The bytes that the blocks load for one batch, with the slow ones counted several times.
    fn loaded(&self, schedule: Schedule) -> f64 {
        let (tile, [down, across]) = (self.class.shapes()[schedule.shape], self.cuts(schedule));
        let depth_bytes = self.depth as f64 * self.class.element_bytes() as f64;
        let once = |(side, misalignment): (usize, f64), padded_side: usize| {
            let padded = padded_side as f64 * (self.steps(tile) * tile.depth_bytes) as f64;
            padded * PADDING + side as f64 * depth_bytes * (misalignment - PADDING)
        };
        let ([a, b], b_loads) = (self.factors(schedule), down >> u32::from(schedule.is_paired));
        once(a, down * tile.height) * across as f64 + once(b, across * tile.width) * b_loads as f64
    }

    /// The cycles of one stage's products.
    fn multiplying(&self, TileShape { height, width, depth_bytes, .. }: TileShape) -> f64 {
        let depth = depth_bytes / self.class.element_bytes();
        let products = (height * width * depth) as f64;
        let slowness = if self.is_hopper { 1.0 } else { 2.0 };
        match self.class {
            // Loads from shared memory set the pace, and a thread of a tall tile needs fewer.
            Class::Singles => products / SINGLES_RATES[usize::from(height > 128)],
            Class::Doubles => products / DOUBLES_RATE * slowness,
            _ => {
                (height * depth_bytes / 2) as f64 * (width as f64 + EXTRA_COLUMNS) / RATE * slowness
            }
        }
    }

    /// Whether a product of `f32`s is quicker in [`pieces`] than by this schedule.
    pub fn gains_from_pieces(&self, schedule: Schedule) -> bool {
        let tiles =
            self.batches * self.rows.div_ceil(pieces::SIDE) * self.columns.div_ceil(pieces::SIDE);
        let steps =
            tiles.div_ceil(self.processors) as f64 * self.depth.div_ceil(pieces::DEPTH) as f64;
        // Each four bytes that are read give six that are written.
        let cutting = 2.5 * self.copied_bytes / self.processors as f64 / MEMORY_BYTES;
        self.is_hopper
            && self.depth > 0
            && self.copied_bytes <= MOST_CUT_BYTES
            && steps * PIECES_STEP + cutting + PIECES_LAUNCHES < self.cycles(schedule)
    }

    pub fn cycles(&self, schedule: Schedule) -> f64 {
        let (tile, is_split) = (self.class.shapes()[schedule.shape], schedule.splits > 1);
        let waves = self.tiles(schedule).div_ceil(self.processors) as f64;
        let steps = if is_split { schedule.steps_in_split } else { self.steps(tile) } as f64;
        let share = self.batches as f64 / self.processors as f64;
        let elements = (self.rows + self.columns) as f64 * self.depth as f64;
        let limits = [
            waves * steps * self.multiplying(tile),
            // Small blocks share a multiprocessor, and hide some of each other's waits.
            waves.sqrt() * steps * STEP,
            share * self.loaded(schedule) / CACHE_BYTES,
            share * elements * self.class.element_bytes() as f64 / MEMORY_BYTES,
        ];
        // The greatest limit counts most, but they do not overlap perfectly.
        let mut cycles = limits.iter().map(|limit| limit.powi(3)).sum::<f64>().cbrt();
        let stored = ((tile.height * tile.width) << u32::from(is_split)) as f64;
        let fills_lines =
            ((2 * tile.width) << u32::from(is_split)).is_multiple_of(CACHE_LINE_BYTES);
        let store = STORE[usize::from(schedule.is_transposed || !fills_lines)];
        cycles += waves * store * stored + if schedule.is_paired { PAIR } else { 0.0 };
        if is_split {
            let elements = (self.batches * self.rows * self.columns) as f64;
            cycles += ADDING[0] + schedule.splits as f64 * (ADDING[1] + elements * ADDING[2]);
        }
        cycles
    }
}
