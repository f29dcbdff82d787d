//! Which bytes of an allocation come from work that may have failed.

use super::failure::{DAWN, now};
use super::outcome::Causes;
use super::{Outcome, Status};
use crate::memory::Use;
use crate::ordering::Kind;
use crate::stream::Timeline;
use crate::sync::BriefMutex;
use crate::{Device, Result};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// How many failed shared writes of one range are remembered.
const MOST_FAILED_WRITERS: usize = 64;

#[derive(Default)]
pub(crate) struct Provenance {
    /// Whether `writers` has any. Work that conflicts over the memory sees each change in order.
    is_suspect: AtomicBool,
    is_exempt: AtomicBool,
    writers: BriefMutex<Vec<(Range<usize>, Arc<Outcome>)>>,
}

impl Provenance {
    #[inline]
    pub fn is_suspect(&self) -> bool {
        self.is_suspect.load(Relaxed)
    }

    /// For memory that unrelated launches share without passing results through it.
    pub fn exempt(&self) {
        self.is_exempt.store(true, Relaxed);
    }

    /// Forgets all of a block's last buffer.
    #[inline]
    pub fn reset(&mut self) {
        (*self.is_suspect.get_mut(), *self.is_exempt.get_mut()) = (false, false);
        self.writers.get_mut().clear();
    }

    /// Adds the outcomes that may spoil a use of `range` at `time`.
    fn list_writers(&self, range: &Range<usize>, time: u64, causes: &mut Causes) {
        let mut writers = self.writers.lock();
        writers.retain(|(written, outcome)| {
            let is_listed = || causes.iter().any(|cause| Arc::ptr_eq(cause, outcome));
            if overlap(written, range) && outcome.may_spoil(time) && !is_listed() {
                causes.push(outcome.clone());
            }
            outcome.may_spoil(DAWN)
        });
        self.is_suspect.store(!writers.is_empty(), Relaxed);
    }

    #[inline]
    fn note_write(&self, range: Range<usize>, kind: Kind, outcome: Option<&Arc<Outcome>>) {
        if !self.is_exempt.load(Relaxed) && (outcome.is_some() || self.is_suspect()) {
            match kind {
                Kind::Write => self.replace_writers(range, outcome),
                _ => self.add_writer(range, outcome),
            }
        }
    }

    /// Notes a use that takes the place of no earlier write. A long run of them stays linear.
    fn add_writer(&self, range: Range<usize>, outcome: Option<&Arc<Outcome>>) {
        let mut writers = self.writers.lock();
        let is_latest_sound = writers.last().is_some_and(|(_, last)| !last.may_spoil(DAWN));
        if is_latest_sound || writers.len() == writers.capacity() {
            // A read returns only the first failure, so a loop that keeps failing needs few of them.
            let mut failed = 0;
            writers.retain(|(written, earlier)| {
                let is_repeat = *written == range && earlier.has_failed();
                failed += usize::from(is_repeat);
                earlier.may_spoil(DAWN) && !(is_repeat && failed > MOST_FAILED_WRITERS)
            });
            let len = writers.len();
            writers.reserve(len);
        }
        let is_new = |outcome: &&Arc<Outcome>| {
            writers.last().is_none_or(|(at, last)| *at != range || !Arc::ptr_eq(last, outcome))
        };
        if let Some(outcome) = outcome.filter(is_new) {
            writers.push((range, outcome.clone()));
        }
        self.is_suspect.store(!writers.is_empty(), Relaxed);
    }

    fn replace_writers(&self, range: Range<usize>, outcome: Option<&Arc<Outcome>>) {
        let mut writers = self.writers.lock();
        // A loop nearly always writes the same range again.
        if let ([(written, earlier)], Some(outcome)) = (&mut writers[..], outcome)
            && *written == range
        {
            if !Arc::ptr_eq(earlier, outcome) {
                *earlier = outcome.clone();
            }
            return;
        }
        let mut far_side = Vec::new();
        writers.retain_mut(|(written, earlier)| {
            // A write has inherited from what it overlaps, if it depends on that at all.
            if overlap(written, &range) {
                if range.end < written.end {
                    far_side.push((range.end..written.end, earlier.clone()));
                }
                written.end = range.start;
            }
            written.start < written.end && earlier.may_spoil(DAWN)
        });
        writers.append(&mut far_side);
        writers.extend(outcome.map(|outcome| (range, outcome.clone())));
        self.is_suspect.store(!writers.is_empty(), Relaxed);
    }

    /// Lets the host use `range`, whose writers have finished, unless one of them failed.
    #[cold]
    pub fn admit_host(&self, range: Range<usize>, kind: Kind) -> Result<()> {
        // Like queued work, a host that has heard of a failure may write over what it left.
        let (time, mut writers) = (if kind == Kind::Read { DAWN } else { now() }, Causes::new());
        self.list_writers(&range, time, &mut writers);
        Outcome::read_all(&writers, time)?;
        self.note_write(range, kind, None);
        Ok(())
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Gives the operation that is being queued an outcome, if it can fail or uses suspect memory, and
/// ties what it writes to that. The caller has the timeline's queue.
#[inline(never)]
pub(crate) fn note_operation<'a>(
    (device, timeline): (&Device, &Timeline),
    uses: impl Iterator<Item = Use<'a>> + Clone,
    status: Option<Status<'_>>,
    is_download: bool,
) {
    let uses = uses.filter(|use_| use_.region.bytes > 0);
    // A download is the host's read, which also gets a failure that a wait has returned.
    let (time, mut causes) = (if is_download { DAWN } else { now() }, Causes::new());
    for use_ in uses.clone() {
        let provenance = &use_.allocation().provenance;
        // A shared write does not wait for the others, so it cannot depend on them.
        if provenance.is_suspect() && !use_.overwrites && use_.kind != Kind::SharedWrite {
            provenance.list_writers(&use_.region.range(), time, &mut causes);
        }
    }
    causes.iter().for_each(|cause| cause.note_use_by(status));
    let outcome = (status.is_some() || !causes.is_empty()).then(|| {
        let ledger = &timeline.backend.ledger;
        ledger.enrol_in(device);
        ledger.push(timeline.queued() + 1, time, status.map(Status::check), causes)
    });
    for use_ in uses.filter(|use_| use_.kind != Kind::Read) {
        use_.allocation().provenance.note_write(use_.region.range(), use_.kind, outcome.as_ref());
    }
}
