//! What a capture touches.
//!
//! Inside a capture each allocation has a history of its own, which orders the capture's streams
//! among themselves. The real history is left alone until a replay.

use super::Scratch;
use super::footprint::{Footprint, Kept};
use crate::memory::{Allocation, AnyResource, Guest, HostUser, Lease, SharedAllocation, Use};
use crate::ordering::{Kind, WHOLE};
use crate::status::GraphStatus;
use crate::stream::{Recorder, Timeline, Tracker};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result, StatusRecord};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) struct Recording {
    graph: HostUser,
    scratch: Scratch,
    may_have_clusters: AtomicBool,
    statuses: Mutex<Vec<StatusRecord>>,
    /// By allocation id, or none once the capture has ended.
    touched: Mutex<Option<FxHashMap<usize, Touched>>>,
}

struct Touched {
    kept: Kept,
    inside: Tracker,
}

impl Touched {
    fn new(allocation: SharedAllocation, guest: Option<Guest>) -> Self {
        let kept = Kept { allocation, initialises: None, guest };
        Self { kept, inside: Tracker::default() }
    }

    /// Whether this capture allocated it, and another has done so since.
    fn has_another_tenant(&self) -> bool {
        let Kept { allocation, initialises, guest } = &self.kept;
        guest.is_none() && *initialises != Some(allocation.tenancy.generation())
    }

    /// Whether `timeline` could overwrite it without a new edge in the graph.
    fn is_behind(&self, timeline: &Timeline) -> bool {
        self.inside.conflicts(&WHOLE, Kind::Write).iter().all(|point| timeline.follows(point))
    }
}

fn refuse(message: &str) -> Error {
    Error::new(ErrorKind::Capture, "capturing", message)
}

impl Recording {
    pub(super) fn new(graph: u64, scratch: Scratch) -> Self {
        Self {
            graph: HostUser(graph),
            scratch,
            may_have_clusters: AtomicBool::new(false),
            statuses: Mutex::default(),
            touched: Mutex::new(Some(FxHashMap::default())),
        }
    }

    pub(super) fn may_have_clusters(&self) -> bool {
        self.may_have_clusters.load(Relaxed)
    }

    fn while_open<T>(
        &self,
        work: impl FnOnce(&mut FxHashMap<usize, Touched>) -> Result<T>,
    ) -> Result<T> {
        let mut touched = self.touched.lock();
        work(touched.as_mut().ok_or_else(|| refuse("this stream's capture has ended"))?)
    }

    pub(super) fn end(&self) -> Footprint {
        let touched = self.touched.lock().take().unwrap_or_default();
        let status = GraphStatus::new(std::mem::take(&mut *self.statuses.lock()));
        let mut footprint = Footprint::new(self.scratch.clone(), status);
        for Touched { kept, inside } in touched.into_values() {
            footprint.add(kept, inside.footprint());
        }
        footprint
    }
}

impl Recorder for Recording {
    fn allocate(&self, timeline: &Timeline, resource: &AnyResource, bytes: usize) -> Result<Lease> {
        let reused = self.while_open(|touched| {
            let adds_no_edge = |block: &Allocation| {
                touched.get(&block.id()).is_none_or(|touched| touched.is_behind(timeline))
            };
            Ok(self.scratch.reuse(resource, bytes, adds_no_edge))
        })?;
        // A resource is the user's code, and may be slow, so it runs without the lock.
        let (lease, generation) = reused.map_or_else(|| self.scratch.grow(resource, bytes), Ok)?;
        self.while_open(|touched| {
            let new = || Touched::new(lease.0.clone(), None);
            touched.entry(lease.0.id()).or_insert_with(new).kept.initialises = Some(generation);
            Ok(())
        })?;
        Ok(lease)
    }

    // The lock also keeps the driver's graph to one thread.
    fn record(
        &self,
        timeline: &Arc<Timeline>,
        uses: Vec<Use<'_>>,
        status: Option<&StatusRecord>,
        enqueue: Box<dyn FnOnce() -> Result<()> + '_>,
    ) -> Result<u64> {
        let allowed = [HostUser::NOBODY, HostUser::RUNTIME, self.graph];
        if !uses.iter().all(|use_| allowed.contains(&use_.allocation().host_user())) {
            return Err(refuse(
                "the host could touch this pinned or managed buffer during a replay; hand it to \
                 this graph with `Capture::adopt`",
            ));
        }
        self.while_open(|touched| {
            for use_ in &uses {
                let entry = touched.entry(use_.allocation().id()).or_insert_with(|| {
                    let allocation = SharedAllocation::from_borrow(use_.region.allocation);
                    Touched::new(allocation.clone(), Some(Guest::new(allocation)))
                });
                if entry.has_another_tenant() {
                    return Err(refuse(
                        "another thread's capture put this buffer in scratch memory that this \
                         graph overwrites; capture them one after the other",
                    ));
                }
            }
            let claims =
                uses.iter().map(|use_| use_.claim(&touched[&use_.allocation().id()].inside));
            let position = timeline.submit(claims, || enqueue().map(|()| true))?;
            self.statuses.lock().extend(status.cloned());
            for use_ in uses.iter().filter(|use_| use_.kind != Kind::Read) {
                if let Some(generation) = use_.allocation().tenancy.expect_write() {
                    let entry = touched.entry(use_.allocation().id());
                    entry.and_modify(|written| written.kept.initialises = Some(generation));
                }
            }
            Ok(position)
        })
    }

    fn initialise(&self, allocation: &Allocation) -> Result<()> {
        self.while_open(|touched| {
            let entry = touched.entry(allocation.id());
            entry.and_modify(|whole| whole.kept.initialises = Some(allocation.tenancy.renew()));
            Ok(())
        })
    }

    fn expect_clusters(&self) {
        self.may_have_clusters.store(true, Relaxed);
    }
}
