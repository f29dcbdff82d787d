//! Capture and graphs.

use super::*;

pub(super) fn known<T>(registry: &Registry<T>, id: Id<T>) -> Result<&T> {
    registry.get(id).map_err(|_| INVALID_VALUE)
}

pub fn cuStreamBeginCapture(
    driver: &mut Locked,
    stream: Id<Stream>,
    mode: CUstreamCaptureMode,
) -> Result {
    let stream = driver.stream(stream)?;
    driver.begin_capture(stream, mode)
}

pub fn cuStreamEndCapture(driver: &mut Locked, stream: Id<Stream>, graph: Out<CUgraph>) -> Result {
    graph.offer(std::ptr::null_mut())?;
    // A capture that outlived its context would go on forbidding calls to other contexts.
    let stream =
        driver.stream(stream).inspect_err(|_| _ = driver.abandon_capture_begun_on(stream))?;
    let captured = driver.end_capture(stream)?;
    graph.set_with(|| Ok(driver.graphs.add(captured).raw()))
}

pub fn cuStreamIsCapturing(
    driver: &mut Locked,
    stream: Id<Stream>,
    status: Out<CUstreamCaptureStatus>,
) -> Result {
    let stream = driver.stream(stream)?;
    require(driver.implicit_captures(stream).is_empty(), STREAM_CAPTURE_IMPLICIT)?;
    let capture =
        driver.streams[stream].capture.as_ref().map(|tail| &driver.captures[tail.capture]);
    status.set(match capture.map(|capture| capture.invalidated) {
        None => CUstreamCaptureStatus_enum_CU_STREAM_CAPTURE_STATUS_NONE,
        Some(false) => CUstreamCaptureStatus_enum_CU_STREAM_CAPTURE_STATUS_ACTIVE,
        Some(true) => CUstreamCaptureStatus_enum_CU_STREAM_CAPTURE_STATUS_INVALIDATED,
    })
}

pub fn cuThreadExchangeStreamCaptureMode(_: &mut Locked, mode: Out<CUstreamCaptureMode>) -> Result {
    mode.set(thread::CAPTURE_MODE.replace(mode.as_input().get()?))
}

pub fn cuGraphDestroy(driver: &mut Locked, id: Id<Graph>) -> Result {
    valid(driver.graphs.remove(id).is_some())
}

pub(super) fn node_handle(node: &Node) -> Id<Node> {
    Id::new(std::sync::Arc::as_ptr(&node.task) as u64)
}

pub fn cuGraphGetNodes(
    driver: &mut Locked,
    id: Id<Graph>,
    list: Out<CUgraphNode>,
    count: Out<usize>,
) -> Result {
    let mut handles: Vec<_> = known(&driver.graphs, id)?.nodes.iter().map(node_handle).collect();
    if list.is_null() {
        return count.set(handles.len());
    }
    let room = count.as_input().get()?;
    count.set(room.min(handles.len()))?;
    handles.resize(room, Id::NULL);
    list_handles(list, room, &handles)
}

pub fn cuGraphDebugDotPrint(
    driver: &mut Locked,
    id: Id<Graph>,
    path: In<c_char>,
    _: c_uint,
) -> Result {
    let dot = known(&driver.graphs, id)?.to_dot();
    std::fs::write(path.text()?, dot).map_err(|error| OPERATING_SYSTEM.because(error))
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
    let graph = known(&driver.graphs, source)?.clone();
    driver.check_health(graph.branches[0])?;
    driver.forbid_strict_captures()?;
    let is_taken = driver.runnables.iter().any(|(_, runnable)| runnable.source == source);
    require(!is_taken || graph.allocations().next().is_none(), NOT_SUPPORTED)?;
    let new =
        Runnable { graph, source, frees_on_launch: flags & auto_free != 0, last_launch: None };
    runnable.set_with(|| Ok(driver.runnables.add(new).raw()))
}

pub fn cuGraphUpload(driver: &mut Locked, id: Id<Runnable>, stream: Id<Stream>) -> Result {
    known(&driver.runnables, id)?;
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
fn difference(old: &Graph, new: &Graph) -> Option<(CUgraphExecUpdateResult, Id<Node>)> {
    let topology = CUgraphExecUpdateResult_enum_CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    if old.nodes.len() != new.nodes.len() {
        return Some((topology, Id::NULL));
    }
    let kind = |node: &Node| {
        let is_fill =
            matches!(node.task.work, Work::Transfer(Transfer { from: Source::Pattern(_), .. }));
        (std::mem::discriminant(&node.task.work), is_fill)
    };
    old.nodes.iter().zip(&new.nodes).find_map(|(old, new)| {
        let type_changed =
            CUgraphExecUpdateResult_enum_CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
        let reason = (old.after != new.after).then_some(topology);
        reason.or((kind(old) != kind(new)).then_some(type_changed)).map(|it| (it, node_handle(new)))
    })
}

pub fn cuGraphExecUpdate(
    driver: &mut Locked,
    id: Id<Runnable>,
    source: Id<Graph>,
    info: Out<CUgraphExecUpdateResultInfo>,
) -> Result {
    let graph = known(&driver.graphs, source)?.clone();
    let difference = difference(&known(&driver.runnables, id)?.graph, &graph);
    let (result, node) = difference.unwrap_or((0, Id::NULL));
    info.set(CUgraphExecUpdateResultInfo { result, errorNode: node.raw(), ..Default::default() })?;
    require(difference.is_none(), GRAPH_EXEC_UPDATE_FAILURE)?;
    driver.runnables[id].graph = graph;
    Ok(())
}

pub fn cuGraphExecDestroy(driver: &mut Locked, id: Id<Runnable>) -> Result {
    driver.forbid_strict_captures()?;
    valid(driver.runnables.remove(id).is_some())
}
