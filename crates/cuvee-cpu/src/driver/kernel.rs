//! Running a kernel, and showing it the memory that it may touch.

use super::{Allocation, Context, Driver, Id, Kind, Locked, Module, State, Storage, Stream, lock};
use crate::check::{Access, Bounds, Place, Stamp};
use crate::status::*;
use cuvee_exec::{ByteSet, Fault, FaultKind, Heap, Kernel, Permission, Program, Region};
use cuvee_sys::{CUlimit_enum_CU_LIMIT_MALLOC_HEAP_SIZE, DeclaredUse};
use parking_lot::Mutex;
use std::io::Write;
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

pub struct Launch {
    pub module: Id<Module>,
    pub program: Arc<Program>,
    pub index: usize,
    pub shape: Shape,
    pub parameters: Vec<u8>,
    pub uses: Vec<DeclaredUse>,
}

fn range_of(declared: &DeclaredUse) -> Range<u64> {
    declared.address..declared.address.saturating_add(declared.bytes as u64)
}

impl Launch {
    pub fn kernel(&self) -> &Kernel {
        &self.program.module().kernels()[self.index]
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
        let Context { heap, limits, cancelled, .. } = &mut driver.contexts[context];
        let heap_bytes = limits[CUlimit_enum_CU_LIMIT_MALLOC_HEAP_SIZE as usize];
        let heap = heap.get_or_insert_with(|| Arc::new(Heap::new(heap_bytes))).clone();
        let cancelled = cancelled.clone();
        let launch = cuvee_exec::Launch {
            cluster: self.shape.cluster,
            dynamic_shared_bytes: self.shape.shared_bytes,
            cooperative: self.shape.cooperative,
            multiprocessors: config.multiprocessors,
            check_races: config.check_races,
            check_unwritten: config.check_unwritten,
            track_accesses: config.check_races,
            heap: Some(&heap),
            cancel: Some(&cancelled),
            ..cuvee_exec::Launch::new(self.shape.grid, self.shape.block, &self.parameters)
        };
        let (kept, foreign_device) = Default::default();
        let view = View { stream, stamp, bounds, uses: &self.uses, kept, foreign_device };
        let outcome = Locked::unlocked(driver, || {
            let outcome = self.program.run(self.index, &launch, &view);
            if !outcome.printed.is_empty() {
                // As on a GPU, output that nobody reads is no error of the kernel's.
                let mut stdout = std::io::stdout();
                let _ = stdout.write_all(&outcome.printed).and_then(|()| stdout.flush());
            }
            outcome
        });
        if let Some(fault) = outcome.fault {
            let failure = failure_of(&fault);
            return Err(match view.foreign_device.get() {
                Some(device) => failure.because(format!(
                    "{fault}\n  it reached for memory of device {device}, without access to it"
                )),
                None => failure,
            });
        }
        for footprint in outcome.footprints {
            let start = footprint.region.id;
            driver.note(context, stamp, start, Access::Read, footprint.read)?;
            driver.note(context, stamp, start, Access::Atomic, footprint.atomic)?;
            driver.note(context, stamp, start, Access::Write, footprint.written)?;
        }
        Ok(())
    }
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

/// Memory as one launch sees it.
struct View<'a> {
    stream: Id<Stream>,
    stamp: &'a Stamp,
    bounds: &'a Bounds,
    uses: &'a [DeclaredUse],
    kept: Mutex<Vec<Arc<Storage>>>,
    foreign_device: OnceLock<i32>,
}

// SAFETY: `kept` holds the storage of each region until the launch ends. Registered memory is
// valid until it is unregistered, which waits for the work that has reached it.
unsafe impl cuvee_exec::Memory for View<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        let driver = &mut *lock();
        let allocation = driver.memory.find(address)?;
        let Some(writable) = driver.access(driver.streams[self.stream].context, allocation) else {
            self.foreign_device.get_or_init(|| allocation.device);
            return None;
        };
        let place = self.bounds.place(address, allocation.range());
        let freed = allocation.state == State::Freed || matches!(place, Place::Freed(_));
        let (mut label, range, written) = match place {
            Place::Slack => return None,
            Place::Freed(range) => ("a buffer".into(), range, None),
            Place::Unmarked(range) => (allocation.label(), range, allocation.written.clone()),
            Place::Buffer(range, written) => (allocation.buffer_label(&range), range, written),
        };
        let (part, declared_write) = self.declared_part(address, range.clone());
        if part != range {
            let (from, to) = (part.start - range.start, part.end - range.start);
            label = format!("bytes {from}..{to} of {label}");
        }
        let permission = match declared_write {
            _ if freed => Permission::Freed,
            None | Some(true) if writable => Permission::ReadWrite,
            _ => Permission::ReadOnly,
        };
        let id = allocation.start;
        self.kept.lock().extend(allocation.storage.clone());
        if declared_write.is_none() {
            driver.signal_if_host_memory(address, self.stamp);
        }
        if let Some(running) = &mut driver.streams[self.stream].running {
            running.touched.push(id);
        }
        let region = Region::new(part.start, part.end - part.start, permission);
        Some(Region { id, label: label.into(), written, ..region })
    }
}

impl View<'_> {
    /// The part of a range around an address that is declared alike, and whether as a write.
    fn declared_part(&self, address: u64, mut part: Range<u64>) -> (Range<u64>, Option<bool>) {
        let mut writes = None;
        for (declared, range) in self.uses.iter().map(|declared| (declared, range_of(declared))) {
            for edge in [range.start, range.end] {
                match edge <= address {
                    true => part.start = part.start.max(edge),
                    false => part.end = part.end.min(edge),
                }
            }
            if range.contains(&address) {
                writes = writes.max(Some(declared.writes));
            }
        }
        (part, writes)
    }
}

impl Driver {
    /// Whether a context's kernels may write an allocation, if they may touch it at all.
    fn access(&self, context: Id<Context>, allocation: &Allocation) -> Option<bool> {
        let Context { device, peers, .. } = &self.contexts[context];
        match &allocation.kind {
            Kind::Mapped(devices) => devices.get(device).copied(),
            _ if allocation.device == *device || allocation.is_host_visible() => Some(true),
            &Kind::Pooled(pool) => {
                self.pools.get(pool).ok()?.peers.contains(device).then_some(true)
            }
            _ => peers.contains(&allocation.device).then_some(true),
        }
    }
}
