//! Capturing a stream's work into a graph.

use super::*;

pub fn cuStreamBeginCapture(
    driver: &mut Locked,
    stream: Id<Stream>,
    mode: CUstreamCaptureMode,
) -> Result {
    let stream = driver.stream(stream)?;
    driver.begin_capture(stream, mode, None)
}

pub fn cuStreamBeginCaptureToGraph(
    driver: &mut Locked,
    stream: Id<Stream>,
    graph: Id<Graph>,
    dependencies: In<CUgraphNode>,
    _: In<CUgraphEdgeData>,
    count: usize,
    mode: CUstreamCaptureMode,
) -> Result {
    let stream = driver.stream(stream)?;
    let after = indices_of(driver.graph(graph)?, &dependencies, count)?;
    driver.begin_capture(stream, mode, Some((graph, after)))
}

pub fn cuStreamEndCapture(driver: &mut Locked, stream: Id<Stream>, graph: Out<CUgraph>) -> Result {
    graph.offer(std::ptr::null_mut())?;
    // A capture that outlived its context would go on forbidding calls to other contexts.
    let stream = driver.stream(stream).inspect_err(|_| driver.abandon_capture_begun_on(stream))?;
    driver.end_capture(stream, |captured| graph.offer(captured.raw()))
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

pub fn cuStreamGetCaptureInfo(
    driver: &mut Locked,
    stream: Id<Stream>,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    dependencies: Out<*const CUgraphNode>,
    edge_data: Out<*const CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    cuStreamIsCapturing(driver, stream, status)?;
    let stream = driver.stream(stream)?;
    let Driver { streams, captures, graphs, .. } = &mut **driver;
    let Some(tail) = &mut streams[stream].capture else { return Ok(()) };
    let captured = captures[tail.capture].graph;
    // The caller reads the two lists in place, until its next call on the stream.
    let handles = tail.nodes.iter().map(|&index| graphs[captured].nodes[index].id);
    tail.listed = (handles.collect(), vec![CUgraphEdgeData::default(); tail.nodes.len()]);
    id.offer(tail.capture.0)?;
    graph.offer(captured.raw())?;
    dependencies.offer(tail.listed.0.as_ptr().cast())?;
    edge_data.offer(tail.listed.1.as_ptr())?;
    count.offer(tail.nodes.len())
}

pub fn cuStreamUpdateCaptureDependencies(
    driver: &mut Locked,
    stream: Id<Stream>,
    dependencies: In<CUgraphNode>,
    _: In<CUgraphEdgeData>,
    count: usize,
    flags: c_uint,
) -> Result {
    let replace = CUstreamUpdateCaptureDependencies_flags_enum_CU_STREAM_SET_CAPTURE_DEPENDENCIES;
    valid(flags <= replace)?;
    let stream = driver.stream(stream)?;
    let capture = driver.capture_of(stream)?.ok_or(ILLEGAL_STATE)?;
    let nodes = indices_of(&driver.graphs[driver.captures[capture].graph], &dependencies, count)?;
    if let Some(tail) = driver.streams[stream].capture.as_mut().filter(|_| flags == replace) {
        tail.nodes.clear();
    }
    driver.follow(stream, Recording::Captured(capture, nodes))
}

pub fn cuThreadExchangeStreamCaptureMode(_: &mut Locked, mode: Out<CUstreamCaptureMode>) -> Result {
    mode.set(thread::CAPTURE_MODE.replace(mode.as_input().get()?))
}
