//! Passes on the signals that would end this command, so that it outlives the program, reports and
//! cleans up.

use std::ffi::{c_int, c_void};
use std::io;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

/// The program's process, once it has started.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came before that.
static EARLY_SIGNAL: AtomicI32 = AtomicI32::new(0);

extern "C" fn forward(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a live description, and `kill` may be called in a handler.
    unsafe {
        match CHILD.load(SeqCst) {
            0 => EARLY_SIGNAL.store(signal, SeqCst),
            // A terminal's Ctrl-C has reached the program already.
            _ if (*info).si_code == libc::SI_KERNEL && signal != libc::SIGHUP => {}
            child => _ = libc::kill(child, signal),
        }
    }
}

/// Starts the program, which gets this command's signals from then on.
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
        // SAFETY: zeroes are a valid `sigaction`, and the handler has the form that the flags announce.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // The program inherits a signal that is ignored, as under `nohup`.
            if action.sa_sigaction != libc::SIG_IGN {
                action.sa_sigaction = forward as *const () as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
    let child = command.spawn()?;
    CHILD.store(child.id().cast_signed(), SeqCst);
    if let signal @ 1.. = EARLY_SIGNAL.load(SeqCst) {
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
    }
    Ok(child)
}
