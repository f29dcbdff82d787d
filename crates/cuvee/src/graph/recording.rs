//! What a capture touches.
//!
//! Inside a capture each allocation has a history of its own, which orders the capture's streams
//! among themselves. The real history is left alone until a replay.

use super::Scratch;
use super::footprint::{Footprint, Kept};
use super::scratch::{Granted, Request, Share};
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
    /// Its use of the scratch's arenas. This is locked after `touched`.
    shares: Mutex<Vec<Share>>,
    /// By allocation id, or none once the capture has ended.
    touched: Mutex<Option<FxHashMap<usize, Touched>>>,
}

struct Touched {
    kept: Kept,
    inside: Tracker,
    is_in_arena: bool,
}

impl Touched {
    fn new(allocation: SharedAllocation, guest: Option<Guest>) -> Self {
        let kept = Kept { allocation, initialises: None, guest };
        Self { kept, inside: Tracker::default(), is_in_arena: false }
    }

    /// Whether this capture allocated it, and another has done so since.
    fn has_another_tenant(&self) -> bool {
        let Kept { allocation, initialises, guest } = &self.kept;
        guest.is_none() && *initialises != Some(allocation.tenancy.generation())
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
            shares: Mutex::default(),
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

    /// Whether another capture put this buffer on pages that this one writes.
    fn overwrites(&self, Kept { allocation, guest, .. }: &Kept) -> bool {
        guest.is_some()
            && !allocation.tenancy.is_ordinary()
            && self.shares.lock().iter().any(|share| share.overwrites(allocation))
    }

    pub(super) fn end(&self) -> Footprint {
        let touched = self.touched.lock().take().unwrap_or_default();
        let status = GraphStatus::new(std::mem::take(&mut *self.statuses.lock()));
        let mut shares = std::mem::take(&mut *self.shares.lock());
        shares.iter_mut().for_each(Share::end_capture);
        let mut footprint = Footprint::new(self.scratch.clone(), shares, status);
        for Touched { kept, inside, is_in_arena } in touched.into_values() {
            // A replay's use of an arena stands for all its temporaries there.
            if !(is_in_arena && kept.allocation.tenancy.is_free()) {
                footprint.add(kept, inside.footprint());
            }
        }
        footprint
    }
}

impl Recorder for Recording {
    fn allocate(
        &self,
        timeline: &Timeline,
        resource: &AnyResource,
        bytes: usize,
        align: usize,
    ) -> Result<Lease> {
        self.while_open(|touched| {
            let work_on = &|buffer: &Allocation| {
                let touched = touched.get(&buffer.id());
                touched.map(|it| it.inside.conflicts(&WHOLE, Kind::Write)).unwrap_or_default()
            };
            let request = Request { resource, layout: (bytes, align), timeline, work_on };
            let Granted { lease, generation, follows } =
                self.scratch.allocate(&request, &mut self.shares.lock())?;
            let new = || Touched::new(lease.0.clone(), None);
            let entry = touched.entry(lease.0.id()).or_insert_with(new);
            (entry.kept.initialises, entry.is_in_arena) = (Some(generation), follows.is_some());
            entry.inside.inherit(&follows.unwrap_or_default());
            Ok(lease)
        })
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
                if entry.has_another_tenant() || self.overwrites(&entry.kept) {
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
