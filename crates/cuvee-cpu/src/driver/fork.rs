//! The child of a `fork` has none of the streams' threads, so its calls would wait for ever. As with
//! NVIDIA's driver, they fail instead.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Whether this process was forked from one that had started the driver.
pub fn is_child() -> bool {
    IS_CHILD.load(Relaxed)
}

/// Notes every `fork` from now on.
pub fn watch() {
    #[cfg(unix)]
    {
        type Handler = Option<extern "C" fn()>;
        unsafe extern "C" {
            safe fn pthread_atfork(
                before: Handler,
                parent: Handler,
                child: Handler,
            ) -> std::ffi::c_int;
        }
        extern "C" fn note() {
            IS_CHILD.store(true, Relaxed);
        }
        pthread_atfork(None, None, Some(note));
    }
}
