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

/// An access of more runs than this, such as a gather's, is too costly to subtract from older
/// records. Only the latest few of those are kept.
const SCATTERED_RUNS: usize = 256;
const MOST_SCATTERED: usize = 16;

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
    scattered: bool,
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
        let scattered = bytes.ranges().nth(SCATTERED_RUNS).is_some();
        let all_scattered = self.0.iter().filter(|old| old.scattered).count();
        let mut needs_room = scattered && all_scattered == MOST_SCATTERED;
        self.0.retain_mut(|old| {
            if old.scattered && std::mem::take(&mut needs_room) {
                return false;
            }
            let is_superseded = access.supersedes(old.access) && old.by.precedes(&by.clock);
            if !scattered && is_near(old) && is_superseded {
                bytes.ranges().for_each(|range| old.bytes.remove(range));
                return !old.bytes.is_empty();
            }
            true
        });
        if self.0.len() == MOST_RECORDS {
            self.0.pop_front();
        }
        self.0.push_back(Record { by: by.clone(), access, bytes, hull, scattered });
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
        "race at {place}: {a} {} it and {b} {} it, and no stream, event or wait orders the two",
        a_does.verb(),
        b_does.verb(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Clock;

    fn next(clock: &mut Clock, timeline: usize) -> Arc<Stamp> {
        clock.tick(timeline);
        Arc::new(Stamp { timeline, clock: clock.clone(), name: format!("stream {timeline}") })
    }

    #[test]
    fn endless_gathers_keep_a_short_history_that_still_shows_a_race() {
        let (mut history, mut reader) = (History::default(), Clock::default());
        let mut every_other = ByteSet::default();
        (0..1000).for_each(|index| every_other.insert(8 * index..8 * index + 4));
        for _ in 0..100 {
            assert!(history.note(&next(&mut reader, 1), Access::Read, every_other.clone()).is_ok());
        }
        assert_eq!(history.0.len(), MOST_SCATTERED);
        let writer = next(&mut Clock::default(), 2);
        assert!(history.note(&writer, Access::Write, (4..8).into()).is_ok());
        assert_eq!(history.note(&writer, Access::Write, (4..9).into()).err().unwrap().address, 8);
    }
}
