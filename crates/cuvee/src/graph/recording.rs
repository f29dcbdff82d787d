//! What a capture touches.
//!
//! Inside a capture each allocation has a history of its own, which orders the capture's streams
//! among themselves. The real history is left alone until a replay.

use super::Scratch;
use crate::memory::{AnyResource, HostUser, Lease, Region, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::stream::{Timeline, Tracker};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct Recording {
    graph: HostUser,
    /// None once the capture has ended.
    open: Mutex<Option<Open>>,
}

struct Open {
    scratch: Scratch,
    touched: BTreeMap<usize, Touched>,
}

struct Touched {
    allocation: SharedAllocation,
    inside: Tracker,
    /// The generation that a replay writes, if the allocation holds nothing without one.
    initialises: Option<u64>,
}

impl Open {
    fn touch(&mut self, allocation: SharedAllocation) -> &mut Touched {
        let id = allocation.id();
        self.touched.entry(id).or_insert(Touched {
            allocation,
            inside: Tracker::default(),
            initialises: None,
        })
    }
}

fn refuse(message: &str) -> Error {
    Error::new(ErrorKind::Capture, "capturing", message)
}

impl Recording {
    pub(super) fn new(graph: u64, scratch: Scratch) -> Self {
        Self {
            graph: HostUser(graph),
            open: Mutex::new(Some(Open { scratch, touched: BTreeMap::new() })),
        }
    }

    fn while_open<T>(&self, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        work(self.open.lock().as_mut().ok_or_else(|| refuse("this stream's capture has ended"))?)
    }

    pub fn allocate(&self, resource: &AnyResource, bytes: usize) -> Result<Lease> {
        let lease = self.while_open(|open| Ok(open.scratch.clone()))?.lease(resource, bytes)?;
        self.while_open(|open| {
            open.touch(lease.0.clone()).initialises = Some(lease.0.await_replay());
            Ok(lease)
        })
    }

    /// Adds an operation to the capture. The lock also keeps the driver's graph to one thread.
    pub fn record(
        &self,
        timeline: &Arc<Timeline>,
        uses: Vec<Use<'_>>,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<u64> {
        self.while_open(|open| {
            for use_ in &uses {
                let allocation = use_.allocation();
                if ![HostUser::NOBODY, HostUser::RUNTIME, self.graph]
                    .contains(&allocation.host_user())
                {
                    return Err(refuse(
                        "the host could touch this pinned or managed buffer during a replay; \
                         hand it to this graph with `Capture::adopt`",
                    ));
                }
                let touched = open.touch(use_.region.allocation.clone_arc());
                // Its buffer may be taken for written from here on, but nothing has run.
                if use_.kind != Kind::Read && allocation.is_uninit.load(Relaxed) {
                    touched.initialises.get_or_insert_with(|| allocation.await_replay());
                }
            }
            let claims =
                uses.iter().map(|use_| use_.claim(&open.touched[&use_.allocation().id()].inside));
            timeline.submit(claims, true, enqueue)
        })
    }

    pub(super) fn end(&self) -> Footprint {
        let touched =
            self.open.lock().take().into_iter().flat_map(|open| open.touched.into_values());
        let mut footprint = Footprint::default();
        for Touched { allocation, inside, initialises } in touched {
            let index = footprint.allocations.len();
            footprint
                .uses
                .extend(inside.footprint().into_iter().map(|(range, kind)| (index, range, kind)));
            footprint.allocations.push((allocation, initialises));
        }
        footprint
    }
}

/// All that a graph does to memory, as if it were one operation.
#[derive(Default)]
pub(super) struct Footprint {
    allocations: Vec<(SharedAllocation, Option<u64>)>,
    uses: Vec<(usize, Range<usize>, Kind)>,
}

impl Footprint {
    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> + Clone {
        self.uses.iter().map(|(index, range, kind)| {
            let allocation = self.allocations[*index].0.borrow_arc();
            Region { allocation, offset: range.start, bytes: range.len() }.used_as(*kind)
        })
    }

    pub fn check_inputs(&self) -> Result<()> {
        let mut inputs = self.allocations.iter().filter(|(_, initialises)| initialises.is_none());
        inputs.try_for_each(|(allocation, _)| allocation.check_written())
    }

    pub fn set_outputs_written(&self) {
        for (allocation, initialises) in &self.allocations {
            if let Some(generation) = initialises {
                allocation.set_written(*generation);
            }
        }
    }
}
