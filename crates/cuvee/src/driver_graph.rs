//! Owners of the driver's two graph handles.

use crate::device::Context;
use crate::driver::{Handle, ask, call};
use crate::sync::unpoison;
use crate::{Error, Result, attributes, sys};
use std::{ffi::CString, path::Path, sync::Arc};

/// A graph as it was captured.
pub(crate) struct Template {
    pub context: Arc<Context>,
    pub raw: Handle<sys::CUgraph_st>,
    pub may_have_clusters: bool,
    pub has_conditionals: bool,
}

impl Template {
    pub fn node_count(&mut self) -> Result<usize> {
        let _entered = self.context.enter()?;
        let mut count = 0;
        // SAFETY: with no list, the call only writes the count.
        unsafe { call!(cuGraphGetNodes(self.raw.get(), std::ptr::null_mut(), &mut count)) }?;
        Ok(count)
    }

    pub fn write_dot(&mut self, path: &Path) -> Result<()> {
        let _entered = self.context.enter()?;
        let name = CString::new(path.as_os_str().as_encoded_bytes())
            .map_err(|error| Error::invalid("Graph::write_dot", error))?;
        // The driver's own error would not say why.
        std::fs::File::create(path)
            .map_err(|cause| Error::of_file("Graph::write_dot", path, cause))?;
        let flags = sys::CUgraphDebugDot_flags_enum_CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS;
        // SAFETY: the graph is live, and the path is a C string.
        unsafe { call!(cuGraphDebugDotPrint(self.raw.get(), name.as_ptr(), flags)) }
            .map_err(|error| error.explain(format!("The file is {}.", path.display())))
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        let raw = self.raw;
        self.context.clone().clean_up(move || {
            // SAFETY: this was its only owner.
            drop(unsafe { call!(cuGraphDestroy(raw.get())) });
        });
    }
}

/// A graph as it is launched.
pub(crate) struct Executable {
    context: Arc<Context>,
    raw: Handle<sys::CUgraphExec_st>,
    /// The largest stack that the context had when this was made or changed.
    stack_bytes: usize,
}

impl Executable {
    pub fn new(template: &Template) -> Result<Self> {
        let _entered = template.context.enter_relaxed()?;
        let stack_bytes = template.context.stack_bytes()?;
        // SAFETY: the graph is live, and the call writes its answer.
        let raw = unsafe { ask!(cuGraphInstantiateWithFlags(template.raw.get(), 0)) }?;
        Ok(Self { context: template.context.clone(), raw: Handle::new(raw), stack_bytes })
    }

    pub fn raw(&mut self) -> sys::CUgraphExec {
        self.raw.get()
    }

    /// Queues it, with the context current. If the stack has shrunk its kernels would fault, so it
    /// is first made anew.
    ///
    /// # Safety
    ///
    /// All that its work uses stays alive, and is ordered, on `stream`.
    pub unsafe fn launch(&mut self, template: &Template, stream: sys::CUstream) -> Result<()> {
        let _same_stack = unpoison(template.context.limits.read());
        if self.context.stack_bytes()? < self.stack_bytes {
            if template.has_conditionals {
                // Such a graph can have only one instance. If the new one fails, the next launch
                // comes here again.
                let (context, raw) = (self.context.clone(), Handle::new(std::ptr::null_mut()));
                *self = Self { context, raw, stack_bytes: usize::MAX };
            }
            *self = Self::new(template)?;
        }
        // SAFETY: the graph is live, and the caller vouches for its work.
        unsafe { call!(cuGraphLaunch(self.raw.get(), stream)) }
    }

    /// Goes from the work of `old` to that of `new`, in place if the driver can.
    pub fn update(&mut self, old: &Template, new: &Template) -> Result<()> {
        // The driver accepts a new size of cluster, but the kernel goes on reading the old one.
        let is_at_risk = (old.may_have_clusters || new.may_have_clusters)
            && attributes::CLUSTER_LAUNCH.of(&self.context)?;
        let has_conditionals = old.has_conditionals || new.has_conditionals;
        if is_at_risk || has_conditionals || self.update_in_place(new).is_err() {
            *self = Self::new(new)?;
        }
        Ok(())
    }

    /// Gives the node `to` of its template the launch of the node `from`.
    ///
    /// # Safety
    ///
    /// Both are kernel nodes with no launch options, in graphs that no other thread uses.
    /// It was made from the graph of `to`.
    pub unsafe fn copy_launch(
        &mut self,
        to: sys::CUgraphNode,
        from: sys::CUgraphNode,
    ) -> Result<()> {
        let _entered = self.context.enter_relaxed()?;
        self.stack_bytes = self.stack_bytes.max(self.context.stack_bytes()?);
        let mut launch = sys::CUDA_KERNEL_NODE_PARAMS::default();
        // SAFETY: the nodes are live, and the values that `launch` points to last as long as `from`.
        unsafe {
            call!(cuGraphKernelNodeGetParams(from, &mut launch))?;
            call!(cuGraphKernelNodeSetParams(to, &launch))?;
            if call!(cuGraphExecKernelNodeSetParams(self.raw.get(), to, &launch)).is_err() {
                // The next launch then makes it anew from the template.
                self.stack_bytes = usize::MAX;
            }
        }
        Ok(())
    }

    fn update_in_place(&mut self, new: &Template) -> Result<()> {
        let _entered = self.context.enter_relaxed()?;
        self.stack_bytes = self.stack_bytes.max(self.context.stack_bytes()?);
        let mut outcome = sys::CUgraphExecUpdateResultInfo::default();
        // SAFETY: both graphs are live. Replays that are already queued keep their old work.
        unsafe { call!(cuGraphExecUpdate(self.raw.get(), new.raw.get(), &mut outcome)) }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        let raw = self.raw;
        if raw.get().is_null() {
            return;
        }
        self.context.clone().clean_up(move || {
            // SAFETY: this was its only owner. The driver lets queued replays finish.
            drop(unsafe { call!(cuGraphExecDestroy(raw.get())) });
        });
    }
}
