//! Making all that another graph touches a part of this capture.

use super::{Open, Recording, Touched, refuse};
use crate::Result;
use crate::graph::footprint::{Footprint, Kept};
use crate::graph::scratch::Share;
use crate::memory::{ReuseGuard, SharedAllocation};
use crate::stream::Timeline;
use rustc_hash::FxHashMap;
use std::sync::Arc;

const OVERWRITTEN: &str = "a graph that is replayed in this capture overwrites a result of another \
                           that shares its `Scratch`; give one of them a scratch of its own";

impl Recording {
    /// Adds a replay of the graph that has this footprint. `add_node` hands it to the driver.
    pub(in crate::graph) fn add_child(
        &self,
        timeline: &Arc<Timeline>,
        child: &Footprint,
        add_node: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if child.scratches().any(|scratch| scratch.is(&self.scratch)) {
            return Err(refuse(
                "a graph that is replayed in a capture would overwrite that capture's buffers in \
                 the `Scratch` that they share; give the outer one a scratch of its own",
            ));
        }
        self.refuse_host_memory(
            child.uses(),
            "a graph that has adopted one cannot be replayed in a capture",
        )?;
        self.while_open(|open| {
            open.admit(timeline)?;
            open.refuse_while_editing()?;
            let (inputs, written): (Vec<_>, Vec<_>) = child
                .kept()
                .iter()
                .partition(|kept| kept.reuse_guard.is_some() && kept.initialises.is_none());
            written.iter().try_for_each(|kept| open.check_written_by_child(kept))?;
            inputs.iter().try_for_each(|kept| self.touch(open, kept.allocation.borrow_arc()))?;
            written.iter().for_each(|kept| open.note_written_by_child(kept));
            open.children.add(child);
            let uses: Vec<_> = child.uses().chain(child.arena_turns()).collect();
            for turn in child.arena_turns().map(|it| it.region.allocation) {
                let new = || Touched::new(SharedAllocation::from_borrow(turn), None);
                open.touched.entry(turn.id()).or_insert_with(new);
            }
            // The graph now counts on what the child writes, and the driver may hold half of it.
            let added = open.submit(timeline, &uses, add_node);
            added.map(drop).inspect_err(|error| _ = open.failure.get_or_insert(error.clone()))
        })
    }
}

impl Open {
    /// Refuses a child whose temporary or result lies in a block that holds something else of use.
    fn check_written_by_child(&self, Kept { allocation, initialises, .. }: &Kept) -> Result<()> {
        let Some(known) = self.touched.get(&allocation.id()) else { return Ok(()) };
        let current = allocation.tenancy.generation();
        let (held, Some(written)) = (known.kept.initialises.unwrap_or(current), *initialises)
        else {
            return Ok(());
        };
        let is_result = !allocation.tenancy.is_free() && [held, written].contains(&current);
        match written != held && (known.is_used_directly || is_result) {
            true => Err(refuse(OVERWRITTEN)),
            false => Ok(()),
        }
    }

    fn note_written_by_child(&mut self, Kept { allocation, initialises, reuse_guard }: &Kept) {
        // A body may not run, so there a child's result has to hold something beforehand.
        let is_result =
            *initialises == Some(allocation.tenancy.generation()) && !allocation.tenancy.is_free();
        let needs_contents = is_result && self.scopes.len() > 1;
        let reuse_guard =
            (reuse_guard.is_some() || needs_contents).then(|| ReuseGuard::new(allocation.clone()));
        self.touched.entry(allocation.id()).or_insert_with(|| {
            let mut touched = Touched::new(allocation.clone(), reuse_guard);
            touched.kept.initialises = initialises.filter(|_| !needs_contents);
            touched
        });
    }
}

/// Refuses a capture in which a child's part of an arena overlaps a buffer that is of use.
pub(super) fn check_arenas(
    shares: &[Arc<Share>],
    touched: &FxHashMap<usize, Touched>,
) -> Result<()> {
    let is_of_use = |it: &Touched| it.is_used_directly || !it.kept.allocation.tenancy.is_free();
    let overlaps = |share: &Arc<Share>| {
        share.overwritten().buffers().any(|it| touched.get(&it.id()).is_some_and(is_of_use))
    };
    if shares.iter().any(overlaps) { Err(refuse(OVERWRITTEN)) } else { Ok(()) }
}
