//! Collects the bytes that a launch touches.
//!
//! Each host thread keeps its long runs to itself. Scattered accesses go to one bitmap that all
//! share, so the cost in memory does not grow with the number of threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{ByteSet, Shadow};
use crate::{Footprint, Region};

const LONG_RUN: u64 = 4096;
/// A small launch keeps this many short runs, and so never pays for a bitmap.
const SHORT_RUNS: u32 = 64;

type Bitmap = Arc<OnceLock<Shadow>>;

/// One host thread's accesses of one kind to one region.
pub(super) struct Recorder {
    latest: Range<u64>,
    earlier: ByteSet,
    short_runs: u32,
    bounds: Range<u64>,
    bitmap: Bitmap,
}

impl Recorder {
    #[inline]
    pub fn note(&mut self, range: Range<u64>) {
        if range.start <= self.latest.end && range.end >= self.latest.start {
            self.latest = self.latest.start.min(range.start)..self.latest.end.max(range.end);
        } else {
            self.restart(range);
        }
    }

    fn restart(&mut self, range: Range<u64>) {
        let run = std::mem::replace(&mut self.latest, range);
        let short = run.end - run.start < LONG_RUN;
        if short && self.short_runs == SHORT_RUNS {
            self.bitmap.get_or_init(|| Shadow::new(self.bounds.clone())).mark(run);
        } else {
            self.short_runs += u32::from(short);
            self.earlier.insert(run);
        }
    }
}

struct Entry {
    region: Region,
    sets: [ByteSet; 3],
    bitmaps: [Bitmap; 3],
    written: Arc<AtomicBool>,
}

/// The accesses of all host threads, by the start of the region, and then by [`Use`](super::Use).
#[derive(Default)]
pub(crate) struct Ledger(Mutex<BTreeMap<u64, Entry>>);

impl Ledger {
    /// Also gives the flag that says whether any host thread has written the region.
    pub(super) fn recorders(&self, region: &Region) -> ([Recorder; 3], Arc<AtomicBool>) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = entries.entry(region.start).or_insert_with(|| Entry {
            region: region.clone(),
            sets: Default::default(),
            bitmaps: Default::default(),
            written: Arc::default(),
        });
        let recorders = entry.bitmaps.clone().map(|bitmap| Recorder {
            latest: 0..0,
            earlier: ByteSet::default(),
            short_runs: 0,
            bounds: region.range(),
            bitmap,
        });
        (recorders, entry.written.clone())
    }

    pub(super) fn hand_in(&self, region: &Region, recorders: [Recorder; 3]) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let sets = entries.get_mut(&region.start).into_iter().flat_map(|entry| &mut entry.sets);
        for (set, recorder) in sets.zip(recorders) {
            set.union_with(&recorder.earlier);
            set.insert(recorder.latest);
        }
    }

    pub fn into_footprints(self) -> Vec<Footprint> {
        let entries = self.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_values();
        let footprint = |Entry { region, mut sets, bitmaps, .. }| {
            for (set, bitmap) in sets.iter_mut().zip(&bitmaps) {
                bitmap.get().inspect(|bitmap| bitmap.add_to(set));
            }
            let touched = !sets.iter().all(ByteSet::is_empty);
            let [read, written, atomic] = sets;
            touched.then_some(Footprint { region, read, written, atomic })
        };
        entries.filter_map(footprint).collect()
    }
}
