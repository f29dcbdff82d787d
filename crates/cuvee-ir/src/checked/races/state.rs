//! What the simulation knows at a place in a kernel, and how that merges where paths meet.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::congruence::Lanes;
use crate::Id;
use crate::checked::threads::ThreadSet;

/// What has happened since a touch that no barrier of the block has followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    /// A bit for each warp that has not been through a barrier of its own either.
    pub unsynced_warps: u32,
    /// The first loop of those that have gone round. Values from there on may have changed.
    pub first_repeated: Option<Id>,
}

impl Pending {
    pub const FRESH: Self = Self { unsynced_warps: u32::MAX, first_repeated: None };

    pub fn join(self, other: Self) -> Self {
        Self {
            unsynced_warps: self.unsynced_warps | other.unsynced_warps,
            first_repeated: self.first_repeated.into_iter().chain(other.first_repeated).min(),
        }
    }

    /// Whether what depends on no later instruction than this still has the value that it had.
    pub fn keeps(self, latest: Id) -> bool {
        self.first_repeated.is_none_or(|repeated| latest <= repeated)
    }
}

/// Who has certainly written an element of shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    Nobody,
    /// That thread, if it is on this path.
    Thread(u16),
    /// Somebody, before a barrier.
    Settled,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The threads that may be here.
    pub active: ThreadSet,
    /// By the number of the touch.
    pub pending: BTreeMap<usize, Pending>,
    /// For each array whose writes are followed, in the simulation's order.
    pub writers: Vec<Rc<Vec<Writer>>>,
}

/// The threads that have jumped to a region, with the values that they bring.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrival {
    pub state: State,
    pub values: Vec<Lanes>,
}

impl Arrival {
    pub fn join(&mut self, other: Self, threads: usize) {
        let (own, theirs) = (self.state.active, other.state.active);
        if own.is_empty() {
            *self = other;
        } else if !theirs.is_empty() {
            for (value, other) in self.values.iter_mut().zip(&other.values) {
                *value = Lanes::join(threads, [(value, own), (other, theirs)]);
            }
            self.state.join(other.state);
        }
    }
}

impl State {
    fn join(&mut self, other: Self) {
        let (own_warps, their_warps) = (self.active.warps(), other.active.warps());
        for (touch, theirs) in other.pending {
            // What a path says of a warp that cannot be on it does not count against the other.
            let merge = |own: &mut Pending| {
                own.unsynced_warps &= own_warps | !their_warps;
                let unsynced_warps = theirs.unsynced_warps & (their_warps | !own_warps);
                *own = own.join(Pending { unsynced_warps, ..theirs });
            };
            self.pending.entry(touch).and_modify(merge).or_insert(theirs);
        }
        for (own, theirs) in self.writers.iter_mut().zip(&other.writers) {
            if own != theirs {
                let holds_beside = |writer, rest, active: ThreadSet| match writer {
                    Writer::Thread(thread) => {
                        rest == Writer::Settled || !active.contains(thread.into())
                    }
                    _ => false,
                };
                let merge = |(&a, &b)| match () {
                    () if a == b || holds_beside(a, b, other.active) => a,
                    () if holds_beside(b, a, self.active) => b,
                    () => Writer::Nobody,
                };
                *own = Rc::new(own.iter().zip(theirs.iter()).map(merge).collect());
            }
        }
        self.active = self.active | other.active;
    }

    pub fn pass_block_barrier(&mut self) {
        self.pending.clear();
        let is_recent = |writer: &Writer| matches!(writer, Writer::Thread(_));
        for writers in self.writers.iter_mut().filter(|writers| writers.iter().any(is_recent)) {
            let recent = Rc::make_mut(writers).iter_mut().filter(|writer| is_recent(writer));
            recent.for_each(|writer| *writer = Writer::Settled);
        }
    }

    pub fn pass_warp_barrier(&mut self) {
        let warps = self.active.warps();
        self.pending.values_mut().for_each(|pending| pending.unsynced_warps &= !warps);
    }
}
