//! Pinning in less than half of the driver's time.

use super::{MemoryResource, PinnedMemory};
use crate::device::Context;
use crate::memory::copy::touch_pages;
use crate::memory::huge_pages::{HUGE_PAGE, HugePages};
use crate::memory::register::pin_owned;
use crate::memory::{Block, Pinned};
use crate::{Device, Result, Stream, attributes, debug};
use std::sync::Arc;

/// The system promises memory that it may not have, so larger blocks are left to the driver.
const LARGEST: usize = 256 << 20;

/// Registers huge pages, which the driver's own allocation does not use.
pub(crate) struct QuickPinned {
    context: Arc<Context>,
    driver: PinnedMemory,
}

impl QuickPinned {
    pub fn new(device: &Device) -> Self {
        Self { context: device.context().clone(), driver: PinnedMemory::new(device) }
    }

    /// Whether registered memory is as good as the driver's own here. Where the GPU walks the host's
    /// page tables, as on Grace Hopper, registering does not lock the pages.
    fn can_register(&self) -> Result<bool> {
        Ok(cfg!(target_os = "linux")
            && attributes::HOST_REGISTER_SUPPORTED.of(&self.context)?
            && attributes::CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM.of(&self.context)?
            && !attributes::PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES.of(&self.context)?)
    }

    /// None if the system or the driver refuses, as a sandbox or a limit on locked memory may.
    fn register(&self, bytes: usize) -> Option<Block> {
        let mut pages = HugePages::new(bytes)?;
        touch_pages(&mut pages, HUGE_PAGE);
        Some(pin_owned(&self.context, pages).ok()?.0)
    }
}

// SAFETY: each block is new pinned memory of at least that size.
unsafe impl MemoryResource for QuickPinned {
    type Access = Pinned;

    fn allocate(&self, bytes: usize, _: Option<&Stream>) -> Result<Block> {
        let fits = bytes <= LARGEST && bytes.is_multiple_of(HUGE_PAGE) && !debug::is_on();
        let registered = (fits && self.can_register()?).then(|| self.register(bytes)).flatten();
        registered.map_or_else(|| self.driver.allocate(bytes, None), Ok)
    }

    fn capacity(&self) -> usize {
        self.driver.capacity()
    }
}
