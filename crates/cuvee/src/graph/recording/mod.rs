//! What a capture touches.
//!
//! Inside a capture each allocation has a history of its own, which orders the capture's streams
//! among themselves. The real history is left alone until a replay.
//!
//! The body of a branch or a loop is a scope with histories of its own again. When it ends, all that
//! they hold becomes one operation of the scope around it, as a whole graph's does for a replay.

mod child;
mod histories;

use super::Scratch;
use super::editable::{Editable, LaunchUses, not_one_launch};
use super::footprint::{Children, Footprint, Kept};
use super::scratch::{Granted, Request, Share};
use crate::memory::{Allocation, AnyResource, HostUser, Lease, ReuseGuard, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::stream::{Point, Recorder, Timeline};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result, StatusRecord};
use histories::Histories;
use rustc_hash::FxHashMap;
use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use triomphe::ArcBorrow;

/// An event after each operation gives a graph exactly the edges that it needs, but costs more than
/// the launch. So a capture that has only one stream stops them after this many.
const ALWAYS_MARKED: u64 = 100;

pub(super) struct Recording {
    graph: HostUser,
    scratch: Scratch,
    may_have_clusters: AtomicBool,
    has_conditionals: AtomicBool,
    /// Whether the driver has freed a body. It does that when a body's capture fails, although the node
    /// still points to it, and then crashes when it frees any graph around that.
    pub(super) has_lost_body: AtomicBool,
    /// Whether a launch has had options since the last editable one began.
    has_seen_options: AtomicBool,
    /// Its use of the scratch's arenas. This is locked after `open`.
    shares: Mutex<Vec<Share>>,
    /// None once the capture has ended.
    open: Mutex<Option<Open>>,
}

#[derive(Default)]
struct Open {
    /// By allocation id.
    touched: FxHashMap<usize, Touched>,
    /// The capture itself, and then the bodies that are being recorded. Only the last takes work.
    scopes: Vec<Scope>,
    /// The first error that left a body, which is then in the driver's graph for good.
    failure: Option<Error>,
    statuses: Vec<StatusRecord>,
    children: Children,
    editables: Vec<Editable>,
    /// Set while an editable launch is being recorded.
    editing: Option<Editing>,
}

struct Editing {
    /// The id of the one timeline that takes work meanwhile.
    timeline: u64,
    launch: Option<LaunchUses>,
}

#[derive(Default)]
struct Scope {
    /// The ids of its streams' timelines.
    timelines: Vec<u64>,
    histories: Histories,
    /// The ids and generations of the buffers that a body gives their first contents.
    initialised: Vec<(usize, u64)>,
    /// A body's holds on earlier buffers, so that a loop's temporaries cannot take their place.
    holds: Vec<ReuseGuard>,
}

struct Touched {
    kept: Kept,
    is_in_arena: bool,
    /// Whether it has its contents from a body that has ended, and that may never run.
    has_left_its_body: bool,
    /// Whether it is more to this capture than a child's temporary or result.
    is_used_directly: bool,
    /// Whether only editable launches use it, which keep it for as long as they do.
    is_replaceable: bool,
}

impl Touched {
    fn new(allocation: SharedAllocation, reuse_guard: Option<ReuseGuard>) -> Self {
        let kept = Kept { allocation, initialises: None, reuse_guard };
        Self {
            kept,
            is_in_arena: false,
            has_left_its_body: false,
            is_used_directly: false,
            is_replaceable: false,
        }
    }

    /// Whether this capture allocated it, and another has done so since.
    fn has_another_tenant(&self) -> bool {
        let Kept { allocation, initialises, reuse_guard } = &self.kept;
        reuse_guard.is_none() && *initialises != Some(allocation.tenancy.generation())
    }
}

impl Scope {
    /// Its work that uses a buffer.
    fn work_on(&self, buffer: &Allocation) -> Vec<Point> {
        self.histories.work_on(buffer.id())
    }
}

impl Open {
    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the capture itself is a scope")
    }

    fn admit(&mut self, timeline: &Timeline) -> Result<()> {
        if self.editing.as_ref().is_some_and(|editing| editing.timeline != timeline.id()) {
            return Err(not_one_launch());
        }
        if self.innermost().timelines.contains(&timeline.id()) {
            return Ok(());
        }
        Err(refuse(
            "a branch or a loop takes work only on the argument of its closure, and on streams made \
             from that, until the closure returns",
        ))
    }

    fn refuse_while_editing(&self) -> Result<()> {
        if self.editing.is_some() { Err(not_one_launch()) } else { Ok(()) }
    }

    /// Notes that a replay will write this generation of an allocation that it has touched.
    fn initialise(&mut self, id: usize, generation: u64) {
        let touched = self.touched.get_mut(&id).expect("the caller has touched it");
        (touched.kept.initialises, touched.has_left_its_body) = (Some(generation), false);
        if self.scopes.len() > 1 {
            self.innermost().initialised.push((id, generation));
        }
    }

    /// Adds an operation to the innermost scope.
    fn submit(
        &mut self,
        timeline: &Arc<Timeline>,
        uses: &[Use<'_>],
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<u64> {
        // An operation that uses nothing is there to be waited for.
        let needs_event = uses.is_empty() || timeline.queued() < ALWAYS_MARKED;
        self.innermost().histories.submit(timeline, uses, || enqueue().map(|()| needs_event))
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
            has_conditionals: AtomicBool::new(false),
            has_lost_body: AtomicBool::new(false),
            has_seen_options: AtomicBool::new(false),
            shares: Mutex::default(),
            open: Mutex::new(Some(Open { scopes: vec![Scope::default()], ..Open::default() })),
        }
    }

    pub(super) fn may_have_clusters(&self) -> bool {
        self.may_have_clusters.load(Relaxed)
    }

    pub(super) fn has_conditionals(&self) -> bool {
        self.has_conditionals.load(Relaxed)
    }

    fn while_open<T>(&self, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        work(self.open.lock().as_mut().ok_or_else(|| refuse("this stream's capture has ended"))?)
    }

    /// Lets the innermost scope take work from `new`, if it takes that of `sibling`.
    pub(super) fn add_stream(&self, new: &Timeline, sibling: Option<&Timeline>) -> Result<()> {
        self.while_open(|open| {
            sibling.into_iter().try_for_each(|sibling| open.admit(sibling))?;
            open.refuse_while_editing()?;
            open.innermost().timelines.push(new.id());
            Ok(())
        })
    }

    /// Whether the innermost scope has used no memory and no code.
    pub(super) fn is_scope_empty(&self) -> bool {
        self.open.lock().as_mut().is_none_or(|open| open.innermost().histories.is_empty())
    }

    /// Lets the innermost scope take no more work.
    pub(super) fn retire_streams(&self) {
        self.open.lock().iter_mut().for_each(|open| open.innermost().timelines.clear());
    }

    /// Opens a scope inside that of `outer`, once `add_node` has made the node that it is the body of.
    pub(super) fn begin_body<T>(
        &self,
        outer: &Timeline,
        add_node: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.while_open(|open| {
            open.admit(outer)?;
            open.refuse_while_editing()?;
            self.has_conditionals.store(true, Relaxed);
            add_node().inspect(|_| open.scopes.push(Scope::default()))
        })
    }

    /// Closes that scope. `place_node` puts its node after the work that `outer` now waits for.
    pub(super) fn end_body(
        &self,
        outer: &Arc<Timeline>,
        place_node: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.while_open(|open| {
            let body = open.scopes.pop().expect("`begin_body` added it");
            for (id, generation) in body.initialised {
                let touched = open.touched.get_mut(&id).expect("the body has touched it");
                touched.has_left_its_body |= touched.kept.allocation.tenancy.revoke(generation);
            }
            let kept = |(id, ranges)| (open.touched[&id].kept.allocation.clone(), ranges);
            let footprints: Vec<_> = body.histories.all_ranges().map(kept).collect();
            let uses = footprints.iter().flat_map(|(allocation, ranges)| {
                let all = allocation.first(usize::MAX);
                ranges.iter().map(move |(it, kind)| all.part(it.start, it.len()).used_as(*kind))
            });
            if open.scopes.len() > 1 {
                open.innermost().holds.extend(body.holds);
            }
            open.submit(outer, &Vec::from_iter(uses), place_node).map(drop)
        })
    }

    /// Takes one launch on `timeline`, and no other work until `reopen_streams`.
    pub(super) fn begin_editable(&self, timeline: &Timeline) -> Result<()> {
        self.while_open(|open| {
            open.admit(timeline)?;
            open.refuse_while_editing()?;
            if open.scopes.len() > 1 {
                return Err(refuse(
                    "a launch in a branch or a loop cannot be editable; have it read a buffer",
                ));
            }
            self.has_seen_options.store(false, Relaxed);
            open.editing = Some(Editing { timeline: timeline.id(), launch: None });
            Ok(())
        })
    }

    /// Keeps what `describe` makes of that launch, and returns its index.
    pub(super) fn end_editable(
        &self,
        describe: impl FnOnce(LaunchUses) -> Result<Editable>,
    ) -> Result<usize> {
        self.while_open(|open| {
            // What stays in its place keeps a further launch out.
            let launch = open.editing.as_mut().and_then(|it| it.launch.as_mut().map(take));
            let launch = launch.filter(|_| !self.has_seen_options.load(Relaxed));
            open.editables.push(describe(launch.ok_or_else(not_one_launch)?)?);
            Ok(open.editables.len() - 1)
        })
    }

    pub(super) fn reopen_streams(&self) {
        self.open.lock().iter_mut().for_each(|open| open.editing = None);
    }

    /// Makes the whole capture fail with this error, whatever its closure returns.
    pub(super) fn fail(&self, error: &Error) {
        if let Some(open) = &mut *self.open.lock() {
            open.failure.get_or_insert_with(|| error.clone());
        }
    }

    /// Whether another capture put this buffer on pages that this one writes.
    fn overwrites(&self, Kept { allocation, reuse_guard, .. }: &Kept) -> bool {
        reuse_guard.is_some()
            && !allocation.tenancy.is_ordinary()
            && self.shares.lock().iter().any(|share| share.overwrites(allocation))
    }

    fn refuse_host_memory<'a>(
        &self,
        mut uses: impl Iterator<Item = Use<'a>>,
        remedy: &str,
    ) -> Result<()> {
        let allowed = [HostUser::NOBODY, HostUser::RUNTIME, self.graph];
        if uses.all(|use_| allowed.contains(&use_.allocation().host_user())) {
            return Ok(());
        }
        let problem = "the host could touch this pinned or managed buffer during a replay";
        Err(refuse(&format!("{problem}; {remedy}")))
    }

    /// Keeps a buffer that the next operation uses, if it holds what that expects.
    fn touch(&self, open: &mut Open, allocation: ArcBorrow<'_, Allocation>) -> Result<()> {
        let (id, shared) = (allocation.id(), || SharedAllocation::from_borrow(allocation));
        let is_replaceable = open.editing.is_some() && allocation.tenancy.is_ordinary();
        let new = || Touched {
            is_replaceable,
            ..Touched::new(shared(), Some(ReuseGuard::new(shared())))
        };
        let entry = open.touched.entry(id).or_insert_with(new);
        if entry.has_left_its_body {
            return Err(refuse(
                "this buffer was made or first filled in a branch or a loop, which may not run; \
                 have that write into a buffer from before it",
            ));
        }
        if entry.has_another_tenant() || self.overwrites(&entry.kept) {
            return Err(refuse(
                "another capture put this buffer in scratch memory that this graph overwrites; \
                 capture them one after the other, or give them a `Scratch` each",
            ));
        }
        entry.is_used_directly = true;
        entry.is_replaceable &= is_replaceable;
        if open.scopes.len() > 1 && !open.innermost().histories.has(id) {
            open.innermost().holds.push(ReuseGuard::new(shared()));
        }
        Ok(())
    }

    pub(super) fn end(&self) -> Result<Footprint> {
        let Open { touched, mut scopes, failure, statuses, children, editables, editing } =
            self.open.lock().take().unwrap_or_default();
        let mut shares = take(&mut *self.shares.lock());
        shares.iter_mut().for_each(Share::end_capture);
        let overlap = child::check_arenas(&children.shares, &touched);
        let mut footprint =
            Footprint::new((self.scratch.clone(), shares), statuses, children, touched.len());
        if scopes.len() > 1 {
            return Err(refuse("it ended before one of its branches or loops did"));
        }
        let histories = scopes.pop().unwrap_or_default().histories;
        for (id, Touched { kept, is_in_arena, is_replaceable, .. }) in touched {
            // A replay's use of an arena stands for all its temporaries there.
            if !(is_replaceable || is_in_arena && kept.allocation.tenancy.is_free()) {
                footprint.add(kept, &histories.ranges(id));
            }
        }
        footprint.editables = editables;
        footprint.refresh();
        let failure = failure.or(editing.map(|_| not_one_launch()));
        failure.map_or(overlap.map(|()| footprint), Err)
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
        self.while_open(|open| {
            open.admit(timeline)?;
            open.refuse_while_editing()?;
            let scopes = &open.scopes;
            let request = Request {
                resource,
                layout: (bytes, align),
                work_on: &|buffer| scopes.iter().flat_map(|it| it.work_on(buffer)).collect(),
                adds_no_edge: &|buffer| {
                    scopes[scopes.len() - 1].work_on(buffer).iter().all(|it| timeline.follows(it))
                },
            };
            let Granted { lease, generation, follows } =
                self.scratch.allocate(&request, &mut self.shares.lock())?;
            let (id, new) = (lease.0.id(), || Touched::new(lease.0.clone(), None));
            open.touched.entry(id).or_insert_with(new).is_in_arena = follows.is_some();
            open.initialise(id, generation);
            open.innermost().histories.track(id);
            for point in follows.unwrap_or_default() {
                let has_it = |scope: &&mut Scope| scope.timelines.contains(&point.timeline.id());
                let scope = open.scopes.iter_mut().find(has_it).expect("it came from a scope");
                scope.histories.track(id).inherit(&[point]);
            }
            Ok(lease)
        })
    }

    // The lock also keeps the driver's graph to one thread.
    fn record(
        &self,
        timeline: &Arc<Timeline>,
        uses: &[Use<'_>],
        status: Option<&StatusRecord>,
        enqueue: &mut dyn FnMut() -> Result<()>,
    ) -> Result<u64> {
        self.refuse_host_memory(
            uses.iter().copied(),
            "hand it to this graph with `Capture::adopt`",
        )?;
        self.while_open(|open| {
            open.admit(timeline)?;
            let editable = match open.editing.as_ref().filter(|_| !uses.is_empty()) {
                Some(Editing { launch: Some(_), .. }) => return Err(not_one_launch()),
                Some(_) => Some(LaunchUses::new(uses, status)?),
                None => None,
            };
            uses.iter().try_for_each(|use_| self.touch(open, use_.region.allocation))?;
            let position = open.submit(timeline, uses, enqueue)?;
            match (&mut open.editing, editable) {
                (Some(editing), launch @ Some(_)) => editing.launch = launch,
                _ => open.statuses.extend(status.cloned()),
            }
            for use_ in uses.iter().filter(|use_| use_.kind != Kind::Read) {
                if let Some(generation) = use_.allocation().tenancy.expect_write() {
                    let entry = open.touched.entry(use_.allocation().id());
                    entry.and_modify(|written| written.kept.initialises = Some(generation));
                }
            }
            Ok(position)
        })
    }

    fn initialise(&self, allocation: &Allocation) -> Result<()> {
        self.while_open(|open| {
            if open.touched.contains_key(&allocation.id()) {
                open.initialise(allocation.id(), allocation.tenancy.renew());
            }
            Ok(())
        })
    }

    fn expect_options(&self, may_have_clusters: bool) {
        self.has_seen_options.store(true, Relaxed);
        self.may_have_clusters.fetch_or(may_have_clusters, Relaxed);
    }
}
