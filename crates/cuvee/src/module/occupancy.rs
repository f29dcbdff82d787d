//! How many blocks of a kernel fit on a device.

use super::{Function, LoadedCode};
use crate::driver::{ask, call};
use crate::{Device, Result};

/// The block size that keeps the most threads resident.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BestBlock {
    /// Threads in each block.
    pub threads: u32,
    /// The fewest such blocks that fill the device.
    pub blocks: u32,
}

impl Function {
    /// How many blocks of `threads`, with this much dynamic shared memory, fit on one
    /// multiprocessor of `device` at once.
    #[doc(alias = "cuOccupancyMaxActiveBlocksPerMultiprocessor")]
    pub fn max_active_blocks(
        &self,
        device: &Device,
        threads: u32,
        shared_bytes: usize,
    ) -> Result<u32> {
        self.loaded(device.context())?.max_active_blocks(threads, shared_bytes)
    }

    /// The best block size on `device`, with this much dynamic shared memory for each block.
    #[doc(alias = "cuOccupancyMaxPotentialBlockSize")]
    pub fn best_block(&self, device: &Device, shared_bytes: usize) -> Result<BestBlock> {
        self.loaded(device.context())?.best_block(shared_bytes)
    }
}

impl LoadedCode {
    pub fn max_active_blocks(&self, threads: u32, shared_bytes: usize) -> Result<u32> {
        self.allow_shared_bytes(shared_bytes)?;
        let _entered = self.context.enter()?;
        let (function, threads) = (self.raw.get(), i32::try_from(threads).unwrap_or(i32::MAX));
        // SAFETY: the function is live, and the call writes its answer.
        let blocks: i32 = unsafe {
            ask!(cuOccupancyMaxActiveBlocksPerMultiprocessor(function, threads, shared_bytes))
        }?;
        Ok(blocks as u32)
    }

    #[cold]
    pub fn best_block(&self, shared_bytes: usize) -> Result<BestBlock> {
        if let Some((_, best)) = self.last_best.lock().filter(|(bytes, _)| *bytes == shared_bytes) {
            return Ok(best);
        }
        self.allow_shared_bytes(shared_bytes)?;
        let _entered = self.context.enter()?;
        let (mut blocks, mut threads) = (0, 0);
        // SAFETY: the function is live, and the call writes its answers.
        unsafe {
            call!(cuOccupancyMaxPotentialBlockSize(
                &mut blocks,
                &mut threads,
                self.raw.get(),
                None,
                shared_bytes,
                0
            ))
        }?;
        let best = BestBlock { threads: threads as u32, blocks: blocks as u32 };
        *self.last_best.lock() = Some((shared_bytes, best));
        Ok(best)
    }
}
