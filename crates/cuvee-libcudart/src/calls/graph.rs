//! The nodes that the runtime describes otherwise than the driver: kernels, copies, fills and conditionals.

use super::*;

fn of_kernel(it: cudaKernelNodeParams) -> Result<CUDA_KERNEL_NODE_PARAMS> {
    Ok(CUDA_KERNEL_NODE_PARAMS {
        func: registration::function(it.func)?,
        gridDimX: it.gridDim.x,
        gridDimY: it.gridDim.y,
        gridDimZ: it.gridDim.z,
        blockDimX: it.blockDim.x,
        blockDimY: it.blockDim.y,
        blockDimZ: it.blockDim.z,
        sharedMemBytes: it.sharedMemBytes,
        kernelParams: it.kernelParams,
        extra: it.extra,
        ..Default::default()
    })
}

/// Gives `call` the driver's form of the structure that serves all types of node. The two have one
/// layout, but for the parts that describe kernels, copies and conditionals.
fn with_any(
    given: &Out<CUgraphNodeParams>,
    call: impl Fn(*mut CUgraphNodeParams) -> Result,
) -> Result {
    let mut it = In(given.0).get()?;
    let part = &raw mut it.__bindgen_anon_1;
    match it.type_ {
        CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_KERNEL => {
            Out(part.cast()).set(of_kernel(In(part.cast()).get()?)?)?
        }
        CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEMCPY => {
            let copyParams = of_box(In(part.cast::<cudaMemcpyNodeParams>()).get()?.copyParams)?;
            Out(part.cast()).set(CUDA_MEMCPY_NODE_PARAMS {
                copyCtx: bind()?,
                copyParams,
                ..Default::default()
            })?
        }
        // The driver's form has one more field at its end, and gives back the node's bodies.
        CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_CONDITIONAL => {
            let asked: CUDA_CONDITIONAL_NODE_PARAMS = In(part.cast()).get()?;
            Out(part.cast()).set(CUDA_CONDITIONAL_NODE_PARAMS { ctx: bind()?, ..asked })?;
            call(&raw mut it)?;
            let CUDA_CONDITIONAL_NODE_PARAMS { phGraph_out, .. } = In(part.cast()).get()?;
            Out(part.cast()).set(CUDA_CONDITIONAL_NODE_PARAMS { phGraph_out, ..asked })?;
            return given.set(it);
        }
        // The driver writes an allocation's address into the program's own structure.
        _ => return call(given.0),
    }
    call(&mut it)
}

/// Writes the three calls for each form of copy: adding a node, and changing it in a graph and in
/// an instance.
macro_rules! copy_nodes {
    ($($add:ident, $set:ident, $set_in_instance:ident($($arg:ident: $ty:ty),* $(,)?) => $copy:expr;)*) => {
        calls! {
            bind;
            $(
                fn $add(
                    node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
                    $($arg: $ty),*
                ) {
                    driver!(cuGraphAddMemcpyNode(node, graph, after, count, &$copy?, bind()?))
                }

                fn $set(node: CUgraphNode, $($arg: $ty),*) {
                    driver!(cuGraphMemcpyNodeSetParams(node, &$copy?))
                }

                fn $set_in_instance(instance: CUgraphExec, node: CUgraphNode, $($arg: $ty),*) {
                    driver!(cuGraphExecMemcpyNodeSetParams(instance, node, &$copy?, bind()?))
                }
            )*
        }
    };
}

copy_nodes! {
    cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams(
        request: In<cudaMemcpy3DParms>,
    ) => of_box(request.get()?);
    cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D(
        to: u64, from: u64, bytes: usize, kind: cudaMemcpyKind,
    ) => of_bytes(to, from, bytes, kind);
    cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
    cudaGraphExecMemcpyNodeSetParamsToSymbol(
        symbol: *const c_void, from: u64, bytes: usize, offset: usize, kind: cudaMemcpyKind,
    ) => to_symbol(symbol, from, bytes, offset, kind);
    cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
    cudaGraphExecMemcpyNodeSetParamsFromSymbol(
        to: u64, symbol: *const c_void, bytes: usize, offset: usize, kind: cudaMemcpyKind,
    ) => from_symbol(to, symbol, bytes, offset, kind);
}

calls! {
    bind;

    fn cudaGraphMemcpyNodeGetParams(node: CUgraphNode, answer: Out<cudaMemcpy3DParms>) {
        let mut it = CUDA_MEMCPY3D::default();
        driver!(cuGraphMemcpyNodeGetParams(node, &mut it))?;
        answer.set(as_box(it))
    }

    fn cudaGraphAddKernelNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        given: In<cudaKernelNodeParams>,
    ) {
        driver!(cuGraphAddKernelNode(node, graph, after, count, &of_kernel(given.get()?)?))
    }

    fn cudaGraphKernelNodeSetParams(node: CUgraphNode, given: In<cudaKernelNodeParams>) {
        driver!(cuGraphKernelNodeSetParams(node, &of_kernel(given.get()?)?))
    }

    fn cudaGraphExecKernelNodeSetParams(
        instance: CUgraphExec, node: CUgraphNode, given: In<cudaKernelNodeParams>,
    ) {
        driver!(cuGraphExecKernelNodeSetParams(instance, node, &of_kernel(given.get()?)?))
    }

    fn cudaGraphKernelNodeGetParams(node: CUgraphNode, answer: Out<cudaKernelNodeParams>) {
        let mut it = CUDA_KERNEL_NODE_PARAMS::default();
        driver!(cuGraphKernelNodeGetParams(node, &mut it))?;
        answer.set(cudaKernelNodeParams {
            func: registration::host_function(it.kern).unwrap_or(it.func.cast()),
            gridDim: dim3 { x: it.gridDimX, y: it.gridDimY, z: it.gridDimZ },
            blockDim: dim3 { x: it.blockDimX, y: it.blockDimY, z: it.blockDimZ },
            sharedMemBytes: it.sharedMemBytes,
            kernelParams: it.kernelParams,
            extra: it.extra,
        })
    }

    fn cudaGraphAddMemsetNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        given: *const CUDA_MEMSET_NODE_PARAMS,
    ) {
        driver!(cuGraphAddMemsetNode(node, graph, after, count, given, bind()?))
    }

    fn cudaGraphExecMemsetNodeSetParams(
        instance: CUgraphExec, node: CUgraphNode, given: *const CUDA_MEMSET_NODE_PARAMS,
    ) {
        driver!(cuGraphExecMemsetNodeSetParams(instance, node, given, bind()?))
    }

    fn cudaGraphConditionalHandleCreate(
        handle: *mut CUgraphConditionalHandle, graph: CUgraph, default: c_uint, flags: c_uint,
    ) {
        driver!(cuGraphConditionalHandleCreate(handle, graph, bind()?, default, flags))
    }

    fn cudaGraphAddNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode,
        edges: *const CUgraphEdgeData, count: usize, given: Out<CUgraphNodeParams>,
    ) {
        with_any(&given, |given| driver!(cuGraphAddNode(node, graph, after, edges, count, given)))
    }

    fn cudaGraphNodeSetParams(node: CUgraphNode, given: Out<CUgraphNodeParams>) {
        with_any(&given, |given| driver!(cuGraphNodeSetParams(node, given)))
    }

    fn cudaGraphExecNodeSetParams(instance: CUgraphExec, node: CUgraphNode, given: Out<CUgraphNodeParams>) {
        with_any(&given, |given| driver!(cuGraphExecNodeSetParams(instance, node, given)))
    }
}
