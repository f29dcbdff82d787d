//! A graph of one kernel, whose shape and arguments are set anew for each launch.

use super::Dim3;
use crate::driver::{Handle, ask, call};
use crate::graph::{Executable, Template};
use crate::module::Loaded;
use crate::{Result, sys};
use std::ffi::c_void;

/// What the driver has to work out again when it differs from the last launch's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: u32,
}

/// One launch with no options.
pub(super) struct Request<'a> {
    pub kernel: &'a Loaded,
    pub shape: Shape,
    /// A pointer to each argument.
    pub values: *mut *mut c_void,
}

impl Request<'_> {
    #[inline]
    fn as_node(&self) -> sys::CUDA_KERNEL_NODE_PARAMS {
        let Shape { grid, block, shared_bytes } = self.shape;
        sys::CUDA_KERNEL_NODE_PARAMS {
            func: self.kernel.raw.get(),
            gridDimX: grid.x,
            gridDimY: grid.y,
            gridDimZ: grid.z,
            blockDimX: block.x,
            blockDimY: block.y,
            blockDimZ: block.z,
            sharedMemBytes: shared_bytes,
            kernelParams: self.values,
            ..Default::default()
        }
    }
}

pub(super) struct OneKernel {
    pub shape: Shape,
    executable: Executable,
    node: Handle<sys::CUgraphNode_st>,
    /// The driver finds the node through the graph that it was added to.
    _template: Template,
}

impl OneKernel {
    /// # Safety
    ///
    /// The request's values match its kernel's parameters, and the kernel outlives this.
    pub unsafe fn new(request: &Request<'_>) -> Result<Self> {
        let context = request.kernel.context.clone();
        let _entered = context.enter_relaxed()?;
        // SAFETY: the call only writes its answer.
        let raw = Handle::new(unsafe { ask!(cuGraphCreate(0)) }?);
        let template = Template { context, raw, may_have_clusters: false };
        let (after, parameters) = (std::ptr::null(), request.as_node());
        // SAFETY: the graph is new, and the caller vouches for the values.
        let node =
            Handle::new(unsafe { ask!(cuGraphAddKernelNode(raw.get(), after, 0, &parameters)) }?);
        let executable = Executable::new(&template)?;
        Ok(Self { shape: request.shape, executable, node, _template: template })
    }

    /// Makes `request` the next launch. Those already queued keep their own.
    ///
    /// # Safety
    ///
    /// The request is for this graph's kernel, and its values match that kernel's parameters.
    #[inline]
    pub unsafe fn prepare(&mut self, request: &Request<'_>) -> Result<sys::CUgraphExec> {
        let (executable, node) = (self.executable.raw(), self.node.get());
        self.shape = request.shape;
        // SAFETY: the node is this graph's, and the caller vouches for the values.
        unsafe { call!(cuGraphExecKernelNodeSetParams(executable, node, &request.as_node())) }?;
        Ok(executable)
    }
}
