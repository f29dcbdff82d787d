//! Chooses the shape of a product's tiles, and whether to split its sums, by estimating the time of
//! each way from the product's shape and the number of multiprocessors.

use crate::Result;
use crate::kernel::{LaunchOptions, Target};

/// The bytes that a multiprocessor gets from the L2 cache in a cycle, while all of them do.
const BYTES_PER_CYCLE: f64 = 40.0;
/// The cycles from the start of a tile's first load to that of its first product.
const TILE_CYCLES: f64 = 600.0;
/// The cycles of the kernel that adds up parts, and what each part adds to those.
const ADDING_CYCLES: [f64; 2] = [3500.0, 25.0];
const MOST_SPLITS: usize = 256;

/// The tiles of one kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub height: usize,
    pub width: usize,
    /// How far a stage goes along the sums.
    pub depth: usize,
    pub stages: usize,
}

const fn shape(height: usize, width: usize, depth: usize, stages: usize) -> Shape {
    Shape { height, width, depth, stages }
}

impl Shape {
    pub const FOR_HALVES: [Self; 5] = [
        shape(128, 256, 64, 4),
        shape(128, 128, 64, 6),
        shape(128, 64, 64, 8),
        shape(64, 64, 64, 6),
        shape(64, 16, 128, 5),
    ];
    pub const FOR_SINGLES: [Self; 4] =
        [shape(256, 128, 32, 3), shape(128, 64, 32, 3), shape(64, 64, 32, 3), shape(64, 16, 64, 4)];
    pub const FOR_DOUBLES: [Self; 3] =
        [shape(128, 128, 16, 4), shape(64, 64, 16, 4), shape(64, 16, 32, 4)];
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// The number of a [`Shape`] in the list for the factors' type.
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
    pub fn choose(
        options: LaunchOptions<'_>,
        element_bytes: usize,
        [outer, inner, rows, columns]: [usize; 4],
        depth: usize,
    ) -> Result<Self> {
        let is_hopper = options.tile_target()? == Target::Sm90a;
        let processors = options.stream().multiprocessor_count()? as usize;
        // With each list, the products that a multiprocessor adds up in a cycle.
        let (shapes, rate): (&[Shape], f64) = match element_bytes {
            2 => (&Shape::FOR_HALVES, if is_hopper { 2048.0 } else { 1024.0 }),
            4 => (&Shape::FOR_SINGLES, 128.0),
            _ => (&Shape::FOR_DOUBLES, 64.0),
        };
        let mut best = None::<(f64, Self)>;
        // Without `wgmma` and TMA, a thread has too few registers for the first shape.
        for (number, tile) in shapes.iter().enumerate().skip(usize::from(!is_hopper)) {
            let is_transposed = number + 1 == shapes.len() && rows < columns;
            let (rows, columns) = if is_transposed { (columns, rows) } else { (rows, columns) };
            let (down, across) = (rows.div_ceil(tile.height), columns.div_ceil(tile.width));
            let is_paired =
                is_hopper && element_bytes == 2 && tile.height > 64 && (down % 2 == 0 || down > 16);
            let tiles = outer * inner * down.next_multiple_of(1 + usize::from(is_paired)) * across;

            let (area, steps) =
                ((tile.height * tile.width) as f64, depth.div_ceil(tile.depth).max(1));
            let loaded =
                (tile.height + (tile.width >> u32::from(is_paired))) * tile.depth * element_bytes;
            // A smaller tile reads more of shared memory for each product.
            let overhead = 1.0 + 16.0 / tile.height as f64 + 16.0 / tile.width as f64;
            let step_cycles =
                (area * tile.depth as f64 / rate * overhead).max(loaded as f64 / BYTES_PER_CYCLE);

            let most_splits =
                if outer == 1 { (processors / tiles).clamp(1, MOST_SPLITS) } else { 1 };
            for wanted in [1, most_splits.div_ceil(4), most_splits.div_ceil(2), most_splits] {
                let steps_in_split = steps.div_ceil(wanted);
                let splits = steps.div_ceil(steps_in_split);
                let waves = (tiles * splits).div_ceil(processors) as f64;
                let mut cycles =
                    waves * (steps_in_split as f64 * step_cycles + TILE_CYCLES + area / 16.0);
                if splits > 1 {
                    let bytes = (splits * inner * rows * columns * 8) as f64;
                    cycles += ADDING_CYCLES[0]
                        + ADDING_CYCLES[1] * splits as f64
                        + bytes / BYTES_PER_CYCLE / processors as f64;
                }
                let is_wide_block = tile.height > 64 && (is_hopper || element_bytes > 2);
                let schedule = Self {
                    shape: number,
                    threads: if is_wide_block { 256 } else { 128 },
                    is_transposed,
                    is_paired,
                    splits,
                    steps_in_split: if splits > 1 { steps_in_split } else { 0 },
                };
                if best.is_none_or(|(least, _)| cycles < least) {
                    best = Some((cycles, schedule));
                }
            }
        }
        Ok(best.expect("every type has shapes").1)
    }
}
