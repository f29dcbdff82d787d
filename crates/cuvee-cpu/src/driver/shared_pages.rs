//! Memory that can appear at several addresses, and in several processes. Only Linux has it here.

use crate::status::*;
use std::fs::File;

pub const SUPPORTED: bool = cfg!(target_os = "linux");

/// What another process needs to open the pages: a process, a descriptor, and an inode to check.
pub type Ticket = [u64; 3];

pub struct SharedPages(pub File);

#[cfg(target_os = "linux")]
mod linux {
    use super::*;
    use rustix::fs::FallocateFlags;
    use rustix::mm::{MapFlags, ProtFlags, mmap, mmap_anonymous};
    use std::os::fd::{AsRawFd, IntoRawFd};
    use std::os::unix::fs::{FileExt, MetadataExt};

    const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);
    const NAME: &str = "cuvee-cpu";

    fn system(error: impl ToString) -> Failure {
        OPERATING_SYSTEM.because(error)
    }

    impl SharedPages {
        pub fn new(bytes: usize) -> Result<Self> {
            let file = rustix::fs::memfd_create(NAME, rustix::fs::MemfdFlags::CLOEXEC);
            let file = File::from(file.map_err(system)?);
            file.set_len(bytes as u64).map_err(system)?;
            Ok(Self(file))
        }

        pub fn ticket(&self) -> Result<Ticket> {
            let inode = self.0.metadata().map_err(system)?.ino();
            Ok([std::process::id().into(), self.0.as_raw_fd() as u64, inode])
        }

        /// The pages and their size.
        pub fn open([process, descriptor, inode]: Ticket) -> Result<(Self, usize)> {
            require(process != u64::from(std::process::id()), INVALID_CONTEXT)?;
            Self::reopen(&format!("/proc/{process}/fd/{descriptor}"), Some(inode))
        }

        /// A new descriptor, for the program to pass on and to close.
        pub fn export(&self) -> Result<i32> {
            self.0.try_clone().map(File::into_raw_fd).map_err(system)
        }

        /// The pages behind a descriptor, which stays the program's, and their size.
        pub fn import(descriptor: usize) -> Result<(Self, usize)> {
            Self::reopen(&format!("/proc/self/fd/{}", descriptor as i32), None)
        }

        fn reopen(path: &str, inode: Option<u64>) -> Result<(Self, usize)> {
            let gone =
                || INVALID_VALUE.because("the handle names nothing that a process shares now");
            let target = std::fs::read_link(path).map_err(|_| gone())?;
            require(target.to_string_lossy().starts_with(&format!("/memfd:{NAME}")), gone())?;
            let file = File::options().read(true).write(true).open(path).map_err(system)?;
            let metadata = file.metadata().map_err(system)?;
            require(inode.is_none_or(|inode| inode == metadata.ino()), gone())?;
            Ok((Self(file), metadata.len() as usize))
        }

        /// Adds zeroed pages at the end, writes `start` to them, and returns their offset.
        pub fn append(&self, bytes: usize, start: &[u8]) -> Result<u64> {
            let offset = self.0.metadata().map_err(system)?.len();
            self.0.set_len(offset + bytes as u64).map_err(system)?;
            self.0.write_all_at(start, offset).map_err(system)?;
            Ok(offset)
        }

        /// Gives some of the pages back to the system.
        pub fn discard(&self, offset: u64, bytes: usize) {
            let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            let _ = rustix::fs::fallocate(&self.0, hole, offset, bytes as u64);
        }

        /// Puts the pages from an offset on at an address, or with `None` private zeroed ones.
        ///
        /// # Safety
        ///
        /// The range starts on a page, and is part of a mapping that the caller owns.
        pub unsafe fn place(pages: Option<(&Self, u64)>, address: u64, bytes: usize) -> Result {
            let (at, fixed) = (address as *mut _, MapFlags::FIXED);
            let private = fixed | MapFlags::PRIVATE | MapFlags::NORESERVE;
            // SAFETY: the caller owns the range, and it stays readable and writable.
            let mapped = unsafe {
                match pages {
                    Some((pages, offset)) => {
                        mmap(at, bytes, READ_WRITE, fixed | MapFlags::SHARED, &pages.0, offset)
                    }
                    None => mmap_anonymous(at, bytes, READ_WRITE, private),
                }
            };
            mapped.map(drop).map_err(system)
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl SharedPages {
    pub fn new(_: usize) -> Result<Self> {
        Err(NOT_SUPPORTED.because("the CPU device maps and shares memory only on Linux"))
    }

    pub fn ticket(&self) -> Result<Ticket> {
        Err(NOT_SUPPORTED)
    }

    pub fn open(_: Ticket) -> Result<(Self, usize)> {
        Self::new(0).map(|pages| (pages, 0))
    }

    pub fn export(&self) -> Result<i32> {
        Err(NOT_SUPPORTED)
    }

    pub fn import(_: usize) -> Result<(Self, usize)> {
        Self::open([0; 3])
    }

    pub fn append(&self, _: usize, _: &[u8]) -> Result<u64> {
        Err(NOT_SUPPORTED)
    }

    pub fn discard(&self, _: u64, _: usize) {}

    pub unsafe fn place(_: Option<(&Self, u64)>, _: u64, _: usize) -> Result {
        Err(NOT_SUPPORTED)
    }
}
