//! Host memory on huge pages, which takes one fault, and one step to pin, for each 2 MiB.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Asks for the whole huge pages within untouched memory, where the system has them.
pub(super) fn prefer_for<T>(memory: &mut [MaybeUninit<T>]) {
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let whole = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: the range is inside `memory`, and advice changes no contents.
        unsafe {
            libc::madvise(start.add(skipped).cast(), whole, libc::MADV_HUGEPAGE)
        };
    }
}

/// Uninitialised bytes that start on a huge page, and that a forked child does not get.
///
/// If it did, a kernel before Linux 5.9 would answer the parent's next write by moving the parent to
/// a copy, away from the pages that the GPU uses.
pub(super) struct HugePages {
    bytes: NonNull<[MaybeUninit<u8>]>,
    /// The mapping that they were aligned in.
    #[cfg(target_os = "linux")]
    mapping: (*mut libc::c_void, usize),
}

// SAFETY: it owns its bytes.
unsafe impl Send for HugePages {}

impl HugePages {
    #[cfg(target_os = "linux")]
    pub fn new(bytes: usize) -> Option<Self> {
        let (len, flags) = (bytes + HUGE_PAGE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: it makes a new mapping, at an address of the system's choice.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), len, access, flags, -1, 0) };
        let aligned = Some(start).filter(|&start| start != libc::MAP_FAILED)?;
        let aligned = NonNull::new(aligned.map_addr(|at| at.next_multiple_of(HUGE_PAGE)))?;
        let bytes = NonNull::slice_from_raw_parts(aligned.cast(), bytes);
        let mut pages = Self { bytes, mapping: (start, len) };
        prefer_for(&mut pages);
        // SAFETY: the range is the new mapping, and advice changes no contents.
        (unsafe { libc::madvise(start, len, libc::MADV_DONTFORK) } == 0).then_some(pages)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(_: usize) -> Option<Self> {
        None
    }
}

impl Deref for HugePages {
    type Target = [MaybeUninit<u8>];

    fn deref(&self) -> &Self::Target {
        // SAFETY: it owns this many bytes.
        unsafe { self.bytes.as_ref() }
    }
}

impl DerefMut for HugePages {
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: it owns this many bytes.
        unsafe { self.bytes.as_mut() }
    }
}

#[cfg(target_os = "linux")]
impl Drop for HugePages {
    fn drop(&mut self) {
        // SAFETY: `new` made this mapping, and nothing borrows it any more.
        unsafe { libc::munmap(self.mapping.0, self.mapping.1) };
    }
}
