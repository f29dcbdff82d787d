//! How long a product would take with a schedule.
//!
//! The constants count cycles. They are fitted so that the least estimate is the quickest schedule, on an
//! H100 and for 230 products of `bf16`, most of them random. So they rank schedules, and predict no times.

use super::Input;
use super::schedule::{Class, Schedule, TileShape};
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
const STEP: f64 = 260.0;
/// The bytes that a multiprocessor gets in a cycle while all of them do, from the cache and from memory.
const CACHE_BYTES: f64 = 58.0;
const MEMORY_BYTES: f64 = 24.0;
/// How many times as long lines take to load if they start inside a sector, or else inside a cache line.
const MISALIGNMENT: [f64; 2] = [2.6, 1.25];
/// The start and the end of a tile, each element of its result, and the start and the end of a pair.
const TILE: f64 = 290.0;
const STORE: f64 = 0.1;
const PAIR: f64 = 960.0;
/// The kernel that adds up parts, what each part adds to that, and each element of one.
const ADDING: [f64; 3] = [1500.0, 44.0, 0.0032];

/// All that the choice of a schedule depends on.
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
        Ok(Self {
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

    /// The stages of a whole sum.
    pub fn steps(&self, tile: TileShape) -> usize {
        self.depth.div_ceil(tile.depth_bytes / self.class.element_bytes()).max(1)
    }

    /// How many tiles cover the rows and the columns.
    fn cuts(&self, schedule: Schedule) -> [usize; 2] {
        let TileShape { height, width, .. } = self.class.shapes()[schedule.shape];
        let (height, width) =
            if schedule.is_transposed { (width, height) } else { (height, width) };
        [self.rows.div_ceil(height), self.columns.div_ceil(width)]
    }

    pub fn tiles(&self, schedule: Schedule) -> usize {
        let [down, across] = self.cuts(schedule);
        let down = down.next_multiple_of(1 + usize::from(schedule.is_paired));
        self.batches * down * across * schedule.splits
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

    pub fn cycles(&self, schedule: Schedule) -> f64 {
        let (tile, is_split) = (self.class.shapes()[schedule.shape], schedule.splits > 1);
        let waves = self.tiles(schedule).div_ceil(self.processors) as f64;
        let steps = if is_split { schedule.steps_in_split } else { self.steps(tile) } as f64;
        let [down, across] = self.cuts(schedule).map(|cuts| cuts as f64);
        let depth_bytes = self.depth as f64 * self.class.element_bytes() as f64;
        let share = self.batches as f64 * depth_bytes / self.processors as f64;
        let [a_bytes, b_bytes] = [self.rows, self.columns].map(|side| side as f64 * share);
        let b_loads = if schedule.is_paired { down / 2.0 } else { down };
        let loaded =
            a_bytes * across * self.misalignment[0] + b_bytes * b_loads * self.misalignment[1];
        let limits = [
            waves * steps * self.multiplying(tile),
            // Small blocks share a multiprocessor, and hide some of each other's waits.
            waves.sqrt() * steps * STEP,
            loaded / CACHE_BYTES,
            (a_bytes + b_bytes) / MEMORY_BYTES,
        ];
        // The greatest limit counts most, but they do not overlap perfectly.
        let mut cycles = limits.iter().map(|limit| limit.powi(3)).sum::<f64>().cbrt();
        let stored = ((tile.height * tile.width) << u32::from(is_split)) as f64;
        cycles += waves * (TILE + STORE * stored) + if schedule.is_paired { PAIR } else { 0.0 };
        if is_split {
            let elements = (self.batches * self.rows * self.columns) as f64;
            cycles += ADDING[0] + schedule.splits as f64 * (ADDING[1] + elements * ADDING[2]);
        }
        cycles
    }
}
