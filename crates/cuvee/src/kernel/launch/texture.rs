//! Textures and surfaces as parameters: how the host packs them, and how a kernel reads them.

use std::marker::PhantomData;

use cuvee_ir::build;
use cuvee_ir::{MemoryKind, SurfaceAxes};

use super::strided::Layout;
use super::{Argument, Packed, Parameter, Signature};
use crate::kernel::view::{Path, size};
use crate::kernel::{TensorMut, TextureView, Traceable, View};
use crate::memory::Use;
use crate::texture::{Array, D1, D2, D3, Geometry, Layered1, Layered2, Surface, Texel, Texture};
use crate::{Error, Uses};

impl<'a> Packed<'a> {
    /// Packs an object's handle where a view has its address.
    fn object<P: 'static, const D: usize>(&mut self, handle: u64, shape: [usize; D]) {
        let strides = std::array::from_fn(|axis| shape[axis + 1..].iter().product());
        self.view::<P, u8, D>(handle, Layout { offset: 0, shape, strides });
    }

    /// The launch's uses, once `array` may join them. A texture borrows nothing, so only this keeps
    /// a launch from sampling the array that it writes.
    fn uses_beside(&mut self, array: Use<'_>) -> &mut Uses<'a> {
        let arguments = &mut self.packer.arguments;
        let conflicts = |other: Use<'_>| {
            other.allocation().id() == array.allocation().id()
                && other.kind.conflicts_with(array.kind)
        };
        if arguments.uses_mut().iter().any(conflicts) {
            let message = "a kernel cannot sample the array that it writes; write to another array";
            arguments.refuse(Error::invalid("passing a texture", message));
        }
        arguments.uses_mut()
    }
}

impl<T: Texel + Traceable, G: Geometry> Parameter for Texture<T, G> {
    type OnDevice = TextureView<T, G>;

    fn declare(signature: &mut Signature, name: &'static str) -> TextureView<T, G> {
        let (object, axes) = signature.layout::<Self, 3>(name);
        TextureView { object, size: axes.map(|(len, _)| len), ty: PhantomData }
    }
}

impl<'a, T: Texel, G: Geometry> Argument<'a, Texture<T, G>> for &'a Texture<T, G> {
    fn pack(self, packed: &mut Packed<'a>) {
        packed.object::<Texture<T, G>, 3>(self.cu_tex_object(), self.size().along_axes(1));
        packed.uses_beside(self.uses()[0]).samples(self);
    }
}

macro_rules! surfaces {
    ($($geometry:ident: $axes:literal [$($side:ident),*];)*) => {$(
        impl<T: Texel + Traceable> Parameter for Surface<T, $geometry> {
            type OnDevice = TensorMut<T, $axes>;

            fn declare(signature: &mut Signature, name: &'static str) -> Self::OnDevice {
                let (object, mut axes) = signature.layout::<Self, $axes>(name);
                // A very late parameter has its last stride passed, which here is always one.
                axes[$axes - 1].1 = size(1);
                let memory = (MemoryKind::Output, Some(SurfaceAxes::$geometry));
                let declare = || Path::declare_in::<T>(name, memory, Some(object), &axes);
                // SAFETY: a launch goes ahead only if `Packed` lists the same types, and for this one
                // it has packed the surface and the size of an array that it borrows mutably.
                View::new(unsafe { build::trusted(declare) })
            }
        }

        impl<'a, T: Texel> Argument<'a, Surface<T, $geometry>> for &'a mut Array<T, $geometry> {
            fn pack(self, packed: &mut Packed<'a>) {
                let size = self.size();
                let (object, write) = self.as_surface(&mut packed.packer.arguments);
                packed.object::<Surface<T, $geometry>, $axes>(object, [$(size.$side),*]);
                packed.uses_beside(write).push(write);
            }
        }
    )*};
}

surfaces! {
    D1: 1 [width];
    D2: 2 [height, width];
    D3: 3 [depth, height, width];
    Layered1: 2 [layers, width];
    Layered2: 3 [layers, height, width];
}
