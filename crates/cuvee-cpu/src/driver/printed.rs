//! What kernels print. As on a GPU, it is held until the host waits for the device, so that it has
//! the same place among the host's own lines in every run.

use super::Driver;
use std::io::Write;

/// More than this is written at once, so that a program that never waits does not fill memory.
const MOST_HELD_BYTES: usize = 8 << 20;

impl Driver {
    pub fn hold_printed(&mut self, text: &[u8]) {
        self.printed.extend(text);
        if self.printed.len() > MOST_HELD_BYTES {
            self.flush_printed();
        }
    }

    pub fn flush_printed(&mut self) {
        if self.printed.is_empty() {
            return;
        }
        flush_c_stdout();
        // As on a GPU, output that nobody reads is no error of the kernel's.
        let (mut stdout, text) = (std::io::stdout(), std::mem::take(&mut self.printed));
        let _ = stdout.write_all(&text).and_then(|()| stdout.flush());
    }
}

/// C keeps a program's lines in a buffer while its output is a pipe or a file.
fn flush_c_stdout() {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{c_int, c_void};
        unsafe extern "C" {
            static mut stdout: *mut c_void;
            fn fflush(file: *mut c_void) -> c_int;
        }
        // SAFETY: these are the C library's own stream and function, which takes the stream's lock.
        unsafe { fflush(stdout) };
    }
}
