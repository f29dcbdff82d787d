//! All that a graph does to memory, as if it were one operation.

use super::scratch::{Overwritten, Share};
use super::{Scratch, move_records};
use crate::driver::call;
use crate::memory::{Guest, Region, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::status::{GraphStatus, Status};
use crate::stream::{Operation, UseList, WaitingReplay, would_interrupt};
use crate::{Device, Error, ErrorKind, Result, Stream, sys};
use smallvec::SmallVec;
use std::ops::Range;

/// An allocation that a graph keeps alive.
pub(super) struct Kept {
    pub allocation: SharedAllocation,
    /// The generation that a replay writes, if the allocation holds nothing without one.
    pub initialises: Option<u64>,
    pub guest: Option<Guest>,
}

pub(super) struct Footprint {
    kept: Vec<Kept>,
    uses: Vec<(usize, Range<usize>, Kind)>,
    /// The writes among `uses` that a replay may not make in full.
    partial_writes: Vec<(usize, Range<usize>)>,
    status: Option<GraphStatus>,
    shares: Vec<Share>,
    pub scratch: Scratch,
}

impl Footprint {
    pub fn new(scratch: Scratch, shares: Vec<Share>, status: Option<GraphStatus>) -> Self {
        let turn = status.as_ref().map(|status| status.turn().clone());
        let (kept, uses, partial_writes) = Default::default();
        let mut this = Self { kept, uses, partial_writes, status, shares, scratch };
        if let Some(allocation) = turn {
            this.add(
                Kept { allocation, initialises: None, guest: None },
                vec![(0..1, Kind::Write)],
            );
        }
        this
    }

    /// Loads the code that a replay may need, since loading waits for the device.
    pub fn prepare(&self, device: &Device) -> Result<()> {
        self.status.iter().try_for_each(|_| move_records::KERNEL.on(device).map(drop))
    }

    pub fn add(&mut self, kept: Kept, uses: Vec<(Range<usize>, Kind)>) {
        if kept.guest.is_none() && kept.allocation.tenancy.is_partly_written() {
            let writes = uses.iter().filter(|(_, kind)| *kind == Kind::Write);
            self.partial_writes.extend(writes.map(|(range, _)| (self.kept.len(), range.clone())));
        }
        self.uses.extend(uses.into_iter().map(|(range, kind)| (self.kept.len(), range, kind)));
        self.kept.push(kept);
    }

    fn uses(&self) -> impl Iterator<Item = Use<'_>> + Clone {
        self.uses.iter().map(|(index, range, kind)| {
            let Kept { allocation, initialises, guest } = &self.kept[*index];
            let (allocation, initialises) = (allocation.borrow_arc(), initialises.is_some());
            let region = Region { allocation, offset: range.start, bytes: range.len() };
            // What the graph allocated holds nothing from before the replay.
            Use { region, kind: *kind, overwrites: guest.is_none(), initialises }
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
            let in_arenas: SmallVec<[_; 1]> = self.shares.iter().map(Share::overwritten).collect();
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
        self.shares.clear();
        self.scratch.release_unused();
    }
}
