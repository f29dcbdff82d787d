//! Launches whose arguments can change after the capture.

use super::position::{self, Position};
use super::{Capture, Graph, Scratch};
use crate::driver::{self, Handle};
use crate::memory::{ReuseGuard, SharedAllocation, Use};
use crate::ordering::Kind;
use crate::{Error, ErrorKind, Result, StatusRecord, Stream, sys};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const OPERATION: &str = "capturing an editable launch";

/// Names a launch that [`Capture::editable`] recorded, for [`Graph::edit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EditableLaunch {
    id: u64,
    index: usize,
}

/// What a graph knows of an editable launch.
pub(super) struct Editable {
    id: u64,
    node: Handle<sys::CUgraphNode_st>,
    pub current: LaunchUses,
    /// The first launch's `captured`, which bounds that of every later one.
    allowed: Vec<CapturedUse>,
}

/// The memory of one launch.
#[derive(Default)]
pub(super) struct LaunchUses {
    /// Buffers that owe nothing to a capture, and so are valid at any place in the graph.
    pub ordinary: Vec<(ReuseGuard, Range<usize>, Kind)>,
    captured: Vec<CapturedUse>,
    pub status: Option<StatusRecord>,
}

/// A use of a buffer that a capture made or first filled.
struct CapturedUse {
    allocation: SharedAllocation,
    generation: u64,
    range: Range<usize>,
    kind: Kind,
}

impl CapturedUse {
    fn covers(&self, other: &Self) -> bool {
        (self.allocation.id(), self.generation) == (other.allocation.id(), other.generation)
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
            && (self.kind == other.kind || self.kind == Kind::Write)
    }
}

impl LaunchUses {
    pub fn new(uses: &[Use<'_>], status: Option<&StatusRecord>) -> Result<Self> {
        let mut this = Self { status: status.cloned(), ..Self::default() };
        for &Use { region, kind, .. } in uses {
            let (allocation, range) =
                (SharedAllocation::from_borrow(region.allocation), region.range());
            if allocation.tenancy.is_uninit() {
                return Err(refuse(
                    "it takes an uninitialised buffer, which a later launch in its place might not \
                     fill; pass a zeroed one",
                ));
            }
            match allocation.tenancy.generation() {
                0 => this.ordinary.push((ReuseGuard::new(allocation), range, kind)),
                generation => {
                    this.captured.push(CapturedUse { allocation, generation, range, kind });
                }
            }
        }
        Ok(this)
    }
}

fn refuse(message: &str) -> Error {
    Error::new(ErrorKind::Capture, OPERATION, message)
}

pub(super) fn not_one_launch() -> Error {
    refuse(
        "the closure must queue exactly one kernel on its argument, with a grid that is not empty, \
         no allocation and no launch option; `Graph::update` changes other work",
    )
}

impl Capture {
    /// Records the one launch that `launch` queues, so that [`Graph::edit`] can replace it.
    ///
    /// Since its buffers may change, it runs after all that any stream of the capture has queued so
    /// far, and before all later work. It cannot be in a branch or a loop. An error fails the whole
    /// capture. It needs a driver for CUDA 12.3.
    ///
    /// ```
    /// use cuvee::{Device, DeviceBuffer, Graph, algorithm::prelude::*};
    ///
    /// let stream = Device::new(0)?.new_stream()?;
    /// let mut x = DeviceBuffer::from_slice(&stream, &[1u32, 2])?;
    /// let (mut graph, scale) = Graph::capture(stream.device(), |capture| {
    ///     x.update(capture, |x| x + 1)?;
    ///     capture.editable(|on| x.update(on, |x| x * 2))
    /// })?;
    /// graph.replay(&stream)?;
    /// graph.edit(scale, |on| x.update(on, |x| x * 10))?;
    /// graph.replay(&stream)?;
    /// assert_eq!(x.to_vec(&stream)?, [50, 70]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn editable(&self, launch: impl FnOnce(&Stream) -> Result<()>) -> Result<EditableLaunch> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        driver::require(position::LEAST_DRIVER, OPERATION)?;
        let _entered = self.device().context().enter()?;
        let record = || {
            self.recording.begin_editable(&*self.timeline()?)?;
            self.join_branches()?;
            launch(self)?;
            let id = NEXT_ID.fetch_add(1, Relaxed);
            let index = self.recording.end_editable(|current| {
                let node = self.last_kernel_node()?;
                // The graph keeps these for good, so later launches need not.
                let LaunchUses { ordinary, captured, status } = current;
                let current = LaunchUses { ordinary, captured: Vec::new(), status };
                Ok(Editable { id, node, current, allowed: captured })
            })?;
            self.restart_branches()?;
            self.recording.reopen_streams();
            Ok(EditableLaunch { id, index })
        };
        record().inspect_err(|error| self.recording.fail(error))
    }

    fn last_kernel_node(&self) -> Result<Handle<sys::CUgraphNode_st>> {
        let [node] = Position::of(self)?.last_nodes[..] else { return Err(not_one_launch()) };
        let mut kind = 0;
        // SAFETY: the node is in the stream's graph, and the call writes its answer.
        unsafe { driver::call!(cuGraphNodeGetType(node, &mut kind)) }?;
        let is_kernel = kind == sys::CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_KERNEL;
        is_kernel.then(|| Handle::new(node)).ok_or_else(not_one_launch)
    }
}

impl Graph {
    /// Replaces a launch from [`Capture::editable`] by the one that `launch` queues. The kernel, its
    /// grid, its numbers and its buffers may all differ. The rest of the graph is not captured
    /// again, so the time does not grow with its size.
    ///
    /// Queued replays keep their old launch, and on an error the graph is as it was. Of the buffers
    /// that a capture made or first filled, the launch may use only what the first one did.
    #[doc(alias = "cuGraphExecKernelNodeSetParams")]
    pub fn edit(
        &mut self,
        which: EditableLaunch,
        launch: impl FnOnce(&Stream) -> Result<()>,
    ) -> Result<()> {
        let invalid = |message| Error::invalid("Graph::edit", message);
        let old = self.footprint.editables.get(which.index).filter(|it| it.id == which.id);
        let old = old.ok_or_else(|| invalid("the launch is not from this graph's last capture"))?;
        let (_source, mut footprint, _) =
            Capture::run((&self.device, self.green()), &self.id, &Scratch::new(), |capture| {
                capture.editable(launch)
            })?;
        let new = footprint.editables.pop().expect("the capture has added it");
        if !new.allowed.iter().all(|use_| old.allowed.iter().any(|it| it.covers(use_))) {
            return Err(invalid(
                "a buffer that a capture made or first filled may hold something else at this place \
                 in the graph, so the launch can use only as much of one as the first launch did",
            ));
        }
        // SAFETY: both are kernel nodes of live graphs, and the footprint takes over the new uses.
        unsafe { self.executable.copy_launch(old.node.get(), new.node.get()) }?;
        self.footprint.set_launch(which.index, new.current);
        Ok(())
    }
}
