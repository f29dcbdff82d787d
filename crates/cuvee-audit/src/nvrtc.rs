//! Attaches to NVRTC's cubins the PTX that NVRTC made on the way to them.

use crate::compiler::{Compiler, Handle, Status, give_bytes, give_size, with_ptx};

pub static LIBRARY: Compiler = Compiler::new(wrapper);

fn wrapper(name: &str) -> Option<usize> {
    let function: *const () = match name {
        "nvrtcGetCUBINSize" => get_cubin_size as _,
        "nvrtcGetCUBIN" => get_cubin as _,
        _ => return None,
    };
    Some(function as usize)
}

/// # Safety
///
/// `program` is null or one of NVRTC's.
unsafe fn cubin(program: Handle) -> Result<Vec<u8>, Status> {
    // SAFETY: both are getters of NVRTC's, and the caller vouches for the program.
    let [cubin, ptx] =
        ["nvrtcGetCUBIN", "nvrtcGetPTX"].map(|it| unsafe { LIBRARY.output(it, program) });
    let ptx = ptx.ok().filter(|ptx| ptx.len() > 1);
    Ok(with_ptx(cubin?, ptx.as_deref().map(String::from_utf8_lossy).as_deref()))
}

unsafe extern "C" fn get_cubin_size(program: Handle, size: *mut usize) -> Status {
    // SAFETY: the caller keeps the contract of the function that this wraps.
    unsafe { give_size(cubin(program), size) }
}

unsafe extern "C" fn get_cubin(program: Handle, buffer: *mut u8) -> Status {
    // SAFETY: as above.
    unsafe { give_bytes(cubin(program), buffer) }
}
