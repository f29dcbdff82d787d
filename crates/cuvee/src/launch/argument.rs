//! What can be passed for each kind of kernel parameter.

use super::{Arguments, Writable};
use crate::memory::{AsDeviceSlice, AsDeviceSliceMut, DeviceSlice, Element};
use crate::sys;
use bytemuck::Pod;

/// A value that can be passed for a kernel parameter of type `P`.
///
/// | Parameter | In C++ | Takes |
/// |---|---|---|
/// | any `Pod` | a scalar or a struct | that value |
/// | `*const T` | `const T*` | `&` of a buffer or slice; `Option<&DeviceSlice<T>>` |
/// | `*mut T` | `T*` | `&mut` of a buffer or slice, also uninitialised; `Option<&mut DeviceSlice<T>>` |
/// | `*const [T]` | `cuda::std::span<const T>` | `&` of a buffer or slice |
/// | `*mut [T]` | `cuda::std::span<T>` | `&mut` of a buffer or slice, also uninitialised |
/// | [`TensorIn`](super::TensorIn) | `CUtensorMap` | `&` of a [`TensorMap`](super::TensorMap) |
/// | [`TensorOut`](super::TensorOut) | `CUtensorMap` | `&mut` of one |
/// | [`Texture`](crate::texture::Texture) | `cudaTextureObject_t` | `&` of one |
/// | [`Surface`](crate::texture::Surface) | `cudaSurfaceObject_t` | `&mut` of an [`Array`](crate::texture::Array) |
///
/// `None` is a null pointer. Pointers and spans also take a [`Writable`], and pointers an
/// [`Address`]. Implement it for a struct of your own to pass several buffers as one parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a kernel parameter of type `{P}`",
    note = "`*const T` takes `&buffer`, `*mut T` takes `&mut buffer`, and a scalar takes its exact type"
)]
pub trait Argument<'a, P> {
    /// Adds exactly one parameter, and declares the memory that it points to.
    fn push_to(self, arguments: &mut Arguments<'a>);
}

/// A raw device address, which cuvee does not track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub sys::CUdeviceptr);

fn pointer<T>(slice: &DeviceSlice<T>) -> u64 {
    slice.address()
}

fn span<T>(slice: &DeviceSlice<T>) -> [u64; 2] {
    [slice.address(), slice.len() as u64]
}

impl<T: Pod> Argument<'_, T> for T {
    #[inline(always)]
    fn push_to(self, arguments: &mut Arguments<'_>) {
        arguments.value(self);
    }
}

macro_rules! memory_arguments {
    ($($target:ty => $encode:ident),*) => {$(
        impl<'a, T: 'a, S: AsDeviceSlice<Element = T> + ?Sized> Argument<'a, *const $target> for &'a S {
            #[inline(always)]
            fn push_to(self, arguments: &mut Arguments<'a>) {
                let slice = self.as_device_slice();
                arguments.value($encode(slice)).reads(slice);
            }
        }

        impl<'a, T, S: AsDeviceSliceMut<Element: Element<T>> + ?Sized> Argument<'a, *mut $target> for &'a mut S {
            #[inline(always)]
            fn push_to(self, arguments: &mut Arguments<'a>) {
                let slice = self.as_device_slice_mut();
                arguments.value($encode(slice)).writes(slice);
            }
        }

        impl<'a, T> Argument<'a, *const $target> for Writable<'a, T> {
            fn push_to(self, arguments: &mut Arguments<'a>) {
                arguments.value($encode(self.slice)).writes_shared(self);
            }
        }

        impl<'a, T, E: Element<T>> Argument<'a, *mut $target> for Writable<'a, E> {
            fn push_to(self, arguments: &mut Arguments<'a>) {
                arguments.value($encode(self.slice)).writes_shared(self);
            }
        }
    )*};
}

memory_arguments!(T => pointer, [T] => span);

impl<'a, T> Argument<'a, *const T> for Option<&'a DeviceSlice<T>> {
    fn push_to(self, arguments: &mut Arguments<'a>) {
        match self {
            Some(slice) => arguments.input(slice),
            None => arguments.value(0_u64),
        };
    }
}

impl<'a, T> Argument<'a, *mut T> for Option<&'a mut DeviceSlice<T>> {
    fn push_to(self, arguments: &mut Arguments<'a>) {
        match self {
            Some(slice) => arguments.output(slice),
            None => arguments.value(0_u64),
        };
    }
}

impl<T> Argument<'_, *const T> for Address {
    fn push_to(self, arguments: &mut Arguments<'_>) {
        arguments.value(self.0);
    }
}

impl<T> Argument<'_, *mut T> for Address {
    fn push_to(self, arguments: &mut Arguments<'_>) {
        arguments.value(self.0);
    }
}
