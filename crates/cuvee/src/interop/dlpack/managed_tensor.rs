//! Ownership of one DLPack structure.

use super::VERSION;
use super::ffi::{self, DLDevice, DLManagedTensor, DLManagedTensorVersioned, DLTensor};
use crate::interop::{DataType, invalid};
use crate::{Error, ErrorKind, Result};
use std::ffi::{CStr, c_void};
use std::{fmt, mem::ManuallyDrop, ptr::NonNull};

pub(super) const IMPORTING: &str = "importing a tensor";

/// Which of DLPack's two structures a pointer or a capsule holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    /// `DLManagedTensor`, from before DLPack 1.0.
    Legacy,
    /// `DLManagedTensorVersioned`.
    Versioned,
}

impl Abi {
    /// What to give a consumer that passed this `max_version` to `__dlpack__`.
    pub fn for_consumer(max_version: Option<(u32, u32)>) -> Self {
        match max_version {
            Some((major, _)) if major >= VERSION.0 => Self::Versioned,
            _ => Self::Legacy,
        }
    }

    /// The name of a Python capsule that owns such a structure.
    pub const fn capsule_name(self) -> &'static CStr {
        match self {
            Self::Legacy => c"dltensor",
            Self::Versioned => c"dltensor_versioned",
        }
    }

    /// What a consumer renames the capsule to, when it takes the structure over.
    pub const fn used_capsule_name(self) -> &'static CStr {
        match self {
            Self::Legacy => c"used_dltensor",
            Self::Versioned => c"used_dltensor_versioned",
        }
    }
}

/// A tensor on loan from its producer. Dropping it calls the producer's deleter.
pub struct ManagedTensor {
    raw: NonNull<c_void>,
    abi: Abi,
}

// SAFETY: the structure is only read, and `from_raw` demands a deleter that any thread may call.
unsafe impl Send for ManagedTensor {}
// SAFETY: as above.
unsafe impl Sync for ManagedTensor {}

impl ManagedTensor {
    /// Takes a structure over, also when it fails: its deleter has then been called.
    ///
    /// # Safety
    ///
    /// `raw` points to the structure that `abi` names, and the caller owns it. Any thread may call
    /// its deleter, and until then neither it nor its shape and strides change.
    pub unsafe fn from_raw(raw: NonNull<c_void>, abi: Abi) -> Result<Self> {
        let this = Self { raw, abi };
        if abi == Abi::Versioned {
            // SAFETY: every version starts with its number.
            let ffi::DLPackVersion { major, minor } = unsafe { raw.cast().read() };
            if major != VERSION.0 {
                let message = format!("it is of DLPack {major}.{minor}, and cuvee reads 1.x");
                return Err(Error::new(ErrorKind::Unsupported, IMPORTING, message));
            }
        }
        let DLTensor { ndim, shape, .. } = *this.tensor();
        if ndim < 0 || ndim > 0 && shape.is_null() {
            return Err(invalid(IMPORTING, format!("it has {ndim} dimensions, and no shape")));
        }
        Ok(this)
    }

    /// Hands the structure, and the duty to call its deleter, to the caller.
    #[must_use = "the memory leaks unless the deleter is called"]
    pub fn into_raw(self) -> NonNull<c_void> {
        ManuallyDrop::new(self).raw
    }

    /// Which structure it is.
    pub fn abi(&self) -> Abi {
        self.abi
    }

    /// The type of its elements.
    pub fn data_type(&self) -> DataType {
        self.tensor().dtype
    }

    /// Where its elements are.
    pub fn device(&self) -> DLDevice {
        self.tensor().device
    }

    /// The address of its first element.
    pub fn address(&self) -> u64 {
        let DLTensor { data, byte_offset, .. } = *self.tensor();
        (data.addr() as u64).wrapping_add(byte_offset)
    }

    /// Its length along each dimension.
    pub fn shape(&self) -> &[i64] {
        self.per_dimension(self.tensor().shape).unwrap_or_default()
    }

    /// Its steps along each dimension, in elements. Without them it is contiguous and row-major.
    pub fn strides(&self) -> Option<&[i64]> {
        self.per_dimension(self.tensor().strides)
    }

    /// Whether its producer forbids writing it.
    pub fn is_read_only(&self) -> bool {
        // SAFETY: it is that structure, of a version that cuvee reads.
        self.abi == Abi::Versioned
            && unsafe { (*self.versioned()).flags } & ffi::FLAG_READ_ONLY != 0
    }

    pub(super) fn tensor(&self) -> &DLTensor {
        // SAFETY: it is that structure, of a version that cuvee reads, and lives as long as `self`.
        unsafe {
            match self.abi {
                Abi::Legacy => &(*self.legacy()).dl_tensor,
                Abi::Versioned => &(*self.versioned()).dl_tensor,
            }
        }
    }

    fn per_dimension(&self, numbers: *const i64) -> Option<&[i64]> {
        let dimensions = self.tensor().ndim as usize;
        // SAFETY: the shape and the strides have a number for each dimension, and stay as they are.
        (!numbers.is_null()).then(|| unsafe { std::slice::from_raw_parts(numbers, dimensions) })
    }

    fn legacy(&self) -> *mut DLManagedTensor {
        self.raw.as_ptr().cast()
    }

    fn versioned(&self) -> *mut DLManagedTensorVersioned {
        self.raw.as_ptr().cast()
    }
}

impl Drop for ManagedTensor {
    fn drop(&mut self) {
        let (legacy, versioned) = (self.legacy(), self.versioned());
        // SAFETY: `self` owns the structure, and every version keeps its deleter in this place.
        unsafe {
            match self.abi {
                Abi::Legacy => (*legacy).deleter.map(|delete| delete(legacy)),
                Abi::Versioned => (*versioned).deleter.map(|delete| delete(versioned)),
            }
        };
    }
}

impl fmt::Debug for ManagedTensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ManagedTensor({}, {:?}, {:?})", self.data_type(), self.shape(), self.device())
    }
}
