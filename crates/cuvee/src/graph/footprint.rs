//! All that a graph does to memory, as if it were one operation.

use super::editable::{Editable, LaunchUses};
use super::scratch::{Overwritten, Share};
use super::{Scratch, move_records};
use crate::driver::call;
use crate::memory::{Region, ReuseGuard, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::status::{GraphStatus, Status};
use crate::stream::{Operation, UseList, WaitingReplay, would_interrupt};
use crate::{Device, Error, ErrorKind, Result, StatusRecord, Stream, sys};
use smallvec::SmallVec;
use std::{ops::Range, sync::Arc};

/// An allocation that a graph keeps alive.
pub(super) struct Kept {
    pub allocation: SharedAllocation,
    /// The generation that a replay writes, if the allocation holds nothing without one.
    pub initialises: Option<u64>,
    pub reuse_guard: Option<ReuseGuard>,
}

pub(super) struct Footprint {
    kept: Vec<Kept>,
    uses: Vec<(usize, Range<usize>, Kind)>,
    /// The writes among `uses` that a replay may not make in full.
    partial_writes: Vec<(usize, Range<usize>)>,
    /// How many of `kept` and of `uses` are there for good. `refresh` makes the rest.
    lasting: (usize, usize),
    is_fresh: bool,
    /// Those of all but the editable launches.
    records: Vec<StatusRecord>,
    status: Option<GraphStatus>,
    shares: Vec<Arc<Share>>,
    child_scratches: Vec<Scratch>,
    pub editables: Vec<Editable>,
    pub scratch: Scratch,
}

/// What a capture takes over from the graphs that are replayed in it, besides their buffers.
#[derive(Default)]
pub(super) struct Children {
    pub shares: Vec<Arc<Share>>,
    scratches: Vec<Scratch>,
    statuses: Vec<GraphStatus>,
}

impl Children {
    pub fn add(&mut self, child: &Footprint) {
        for share in &child.shares {
            if !self.shares.iter().any(|known| Arc::ptr_eq(known, share)) {
                self.shares.push(share.clone());
            }
        }
        for scratch in child.scratches() {
            if !self.scratches.iter().any(|known| known.is(scratch)) {
                self.scratches.push(scratch.clone());
            }
        }
        self.statuses.extend(child.status.clone());
    }
}

impl Footprint {
    /// It has room for so many allocations.
    pub fn new(
        (scratch, shares): (Scratch, Vec<Share>),
        mut records: Vec<StatusRecord>,
        children: Children,
        allocations: usize,
    ) -> Self {
        records.extend(children.statuses.iter().flat_map(GraphStatus::records).cloned());
        Self {
            kept: Vec::with_capacity(allocations),
            uses: Vec::with_capacity(allocations),
            partial_writes: Vec::new(),
            lasting: (0, 0),
            is_fresh: false,
            status: GraphStatus::new(&records, &children.statuses),
            records,
            shares: shares.into_iter().map(Arc::new).chain(children.shares).collect(),
            child_scratches: children.scratches,
            editables: Vec::new(),
            scratch,
        }
    }

    pub fn set_launch(&mut self, index: usize, uses: LaunchUses) {
        (self.editables[index].current, self.is_fresh) = (uses, false);
        self.drop_refreshed();
    }

    fn drop_refreshed(&mut self) {
        self.kept.truncate(self.lasting.0);
        self.uses.truncate(self.lasting.1);
    }

    /// Adds what the editable launches use now. Doing it once for many edits keeps them linear.
    #[inline]
    pub fn refresh(&mut self) {
        if !std::mem::replace(&mut self.is_fresh, true) {
            self.add_editables_and_turns();
        }
    }

    #[cold]
    fn add_editables_and_turns(&mut self) {
        self.drop_refreshed();
        let launches = || self.editables.iter().map(|editable| &editable.current);
        let records = self.records.iter().chain(launches().flat_map(|it| &it.status));
        self.status = GraphStatus::new(records, &self.status);
        let buffers = launches().flat_map(|it| &it.ordinary).map(|(buffer, range, kind)| {
            (&buffer.0, Some(ReuseGuard::new(buffer.0.clone())), range.clone(), *kind)
        });
        let turns = self.status.iter().flat_map(GraphStatus::turns);
        for (allocation, reuse_guard, range, kind) in
            buffers.chain(turns.map(|turn| (turn, None, 0..1, Kind::Write)))
        {
            self.uses.push((self.kept.len(), range, kind));
            self.kept.push(Kept { allocation: allocation.clone(), initialises: None, reuse_guard });
        }
    }

    pub fn kept(&self) -> &[Kept] {
        &self.kept
    }

    /// Its own, and those of the graphs inside it.
    pub fn scratches(&self) -> impl Iterator<Item = &Scratch> {
        self.child_scratches.iter().chain([&self.scratch])
    }

    /// The writes that order it against other graphs in its arenas.
    pub fn arena_turns(&self) -> impl Iterator<Item = Use<'_>> {
        self.shares.iter().map(|share| share.turn().first(1).overwritten())
    }

    /// Loads the code that a replay may need, since loading waits for the device.
    pub fn prepare(&self, device: &Device) -> Result<()> {
        self.status.iter().try_for_each(|_| move_records::KERNEL.on(device).map(drop))
    }

    pub fn add(&mut self, kept: Kept, uses: &[(Range<usize>, Kind)]) {
        if kept.reuse_guard.is_none() && kept.allocation.tenancy.is_partly_written() {
            let writes = uses.iter().filter(|(_, kind)| *kind == Kind::Write);
            self.partial_writes.extend(writes.map(|(range, _)| (self.kept.len(), range.clone())));
        }
        self.uses.extend(uses.iter().map(|(range, kind)| (self.kept.len(), range.clone(), *kind)));
        self.kept.push(kept);
        self.lasting = (self.kept.len(), self.uses.len());
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> + Clone {
        self.uses.iter().map(|(index, range, kind)| {
            let Kept { allocation, initialises, reuse_guard } = &self.kept[*index];
            let (allocation, initialises) = (allocation.borrow_arc(), initialises.is_some());
            let region = Region { allocation, offset: range.start, bytes: range.len() };
            // What the graph allocated holds nothing from before the replay.
            Use { region, kind: *kind, overwrites: reuse_guard.is_none(), initialises }
        })
    }

    /// Runs `launch` once `stream` waits for all that conflicts with the graph.
    pub fn submit(
        &self,
        stream: &Stream,
        mut launch: impl FnMut(sys::CUstream) -> Result<()>,
    ) -> Result<()> {
        // Chaining the two lists would double the instructions of a replay that has no arena.
        if self.shares.is_empty() {
            return self.submit_over(self.uses(), &[], stream, launch).map(drop);
        }
        loop {
            let in_arenas: SmallVec<[_; 1]> =
                self.shares.iter().map(|share| share.overwritten()).collect();
            let uses: SmallVec<[_; 16]> =
                self.uses().chain(in_arenas.iter().flat_map(Overwritten::uses)).collect();
            if self.submit_over(uses.iter().copied(), &in_arenas, stream, &mut launch)? {
                return Ok(());
            }
        }
    }

    /// Does that, unless another capture has just added to what the graph overwrites.
    fn submit_over<'a>(
        &'a self,
        uses: impl UseList<'a>,
        in_arenas: &[Overwritten<'_>],
        stream: &Stream,
        mut launch: impl FnMut(sys::CUstream) -> Result<()>,
    ) -> Result<bool> {
        let uses = || uses.clone();
        let refusal = |message| Error::new(ErrorKind::Capture, "Graph::replay", message);
        let (timeline, mut waiting) = (stream.timeline()?, None);
        loop {
            let status = self.status.as_ref().map(Status::Replay);
            let operation =
                Operation { status, reaches_any_device: true, ..Operation::using(uses()) };
            let (mut is_excluded, mut is_stale, mut unmoved) = (false, false, None);
            let queued = stream.submit(operation, |raw| {
                is_stale = in_arenas.iter().any(Overwritten::is_stale);
                is_excluded = would_interrupt(uses());
                if !is_stale && !is_excluded {
                    unmoved = self.status.as_ref().filter(|status| !status.begin_replay(&timeline));
                }
                if is_stale || is_excluded || unmoved.is_some() {
                    return Err(refusal(
                        "memory that it uses is lent, or in a `Step` or a `Sequence`; replay it after that",
                    ));
                }
                in_arenas.iter().for_each(Overwritten::spoil);
                self.clear_partial_results(raw)?;
                launch(raw).inspect(|()| self.note_written())
            });
            if is_stale {
                return Ok(false);
            }
            if let Some(status) = unmoved {
                move_records::queue(status, stream)?;
                continue;
            }
            if is_excluded && waiting.is_none() {
                waiting = WaitingReplay::new(uses());
            }
            match &waiting {
                Some(waiting) if is_excluded => waiting.wait(),
                _ => return queued.map(|_| true),
            }
        }
    }

    /// Wipes what other graphs left in the results that this one may not write in full.
    fn clear_partial_results(&self, raw: sys::CUstream) -> Result<()> {
        for (index, range) in &self.partial_writes {
            let Kept { allocation, initialises, .. } = &self.kept[*index];
            if initialises
                .is_some_and(|generation| allocation.tenancy.needs_clearing_for(generation))
            {
                let start = allocation.address() + range.start as u64;
                // SAFETY: the replay has claimed a write of this range.
                unsafe { call!(cuMemsetD8Async(start, 0, range.len(), raw)) }?;
            }
        }
        Ok(())
    }

    fn note_written(&self) {
        for Kept { allocation, initialises, .. } in &self.kept {
            if let Some(generation) = initialises {
                allocation.tenancy.set_written(*generation);
            }
        }
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        if crate::background::fork::is_child() {
            return std::mem::forget(std::mem::take(&mut self.shares));
        }
        self.kept.clear();
        self.editables.clear();
        self.shares.clear();
        self.scratches().for_each(Scratch::release_unused);
    }
}
