//! Graphs: their nodes and edges, and the graphs and objects that they own.

use super::{Allocation, Condition, Context, Driver, Id, Task, Work};
use crate::status::{INVALID_VALUE, NOT_SUPPORTED, Result, require};
use cuvee_sys::{CUlaunchAttributeID, CUlaunchAttributeValue};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::Write;
use std::sync::Arc;

/// The launch attributes that have been set on a stream or a node, as their bytes.
pub type Attributes = BTreeMap<CUlaunchAttributeID, [u8; size_of::<CUlaunchAttributeValue>()]>;

#[derive(Clone)]
pub struct Node {
    pub id: Id<Node>,
    /// The node that this is a clone of.
    pub original: Id<Node>,
    pub task: Arc<Task>,
    /// The nodes that it waits for.
    pub after: Vec<usize>,
    /// Nodes of one branch run on one stream.
    pub branch: usize,
    pub enabled: bool,
    pub attributes: Attributes,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The context of each branch.
    pub branches: Vec<Id<Context>>,
    /// What the conditional handles that were made for it stand for.
    pub conditions: Vec<Arc<Condition>>,
    /// The user objects that it holds, by handle, with the number of its references to each.
    pub objects: BTreeMap<u64, (Arc<UserObject>, u64)>,
}

/// Something of the program's, whose destructor runs when the last reference to it goes.
pub struct UserObject(pub Option<Box<dyn FnOnce() + Send + Sync>>);

impl Drop for UserObject {
    /// References go with the driver's lock held, which the program's code must not run under.
    fn drop(&mut self) {
        let spawn = |destructor| std::thread::Builder::new().spawn(destructor);
        self.0.take().map(spawn);
    }
}

/// A user object's handle, with the references that the program holds.
pub struct UserReferences {
    pub object: std::sync::Weak<UserObject>,
    pub held: Option<(Arc<UserObject>, u64)>,
}

impl Graph {
    pub fn push(&mut self, task: Arc<Task>, after: Vec<usize>, branch: usize) -> Id<Node> {
        let (id, attributes) = (Id::fresh(), Attributes::new());
        self.nodes.push(Node {
            id,
            original: Id::NULL,
            task,
            after,
            branch,
            enabled: true,
            attributes,
        });
        id
    }

    /// A branch on which a new node waits for these nodes and for nothing else.
    pub fn branch_after(&mut self, after: &[usize], context: Id<Context>) -> usize {
        let ends_its_branch = |&&index: &&usize| {
            let branch = self.nodes[index].branch;
            self.branches[branch] == context
                && self.nodes[index + 1..].iter().all(|later| later.branch != branch)
        };
        if let Some(&index) = after.iter().find(ends_its_branch) {
            return self.nodes[index].branch;
        }
        if !self.nodes.is_empty() || self.branches[0] != context {
            self.branches.push(context);
        }
        self.branches.len() - 1
    }

    pub fn index_of(&self, id: Id<Node>) -> Result<usize> {
        self.nodes.iter().rposition(|node| node.id == id).ok_or(INVALID_VALUE)
    }

    pub fn remove(&mut self, index: usize) -> Node {
        for node in &mut self.nodes {
            node.after.retain(|&earlier| earlier != index);
            node.after.iter_mut().for_each(|earlier| *earlier -= usize::from(*earlier > index));
        }
        self.nodes.remove(index)
    }

    /// Each edge, as the indices of its earlier and its later node.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.flat_map(|(to, node)| node.after.iter().map(move |&from| (from, to)))
    }

    /// The nodes' indices in an order that keeps every edge, and otherwise that of their making.
    /// A graph with a cycle has none.
    pub fn launch_order(&self) -> Result<Vec<usize>> {
        let mut successors = vec![Vec::new(); self.nodes.len()];
        self.edges().for_each(|(from, to)| successors[from].push(to));
        let mut waits: Vec<_> = self.nodes.iter().map(|node| node.after.len()).collect();
        let mut ready: BinaryHeap<_> =
            (0..waits.len()).filter(|&index| waits[index] == 0).map(Reverse).collect();
        let mut order = Vec::with_capacity(waits.len());
        while let Some(Reverse(index)) = ready.pop() {
            order.push(index);
            for &next in &successors[index] {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then_some(Reverse(next)));
            }
        }
        require(order.len() == waits.len(), NOT_SUPPORTED).map(|()| order)
    }

    pub fn allocations(&self) -> impl Iterator<Item = &Allocation> {
        self.nodes.iter().filter_map(|node| match &node.task.work {
            Work::Allocate(allocation) => Some(allocation),
            _ => None,
        })
    }

    /// Whether a node frees what another node of this graph allocates at this address.
    pub fn frees(&self, start: u64) -> bool {
        self.nodes.iter().any(|it| matches!(it.task.work, Work::CapturedFree(at) if at == start))
    }

    pub fn has_memory_nodes(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.task.work, Work::Allocate(_) | Work::Free(_)))
    }

    /// Whether it can have no clone, and only one instance at a time.
    pub fn is_one_of_a_kind(&self) -> bool {
        self.has_memory_nodes() || self.has_conditionals()
    }

    /// For each node, whether it is one of these or comes before one of them.
    pub fn up_to(&self, ends: &[usize]) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.nodes.len()], ends.to_vec());
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(&self.nodes[index].after);
            }
        }
        reached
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
    pub fn graph(&self, id: Id<Graph>) -> Result<&Graph> {
        self.graphs.get(id).map_err(|_| INVALID_VALUE)
    }

    /// The graph that a node is in, and its index there.
    pub fn find_node(&self, id: Id<Node>) -> Result<(Id<Graph>, usize)> {
        let mut graphs = self.graphs.iter();
        graphs.find_map(|(graph, it)| Some((graph, it.index_of(id).ok()?))).ok_or(INVALID_VALUE)
    }

    pub fn node(&self, id: Id<Node>) -> Result<&Node> {
        self.find_node(id).map(|(graph, index)| &self.graphs[graph].nodes[index])
    }

    /// A copy with handles of its own, and its own copies of the child graphs.
    pub fn clone_graph(&mut self, id: Id<Graph>) -> Result<Id<Graph>> {
        let mut graph = self.graph(id)?.clone();
        for node in &mut graph.nodes {
            node.original = std::mem::replace(&mut node.id, Id::fresh());
            if let Work::Child(child) = node.task.work {
                node.task = Task::unbounded(Work::Child(self.clone_graph(child)?));
            }
        }
        Ok(self.graphs.add(graph))
    }

    /// A copy that holds its children by value, so that no later change to a graph reaches it.
    pub fn snapshot(&self, id: Id<Graph>) -> Result<Graph> {
        let mut graph = self.graph(id)?.clone();
        graph.launch_order()?;
        for node in &mut graph.nodes {
            node.task = Task::unbounded(match &node.task.work {
                Work::Child(child) => Work::Embedded(self.snapshot(*child)?),
                Work::Conditional(conditional) => Work::Decide(conditional.snapshot(self)?),
                _ => continue,
            });
        }
        Ok(graph)
    }

    pub fn destroy_graph(&mut self, id: Id<Graph>) {
        let nodes = self.graphs.remove(id).map(|graph| graph.nodes).unwrap_or_default();
        nodes.iter().for_each(|node| self.destroy_child_of(&node.task));
    }

    pub fn destroy_child_of(&mut self, task: &Task) {
        match &task.work {
            Work::Child(child) => self.destroy_graph(*child),
            Work::Conditional(node) => node.bodies.iter().for_each(|&it| self.destroy_graph(it)),
            _ => {}
        }
    }
}
