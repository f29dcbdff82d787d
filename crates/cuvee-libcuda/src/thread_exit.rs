//! Registers this library's thread-local destructors without the dynamic loader's lock.
//!
//! Every new Rust thread calls glibc's `__cxa_thread_atexit_impl`, which takes that lock. `dlopen`
//! holds it while a library's constructors run, so one that waited for a kernel would wait for ever
//! for the stream's thread to start. A hidden function of the same name takes the calls from within
//! this library, and no others.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

type Destructor = unsafe extern "C" fn(*mut c_void);

/// An entry of a thread's list, which starts at the latest.
struct Entry {
    destructor: Destructor,
    object: *mut c_void,
    earlier: *mut Entry,
}

static LIST: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: the output is live, and the key's values are only ever lists.
    let status = unsafe { libc::pthread_key_create(&mut key, Some(run_list)) };
    assert_eq!(status, 0, "the process has no thread-specific keys left");
    key
});

/// A destructor that registers another starts a new list, which the C library then runs too.
unsafe extern "C" fn run_list(list: *mut c_void) {
    let mut next = list.cast::<Entry>();
    while !next.is_null() {
        // SAFETY: `register` boxed each entry, and its caller vouched for the destructor.
        unsafe {
            let entry = Box::from_raw(next);
            (entry.destructor)(entry.object);
            next = entry.earlier;
        }
    }
}

unsafe extern "C" fn register(
    destructor: Destructor,
    object: *mut c_void,
    _: *mut c_void,
) -> c_int {
    // SAFETY: the key is never deleted.
    unsafe {
        let earlier = libc::pthread_getspecific(*LIST).cast();
        libc::pthread_setspecific(
            *LIST,
            Box::into_raw(Box::new(Entry { destructor, object, earlier })).cast(),
        )
    }
}

std::arch::global_asm!(
    ".globl __cxa_thread_atexit_impl",
    ".hidden __cxa_thread_atexit_impl",
    "__cxa_thread_atexit_impl:",
    #[cfg(target_arch = "x86_64")]
    "jmp {}",
    #[cfg(target_arch = "aarch64")]
    "b {}",
    sym register,
);
