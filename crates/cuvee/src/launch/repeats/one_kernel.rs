//! Graphs of one kernel, whose function, shape and arguments are set anew for each launch.

use crate::device::Context;
use crate::driver::{Handle, ask, call};
use crate::driver_graph::{Executable, Template};
use crate::module::load;
use crate::{Dim3, Result, sys};
use std::ffi::c_void;
use std::sync::Arc;

/// Machine code too, so that no program has to start the driver's compiler for it.
const IDLE: &[u8] = include_bytes!("idle.fatbin");

/// What the idle kernel takes, and so what every graph has room for.
pub(super) const MAX_PARAMETER_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::launch) struct LaunchShape {
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: u32,
}

#[inline]
pub(super) fn node(
    function: sys::CUfunction,
    shape: LaunchShape,
    values: *mut *mut c_void,
) -> sys::CUDA_KERNEL_NODE_PARAMS {
    let LaunchShape { grid, block, shared_bytes } = shape;
    sys::CUDA_KERNEL_NODE_PARAMS {
        func: function,
        gridDimX: grid.x,
        gridDimY: grid.y,
        gridDimZ: grid.z,
        blockDimX: block.x,
        blockDimY: block.y,
        blockDimZ: block.z,
        sharedMemBytes: shared_bytes,
        kernelParams: values,
        ..Default::default()
    }
}

/// The graph of the idle kernel, from which all are made. It lasts as long as its context.
pub(super) struct Pattern {
    template: Template,
    idle: Handle<sys::CUfunc_st>,
    node: Handle<sys::CUgraphNode_st>,
}

fn with_idle_node<R>(
    idle: sys::CUfunction,
    work: impl FnOnce(&sys::CUDA_KERNEL_NODE_PARAMS) -> R,
) -> R {
    let mut room = [0_u8; MAX_PARAMETER_BYTES];
    let shape = LaunchShape { grid: 1.into(), block: 1.into(), shared_bytes: 0 };
    work(&node(idle, shape, [room.as_mut_ptr().cast()].as_mut_ptr()))
}

impl Pattern {
    /// The context is current.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        // SAFETY: the call only writes its answer.
        let graph = Handle::new(unsafe { ask!(cuGraphCreate(0)) }?);
        let template = Template {
            context: context.clone(),
            raw: graph,
            may_have_clusters: false,
            has_conditionals: false,
        };
        let module = load::module(context, &load::image_from_bytes(IDLE)?)?;
        // SAFETY: the module and the graph are new, and the node's value is the idle kernel's.
        unsafe {
            let add = |idle| {
                let node = with_idle_node(idle, |it| {
                    ask!(cuGraphAddKernelNode(graph.get(), std::ptr::null(), 0, it))
                })?;
                Ok(Self { template, idle: Handle::new(idle), node: Handle::new(node) })
            };
            let pattern = ask!(cuModuleGetFunction(module, c"idle".as_ptr())).and_then(add);
            pattern.inspect_err(|_| drop(call!(cuModuleUnload(module))))
        }
    }

    pub fn new_graph(&self) -> Result<Executable> {
        Executable::new(&self.template)
    }

    /// Makes `launch` the graph's next. Those already queued keep their own.
    ///
    /// # Safety
    ///
    /// The graph is from this pattern, and the values match the function's parameters.
    #[inline]
    pub unsafe fn aim(
        &self,
        graph: &mut Executable,
        launch: &sys::CUDA_KERNEL_NODE_PARAMS,
    ) -> Result<()> {
        // SAFETY: the caller vouches for both.
        unsafe { call!(cuGraphExecKernelNodeSetParams(graph.raw(), self.node.get(), launch)) }
    }

    /// Makes the graph independent of its kernel's code.
    ///
    /// # Safety
    ///
    /// The graph is from this pattern.
    pub unsafe fn park(&self, graph: &mut Executable) -> Result<()> {
        // SAFETY: the caller vouches for the graph, and the value is the idle kernel's.
        with_idle_node(self.idle.get(), |idle| unsafe { self.aim(graph, idle) })
    }
}
