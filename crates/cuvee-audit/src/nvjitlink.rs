//! Attaches to nvJitLink's cubins the PTX of what went into them.
//!
//! The real link runs first, so its errors and logs are NVIDIA's. The inputs' PTX is then linked as
//! text. Inputs for link-time optimisation have none, and get theirs from a second, real link.
//! That link keeps only what its own kernels call, so PTX cannot call into such an input.

use crate::compiler::{Compiler, Handle, Status, check, give_bytes, give_size, with_ptx};
use cuvee_image::{Image, Linker};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, OnceLock};

pub static LIBRARY: Compiler = Compiler::new(wrapper);

type Create = unsafe extern "C" fn(*mut Handle, u32, *const *const c_char) -> Status;
type AddData = unsafe extern "C" fn(Handle, c_int, *const u8, usize, *const c_char) -> Status;
type AddFile = unsafe extern "C" fn(Handle, c_int, *const c_char) -> Status;
type Complete = unsafe extern "C" fn(Handle) -> Status;
type Destroy = unsafe extern "C" fn(*mut Handle) -> Status;

#[derive(Clone, Default)]
struct Link {
    options: Vec<CString>,
    /// Each input, with its `nvJitLinkInputType`.
    inputs: Vec<(c_int, Arc<[u8]>)>,
    ptx: Arc<OnceLock<Option<String>>>,
}

/// By handle. A new link replaces an old one that had the same.
static LINKS: Mutex<BTreeMap<usize, Link>> = Mutex::new(BTreeMap::new());

fn wrapper(name: &str) -> Option<usize> {
    let function: *const () = match name {
        "nvJitLinkCreate" => create as _,
        "nvJitLinkAddData" => add_data as _,
        "nvJitLinkAddFile" => add_file as _,
        "nvJitLinkGetLinkedCubinSize" => get_cubin_size as _,
        "nvJitLinkGetLinkedCubin" => get_cubin as _,
        "nvJitLinkDestroy" => destroy as _,
        _ => return None,
    };
    Some(function as usize)
}

impl Link {
    fn linked_ptx(&self, cubin: &[u8]) -> Option<String> {
        let architecture = Image::new(cubin).ok()?.targets().first()?.architecture.number;
        let mut linker = Linker::new(architecture);
        let without_ptx: Vec<_> =
            self.inputs.iter().filter(|it| linker.add(&it.1).is_err()).collect();
        if !without_ptx.is_empty() {
            linker.add(&self.optimise_to_ptx(&without_ptx).ok()?).ok()?;
        }
        linker.finish().ok()
    }

    fn optimise_to_ptx(&self, inputs: &[&(c_int, Arc<[u8]>)]) -> Result<Vec<u8>, Status> {
        let mut options: Vec<_> = self.options.iter().map(|option| option.as_ptr()).collect();
        options.push(c"-ptx".as_ptr());
        let mut link = std::ptr::null_mut();
        // SAFETY: these are the functions' types in nvJitLink.h, and every pointer is live.
        unsafe {
            let create = LIBRARY.real::<Create>("nvJitLinkCreate");
            check(create.map(|create| create(&mut link, options.len() as u32, options.as_ptr())))?;
            let add = LIBRARY.real::<AddData>("nvJitLinkAddData");
            let added = inputs.iter().try_for_each(|(kind, bytes)| {
                check(
                    add.map(|add| add(link, *kind, bytes.as_ptr(), bytes.len(), c"input".as_ptr())),
                )
            });
            let ptx = added
                .and_then(|()| {
                    check(LIBRARY.real::<Complete>("nvJitLinkComplete").map(|run| run(link)))
                })
                .and_then(|()| LIBRARY.output("nvJitLinkGetLinkedPtx", link));
            LIBRARY.real::<Destroy>("nvJitLinkDestroy").map(|destroy| destroy(&mut link));
            ptx
        }
    }
}

fn note_input(link: Handle, kind: c_int, bytes: Arc<[u8]>) {
    LINKS.lock().entry(link as usize).or_default().inputs.push((kind, bytes));
}

unsafe extern "C" fn create(
    link: *mut Handle,
    count: u32,
    options: *const *const c_char,
) -> Status {
    // SAFETY: the caller keeps the contract of the function that this wraps, which checks for null.
    unsafe {
        let status =
            check(LIBRARY.real::<Create>("nvJitLinkCreate").map(|real| real(link, count, options)));
        let note = |()| {
            let options =
                (0..count as usize).map(|index| CStr::from_ptr(*options.add(index)).into());
            LINKS
                .lock()
                .insert(*link as usize, Link { options: options.collect(), ..Link::default() });
        };
        status.map(note).err().unwrap_or(0)
    }
}

unsafe extern "C" fn add_data(
    link: Handle,
    kind: c_int,
    data: *const u8,
    size: usize,
    name: *const c_char,
) -> Status {
    // SAFETY: as above.
    unsafe {
        let status = check(
            LIBRARY
                .real::<AddData>("nvJitLinkAddData")
                .map(|real| real(link, kind, data, size, name)),
        );
        status
            .map(|()| note_input(link, kind, std::slice::from_raw_parts(data, size).into()))
            .err()
            .unwrap_or(0)
    }
}

unsafe extern "C" fn add_file(link: Handle, kind: c_int, path: *const c_char) -> Status {
    // SAFETY: as above.
    unsafe {
        let status =
            check(LIBRARY.real::<AddFile>("nvJitLinkAddFile").map(|real| real(link, kind, path)));
        // A file that can no longer be read is an input without PTX.
        let read = || {
            std::fs::read(OsStr::from_bytes(CStr::from_ptr(path).to_bytes())).unwrap_or_default()
        };
        status.map(|()| note_input(link, kind, read().into())).err().unwrap_or(0)
    }
}

unsafe extern "C" fn destroy(link: *mut Handle) -> Status {
    // SAFETY: as above.
    unsafe {
        link.as_ref().and_then(|&link| LINKS.lock().remove(&(link as usize)));
        check(LIBRARY.real::<Destroy>("nvJitLinkDestroy").map(|real| real(link))).err().unwrap_or(0)
    }
}

/// # Safety
///
/// `link` is null or one of nvJitLink's.
unsafe fn cubin(link: Handle) -> Result<Vec<u8>, Status> {
    // SAFETY: it is a getter of nvJitLink's, and the caller vouches for the link.
    let cubin = unsafe { LIBRARY.output("nvJitLinkGetLinkedCubin", link) }?;
    let link = LINKS.lock().get(&(link as usize)).cloned().unwrap_or_default();
    let ptx = link.ptx.get_or_init(|| link.linked_ptx(&cubin));
    Ok(with_ptx(cubin, ptx.as_deref()))
}

unsafe extern "C" fn get_cubin_size(link: Handle, size: *mut usize) -> Status {
    // SAFETY: the caller keeps the contract of the function that this wraps.
    unsafe { give_size(cubin(link), size) }
}

unsafe extern "C" fn get_cubin(link: Handle, buffer: *mut u8) -> Status {
    // SAFETY: as above.
    unsafe { give_bytes(cubin(link), buffer) }
}
