//! Reading a node back, whether it was added or captured.

use super::*;

pub(super) fn node_type(work: &Work) -> CUgraphNodeType {
    match work {
        Work::Kernel(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_KERNEL,
        Work::Transfer(Transfer { from: Source::Pattern(_), .. }) => {
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEMSET
        }
        Work::Transfer(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEMCPY,
        Work::Host(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_HOST,
        Work::Child(_) | Work::Embedded(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_GRAPH,
        Work::Conditional(_) | Work::Decide(_) => {
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_CONDITIONAL
        }
        Work::Record(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_EVENT_RECORD,
        Work::Wait(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_WAIT_EVENT,
        Work::Allocate(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEM_ALLOC,
        Work::Free(_) | Work::CapturedFree(_) => CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEM_FREE,
        Work::WaitValue { .. } | Work::WriteValue { .. } => {
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_BATCH_MEM_OP
        }
        Work::Nothing | Work::Hold(_) | Work::Keep(_) | Work::Reset(_) => {
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_EMPTY
        }
    }
}

/// Writes each query as a match on the node's work. A node of another type is an error.
macro_rules! queries {
    ($($name:ident -> $ty:ty = |$driver:pat_param, $work:pat_param| $value:expr;)*) => {$(
        pub fn $name(driver: &mut Locked, node: Id<Node>, answer: Out<$ty>) -> Result {
            let $driver = &**driver;
            #[allow(irrefutable_let_patterns)]
            let $work = &driver.node(node)?.task.work else { return Err(INVALID_VALUE) };
            answer.set($value)
        }
    )*};
}

queries! {
    cuGraphNodeGetType -> CUgraphNodeType = |_, work| node_type(work);
    cuGraphChildGraphNodeGetGraph -> CUgraph = |_, Work::Child(child)| child.raw();
    cuGraphEventRecordNodeGetEvent -> CUevent = |_, Work::Record(event)| event.raw();
    cuGraphEventWaitNodeGetEvent -> CUevent = |_, Work::Wait(event)| event.raw();
    cuGraphMemFreeNodeGetParams -> CUdeviceptr =
        |_, (Work::Free(start) | Work::CapturedFree(start))| *start;
    cuGraphHostNodeGetParams -> CUDA_HOST_NODE_PARAMS =
        |_, &Work::Host(HostFunction::Plain(function, data))|
        CUDA_HOST_NODE_PARAMS { fn_: Some(function), userData: data as _ };
    cuGraphKernelNodeGetParams -> CUDA_KERNEL_NODE_PARAMS =
        |driver, Work::Kernel(launch)| describe_launch(driver, launch)?;
    cuGraphMemcpyNodeGetParams -> CUDA_MEMCPY3D =
        |driver, Work::Transfer(copy @ Transfer { from: Source::Memory(from), .. })|
        describe_copy(driver, copy, from);
    cuGraphMemsetNodeGetParams -> CUDA_MEMSET_NODE_PARAMS =
        |_, Work::Transfer(fill @ Transfer { from: Source::Pattern(element), .. })|
        describe_fill(fill, element);
    cuGraphMemAllocNodeGetParams -> CUDA_MEM_ALLOC_NODE_PARAMS =
        |_, Work::Allocate(allocation)| describe_allocation(allocation);
}

fn describe_launch(driver: &Driver, launch: &Launch) -> Result<CUDA_KERNEL_NODE_PARAMS> {
    let Shape { grid: [gridDimX, gridDimY, gridDimZ], block, shared_bytes, .. } = launch.shape;
    let module = driver.modules.get(launch.module)?;
    let kernel = module.library.map(|library| driver.libraries[library].kernels[launch.index]);
    Ok(CUDA_KERNEL_NODE_PARAMS {
        func: module.functions[launch.index].raw(),
        kern: kernel.unwrap_or(Id::NULL).raw(),
        ctx: module.context.raw(),
        gridDimX,
        gridDimY,
        gridDimZ,
        blockDimX: block[0],
        blockDimY: block[1],
        blockDimZ: block[2],
        sharedMemBytes: shared_bytes,
        kernelParams: launch.parameter_addresses().as_ptr().cast_mut().cast(),
        extra: std::ptr::null_mut(),
    })
}

/// The same copy as was asked for, with its offsets added to its addresses.
fn describe_copy(driver: &Driver, copy: &Transfer, from: &Rows) -> CUDA_MEMCPY3D {
    let side = |rows: &Rows| match driver.is_on_host(rows) {
        true => (CUmemorytype_enum_CU_MEMORYTYPE_HOST, rows.address as *mut c_void, 0),
        false => (CUmemorytype_enum_CU_MEMORYTYPE_DEVICE, std::ptr::null_mut(), rows.address),
    };
    let ((srcMemoryType, srcHost, srcDevice), (dstMemoryType, dstHost, dstDevice)) =
        (side(from), side(&copy.to));
    CUDA_MEMCPY3D {
        srcMemoryType,
        srcHost,
        srcDevice,
        srcPitch: from.pitch,
        srcHeight: from.rows_per_slice,
        dstMemoryType,
        dstHost,
        dstDevice,
        dstPitch: copy.to.pitch,
        dstHeight: copy.to.rows_per_slice,
        WidthInBytes: copy.width,
        Height: copy.height,
        Depth: copy.depth,
        ..Default::default()
    }
}

fn describe_fill(fill: &Transfer, element: &[u8]) -> CUDA_MEMSET_NODE_PARAMS {
    CUDA_MEMSET_NODE_PARAMS {
        dst: fill.to.address,
        pitch: fill.to.pitch,
        value: element.iter().rfold(0, |value, &byte| value << 8 | c_uint::from(byte)),
        elementSize: element.len() as c_uint,
        width: fill.width / element.len(),
        height: fill.height,
    }
}

fn describe_allocation(allocation: &Allocation) -> CUDA_MEM_ALLOC_NODE_PARAMS {
    let poolProps = CUmemPoolProps {
        allocType: CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED,
        location: location_of(allocation.device),
        ..Default::default()
    };
    let (bytesize, dptr) = (allocation.len, allocation.start);
    CUDA_MEM_ALLOC_NODE_PARAMS { poolProps, bytesize, dptr, ..Default::default() }
}
