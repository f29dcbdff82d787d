use std::ffi::c_void;
use std::fmt;

use crate::cubin::{self, Cubin};
use crate::{ImageError, Target, bytes_at, fatbin, ptx};

/// The largest image, and the largest unpacked part of a fatbin: 2 GiB.
pub const MAX_IMAGE_BYTES: usize = 1 << 31;

/// The format of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// PTX text.
    Ptx,
    /// Machine code for one architecture.
    Cubin,
    /// PTX and machine code for several architectures.
    Fatbin,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ptx => "PTX",
            Self::Cubin => "cubin",
            Self::Fatbin => "fatbin",
        })
    }
}

/// An owned, aligned, NUL-terminated copy of GPU code whose headers agree with its length.
#[derive(Clone)]
pub struct Image {
    /// Wide words, because the driver reads headers in place.
    storage: Box<[u128]>,
    len: usize,
    kind: Kind,
    targets: Vec<Target>,
}

impl Image {
    /// Checks and copies PTX, a cubin or a fatbin of at most [`MAX_IMAGE_BYTES`].
    ///
    /// A cubin or fatbin that is cut anywhere is an error. PTX may have a byte-order mark, CRLF
    /// line ends, trailing NULs, and any characters in comments and strings; it keeps its line
    /// numbers. Its statements are left for the driver to check.
    pub fn new(bytes: &[u8]) -> Result<Self, ImageError> {
        ImageError::check_size(bytes.len() as u64)?;
        let starts_like = |magic: &[u8]| {
            bytes.starts_with(magic) || !bytes.is_empty() && magic.starts_with(bytes)
        };
        if starts_like(cubin::MAGIC) {
            let cubin = Cubin::parse(bytes)?;
            Ok(Self::copy(bytes, Kind::Cubin, vec![cubin.target()]))
        } else if starts_like(fatbin::MAGIC) {
            let targets = fatbin::entries(bytes)?.iter().map(|entry| entry.target).collect();
            Ok(Self::copy(bytes, Kind::Fatbin, targets))
        } else {
            let text = ptx::clean(bytes)?;
            let targets = vec![ptx::target(&text)?];
            Ok(Self::copy(text.as_bytes(), Kind::Ptx, targets))
        }
    }

    /// Checks and copies an image given as the driver takes it, with no length.
    ///
    /// # Safety
    ///
    /// As for [`bytes_at`], during this call.
    pub unsafe fn from_ptr(pointer: *const c_void) -> Result<Self, ImageError> {
        // SAFETY: the caller's promise.
        Self::new(unsafe { bytes_at(pointer) }?)
    }

    fn copy(bytes: &[u8], kind: Kind, targets: Vec<Target>) -> Self {
        let mut storage = vec![0; bytes.len() / size_of::<u128>() + 1].into_boxed_slice();
        bytemuck::cast_slice_mut(&mut storage)[..bytes.len()].copy_from_slice(bytes);
        Self { storage, len: bytes.len(), kind, targets }
    }

    /// The address to hand to the driver. It stays valid, also across moves, until the image drops.
    pub fn as_ptr(&self) -> *const c_void {
        self.storage.as_ptr().cast()
    }

    /// The bytes that the driver sees, less the closing NUL.
    pub fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.storage)[..self.len]
    }

    /// The format.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Each piece of code in the image, in file order.
    pub fn targets(&self) -> Vec<Target> {
        self.targets.clone()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("kind", &self.kind)
            .field("len", &self.len)
            .field("targets", &self.targets)
            .finish_non_exhaustive()
    }
}
