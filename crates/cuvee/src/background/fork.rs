//! What is left of cuvee in the child of a `fork`.
//!
//! The child has none of the driver's state, none of the helper threads, and copies of locks that
//! those may have held. So calls refuse before they touch any of that, and drops leak.

use crate::{Error, ErrorKind, Result};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Call this before the driver starts. A child that was forked earlier can start one of its own.
pub(crate) fn notice_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            IS_CHILD.store(true, Relaxed);
        }
        // SAFETY: the handler only stores to an atomic, which is allowed after a fork.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}

/// Whether this process was forked from one in which the driver had started.
#[inline]
pub(crate) fn is_child() -> bool {
    IS_CHILD.load(Relaxed)
}

#[inline]
pub(crate) fn refuse_in_child() -> Result<()> {
    if is_child() { Err(refusal()) } else { Ok(()) }
}

#[cold]
fn refusal() -> Error {
    let message = "this process was made by `fork` after its parent had started the driver, so it \
                   cannot use the GPU or anything that the parent made with it. Fork before the \
                   first use, or start a new program (in Python, the \"spawn\" start method).";
    Error::new(ErrorKind::Forked, "using the GPU", message)
}
