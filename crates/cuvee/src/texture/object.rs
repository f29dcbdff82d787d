//! Texture objects.

use super::array::resource;
use super::{Array, D2, Geometry, NarrowTexel, Sampling, Texel};
use crate::driver::{ask, call};
use crate::launch::{Argument, Arguments};
use crate::memory::{Block, HostUser, Location, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::{Result, sys};
use std::{fmt, marker::PhantomData, sync::Arc};

/// A way to read an [`Array`] at any place, as a `T`. Clones are the same texture.
///
/// It keeps the array's memory alive and borrows nothing, so the array can be written meanwhile: a
/// launch sees what was queued before it. A kernel takes `&texture` for a parameter of this type.
/// In Rust that is a [`TextureView`](crate::kernel::TextureView), and in C++ a `cudaTextureObject_t`.
#[doc(alias = "CUtexObject", alias = "cudaTextureObject_t")]
pub struct Texture<T, G = D2>(Arc<Object<G>>, PhantomData<T>);

// A signature's sizes are those of its types.
const _: () = assert!(size_of::<Texture<f32>>() == size_of::<sys::CUtexObject>());

struct Object<G> {
    raw: sys::CUtexObject,
    /// Each launch reads this, and its release destroys the object.
    token: SharedAllocation,
    array: SharedAllocation,
    size: G,
}

impl<T: Texel, G: Geometry> Array<T, G> {
    /// A texture that gives its texels as they are.
    #[doc(alias = "cuTexObjectCreate")]
    pub fn texture(&self, sampling: Sampling) -> Result<Texture<T::Sampled, G>> {
        self.texture_of(sampling)
    }

    /// A texture that gives its integers as floats, which can be blended: from 0 to 1, or for signed
    /// ones from -1.
    pub fn normalized_texture(&self, sampling: Sampling) -> Result<Texture<T::Normalized, G>>
    where
        T: NarrowTexel,
    {
        self.texture_of(sampling)
    }

    fn texture_of<S: Texel>(&self, sampling: Sampling) -> Result<Texture<S, G>> {
        let (description, context) =
            (sampling.describe(G::HAS[1], S::IS_FLOAT)?, self.device.context());
        let _entered = context.enter_relaxed()?;
        // SAFETY: the array is live, and the call only reads the descriptions.
        let raw = unsafe {
            ask!(cuTexObjectCreate(&resource(self.raw), &description, std::ptr::null()))
        }?;
        let (array, owner) = (self.allocation.clone(), context.clone());
        let destroy = move || {
            // In another context the same number would name another texture.
            if let Ok(_entered) = owner.enter() {
                // SAFETY: the token is its only owner, and is released after its last use.
                drop(unsafe { call!(cuTexObjectDestroy(raw)) });
            }
            drop(array);
        };
        let block = Block::new(Some(context), Location::Private, 0, 0).released_in_a_lull(destroy);
        let token = SharedAllocation::of(block, HostUser::NOBODY);
        let object = Object { raw, token, array: self.allocation.clone(), size: self.size() };
        Ok(Texture(Arc::new(object), PhantomData))
    }
}

impl<T, G: Geometry> Texture<T, G> {
    /// The size of its array.
    pub fn size(&self) -> G {
        self.0.size
    }

    /// The driver's handle. Work that uses it declares [`Uses::samples`](crate::Uses::samples).
    pub fn cu_tex_object(&self) -> sys::CUtexObject {
        self.0.raw
    }

    /// A read of its array, and then one of itself.
    pub(crate) fn uses(&self) -> [Use<'_>; 2] {
        let Object { token, array, .. } = &*self.0;
        [array.first(array.bytes()), token.first(1)].map(|region| region.used_as(Kind::Read))
    }
}

impl<'a> crate::Uses<'a> {
    /// The work reads `texture`.
    pub fn samples<T, G: Geometry>(&mut self, texture: &'a Texture<T, G>) -> &mut Self {
        texture.uses().into_iter().fold(self, Self::push)
    }
}

impl<'a, T, G: Geometry> Argument<'a, Texture<T, G>> for &'a Texture<T, G> {
    fn push_to(self, arguments: &mut Arguments<'a>) {
        arguments.value(self.cu_tex_object()).uses_mut().samples(self);
    }
}

impl<T, G> Clone for Texture<T, G> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T, G: fmt::Debug> fmt::Debug for Texture<T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture<{}>({:?})", std::any::type_name::<T>(), self.0.size)
    }
}
