//! Running a kernel.

use super::view::View;
use super::{Context, Id, Locked, Module, Stream};
use crate::check::{Access, Bounds, Stamp};
use crate::journal::{self, Entry};
use crate::status::*;
use cuvee_exec::{ByteSet, Fault, FaultKind, Findings, Heap, Kernel, Program};
use cuvee_sys::{CUlimit_enum_CU_LIMIT_MALLOC_HEAP_SIZE, DeclaredUse};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: Option<[u32; 3]>,
    pub shared_bytes: u32,
    pub cooperative: bool,
}

impl Shape {
    pub fn new(grid: [u32; 3], block: [u32; 3], shared_bytes: u32) -> Self {
        Self { grid, block, cluster: None, shared_bytes, cooperative: false }
    }
}

#[derive(Clone)]
pub struct Launch {
    pub module: Id<Module>,
    pub program: Arc<Program>,
    pub index: usize,
    pub shape: Shape,
    pub parameters: Vec<u8>,
    /// Where each parameter is among those bytes, once a program has asked.
    pub addresses: OnceLock<Vec<usize>>,
    pub uses: Vec<DeclaredUse>,
}

pub fn range_of(declared: &DeclaredUse) -> Range<u64> {
    declared.address..declared.address.saturating_add(declared.bytes as u64)
}

impl Launch {
    pub fn kernel(&self) -> &Kernel {
        &self.program.module().kernels()[self.index]
    }

    pub fn parameter_addresses(&self) -> &[usize] {
        let start = self.parameters.as_ptr() as usize;
        self.addresses
            .get_or_init(|| self.kernel().params.iter().map(|it| start + it.offset).collect())
    }

    pub fn declared_footprint(&self) -> Vec<(Access, ByteSet)> {
        self.uses.iter().map(|it| (Access::of(it.writes), range_of(it).into())).collect()
    }

    pub fn perform(
        &self,
        driver: &mut Locked,
        stream: Id<Stream>,
        stamp: &Arc<Stamp>,
        bounds: &Bounds,
    ) -> Result {
        let unloaded = || format!("{} belongs to a module that has been unloaded", stamp.name);
        driver.modules.get(self.module).map_err(|_| INVALID_PC.because(unloaded()))?;
        let context = driver.streams[stream].context;
        let config = driver.config_of(context).clone();
        let Context { heap, limits, cancelled, textures, .. } = &mut driver.contexts[context];
        let heap_bytes = limits[CUlimit_enum_CU_LIMIT_MALLOC_HEAP_SIZE as usize];
        let heap = heap.get_or_insert_with(|| Arc::new(Heap::new(heap_bytes))).clone();
        let (cancelled, textures) = (cancelled.clone(), textures.clone());
        let is_checked = !config.exempts(&self.kernel().name);
        let findings = Findings::default();
        let launch = cuvee_exec::Launch {
            findings: config.keep_going.then_some(&findings),
            cluster: self.shape.cluster,
            dynamic_shared_bytes: self.shape.shared_bytes,
            cooperative: self.shape.cooperative,
            multiprocessors: config.multiprocessors,
            check_races: config.check_races && is_checked,
            check_unwritten: config.check_unwritten && is_checked,
            track_accesses: if is_checked { config.check_races } else { config.check_unwritten },
            heap: Some(&heap),
            textures: Some(&textures),
            set_conditional: Some(&super::conditional::set_condition),
            answer: Some(&|question| crate::api::answer_kernel(context, question)),
            cancel: Some(&cancelled),
            ..cuvee_exec::Launch::new(self.shape.grid, self.shape.block, &self.parameters)
        };
        let (kept, foreign_device) = Default::default();
        let view =
            View { stream, stamp, bounds, uses: &self.uses, is_checked, kept, foreign_device };
        journal::record(Entry::Launch);
        let outcome = Locked::unlocked(driver, || self.program.run(self.index, &launch, &view));
        driver.hold_printed(&outcome.printed);
        for fault in findings.into_faults() {
            driver.tolerate(context, place_of(&fault), failure_of(&fault))?;
        }
        if let Some(fault) = outcome.fault {
            let mut failure = failure_of(&fault);
            if let Some(device) = view.foreign_device.get().copied().flatten() {
                failure = failure.because(format!(
                    "{fault}\n  it reached for memory of device {device}, without access to it"
                ));
            }
            return match fault.kind {
                // The kernel asked for these, and its program counts on the error.
                FaultKind::Assert | FaultKind::Trap if !is_checked => {
                    driver.warn_once(&fault.to_string());
                    Err(Failure { report: None, ..failure })
                }
                FaultKind::Assert
                | FaultKind::Trap
                | FaultKind::Unsupported
                | FaultKind::Cancelled => Err(failure),
                _ => driver.tolerate(context, place_of(&fault), failure),
            };
        }
        for footprint in outcome.footprints {
            if !is_checked {
                driver.memory.mark_written(
                    footprint.written.ranges().chain(footprint.atomic.ranges()),
                    bounds,
                );
                continue;
            }
            let accesses = [
                (Access::Read, footprint.read),
                (Access::Atomic, footprint.atomic),
                (Access::Write, footprint.written),
            ];
            for (access, bytes) in accesses {
                // A buffer may lie on several mappings, and each has a history of its own.
                let starts: Vec<_> =
                    driver.memory.starts_under(bytes.bounds().unwrap_or_default()).collect();
                for (start, bytes) in starts.iter().zip(std::iter::repeat_n(bytes, starts.len())) {
                    driver.note(context, stamp, *start, access, bytes)?;
                }
            }
        }
        Ok(())
    }
}

fn place_of(fault: &Fault) -> String {
    format!("{} in {} at {}", fault.kind, fault.kernel, fault.ptx_line)
}

/// The status that a GPU gives for a fault, or the nearest where a GPU would not notice.
pub fn failure_of(fault: &Fault) -> Failure {
    use FaultKind::*;
    let failure = match fault.kind {
        OutOfBounds | UseAfterFree | ReadOnlyStore | UnwrittenRead | StackOverflow => {
            ILLEGAL_ADDRESS
        }
        Misaligned => MISALIGNED_ADDRESS,
        Assert => ASSERT,
        BadCall => INVALID_PC,
        Unsupported => NOT_SUPPORTED,
        Invalid => INVALID_PTX,
        _ => LAUNCH_FAILED,
    };
    failure.because(fault)
}
