//! The status records of a graph, and which of its replays wrote them.
//!
//! A graph's addresses are fixed, so all its replays report to the same records. Replays that follow
//! each other on one stream, with nothing to wait for or to use between them, form a [`Series`]: no
//! caller can tell their errors apart. Before the next series starts, the records are emptied. The
//! host does that if it knows that the last one has finished. Otherwise a kernel moves them aside.
//!
//! A graph that is replayed inside another shares its records with that one. So a series belongs to
//! the [`RecordGroup`]s that it writes, and the next series on any of them has to wait its turn.

use super::record::{RECORD_BYTES, RecordWords, empty_records, read_report};
use super::{Check, Failure, StatusRecord};
use crate::memory::{Block, HostUser, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::stream::{Point, Timeline};
use crate::sync::Mutex;
use crate::{Result, Stream};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

#[derive(Clone)]
pub(crate) struct GraphStatus {
    records: Arc<[StatusRecord]>,
    /// At least one.
    groups: Arc<[Arc<RecordGroup>]>,
}

/// Records that the same graphs write.
struct RecordGroup {
    /// Each replay and each move writes this, which puts them in order on any streams.
    turn: SharedAllocation,
    /// The series whose reports the records may hold, and the end of its last replay.
    current: Mutex<Option<(Arc<Series>, Point)>>,
}

pub(super) struct Series {
    records: Arc<[StatusRecord]>,
    /// Those of its groups.
    turns: SmallVec<[SharedAllocation; 1]>,
    /// Whether a further replay could be told from those so far.
    is_closed: AtomicBool,
    state: Mutex<SeriesState>,
}

#[derive(Default)]
struct SeriesState {
    replays: u64,
    /// Where a kernel moves the records to once the last replay has finished.
    moved: Option<SharedAllocation>,
    /// Whether all of that move has been queued.
    is_moved: bool,
    /// Whether the host has looked at the records after the last replay, and emptied them.
    is_over: bool,
    failure: Option<Arc<Failure>>,
}

/// Records that lie side by side, and the memory that they are to be moved to.
pub(crate) struct Move<'a> {
    pub records: &'a [StatusRecord],
    pub to: Use<'a>,
    pub turns: &'a [SharedAllocation],
}

impl GraphStatus {
    /// For a graph that writes `records`, some of which the graphs of `others` write too. None if
    /// it cannot fail.
    pub fn new<'a>(
        records: impl IntoIterator<Item = &'a StatusRecord>,
        others: impl IntoIterator<Item = &'a Self>,
    ) -> Option<Self> {
        let (mut addresses, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let records = records.into_iter().filter(|record| addresses.insert(record.address()));
        let records: Arc<[_]> = records.cloned().collect();
        let groups = others.into_iter().flat_map(|other| &*other.groups);
        let mut groups: Vec<_> = groups.filter(|it| seen.insert(it.turn.id())).cloned().collect();
        (!records.is_empty()).then(|| {
            if groups.is_empty() {
                let turn = SharedAllocation::of(Block::empty(), HostUser::NOBODY);
                turn.provenance.exempt();
                groups.push(Arc::new(RecordGroup { turn, current: Mutex::default() }));
            }
            Self { records, groups: groups.into() }
        })
    }

    pub fn records(&self) -> &[StatusRecord] {
        &self.records
    }

    pub fn turns(&self) -> impl Iterator<Item = &SharedAllocation> {
        self.groups.iter().map(|group| &group.turn)
    }

    pub(super) fn has(&self, series: &Series) -> bool {
        Arc::ptr_eq(&self.records, &series.records)
    }

    /// Counts the replay that is next on `timeline`. The caller has that queue, and has claimed the
    /// turns. It refuses if records have to be moved first.
    #[must_use]
    pub fn begin_replay(&self, timeline: &Arc<Timeline>) -> bool {
        let position = timeline.queued() + 1;
        if self.joins_current_series(timeline) {
            for group in &*self.groups {
                group.current.lock().iter_mut().for_each(|(_, last)| last.position = position);
            }
            return true;
        }
        if !self.groups.iter().all(|group| group.try_vacate()) {
            return false;
        }
        let series = Arc::new(Series {
            records: self.records.clone(),
            turns: self.turns().cloned().collect(),
            is_closed: false.into(),
            state: Mutex::new(SeriesState { replays: 1, ..SeriesState::default() }),
        });
        for group in &*self.groups {
            *group.current.lock() = Some((series.clone(), timeline.at(position)));
        }
        true
    }

    /// A series that is still open is the current one of all its groups.
    fn joins_current_series(&self, timeline: &Timeline) -> bool {
        let Some((series, last)) = &*self.groups[0].current.lock() else { return false };
        let mut state = series.state.lock();
        let joins = self.has(series)
            && !state.is_over
            && !last.is_reached()
            && last.is_on(timeline)
            && !series.is_closed.load(Relaxed)
            && !timeline.backend.ledger.has_wait_point_from(last.position);
        state.replays += u64::from(joins);
        joins
    }

    pub(super) fn check_of_latest_replay(&self) -> Check {
        let series = self.groups[0].series().expect("a replay has begun");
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
        let mut all = self.groups.iter().filter_map(|group| group.series());
        all.try_for_each(|series| series.move_records(stream, &mut queue))
    }
}

impl RecordGroup {
    fn series(&self) -> Option<Arc<Series>> {
        self.current.lock().as_ref().map(|(series, _)| series.clone())
    }

    /// Ends its series if that has finished, and says whether the records are free for another.
    fn try_vacate(&self) -> bool {
        let Some((series, last)) = &*self.current.lock() else { return true };
        let mut state = series.state.lock();
        // After a move that failed halfway, the rest of it is still due.
        if last.is_reached() && state.moved.is_none() {
            series.end(&mut state);
        }
        state.is_over || state.is_moved
    }
}

impl Series {
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    fn move_records(
        &self,
        stream: &Stream,
        mut queue: impl FnMut(Move<'_>) -> Result<()>,
    ) -> Result<()> {
        let bytes = self.records.len() * RECORD_BYTES;
        let fresh = empty_records(stream, bytes)?;
        self.close();
        let mut state = self.state.lock();
        // The host may have emptied the records meanwhile, and from here on it leaves them alone.
        if state.is_over || state.is_moved {
            return Ok(());
        }
        let (moved, mut offset) = (state.moved.get_or_insert(fresh).clone(), 0);
        drop(state);
        for records in self.records.chunk_by(StatusRecord::is_followed_by) {
            let to = moved.first(bytes).part(offset, records.len() * RECORD_BYTES);
            queue(Move { records, to: to.used_as(Kind::Write), turns: &self.turns })?;
            offset += to.bytes;
        }
        self.state.lock().is_moved = true;
        Ok(())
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
