//! How much memory a GPU has.

use super::{Context, Device};
use crate::Result;
use crate::driver::call;

/// How much memory a GPU has, counting every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryInfo {
    /// Bytes that nobody has allocated. What cuvee has cached is not among them.
    pub free: usize,
    /// All its bytes.
    pub total: usize,
}

impl Context {
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        let _entered = self.enter_relaxed()?;
        let mut info = MemoryInfo { free: 0, total: 0 };
        // SAFETY: the call only writes its answers.
        unsafe { call!(cuMemGetInfo(&mut info.free, &mut info.total)) }?;
        Ok(info)
    }

    pub fn total_bytes(&self) -> Result<usize> {
        match self.total_bytes.get() {
            Some(&total) => Ok(total),
            None => self.memory_info().map(|info| *self.total_bytes.get_or_init(|| info.total)),
        }
    }
}

impl Device {
    /// The GPU's free and total memory.
    #[doc(alias = "cuMemGetInfo")]
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        self.context().memory_info()
    }
}
