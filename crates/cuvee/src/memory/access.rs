//! Who can reach a buffer's memory, known at compile time.

mod sealed {
    pub trait Sealed {
        const BUFFER_NAME: &'static str;
        const ON_HOST: bool;
    }
}

/// Who can reach some memory. The device always can.
pub trait Access: sealed::Sealed + Send + Sync + 'static {}

/// The host can reach the memory too.
pub trait HostAccess: Access {}

/// Only the device can reach the memory.
#[derive(Clone, Copy, Debug)]
pub enum OnDevice {}

/// The memory is the host's, page-locked, and every device can reach it.
#[derive(Clone, Copy, Debug)]
pub enum Pinned {}

/// The memory moves to whichever of the host and the devices touches it.
#[derive(Clone, Copy, Debug)]
pub enum Managed {}

impl sealed::Sealed for OnDevice {
    const BUFFER_NAME: &'static str = "DeviceBuffer";
    const ON_HOST: bool = false;
}

impl sealed::Sealed for Pinned {
    const BUFFER_NAME: &'static str = "PinnedHostBuffer";
    const ON_HOST: bool = true;
}

impl sealed::Sealed for Managed {
    const BUFFER_NAME: &'static str = "ManagedBuffer";
    const ON_HOST: bool = true;
}

impl Access for OnDevice {}
impl Access for Pinned {}
impl Access for Managed {}
impl HostAccess for Pinned {}
impl HostAccess for Managed {}
