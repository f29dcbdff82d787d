//! Going on after a finding that a GPU would not notice.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::grid::{Grid, coordinates};
use super::machine::Machine;
use super::warp::Warp;
use crate::fault::{Checked, Problem};
use crate::{Fault, FaultKind};

/// The races and reads of unwritten memory that a launch went on after: the first of each kind at
/// each operation.
#[derive(Debug, Default)]
pub struct Findings(Mutex<HashMap<(usize, u32, FaultKind), Fault>>);

impl Findings {
    /// The findings, in the order of their lines.
    pub fn into_faults(self) -> Vec<Fault> {
        let found = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut faults: Vec<_> = found.into_values().collect();
        faults.sort_by_key(|fault| fault.ptx_line);
        faults
    }
}

impl Machine<'_, '_> {
    /// Fails with the problem, unless the launch collects its findings.
    #[cold]
    pub fn tolerate(&self, problem: Box<Problem>) -> Checked {
        let Some(findings) = self.grid.launch.findings else { return Err(problem) };
        let mut found = findings.0.lock().unwrap_or_else(PoisonError::into_inner);
        found
            .entry((self.grid.kernel_index, self.warp.pc, problem.kind))
            .or_insert_with(|| self.grid.fault(self.place.block, self.index, self.warp, *problem));
        Ok(())
    }
}

impl Grid<'_> {
    /// Gives a problem its place: a block, the warp at `index` in it, and that warp's line.
    pub fn fault(&self, block: [u32; 3], index: usize, warp: &Warp<'_>, why: Problem) -> Fault {
        let contents = self.program.module().contents();
        let mut position = self.code.positions[warp.pc as usize];
        // In a debug build, library functions are not inlined: the user's line is that of a caller.
        let mut sources =
            warp.call_chain().filter_map(|pc| self.code.positions[pc as usize].source);
        position.source =
            sources.find(|&(file, _)| !contents.is_library_file(file)).or(position.source);
        Fault {
            block: Some(block),
            thread: Some(coordinates((index * 32 + why.lane) as u64, self.launch.block)),
            ..self.program.fault(self.kernel_index, why.kind, why.message, position)
        }
    }
}
