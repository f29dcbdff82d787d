//! A launch's arguments, packed as `signature.rs` reads them.

use std::any::TypeId;

use bytemuck::Pod;
use smallvec::SmallVec;

use super::signature::StridedViews;
use super::strided::Layout;
use super::tiled::TiledArguments;
use super::unwritten::PendingOutput;
use super::{Segmented, Strided, Unwritten};
use crate::kernel::raw::Packer;
use crate::kernel::{Atomic, ReadWrite, SegmentsMut, Slice, Tensor, Traceable, View};
use crate::{AsDeviceSlice, AsDeviceSliceMut, DeviceSlice};

/// What the host can give for a kernel's parameter of type `P`. [`Parameter`](super::Parameter) has
/// the table.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a kernel parameter of type `{P}`",
    note = "`Slice` takes `&buffer`, `SliceMut` takes `&mut buffer`, `Matrix` takes `buffer.as_matrix(rows, columns)?`, and a number takes its exact type"
)]
pub trait Argument<'a, P> {
    /// Adds it to a launch.
    fn pack(self, packed: &mut Packed<'a>);
}

/// The arguments of one launch, and the memory that they borrow.
#[derive(Debug)]
pub struct Packed<'a> {
    pub(super) packer: Packer<'a>,
    /// The parameter that each was packed for.
    pub(super) types: SmallVec<[TypeId; 8]>,
    pub(super) strided: StridedViews,
    pub(super) tiled: TiledArguments,
    pub(super) pending_outputs: SmallVec<[PendingOutput<'a>; 1]>,
}

impl Default for Packed<'_> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Packed<'a> {
    /// No arguments yet.
    #[inline(always)]
    pub fn new() -> Self {
        let mut packer = Packer::new(&[]);
        // The address of the status record goes here, if the launch needs one.
        packer.wide(0);
        let (types, pending_outputs) = (SmallVec::new(), SmallVec::new());
        let (strided, tiled) = Default::default();
        Self { packer, types, strided, tiled, pending_outputs }
    }

    /// Adds the argument for the next parameter, whose type is `P`.
    #[inline(always)]
    pub fn push<P>(&mut self, argument: impl Argument<'a, P>) -> &mut Self {
        argument.pack(self);
        self
    }

    /// Packs a view of the `T`s at `base` for a parameter `P`, and gives its address's offset.
    #[inline(always)]
    pub(super) fn view<P: 'static, T, const D: usize>(&mut self, base: u64, of: Layout<D>) -> u32 {
        let parameter = self.types.len();
        self.types.push(TypeId::of::<P>());
        if of.strides[D - 1] != 1 {
            self.strided.insert(parameter);
        }
        let address_offset = size_of_val(self.packer.words()) as u32;
        self.packer.wide(base + (of.offset * size_of::<T>()) as u64);
        for axis in 0..D {
            self.packer.wide(of.shape[axis] as u64);
            if axis + 1 < D || self.strided.contains(parameter) {
                self.packer.wide(of.strides[axis] as u64);
            }
        }
        address_offset
    }
}

impl<T: Traceable> Argument<'_, T> for T {
    #[inline(always)]
    fn pack(self, packed: &mut Packed<'_>) {
        packed.types.push(TypeId::of::<T>());
        self.for_each_field(&mut |ty, bits| match ty.bytes() {
            8 => packed.packer.wide(bits),
            _ => packed.packer.narrow((bits & ty.mask()) as u32),
        });
    }
}

impl<'a, T: Pod, const D: usize> Argument<'a, Tensor<T, D>> for Strided<&'a DeviceSlice<T>, D> {
    #[inline(always)]
    fn pack(self, packed: &mut Packed<'a>) {
        packed.view::<Tensor<T, D>, T, D>(self.memory.address(), self.layout);
        packed.packer.arguments.reads(self.memory);
    }
}

impl<'a, T: Pod, const D: usize> Argument<'a, Tensor<T, D>>
    for &'a Strided<&mut DeviceSlice<T>, D>
{
    #[inline(always)]
    fn pack(self, packed: &mut Packed<'a>) {
        packed.push::<Tensor<T, D>>(Strided { memory: &*self.memory, layout: self.layout });
    }
}

impl<'a, T: Pod, S: AsDeviceSlice<Element = T> + ?Sized> Argument<'a, Slice<T>> for &'a S {
    #[inline(always)]
    fn pack(self, packed: &mut Packed<'a>) {
        let memory = self.as_device_slice();
        packed.push::<Slice<T>>(Strided { layout: Layout::list(memory.len()), memory });
    }
}

impl<'a, T: Pod> Argument<'a, Slice<T>> for Option<&'a DeviceSlice<T>> {
    #[inline]
    fn pack(self, packed: &mut Packed<'a>) {
        match self {
            Some(memory) => _ = packed.push::<Slice<T>>(memory),
            None => _ = packed.view::<Slice<T>, T, 1>(0, Layout::list(0)),
        }
    }
}

impl<'a, T: Pod> Argument<'a, SegmentsMut<T>> for Segmented<'a, T> {
    #[inline]
    fn pack(self, packed: &mut Packed<'a>) {
        packed.push::<Slice<u32>>(self.offsets);
        packed.view::<SegmentsMut<T>, T, 1>(self.memory.address(), Layout::list(self.memory.len()));
        packed.packer.arguments.writes(self.memory);
    }
}

macro_rules! outputs {
    ($($access:ty),*) => {$(
        impl<'a, T: Pod, const D: usize> Argument<'a, View<T, D, $access>>
            for Strided<&'a mut DeviceSlice<T>, D>
        {
            #[inline(always)]
            fn pack(self, packed: &mut Packed<'a>) {
                packed.view::<View<T, D, $access>, T, D>(self.memory.address(), self.layout);
                packed.packer.arguments.writes(self.memory);
            }
        }

        impl<'a, T: Pod, const D: usize> Argument<'a, View<T, D, $access>>
            for &'a mut Strided<&mut DeviceSlice<T>, D>
        {
            #[inline(always)]
            fn pack(self, packed: &mut Packed<'a>) {
                let view = Strided { memory: &mut *self.memory, layout: self.layout };
                packed.push::<View<T, D, $access>>(view);
            }
        }

        impl<'a, T: Pod, S> Argument<'a, View<T, 1, $access>> for &'a mut S
        where
            S: AsDeviceSliceMut<Element = T> + ?Sized,
        {
            #[inline(always)]
            fn pack(self, packed: &mut Packed<'a>) {
                let memory = self.as_device_slice_mut();
                let view = Strided { layout: Layout::list(memory.len()), memory };
                packed.push::<View<T, 1, $access>>(view);
            }
        }

        impl<'a, T: Pod, const D: usize> Argument<'a, View<T, D, $access>>
            for Strided<Unwritten<'a, T>, D>
        {
            #[inline]
            fn pack(self, packed: &mut Packed<'a>) {
                let offset = packed.view::<View<T, D, $access>, T, D>(self.memory.address(), self.layout);
                packed.pending_outputs.push(self.memory.into_pending(offset, self.layout.len()));
            }
        }

        impl<'a, T: Pod> Argument<'a, View<T, 1, $access>> for Unwritten<'a, T> {
            #[inline]
            fn pack(self, packed: &mut Packed<'a>) {
                let view = Strided { layout: Layout::list(self.len()), memory: self };
                packed.push::<View<T, 1, $access>>(view);
            }
        }
    )*};
}
outputs!(ReadWrite, Atomic);
