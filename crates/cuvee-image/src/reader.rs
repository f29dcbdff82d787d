//! Bounds-checked reads of little-endian headers.

use crate::ImageError;

/// The `len` bytes at `offset`, or an error that names `part`.
pub(crate) fn region<'a>(
    bytes: &'a [u8],
    offset: u64,
    len: u64,
    part: &'static str,
) -> Result<&'a [u8], ImageError> {
    let (needed, available) = (offset.saturating_add(len), bytes.len() as u64);
    if needed > available {
        return Err(ImageError::Truncated { part, needed, available });
    }
    Ok(&bytes[offset as usize..needed as usize])
}

/// The integer of `N` bytes at `offset` in a header whose length has been checked.
pub(crate) fn field<const N: usize>(header: &[u8], offset: usize) -> u64 {
    let mut word = [0; 8];
    word[..N].copy_from_slice(&header[offset..offset + N]);
    u64::from_le_bytes(word)
}
