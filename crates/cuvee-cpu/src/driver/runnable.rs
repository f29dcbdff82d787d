//! Instantiated graphs. A launch queues the nodes on streams of their own, so branches really run
//! side by side.

use super::{Driver, Graph, Id, Kind, Mark, Node, Recording, State, Stream, Task, Work};
use crate::status::{INVALID_VALUE, Result};
use cuvee_sys::CUgraphInstantiate_flags_enum_CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH as AUTO_FREE;

/// An instantiated graph.
pub struct Runnable {
    pub graph: Graph,
    pub source: Id<Graph>,
    pub flags: u64,
    /// Launches of one instance never overlap.
    pub last_launch: Option<Mark>,
}

impl Driver {
    pub fn launch_graph(&mut self, id: Id<Runnable>, stream: Id<Stream>) -> Result {
        let Runnable { graph, flags, last_launch, .. } = &self.runnables[id];
        let (graph, frees_on_launch, last_launch) =
            (graph.clone(), flags & u64::from(AUTO_FREE) != 0, last_launch.clone());
        graph.branches.iter().try_for_each(|&context| self.check_health(context))?;
        self.hand_out_allocations(&graph, frees_on_launch)?;
        let (after, conditions) = (Vec::from_iter(last_launch), graph.all_conditions());
        if !conditions.is_empty() {
            self.enqueue(stream, Task::unbounded(Work::Reset(conditions)), after.clone())?;
        }
        let end = self.enqueue_graph(&graph, stream, after)?;
        self.runnables[id].last_launch = Some(end);
        Ok(())
    }

    /// Queues a graph after a stream's work and these marks, and makes the stream wait for it.
    pub(super) fn enqueue_graph(
        &mut self,
        graph: &Graph,
        stream: Id<Stream>,
        after: Vec<Mark>,
    ) -> Result<Mark> {
        let start = self.enqueue_marker(stream, after)?;
        let mut branches = vec![None; graph.branches.len()];
        if graph.branches[0] == self.streams[stream].context {
            branches[0] = Some(stream);
        }
        let mut ends = vec![start.clone(); graph.nodes.len()];
        let queued = graph.launch_order()?.into_iter().try_for_each(|index| {
            let node = &graph.nodes[index];
            let context = graph.branches[node.branch];
            let branch = *branches[node.branch].get_or_insert_with(|| self.create_branch(context));
            let after = node.after.iter().map(|&earlier| &ends[earlier]).chain([&start]);
            self.enqueue_node(node, branch, after.cloned().collect()).map(|end| ends[index] = end)
        });
        let mut last_of_branches = Vec::new();
        for branch in branches.into_iter().flatten().filter(|&branch| branch != stream) {
            last_of_branches.extend(self.streams[branch].last.clone());
            self.destroy_stream(branch);
        }
        let objects = graph.objects.values().map(|(object, _)| object.clone()).collect();
        let end = self.enqueue(stream, Task::unbounded(Work::Keep(objects)), last_of_branches);
        queued.and(end)
    }

    fn enqueue_node(
        &mut self,
        node: &Node,
        stream: Id<Stream>,
        mut after: Vec<Mark>,
    ) -> Result<Mark> {
        match node.task.work {
            _ if !node.enabled => self.enqueue_marker(stream, after),
            Work::Embedded(ref child) => self.enqueue_graph(child, stream, after),
            Work::Record(event) => {
                let mark = self.enqueue_marker(stream, after)?;
                self.events.get_mut(event)?.recording = Recording::Queued(mark.clone());
                Ok(mark)
            }
            Work::Wait(event) => {
                if let Recording::Queued(mark) = &self.events.get(event)?.recording {
                    after.push(mark.clone());
                }
                self.enqueue_marker(stream, after)
            }
            Work::Free(start) => {
                self.begin_free(start);
                self.enqueue(stream, node.task.clone(), after)
            }
            _ => self.enqueue(stream, node.task.clone(), after),
        }
    }

    /// Makes what a graph allocates and does not free usable by work that is queued after it.
    fn hand_out_allocations(&mut self, graph: &Graph, frees_on_launch: bool) -> Result {
        let Some(ordinal) = graph.allocations().next().map(|it| it.device) else { return Ok(()) };
        let mut passing_bytes = 0;
        for allocation in graph.allocations() {
            if graph.frees(allocation.start) {
                passing_bytes += allocation.len as u64;
                continue;
            }
            let is_live =
                self.memory.find(allocation.start).is_some_and(|it| it.state == State::Live);
            if is_live && !frees_on_launch {
                return Err(INVALID_VALUE.because("the last launch's allocations were not freed"));
            }
            self.memory.revive(allocation);
        }
        let needed = self.live_graph_bytes(ordinal) + passing_bytes;
        let device = self.device(ordinal)?;
        device.graph_bytes = device.graph_bytes.max(needed);
        device.graph_bytes_peak = device.graph_bytes_peak.max(needed);
        Ok(())
    }

    pub fn live_graph_bytes(&self, device: i32) -> u64 {
        let live = self.memory.live().filter(|it| it.kind == Kind::Graph && it.device == device);
        live.map(|allocation| allocation.len as u64).sum()
    }
}
