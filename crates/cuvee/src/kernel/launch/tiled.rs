//! Both sides of a kernel's tiled parameters: how each lies in memory, and its tensor maps.

use cuvee_ir::Type;

use super::strided::Layout;
use super::{Argument, Packed, Parameter, Signature, Strided};
use crate::kernel::Number;
use crate::kernel::tile::{
    GlobalView, LONGEST_AXIS, Order, PANEL_BYTES, TensorMapShape, Tiled, TiledMut,
};
use crate::kernel::view::size;
use crate::launch::{L2Fetch, Swizzle, Tiling, encode_untyped};
use crate::{Device, DeviceSlice, Error, Result};

/// TMA and the asynchronous copies move units of so many bytes.
const UNIT: usize = 16;
/// TMA takes no longer stride, in bytes.
const STRIDE_LIMIT: usize = 1 << 40;
/// Tiles are numbered by `U32`s.
const MOST_TILES: u128 = 1 << 31;

/// The [`Order`]s of a launch's first 32 tiled parameters. Any later one counts as unaligned, which
/// suits every matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Orders {
    column_major: u32,
    unaligned: u32,
}

impl Orders {
    fn insert(&mut self, number: usize, order: Order) {
        self.column_major |= u32::from(order.is_column_major).unbounded_shl(number as u32);
        self.unaligned |= u32::from(!order.is_aligned).unbounded_shl(number as u32);
    }

    fn get(self, number: usize) -> Order {
        let has = |bits: u32| bits.unbounded_shr(number as u32) & 1 == 1;
        Order {
            is_column_major: has(self.column_major),
            is_aligned: number < 32 && !has(self.unaligned),
        }
    }
}

/// The tiled arguments of a launch.
#[derive(Debug, Default)]
pub(super) struct TiledArguments {
    pub orders: Orders,
    all: Vec<TiledArgument>,
}

#[derive(Clone, Copy, Debug)]
struct TiledArgument {
    address: u64,
    element_bytes: usize,
    layout: Layout<4>,
    /// The shape of an output's tiles.
    output_tile: Option<[usize; 2]>,
}

impl TiledArgument {
    fn new<T>(memory: &DeviceSlice<T>, layout: Layout<4>, output_tile: Option<[usize; 2]>) -> Self {
        let element_bytes = size_of::<T>();
        let address = memory.address() + (layout.offset * element_bytes) as u64;
        Self { address, element_bytes, layout, output_tile }
    }

    fn order(&self) -> Order {
        let Layout { shape, strides, .. } = self.layout;
        let is_column_major = match shape {
            [.., 1, _] => false,
            [.., 1] => strides[2] == 1,
            _ => strides[2] < strides[3],
        };
        let [across, along] = Order { is_column_major, is_aligned: false }.axes();
        let is_in_units = |len: usize| {
            let bytes = len.saturating_mul(self.element_bytes);
            bytes.is_multiple_of(UNIT) && bytes < STRIDE_LIMIT
        };
        let is_aligned = !shape.contains(&0)
            && self.address.is_multiple_of(UNIT as u64)
            && (shape[along] == 1 || strides[along] == 1)
            && (shape[across] == 1 || strides[across] != 0)
            && [0, 1, across].iter().all(|&axis| shape[axis] == 1 || is_in_units(strides[axis]))
            && (self.output_tile.is_none() || !is_column_major && is_in_units(shape[along]));
        Order { is_column_major, is_aligned }
    }

    /// Refuses what a kernel's 32-bit coordinates could not reach.
    fn check(&self) -> Result<(), String> {
        let shape = self.layout.shape;
        if shape.iter().any(|&len| len > LONGEST_AXIS as usize) {
            return Err(format!(
                "a tiled matrix has the shape {shape:?}, and an axis can have {LONGEST_AXIS}"
            ));
        }
        let Some([height, width]) = self.output_tile else { return Ok(()) };
        let counts = [shape[0], shape[1], shape[2].div_ceil(height), shape[3].div_ceil(width)];
        match counts.into_iter().map(|count| count as u128).product::<u128>() {
            ..=MOST_TILES => Ok(()),
            tiles => {
                Err(format!("the shape {shape:?} has {tiles} tiles, and the limit is {MOST_TILES}"))
            }
        }
    }

    /// An aligned matrix as TMA sees it. An axis that goes nowhere has length one there.
    fn tiling(&self, map: &TensorMapShape) -> Tiling<4> {
        let (Layout { shape, strides, .. }, [across, along]) = (self.layout, self.order().axes());
        let axes = [along, across, 1, 0].map(|axis| match (shape[axis], strides[axis]) {
            (len, _) if axis == along => (len, 1),
            (1, _) | (_, 0) => (1, UNIT),
            moving => moving,
        });
        let lines = match (shape[across] % map.lines as usize) as u32 {
            rest @ 1.. if map.is_for_rest => rest,
            _ => map.lines,
        };
        // Wider fetches stream from memory a little faster, but cost a tenth where lines straddle them.
        let is_in_lines = (axes[1].1 * self.element_bytes).is_multiple_of(PANEL_BYTES as usize);
        Tiling::new(axes.map(|axis| axis.0), [PANEL_BYTES / self.element_bytes as u32, lines, 1, 1])
            .strides(axes.map(|axis| axis.1))
            .swizzle(Swizzle::Bytes128)
            .l2_fetch(if is_in_lines { L2Fetch::Bytes256 } else { L2Fetch::Bytes128 })
    }
}

impl TiledArguments {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Checks the arguments of the kernel `name`, and makes the tensor maps that it takes.
    pub fn encode(
        &self,
        name: &'static str,
        device: &Device,
        maps: &[TensorMapShape],
    ) -> Result<Vec<[u64; 16]>> {
        self.all
            .iter()
            .try_for_each(TiledArgument::check)
            .map_err(|it| Error::invalid(name, it))?;
        let encode = |map: &TensorMapShape| {
            let argument = &self.all[map.parameter];
            encode_untyped(device, argument.address, argument.element_bytes, &argument.tiling(map))
        };
        maps.iter().map(encode).collect()
    }
}

impl<M, const D: usize> Strided<M, D> {
    /// The same elements with four axes. The new ones come first, and have length one.
    pub fn with_four_axes(self) -> Strided<M, 4> {
        const { assert!(D <= 4, "a view has at most four axes") };
        let Layout { offset, shape, strides } = self.layout;
        let mut layout = Layout { offset, shape: [1; 4], strides: [0; 4] };
        layout.shape[4 - D..].copy_from_slice(&shape);
        layout.strides[4 - D..].copy_from_slice(&strides);
        Strided { memory: self.memory, layout }
    }
}

impl<M> Strided<M, 4> {
    /// The matrix at these places along the two axes of batches.
    pub fn matrix(self, [outer, inner]: [usize; 2]) -> Result<Strided<M, 2>> {
        let Strided { memory, layout } = self.slice(0, outer..=outer)?.slice(1, inner..=inner)?;
        let Layout { offset, shape: [.., rows, columns], strides: [.., down, across] } = layout;
        Ok(Strided {
            memory,
            layout: Layout { offset, shape: [rows, columns], strides: [down, across] },
        })
    }
}

impl<T, const D: usize> Strided<&DeviceSlice<T>, D> {
    /// Whether its [tiles](crate::kernel::tile) can be loaded in bulk, with no thread waiting for them:
    /// its rows or its columns are contiguous, and each starts at a multiple of 16 bytes.
    pub fn has_aligned_lines(self) -> bool {
        TiledArgument::new(self.memory, self.with_four_axes().layout, None).order().is_aligned
    }
}

impl Packed<'_> {
    fn tiled<P: 'static, T>(
        &mut self,
        memory: &DeviceSlice<T>,
        layout: Layout<4>,
        output_tile: Option<[usize; 2]>,
    ) {
        let argument = TiledArgument::new(memory, layout, output_tile);
        self.view::<P, T, 4>(memory.address(), layout);
        self.tiled.orders.insert(self.tiled.all.len(), argument.order());
        self.tiled.all.push(argument);
    }
}

impl<'a, T: Number, const D: usize> Argument<'a, Tiled<T>> for Strided<&'a DeviceSlice<T>, D> {
    fn pack(self, packed: &mut Packed<'a>) {
        packed.tiled::<Tiled<T>, T>(self.memory, self.with_four_axes().layout, None);
        packed.packer.arguments.reads(self.memory);
    }
}

impl<'a, T: Number, const D: usize, const H: usize, const W: usize> Argument<'a, TiledMut<T, H, W>>
    for Strided<&'a mut DeviceSlice<T>, D>
{
    fn pack(self, packed: &mut Packed<'a>) {
        const { assert!(H > 0 && W > 0, "a tile has at least one row and one column") };
        let Strided { memory, layout } = self.with_four_axes();
        packed.tiled::<TiledMut<T, H, W>, T>(memory, layout, Some([H, W]));
        packed.packer.arguments.writes(memory);
    }
}

impl<'a, T: Number, const D: usize, const H: usize, const W: usize> Argument<'a, TiledMut<T, H, W>>
    for &'a mut Strided<&mut DeviceSlice<T>, D>
{
    fn pack(self, packed: &mut Packed<'a>) {
        packed
            .push::<TiledMut<T, H, W>>(Strided { memory: &mut *self.memory, layout: self.layout });
    }
}

impl Signature {
    fn tiled<P: 'static, T: Number>(&mut self, name: &str) -> GlobalView {
        let (number, order) = (self.tiled_count, self.orders.get(self.tiled_count));
        self.tiled_count += 1;
        let (address, axes) = self.layout::<P, 4>(name);
        let (shape, mut strides) =
            (axes.map(|axis| axis.0.cast(Type::U32)), axes.map(|axis| axis.1));
        if order.is_aligned {
            strides[order.axes()[1]] = size(1);
        }
        GlobalView { number, ty: T::TYPE, order, address, shape, strides }
    }
}

impl<T: Number> Parameter for Tiled<T> {
    type OnDevice = Self;

    fn declare(signature: &mut Signature, name: &'static str) -> Self {
        Self::new(signature.tiled::<Self, T>(name))
    }
}

impl<T: Number, const H: usize, const W: usize> Parameter for TiledMut<T, H, W> {
    type OnDevice = Self;

    fn declare(signature: &mut Signature, name: &'static str) -> Self {
        Self::new(signature.tiled::<Self, T>(name))
    }
}
