//! Variables in loaded code.

use super::names;
use crate::device::Context;
use crate::memory::{Region, SharedAllocation, download_whole, upload_whole};
use crate::{Error, Result, Stream, sys};
use bytemuck::Pod;
use std::{ffi::c_char, fmt, sync::Arc};

/// A `__device__`, `__constant__` or `__managed__` variable. It keeps its code loaded.
///
/// Reads and writes are ordered against every launch from the same module or library, on any
/// stream. The value is copied, never lent, since any of those kernels may change it.
#[derive(Clone)]
pub struct Symbol {
    name: String,
    address: sys::CUdeviceptr,
    size: usize,
    code: SharedAllocation,
    /// None for a managed variable.
    context: Option<Arc<Context>>,
}

impl Symbol {
    pub(super) fn find(
        name: &str,
        code: &SharedAllocation,
        context: Option<&Arc<Context>>,
        get: impl FnOnce(&mut sys::CUdeviceptr, &mut usize, *const c_char) -> Result<()>,
    ) -> Result<Option<Self>> {
        let (mut address, mut size) = (0, 0);
        let found = names::look_up(name, |name| get(&mut address, &mut size, name))?;
        Ok(found.map(|()| Self {
            name: name.to_owned(),
            address,
            size,
            code: code.clone(),
            context: context.cloned(),
        }))
    }

    /// Its device address.
    pub fn address(&self) -> sys::CUdeviceptr {
        self.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// All of it, if that is `bytes` and `stream` can reach it.
    fn region(&self, stream: &Stream, bytes: usize) -> Result<Region<'_>> {
        let Self { name, size, .. } = self;
        if bytes != *size {
            return Err(Error::invalid(
                "using a symbol",
                format!("{name:?} has {size} bytes, and the value {bytes}"),
            ));
        }
        if let Some(owner) =
            self.context.as_ref().filter(|owner| !stream.device().context().reaches(owner))
        {
            let message =
                format!("{name:?} was looked up for device {}, not the stream's", owner.ordinal);
            return Err(Error::invalid("using a symbol", message));
        }
        Ok(Region { allocation: self.code.borrow_arc(), offset: self.address as usize, bytes })
    }

    /// Its value, which has the size of a `T`. It blocks until that is here.
    pub fn read<T: Pod>(&self, stream: &Stream) -> Result<T> {
        let mut value = T::zeroed();
        self.read_slice(stream, std::slice::from_mut(&mut value))?;
        Ok(value)
    }

    /// Reads an array into `to`, which has its size. It blocks until that is done.
    pub fn read_slice<T: Pod>(&self, stream: &Stream, to: &mut [T]) -> Result<()> {
        let from = self.region(stream, size_of_val(to))?;
        // SAFETY: `to` has the region's bytes, and any bytes are a valid `T`.
        unsafe { download_whole(stream, from, to.as_mut_ptr().cast()) }
    }

    /// Queues setting it to `value`, which has its size.
    pub fn write<T: Pod>(&self, stream: &Stream, value: T) -> Result<()> {
        self.write_slice(stream, &[value])
    }

    /// Queues setting an array to `from`, which has its size.
    pub fn write_slice<T: Pod>(&self, stream: &Stream, from: &[T]) -> Result<()> {
        upload_whole(stream, self.region(stream, size_of_val(from))?, bytemuck::cast_slice(from))
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symbol({:?}, {} bytes at {:#x})", self.name, self.size, self.address)
    }
}
