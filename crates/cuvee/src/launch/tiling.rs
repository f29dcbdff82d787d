//! How a tensor lies in memory, and the tiles in which TMA moves it.

use crate::sys;

const MAX_RANK: usize = 5;
const MAX_SIDE: usize = 1 << 32;
const MAX_TILE_SIDE: u32 = 256;
const MAX_STEP: u32 = 8;
const STRIDE_LIMIT: usize = 1 << 40;

/// TMA moves whole units of this many bytes.
const UNIT: usize = 16;

/// The shape of a tensor and of its tiles, for a [`TensorMap`](super::TensorMap).
///
/// Axes come in the order of the kernel's coordinates: the first is contiguous, so a row-major
/// matrix is `[columns, rows]`. Every number counts elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Tiling<const RANK: usize> {
    pub(super) shape: [usize; RANK],
    pub(super) strides: [usize; RANK],
    pub(super) tile: [u32; RANK],
    pub(super) steps: [u32; RANK],
    pub(super) swizzle: Swizzle,
    pub(super) l2_fetch: L2Fetch,
    pub(super) pads_with_nan: bool,
}

/// The span within which a tile's 16-byte pieces are permuted in shared memory, which avoids bank
/// conflicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Swizzle {
    /// The pieces stay in order.
    #[default]
    None = sys::CUtensorMapSwizzle_enum_CU_TENSOR_MAP_SWIZZLE_NONE,
    /// 32 bytes.
    Bytes32 = sys::CUtensorMapSwizzle_enum_CU_TENSOR_MAP_SWIZZLE_32B,
    /// 64 bytes.
    Bytes64 = sys::CUtensorMapSwizzle_enum_CU_TENSOR_MAP_SWIZZLE_64B,
    /// 128 bytes.
    Bytes128 = sys::CUtensorMapSwizzle_enum_CU_TENSOR_MAP_SWIZZLE_128B,
}

/// How much the L2 cache fetches from memory at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum L2Fetch {
    /// Only what the tile needs.
    #[default]
    Exact = sys::CUtensorMapL2promotion_enum_CU_TENSOR_MAP_L2_PROMOTION_NONE,
    /// 64 bytes.
    Bytes64 = sys::CUtensorMapL2promotion_enum_CU_TENSOR_MAP_L2_PROMOTION_L2_64B,
    /// 128 bytes.
    Bytes128 = sys::CUtensorMapL2promotion_enum_CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
    /// 256 bytes.
    Bytes256 = sys::CUtensorMapL2promotion_enum_CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
}

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)*));
        }
    };
}

impl<const RANK: usize> Tiling<RANK> {
    /// A tensor of one to five axes without gaps, moved in tiles of the shape `tile`.
    pub fn new(shape: [usize; RANK], tile: [u32; RANK]) -> Self {
        const { assert!(RANK >= 1 && RANK <= MAX_RANK, "a tensor map has from 1 to 5 axes") };
        let before = |axis| shape[..axis].iter().fold(1, |all: usize, &n| all.saturating_mul(n));
        Self {
            shape,
            strides: std::array::from_fn(before),
            tile,
            steps: [1; RANK],
            swizzle: Swizzle::None,
            l2_fetch: L2Fetch::Exact,
            pads_with_nan: false,
        }
    }

    /// Sets the distance between neighbours along each axis. The first is 1.
    pub fn strides(self, strides: [usize; RANK]) -> Self {
        Self { strides, ..self }
    }

    /// Moves only every n-th element of a tile along each axis. The first is 1, and the rest at
    /// most 8.
    #[doc(alias = "elementStrides")]
    pub fn steps(self, steps: [u32; RANK]) -> Self {
        Self { steps, ..self }
    }

    /// Permutes each tile in shared memory. A row of the tile must fit the span.
    pub fn swizzle(self, swizzle: Swizzle) -> Self {
        Self { swizzle, ..self }
    }

    /// Widens the L2 cache's fetches.
    #[doc(alias = "l2Promotion")]
    pub fn l2_fetch(self, l2_fetch: L2Fetch) -> Self {
        Self { l2_fetch, ..self }
    }

    /// Fills the part of a tile that lies outside the tensor with NaN instead of zero.
    #[doc(alias = "oobFill")]
    pub fn pad_with_nan(self) -> Self {
        Self { pads_with_nan: true, ..self }
    }

    /// Says which rule it breaks, for `len` elements of `size` bytes at `address`.
    pub(super) fn check(&self, address: u64, len: usize, size: usize) -> Result<(), String> {
        self.check_tensor(address, len, size)?;
        self.check_tile(size)
    }

    /// Loads stop exactly at the end of a row, but stores go on to the end of its last unit.
    pub(super) fn check_for_stores(&self, size: usize) -> Result<(), String> {
        let row = self.shape[0] * size;
        require!(
            row.is_multiple_of(UNIT),
            "a row of the tensor {:?} has {row} bytes, and TMA would store past its end, up to a \
             multiple of {UNIT}; make the padding a part of the shape",
            self.shape
        );
        Ok(())
    }

    fn check_tensor(&self, address: u64, len: usize, size: usize) -> Result<(), String> {
        let Self { shape, strides, .. } = self;
        require!(
            shape.iter().all(|side| (1..=MAX_SIDE).contains(side)),
            "each side of the shape {shape:?} must be from 1 to 2^32"
        );
        require!(strides[0] == 1, "the first of the strides {strides:?} must be 1");
        let spans = shape.iter().zip(strides).map(|(&n, &by)| (n - 1) as u128 * by as u128);
        let needed = spans.sum::<u128>() + 1;
        require!(
            needed <= len as u128,
            "the shape {shape:?} with strides {strides:?} spans {needed} elements, and the slice \
             has {len}"
        );
        for (axis, stride) in strides.iter().enumerate().skip(1) {
            let bytes = stride.saturating_mul(size);
            require!(
                bytes.is_multiple_of(UNIT) && bytes < STRIDE_LIMIT,
                "the stride of axis {axis} is {bytes} bytes, and must be a multiple of {UNIT} below \
                 2^40; pad the rows, and give `Tiling::strides`"
            );
        }
        require!(
            address.is_multiple_of(UNIT as u64),
            "the slice starts at {address:#x}, and must start at a multiple of {UNIT} bytes"
        );
        Ok(())
    }

    fn check_tile(&self, size: usize) -> Result<(), String> {
        let Self { tile, steps, swizzle, .. } = self;
        require!(
            tile.iter().all(|side| (1..=MAX_TILE_SIDE).contains(side)),
            "each side of the tile {tile:?} must be from 1 to {MAX_TILE_SIDE}"
        );
        require!(
            steps[0] == 1 && steps.iter().all(|step| (1..=MAX_STEP).contains(step)),
            "the first of the steps {steps:?} must be 1, and the rest from 1 to {MAX_STEP}"
        );
        let row = tile[0] as usize * size;
        require!(
            row.is_multiple_of(UNIT),
            "a row of the tile {tile:?} has {row} bytes, and must have a multiple of {UNIT}"
        );
        let span = match swizzle {
            Swizzle::None => row,
            Swizzle::Bytes32 => 32,
            Swizzle::Bytes64 => 64,
            Swizzle::Bytes128 => 128,
        };
        require!(
            row <= span,
            "a row of the tile {tile:?} has {row} bytes, and the swizzle spans only {span}"
        );
        Ok(())
    }
}
