//! One capture's share of an arena, which its graph then keeps.

use super::arena::{Arena, Placed};
use super::layout::{self, Extents};
use super::pages::MappedPage;
use super::{MOST_PASSED_OVER, Request};
use crate::memory::{Allocation, Lease, SharedAllocation, Use};
use crate::stream::Point;
use crate::sync::Mutex;
use crate::{Result, background, sys};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(in crate::graph) struct Share {
    pub(super) arena: Arc<Arena>,
    id: u64,
    pages: FxHashMap<sys::CUdeviceptr, Arc<MappedPage>>,
    /// The capture's buffers, each with the part of it that no later one lies on.
    buffers: Vec<(SharedAllocation, Extents)>,
    overlapped: Mutex<Overlapped>,
}

/// The ids of other captures' buffers that a replay overwrites, among those below `examined`.
#[derive(Default)]
struct Overlapped {
    ids: Vec<u64>,
    examined: u64,
}

/// What a replay writes in an arena, besides the graph's own results.
pub(in crate::graph) struct Overwritten<'a> {
    arena: &'a Arena,
    others: Vec<SharedAllocation>,
    examined: u64,
}

impl Share {
    pub(super) fn new(arena: Arc<Arena>) -> Self {
        let (id, (pages, buffers, overlapped)) = (arena.new_id(), Default::default());
        Self { arena, id, pages, buffers, overlapped }
    }

    /// A new buffer, its generation, and the captured work that it has to follow.
    pub(super) fn allocate(&mut self, request: &Request<'_>) -> Result<(Lease, u64, Vec<Point>)> {
        let &Request { layout, work_on, adds_no_edge, .. } = request;
        let would_add_edge = |(buffer, _): &&(SharedAllocation, Extents)| {
            buffer.tenancy.is_free() && !adds_no_edge(buffer)
        };
        let avoided = self.buffers.iter().rev().filter(would_add_edge).take(MOST_PASSED_OVER);
        let avoided: Vec<_> = avoided.flat_map(|(_, extents)| extents.clone()).collect();
        let Placed { lease, generation, extents, pages } =
            self.arena.place(self.id, layout, &avoided)?;
        let mut follows = Vec::new();
        self.buffers.retain_mut(|(buffer, left)| {
            if layout::overlap(left, &extents) {
                work_on(buffer).iter().for_each(|point| point.add_to(&mut follows));
                *left = layout::without(left, &extents);
            }
            !left.is_empty()
        });
        self.buffers.push((lease.0.clone(), extents));
        self.pages.extend(pages.into_iter().map(|page| (page.address(), page)));
        Ok((lease, generation, follows))
    }

    /// Whether another capture has put this buffer where this one writes.
    pub fn overwrites(&self, buffer: &Allocation) -> bool {
        self.overwritten().buffers().any(|other| other.id() == buffer.id())
    }

    /// What each replay writes to stand for the whole arena.
    pub fn turn(&self) -> &SharedAllocation {
        &self.arena.turn
    }

    /// Lets go of the capture's buffers, once it has ended.
    pub fn end_capture(&mut self) {
        self.buffers = Vec::new();
    }

    pub fn overwritten(&self) -> Overwritten<'_> {
        let (mut overlapped, state) = (self.overlapped.lock(), self.arena.state.lock());
        // One look at each buffer is enough, since a capture goes around those that exist already.
        let written = state.written_by.get(&self.id).map_or(&[][..], |written| written);
        let arrivals = state.tenants.range(overlapped.examined..);
        let arrivals = arrivals
            .filter(|(_, it)| it.capture != self.id && layout::overlap(&it.extents, written));
        overlapped.ids.extend(arrivals.map(|(&id, _)| id));
        overlapped.ids.retain(|id| state.tenants.contains_key(id));
        overlapped.examined =
            state.tenants.last_key_value().map_or(0, |(id, _)| id + 1).max(overlapped.examined);
        let others = overlapped.ids.iter().map(|id| state.tenants[id].allocation.clone()).collect();
        Overwritten { arena: &self.arena, others, examined: self.arena.next_id() }
    }
}

impl Overwritten<'_> {
    /// The other captures' buffers.
    pub fn buffers(&self) -> impl Iterator<Item = &SharedAllocation> {
        self.others.iter()
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> + Clone {
        let others = self.others.iter().map(|other| other.first(other.bytes()));
        let regions = others.chain([self.arena.turn.first(1)]);
        regions.map(|region| Use { initialises: true, ..region.overwritten() })
    }

    /// Whether another capture may have put a buffer in the way since this was listed.
    pub fn is_stale(&self) -> bool {
        self.arena.next_id() != self.examined
    }

    /// Makes using the other graphs' results an error, until those graphs are replayed.
    pub fn spoil(&self) {
        self.others.iter().for_each(|other| other.tenancy.spoil());
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut state = self.arena.state.lock();
        state.written_by.remove(&self.id);
        self.arena.forget_free_tenants(&mut state);
        drop(state);
        let pages = std::mem::take(&mut self.pages);
        background::defer(self.arena.turn.unfinished_uses(), move || drop(pages));
    }
}
