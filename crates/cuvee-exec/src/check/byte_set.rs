//! An exact set of addresses.

use std::collections::BTreeMap;
use std::iter::from_fn;
use std::ops::Range;

use super::word_masks;

pub(super) const PAGE_WORDS: usize = 64;
const PAGE_BYTES: u64 = PAGE_WORDS as u64 * 64;
/// A page with more runs than this is smaller as a bitmap.
const MOST_RUNS: usize = 16;

type Page = [u64; PAGE_WORDS];

/// An exact set of addresses: runs, and bitmaps where a kernel's accesses were scattered.
#[derive(Clone, Default)]
pub struct ByteSet {
    /// Start to end. No two touch.
    runs: BTreeMap<u64, u64>,
    /// By page number. None is empty, and they may overlap the runs.
    pages: BTreeMap<u64, Box<Page>>,
}

fn page_runs(number: u64, page: &Page) -> impl Iterator<Item = Range<u64>> {
    let next_bit = move |from: u64, flip: u64| {
        let found = |(word, mask): (u64, u64)| {
            let bits = (page[word as usize] ^ flip) & mask;
            (bits != 0).then(|| word * 64 + u64::from(bits.trailing_zeros()))
        };
        word_masks(from..PAGE_BYTES).find_map(found)
    };
    let mut end = 0;
    from_fn(move || {
        let start = next_bit(end, 0)?;
        end = next_bit(start, u64::MAX).unwrap_or(PAGE_BYTES);
        Some(number * PAGE_BYTES + start..number * PAGE_BYTES + end)
    })
}

/// The words of page `number` that hold part of `range`, each with its mask.
fn within(number: u64, range: &Range<u64>) -> impl Iterator<Item = (u64, u64)> {
    let offset = |address: u64| address.saturating_sub(number * PAGE_BYTES).min(PAGE_BYTES);
    word_masks(offset(range.start)..offset(range.end))
}

fn page_numbers(range: &Range<u64>) -> Range<u64> {
    range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES)
}

impl ByteSet {
    /// Adds addresses.
    pub fn insert(&mut self, mut range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        while let Some((&start, end)) = self.runs.range_mut(..=range.end).next_back()
            && *end >= range.start
        {
            range.end = range.end.max(*end);
            if start <= range.start {
                *end = range.end;
                return;
            }
            self.runs.remove(&start);
        }
        self.runs.insert(range.start, range.end);
    }

    pub(super) fn insert_page(&mut self, number: u64, page: &Page) {
        if page_runs(number, page).nth(MOST_RUNS).is_none() {
            return page_runs(number, page).for_each(|run| self.insert(run));
        }
        let own = self.pages.entry(number).or_insert_with(|| Box::new([0; PAGE_WORDS]));
        own.iter_mut().zip(page).for_each(|(own, other)| *own |= other);
    }

    /// Takes addresses out.
    pub fn remove(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        while let Some((&start, &end)) = self.runs.range(..range.end).next_back()
            && end > range.start
        {
            self.runs.remove(&start);
            self.runs.extend((start < range.start).then_some((start, range.start)));
            self.runs.extend((end > range.end).then_some((range.end, end)));
        }
        let emptied = self.pages.extract_if(page_numbers(&range), |&number, page| {
            within(number, &range).for_each(|(word, mask)| page[word as usize] &= !mask);
            page.iter().all(|&bits| bits == 0)
        });
        emptied.for_each(drop);
    }

    /// Adds all of `other`.
    pub fn union_with(&mut self, other: &Self) {
        other.runs.iter().for_each(|(&start, &end)| self.insert(start..end));
        other.pages.iter().for_each(|(&number, page)| self.insert_page(number, page));
    }

    /// Whether it holds no address.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.pages.is_empty()
    }

    /// The least range that holds it all.
    pub fn bounds(&self) -> Option<Range<u64>> {
        let last_page = self.pages.last_key_value();
        let last_bit = last_page.and_then(|(&number, page)| page_runs(number, page).last());
        let end = self.runs.values().next_back().copied().max(last_bit.map(|run| run.end))?;
        let first_page = self.pages.first_key_value();
        let first_bit = first_page.and_then(|(&number, page)| page_runs(number, page).next());
        let starts = self.runs.keys().copied().take(1).chain(first_bit.map(|run| run.start));
        Some(starts.min()?..end)
    }

    /// The lowest address that is in both sets.
    pub fn first_common(&self, other: &Self) -> Option<u64> {
        let (few, many) =
            if self.runs.len() < other.runs.len() { (self, other) } else { (other, self) };
        let in_runs = few
            .runs
            .iter()
            .find_map(|(&start, &end)| Some(many.runs_in(start..end).next()?.start.max(start)));
        [in_runs, self.pages_against(other), other.pages_against(self)].into_iter().flatten().min()
    }

    fn runs_in(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let before = self.runs.range(..range.start).next_back();
        let before = before.filter(|&(_, &end)| end > range.start);
        before.into_iter().chain(self.runs.range(range)).map(|(&start, &end)| start..end)
    }

    /// The lowest address in one of this set's pages that is anywhere in `other`.
    fn pages_against(&self, other: &Self) -> Option<u64> {
        self.pages.range(page_numbers(&other.bounds()?)).find_map(|(&number, page)| {
            let mut common = other.pages.get(&number).map_or([0; PAGE_WORDS], |page| **page);
            for run in other.runs_in(number * PAGE_BYTES..(number + 1) * PAGE_BYTES) {
                within(number, &run).for_each(|(word, mask)| common[word as usize] |= mask);
            }
            common.iter_mut().zip(&**page).for_each(|(common, own)| *common &= own);
            page_runs(number, &common).next().map(|run| run.start)
        })
    }

    /// Its maximal runs, in order.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> + '_ {
        let mut runs = self.runs.iter().map(|(&start, &end)| start..end).peekable();
        let mut bits =
            self.pages.iter().flat_map(|(&number, page)| page_runs(number, page)).peekable();
        from_fn(move || {
            let start = runs.peek().into_iter().chain(bits.peek()).map(|run| run.start).min()?;
            let mut end = start;
            while let Some(run) = runs
                .next_if(|run| run.start <= end)
                .or_else(|| bits.next_if(|run| run.start <= end))
            {
                end = end.max(run.end);
            }
            Some(start..end)
        })
    }
}

impl From<Range<u64>> for ByteSet {
    fn from(range: Range<u64>) -> Self {
        let mut set = Self::default();
        set.insert(range);
        set
    }
}

impl std::fmt::Debug for ByteSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.ranges()).finish()
    }
}
