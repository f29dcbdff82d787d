//! Finds the end of an image that arrives as the driver takes it: a pointer with no length.

use std::ffi::{CStr, c_void};
use std::slice;

use crate::cubin::{self, Cubin};
use crate::{ImageError, fatbin};

/// Starts the structure through which a program built by nvcc refers to its fatbin.
const WRAPPER_MAGIC: &[u8] = &0x4662_43b1_u32.to_le_bytes();
const WRAPPER_POINTER_OFFSET: usize = 8;

/// The bytes of the image at `pointer`, unchanged, as far as its own headers say it reaches.
///
/// nvcc's fatbin wrapper is followed to its fatbin. Anything unknown is taken for text.
///
/// # Safety
///
/// `pointer` is null, or points to a whole cubin, fatbin, fatbin wrapper or NUL-terminated string
/// that stays unchanged for `'a`.
pub unsafe fn bytes_at<'a>(pointer: *const c_void) -> Result<&'a [u8], ImageError> {
    let mut start = pointer.cast::<u8>();
    let starts_with = |start: *const u8, magic: &[u8]| {
        // SAFETY: no magic holds a NUL, and the comparison stops at the first byte that differs,
        // so it never passes the end of a string. The other forms are longer than a magic.
        !start.is_null() && (0..magic.len()).all(|i| unsafe { *start.add(i) } == magic[i])
    };
    if starts_with(start, WRAPPER_MAGIC) {
        // SAFETY: a wrapper holds the address of its fatbin here.
        start = unsafe { start.add(WRAPPER_POINTER_OFFSET).cast::<*const u8>().read_unaligned() };
    }
    if start.is_null() {
        return Err(ImageError::Empty);
    }
    let first = |len: u64| {
        // SAFETY: every length below is one that the image's format or headers give, and the
        // caller promises that the image is whole.
        ImageError::check_size(len).map(|len| unsafe { slice::from_raw_parts(start, len) })
    };
    if starts_with(start, fatbin::MAGIC) {
        first(fatbin::length(first(fatbin::HEADER_BYTES as u64)?))
    } else if starts_with(start, cubin::MAGIC) {
        let mut end = 0;
        Cubin::read(|offset, len, _| {
            let part_end = offset.saturating_add(len);
            end = end.max(part_end);
            Ok(&first(part_end)?[offset as usize..])
        })?;
        first(end)
    } else {
        // SAFETY: what is left is a NUL-terminated string.
        Ok(unsafe { CStr::from_ptr(start.cast()) }.to_bytes())
    }
}
