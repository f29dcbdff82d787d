//! Where a capturing stream is in the driver's graph, for nodes that no call on a stream makes.

use crate::driver::{Version, call};
use crate::{Error, ErrorKind, Result, Stream, sys};
use std::ptr::{null, null_mut};

/// The first driver that has these calls with the signatures used here.
pub(super) const LEAST_DRIVER: Version = Version { major: 12, minor: 3 };

pub(super) struct Position {
    /// The graph that the stream adds to.
    pub graph: sys::CUgraph,
    /// The nodes that its next one follows.
    pub last_nodes: Vec<sys::CUgraphNode>,
}

/// Whether a call has failed because the driver has given its capture up.
pub(super) fn is_spoilt<T>(result: &Result<T>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Capture)
}

impl Position {
    /// The context is current.
    pub fn of(stream: &Stream) -> Result<Self> {
        let (mut status, mut graph, mut nodes, mut edges, mut count) =
            (0, null_mut(), null(), null(), 0);
        // SAFETY: the call only writes its answers, and its list lasts until the stream's next call.
        unsafe {
            call!(cuStreamGetCaptureInfo(
                stream.cu_stream(),
                &mut status,
                null_mut(),
                &mut graph,
                &mut nodes,
                &mut edges,
                &mut count
            ))?;
            if status != sys::CUstreamCaptureStatus_enum_CU_STREAM_CAPTURE_STATUS_ACTIVE {
                return Err(Self::spoilt());
            }
            Ok(Self { graph, last_nodes: (0..count).map(|index| *nodes.add(index)).collect() })
        }
    }

    /// The error for a capture that an earlier call has spoilt.
    pub fn spoilt() -> Error {
        Error::from_status("capturing", sys::cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)
    }

    /// Makes `node` the stream's next.
    ///
    /// # Safety
    ///
    /// The node is in the stream's graph, which no other thread is using.
    pub unsafe fn advance(stream: &Stream, mut node: sys::CUgraphNode) -> Result<()> {
        let Self { graph, last_nodes } = Self::of(stream)?;
        let set =
            sys::CUstreamUpdateCaptureDependencies_flags_enum_CU_STREAM_SET_CAPTURE_DEPENDENCIES;
        // SAFETY: all the nodes are in that graph, and each list has one entry.
        unsafe {
            for earlier in &last_nodes {
                call!(cuGraphAddDependencies(graph, earlier, &node, null(), 1))?;
            }
            call!(cuStreamUpdateCaptureDependencies(stream.cu_stream(), &mut node, null(), 1, set))
        }
    }
}
