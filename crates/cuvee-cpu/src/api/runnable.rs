//! Instantiating, launching and updating graphs, and the memory that their launches hold.

use super::*;

pub(super) fn runnable(driver: &mut Driver, id: Id<Runnable>) -> Result<&mut Runnable> {
    driver.runnables.get_mut(id).map_err(|_| INVALID_VALUE)
}

pub fn cuGraphInstantiateWithFlags(
    driver: &mut Locked,
    runnable: Out<CUgraphExec>,
    source: Id<Graph>,
    flags: u64,
) -> Result {
    let auto_free =
        u64::from(CUgraphInstantiate_flags_enum_CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    let on_device =
        u64::from(CUgraphInstantiate_flags_enum_CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
    let priority =
        u64::from(CUgraphInstantiate_flags_enum_CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    valid([0, auto_free, on_device].contains(&(flags & !priority)))?;
    let graph = driver.snapshot(source)?;
    driver.check_health(graph.branches[0])?;
    driver.forbid_strict_captures()?;
    let is_taken = driver.runnables.iter().any(|(_, runnable)| runnable.source == source);
    require(!is_taken || !graph.is_one_of_a_kind(), NOT_SUPPORTED)?;
    let new = Runnable { graph, source, flags, last_launch: None };
    runnable.set_with(|| Ok(driver.runnables.add(new).raw()))
}

pub fn cuGraphInstantiateWithParams(
    driver: &mut Locked,
    runnable: Out<CUgraphExec>,
    source: Id<Graph>,
    parameters: Out<CUDA_GRAPH_INSTANTIATE_PARAMS>,
) -> Result {
    let mut asked = parameters.as_input().get()?;
    let upload = u64::from(CUgraphInstantiate_flags_enum_CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD);
    let made = cuGraphInstantiateWithFlags(driver, runnable, source, asked.flags & !upload);
    (asked.hErrNode_out, asked.result_out) = (std::ptr::null_mut(), made.is_err().into());
    parameters.set(asked).and(made)
}

pub fn cuGraphExecGetFlags(driver: &mut Locked, id: Id<Runnable>, flags: Out<u64>) -> Result {
    flags.set(runnable(driver, id)?.flags)
}

pub fn cuGraphUpload(driver: &mut Locked, id: Id<Runnable>, stream: Id<Stream>) -> Result {
    runnable(driver, id)?;
    driver.stream_outside_capture(stream).map(drop)
}

pub fn cuGraphLaunch(driver: &mut Locked, id: Id<Runnable>, handle: Id<Stream>) -> Result {
    let stream = driver.stream(handle)?;
    let context = driver.streams[stream].context;
    wait_for_drains(driver, context);
    cuGraphUpload(driver, id, handle)?;
    driver.capture_of(stream)?;
    driver.launch_graph(id, stream)
}

/// Why one graph cannot take another's place, and at which of its nodes.
pub(super) fn difference(old: &Graph, new: &Graph) -> Option<(CUgraphExecUpdateResult, Id<Node>)> {
    let topology = CUgraphExecUpdateResult_enum_CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    let type_changed = CUgraphExecUpdateResult_enum_CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
    if old.nodes.len() != new.nodes.len() {
        return Some((topology, Id::NULL));
    }
    old.nodes.iter().zip(&new.nodes).find_map(|(old, new)| match (&old.task.work, &new.task.work) {
        _ if old.after != new.after => Some((topology, new.id)),
        (Work::Embedded(old), Work::Embedded(new)) => difference(old, new),
        (was, is) => (node_type(was) != node_type(is)).then_some((type_changed, new.id)),
    })
}

pub fn cuGraphExecUpdate(
    driver: &mut Locked,
    id: Id<Runnable>,
    source: Id<Graph>,
    info: Out<CUgraphExecUpdateResultInfo>,
) -> Result {
    let mut graph = driver.snapshot(source)?;
    let old = &mut runnable(driver, id)?.graph;
    let difference = difference(old, &graph);
    let (result, node) = difference.unwrap_or((0, Id::NULL));
    info.set(CUgraphExecUpdateResultInfo { result, errorNode: node.raw(), ..Default::default() })?;
    require(difference.is_none(), GRAPH_EXEC_UPDATE_FAILURE)?;
    // The instance is still addressed through the nodes that it was made from.
    for (new, old) in graph.nodes.iter_mut().zip(&old.nodes) {
        (new.id, new.enabled) = (old.id, old.enabled);
    }
    *old = graph;
    Ok(())
}

/// An instance's node of a type that can be switched off.
fn switchable(driver: &mut Driver, id: Id<Runnable>, node: Id<Node>) -> Result<&mut Node> {
    let graph = &mut runnable(driver, id)?.graph;
    let node = graph.index_of(node).map(|index| &mut graph.nodes[index])?;
    valid(matches!(node.task.work, Work::Kernel(_) | Work::Transfer(_))).map(|()| node)
}

pub fn cuGraphNodeSetEnabled(
    driver: &mut Locked,
    id: Id<Runnable>,
    node: Id<Node>,
    enabled: c_uint,
) -> Result {
    switchable(driver, id, node).map(|node| node.enabled = enabled != 0)
}

pub fn cuGraphNodeGetEnabled(
    driver: &mut Locked,
    id: Id<Runnable>,
    node: Id<Node>,
    enabled: Out<c_uint>,
) -> Result {
    enabled.set(switchable(driver, id, node)?.enabled.into())
}

pub fn cuGraphExecDestroy(driver: &mut Locked, id: Id<Runnable>) -> Result {
    driver.forbid_strict_captures()?;
    valid(driver.runnables.remove(id).is_some())
}

pub fn cuDeviceGetGraphMemAttribute(
    driver: &mut Locked,
    ordinal: CUdevice,
    attribute: CUgraphMem_attribute,
    value: Out<c_void>,
) -> Result {
    let device = driver.device(ordinal)?;
    value.cast().set(match attribute {
        CUgraphMem_attribute_enum_CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT
        | CUgraphMem_attribute_enum_CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT => device.graph_bytes,
        CUgraphMem_attribute_enum_CU_GRAPH_MEM_ATTR_USED_MEM_HIGH
        | CUgraphMem_attribute_enum_CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH => device.graph_bytes_peak,
        _ => return Err(INVALID_VALUE),
    })
}

pub fn cuDeviceSetGraphMemAttribute(
    driver: &mut Locked,
    ordinal: CUdevice,
    attribute: CUgraphMem_attribute,
    value: In<c_void>,
) -> Result {
    let device = driver.device(ordinal)?;
    let is_peak = attribute == CUgraphMem_attribute_enum_CU_GRAPH_MEM_ATTR_USED_MEM_HIGH
        || attribute == CUgraphMem_attribute_enum_CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
    valid(is_peak && value.cast::<u64>().get()? == 0)?;
    device.graph_bytes_peak = device.graph_bytes;
    Ok(())
}

pub fn cuDeviceGraphMemTrim(driver: &mut Locked, ordinal: CUdevice) -> Result {
    driver.device(ordinal)?.graph_bytes = driver.live_graph_bytes(ordinal);
    Ok(())
}
