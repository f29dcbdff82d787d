//! Launches from a kernel.
//!
//! A kernel cannot wait for the grids that it launches, so they run once it has ended: one after
//! another, each with its own descendants. That order suits every stream and event of the device.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::machine::Machine;
use super::worker::run_grid;
use crate::check::Ledger;
use crate::code::window;
use crate::fault::{Checked, problem};
use crate::{Fault, FaultKind, Launch, Memory, Outcome, Permission, Program, Region, limits};

/// `cudaStreamTailLaunch`, whose grids follow all the others.
const TAIL_STREAM: u64 = 3;

const INVALID_CONFIGURATION: u32 = 9;
pub(super) const NOT_SUPPORTED: u32 = 801;

/// The name and the words of each status that a kernel can get here.
const STATUSES: [(u32, [&CStr; 2]); 7] = [
    (0, [c"cudaSuccess", c"no error"]),
    (1, [c"cudaErrorInvalidValue", c"invalid argument"]),
    (2, [c"cudaErrorMemoryAllocation", c"out of memory"]),
    (INVALID_CONFIGURATION, [c"cudaErrorInvalidConfiguration", c"invalid configuration argument"]),
    (101, [c"cudaErrorInvalidDevice", c"invalid device ordinal"]),
    (215, [c"cudaErrorUnsupportedLimit", c"the device lacks this limit"]),
    (NOT_SUPPORTED, [c"cudaErrorNotSupported", c"operation not supported"]),
];

/// A grid that a kernel has described.
pub(super) struct Child {
    kernel: usize,
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_shared_bytes: u32,
    /// The parent stores the parameters here, as it would in global memory.
    params: Box<[AtomicU64]>,
}

/// What the threads of one grid have asked of the device's runtime.
#[derive(Default)]
pub(super) struct Children {
    /// All that were described. The parent may touch their parameters until it ends.
    described: Vec<Child>,
    /// Those that are not launched yet, by the address of their parameters.
    unlaunched: HashMap<u64, usize>,
    /// In order, each with whether it is a tail launch.
    launched: Vec<(bool, usize)>,
    /// Each thread's last error, by cluster, warp and lane.
    errors: HashMap<(u64, usize, usize), u64>,
}

impl Child {
    fn launch<'a>(&self, parent: &Launch<'a>, params: &'a [u8]) -> Launch<'a> {
        let Self { grid, block, dynamic_shared_bytes, .. } = *self;
        let (cluster, cooperative) = (None, false);
        Launch { grid, block, dynamic_shared_bytes, cluster, cooperative, params, ..*parent }
    }

    fn param_bytes(&self) -> Vec<u8> {
        self.params.iter().flat_map(|word| word.load(Relaxed).to_ne_bytes()).collect()
    }
}

impl Children {
    /// The launched grids, the first to run last.
    fn into_stack(mut self) -> impl Iterator<Item = Child> {
        let mut described: Vec<_> = self.described.into_iter().map(Some).collect();
        self.launched.sort_by_key(|&(is_tail, _)| is_tail);
        self.launched.into_iter().rev().filter_map(move |(_, index)| described[index].take())
    }
}

fn too_many() -> String {
    format!("the grids that wait to run exceed the limit of {}", limits::WAITING_GRIDS)
}

/// Runs a kernel, and then all that descend from it.
pub(crate) fn run(
    program: &Program,
    kernel: usize,
    launch: &Launch<'_>,
    memory: &dyn Memory,
) -> Outcome {
    let (ledger, mut printed) = (Ledger::default(), Vec::new());
    let mut run_all = || -> Result<(), Fault> {
        let first = run_grid(program, kernel, launch, memory, &ledger, &mut printed)?;
        let mut waiting: Vec<_> = first.into_stack().collect();
        while let Some(child) = waiting.pop() {
            let params = child.param_bytes();
            let launch = child.launch(launch, &params);
            let next = run_grid(program, child.kernel, &launch, memory, &ledger, &mut printed)?;
            waiting.extend(next.into_stack());
            if waiting.len() > limits::WAITING_GRIDS {
                return Err(program.fault_at_entry(child.kernel, FaultKind::BadLaunch, too_many()));
            }
        }
        Ok(())
    };
    let fault = run_all().err();
    let footprints = if launch.track_accesses { ledger.into_footprints() } else { Vec::new() };
    Outcome { fault, footprints, printed }
}

impl<'g> Machine<'_, 'g> {
    fn children(&self) -> MutexGuard<'g, Children> {
        let children: &Mutex<_> = &self.grid.children;
        children.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the address at which the thread is to store the child's parameters.
    pub fn describe_child(&mut self, arguments: [u128; 4], lane: usize) -> Checked<u64> {
        let [function, grid, block, shared_bytes] = arguments;
        let (contents, function) = (self.grid.program.module().contents(), function as u64);
        let is_named = |&entry: &u32| window::function_address(entry) == function;
        let Some(kernel) = contents.entries.iter().position(is_named) else {
            let why = format!("a launch of {function:#x}, which is not a kernel of this module");
            return Err(problem(FaultKind::BadCall, lane, why));
        };
        let bytes = contents.kernels[kernel].param_bytes;
        let params: Box<[_]> = (0..=bytes / 8).map(|_| AtomicU64::new(0)).collect();
        let address = params.as_ptr().expose_provenance() as u64;
        let mut children = self.children();
        let index = children.described.len();
        if index == limits::WAITING_GRIDS {
            return Err(problem(FaultKind::BadLaunch, lane, too_many()));
        }
        let [grid, block] = [grid, block].map(|dim3| [0, 32, 64].map(|at| (dim3 >> at) as u32));
        let dynamic_shared_bytes = shared_bytes as u32;
        children.described.push(Child { kernel, grid, block, dynamic_shared_bytes, params });
        children.unlaunched.insert(address, index);
        let region = Region::new(address, bytes as u64, Permission::ReadWrite);
        let label = "a launch's parameters".into();
        self.host.regions.add_private(Region { label, ..region }, None);
        Ok(address)
    }

    /// Gives the runtime's status.
    pub fn launch_child(&mut self, params: u64, stream: u64, lane: usize) -> Checked<u64> {
        let mut children = self.children();
        let Some(index) = children.unlaunched.remove(&params) else {
            let why = format!("{params:#x} is not the parameter buffer of a new launch");
            return Err(problem(FaultKind::BadCall, lane, why));
        };
        let child = &children.described[index];
        let kernel = &self.grid.program.module().kernels()[child.kernel];
        if child.launch(self.grid.launch, &child.param_bytes()).misfit(kernel).is_some() {
            drop(children);
            return Ok(self.fail(INVALID_CONFIGURATION, lane));
        }
        children.launched.push((stream == TAIL_STREAM, index));
        Ok(0)
    }

    /// Makes a status the thread's last error, and gives it.
    pub fn fail(&self, status: u32, lane: usize) -> u64 {
        self.children().errors.insert(self.thread_id(lane), status.into());
        status.into()
    }

    /// The address of a status's name or words, which the kernel may read from now on.
    pub fn error_text(&mut self, status: u32, is_name: bool) -> u64 {
        let known = STATUSES.iter().find(|known| known.0 == status);
        let text = known.map_or(c"unrecognized error code", |it| it.1[usize::from(!is_name)]);
        let address = text.as_ptr().expose_provenance() as u64;
        let region = Region::new(address, text.count_bytes() as u64 + 1, Permission::ReadOnly);
        self.host.regions.add_private(Region { label: "a status's text".into(), ..region }, None);
        address
    }

    pub fn last_error(&mut self, clears: bool, lane: usize) -> u64 {
        let (errors, thread) = (&mut self.children().errors, self.thread_id(lane));
        if clears { errors.remove(&thread) } else { errors.get(&thread).copied() }.unwrap_or(0)
    }

    fn thread_id(&self, lane: usize) -> (u64, usize, usize) {
        (self.place.cluster, self.cluster_warp(), lane)
    }
}
