//! Textures, as a kernel samples them.

use std::fmt;
use std::marker::PhantomData;

use cuvee_ir::Type;
use cuvee_ir::build::{self, Value};

use super::val::from_each;
use super::view::scalars_of;
use super::{Carrier, Carry, IntoIndex, IntoVal, Traceable, Val, at_caller};
use crate::texture::{D1, D2, D3, Layered1, Layered2};

/// What a kernel gets for a [`Texture`](crate::texture::Texture) parameter.
///
/// Every place has a value, by the texture's [`Sampling`](crate::texture::Sampling), so a sample
/// needs no check. A layer past the last is the last.
pub struct TextureView<T, G = D2> {
    pub(super) object: Value,
    /// Along x, y, and z or the layers.
    pub(super) size: [Value; 3],
    pub(super) ty: PhantomData<(T, G)>,
}

impl<T: Traceable, G> TextureView<T, G> {
    /// The number of texels along x.
    pub fn width(self) -> Val<usize> {
        Val::from_value(self.size[0])
    }

    /// Samples at a place that is given as `tex` takes it for this geometry.
    fn fetch(self, geometry: &str, place: &[Value]) -> T::Val {
        let channels = scalars_of::<T>();
        let ty = match channels[0] {
            Type::F32 => "f32",
            integer if integer.is_signed() => "s32",
            _ => "u32",
        };
        // The instruction always gives four channels.
        let operands: Vec<_> = (5..5 + place.len()).map(|number| format!("{{{number}}}")).collect();
        let statement = format!(
            "tex.{geometry}.v4.{ty}.f32 {{{{{{0}}, {{1}}, {{2}}, {{3}}}}}}, [{{4}}, {{{{{}}}}}];",
            operands.join(", ")
        );
        let inputs = [&[self.object], place].concat();
        // SAFETY: the launch has packed a live texture of this type and geometry, whose array it does
        // not write. The hardware gives every place a value.
        from_each(unsafe { build::trusted(|| build::ptx(&statement, &[channels[0]; 4], &inputs)) })
    }

    fn clamped(self, layer: impl IntoIndex) -> Value {
        layer.into_index().value().min(self.size[2] - 1).cast(Type::U32)
    }
}

fn float(coordinate: impl IntoVal<f32>) -> Value {
    coordinate.into_val().value()
}

impl<T: Traceable> TextureView<T, D1> {
    /// The value at `x`.
    #[doc(alias = "tex1D")]
    #[track_caller]
    pub fn sample(self, x: impl IntoVal<f32>) -> T::Val {
        at_caller(|| self.fetch("1d", &[float(x)]))
    }
}

impl<T: Traceable> TextureView<T, D2> {
    /// The value at `x` and `y`.
    #[doc(alias = "tex2D")]
    #[track_caller]
    pub fn sample(self, x: impl IntoVal<f32>, y: impl IntoVal<f32>) -> T::Val {
        at_caller(|| self.fetch("2d", &[float(x), float(y)]))
    }
}

impl<T: Traceable> TextureView<T, D3> {
    /// The value at `x`, `y` and `z`.
    #[doc(alias = "tex3D")]
    #[track_caller]
    pub fn sample(
        self,
        x: impl IntoVal<f32>,
        y: impl IntoVal<f32>,
        z: impl IntoVal<f32>,
    ) -> T::Val {
        at_caller(|| {
            let z = float(z);
            self.fetch("3d", &[float(x), float(y), z, z])
        })
    }
}

impl<T: Traceable> TextureView<T, Layered1> {
    /// The value at `x` in a layer.
    #[doc(alias = "tex1DLayered")]
    #[track_caller]
    pub fn sample(self, x: impl IntoVal<f32>, layer: impl IntoIndex) -> T::Val {
        at_caller(|| self.fetch("a1d", &[self.clamped(layer), float(x)]))
    }
}

impl<T: Traceable> TextureView<T, Layered2> {
    /// The value at `x` and `y` in a layer.
    #[doc(alias = "tex2DLayered")]
    #[track_caller]
    pub fn sample(
        self,
        x: impl IntoVal<f32>,
        y: impl IntoVal<f32>,
        layer: impl IntoIndex,
    ) -> T::Val {
        at_caller(|| {
            let y = float(y);
            self.fetch("a2d", &[self.clamped(layer), float(x), y, y])
        })
    }
}

macro_rules! lengths {
    ($($doc:literal $name:ident @ $axis:literal: $($geometry:ty),*;)*) => {$($(
        impl<T> TextureView<T, $geometry> {
            #[doc = $doc]
            pub fn $name(self) -> Val<usize> {
                Val::from_value(self.size[$axis])
            }
        }
    )*)*};
}

lengths! {
    "The number of texels along y." height @ 1: D2, D3, Layered2;
    "The number of texels along z." depth @ 2: D3;
    "The number of layers." layers @ 2: Layered1, Layered2;
}

/// Which texture it is may not change in a branch or a loop.
impl<T, G> Carry for TextureView<T, G> {
    fn carry(&mut self, carrier: &mut Carrier) {
        carrier.fixed(self.object.id().index() as u64);
    }
}

impl<T, G> Clone for TextureView<T, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, G> Copy for TextureView<T, G> {}

impl<T, G> fmt::Debug for TextureView<T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
