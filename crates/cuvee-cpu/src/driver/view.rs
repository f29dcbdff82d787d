//! The memory that a kernel may touch.

use super::kernel::range_of;
use super::{Allocation, Context, Driver, Id, Kind, State, Storage, Stream, lock};
use crate::check::{Bounds, Place, Stamp};
use cuvee_exec::{Permission, Region};
use cuvee_sys::DeclaredUse;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Memory as one launch sees it.
pub struct View<'a> {
    pub stream: Id<Stream>,
    pub stamp: &'a Stamp,
    pub bounds: &'a Bounds,
    pub uses: &'a [DeclaredUse],
    /// Whether its reads of unwritten memory are findings.
    pub is_checked: bool,
    pub kept: Mutex<Vec<Arc<Storage>>>,
    /// Whose memory the first refused address was. Later ones are only probes for the report.
    pub foreign_device: OnceLock<Option<i32>>,
}

// SAFETY: `kept` holds the storage of each region until the launch ends. Registered memory is
// valid until it is unregistered, which waits for the work that has reached it.
unsafe impl cuvee_exec::Memory for View<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        let region = self.find_region(address);
        if region.is_none() {
            self.foreign_device.get_or_init(|| None);
        }
        region
    }
}

impl View<'_> {
    fn find_region(&self, address: u64) -> Option<Region> {
        let driver = &mut *lock();
        let allocation = driver.memory.find(address)?;
        let Some(writable) = driver.access(driver.streams[self.stream].context, allocation) else {
            self.foreign_device.get_or_init(|| Some(allocation.device));
            return None;
        };
        let place = driver.memory.place_in(allocation, address, self.bounds);
        let freed = allocation.state == State::Freed || matches!(place, Place::Freed(_));
        let (mut label, range, written) = match place {
            Place::Slack => return None,
            Place::Freed(range) => (allocation.buffer_label(), range, None),
            Place::Unmarked(range) => (allocation.label(), range, allocation.written.clone()),
            Place::Buffer(range, written) => (allocation.buffer_label(), range, written),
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
        self.kept.lock().extend(allocation.storage.clone());
        if declared_write.is_none() {
            driver.signal_if_host_memory(address, self.stamp);
        }
        if let Some(running) = &mut driver.streams[self.stream].running {
            running.touched.extend(driver.memory.starts_under(part.clone()));
        }
        let region = Region::new(part.start, part.end - part.start, permission);
        let written = written.filter(|_| self.is_checked);
        Some(Region { label: label.into(), written, ..region })
    }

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
            &Kind::Pooled(pool, _) => {
                self.pools.get(pool).ok()?.peers.contains(device).then_some(true)
            }
            _ => peers.contains(&allocation.device).then_some(true),
        }
    }
}
