//! Host memory on huge pages, which takes one fault, and one step to pin, for each 2 MiB.

use std::alloc::{self, Layout};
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

/// Uninitialised bytes that start on a huge page.
pub(super) struct HugePages(NonNull<MaybeUninit<u8>>, Layout);

// SAFETY: it owns its bytes.
unsafe impl Send for HugePages {}

impl HugePages {
    pub fn new(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.max(1), HUGE_PAGE).ok()?.pad_to_align();
        // SAFETY: the size is not zero.
        let mut pages = Self(NonNull::new(unsafe { alloc::alloc(layout) })?.cast(), layout);
        prefer_for(&mut pages);
        Some(pages)
    }
}

impl Deref for HugePages {
    type Target = [MaybeUninit<u8>];

    fn deref(&self) -> &Self::Target {
        // SAFETY: it owns this many bytes.
        unsafe { NonNull::slice_from_raw_parts(self.0, self.1.size()).as_ref() }
    }
}

impl DerefMut for HugePages {
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: it owns this many bytes.
        unsafe { NonNull::slice_from_raw_parts(self.0, self.1.size()).as_mut() }
    }
}

impl Drop for HugePages {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr().cast(), self.1) };
    }
}
