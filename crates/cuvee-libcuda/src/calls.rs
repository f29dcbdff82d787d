//! The calls that are implemented, under their symbols' names. Each has the contract that `cuda.h`
//! states.

use crate::symbols::SYMBOLS;
use cuvee_cpu::entry::{self, with_per_thread_stream, without_version};
use cuvee_sys::*;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

macro_rules! both_variants {
    ($($name:ident = $symbol:ident @ $version:literal ($($arg:ident: $ty:ty),*);)*) => {
        $(
            #[allow(dead_code, reason = "cuvee's own calls are only looked up")]
            pub unsafe extern "C" fn $symbol<const PER_THREAD: bool>($($arg: $ty),*) -> CUresult {
                // SAFETY: the entry point has the same contract.
                let call = || unsafe { entry::$symbol($($arg),*) };
                if PER_THREAD { with_per_thread_stream(call) } else { call() }
            }
        )*

        /// Each entry point of the CPU device, with its symbol.
        const IMPLEMENTED: &[(&str, *mut c_void)] = &[$((stringify!($symbol), entry::$symbol as _),)*];
    };
}

with_entry_points!(both_variants);

/// The CPU device's own look-up, with the per-thread variants and the stubs added.
pub unsafe extern "C" fn cuGetProcAddress_v2<const PER_THREAD: bool>(
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: u64,
    found: *mut CUdriverProcAddressQueryResult,
) -> CUresult {
    // SAFETY: the caller vouches for the pointers.
    let status = unsafe { cuvee_cpu::get_proc_address(name, function, version, 0, found) };
    if status != cudaError_enum_CUDA_SUCCESS {
        return status;
    }
    // SAFETY: the look-up succeeded, so the name is a C string and the output is live.
    let (name, function) = unsafe { (CStr::from_ptr(name).to_string_lossy(), &mut *function) };
    let mut signatures = IMPLEMENTED.iter().filter(|it| without_version(it.0) == name).peekable();
    let symbol = match &*name {
        "cuGetProcAddress" if version >= 12000 => Some("cuGetProcAddress_v2"),
        _ if signatures.peek().is_none() => Some(&*name),
        _ => signatures.find(|it| it.1 == *function).map(|it| it.0),
    };
    if let Some((_, variants)) = SYMBOLS.iter().find(|it| Some(it.0) == symbol) {
        let per_thread =
            CUdriverProcAddress_flags_enum_CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
        *function = variants[usize::from(flags == per_thread.into())] as _;
        // SAFETY: the caller vouches that it is null or live.
        if let Some(found) = unsafe { found.as_mut() } {
            *found = CUdriverProcAddressQueryResult_enum_CU_GET_PROC_ADDRESS_SUCCESS;
        }
    }
    status
}

/// Writes older signatures of calls, as programs built with CUDA 12 use them, over the latest.
macro_rules! older_signatures {
    ($($symbol:ident($($arg:ident: $ty:ty),*) = $latest:ident($($value:expr),*);)*) => {$(
        pub unsafe extern "C" fn $symbol<const PER_THREAD: bool>($($arg: $ty),*) -> CUresult {
            // SAFETY: the contract is the same, and each added argument may be null or zero.
            unsafe { $latest::<PER_THREAD>($($value),*) }
        }
    )*};
}

type Nodes = *mut CUgraphNode;

older_signatures! {
    cuGetProcAddress(name: *const c_char, function: *mut *mut c_void, version: c_int, flags: u64)
        = cuGetProcAddress_v2(name, function, version, flags, null_mut());
    cuDeviceGetUuid(uuid: *mut CUuuid, device: CUdevice) = cuDeviceGetUuid_v2(uuid, device);
    cuGraphGetEdges(graph: CUgraph, from: Nodes, to: Nodes, count: *mut usize)
        = cuGraphGetEdges_v2(graph, from, to, null_mut(), count);
    cuGraphAddDependencies(graph: CUgraph, from: Nodes, to: Nodes, count: usize)
        = cuGraphAddDependencies_v2(graph, from, to, null_mut(), count);
    cuGraphRemoveDependencies(graph: CUgraph, from: Nodes, to: Nodes, count: usize)
        = cuGraphRemoveDependencies_v2(graph, from, to, null_mut(), count);
    cuGraphNodeGetDependencies(node: CUgraphNode, list: Nodes, count: *mut usize)
        = cuGraphNodeGetDependencies_v2(node, list, null_mut(), count);
    cuGraphNodeGetDependentNodes(node: CUgraphNode, list: Nodes, count: *mut usize)
        = cuGraphNodeGetDependentNodes_v2(node, list, null_mut(), count);
    cuGraphAddNode(node: Nodes, graph: CUgraph, after: Nodes, count: usize, given: *mut CUgraphNodeParams)
        = cuGraphAddNode_v2(node, graph, after, null_mut(), count, given);
    cuStreamUpdateCaptureDependencies(stream: CUstream, after: Nodes, count: usize, flags: c_uint)
        = cuStreamUpdateCaptureDependencies_v2(stream, after, null_mut(), count, flags);
    cuStreamGetCaptureInfo_v2(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        after: *mut *const CUgraphNode, count: *mut usize
    ) = cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, null_mut(), count);
}
