//! Declaring the memory that some work touches.

use super::Writable;
use crate::memory::{AsDeviceSlice, AsDeviceSliceMut, Retained, Use};
use crate::ordering::Kind;
use crate::stream::Sequence;
use smallvec::SmallVec;
use std::marker::PhantomData;

/// The memory that work reaches without cuvee seeing it: through a table of addresses, a struct, or
/// another library. Declared memory is ordered, and kept alive, like an argument.
///
/// It goes to [`Kernel::launch_with`](crate::Kernel::launch_with) or
/// [`Stream::lend`](crate::Stream::lend).
#[derive(Default)]
pub struct Uses<'a> {
    // The lifetime is kept apart from the list's destructor, so that the borrows end at the last use
    // of a `Uses` and not at the end of its scope.
    list: SmallVec<[Use<'static>; 8]>,
    borrows: PhantomData<Use<'a>>,
}

impl<'a> Uses<'a> {
    /// No memory yet.
    #[inline(always)]
    pub fn new() -> Self {
        Self::default()
    }

    /// The work reads `memory`.
    #[inline(always)]
    pub fn reads(&mut self, memory: &'a (impl AsDeviceSlice<Element: 'a> + ?Sized)) -> &mut Self {
        self.push(memory.as_device_slice().region().used_as(Kind::Read))
    }

    /// The work reads the memory that `hold` retains.
    #[inline]
    pub fn reads_retained(&mut self, hold: &'a Retained) -> &mut Self {
        self.push(hold.region().used_as(Kind::Read))
    }

    /// The work writes `memory`, and may read it.
    #[inline(always)]
    pub fn writes(
        &mut self,
        memory: &'a mut (impl AsDeviceSliceMut<Element: 'a> + ?Sized),
    ) -> &mut Self {
        self.push(memory.as_device_slice_mut().region().used_as(Kind::Write))
    }

    /// The work writes `memory`, and its results do not depend on what that held. So it does not
    /// inherit the error of a kernel that wrote there before.
    #[inline]
    pub fn overwrites(
        &mut self,
        memory: &'a mut (impl AsDeviceSliceMut<Element: 'a> + ?Sized),
    ) -> &mut Self {
        self.push(memory.as_device_slice_mut().region().overwritten())
    }

    /// The work writes `memory`, which other arguments or other work may write too.
    #[inline]
    pub fn writes_shared<T>(&mut self, memory: Writable<'a, T>) -> &mut Self {
        self.push(memory.as_use())
    }

    /// A [`Sequence`] on this memory, which borrows none of it.
    pub fn sequence(&self) -> Sequence {
        Sequence::of(self.iter())
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, use_: Use<'a>) -> &mut Self {
        // SAFETY: `iter` gives the lifetime back, and dropping the list follows no pointer.
        self.list.push(unsafe { std::mem::transmute::<Use<'a>, Use<'static>>(use_) });
        self
    }

    /// These uses and one more. It compiles to a tighter loop than `chain` does.
    #[inline]
    pub(super) fn and<'s>(&'s self, last: &'s Use<'s>) -> impl Iterator<Item = Use<'s>> + Clone {
        let list: &[Use<'s>] = &self.list;
        (0..list.len() + 1).map(move |index| *list.get(index).unwrap_or(last))
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Use<'a>> + Clone {
        let list: &[Use<'a>] = &self.list;
        list.iter().copied()
    }
}

impl std::fmt::Debug for Uses<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter().map(|use_| use_.declared())).finish()
    }
}
