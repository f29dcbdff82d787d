//! The address space that all devices share with the host.

use super::{Allocation, Context, Id, Kind, State, Storage};
use crate::check::{Bounds, History, Place};
use cuvee_exec::Shadow;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

/// How many freed allocations keep their addresses, and how many bytes of addresses in all.
const QUARANTINE: (usize, u64) = (4096, if cfg!(unix) { 16 << 30 } else { 256 << 20 });

#[derive(Default)]
pub struct AddressSpace {
    allocations: BTreeMap<u64, Allocation>,
    pub bounds: Bounds,
    quarantine: VecDeque<Range<u64>>,
    quarantined_bytes: u64,
}

/// The part of a range that lies in one buffer. It keeps that memory mapped.
pub struct Span {
    pub allocation: u64,
    range: Range<u64>,
    written: Option<Arc<Shadow>>,
    _storage: Option<Arc<Storage>>,
}

impl Span {
    fn cut(&self, range: Range<u64>) -> Option<(&Shadow, Range<u64>)> {
        let range = range.start.max(self.range.start)..range.end.min(self.range.end);
        Some((self.written.as_deref()?, range)).filter(|(_, range)| !range.is_empty())
    }

    pub fn mark_written(&self, range: Range<u64>) {
        if let Some((written, range)) = self.cut(range) {
            written.mark(range);
        }
    }

    pub fn first_unwritten(&self, range: Range<u64>) -> Option<u64> {
        self.cut(range).and_then(|(written, range)| written.first_unwritten(range))
    }
}

impl AddressSpace {
    /// The allocation that holds an address, even if it has been freed.
    pub fn find(&self, address: u64) -> Option<&Allocation> {
        self.at_or_below(address).filter(|allocation| allocation.range().contains(&address))
    }

    pub fn find_live(&self, address: u64) -> Option<&Allocation> {
        self.find(address).filter(|allocation| allocation.state != State::Freed)
    }

    fn at_or_below(&self, address: u64) -> Option<&Allocation> {
        self.allocations.range(..=address).next_back().map(|(_, allocation)| allocation)
    }

    /// The last allocation that overlaps a range that is not empty.
    pub fn overlapping(&self, range: Range<u64>) -> Option<&Allocation> {
        self.at_or_below(range.end - 1).filter(|allocation| allocation.range().end > range.start)
    }

    pub fn get_mut(&mut self, start: u64) -> Option<&mut Allocation> {
        self.allocations.get_mut(&start)
    }

    pub fn live(&self) -> impl Iterator<Item = &Allocation> {
        self.allocations.values().filter(|allocation| allocation.state == State::Live)
    }

    /// The allocations that go when a context does.
    pub fn owned_by(&self, context: Id<Context>) -> Vec<u64> {
        let owned = |it: &&Allocation| {
            let kind_has_owner = matches!(
                it.kind,
                Kind::Device
                    | Kind::Pinned
                    | Kind::Registered
                    | Kind::Managed
                    | Kind::External
                    | Kind::Imported { pooled: false }
            );
            kind_has_owner && it.context == context && it.state == State::Live
        };
        self.allocations.values().filter(owned).map(|allocation| allocation.start).collect()
    }

    pub fn insert(&mut self, allocation: Allocation) {
        self.allocations.insert(allocation.start, allocation);
    }

    /// Brings back an allocation that a graph makes anew at each launch.
    pub fn revive(&mut self, allocation: &Allocation) {
        let entry = self.allocations.entry(allocation.start).or_insert_with(|| allocation.clone());
        entry.state = State::Live;
    }

    /// Ends an allocation's life.
    pub fn discard(&mut self, start: u64) {
        let Some(allocation) = self.allocations.get_mut(&start) else { return };
        let range = allocation.range();
        self.bounds.forget(range.clone());
        let is_private = |storage: &&Arc<Storage>| !storage.is_shared();
        let Some(storage) = allocation.storage.as_ref().filter(is_private) else {
            self.allocations.remove(&start);
            return;
        };
        storage.discard_contents();
        (allocation.state, allocation.written) = (State::Freed, None);
        allocation.history = History::default();
        self.quarantined_bytes += range.end - range.start;
        self.quarantine.push_back(range);
        while (self.quarantine.len() > QUARANTINE.0 || self.quarantined_bytes > QUARANTINE.1)
            && let Some(oldest) = self.quarantine.pop_front()
        {
            self.quarantined_bytes -= oldest.end - oldest.start;
            if self.find(oldest.start).is_some_and(|it| it.state == State::Freed) {
                self.allocations.remove(&oldest.start);
            }
        }
    }

    pub fn remove(&mut self, start: u64) {
        if let Some(allocation) = self.allocations.remove(&start) {
            self.bounds.forget(allocation.range());
        }
    }

    /// Checks that a range lies in one live buffer, which may run across adjacent mappings.
    pub fn spans(&self, range: Range<u64>, bounds: &Bounds) -> Result<Vec<Span>, String> {
        let (mut spans, mut next) = (Vec::new(), range.start);
        let refusal = |why: &str| {
            format!(
                "{} bytes at {} {why}",
                range.end - range.start,
                self.place(range.start, bounds)
            )
        };
        // Mappings may lie side by side, and so may the buffers in them.
        if let Place::Buffer(buffer, _) = bounds.place(range.start, 0..u64::MAX)
            && buffer.end < range.end
        {
            return Err(refusal("are out of bounds"));
        }
        while next < range.end {
            let continues = |it: &&Allocation| {
                next == range.start || matches!(it.kind, Kind::Mapped(_)) && it.start == next
            };
            let allocation = self.find(next).filter(continues);
            let allocation = allocation.ok_or_else(|| refusal("are out of bounds"))?;
            let (part, written) = match bounds.place(next, allocation.range()) {
                _ if allocation.state == State::Freed => return Err(refusal("have been freed")),
                _ if allocation.kind == Kind::Mapped(BTreeMap::new()) => {
                    return Err(refusal("have not been given access"));
                }
                Place::Freed(_) => return Err(refusal("have been freed")),
                Place::Slack => return Err(refusal("are out of bounds")),
                Place::Unmarked(part) => (part, allocation.written.clone()),
                Place::Buffer(part, written) => (part, written),
            };
            next = part.end;
            let _storage = allocation.storage.clone();
            spans.push(Span { allocation: allocation.start, range: part, written, _storage });
        }
        Ok(spans)
    }

    /// Marks what a kernel wrote without marking it itself.
    pub fn mark_written(&self, ranges: impl Iterator<Item = Range<u64>>, bounds: &Bounds) {
        for range in ranges {
            let spans = self.spans(range.clone(), bounds).unwrap_or_default();
            spans.iter().for_each(|span| span.mark_written(range.clone()));
        }
    }

    /// The place of an address in an allocation. A buffer may run on into the mappings beside it.
    pub fn place_in(&self, allocation: &Allocation, address: u64, bounds: &Bounds) -> Place {
        match (&allocation.kind, bounds.place(address, 0..u64::MAX)) {
            (Kind::Mapped(_), buffer @ Place::Buffer(..)) => buffer,
            _ => bounds.place(address, allocation.range()),
        }
    }

    /// The starts of the allocations that overlap a range.
    pub fn starts_under(&self, range: Range<u64>) -> impl Iterator<Item = u64> {
        let below = self.allocations.range(..range.end).rev();
        below.take_while(move |(_, it)| it.range().end > range.start).map(|(&start, _)| start)
    }

    /// An address, in the words of reports.
    pub fn describe(&self, address: u64) -> String {
        self.place(address, &self.bounds)
    }

    fn place(&self, address: u64, bounds: &Bounds) -> String {
        let Some(allocation) = self.find(address) else { return format!("{address:#x}") };
        let (Range { start, end }, label) = match self.place_in(allocation, address, bounds) {
            Place::Buffer(buffer, _) => (buffer, allocation.buffer_label()),
            _ => (allocation.range(), allocation.label()),
        };
        format!("offset {} in {label} ({} bytes at {start:#x})", address - start, end - start)
    }
}
