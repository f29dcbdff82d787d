//! The memory behind the device's `malloc`.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::check::relative_place;
use crate::{ByteSet, FaultKind, Permission, Region, Shadow};

/// The alignment of an allocation, and the least gap after one.
const GRAIN: u64 = 16;

/// A heap for `malloc` in kernels. It takes host memory at the first allocation.
pub struct Heap {
    limit: usize,
    arena: Mutex<Option<Arena>>,
}

struct Arena {
    layout: Layout,
    range: Range<u64>,
    /// Addresses from here on were never used. They go first, so that a stale pointer stays invalid.
    fresh: u64,
    freed: ByteSet,
    /// Start to size.
    live: BTreeMap<u64, u64>,
    allocated: Arc<Shadow>,
    written: Arc<Shadow>,
}

impl Arena {
    fn new(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.max(1), GRAIN as usize).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) }.expose_provenance() as u64;
        let range = start..start + bytes as u64;
        let shadow = || Arc::new(Shadow::new(range.clone()));
        (start != 0).then(|| Self {
            layout,
            range: range.clone(),
            fresh: start,
            freed: ByteSet::default(),
            live: BTreeMap::new(),
            allocated: shadow(),
            written: shadow(),
        })
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout, and no launch borrows the heap any more.
        unsafe {
            alloc::dealloc(
                std::ptr::with_exposed_provenance_mut(self.range.start as usize),
                self.layout,
            )
        };
    }
}

fn footprint(bytes: u64) -> Option<u64> {
    bytes.checked_next_multiple_of(GRAIN)?.checked_add(GRAIN)
}

impl Heap {
    /// A heap of this many bytes.
    pub fn new(limit_bytes: usize) -> Self {
        Self { limit: limit_bytes, arena: Mutex::new(None) }
    }

    fn arena(&self) -> MutexGuard<'_, Option<Arena>> {
        self.arena.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn allocate(&self, bytes: u64, align: u64) -> Option<u64> {
        let (mut arena, size) = (self.arena(), footprint(bytes)?);
        if arena.is_none() {
            *arena = Arena::new(self.limit);
        }
        let arena = arena.as_mut()?;
        let align = align.max(GRAIN).checked_next_power_of_two()?;
        let fit = |gap: Range<u64>| {
            let start = gap.start.checked_next_multiple_of(align)?;
            (size <= gap.end.checked_sub(start)?).then_some(start)
        };
        let start = fit(arena.fresh..arena.range.end);
        let taken = start.map_or(arena.range.end, |start| start + size);
        arena.freed.insert(std::mem::replace(&mut arena.fresh, taken)..taken);
        let start = start.or_else(|| arena.freed.ranges().find_map(fit))?;
        arena.freed.remove(start..start + size);
        arena.live.insert(start, bytes);
        arena.allocated.mark(start..start + bytes);
        arena.written.clear(start..start + bytes);
        Some(start)
    }

    /// Returns false if no allocation starts there.
    pub(crate) fn free(&self, start: u64) -> bool {
        let release = |arena: &mut Arena| {
            let bytes = arena.live.remove(&start)?;
            arena.allocated.clear(start..start + bytes);
            arena.freed.insert(start..start + footprint(bytes)?);
            Some(())
        };
        self.arena().as_mut().and_then(release).is_some()
    }

    /// The whole heap and its allocated bytes, if `address` is in it.
    pub(crate) fn region(
        &self,
        address: u64,
        check_unwritten: bool,
    ) -> Option<(Region, Arc<Shadow>)> {
        let arena = self.arena();
        let arena = arena.as_ref().filter(|arena| arena.range.contains(&address))?;
        let region = Region::new(arena.range.start, self.limit as u64, Permission::ReadWrite);
        let written = check_unwritten.then(|| arena.written.clone());
        Some((Region { written, label: "the heap".into(), ..region }, arena.allocated.clone()))
    }

    /// Describes a failed access to the heap, and tells a use after free from an overrun.
    pub(crate) fn explain(&self, kind: FaultKind, address: u64) -> Option<(FaultKind, String)> {
        let arena = self.arena();
        let arena = arena.as_ref().filter(|arena| arena.range.contains(&address))?;
        if arena.freed.first_common(&(address..address + 1).into()).is_some() {
            return Some((FaultKind::UseAfterFree, "in memory that was passed to `free`".into()));
        }
        let (&start, &bytes) = arena.live.range(..=address).next_back()?;
        Some((kind, relative_place(address, start..start + bytes, "a block from `malloc`")))
    }
}

impl std::fmt::Debug for Heap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Heap").field("limit", &self.limit).finish_non_exhaustive()
    }
}
