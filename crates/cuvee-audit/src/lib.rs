//! Hooks into glibc's dynamic loader, which `cuvee run` installs through `LD_AUDIT`.
//!
//! They do two things that a search path cannot. A program that names the driver or the runtime by
//! its full path, or has a path built in, still gets the stand-in. And every cubin that NVRTC or
//! nvJitLink makes gets its PTX attached, wherever those libraries were found. The hooks have a
//! namespace of their own in the process, so they add no symbol to the program's.
//! `man 7 rtld-audit` describes the interface.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod compiler;
mod nvjitlink;
mod nvrtc;
mod patch;

use std::ffi::{CStr, CString, OsStr, c_char, c_long, c_uint};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

/// The start of glibc's `struct link_map`.
#[repr(C)]
struct LinkMap {
    address: usize,
    path: *const c_char,
}

fn as_path(path: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(path.to_bytes()))
}

fn file_name(path: &CStr) -> &str {
    as_path(path).file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// The stand-ins for the driver and the runtime, which lie beside this library.
fn stand_ins() -> Option<[CString; 2]> {
    // SAFETY: zeroes are a valid `Dl_info`, and a call that succeeds gives the path as a C string.
    let own_path = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(stand_ins as _, &mut info) != 0).then(|| CStr::from_ptr(info.dli_fname))?
    };
    let beside =
        |name| CString::new(as_path(own_path).with_file_name(name).as_os_str().as_bytes()).ok();
    Some([beside("libcuda.so.1")?, beside("libcudart.so.13")?])
}

static STAND_INS: OnceLock<Option<[CString; 2]>> = OnceLock::new();

#[unsafe(no_mangle)]
extern "C" fn la_version(loader_version: c_uint) -> c_uint {
    STAND_INS.get_or_init(stand_ins);
    loader_version.min(2)
}

/// The loader is about to try this name or path.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(path: *const c_char, _: *mut usize, _: c_uint) -> *const c_char {
    // SAFETY: the loader passes a C string.
    let tried = unsafe { CStr::from_ptr(path) };
    // A bare name comes here again with each folder. It must stay, since libraries are known by it.
    let is_path = tried.to_bytes().contains(&b'/');
    let Some(Some([driver, runtime])) = STAND_INS.get().filter(|_| is_path) else { return path };
    match file_name(tried) {
        name if name.starts_with("libcuda.so") => driver.as_ptr(),
        name if name.starts_with("libcudart.so.13") => runtime.as_ptr(),
        _ => path,
    }
}

/// A library has been mapped. The answer asks to hear of none of its bindings.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_objopen(map: &LinkMap, _: c_long, cookie: usize) -> c_uint {
    // SAFETY: the map's path is a C string.
    let path = unsafe { CStr::from_ptr(map.path) };
    let compiler = match file_name(path).split(['.', '-']).collect::<Vec<_>>()[..] {
        ["libnvrtc", second, ..] if second != "builtins" => &nvrtc::LIBRARY,
        ["libnvJitLink", ..] => &nvjitlink::LIBRARY,
        _ => return 0,
    };
    // SAFETY: the loader calls this before it relocates the library or any that needs it.
    unsafe { compiler.wrap(as_path(path), map.address, cookie) };
    0
}

#[unsafe(no_mangle)]
extern "C" fn la_objclose(cookie: usize) -> c_uint {
    [&nvrtc::LIBRARY, &nvjitlink::LIBRARY].iter().for_each(|it| it.forget(cookie));
    0
}
