//! A capture in progress.

use super::footprint::Footprint;
use super::position::{Position, is_spoilt};
use super::{Recording, Scratch};
use crate::driver::{Handle, call};
use crate::driver_graph::Template;
use crate::stream::{GreenContext, Point, capture_on_this_thread, is_capturing_on_this_thread};
use crate::sync::{Mutex, unpoison};
use crate::{Device, Error, ErrorKind, Result, Stream, sys};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, ops::Deref, sync::Arc};

/// The private stream of a [`Graph::capture`](super::Graph::capture). It derefs to a [`Stream`], so
/// ordinary code runs on it.
pub struct Capture {
    origin: Arc<Stream>,
    /// Where further streams branch off: the start of the capture, or its last editable launch.
    start: Mutex<Point>,
    branches: Mutex<Vec<Arc<Stream>>>,
    pub(super) recording: Arc<Recording>,
    pub(super) graph: Arc<u64>,
}

/// The device that a graph runs on, and its partition there.
pub(super) type Place<'a> = (&'a Arc<Device>, Option<&'a Arc<GreenContext>>);

/// This mode leaves this and other threads free to allocate, load and wait.
pub(super) const RELAXED: sys::CUstreamCaptureMode =
    sys::CUstreamCaptureMode_enum_CU_STREAM_CAPTURE_MODE_RELAXED;

/// What came of a capture's closure, and of the driver's capture around it.
pub(super) struct Ended<R> {
    pub outcome: std::thread::Result<Result<R>>,
    pub graph: Result<sys::CUgraph>,
}

impl Capture {
    pub(super) fn run<R>(
        (device, green): Place<'_>,
        graph: &Arc<u64>,
        scratch: &Scratch,
        record: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<(Template, Footprint, R)> {
        if is_capturing_on_this_thread() {
            return Err(Error::new(ErrorKind::Capture, "Graph::capture", "captures cannot nest"));
        }
        let context = device.context();
        let _entered = context.enter()?;
        let _no_synchronising = unpoison(context.captures.read());
        let recording = Arc::new(Recording::new(**graph, scratch.clone()));
        // SAFETY: the stream is new.
        let begin = |raw| unsafe { call!(cuStreamBeginCapture(raw, RELAXED)) };
        let (ended, has_run_work) = capture_on_this_thread(|| {
            Self::record((device, green), (&recording, graph), begin, record)
        });
        let footprint = recording.end();
        let Ended { outcome, graph } = ended?;
        let graph = graph.and_then(|raw| match recording.has_lost_body.load(Relaxed) {
            true => Err(Position::spoilt()),
            false => Ok(raw),
        });
        let template = graph.map(|raw| Template {
            context: context.clone(),
            raw: Handle::new(raw),
            may_have_clusters: recording.may_have_clusters(),
            has_conditionals: recording.has_conditionals(),
        });
        let returned = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        let (returned, footprint, mut template) = (returned?, footprint?, template?);
        if has_run_work && template.node_count()? == 0 {
            return Err(all_work_ran_outside("Graph::capture", "graph"));
        }
        footprint.prepare(device)?;
        Ok((template, footprint, returned))
    }

    /// Runs `record` on a new stream of the innermost scope, whose capture `begin` starts.
    pub(super) fn record<R>(
        place: Place<'_>,
        (recording, graph): (&Arc<Recording>, &Arc<u64>),
        begin: impl FnOnce(sys::CUstream) -> Result<()>,
        record: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<Ended<R>> {
        let origin = Stream::for_capture(place, recording.clone())?;
        recording.add_stream(&*origin.timeline()?, None)?;
        begin(origin.cu_stream())?;
        let capture = origin.mark().map(|start| {
            let (origin, recording) = (origin.clone(), recording.clone());
            Self {
                origin,
                start: Mutex::new(start),
                branches: Mutex::default(),
                recording,
                graph: graph.clone(),
            }
        });
        let outcome =
            catch_unwind(AssertUnwindSafe(|| record(capture.as_ref().map_err(Error::clone)?)));
        // Another thread may still have one of the streams.
        recording.retire_streams();
        let joined = capture.as_ref().map_or(Ok(()), Self::join_branches);
        let outcome = outcome.map(|returned| returned.and_then(|it| joined.map(|()| it)));
        // Ending a spoilt capture frees its graph, and so does destroying its stream.
        if recording.has_lost_body.load(Relaxed) && is_spoilt(&Position::of(&origin)) {
            std::mem::forget((origin, capture));
            return Ok(Ended { outcome, graph: Err(Position::spoilt()) });
        }
        let mut raw = std::ptr::null_mut();
        // SAFETY: this stream began the capture, and the call writes its answer.
        let ended = unsafe { call!(cuStreamEndCapture(origin.cu_stream(), &mut raw)) };
        Ok(Ended { outcome, graph: ended.map(|()| raw) })
    }

    /// Another stream of this capture. Its work runs beside the rest, except where they conflict.
    pub fn new_stream(&self) -> Result<Arc<Stream>> {
        let branch = Stream::for_capture((self.device(), self.green()), self.recording.clone())?;
        self.recording.add_stream(&*branch.timeline()?, Some(&*self.timeline()?))?;
        self.branches.lock().push(branch.clone());
        for stream in [&self.origin, &branch] {
            stream.timeline()?.expect_crossings();
        }
        self.mark()?;
        branch.timeline()?.wait_for(&self.start.lock())?;
        branch.mark()?;
        Ok(branch)
    }

    /// Puts the later work of every stream, new ones too, after all that this one has queued.
    pub(super) fn restart_branches(&self) -> Result<()> {
        let mut start = self.start.lock();
        *start = self.mark()?;
        self.branches.lock().iter().try_for_each(|branch| branch.timeline()?.wait_for(&start))
    }

    pub(super) fn join_branches(&self) -> Result<()> {
        let origin = self.origin.timeline()?;
        self.branches
            .lock()
            .iter()
            .try_for_each(|branch| origin.wait_for(&branch.timeline()?.end()))
    }
}

pub(super) fn all_work_ran_outside(operation: &'static str, what: &str) -> Error {
    let message = format!(
        "the {what} would be empty: the closure queued all its work on a stream from outside, where \
         it ran once; queue it on the closure's argument"
    );
    Error::new(ErrorKind::Capture, operation, message)
}

impl Deref for Capture {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.origin
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Capture").field(&self.origin).finish()
    }
}
