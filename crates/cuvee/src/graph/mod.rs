//! Graphs: work that is captured once and replayed with one launch.

mod adopted;
mod capture;
mod child;
mod condition;
mod conditional;
mod editable;
mod footprint;
mod move_records;
mod position;
mod recording;
mod scratch;

pub use crate::stream::{Sequence, Step};
pub use adopted::Adopted;
pub use capture::Capture;
pub use condition::{Condition, ConditionSource};
pub use editable::EditableLaunch;
pub use scratch::Scratch;

use crate::driver_graph::{Executable, Template};
use crate::stream::GreenContext;
use crate::{Device, Error, Partition, Result, Stream};
use footprint::Footprint;
use recording::Recording;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, path::Path, sync::Arc};

/// Captured work, ready to replay.
///
/// A graph keeps alive the buffers and code that it touches. Each replay is ordered, like any other
/// work, against what else uses them at that time.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, Graph};
///
/// let device = Device::new(0)?;
/// let stream = device.new_stream()?;
/// let mut input = DeviceBuffer::<u32>::zeroed(&stream, 2)?;
/// let (mut graph, output) = Graph::capture(&device, |stream| DeviceBuffer::copy_of(stream, &input))?;
/// for step in 0..3 {
///     input.copy_from_slice(&stream, &[step, step + 1])?;
///     graph.replay(&stream)?;
///     assert_eq!(output.to_vec(&stream)?, [step, step + 1]);
/// }
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Graph {
    executable: Executable,
    template: Template,
    footprint: Footprint,
    /// Names the graph to the buffers that it has adopted, and tells them whether it still exists.
    id: Arc<u64>,
    partition: Option<Partition>,
    device: Arc<Device>,
}

impl Graph {
    /// Records the work that `record` queues on the stream that it is given, without running it.
    /// Work on other streams runs as usual, and it is an error if `record` queues only such work.
    ///
    /// Buffers allocated on that stream stay reserved for the graph. `record` can return some of
    /// them, and they hold results from the first replay on. Captures do not nest.
    ///
    /// # Errors
    ///
    /// Whatever `record` returns, and [`Capture`](crate::ErrorKind::Capture) if it does what cannot be
    /// recorded, such as waiting for its stream.
    #[doc(alias = "cuStreamBeginCapture")]
    pub fn capture<R>(
        device: &Arc<Device>,
        record: impl FnOnce(&Capture) -> Result<R>,
    ) -> Result<(Self, R)> {
        Self::capture_in(device, &Scratch::new(), record)
    }

    /// Like [`capture`](Self::capture), with memory that other graphs share.
    pub fn capture_in<R>(
        device: &Arc<Device>,
        scratch: &Scratch,
        record: impl FnOnce(&Capture) -> Result<R>,
    ) -> Result<(Self, R)> {
        Self::new(device, None, scratch, record)
    }

    /// Like [`capture_in`](Self::capture_in), for a graph that runs in a partition. A graph's kernels
    /// run where they were captured, so it replays only on that partition's streams.
    pub fn capture_for<R>(
        partition: &Partition,
        scratch: &Scratch,
        record: impl FnOnce(&Capture) -> Result<R>,
    ) -> Result<(Self, R)> {
        Self::new(partition.device(), Some(partition.clone()), scratch, record)
    }

    fn new<R>(
        device: &Arc<Device>,
        partition: Option<Partition>,
        scratch: &Scratch,
        record: impl FnOnce(&Capture) -> Result<R>,
    ) -> Result<(Self, R)> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = Arc::new(NEXT_ID.fetch_add(1, Relaxed));
        let place = (device, partition.as_ref().map(Partition::green));
        let (template, footprint, returned) = Capture::run(place, &id, scratch, record)?;
        let executable = Executable::new(&template)?;
        Ok((
            Self { executable, template, footprint, id, partition, device: device.clone() },
            returned,
        ))
    }

    /// Replaces its work with a new capture. On an error the graph is as it was.
    ///
    /// If only sizes, addresses and arguments differ, the driver's graph is changed in place, which
    /// is quicker than making a new one. With clusters, lent work, branches, loops or editable launches
    /// it is always made anew.
    #[doc(alias = "cuGraphExecUpdate")]
    pub fn update<R>(&mut self, record: impl FnOnce(&Capture) -> Result<R>) -> Result<R> {
        let (template, footprint, returned) =
            Capture::run((&self.device, self.green()), &self.id, &self.footprint.scratch, record)?;
        match footprint.editables.is_empty() {
            true => self.executable.update(&self.template, &template)?,
            // An instance knows its nodes only by the handles of the graph that it was made from.
            false => self.executable = Executable::new(&template)?,
        }
        (self.template, self.footprint) = (template, footprint);
        Ok(returned)
    }

    /// Queues the graph's work on `stream`.
    ///
    /// In a capture it adds a copy of the work as it is now, which outlasts this graph. That needs a
    /// driver for CUDA 12.3, and a graph with no branch, loop or adopted buffer.
    ///
    /// # Errors
    ///
    /// If the stream is on another device or partition. An error of the work itself comes back later, from
    /// a wait or from a read of what it wrote.
    #[doc(alias = "cuGraphLaunch", alias = "cuGraphAddChildGraphNode")]
    pub fn replay(&mut self, stream: &Stream) -> Result<()> {
        if stream.device() != &self.device {
            let message =
                format!("it was captured for device {}, not the stream's", self.device.ordinal());
            return Err(Error::invalid("Graph::replay", message));
        }
        if stream.green().map(Arc::as_ptr) != self.green().map(Arc::as_ptr) {
            let message = "a graph runs in the partition that it was captured for, or else on the \
                           whole device, and the stream differs; see `Graph::capture_for`";
            return Err(Error::invalid("Graph::replay", message));
        }
        self.footprint.refresh();
        if stream.is_capturing() {
            return self.replay_in_capture(stream);
        }
        // SAFETY: its footprint keeps its memory alive and ordered.
        let launch = |raw| unsafe { self.executable.launch(&self.template, raw) };
        match self.footprint.submit(stream, launch) {
            Err(error) if self.device.context().has_made_room(&error) => {
                return self.replay(stream);
            }
            outcome => outcome?,
        }
        if crate::debug::is_on() {
            stream.drain().map_err(|error| error.explain("The fault is in a replayed graph."))?;
        }
        Ok(())
    }

    fn green(&self) -> Option<&Arc<GreenContext>> {
        self.partition.as_ref().map(Partition::green)
    }

    /// How many launches, copies and other operations it has.
    pub fn node_count(&mut self) -> Result<usize> {
        self.template.node_count()
    }

    /// Writes a picture of its operations and their order, for Graphviz.
    #[doc(alias = "cuGraphDebugDotPrint")]
    pub fn write_dot(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.template.write_dot(path.as_ref())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("id", &self.id)
            .field("device", &self.device.ordinal())
            .finish()
    }
}
