//! Branches and loops that the device decides.

use super::capture::{Ended, RELAXED, all_work_ran_outside};
use super::position::{Position, is_spoilt};
use super::{Capture, Condition, ConditionSource};
use crate::driver::{self, Version, ask, call};
use crate::stream::{Operation, watch_for_work_that_runs};
use crate::{Error, ErrorKind, Result, sys};
use std::panic::resume_unwind;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;

const OPERATION: &str = "capturing a branch or a loop";

/// CUDA 12.3 has conditional nodes too, but allows no copy or fill in them.
const LEAST_DRIVER: Version = Version { major: 12, minor: 4 };

const IF: sys::CUgraphConditionalNodeType =
    sys::CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_IF;
const WHILE: sys::CUgraphConditionalNodeType =
    sys::CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_WHILE;

impl Capture {
    /// Records `body`, which a replay runs if it finds `condition` true.
    ///
    /// The closure runs once, now, and queues its work on its own argument. That work is ordered
    /// against the rest like one operation. Bodies nest, and can have streams of their own.
    ///
    /// A body may not run, so using a buffer that it has made, or first filled, is an error once it
    /// has ended. Have it write into buffers from before it. An error that leaves the closure fails
    /// the whole capture. It needs a driver for CUDA 12.4.
    ///
    /// ```
    /// use cuvee::{Device, DeviceBuffer, Graph, algorithm::prelude::*};
    ///
    /// let stream = Device::new(0)?.new_stream()?;
    /// let mut x = DeviceBuffer::from_slice(&stream, &[3u32, 40])?;
    /// let (mut graph, ()) = Graph::capture(stream.device(), |capture| {
    ///     let is_large = x.iter().any(capture.deferred(), |x| x.gt(10))?;
    ///     capture.if_true(is_large, |body| x.update(body, |x| x / 2))
    /// })?;
    /// (0..5).try_for_each(|_| graph.replay(&stream))?;
    /// assert_eq!(x.to_vec(&stream)?, [0, 10]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "CU_GRAPH_COND_TYPE_IF")]
    pub fn if_true(
        &self,
        condition: impl Condition,
        body: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        self.all_or_nothing(|| {
            let handle = self.new_handle()?;
            condition.source()?.set(self, handle, None)?;
            self.add_conditional(IF, handle, |inner| inner.as_body(body))
        })
    }

    /// Like [`if_true`](Self::if_true), with a body for each case. The closure runs twice, and is
    /// told which case it records. If the condition's algorithm fails, neither body runs.
    ///
    /// ```
    /// use cuvee::{Device, DeviceBuffer, Graph, algorithm::prelude::*};
    ///
    /// let stream = Device::new(0)?.new_stream()?;
    /// let mut n = DeviceBuffer::from_slice(&stream, &[6u32])?;
    /// let (mut collatz, ()) = Graph::capture(stream.device(), |capture| {
    ///     let is_even = n.iter().all(capture.deferred(), |n| (n & 1).eq(0))?;
    ///     capture.if_else(is_even, |body, is_even| match is_even {
    ///         true => n.update(body, |n| n / 2),
    ///         false => n.update(body, |n| n * 3 + 1),
    ///     })
    /// })?;
    /// (0..2).try_for_each(|_| collatz.replay(&stream))?;
    /// assert_eq!(n.to_vec(&stream)?, [10]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn if_else(
        &self,
        condition: impl Condition,
        mut body: impl FnMut(&Self, bool) -> Result<()>,
    ) -> Result<()> {
        // A node with two bodies would need CUDA 12.8.
        self.all_or_nothing(|| {
            let (handle, opposite) = (self.new_handle()?, self.new_handle()?);
            condition.source()?.set(self, handle, Some(opposite))?;
            self.add_conditional(IF, handle, |inner| inner.as_body(|it| body(it, true)))?;
            self.add_conditional(IF, opposite, |inner| inner.as_body(|it| body(it, false)))
        })
    }

    /// Records `body`, which a replay runs if it finds `first` true, and then for as long as the
    /// condition that `body` returns is. The rules are those of [`if_true`](Self::if_true).
    ///
    /// Nothing else ends the loop, and the host cannot stop it. Count the rounds if it may diverge.
    ///
    /// ```
    /// use cuvee::{Device, DeviceBuffer, Graph, algorithm::prelude::*};
    ///
    /// let stream = Device::new(0)?.new_stream()?;
    /// let mut x = DeviceBuffer::from_slice(&stream, &[100.0f32, 2.0])?;
    /// let (mut graph, ()) = Graph::capture(stream.device(), |capture| {
    ///     capture.while_true(true, |body| {
    ///         x.update(body, |x| x / 2.0)?;
    ///         x.iter().any(body.deferred(), |x| x.gt(30.0))
    ///     })
    /// })?;
    /// graph.replay(&stream)?;
    /// assert_eq!(x.to_vec(&stream)?, [25.0, 0.5]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "CU_GRAPH_COND_TYPE_WHILE")]
    pub fn while_true<C: Condition>(
        &self,
        first: impl Condition,
        body: impl FnOnce(&Self) -> Result<C>,
    ) -> Result<()> {
        self.while_set(first, |inner, handle| match inner.as_body(body)?.source()? {
            ConditionSource::Constant(true) => {
                let message = "the loop would never end, as its body returns a constant `true`";
                Err(Error::invalid(OPERATION, message))
            }
            source => source.set(inner, handle, None),
        })
    }

    /// Like [`while_true`](Self::while_true), for a body whose own kernel ends the loop by calling
    /// `cudaGraphSetConditional(handle, 0)`. That saves a launch in each round.
    #[doc(alias = "cuGraphConditionalHandleCreate")]
    pub fn while_set(
        &self,
        first: impl Condition,
        body: impl FnOnce(&Self, sys::CUgraphConditionalHandle) -> Result<()>,
    ) -> Result<()> {
        self.all_or_nothing(|| {
            let handle = self.new_handle()?;
            first.source()?.set(self, handle, None)?;
            self.add_conditional(WHILE, handle, |inner| inner.as_body(|it| body(it, handle)))
        })
    }

    /// Runs the user's closure for a body. A loop that it left empty by mistake would never end.
    fn as_body<R>(&self, body: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let (returned, has_run_work) = watch_for_work_that_runs(|| body(self));
        if returned.is_ok() && has_run_work && self.recording.is_scope_empty() {
            return Err(all_work_ran_outside(OPERATION, "body"));
        }
        returned
    }

    /// Nothing can be taken out of a graph that is being captured, not even an unused handle.
    fn all_or_nothing(&self, add: impl FnOnce() -> Result<()>) -> Result<()> {
        driver::require(LEAST_DRIVER, OPERATION)?;
        let _entered = self.device().context().enter()?;
        add().inspect_err(|error| self.recording.fail(error))
    }

    fn new_handle(&self) -> Result<sys::CUgraphConditionalHandle> {
        let mut handle = 0;
        // As an operation it has the graph to itself.
        self.submit(Operation::using([]), |_| {
            let (graph, context) = (Position::of(self)?.graph, self.context_of_work()?);
            // SAFETY: the graph is live, and the call writes its answer.
            unsafe { call!(cuGraphConditionalHandleCreate(&mut handle, graph, context, 0, 0)) }
        })?;
        Ok(handle)
    }

    /// Adds a node and records its body. Only then is it known what the node has to follow.
    fn add_conditional(
        &self,
        kind: sys::CUgraphConditionalNodeType,
        handle: sys::CUgraphConditionalHandle,
        body: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let (timeline, recording) = (self.timeline()?, &self.recording);
        let (node, graph) = recording.begin_body(&timeline, || self.add_node(kind, handle))?;
        // SAFETY: the stream is new, and the graph lives as long as its node.
        let begin = |raw| unsafe {
            call!(cuStreamBeginCaptureToGraph(raw, graph, null(), null(), 0, RELAXED))
        };
        let ended =
            Self::record((self.device(), self.green()), (recording, &self.graph), begin, body);
        // SAFETY: the node is in this stream's graph, which the recording keeps to this thread.
        let placed = recording.end_body(&timeline, || unsafe { Position::advance(self, node) });
        let Ended { outcome, graph } = ended?;
        recording.has_lost_body.fetch_or(is_spoilt(&graph), Relaxed);
        let returned = outcome.unwrap_or_else(|panic| {
            recording.fail(&Error::new(ErrorKind::Capture, OPERATION, "its closure panicked"));
            resume_unwind(panic)
        });
        returned.and(graph).and(placed)
    }

    /// A node that follows no other, and the graph of its body.
    fn add_node(
        &self,
        kind: sys::CUgraphConditionalNodeType,
        handle: sys::CUgraphConditionalHandle,
    ) -> Result<(sys::CUgraphNode, sys::CUgraph)> {
        let (graph, ctx) = (Position::of(self)?.graph, self.context_of_work()?);
        let type_ = sys::CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_CONDITIONAL;
        let mut parameters = sys::CUgraphNodeParams { type_, ..Default::default() };
        parameters.__bindgen_anon_1.conditional = sys::CUDA_CONDITIONAL_NODE_PARAMS {
            handle,
            type_: kind,
            size: 1,
            phGraph_out: null_mut(),
            ctx,
        };
        // SAFETY: the graph is live, and the call points the parameters at a list of one body.
        unsafe {
            let node = ask!(cuGraphAddNode(graph, null(), null(), 0, &mut parameters))?;
            Ok((node, *parameters.__bindgen_anon_1.conditional.phGraph_out))
        }
    }
}
