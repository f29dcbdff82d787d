//! Writes that `&mut` cannot express.

use crate::DeviceSlice;
use crate::memory::Use;
use crate::ordering::Kind;

/// A copyable permission to write a slice. It serves for `*const` and `*mut` parameters alike.
#[derive(Debug)]
pub struct Writable<'a, T> {
    pub(super) slice: &'a DeviceSlice<T>,
    kind: Kind,
}

impl<T> DeviceSlice<T> {
    /// Lets one launch take this slice in several parameters, as a kernel that works in place does.
    pub fn aliased(&mut self) -> Writable<'_, T> {
        Writable { slice: self, kind: Kind::Write }
    }

    /// Lets work write this slice through a shared reference, as when each request writes its own
    /// pages of one cache. Shared writes are ordered against reads and ordinary writes, but not
    /// against each other.
    ///
    /// # Safety
    ///
    /// Shared writes that can run at once touch no byte in common, except atomically. The host holds
    /// no borrow of the elements.
    pub unsafe fn shared_write(&self) -> Writable<'_, T> {
        Writable { slice: self, kind: Kind::SharedWrite }
    }
}

impl<'a, T> Writable<'a, T> {
    #[inline]
    pub(super) fn as_use(self) -> Use<'a> {
        self.slice.region().used_as(self.kind)
    }
}

impl<T> Clone for Writable<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Writable<'_, T> {}
