//! How long a product would take with a schedule.
//!
//! The constants count cycles. They are fitted so that the least estimate is the quickest schedule, on an
//! H100 and for about 550 products of `bf16`, nearly all of them random. So they rank schedules, and predict no times.

use super::job::{CACHE_LINE_BYTES, Job};
use super::pieces;
use super::schedule::{Class, Schedule, TileShape};

/// Two blocks whose stages have so many bytes share a multiprocessor.
const HALF_SHARED_BYTES: usize = 104 << 10;
/// So many share one if their own threads load the tiles. The assembler would aim for more, and save
/// registers by waiting for each load in turn.
pub(super) const UNALIGNED_BLOCKS: u32 = 3;

/// The products of halves that a multiprocessor adds up in a cycle, in a tile of endless width. A
/// narrower tile reads more of shared memory for each, and is as slow as one so many columns wider.
const RATE: f64 = 3030.0;
const EXTRA_COLUMNS: f64 = 102.0;
/// The same for the other types, whose tiles' widths matter little.
const SINGLES_RATES: [f64; 2] = [62.0, 92.0];
const DOUBLES_RATE: f64 = 130.0;
/// From the release of a stage until it is full again.
const LATENCY: f64 = 1460.0;
/// The same for each byte of a stage that the block's own threads load.
const UNALIGNED_LATENCY: f64 = 0.13;
/// Blocks that start while a kernel of another kind ends may come two to a multiprocessor, although there
/// are enough for one each. This is what that adds if they could have filled the device.
const CROWDING: f64 = 0.25;
/// The bytes that a multiprocessor gets in a cycle: alone, and while all do from the cache or from memory.
const ALONE_BYTES: f64 = 84.5;
const CACHE_BYTES: f64 = 59.0;
const MEMORY_BYTES: f64 = 27.5;
/// The part of that time which a deep tile takes from memory.
const DEEP: f64 = 0.96;
/// How many times as long a line takes to load, for each [`Alignment`](super::job::Alignment).
const MISALIGNMENT: [f64; 5] = [1.0, 1.55, 2.1, 4.4, 20.0];
/// The same for the zeros of a line that is beyond its matrix.
const PADDING: f64 = 3.6;
/// Each element of a result that leaves in bulk, or else from registers.
const STORE: [f64; 2] = [0.065, 0.235];
/// What each other block of its cluster adds to a block's start and end.
const PARTNER: f64 = 300.0;
/// The kernel that adds up parts, what each part adds to that, and each element of one.
const ADDING: [f64; 3] = [1750.0, 66.0, 0.0058];
/// The kernel that copies factors, and the bytes that a multiprocessor copies in a cycle.
const REPACKING: f64 = 1800.0;
const REPACKED_BYTES: f64 = 5.3;

/// A stage of a product in [`pieces`], and the launches that it adds.
const PIECES_STEP: f64 = 3500.0;
const PIECES_LAUNCHES: f64 = 12000.0;
/// Larger factors are not cut into pieces, which take half as much memory again.
const MOST_CUT_BYTES: usize = 2 << 30;

impl Job {
    /// The factors' sides and [`MISALIGNMENT`]s, in the order in which the kernel takes them.
    fn factors(&self, schedule: Schedule) -> [(usize, f64); 2] {
        let [a, b] = self.alignments.map(|it| MISALIGNMENT[it as usize]);
        let [a, b] = [(self.rows, a), (self.columns, b)];
        if schedule.is_transposed { [b, a] } else { [a, b] }
    }

    /// How many blocks with this tile share a multiprocessor.
    fn resident(&self, tile: TileShape) -> usize {
        match self.is_unaligned() {
            true => UNALIGNED_BLOCKS as usize,
            false => 1 + usize::from(tile.stage_bytes() * tile.stages <= HALF_SHARED_BYTES),
        }
    }

    /// The bytes that one block loads in so many steps, and that all load for one batch. The slow ones
    /// count several times.
    fn loaded(&self, schedule: Schedule, steps: f64) -> [f64; 2] {
        let (tile, [down, across]) = (self.class.shapes()[schedule.shape], self.cuts(schedule));
        let sharing = [schedule.cluster[1] as f64, schedule.cluster[0] as f64];
        let (sides, repeats) = ([tile.height, tile.width], [across, down]);
        let (mut lines_of_one, mut lines_of_all) = (0.0, 0.0);
        for (i, (side, misalignment)) in self.factors(schedule).into_iter().enumerate() {
            let (existing, weight) = (side.min(sides[i]), misalignment / sharing[i]);
            lines_of_one += existing as f64 * weight * steps;
            lines_of_one += (sides[i] - existing) as f64 * PADDING * steps.min(tile.stages as f64);
            lines_of_all += side as f64 * repeats[i] as f64 * weight;
        }
        let line_bytes = self.depth as f64 * self.class.element_bytes() as f64;
        [lines_of_one * tile.depth_bytes as f64, lines_of_all * line_bytes]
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
        let cutting = 2.5 * self.factor_bytes as f64 / self.processors as f64 / MEMORY_BYTES;
        self.is_hopper
            && self.depth > 0
            && self.factor_bytes <= MOST_CUT_BYTES
            && steps * PIECES_STEP + cutting + PIECES_LAUNCHES < self.cycles(schedule)
    }

    pub fn cycles(&self, schedule: Schedule) -> f64 {
        let (tile, is_split) = (self.class.shapes()[schedule.shape], schedule.splits > 1);
        let waves = self.tiles(schedule).div_ceil(self.usable_processors(schedule)) as f64;
        let steps = if is_split { schedule.steps_in_split } else { self.steps(tile) } as f64;
        let share = self.batches as f64 / self.processors as f64;
        let elements = (self.rows + self.columns) as f64 * self.depth as f64;
        let latency = match self.is_unaligned() {
            true => tile.stage_bytes() as f64 * UNALIGNED_LATENCY,
            false => LATENCY / (tile.stages - 1) as f64,
        };
        let [loaded_by_one, loaded_by_all] = self.loaded(schedule, steps);
        let is_crowded =
            waves == 1.0 && self.resident(tile) == 2 && (is_split || self.repacked_bytes > 0);
        let taken = self.tiles(schedule) as f64 / self.processors as f64;
        let most_tiles = if is_crowded { 1.0 + taken * CROWDING } else { waves };
        let limits = [
            most_tiles * steps * self.multiplying(tile),
            (waves / self.resident(tile) as f64).max(1.0) * steps * latency,
            most_tiles * loaded_by_one / ALONE_BYTES,
            share * loaded_by_all / CACHE_BYTES,
            share * elements * self.class.element_bytes() as f64 / MEMORY_BYTES
                * if tile.is_deep() { DEEP } else { 1.0 },
        ];
        // The greatest limit counts most, but they do not overlap perfectly.
        let mut cycles = limits.iter().map(|limit| limit.powi(8)).sum::<f64>().powf(0.125);
        let stored = ((tile.height * tile.width) << u32::from(is_split)) as f64;
        let fills_lines =
            ((2 * tile.width) << u32::from(is_split)).is_multiple_of(CACHE_LINE_BYTES);
        let store = STORE[usize::from(schedule.is_transposed || !fills_lines)];
        cycles += waves * store * stored
            + PARTNER * (schedule.cluster[0] * schedule.cluster[1] - 1) as f64;
        if is_split {
            let elements = (self.batches * self.rows * self.columns) as f64;
            cycles += ADDING[0] + schedule.splits as f64 * (ADDING[1] + elements * ADDING[2]);
        }
        cycles
    }

    /// What the copies of its factors add to the [`cycles`](Self::cycles).
    pub fn repacking(&self) -> f64 {
        match self.repacked_bytes {
            0 => 0.0,
            bytes => REPACKING + bytes as f64 / self.processors as f64 / REPACKED_BYTES,
        }
    }
}
