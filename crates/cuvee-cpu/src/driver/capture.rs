//! Turning a stream's work into the nodes of a graph.

use super::{Driver, Graph, Id, Node, Recording, Stream, Task, Work, thread};
use crate::status::*;
use cuvee_sys::*;
use std::sync::Arc;

const GLOBAL: CUstreamCaptureMode = CUstreamCaptureMode_enum_CU_STREAM_CAPTURE_MODE_GLOBAL;
const RELAXED: CUstreamCaptureMode = CUstreamCaptureMode_enum_CU_STREAM_CAPTURE_MODE_RELAXED;

pub struct Capture {
    origin: Id<Stream>,
    mode: CUstreamCaptureMode,
    thread: u64,
    pub graph: Id<Graph>,
    /// How many nodes the graph had, if the program brought it.
    earlier_nodes: Option<usize>,
    pub invalidated: bool,
}

/// A stream's part in a capture.
#[derive(Clone)]
pub struct Tail {
    pub capture: Id<Capture>,
    branch: usize,
    /// The nodes that its next node follows.
    pub nodes: Vec<usize>,
    /// Those nodes and their edges, as `cuStreamGetCaptureInfo` last listed them.
    pub listed: (Vec<Id<Node>>, Vec<CUgraphEdgeData>),
}

impl Driver {
    /// Begins a capture into a new graph, or into one of the program's after some of its nodes.
    pub fn begin_capture(
        &mut self,
        id: Id<Stream>,
        mode: CUstreamCaptureMode,
        into: Option<(Id<Graph>, Vec<usize>)>,
    ) -> Result {
        valid(mode <= RELAXED)?;
        require(!self.is_legacy(id), STREAM_CAPTURE_UNSUPPORTED)?;
        require(self.streams[id].capture.is_none(), ILLEGAL_STATE)?;
        let earlier_nodes = into.as_ref().map(|&(graph, _)| self.graphs[graph].nodes.len());
        let (graph, after) =
            into.unwrap_or_else(|| (self.graphs.add(Graph::default()), Vec::new()));
        let thread = thread::number();
        let capture =
            Capture { origin: id, mode, thread, graph, earlier_nodes, invalidated: false };
        let capture = self.captures.add(capture);
        self.follow(id, Recording::Captured(capture, after))
    }

    fn join_capture(&mut self, id: Id<Stream>, capture: Id<Capture>) {
        let branches = &mut self.graphs[self.captures[capture].graph].branches;
        let (nodes, listed) = Default::default();
        self.streams[id].capture = Some(Tail { capture, branch: branches.len(), nodes, listed });
        branches.push(self.streams[id].context);
    }

    /// Ends a capture, and gives its graph to `deliver` if it is whole.
    pub fn end_capture(&mut self, id: Id<Stream>, deliver: impl Fn(Id<Graph>) -> Result) -> Result {
        let tail = self.streams[id].capture.clone().ok_or(ILLEGAL_STATE)?;
        if self.captures[tail.capture].origin != id {
            return self.invalidate(&[tail.capture], STREAM_CAPTURE_UNMATCHED);
        }
        let capture = &self.captures[tail.capture];
        let right_thread = capture.mode == RELAXED || capture.thread == thread::number();
        let joined = self.graphs[capture.graph].up_to(&tail.nodes);
        let is_joined = (self.streams.iter().filter_map(|(_, stream)| stream.capture.as_ref()))
            .filter(|other| other.capture == tail.capture)
            .all(|other| other.nodes.iter().all(|&node| joined[node]));
        let outcome = require(right_thread, STREAM_CAPTURE_WRONG_THREAD)
            .and(require(!capture.invalidated, STREAM_CAPTURE_INVALIDATED))
            .and(require(is_joined, STREAM_CAPTURE_UNJOINED))
            .and_then(|()| deliver(capture.graph));
        self.close_capture(tail.capture, outcome.is_ok());
        outcome
    }

    pub fn abandon_capture_begun_on(&mut self, origin: Id<Stream>) {
        if let Some(id) = self.captures.find_all(|capture| capture.origin == origin).pop() {
            self.close_capture(id, false);
        }
    }

    fn close_capture(&mut self, id: Id<Capture>, keeps_graph: bool) {
        for (_, stream) in self.streams.iter_mut() {
            stream.capture.take_if(|tail| tail.capture == id);
        }
        let Some(Capture { graph, earlier_nodes, .. }) = self.captures.remove(id) else { return };
        // They were in the address space so that captured copies could be checked.
        for node in &self.graphs[graph].nodes[earlier_nodes.unwrap_or(0)..] {
            if let Work::Allocate(allocation) = &node.task.work {
                self.memory.discard(allocation.start);
            }
        }
        if !keeps_graph && earlier_nodes.is_none() {
            self.destroy_graph(graph);
        }
    }

    fn invalidate<T>(&mut self, captures: &[Id<Capture>], failure: Failure) -> Result<T> {
        captures.iter().for_each(|&capture| self.captures[capture].invalidated = true);
        Err(failure)
    }

    /// Fails, and spoils the captures, if there are any.
    fn forbid(&mut self, captures: &[Id<Capture>], failure: Failure) -> Result {
        if captures.is_empty() { Ok(()) } else { self.invalidate(captures, failure) }
    }

    fn captures_on(&self, wanted: impl Fn(Id<Stream>, &Stream) -> bool) -> Vec<Id<Capture>> {
        let streams = self.streams.iter().filter(|(id, stream)| wanted(*id, stream));
        streams.filter_map(|(_, stream)| Some(stream.capture.as_ref()?.capture)).collect()
    }

    /// The captures that work on this stream would have to wait for, as the legacy stream's does.
    pub fn implicit_captures(&self, id: Id<Stream>) -> Vec<Id<Capture>> {
        if !self.is_legacy(id) {
            return Vec::new();
        }
        self.captures_on(|_, it| it.context == self.streams[id].context && it.is_blocking())
    }

    /// The capture that takes the stream's next work, if there is one and it still can.
    pub fn capture_of(&mut self, id: Id<Stream>) -> Result<Option<Id<Capture>>> {
        self.forbid(&self.implicit_captures(id), STREAM_CAPTURE_IMPLICIT)?;
        let Some(tail) = &self.streams[id].capture else { return Ok(None) };
        require(!self.captures[tail.capture].invalidated, STREAM_CAPTURE_INVALIDATED)?;
        Ok(Some(tail.capture))
    }

    /// The stream behind a handle, for a call that no capture can hold.
    pub fn stream_outside_capture(&mut self, handle: Id<Stream>) -> Result<Id<Stream>> {
        let id = self.stream(handle)?;
        let capture = self.streams[id].capture.as_ref().map(|tail| tail.capture);
        self.forbid(capture.as_slice(), STREAM_CAPTURE_UNSUPPORTED).map(|()| id)
    }

    pub fn forbid_captures_in(&mut self, context: Id<super::Context>) -> Result {
        self.forbid(&self.captures_on(|_, it| it.context == context), STREAM_CAPTURE_UNSUPPORTED)
    }

    /// Applies the capture modes to a call that may synchronise.
    pub fn forbid_strict_captures(&mut self) -> Result {
        let mode = thread::CAPTURE_MODE.get();
        let offended = self.captures.find_all(|capture| match capture.thread == thread::number() {
            true => mode != RELAXED && capture.mode != RELAXED,
            false => mode == GLOBAL && capture.mode == GLOBAL,
        });
        self.forbid(&offended, STREAM_CAPTURE_UNSUPPORTED)
    }

    /// Refuses to let the host observe an event that was last recorded in a capture.
    pub fn forbid_captured(&mut self, recording: &Recording) -> Result {
        let &Recording::Captured(capture, _) = recording else { return Ok(()) };
        self.captures.get(capture).map_err(|_| INVALID_VALUE)?;
        self.invalidate(&[capture], CAPTURED_EVENT)
    }

    pub(super) fn add_node(&mut self, id: Id<Stream>, task: Arc<Task>) {
        let Some(tail) = &mut self.streams[id].capture else { return };
        let graph = &mut self.graphs[self.captures[tail.capture].graph];
        let after = std::mem::replace(&mut tail.nodes, vec![graph.nodes.len()]);
        graph.push(task, after, tail.branch);
    }

    /// The present point of a stream, for an event to hold.
    pub fn record(&mut self, id: Id<Stream>) -> Result<Recording> {
        if let (Some(capture), Some(tail)) = (self.capture_of(id)?, &self.streams[id].capture) {
            return Ok(Recording::Captured(capture, tail.nodes.clone()));
        }
        self.enqueue_marker(id, Vec::new()).map(Recording::Queued)
    }

    /// Puts a stream's later work after a recording. That is how a stream joins a capture.
    pub fn follow(&mut self, id: Id<Stream>, recording: Recording) -> Result {
        match (recording, self.capture_of(id)?) {
            (Recording::Never, _) => Ok(()),
            (Recording::Queued(mark), None) => self.enqueue_marker(id, vec![mark]).map(drop),
            (Recording::Queued(_), Some(ours)) => {
                self.invalidate(&[ours], STREAM_CAPTURE_ISOLATION)
            }
            (Recording::Captured(theirs, _), _) if self.captures.get(theirs).is_err() => {
                Err(INVALID_VALUE)
            }
            (Recording::Captured(theirs, _), Some(ours)) if ours != theirs => {
                self.invalidate(&[ours, theirs], STREAM_CAPTURE_MERGE)
            }
            (Recording::Captured(theirs, _), None) if self.is_legacy(id) => {
                self.invalidate(&[theirs], STREAM_CAPTURE_IMPLICIT)
            }
            (Recording::Captured(theirs, nodes), ours) => {
                if ours.is_none() {
                    self.join_capture(id, theirs);
                }
                if let Some(tail) = &mut self.streams[id].capture {
                    tail.nodes.extend(nodes);
                    tail.nodes.sort_unstable();
                    tail.nodes.dedup();
                }
                Ok(())
            }
        }
    }
}
