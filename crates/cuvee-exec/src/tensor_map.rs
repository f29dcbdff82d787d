//! The description of a tensor that TMA instructions take.

use crate::parse::Type;

/// A tensor map as the CPU device lays it out. PTX leaves the 128 bytes opaque. Axis 0 is the innermost,
/// and the numbers for choices are those of PTX's `tensormap.replace`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct TensorMap {
    /// The address of the first element.
    pub address: u64,
    /// The bytes between neighbours along each axis from 1.
    pub strides: [u64; 4],
    /// The elements along each axis, where 0 stands for 2^32.
    pub sizes: [u32; 5],
    /// The extent of a tile along each axis.
    pub tile: [u32; 5],
    /// A tile takes every so many elements along each axis but the first.
    pub steps: [u32; 5],
    /// One less than the number of axes.
    pub last_axis: u32,
    /// An index into [`ELEMENTS`](Self::ELEMENTS).
    pub element: u32,
    /// Anything but 0 is not supported.
    pub interleave: u32,
    /// 0 for none, or 1, 2 or 3 for a span of 32, 64 or 128 bytes.
    pub swizzle: u32,
    /// 1 if what lies outside the tensor reads as NaN, and 0 for zero.
    pub fill: u32,
    /// Nothing reads these.
    pub unused: [u32; 2],
}

// SAFETY: it has only integers, and its size is the sum of theirs.
unsafe impl bytemuck::Zeroable for TensorMap {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for TensorMap {}

impl TensorMap {
    /// The types of element.
    pub const ELEMENTS: [&str; 13] = [
        "u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f32.ftz", "f64", "bf16", "tf32",
        "tf32.ftz",
    ];

    pub(crate) fn element_type(element: u32) -> Option<Type> {
        Type::named(Self::ELEMENTS.get(element as usize)?.trim_end_matches(".ftz"))
    }

    /// Its bytes, as a kernel reads them.
    pub fn to_words(self) -> [u64; 16] {
        bytemuck::must_cast(self)
    }

    /// The reverse of [`to_words`](Self::to_words).
    pub fn from_words(words: [u64; 16]) -> Self {
        bytemuck::must_cast(words)
    }

    /// The elements that a tile has along an axis.
    pub(crate) fn count(&self, axis: usize) -> u32 {
        if axis == 0 { self.tile[0] } else { self.tile[axis].div_ceil(self.steps[axis]) }
    }

    /// Checks it against the hardware's rules.
    ///
    /// # Errors
    ///
    /// Names the first rule that it breaks.
    pub fn check(&self) -> Result<(), &'static str> {
        let require = |holds: bool, rule| if holds { Ok(()) } else { Err(rule) };
        let ty = Self::element_type(self.element).ok_or("its type of element is not known")?;
        require(self.last_axis < 5, "it must have 1 to 5 axes")?;
        let axes = self.last_axis as usize + 1;
        let (tile, steps) = (&self.tile[..axes], &self.steps[..axes]);
        require(tile.iter().all(|n| (1..=256).contains(n)), "its tile's sides must be 1 to 256")?;
        require(steps.iter().all(|n| (1..=8).contains(n)), "its steps must be 1 to 8")?;
        require(self.address.is_multiple_of(16), "its address must be a multiple of 16")?;
        let is_stride = |stride: &u64| stride.is_multiple_of(16) && *stride < 1 << 40;
        let strides_fit = self.strides[..axes - 1].iter().all(is_stride);
        require(strides_fit, "its strides must be multiples of 16 below 2^40")?;
        let row = tile[0] * ty.bytes() as u32;
        require(row.is_multiple_of(16), "its tile's rows must be multiples of 16 bytes")?;
        require(self.swizzle <= 3, "its swizzle is not known")?;
        let fits = self.swizzle == 0 || row <= 16 << self.swizzle;
        require(fits, "its tile's rows must fit in the swizzle's span")?;
        let rows: u64 = (1..axes).map(|axis| u64::from(self.count(axis))).product();
        require(rows * u64::from(row) <= 228 << 10, "its tile must fit in shared memory")?;
        require(self.fill <= u32::from(ty.format().is_some()), "only floats can be padded with NaN")
    }
}
