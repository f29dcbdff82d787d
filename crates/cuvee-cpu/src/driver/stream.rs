//! Streams and events, and putting work into a stream's queue.

use super::{Attributes, Capture, Context, Driver, Id, Tail, Task, Work, thread, worker};
use crate::check::{Clock, Stamp};
use crate::status::{CONTEXT_IS_DESTROYED, INVALID_HANDLE, Result, require};
use parking_lot::Condvar;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

const NON_BLOCKING: u32 = cuvee_sys::CUstream_flags_enum_CU_STREAM_NON_BLOCKING;

/// The end of one operation: its clock and its time, once it is over.
#[derive(Clone, Default)]
pub struct Mark(Arc<OnceLock<(Clock, Instant)>>);

impl Mark {
    pub fn reached(&self) -> Option<&(Clock, Instant)> {
        self.0.get()
    }

    pub fn reach(&self, clock: Clock) {
        self.0.get_or_init(|| (clock, Instant::now()));
    }
}

pub struct Operation {
    pub task: Arc<Task>,
    /// What it waits for on other streams.
    pub after: Vec<Mark>,
    /// What the host knew to be over when it queued this.
    pub host: Arc<Clock>,
    pub end: Mark,
}

/// The operation at the front of a queue, once it has started.
pub struct Running {
    pub stamp: Arc<Stamp>,
    /// The allocations that a kernel has reached so far, by their starts.
    pub touched: Vec<u64>,
}

pub struct Stream {
    pub context: Id<Context>,
    /// The green context that it was made in, or null.
    pub green: Id<crate::api::GreenContext>,
    pub flags: u32,
    pub priority: i32,
    pub attributes: Attributes,
    pub timeline: usize,
    /// The end of the last operation that finished.
    pub clock: Clock,
    /// Operations leave it when they are over.
    pub queue: VecDeque<Arc<Operation>>,
    pub running: Option<Running>,
    /// The end of the last operation queued.
    pub last: Option<Mark>,
    /// Wakes its thread, while it has one.
    pub worker: Option<Arc<Condvar>>,
    pub capture: Option<Tail>,
    /// Its handle is dead, and it goes when its queue is empty.
    pub destroyed: bool,
}

impl Stream {
    pub fn is_blocking(&self) -> bool {
        self.flags & NON_BLOCKING == 0
    }
}

pub struct Event {
    pub context: Id<Context>,
    pub flags: u32,
    pub recording: Recording,
    /// Its state as other processes see it, if they may.
    pub shared: Option<crate::api::SharedEvent>,
}

#[derive(Clone)]
pub enum Recording {
    Never,
    Queued(Mark),
    /// The nodes that a stream's next node would have followed.
    Captured(Id<Capture>, Vec<usize>),
}

impl Driver {
    pub fn create_stream(&mut self, context: Id<Context>, flags: u32, priority: i32) -> Id<Stream> {
        let timeline = self.timelines.open();
        self.streams.add(Stream {
            context,
            green: Id::NULL,
            flags,
            priority,
            attributes: Attributes::new(),
            timeline,
            clock: Clock::clone(self.timelines.host()),
            queue: VecDeque::new(),
            running: None,
            last: None,
            worker: None,
            capture: None,
            destroyed: false,
        })
    }

    /// A stream that no handle names, for one branch of a graph.
    pub fn create_branch(&mut self, context: Id<Context>) -> Id<Stream> {
        self.create_stream(context, NON_BLOCKING, 0)
    }

    pub fn destroy_stream(&mut self, id: Id<Stream>) {
        self.abandon_capture_begun_on(id);
        self.streams[id].destroyed = true;
        self.retire_if_done(id);
    }

    pub(super) fn retire_if_done(&mut self, id: Id<Stream>) {
        if self.streams[id].destroyed
            && self.streams[id].queue.is_empty()
            && let Some(stream) = self.streams.remove(id)
        {
            self.timelines.retire(stream.timeline, &stream.clock);
            if let Ok(context) = self.contexts.get_mut(stream.context) {
                context.retired.join(&stream.clock);
            }
            if let Some(worker) = stream.worker {
                worker.notify_one();
            }
        }
    }

    /// The stream that a handle stands for, if its context can be used.
    pub fn stream(&mut self, handle: Id<Stream>) -> Result<Id<Stream>> {
        match handle.0 {
            0 if thread::PER_THREAD_STREAM.get() => self.own_stream(),
            0 | 1 => Ok(self.current_mut()?.legacy_stream),
            2 => self.own_stream(),
            _ => {
                let stream = self.streams.get(handle)?;
                require(!stream.destroyed, INVALID_HANDLE)?;
                let has_green =
                    stream.green == Id::NULL || self.green_contexts.get(stream.green).is_ok();
                require(has_green, CONTEXT_IS_DESTROYED)?;
                self.check_health(stream.context).map(|()| handle)
            }
        }
    }

    fn own_stream(&mut self) -> Result<Id<Stream>> {
        let context = self.current()?;
        if let Some(&stream) = self.contexts[context].thread_streams.get(&thread::number()) {
            return Ok(stream);
        }
        let stream = self.create_stream(context, 0, 0);
        self.contexts[context].thread_streams.insert(thread::number(), stream);
        Ok(stream)
    }

    pub fn is_legacy(&self, id: Id<Stream>) -> bool {
        self.contexts[self.streams[id].context].legacy_stream == id
    }

    /// The ends of the work that the rules of the legacy stream put before this stream's next.
    pub fn implicit_predecessors(&self, id: Id<Stream>) -> Vec<Mark> {
        let stream = &self.streams[id];
        if self.is_legacy(id) {
            let blocking = |other: &Stream| other.context == stream.context && other.is_blocking();
            let others = self.streams.iter().filter(|(_, other)| blocking(other));
            others.filter_map(|(_, other)| other.last.clone()).collect()
        } else if stream.is_blocking() {
            self.streams[self.contexts[stream.context].legacy_stream].last.iter().cloned().collect()
        } else {
            Vec::new()
        }
    }

    /// Queues work and gives its end, or adds it to the stream's capture.
    pub fn submit(&mut self, handle: Id<Stream>, work: Work) -> Result<Option<Mark>> {
        let id = self.stream(handle)?;
        let task = Arc::new(Task { work, bounds: self.memory.bounds.clone() });
        if self.capture_of(id)?.is_some() {
            self.add_node(id, task);
            return Ok(None);
        }
        self.enqueue(id, task, Vec::new()).map(Some)
    }

    /// Queues a point in a stream that comes after the given marks too.
    pub fn enqueue_marker(&mut self, id: Id<Stream>, after: Vec<Mark>) -> Result<Mark> {
        self.enqueue(id, Task::unbounded(Work::Nothing), after)
    }

    pub fn enqueue(
        &mut self,
        id: Id<Stream>,
        task: Arc<Task>,
        mut after: Vec<Mark>,
    ) -> Result<Mark> {
        after.extend(self.implicit_predecessors(id));
        let (host, end) = (self.timelines.host().clone(), Mark::default());
        let stream = &mut self.streams[id];
        match &stream.worker {
            Some(worker) => _ = worker.notify_one(),
            None => stream.worker = Some(worker::spawn(id)?),
        }
        stream.queue.push_back(Arc::new(Operation { task, after, host, end: end.clone() }));
        stream.last = Some(end.clone());
        Ok(end)
    }
}
