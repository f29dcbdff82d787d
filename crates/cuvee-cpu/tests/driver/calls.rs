//! Short ways to call the driver under test.

use cuvee_sys::*;
use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

/// Set for a child process that is to ask NVIDIA's driver instead of the CPU device.
pub const ON_GPU: &str = "CUVEE_TEST_ON_GPU";

pub static TABLE: LazyLock<Table> = LazyLock::new(|| match std::env::var_os(ON_GPU) {
    Some(_) => load().unwrap(),
    None => cuvee_cpu::table(),
});

pub const KERNELS: &str = include_str!("kernels.ptx");
pub const NON_BLOCKING: u32 = CUstream_flags_enum_CU_STREAM_NON_BLOCKING;

/// Calls an entry point, and gives its status.
macro_rules! status {
    ($name:ident($($arg:expr),*)) => {{
        let entry = $crate::calls::TABLE.$name;
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: the tests' host pointers are null or live, and the driver checks the rest.
        unsafe { entry($($arg),*) }
    }};
}

/// Calls an entry point that must succeed. `_` stands for a first parameter that is an output.
macro_rules! ok {
    ($name:ident(_ $(, $arg:expr)*)) => {{
        let mut output = Default::default();
        ok!($name(&mut output $(, $arg)*));
        output
    }};
    ($name:ident($($arg:expr),*)) => {
        assert_eq!(status!($name($($arg),*)), 0, stringify!($name))
    };
}

/// Somewhere for an output that the test does not read.
pub fn ignored<T: Default>() -> *mut T {
    Box::into_raw(Box::default())
}

/// Makes a device's primary context current.
pub fn enter(device: usize) -> CUcontext {
    ok!(cuInit(0));
    let context = ok!(cuDevicePrimaryCtxRetain(_, device as i32));
    ok!(cuCtxSetCurrent(context));
    context
}

pub fn stream() -> CUstream {
    ok!(cuStreamCreate(_, NON_BLOCKING))
}

pub fn record(stream: CUstream) -> CUevent {
    let event = ok!(cuEventCreate(_, 0));
    ok!(cuEventRecord(event, stream));
    event
}

pub fn allocate(bytes: usize) -> CUdeviceptr {
    ok!(cuMemAlloc(_, bytes))
}

/// Zeroed pinned memory.
pub fn pinned(bytes: usize) -> CUdeviceptr {
    let memory: *mut c_void = ok!(cuMemHostAlloc(_, bytes, CU_MEMHOSTALLOC_DEVICEMAP));
    // SAFETY: it was just allocated with this size.
    unsafe { memory.write_bytes(0, bytes) };
    memory as CUdeviceptr
}

/// A word of pinned or managed memory that is never freed.
pub fn word(address: CUdeviceptr) -> &'static std::sync::atomic::AtomicU32 {
    // SAFETY: the callers' addresses are aligned, visible to the host, and leaked.
    unsafe { std::sync::atomic::AtomicU32::from_ptr(address as *mut u32) }
}

pub fn c_text(text: &str) -> CString {
    CString::new(text).unwrap()
}

pub fn module() -> CUmodule {
    let text = c_text(KERNELS);
    ok!(cuModuleLoadData(_, text.as_ptr().cast()))
}

pub fn function(module: CUmodule, name: &CStr) -> CUfunction {
    ok!(cuModuleGetFunction(_, module, name.as_ptr()))
}

/// Launches one block. Each argument is cut to its parameter's size.
pub fn launch(function: CUfunction, threads: u32, stream: CUstream, arguments: &[u64]) -> CUresult {
    let mut list: Vec<_> = arguments.iter().map(|value| &raw const *value as *mut c_void).collect();
    let list = list.as_mut_ptr();
    status!(cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, list, null_mut()))
}

pub fn begin_capture(stream: CUstream) {
    ok!(cuStreamBeginCapture(stream, CUstreamCaptureMode_enum_CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

pub fn end_capture(stream: CUstream) -> CUgraph {
    let mut graph = null_mut();
    ok!(cuStreamEndCapture(stream, &mut graph));
    graph
}

pub fn instantiate(graph: CUgraph) -> CUgraphExec {
    ok!(cuGraphInstantiateWithFlags(_, graph, 0))
}

pub fn load_library(image: &CStr) -> (CUresult, CUlibrary) {
    let (mut library, image, none) = (null_mut(), image.as_ptr().cast(), null_mut());
    let values = null_mut();
    (status!(cuLibraryLoadData(&mut library, image, none, values, 0, none, values, 0)), library)
}

pub fn on_device(id: i32) -> CUmemLocation {
    CUmemLocation { type_: CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE, id }
}

pub fn pool_properties(device: i32) -> CUmemPoolProps {
    let pinned = CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED;
    CUmemPoolProps { allocType: pinned, location: on_device(device), ..Default::default() }
}

pub fn physical_properties(device: i32) -> CUmemAllocationProp {
    let pinned = CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED;
    CUmemAllocationProp { type_: pinned, location: on_device(device), ..Default::default() }
}

pub fn read_write(device: i32) -> CUmemAccessDesc {
    let flags = CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    CUmemAccessDesc { location: on_device(device), flags }
}
