//! Spares most accesses to shared memory the check word by word.
//!
//! Between two barriers, a typical kernel only reads, or has each thread use words of its own. Comparing
//! whole warps' ranges shows that such accesses do not race, so they are just listed, and the next
//! barrier drops the list. At the first access that might race, the list goes to the full check.

use super::WarpAccess;

/// The most reads and writes that are listed, which bounds the time of a comparison.
const MOST: [usize; 2] = [1024, 64];

#[derive(Default)]
struct List {
    /// Each access without its offsets, and whether it is solid.
    accesses: Vec<(WarpAccess<'static>, bool)>,
    /// The offsets of those that are not.
    scattered: Vec<[u32; 32]>,
    /// The least range that holds them all.
    start: u32,
    end: u32,
}

impl List {
    /// Whether no other threads than those of `access` have touched the same bytes.
    #[inline(always)]
    fn is_clear_of(&self, access: &WarpAccess<'_>) -> bool {
        let is_apart = |start: u32, end: u32| (end <= access.start) | (access.end <= start);
        let is_clear = |(other, solid): &(WarpAccess<'_>, bool)| {
            is_apart(other.start, other.end)
                || *solid
                    && access.scattered.is_none()
                    && (other.first.thread(), other.bytes, other.origin())
                        == (access.first.thread(), access.bytes, access.origin())
        };
        is_apart(self.start, self.end) || self.accesses.iter().all(is_clear)
    }

    #[inline(always)]
    fn push(&mut self, access: &WarpAccess<'_>) {
        let WarpAccess { start, end, scattered, mask, bytes, first, horizon } = *access;
        self.start = if self.accesses.is_empty() { start } else { self.start.min(start) };
        self.end = self.end.max(end);
        let listed = WarpAccess { start, end, scattered: None, mask, bytes, first, horizon };
        self.accesses.push((listed, scattered.is_none()));
        if let Some(offsets) = scattered {
            self.scattered.push(*offsets);
        }
    }
}

#[derive(Default)]
pub(super) struct Journal {
    /// The reads and the writes since the barrier at time `horizon`.
    lists: [List; 2],
    horizon: u32,
    /// Whether the full check has taken over until the next barrier.
    closed: bool,
}

impl Journal {
    /// Lists an ordinary access, unless it needs the full check.
    #[inline(always)]
    pub fn add(&mut self, access: &WarpAccess<'_>, writes: bool) -> bool {
        self.catch_up(access.horizon);
        let ([read, written], side) = (&self.lists, usize::from(writes));
        let is_listed = !self.closed
            && self.lists[side].accesses.len() < MOST[side]
            && written.is_clear_of(access)
            && (!writes || access.is_distinct() && read.is_clear_of(access));
        if is_listed {
            self.lists[side].push(access);
        }
        is_listed
    }

    #[inline(always)]
    fn catch_up(&mut self, horizon: u32) {
        if self.horizon != horizon {
            (self.horizon, self.closed) = (horizon, false);
            for list in &mut self.lists {
                list.accesses.clear();
                list.scattered.clear();
                list.end = 0;
            }
        }
    }

    /// Lists nothing more until the next barrier. The first time, it hands over each access with
    /// whether it writes.
    pub fn close(&mut self, horizon: u32, mut hand_over: impl FnMut(&WarpAccess<'_>, bool)) {
        self.catch_up(horizon);
        if std::mem::replace(&mut self.closed, true) {
            return;
        }
        for (list, writes) in self.lists.iter().zip([false, true]) {
            let mut offsets = list.scattered.iter();
            for &(access, solid) in &list.accesses {
                let scattered = if solid { None } else { offsets.next() };
                hand_over(&WarpAccess { scattered, ..access }, writes);
            }
        }
    }
}
