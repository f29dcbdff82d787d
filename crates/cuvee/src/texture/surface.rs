//! Surface objects.

use super::{Array, D2, Geometry, Texel};
use crate::launch::{Argument, Arguments};
use crate::memory::Use;
use crate::ordering::Kind;
use crate::sys;
use std::marker::PhantomData;

/// In a kernel's signature, an [`Array`] whose texels the kernel reads and writes. The host gives
/// `&mut array`.
///
/// In C++ it is a `cudaSurfaceObject_t`. In Rust it is a mutable [`View`](crate::kernel::View),
/// checked like any other and indexed as one is, with x last: `surface[(y, x)]`. It has no atomics.
#[doc(alias = "CUsurfObject", alias = "cudaSurfaceObject_t")]
#[derive(Debug)]
pub struct Surface<T, G = D2>(PhantomData<(T, G)>, #[allow(dead_code)] sys::CUsurfObject);

impl<T: Texel, G: Geometry> Array<T, G> {
    /// Its surface object, and the write that a launch with it makes. If it has none, the launch
    /// that takes `arguments` is refused.
    pub(crate) fn as_surface(&mut self, arguments: &mut Arguments<'_>) -> (u64, Use<'_>) {
        let object = self.surface.clone().unwrap_or_else(|error| {
            arguments.refuse(error);
            0
        });
        (object, self.region().used_as(Kind::Write))
    }
}

impl<'a, T: Texel, G: Geometry> Argument<'a, Surface<T, G>> for &'a mut Array<T, G> {
    fn push_to(self, arguments: &mut Arguments<'a>) {
        let (object, write) = self.as_surface(arguments);
        arguments.value(object).uses_mut().push(write);
    }
}
