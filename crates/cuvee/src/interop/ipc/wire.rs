//! What a handle is sent as.

use crate::interop::invalid;
use crate::{Error, Result};
use std::ffi::c_char;

/// The size of a handle as bytes.
pub const HANDLE_BYTES: usize = 80;

/// Eight bytes that say which kind of handle follows.
pub(super) type Tag = [u8; 8];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Wire {
    /// The size of the shared memory.
    pub bytes: usize,
    pub driver: [c_char; 64],
}

impl Wire {
    pub fn encode(&self, tag: Tag) -> [u8; HANDLE_BYTES] {
        let parts: [&[u8]; 3] = [&tag, &self.bytes.to_le_bytes(), bytemuck::bytes_of(&self.driver)];
        bytemuck::pod_read_unaligned(&parts.concat())
    }

    pub fn decode(tag: Tag, what: &str, encoded: &[u8]) -> Result<Self> {
        let operation = "reading a handle";
        if encoded.len() != HANDLE_BYTES {
            let message =
                format!("a handle has {HANDLE_BYTES} bytes, and this has {}", encoded.len());
            return Err(invalid(operation, message));
        }
        let Some((bytes, driver)) = encoded.strip_prefix(&tag).and_then(<[u8]>::split_first_chunk)
        else {
            return Err(invalid(operation, format!("these bytes are not the handle of {what}")));
        };
        Ok(Self {
            bytes: usize::from_le_bytes(*bytes),
            driver: bytemuck::pod_read_unaligned(driver),
        })
    }
}

/// The driver gives only a status when it cannot open a handle.
pub(super) fn explain_refusal(error: Error) -> Error {
    error.explain(
        "A handle opens only in another process on the same machine, which sees the same GPU, and \
         while its creator keeps what it names.",
    )
}
