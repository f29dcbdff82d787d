//! The host memory behind allocations. A device address is the address of that memory.

use super::shared_pages::{SharedPages, Ticket};
use crate::status::{OUT_OF_MEMORY, Result};
use memmap2::{MmapOptions, MmapRaw};
use std::io::Write;
use std::sync::OnceLock;

/// Unused bytes after each allocation, so that an overrun does not land in the next.
const GUARD: usize = 256;

/// Fresh pages are zero, which would hide a missing initialisation. Filling all of a large
/// allocation would make it resident, so only its start is.
const POISONED_BYTES: usize = 1 << 20;

/// Zeroed pages, which take up memory once they are touched.
pub struct Storage {
    pages: MmapRaw,
    /// What is mapped over them, once another process can see them.
    shared: OnceLock<SharedPages>,
}

impl Storage {
    pub const POISON: u8 = 0xcd;

    pub fn new(bytes: usize) -> Result<Self> {
        let length = bytes.checked_add(GUARD).filter(|&length| isize::try_from(length).is_ok());
        let pages =
            MmapOptions::new().len(length.ok_or(OUT_OF_MEMORY)?).no_reserve_swap().map_anon();
        let pages = pages.map_err(|error| OUT_OF_MEMORY.because(error))?.into();
        Ok(Self { pages, shared: OnceLock::new() })
    }

    pub fn poisoned(bytes: usize) -> Result<Self> {
        let storage = Self::new(bytes)?;
        // SAFETY: the pages are new, and hold at least `bytes`.
        unsafe { storage.pages.as_mut_ptr().write_bytes(Self::POISON, bytes.min(POISONED_BYTES)) };
        Ok(storage)
    }

    /// Writes the first bytes of storage that no work can reach yet.
    pub fn initialise(&self, bytes: &[u8]) {
        assert!(bytes.len() <= self.pages.len());
        // SAFETY: the length was checked, and no reference points into the pages.
        unsafe { self.pages.as_mut_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }

    pub fn address(&self) -> u64 {
        self.pages.as_mut_ptr().expose_provenance() as u64
    }

    /// Storage that shows another process's pages, and their size.
    pub fn open(ticket: Ticket) -> Result<(Self, usize)> {
        let (shared, bytes) = SharedPages::open(ticket)?;
        Self::showing(shared, bytes).map(|storage| (storage, bytes))
    }

    /// Storage that shows the first `bytes` of a file.
    pub fn showing(shared: SharedPages, bytes: usize) -> Result<Self> {
        let storage = Self::new(bytes)?;
        storage.show(shared).map(|()| storage)
    }

    /// Moves the contents to pages that other processes can open. No work may be touching them.
    pub fn share(&self) -> Result<Ticket> {
        if let Some(shared) = self.shared.get() {
            return shared.ticket();
        }
        let mut shared = SharedPages::new(self.len())?;
        // SAFETY: the pages are mapped and initialised, and nothing writes them meanwhile.
        let contents = unsafe { std::slice::from_raw_parts(self.pages.as_ptr(), self.len()) };
        shared.0.write_all(contents).map_err(|error| OUT_OF_MEMORY.because(error))?;
        self.show(shared).and_then(|()| self.share())
    }

    fn show(&self, shared: SharedPages) -> Result {
        // SAFETY: the range is the start of this storage's own mapping.
        unsafe { SharedPages::place(Some((&shared, 0)), self.address(), self.len()) }?;
        self.shared.get_or_init(|| shared);
        Ok(())
    }

    pub fn is_shared(&self) -> bool {
        self.shared.get().is_some()
    }

    fn len(&self) -> usize {
        self.pages.len() - GUARD
    }

    /// Gives the pages back to the system, where it allows that, and keeps the addresses.
    pub fn discard_contents(&self) {
        #[cfg(unix)]
        // SAFETY: no reference points into the pages, and they stay mapped.
        let _ = unsafe { self.pages.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}
