//! What all host threads of a launch share in order to find races in global memory.
//!
//! The [`Line`]s are kept in a cache of bounded size. Forgetting an access can hide a race, but
//! cannot invent one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::{LINE_BYTES, Line, Ordering, Record};
use crate::limits;

pub(crate) const PAGE_BYTES: u64 = 4096;
const SETS: usize = 128;
const PAGES_IN_A_SET: usize = limits::RACE_WINDOW_BYTES / PAGE_BYTES as usize / SETS;
/// Scattered accesses take a record each. A set that outgrows its share of the memory starts afresh.
const RECORDS_IN_A_SET: usize = limits::RACE_RECORD_BYTES / size_of::<Record>() / SETS;
/// Clusters that are this far apart share a record of what they have published.
const MOST_PUBLISHERS: u64 = 1 << 20;

type Page = [Line; (PAGE_BYTES / LINE_BYTES) as usize];

/// The most pages that are kept for the next launch, which spares it the system's page faults.
const MOST_SPARE_PAGES: usize = 2048;

#[allow(clippy::vec_box, reason = "the boxes are what is kept")]
fn spare_pages() -> MutexGuard<'static, Vec<Box<Page>>> {
    static SPARE: Mutex<Vec<Box<Page>>> = Mutex::new(Vec::new());
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The pages whose numbers are equal modulo [`SETS`]. The oldest gives way to a new one.
#[derive(Default)]
pub(crate) struct PageSet {
    numbers: Vec<u64>,
    #[allow(clippy::vec_box, reason = "pages are large, and growing the list would move them")]
    pages: Vec<Box<Page>>,
    latest: usize,
    oldest: usize,
    /// The records that its lines have grown by.
    capacity: usize,
}

impl PageSet {
    /// [`Line::add`], for the line that holds `address`.
    #[inline(always)]
    pub fn add(
        &mut self,
        address: u64,
        access: Record,
        unchanged: impl Fn() -> u128,
        ordering: &Ordering<'_>,
    ) -> Option<Record> {
        if self.capacity > RECORDS_IN_A_SET {
            *self = Self::default();
        }
        let line = self.line(address);
        let before = line.capacity();
        let race = line.add(access, unchanged, ordering);
        self.capacity += line.capacity() - before;
        race
    }

    #[inline]
    fn line(&mut self, address: u64) -> &mut Line {
        let number = address / PAGE_BYTES;
        if self.numbers.get(self.latest) != Some(&number) {
            let found = self.numbers.iter().position(|&known| known == number);
            self.latest = found.unwrap_or_else(|| self.admit(number));
        }
        &mut self.pages[self.latest][(address % PAGE_BYTES / LINE_BYTES) as usize]
    }

    fn admit(&mut self, number: u64) -> usize {
        if self.pages.len() < PAGES_IN_A_SET {
            self.numbers.push(number);
            let mut page = spare_pages().pop().unwrap_or_default();
            page.iter_mut().for_each(Line::clear);
            self.pages.push(page);
            return self.pages.len() - 1;
        }
        let index = self.oldest;
        self.oldest = (index + 1) % PAGES_IN_A_SET;
        self.numbers[index] = number;
        self.pages[index].iter_mut().for_each(Line::clear);
        index
    }
}

impl Drop for PageSet {
    fn drop(&mut self) {
        // Lines that have grown would hold on to much more.
        if self.capacity == 0 && !self.pages.is_empty() {
            let mut spare = spare_pages();
            self.pages.truncate(MOST_SPARE_PAGES - spare.len());
            spare.append(&mut self.pages);
        }
    }
}

pub(crate) struct GlobalRaces {
    sets: Box<[Mutex<PageSet>]>,
    clusters: u64,
    /// For each cluster, the times before which its reads and its writes are visible. All flags count
    /// as one.
    published: OnceLock<Box<[[AtomicU32; 2]]>>,
}

impl GlobalRaces {
    pub fn new(clusters: u64) -> Self {
        let sets = (0..SETS).map(|_| Mutex::default()).collect();
        Self { sets, clusters: clusters.min(MOST_PUBLISHERS), published: OnceLock::new() }
    }

    /// Locks the set that holds the page of `address`.
    #[inline]
    pub fn lock(&self, address: u64) -> MutexGuard<'_, PageSet> {
        let set = &self.sets[(address / PAGE_BYTES) as usize % SETS];
        set.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn times_of(&self, cluster: u64) -> &[AtomicU32; 2] {
        let all = || (0..self.clusters).map(|_| Default::default()).collect();
        &self.published.get_or_init(all)[(cluster % MOST_PUBLISHERS) as usize]
    }

    /// Makes what `cluster` did before `time` visible to the clusters that poll.
    pub fn publish(&self, cluster: u64, time: u32) {
        self.times_of(cluster).iter().for_each(|limit| _ = limit.fetch_max(time, SeqCst));
    }

    /// The same for its reads alone. A read that has its value needs no fence: no later write can
    /// change it. Thrust's in-place algorithms count on that.
    pub fn publish_reads(&self, cluster: u64, time: u32) {
        self.times_of(cluster)[0].fetch_max(time, SeqCst);
    }

    pub fn is_published(&self, access: &Record) -> bool {
        let time = self.times_of(access.cluster.into())[usize::from(access.writes)].load(SeqCst);
        access.time < time || time == u32::MAX
    }
}
