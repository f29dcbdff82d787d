//! Named ranges and marks for Nsight Systems, Nsight Compute and other NVTX tools.
//!
//! It needs no library. A tool names its own in `NVTX_INJECTION64_PATH` when it starts the program.
//! Without one, each call is a check of one flag, and no name is formatted. Cuvee adds ranges for its
//! loads, compiles and host waits, and a mark where it makes one stream wait for another.
//!
//! ```
//! use cuvee::interop::nvtx;
//!
//! for layer in 0..3 {
//!     let _range = nvtx::range(format_args!("layer {layer}"));
//!     nvtx::mark("queued");
//! }
//! ```

mod tool;

use std::ffi::CString;
use std::{fmt::Display, marker::PhantomData};
use tool::Tool;

/// A span of this thread's time, which ends when it drops. Ranges nest.
#[derive(Debug)]
#[must_use = "the range ends when this drops"]
pub struct Range {
    tool: Option<&'static Tool>,
    on_this_thread: PhantomData<*const ()>,
}

/// Starts a range. Tools credit it with the work that this thread queues during it.
#[doc(alias = "nvtxRangePush")]
#[inline]
pub fn range(name: impl Display) -> Range {
    let tool = Tool::attached().inspect(|tool| tool.push(&c_string(&name)));
    Range { tool, on_this_thread: PhantomData }
}

/// Notes a moment on this thread.
#[doc(alias = "nvtxMark")]
#[inline]
pub fn mark(name: impl Display) {
    if let Some(tool) = Tool::attached() {
        tool.mark(&c_string(&name));
    }
}

/// Whether a tool is listening.
#[inline]
pub fn is_attached() -> bool {
    Tool::attached().is_some()
}

impl Drop for Range {
    #[inline]
    fn drop(&mut self) {
        if let Some(tool) = self.tool {
            tool.pop();
        }
    }
}

fn c_string(name: &dyn Display) -> CString {
    CString::new(name.to_string().replace('\0', "\\0")).unwrap_or_default()
}
