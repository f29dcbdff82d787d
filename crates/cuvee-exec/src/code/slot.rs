//! Where operands are kept.

/// 32 bits for each lane of a warp. A 64-bit value takes two rows. A predicate is all ones or all zeros.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [u32; 32]);

// SAFETY: a row is an array of integers, whose size is a multiple of its alignment.
unsafe impl bytemuck::Zeroable for Row {}
// SAFETY: as above, so it has no padding, and any bits are valid.
unsafe impl bytemuck::Pod for Row {}

impl Row {
    pub const ZERO: Self = Self([0; 32]);
}

/// The place of a register, which holds 32 or 64 bits a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(u32);

impl Slot {
    /// Indices are below this.
    pub const LIMIT: usize = u32::MAX as usize / size_of::<Row>();
    /// Reads as zero, and drops what is written to it.
    pub const NONE: Self = Self::new(0, true);

    pub const fn new(index: usize, wide: bool) -> Self {
        Self((index * size_of::<Row>()) as u32 | wide as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize / size_of::<Row>()
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.0 & 1 != 0
    }
}
