//! Conditional nodes, which run a graph of their own if, or while, a value is set.

use super::wait::wait_until;
use super::{Driver, Graph, Id, Locked, Mark, Stream, Work, lock};
use crate::status::{NOT_SUPPORTED, Result, require};
use cuvee_sys::*;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// What a conditional handle stands for. Graphs and their instances keep it alive.
pub struct Condition {
    pub value: AtomicU32,
    /// What each launch sets it to first.
    pub default: Option<u32>,
}

/// A conditional node. Its bodies are handles in a graph, and copies in an instance.
pub struct Conditional<Body> {
    pub condition: Arc<Condition>,
    pub kind: CUgraphConditionalNodeType,
    pub bodies: Vec<Body>,
}

/// Serves a kernel's `cudaGraphSetConditional`.
pub fn set_condition(handle: u64, value: u32) -> bool {
    let condition = lock().conditions.get(Id::new(handle)).ok().and_then(Weak::upgrade);
    condition.map(|condition| condition.value.store(value, Relaxed)).is_some()
}

impl Graph {
    pub fn has_conditionals(&self) -> bool {
        let mut works = self.nodes.iter().map(|node| &node.task.work);
        works.any(|work| matches!(work, Work::Conditional(_) | Work::Decide(_)))
    }

    /// The conditions of an instance, with those of its bodies.
    pub(super) fn all_conditions(&self) -> Vec<Arc<Condition>> {
        let of_node = |work: &Work| match work {
            Work::Decide(node) => node.bodies.iter().flat_map(Self::all_conditions).collect(),
            _ => Vec::new(),
        };
        let nested = self.nodes.iter().flat_map(|node| of_node(&node.task.work));
        nested.chain(self.conditions.iter().cloned()).collect()
    }

    fn may_be_a_body(&self) -> bool {
        self.nodes.iter().all(|node| match &node.task.work {
            Work::Embedded(child) => child.may_be_a_body(),
            work => matches!(
                work,
                Work::Kernel(_) | Work::Transfer(_) | Work::Nothing | Work::Decide(_)
            ),
        })
    }
}

impl Conditional<Id<Graph>> {
    pub(super) fn snapshot(&self, driver: &Driver) -> Result<Conditional<Graph>> {
        let bodies = self.bodies.iter().map(|&body| driver.snapshot(body));
        let bodies = bodies.collect::<Result<Vec<_>>>()?;
        let rule = "a conditional's body may hold only kernels, copies, fills and further graphs";
        require(bodies.iter().all(Graph::may_be_a_body), NOT_SUPPORTED.because(rule))?;
        Ok(Conditional { condition: self.condition.clone(), kind: self.kind, bodies })
    }
}

impl Conditional<Graph> {
    #[allow(non_upper_case_globals)]
    fn chosen_body(&self) -> Option<&Graph> {
        let value = self.condition.value.load(Relaxed);
        self.bodies.get(match self.kind {
            CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_SWITCH => value as usize,
            _ => usize::from(value == 0),
        })
    }

    /// Runs the node, which is at the front of `stream`. Its bodies go on a stream of their own.
    pub(super) fn perform(&self, driver: &mut Locked, stream: Id<Stream>) -> Result {
        let context = driver.streams[stream].context;
        let branch = driver.create_branch(context);
        let mut run = || {
            while let Some(body) = self.chosen_body() {
                let start = Mark::default();
                start.reach(driver.streams[stream].clock.clone());
                let end = driver.enqueue_graph(body, branch, vec![start])?;
                wait_until(driver, |_| end.reached().is_some());
                end.reached().inspect(|(clock, _)| driver.streams[stream].clock.join(clock));
                let is_loop = self.kind == CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_WHILE;
                if !is_loop || driver.check_health(context).is_err() {
                    break;
                }
            }
            Ok(())
        };
        let outcome = run();
        driver.destroy_stream(branch);
        outcome
    }
}

impl Condition {
    pub(super) fn reset(&self) {
        self.default.inspect(|&value| self.value.store(value, Relaxed));
    }
}
