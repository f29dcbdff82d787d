//! Who has reached each element, and whether a barrier has followed.

use std::collections::HashMap;

use super::Stop;
use crate::program::{Array, Update, WARP};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// An update whose result is not used, and whose order among its like does not matter.
    Commuting(Update),
}

impl Kind {
    pub fn of(update: Update) -> Self {
        if update == Update::Load { Self::AtomicRead } else { Self::AtomicWrite }
    }

    fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }
}

/// A thread, with how many barriers of its block and of its warp it has passed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Moment {
    block: u64,
    thread: usize,
    block_barriers: u64,
    warp_barriers: u64,
}

impl Moment {
    fn precedes(self, later: Self) -> bool {
        let is_same_warp = self.thread as u64 / WARP == later.thread as u64 / WARP;
        self.block == later.block
            && (self.thread == later.thread
                || self.block_barriers < later.block_barriers
                || is_same_warp && self.warp_barriers < later.warp_barriers)
    }
}

/// The accesses to one element, by their kind.
type Accesses = Vec<(Kind, Vec<Moment>)>;

#[derive(Default)]
pub struct History {
    elements: HashMap<(Array, usize), Accesses>,
    block: u64,
    block_barriers: u64,
    warp_barriers: [u64; 32],
    /// Whether two atomics could have come in the other order, to another effect.
    pub is_undetermined: bool,
}

impl History {
    pub fn begin_block(&mut self, block: u64) {
        self.block = block;
        self.elements.retain(|(array, _), _| Array::ARGUMENTS.contains(array));
    }

    pub fn pass_block_barrier(&mut self) {
        self.block_barriers += 1;
    }

    pub fn pass_warp_barrier(&mut self, threads: &[usize]) {
        threads.iter().for_each(|thread| self.warp_barriers[thread / WARP as usize] += 1);
    }

    /// Gives the number of earlier accesses that it was compared with.
    pub fn note(
        &mut self,
        element: (Array, usize),
        kind: Kind,
        thread: usize,
    ) -> Result<usize, Stop> {
        let Self { block, block_barriers, .. } = *self;
        let warp_barriers = self.warp_barriers[thread / WARP as usize];
        let now = Moment { block, thread, block_barriers, warp_barriers };
        let (accesses, mut compared) = (self.elements.entry(element).or_default(), 0);
        for (other, moments) in accesses.iter().filter(|(other, _)| other.writes() || kind.writes())
        {
            let are_atomic = other.is_atomic() && kind.is_atomic();
            let commutes = matches!(kind, Kind::Commuting(_)) && kind == *other;
            if commutes || are_atomic && self.is_undetermined {
                continue;
            }
            compared += moments.len();
            match moments.iter().find(|earlier| !earlier.precedes(now)) {
                Some(_) if are_atomic => self.is_undetermined = true,
                Some(earlier) => {
                    let both = format!("{other:?} at {earlier:?}, and {kind:?} at {now:?}");
                    return Err(Stop::Hazard(format!("a race on {element:?}: {both}")));
                }
                None => {}
            }
        }
        match accesses.iter_mut().find(|(other, _)| *other == kind) {
            Some((_, moments)) if moments.last() == Some(&now) => {}
            Some((_, moments)) => moments.push(now),
            None => accesses.push((kind, vec![now])),
        }
        Ok(compared)
    }
}
