//! Who has touched an allocation, and whether a new access races with them.
//!
//! The verdict comes from clocks, so it is the same whichever of two racing operations runs first.

use super::Stamp;
use cuvee_exec::ByteSet;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// Older records of an allocation are forgotten, which can hide a race but never invent one.
const MOST_RECORDS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Atomic,
}

impl Access {
    pub fn of(writes: bool) -> Self {
        if writes { Self::Write } else { Self::Read }
    }

    pub fn conflicts_with(self, other: Self) -> bool {
        self != other || self == Self::Write
    }

    /// Whether all that conflicts with `earlier` conflicts with this too.
    fn supersedes(self, earlier: Self) -> bool {
        self == earlier || self == Self::Write
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Atomic => "atomically accesses",
        }
    }
}

#[derive(Clone)]
struct Record {
    by: Arc<Stamp>,
    access: Access,
    bytes: ByteSet,
    /// No byte lies outside this.
    hull: Range<u64>,
}

/// An earlier access that nothing orders against a new one.
pub struct Rival {
    pub name: String,
    pub access: Access,
    pub address: u64,
}

#[derive(Clone, Default)]
pub struct History(VecDeque<Record>);

impl History {
    /// Notes an access, unless it races with an earlier one.
    pub fn note(&mut self, by: &Arc<Stamp>, access: Access, bytes: ByteSet) -> Result<(), Rival> {
        let Some(hull) = bytes.bounds() else { return Ok(()) };
        let is_near = |old: &Record| old.hull.start < hull.end && hull.start < old.hull.end;
        for old in self.0.iter().filter(|old| is_near(old) && access.conflicts_with(old.access)) {
            if !old.by.is_ordered_with(by)
                && let Some(address) = old.bytes.first_common(&bytes)
            {
                return Err(Rival { name: old.by.name.clone(), access: old.access, address });
            }
        }
        self.0.retain_mut(|old| {
            if is_near(old) && access.supersedes(old.access) && old.by.precedes(&by.clock) {
                bytes.ranges().for_each(|range| old.bytes.remove(range));
                return !old.bytes.is_empty();
            }
            true
        });
        if self.0.len() == MOST_RECORDS {
            self.0.pop_front();
        }
        self.0.push_back(Record { by: by.clone(), access, bytes, hull });
        Ok(())
    }

    /// The operations that may have put the present value at an address.
    pub fn writers(&self, address: u64) -> impl Iterator<Item = &Arc<Stamp>> {
        let byte = ByteSet::from(address..address + 1);
        let writes = self.0.iter().filter(|record| record.access != Access::Read);
        writes
            .filter(move |record| record.bytes.first_common(&byte).is_some())
            .map(|write| &write.by)
    }
}

pub fn race_report(
    place: &str,
    (a, a_does): (&str, Access),
    (b, b_does): (&str, Access),
) -> String {
    format!(
        "race on {place}: {a} {} it and {b} {} it, and no stream, event or wait orders the two",
        a_does.verb(),
        b_does.verb(),
    )
}
