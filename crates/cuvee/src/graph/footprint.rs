//! All that a graph does to memory, as if it were one operation.

use super::{Guest, Scratch, sequence};
use crate::memory::{Region, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::{Error, ErrorKind, Result, Stream, sys};
use std::{ops::Range, time::Duration};

/// A sequence only queues work, so it is soon over.
const PAUSE_FOR_A_SEQUENCE: Duration = Duration::from_micros(20);

/// An allocation that a graph keeps alive.
pub(super) struct Kept {
    pub allocation: SharedAllocation,
    /// The generation that a replay writes, if the allocation holds nothing without one.
    pub initialises: Option<u64>,
    pub _guest: Option<Guest>,
}

pub(super) struct Footprint {
    kept: Vec<Kept>,
    uses: Vec<(usize, Range<usize>, Kind)>,
    pub scratch: Scratch,
}

impl Footprint {
    pub fn new(scratch: Scratch) -> Self {
        Self { kept: Vec::new(), uses: Vec::new(), scratch }
    }

    pub fn add(&mut self, kept: Kept, uses: Vec<(Range<usize>, Kind)>) {
        self.uses.extend(uses.into_iter().map(|(range, kind)| (self.kept.len(), range, kind)));
        self.kept.push(kept);
    }

    fn uses(&self) -> impl Iterator<Item = Use<'_>> + Clone {
        self.uses.iter().map(|(index, range, kind)| {
            let allocation = self.kept[*index].allocation.borrow_arc();
            Region { allocation, offset: range.start, bytes: range.len() }.used_as(*kind)
        })
    }

    /// Runs `launch` once `stream` waits for all that conflicts with the graph.
    pub fn submit(
        &self,
        stream: &Stream,
        mut launch: impl FnMut(sys::CUstream) -> Result<()>,
    ) -> Result<()> {
        loop {
            let mut is_excluded = false;
            stream.submit_unchecked(self.uses(), false, |raw| {
                is_excluded = self.would_interrupt();
                if is_excluded { Ok(()) } else { self.launch_checked(|| launch(raw)) }
            })?;
            if !is_excluded {
                return Ok(());
            }
            if sequence::is_open_on_this_thread() {
                let message =
                    "memory that it uses is lent, or in a `Sequence`; replay it after that";
                return Err(Error::new(ErrorKind::Capture, "Graph::replay", message));
            }
            while self.would_interrupt() {
                std::thread::sleep(PAUSE_FOR_A_SEQUENCE);
            }
        }
    }

    fn would_interrupt(&self) -> bool {
        self.uses().any(|use_| use_.allocation().standing.is_in_sequence_against(use_.kind))
    }

    fn launch_checked(&self, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut inputs = self.kept.iter().filter(|kept| kept.initialises.is_none());
        inputs.try_for_each(|input| input.allocation.standing.admit(Kind::Read))?;
        launch()?;
        for Kept { allocation, initialises, .. } in &self.kept {
            if let Some(generation) = initialises {
                allocation.standing.set_written(*generation);
            }
        }
        Ok(())
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        self.kept.clear();
        self.scratch.release_unused();
    }
}
