//! Checks accesses to global memory against the regions that the caller reports.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::recorder::Recorder;
use super::{Ledger, Shadow};
use crate::lanes::lanes;
use crate::{FaultKind, Heap, Memory, Permission, Region, limits};

/// What an access does.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub reads: bool,
    pub writes: bool,
    pub atomic: bool,
}

/// An address at which an access fails. Cheap to make: a warp's access is retried lane by lane.
#[derive(Clone, Copy)]
pub(crate) struct Miss(pub FaultKind, pub u64);

/// Whether an access could be part of a race.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Watch {
    /// The region is read-only.
    No,
    /// Only if the launch goes on to write the region.
    Perhaps,
    Yes,
}

struct Known {
    range: Range<u64>,
    region: Region,
    recorders: Option<[Recorder; 3]>,
    /// Whether the launch has written it. Memory that the executor owns counts as written.
    written: Arc<AtomicBool>,
    /// For the heap: the bytes that are allocated.
    allocated: Option<Arc<Shadow>>,
}

impl Known {
    #[inline(always)]
    fn permit(&self, address: u64, usage: Use) -> Result<Watch, Miss> {
        match self.region.permission {
            Permission::Freed => Err(Miss(FaultKind::UseAfterFree, address)),
            Permission::ReadOnly if usage.writes => Err(Miss(FaultKind::ReadOnlyStore, address)),
            Permission::ReadOnly => Ok(Watch::No),
            _ if self.written.load(Relaxed) => Ok(Watch::Yes),
            _ if usage.writes => {
                self.written.store(true, Relaxed);
                Ok(Watch::Yes)
            }
            _ => Ok(Watch::Perhaps),
        }
    }

    #[inline(always)]
    fn recorder(&mut self, usage: Use) -> Option<&mut Recorder> {
        Some(&mut self.recorders.as_mut()?[if usage.atomic { 2 } else { usage.writes.into() }])
    }

    #[inline(always)]
    fn touch(&mut self, range: Range<u64>, usage: Use) -> Result<Watch, Miss> {
        let watch = self.permit(range.start, usage)?;
        if self.allocated.is_some() || self.region.written.is_some() {
            self.consult_shadows(range.clone(), usage)?;
        }
        if let Some(recorder) = self.recorder(usage) {
            recorder.note(range);
        }
        Ok(watch)
    }

    fn consult_shadows(&self, range: Range<u64>, usage: Use) -> Result<(), Miss> {
        let gap = |shadow: &Option<Arc<Shadow>>| shadow.as_ref()?.first_unwritten(range.clone());
        if let Some(address) = gap(&self.allocated) {
            return Err(Miss(FaultKind::OutOfBounds, address));
        }
        if usage.reads
            && let Some(address) = gap(&self.region.written)
        {
            return Err(Miss(FaultKind::UnwrittenRead, address));
        }
        if usage.writes
            && let Some(written) = &self.region.written
        {
            written.mark(range);
        }
        Ok(())
    }
}

/// One host thread's cache of the regions. Dropping it hands its accesses to the ledger.
pub(crate) struct Regions<'a> {
    memory: &'a dyn Memory,
    ledger: Option<&'a Ledger>,
    heap: Option<(&'a Heap, bool)>,
    known: Vec<Known>,
    by_start: BTreeMap<u64, usize>,
    /// The region that each instruction used last, by a hash of the instruction.
    hints: [u32; 256],
    early_reads: u32,
}

impl<'a> Regions<'a> {
    /// `heap` comes with whether to check it for unwritten reads.
    pub fn new(
        memory: &'a dyn Memory,
        ledger: Option<&'a Ledger>,
        heap: Option<(&'a Heap, bool)>,
    ) -> Self {
        Self {
            memory,
            ledger,
            heap,
            known: Vec::new(),
            by_start: BTreeMap::new(),
            hints: [0; 256],
            early_reads: 0,
        }
    }

    /// Adds memory that the executor owns, and leaves out of the footprints.
    pub fn add_private(&mut self, region: Region, allocated: Option<Arc<Shadow>>) -> usize {
        self.by_start.insert(region.start, self.known.len());
        let written = Arc::new(true.into());
        self.known.push(Known {
            range: region.range(),
            region,
            recorders: None,
            written,
            allocated,
        });
        self.known.len() - 1
    }

    /// Whether to check an access for races.
    #[inline(always)]
    pub fn settle(&mut self, watch: Watch) -> bool {
        let early = watch == Watch::Perhaps && self.early_reads < limits::EARLY_READS;
        self.early_reads += u32::from(early);
        early || watch == Watch::Yes
    }

    fn cached(&self, address: u64) -> Option<usize> {
        let before = self.by_start.range(..=address).next_back().map(|(_, &index)| index);
        before.filter(|&index| address < self.known[index].range.end)
    }

    /// Says where an address lies that has been accessed.
    pub fn describe(&self, address: u64) -> String {
        let known = self.cached(address).map(|index| &self.known[index]);
        known.map_or_else(String::new, |known| {
            relative_place(address, known.range.clone(), &known.region.label)
        })
    }

    fn search(&mut self, address: u64) -> Option<usize> {
        if let Some(index) = self.cached(address) {
            return Some(index);
        }
        let on_heap = self.heap.and_then(|(heap, unwritten)| heap.region(address, unwritten));
        if let Some((region, allocated)) = on_heap {
            return Some(self.add_private(region, Some(allocated)));
        }
        let region =
            self.memory.region(address).filter(|found| found.range().contains(&address))?;
        let recorders = self.ledger.map(|ledger| ledger.recorders(&region));
        let index = self.add_private(region, None);
        if let Some((recorders, written)) = recorders {
            (self.known[index].recorders, self.known[index].written) = (Some(recorders), written);
        }
        Some(index)
    }

    #[inline(always)]
    fn hinted(&mut self, site: u16, range: &Range<u64>) -> Option<&mut Known> {
        let known = self.known.get_mut(self.hints[usize::from(site as u8)] as usize)?;
        (known.range.start <= range.start && range.end <= known.range.end).then_some(known)
    }

    /// Checks and records an access, which may span adjacent regions. `site` names the instruction.
    #[inline(always)]
    pub fn touch(&mut self, site: u16, range: Range<u64>, usage: Use) -> Result<Watch, Miss> {
        match self.hinted(site, &range) {
            Some(known) => known.touch(range, usage),
            None => self.touch_elsewhere(site, range, usage),
        }
    }

    /// The same for `bytes` at each of the `addresses` in `mask`, all of which lie in `hull`.
    pub fn touch_scattered(
        &mut self,
        site: u16,
        hull: Range<u64>,
        (addresses, mask, bytes): (&[u64; 32], u32, u64),
        usage: Use,
    ) -> Result<Watch, Miss> {
        if let Some(known) = self
            .hinted(site, &hull)
            .filter(|known| known.allocated.is_none() && known.region.written.is_none())
        {
            let watch = known.permit(hull.start, usage)?;
            if let Some(recorder) = known.recorder(usage) {
                lanes(mask)
                    .for_each(|lane| recorder.note(addresses[lane]..addresses[lane] + bytes));
            }
            return Ok(watch);
        }
        if hull.end == u64::MAX {
            return Err(Miss(FaultKind::OutOfBounds, hull.start));
        }
        lanes(mask).try_fold(Watch::No, |most, lane| {
            Ok(most.max(self.touch(site, addresses[lane]..addresses[lane] + bytes, usage)?))
        })
    }

    fn touch_elsewhere(
        &mut self,
        site: u16,
        mut range: Range<u64>,
        usage: Use,
    ) -> Result<Watch, Miss> {
        let mut most = Watch::No;
        loop {
            let index =
                self.search(range.start).ok_or(Miss(FaultKind::OutOfBounds, range.start))?;
            self.hints[usize::from(site as u8)] = index as u32;
            let known = &mut self.known[index];
            let end = range.end.min(known.range.end);
            most = most.max(known.touch(range.start..end, usage)?);
            if end == range.end {
                return Ok(most);
            }
            range.start = end;
        }
    }

    /// Says where a miss lies, in relation to the nearest region.
    pub fn explain(&mut self, Miss(kind, address): Miss) -> (FaultKind, String) {
        if let Some(found) = self.heap.and_then(|(heap, _)| heap.explain(kind, address)) {
            return found;
        }
        // Steps that grow by an eighth find any region that is not tiny beside its distance.
        let distances = std::iter::successors(Some(0), |step: &u64| Some(step + step / 8 + 1));
        let probes = distances.take_while(|&distance| distance < 1 << 24);
        let mut probes =
            probes.flat_map(|by| [address.saturating_sub(by), address.saturating_add(by)]);
        let place = match probes.find_map(|probe| self.search(probe)) {
            Some(index) => {
                let Known { range, region, .. } = &self.known[index];
                relative_place(address, range.clone(), &region.label)
            }
            None if address < 1 << 16 => "at or near a null pointer".to_owned(),
            None => "not near any allocation".to_owned(),
        };
        (kind, place)
    }
}

/// Describes `address` in relation to the object at `range`.
pub(crate) fn relative_place(address: u64, range: Range<u64>, name: &str) -> String {
    let whole = format!("{name} ({} bytes at {:#x})", range.end - range.start, range.start);
    if address < range.start {
        format!("{} bytes before the start of {whole}", range.start - address)
    } else if address >= range.end {
        format!("{} bytes past the end of {whole}", address - range.end)
    } else {
        format!("at offset {} in {whole}", address - range.start)
    }
}

impl Drop for Regions<'_> {
    fn drop(&mut self) {
        for known in self.known.drain(..) {
            if let Some((ledger, recorders)) = self.ledger.zip(known.recorders) {
                ledger.hand_in(&known.region, recorders);
            }
        }
    }
}
