//! Graphs. A launch queues the nodes on streams of their own, so branches really run side by side.

use super::{Allocation, Context, Driver, Id, Mark, State, Stream, Task, Work};
use crate::status::{INVALID_VALUE, Result};
use std::fmt::Write;
use std::sync::Arc;

#[derive(Clone)]
pub struct Node {
    pub task: Arc<Task>,
    /// Earlier nodes that it waits for.
    pub after: Vec<usize>,
    pub branch: usize,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The context of each stream that took part in the capture.
    pub branches: Vec<Id<Context>>,
}

/// An instantiated graph.
pub struct Runnable {
    pub graph: Graph,
    pub source: Id<Graph>,
    pub frees_on_launch: bool,
    /// Launches of one instance never overlap.
    pub last_launch: Option<Mark>,
}

impl Graph {
    pub fn allocations(&self) -> impl Iterator<Item = &Allocation> {
        self.nodes.iter().filter_map(|node| match &node.task.work {
            Work::Allocate(allocation) => Some(allocation),
            _ => None,
        })
    }

    /// Whether every node is one of these, or comes before one of them.
    pub fn all_lead_to(&self, ends: &[usize]) -> bool {
        let mut leads = vec![false; self.nodes.len()];
        let edges = self.nodes.iter().flat_map(|node| &node.after);
        // With no cycles, a node that has a successor leads to one that has none.
        edges.chain(ends).for_each(|&node| leads[node] = true);
        !leads.contains(&false)
    }

    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph dot {\n");
        for (index, node) in self.nodes.iter().enumerate() {
            let label = format!("{index}: {}", node.task.work.name());
            let _ = writeln!(dot, "  node_{index} [label={label:?}];");
            for earlier in &node.after {
                let _ = writeln!(dot, "  node_{earlier} -> node_{index};");
            }
        }
        dot + "}\n"
    }
}

impl Driver {
    pub fn launch_graph(&mut self, id: Id<Runnable>, stream: Id<Stream>) -> Result {
        let Runnable { graph, frees_on_launch, last_launch, .. } = &self.runnables[id];
        let (graph, frees_on_launch, last_launch) =
            (graph.clone(), *frees_on_launch, last_launch.clone());
        graph.branches.iter().try_for_each(|&context| self.check_health(context))?;
        self.hand_out_allocations(&graph, frees_on_launch)?;

        let start = self.enqueue_marker(stream, last_launch.into_iter().collect())?;
        let mut branches = vec![None; graph.branches.len()];
        if graph.branches[0] == self.streams[stream].context {
            branches[0] = Some(stream);
        }
        let mut ends: Vec<Mark> = Vec::with_capacity(graph.nodes.len());
        let queued = graph.nodes.iter().try_for_each(|node| {
            let context = graph.branches[node.branch];
            let branch = *branches[node.branch].get_or_insert_with(|| self.create_branch(context));
            let after = node.after.iter().map(|&earlier| &ends[earlier]).chain([&start]);
            self.enqueue(branch, node.task.clone(), after.cloned().collect())
                .map(|end| ends.push(end))
        });
        let mut last_of_branches = Vec::new();
        for branch in branches.into_iter().flatten().filter(|&branch| branch != stream) {
            last_of_branches.extend(self.streams[branch].last.clone());
            self.destroy_stream(branch);
        }
        self.runnables[id].last_launch = Some(self.enqueue_marker(stream, last_of_branches)?);
        queued
    }

    /// Makes what a graph allocates and does not free usable by work that is queued after it.
    fn hand_out_allocations(&mut self, graph: &Graph, frees_on_launch: bool) -> Result {
        let freed: Vec<u64> = (graph.nodes.iter())
            .filter_map(|node| {
                if let Work::CapturedFree(start) = node.task.work { Some(start) } else { None }
            })
            .collect();
        for allocation in graph.allocations().filter(|it| !freed.contains(&it.start)) {
            let is_live =
                self.memory.find(allocation.start).is_some_and(|it| it.state == State::Live);
            if is_live && !frees_on_launch {
                return Err(INVALID_VALUE.because("the last launch's allocations were not freed"));
            }
            self.memory.revive(allocation);
        }
        Ok(())
    }
}
