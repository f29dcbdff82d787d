//! Graphs, and the edges between their nodes.
//!
//! An edge's data can allow two nodes to overlap. They need not, so every edge is a plain one here.

use super::*;

pub fn cuGraphCreate(driver: &mut Locked, graph: Out<CUgraph>, flags: c_uint) -> Result {
    valid(flags == 0)?;
    let empty = Graph { branches: vec![driver.current()?], ..Graph::default() };
    graph.set_with(|| Ok(driver.graphs.add(empty).raw()))
}

/// A capture refers to its graph and to the places of its nodes, so neither may go meanwhile.
fn check_not_captured(driver: &Driver, id: Id<Graph>) -> Result {
    require(driver.captures.find_all(|capture| capture.graph == id).is_empty(), ILLEGAL_STATE)
}

pub fn cuGraphDestroy(driver: &mut Locked, id: Id<Graph>) -> Result {
    driver.graph(id)?;
    check_not_captured(driver, id).map(|()| driver.destroy_graph(id))
}

pub fn cuGraphDestroyNode(driver: &mut Locked, node: Id<Node>) -> Result {
    let (graph, index) = driver.find_node(node)?;
    check_not_captured(driver, graph)?;
    require(!driver.graphs[graph].has_memory_nodes(), NOT_SUPPORTED)?;
    let node = driver.graphs[graph].remove(index);
    driver.destroy_child_of(&node.task);
    Ok(())
}

pub(super) fn clone_of(driver: &mut Driver, id: Id<Graph>) -> Result<Id<Graph>> {
    require(!driver.graph(id)?.is_one_of_a_kind(), NOT_SUPPORTED)?;
    driver.clone_graph(id)
}

pub fn cuGraphClone(driver: &mut Locked, clone: Out<CUgraph>, id: Id<Graph>) -> Result {
    clone.set_with(|| clone_of(driver, id).map(Id::raw))
}

pub fn cuGraphNodeFindInClone(
    driver: &mut Locked,
    node: Out<CUgraphNode>,
    original: Id<Node>,
    clone: Id<Graph>,
) -> Result {
    driver.node(original)?;
    let found = driver.graph(clone)?.nodes.iter().find(|it| it.original == original);
    node.set(found.ok_or(INVALID_VALUE)?.id.raw())
}

/// The places of the listed nodes in a graph. None may be listed twice.
pub(super) fn indices_of(
    graph: &Graph,
    nodes: &In<CUgraphNode>,
    count: usize,
) -> Result<Vec<usize>> {
    let index = |raw| graph.index_of(Id::new(raw as u64));
    let indices: Vec<_> = nodes.list(count)?.into_iter().map(index).collect::<Result<_>>()?;
    valid(std::collections::BTreeSet::from_iter(&indices).len() == count).map(|()| indices)
}

/// Answers a query for nodes: their number if there is no list, or else as many as `count` has
/// room for.
fn list_nodes(
    graph: &Graph,
    indices: impl Iterator<Item = usize>,
    list: Out<CUgraphNode>,
    edge_data: Option<Out<CUgraphEdgeData>>,
    count: &Out<usize>,
) -> Result {
    let mut handles: Vec<_> = indices.map(|index| graph.nodes[index].id).collect();
    if list.is_null() {
        return count.set(handles.len());
    }
    let room = count.as_input().get()?;
    count.set(room.min(handles.len()))?;
    handles.resize(room, Id::NULL);
    if let Some(data) = edge_data.filter(|data| !data.is_null()) {
        (0..room).try_for_each(|index| data.set_at(index, Default::default()))?;
    }
    list_handles(list, room, &handles)
}

pub fn cuGraphGetNodes(
    driver: &mut Locked,
    id: Id<Graph>,
    list: Out<CUgraphNode>,
    count: Out<usize>,
) -> Result {
    let graph = driver.graph(id)?;
    list_nodes(graph, 0..graph.nodes.len(), list, None, &count)
}

pub fn cuGraphGetRootNodes(
    driver: &mut Locked,
    id: Id<Graph>,
    list: Out<CUgraphNode>,
    count: Out<usize>,
) -> Result {
    let graph = driver.graph(id)?;
    let roots = (0..graph.nodes.len()).filter(|&index| graph.nodes[index].after.is_empty());
    list_nodes(graph, roots, list, None, &count)
}

pub fn cuGraphGetEdges(
    driver: &mut Locked,
    id: Id<Graph>,
    from: Out<CUgraphNode>,
    to: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    let graph = driver.graph(id)?;
    valid(from.is_null() == to.is_null())?;
    list_nodes(graph, graph.edges().map(|edge| edge.0), from, Some(data), &count)?;
    list_nodes(graph, graph.edges().map(|edge| edge.1), to, None, &count)
}

pub fn cuGraphNodeGetDependencies(
    driver: &mut Locked,
    node: Id<Node>,
    list: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    let (graph, index) = driver.find_node(node)?;
    let graph = &driver.graphs[graph];
    list_nodes(graph, graph.nodes[index].after.iter().copied(), list, Some(data), &count)
}

pub fn cuGraphNodeGetDependentNodes(
    driver: &mut Locked,
    node: Id<Node>,
    list: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    let (graph, index) = driver.find_node(node)?;
    let graph = &driver.graphs[graph];
    let later = graph.edges().filter(|edge| edge.0 == index).map(|edge| edge.1);
    list_nodes(graph, later, list, Some(data), &count)
}

/// Adds or removes edges, each of which must be absent or present before.
fn change_edges(
    driver: &mut Driver,
    id: Id<Graph>,
    [from, to]: [In<CUgraphNode>; 2],
    count: usize,
    adds: bool,
) -> Result {
    driver.graph(id)?;
    let graph = &mut driver.graphs[id];
    for (from, to) in from.list(count)?.into_iter().zip(to.list(count)?) {
        let [from, to] = [from, to].map(|raw| graph.index_of(Id::new(raw as u64)));
        let (from, to) = (from?, to?);
        let after = &mut graph.nodes[to].after;
        valid(from != to && after.contains(&from) != adds)?;
        if adds { after.push(from) } else { after.retain(|&earlier| earlier != from) }
    }
    Ok(())
}

pub fn cuGraphAddDependencies(
    driver: &mut Locked,
    id: Id<Graph>,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    _: In<CUgraphEdgeData>,
    count: usize,
) -> Result {
    change_edges(driver, id, [from, to], count, true)
}

pub fn cuGraphRemoveDependencies(
    driver: &mut Locked,
    id: Id<Graph>,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    _: In<CUgraphEdgeData>,
    count: usize,
) -> Result {
    change_edges(driver, id, [from, to], count, false)
}

pub fn cuGraphDebugDotPrint(
    driver: &mut Locked,
    id: Id<Graph>,
    path: In<c_char>,
    _: c_uint,
) -> Result {
    let dot = driver.graph(id)?.to_dot();
    std::fs::write(path.text()?, dot).map_err(|error| OPERATING_SYSTEM.because(error))
}
