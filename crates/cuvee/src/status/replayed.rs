//! The status records of a graph, and which of its replays wrote them.
//!
//! A graph's addresses are fixed, so all its replays report to the same records. Replays that follow
//! each other on one stream, with nothing to wait for or to use between them, form a [`Series`]: no
//! caller can tell their errors apart. Before the next series starts, the records are emptied. The
//! host does that if it knows that the last one has finished. Otherwise a kernel moves them aside.

use super::record::{RECORD_BYTES, RecordWords, empty_records, read_report};
use super::{Check, Failure, StatusRecord};
use crate::memory::{Block, HostUser, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::stream::{Point, Timeline};
use crate::sync::Mutex;
use crate::{Result, Stream};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

pub(crate) struct GraphStatus {
    records: Arc<[StatusRecord]>,
    /// Each replay and each move writes this, which puts them in order on any streams.
    turn: SharedAllocation,
    /// The series whose reports the records may hold, and the end of its last replay.
    current: Mutex<Option<(Arc<Series>, Point)>>,
}

pub(super) struct Series {
    records: Arc<[StatusRecord]>,
    /// Whether a further replay could be told from those so far.
    is_closed: AtomicBool,
    state: Mutex<SeriesState>,
}

#[derive(Default)]
struct SeriesState {
    replays: u64,
    /// Where a kernel moves the records to once the last replay has finished.
    moved: Option<SharedAllocation>,
    /// Whether the host has looked at the records after the last replay, and emptied them.
    is_over: bool,
    failure: Option<Arc<Failure>>,
}

/// Records that lie side by side, and the memory that they are to be moved to.
pub(crate) struct Move<'a> {
    pub records: &'a [StatusRecord],
    pub to: Use<'a>,
    pub turn: Use<'a>,
}

impl GraphStatus {
    /// None for a graph that cannot fail.
    pub fn new(records: Vec<StatusRecord>) -> Option<Self> {
        (!records.is_empty()).then(|| {
            let turn = SharedAllocation::of(Block::empty(), HostUser::NOBODY);
            turn.provenance.exempt();
            Self { records: records.into(), turn, current: Mutex::default() }
        })
    }

    pub fn turn(&self) -> &SharedAllocation {
        &self.turn
    }

    pub(super) fn has(&self, series: &Series) -> bool {
        Arc::ptr_eq(&self.records, &series.records)
    }

    /// Counts the replay that is next on `timeline`, whose queue the caller has. It refuses if the
    /// records have to be moved first.
    #[must_use]
    pub fn begin_replay(&self, timeline: &Arc<Timeline>) -> bool {
        let position = timeline.queued() + 1;
        let mut current = self.current.lock();
        if let Some((series, last)) = &mut *current {
            let mut state = series.state.lock();
            // After a move that failed halfway, the rest of it is still due.
            if state.is_over || last.is_reached() && state.moved.is_none() {
                series.end(&mut state);
            } else {
                let joins = last.is_on(timeline)
                    && !series.is_closed.load(Relaxed)
                    && !timeline.backend.ledger.has_wait_point_from(last.position);
                if joins {
                    (state.replays, last.position) = (state.replays + 1, position);
                }
                return joins;
            }
        }
        let state = Mutex::new(SeriesState { replays: 1, ..SeriesState::default() });
        let series = Series { records: self.records.clone(), is_closed: false.into(), state };
        *current = Some((Arc::new(series), timeline.at(position)));
        true
    }

    pub(super) fn check_of_latest_replay(&self) -> Check {
        let series = self.current.lock().as_ref().expect("a replay has begun").0.clone();
        let replay = series.state.lock().replays;
        Check::Replay(series, replay)
    }

    /// Ends the current series with kernels that `queue` puts on `stream`. Each copies the
    /// records that have no copy yet, with `CLAIMED` for an empty one's code, and then empties them.
    pub fn move_records(
        &self,
        stream: &Stream,
        mut queue: impl FnMut(Move<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some((series, _)) = self.current.lock().clone() else { return Ok(()) };
        let bytes = self.records.len() * RECORD_BYTES;
        let fresh = empty_records(stream, bytes)?;
        let mut state = series.state.lock();
        // The host may have emptied the records meanwhile, and from here on it leaves them alone.
        let moved = (!state.is_over).then(|| state.moved.get_or_insert(fresh).clone());
        drop(state);
        series.close();
        if let Some(moved) = moved {
            let (turn, mut offset) = (self.turn.first(1).overwritten(), 0);
            for records in self.records.chunk_by(StatusRecord::is_followed_by) {
                let to = moved.first(bytes).part(offset, records.len() * RECORD_BYTES);
                queue(Move { records, to: to.used_as(Kind::Write), turn })?;
                offset += to.bytes;
            }
        }
        *self.current.lock() = None;
        Ok(())
    }
}

impl Series {
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    /// The failure of the series, as far as it is known once this replay has finished.
    pub fn failure_after(&self, replay: u64) -> Option<Arc<Failure>> {
        let mut state = self.state.lock();
        if replay == state.replays && state.moved.is_none() {
            self.end(&mut state);
        } else if !state.is_over {
            self.look(&mut state);
        }
        state.failure.clone()
    }

    /// Takes the reports of a series that has finished.
    fn end(&self, state: &mut SeriesState) {
        if !std::mem::replace(&mut state.is_over, true) {
            self.look(state);
            if state.failure.is_some() {
                self.records.iter().for_each(|record| record.words()[0].store(0, Relaxed));
            }
        }
    }

    fn look(&self, state: &mut SeriesState) {
        let report_of = |(index, record): (usize, &StatusRecord)| {
            // The copy is made before the record is emptied for a later series, so it is read last.
            let in_place = read_report(record.words());
            let copy = state.moved.as_ref().map(|moved| {
                // SAFETY: the memory has a record for each of the graph's, which is used atomically.
                unsafe { &*moved.first(0).host_pointer().cast::<RecordWords>().add(index) }
            });
            let copy = copy.filter(|copy| copy[0].load(Acquire) != 0);
            copy.map_or(in_place, read_report).map(|report| record.error_for(report))
        };
        if state.failure.is_none()
            && let Some(error) = self.records.iter().enumerate().find_map(report_of)
        {
            state.failure = Some(Arc::new(Failure::new(error)));
            self.close();
        }
    }
}
