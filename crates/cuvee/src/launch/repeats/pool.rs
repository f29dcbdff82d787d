//! A context's graphs of one kernel, and which launches have them.

use super::one_kernel::{LaunchShape, Pattern};
use crate::device::Context;
use crate::driver_graph::Executable;
use crate::memory::SharedAllocation;
use crate::stream::{Point, Timeline};
use crate::{Result, sys};
use std::hash::BuildHasher;
use std::sync::Arc;

/// Each takes about 110 KiB of device memory.
const GRAPHS: usize = 64;

/// Moving a graph to another launch gains nothing at first, so only one miss in this many does.
const MISSES_FOR_A_MOVE: u32 = 7;

/// What must stay the same for a graph to be quick.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub timeline: u64,
    pub kernel: u64,
    pub shape: LaunchShape,
}

pub(super) struct Pool {
    pattern: Pattern,
    /// The context's stack size when the graphs were made. They fault with a smaller one.
    stack_bytes: usize,
    slots: Vec<Slot>,
    /// The hash of each slot's key, to search quickly.
    hashes: Vec<u64>,
    /// Goes round the slots to find one that has not been used lately.
    hand: usize,
    misses: u32,
}

struct Slot {
    // It drops before the code that it launches.
    graph: Executable,
    tenant: Option<(Key, SharedAllocation)>,
    /// A graph's launches never overlap, so another stream can have it only after this.
    last: Option<Point>,
    was_used: bool,
}

impl Pool {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let (pattern, (slots, hashes)) = (Pattern::new(context)?, Default::default());
        Ok(Self { pattern, stack_bytes: 0, slots, hashes, hand: 0, misses: 0 })
    }

    /// Makes the graphs that are missing, or out of date. That can wait for the whole device.
    pub fn fill(&mut self, context: &Context) -> Result<()> {
        let stack_bytes = context.stack_bytes()?;
        if std::mem::replace(&mut self.stack_bytes, stack_bytes) != stack_bytes {
            self.slots.clear();
            self.hashes.clear();
        }
        while self.slots.len() < GRAPHS {
            let graph = self.pattern.new_graph()?;
            self.slots.push(Slot { graph, tenant: None, last: None, was_used: false });
            self.hashes.push(0);
        }
        Ok(())
    }

    /// A graph that is set to `launch`, for the timeline's next operation, unless it gets none.
    ///
    /// # Safety
    ///
    /// Its values match its function's parameters. `key` and `code` are its own.
    #[inline]
    pub unsafe fn graph_for(
        &mut self,
        key: Key,
        code: &SharedAllocation,
        launch: &sys::CUDA_KERNEL_NODE_PARAMS,
        timeline: &Arc<Timeline>,
    ) -> Option<sys::CUgraphExec> {
        let hash = rustc_hash::FxBuildHasher.hash_one(key);
        let found = self.hashes.iter().position(|&known| known == hash);
        let found = found.filter(|&index| self.slots[index].is_for(|known| *known == key));
        let index = found.or_else(|| self.vacancy(timeline))?;
        // Another library can change the stack unseen.
        if timeline.backend.context.stack_bytes().ok()? != self.stack_bytes {
            return None;
        }
        let slot = &mut self.slots[index];
        // SAFETY: the graph is the pattern's, and the caller vouches for the values.
        if unsafe { self.pattern.aim(&mut slot.graph, launch) }.is_err() {
            self.vacate(index);
            return None;
        }
        if found.is_none() {
            (self.hashes[index], slot.tenant) = (hash, Some((key, code.clone())));
        }
        let position = timeline.queued() + 1;
        match &mut slot.last {
            Some(last) if last.is_on(timeline) => last.position = position,
            last => *last = Some(timeline.at(position)),
        }
        slot.was_used = true;
        Some(slot.graph.raw())
    }

    fn vacancy(&mut self, timeline: &Timeline) -> Option<usize> {
        self.misses = (self.misses + 1) % MISSES_FOR_A_MOVE;
        if self.misses != 0 {
            return None;
        }
        self.hand = (self.hand + 1).checked_rem(self.slots.len())?;
        let slot = &mut self.slots[self.hand];
        let is_over =
            slot.last.as_ref().is_none_or(|last| last.is_on(timeline) || last.is_reached());
        (!std::mem::take(&mut slot.was_used) && is_over).then_some(self.hand)
    }

    /// Lets go of a kernel's code.
    pub fn evict(&mut self, kernel: u64) {
        while let Some(index) =
            self.slots.iter().position(|slot| slot.is_for(|key| key.kernel == kernel))
        {
            self.vacate(index);
        }
    }

    #[cold]
    fn vacate(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        // SAFETY: the graph is the pattern's.
        if unsafe { self.pattern.park(&mut slot.graph) }.is_ok() {
            (self.hashes[index], slot.tenant, slot.was_used) = (0, None, false);
        } else {
            self.slots.swap_remove(index);
            self.hashes.swap_remove(index);
        }
    }
}

impl Slot {
    #[inline]
    fn is_for(&self, is_wanted: impl Fn(&Key) -> bool) -> bool {
        self.tenant.as_ref().is_some_and(|(key, _)| is_wanted(key))
    }
}
