//! What a program has said about where its managed memory should be. It is only kept, since memory
//! has one place here.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A `CUmemLocation`'s type and number.
pub type Location = (u32, i32);

/// What holds for a page.
#[derive(Clone, Default)]
pub struct Hints {
    pub read_mostly: bool,
    pub preferred: Option<Location>,
    pub prefetched: Option<Location>,
    /// Devices, and -1 for the host.
    pub accessed_by: BTreeSet<i32>,
}

/// Each entry holds from its address up to the next entry's.
#[derive(Clone, Default)]
pub struct Advice(BTreeMap<u64, Hints>);

fn whole_pages(range: Range<u64>) -> Range<u64> {
    const PAGE: u64 = 4096;
    range.start / PAGE * PAGE..range.end.next_multiple_of(PAGE)
}

impl Advice {
    fn at(&self, address: u64) -> Hints {
        self.0.range(..=address).next_back().map(|(_, hints)| hints.clone()).unwrap_or_default()
    }

    pub fn change(&mut self, range: Range<u64>, change: impl Fn(&mut Hints)) {
        let range = whole_pages(range);
        for edge in [range.start, range.end] {
            self.0.insert(edge, self.at(edge));
        }
        self.0.range_mut(range).for_each(|(_, hints)| change(hints));
    }

    /// What holds for every page of a range.
    pub fn common(&self, range: Range<u64>) -> Hints {
        let range = whole_pages(range);
        self.0.range(range.clone()).fold(self.at(range.start), |all, (_, next)| Hints {
            read_mostly: all.read_mostly && next.read_mostly,
            preferred: all.preferred.filter(|_| all.preferred == next.preferred),
            prefetched: all.prefetched.filter(|_| all.prefetched == next.prefetched),
            accessed_by: &all.accessed_by & &next.accessed_by,
        })
    }
}
