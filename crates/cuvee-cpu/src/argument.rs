//! Safe forms of the pointers that callers pass.
//!
//! The caller's promise, that each pointer is null or valid as `cuda.h` describes it, is taken once
//! in [`Argument::from_raw`]. That lets the entry points be safe functions.

use crate::driver::Id;
use crate::status::{INVALID_VALUE, Result, valid};
use std::ffi::{CStr, c_char, c_void};

/// A type that an entry point can take in place of `Raw`.
pub trait Argument<Raw> {
    /// # Safety
    ///
    /// A pointer is null, or valid for what its entry point does with it until the call returns.
    unsafe fn from_raw(raw: Raw) -> Self;
}

impl<T> Argument<T> for T {
    unsafe fn from_raw(raw: T) -> T {
        raw
    }
}

impl<T, Opaque> Argument<*mut Opaque> for Id<T> {
    unsafe fn from_raw(raw: *mut Opaque) -> Self {
        Id::new(raw as u64)
    }
}

/// A pointer to one value or to an array, which the call reads.
pub struct In<T>(*const T);

impl<T> Argument<*const T> for In<T> {
    unsafe fn from_raw(raw: *const T) -> Self {
        Self(raw)
    }
}

impl<T> Argument<*mut T> for In<T> {
    unsafe fn from_raw(raw: *mut T) -> Self {
        Self(raw)
    }
}

impl<T: Copy> In<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn get(&self) -> Result<T> {
        self.at(0)
    }

    pub fn at(&self, index: usize) -> Result<T> {
        valid(!self.is_null())?;
        // SAFETY: `from_raw`'s caller vouches for the elements that the entry point reads.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    pub fn list(&self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|index| self.at(index)).collect()
    }

    /// Follows a pointer that was read through this one.
    pub fn follow<U>(&self, inner: *const U) -> In<U> {
        In(inner)
    }

    /// Follows a pointer that was read through this one, to something that the call writes.
    pub fn follow_to_output<U>(&self, inner: *mut U) -> Out<U> {
        Out(inner)
    }
}

impl<T> In<T> {
    /// The pointer as the type that another argument selects.
    pub fn cast<U>(&self) -> In<U> {
        In(self.0.cast())
    }
}

impl In<u8> {
    pub fn slice(&self, len: usize) -> Result<&[u8]> {
        valid(!self.is_null())?;
        // SAFETY: `from_raw`'s caller vouches for the bytes that the entry point reads.
        Ok(unsafe { std::slice::from_raw_parts(self.0, len) })
    }
}

impl In<c_void> {
    /// The pointer, where another argument says that it is an image's.
    pub fn image(&self) -> ImagePointer {
        ImagePointer(self.0)
    }
}

impl In<c_char> {
    pub fn text(&self) -> Result<&str> {
        valid(!self.is_null())?;
        // SAFETY: `from_raw`'s caller vouches for a string that ends in a NUL.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map_err(|error| INVALID_VALUE.because(error))
    }
}

/// An image, or why its length cannot be told.
pub type ImageBytes<'a> = std::result::Result<&'a [u8], cuvee_image::ImageError>;

/// A pointer to a PTX, cubin or fatbin image.
pub struct ImagePointer(*const c_void);

impl Argument<*const c_void> for ImagePointer {
    unsafe fn from_raw(raw: *const c_void) -> Self {
        Self(raw)
    }
}

impl ImagePointer {
    pub fn bytes(&self) -> Result<ImageBytes<'_>> {
        valid(!self.0.is_null())?;
        // SAFETY: `from_raw`'s caller vouches for a whole image.
        Ok(unsafe { cuvee_image::bytes_at(self.0) })
    }
}

/// A pointer to one value or to an array, which the call writes.
pub struct Out<T>(*mut T);

impl<T> Argument<*mut T> for Out<T> {
    unsafe fn from_raw(raw: *mut T) -> Self {
        Self(raw)
    }
}

impl<T: Copy> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn set(&self, value: T) -> Result {
        self.set_at(0, value)
    }

    /// Makes the value only if there is somewhere to put it, so that nothing leaks.
    pub fn set_with(&self, make: impl FnOnce() -> Result<T>) -> Result {
        valid(!self.is_null())?;
        self.set(make()?)
    }

    /// Sets an output that the caller may leave out.
    pub fn offer(&self, value: T) -> Result {
        if self.is_null() { Ok(()) } else { self.set(value) }
    }

    pub fn set_at(&self, index: usize, value: T) -> Result {
        valid(!self.is_null())?;
        // SAFETY: `from_raw`'s caller vouches for the elements that the entry point writes.
        unsafe { self.0.add(index).write_unaligned(value) };
        Ok(())
    }

    /// The same pointer, for a parameter that is read as well.
    pub fn as_input(&self) -> In<T> {
        In(self.0)
    }

    /// Follows a pointer that was read through this one.
    pub fn follow<U>(&self, inner: *mut U) -> Out<U> {
        Out(inner)
    }
}

impl<T> Out<T> {
    /// A field of the value. The field of a null pointer is null.
    pub fn at_byte(&self, offset: usize) -> Out<c_void> {
        Out(if self.0.is_null() { self.0 } else { self.0.wrapping_byte_add(offset) }.cast())
    }
}

impl Out<c_void> {
    /// The pointer as the type that another argument selects.
    pub fn cast<T>(&self) -> Out<T> {
        Out(self.0.cast())
    }
}

impl Out<c_char> {
    /// Writes as much of the text as fits before a NUL.
    pub fn set_text(&self, text: &str, capacity: usize) -> Result {
        let room = capacity.checked_sub(1).ok_or(INVALID_VALUE)?;
        let mut bytes = text[..text.floor_char_boundary(room)].bytes().chain([0]).enumerate();
        bytes.try_for_each(|(index, byte)| self.set_at(index, byte as c_char))
    }
}
