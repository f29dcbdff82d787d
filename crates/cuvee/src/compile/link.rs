//! The calls into nvJitLink.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr::null_mut;

use cuvee_image::{Image, ImageError, Kind};

use super::error;
use super::shared_library::{CStrings, Getter, c_string, text};
use crate::external::SharedLibrary;
use crate::{ErrorKind, Result};

type Handle = *mut c_void;

const LTO_IR_MAGIC: &[u8] = &0x7f4e_43ed_u32.to_le_bytes();
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";

/// `nvJitLinkInputType`. Its "any" is newer than CUDA 12.0.
#[derive(Clone, Copy)]
#[repr(C)]
enum InputKind {
    Cubin = 1,
    Ptx,
    LtoIr,
    Fatbin,
    Object,
    Archive,
}

pub(super) struct Input {
    name: CString,
    kind: InputKind,
    bytes: Vec<u8>,
}

impl Input {
    pub(super) fn new(name: &str, code: &[u8]) -> Result<Self> {
        let (kind, bytes) = match Image::new(code) {
            Ok(image) => match image.kind() {
                Kind::Ptx => (InputKind::Ptx, [image.as_bytes(), b"\0"].concat()),
                Kind::Cubin => (InputKind::Cubin, code.to_vec()),
                Kind::Fatbin => (InputKind::Fatbin, code.to_vec()),
            },
            Err(_) if code.starts_with(LTO_IR_MAGIC) => (InputKind::LtoIr, code.to_vec()),
            Err(_) if code.starts_with(ARCHIVE_MAGIC) => (InputKind::Archive, code.to_vec()),
            Err(ImageError::NotGpuCode) => (InputKind::Object, code.to_vec()),
            Err(cause) => {
                return Err(error(ErrorKind::InvalidImage, format!("cannot link {name}: {cause}")));
            }
        };
        Ok(Self { name: c_string("an input's name", name)?, kind, bytes })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Output {
    /// From LTO-IR alone.
    Ptx,
    /// From inputs that include LTO-IR.
    OptimisedCubin,
    /// From inputs that do not.
    Cubin,
}

pub(super) struct Linker {
    create: unsafe extern "C" fn(*mut Handle, u32, *const *const c_char) -> i32,
    destroy: unsafe extern "C" fn(*mut Handle) -> i32,
    add: unsafe extern "C" fn(Handle, InputKind, *const u8, usize, *const c_char) -> i32,
    complete: unsafe extern "C" fn(Handle) -> i32,
    errors: Getter<Handle>,
    warnings: Getter<Handle>,
    ptx: Getter<Handle>,
    cubin: Getter<Handle>,
}

impl Linker {
    pub(super) fn load(path: &Path, major: u32) -> Result<Self> {
        let library = SharedLibrary::open(path)?;
        // Every release exports the names of the first in its major version.
        let name = |name: &str| format!("__nvJitLink{name}_{major}_0");
        // SAFETY: each field has its function's type in nvJitLink.h.
        unsafe {
            let getter = |get| Getter::new(&library, &name(&format!("{get}Size")), &name(get));
            Ok(Self {
                create: library.function(&name("Create"))?,
                destroy: library.function(&name("Destroy"))?,
                add: library.function(&name("AddData"))?,
                complete: library.function(&name("Complete"))?,
                errors: getter("GetErrorLog")?,
                warnings: getter("GetInfoLog")?,
                ptx: getter("GetLinkedPtx")?,
                cubin: getter("GetLinkedCubin")?,
            })
        }
    }

    /// Links `inputs`, and adds any warnings to `log`.
    pub(super) fn link(
        &self,
        inputs: &[Input],
        options: &[String],
        output: Output,
        log: &mut String,
    ) -> Result<Vec<u8>> {
        let (stages, result) = match output {
            Output::Ptx => (&["-lto", "-ptx"][..], &self.ptx),
            Output::OptimisedCubin => (&["-lto"][..], &self.cubin),
            Output::Cubin => (&[][..], &self.cubin),
        };
        let options = CStrings::new(
            "an option",
            options.iter().map(String::as_str).chain(stages.iter().copied()),
        )?;
        let check = |status| if status == 0 { Ok(()) } else { Err(status) };
        let mut handle = null_mut();
        // SAFETY: each array and length is that of a live string or vector. The handle is this
        // call's own, is used only once made, and is destroyed last.
        unsafe {
            let options = &options.pointers;
            let linked = check((self.create)(&mut handle, options.len() as u32, options.as_ptr()))
                .and_then(|()| {
                    inputs.iter().try_for_each(|Input { name, kind, bytes }| {
                        check((self.add)(handle, *kind, bytes.as_ptr(), bytes.len(), name.as_ptr()))
                    })
                })
                .and_then(|()| check((self.complete)(handle)))
                .and_then(|()| result.get(handle));
            if !handle.is_null() {
                for part in [&self.errors, &self.warnings] {
                    *log += &text(&part.get(handle).unwrap_or_default());
                }
                (self.destroy)(&mut handle);
            }
            linked.map_err(|status| {
                let message =
                    format!("the program does not link (nvJitLink status {status}):\n{log}");
                error(ErrorKind::Compile, message)
            })
        }
    }
}
