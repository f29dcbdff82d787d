//! Chooses the shape of a product's tiles, and whether to split its sums, by estimating the time of
//! each way from the product's shape and the number of multiprocessors.

use crate::Result;
use crate::kernel::tile::Encoding;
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
            shape(256, 64, 128, 2),  // KNOB
            shape(128, 128, 128, 3), // KNOB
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
    pub fn choose(
        options: LaunchOptions<'_>,
        class: Class,
        [outer, inner, rows, columns]: [usize; 4],
        depth: usize,
    ) -> Result<Self> {
        let is_hopper = options.tile_target()? == Target::Sm90a;
        let processors = options.stream().multiprocessor_count()? as usize;
        let (element_bytes, has_wgmma) = (class.element_bytes(), is_hopper && class.has_wgmma());
        // The products that a multiprocessor adds up in a cycle.
        let rate = match class {
            Class::Singles => 128.0,
            Class::Doubles => 64.0,
            _ => (2048 << u32::from(is_hopper)) as f64 / element_bytes as f64,
        };
        let mut best = None::<(f64, Self)>;
        for (number, tile) in class.shapes().iter().enumerate() {
            if class == Class::Singles && number >= 4 {
                continue;
            } // KNOB
            // Without a producer that lends its registers, a thread has too few for the largest.
            if !is_hopper && tile.height * tile.width * element_bytes.max(4) > 1 << 16 {
                continue;
            }
            let (is_transposed, tile_depth) =
                (number == 0 && rows < columns, tile.depth_bytes / element_bytes);
            let (rows, columns) = if is_transposed { (columns, rows) } else { (rows, columns) };
            let (down, across) = (rows.div_ceil(tile.height), columns.div_ceil(tile.width));
            let is_paired = has_wgmma && tile.height > 64 && (down % 2 == 0 || down > 16);
            let tiles = outer * inner * down.next_multiple_of(1 + usize::from(is_paired)) * across;

            let (area, steps) =
                ((tile.height * tile.width) as f64, depth.div_ceil(tile_depth).max(1));
            let loaded = (tile.height + (tile.width >> u32::from(is_paired))) * tile.depth_bytes;
            // A smaller tile reads more of shared memory for each product.
            let overhead = 1.0 + 16.0 / tile.height as f64 + 16.0 / tile.width as f64;
            let step_cycles =
                (area * tile_depth as f64 / rate * overhead).max(loaded as f64 / BYTES_PER_CYCLE);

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
                let is_wide_block = tile.height > 64
                    && (is_hopper || matches!(class, Class::Singles | Class::Doubles));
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
        if let Ok(forced) = std::env::var("K_MM") {
            let f: Vec<usize> = forced.split(',').map(|it| it.parse().unwrap()).collect();
            let tile = class.shapes()[f[0]];
            let steps = depth.div_ceil(tile.depth_bytes / element_bytes).max(1);
            let each = steps.div_ceil(f[2]);
            let splits = steps.div_ceil(each);
            return Ok(Self {
                shape: f[0],
                threads: if tile.height > 64 && !(class == Class::Singles && f[0] >= 4) {
                    256
                } else {
                    128
                },
                is_transposed: f[0] == 0 && rows < columns,
                is_paired: f[1] == 1,
                splits,
                steps_in_split: if splits > 1 { each } else { 0 },
            });
        } // KNOB
        Ok(best.expect("every type has shapes").1)
    }
}
