//! The calls into NVRTC.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use super::clean::{in_memory, with_clean_headers};
use super::program::Unit;
use super::shared_library::{CStrings, Getter, c_string, text};
use super::{Compiled, error};
use crate::external::SharedLibrary;
use crate::{Error, ErrorKind, Result};

type Handle = *mut c_void;
type Text = *const c_char;

pub(super) struct Nvrtc {
    version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> i32,
    status_name: unsafe extern "C" fn(i32) -> Text,
    architecture_count: unsafe extern "C" fn(*mut c_int) -> i32,
    architectures: unsafe extern "C" fn(*mut u32) -> i32,
    create: unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> i32,
    destroy: unsafe extern "C" fn(*mut Handle) -> i32,
    add_expression: unsafe extern "C" fn(Handle, Text) -> i32,
    compile: unsafe extern "C" fn(Handle, c_int, *const Text) -> i32,
    lowered_name: unsafe extern "C" fn(Handle, Text, *mut Text) -> i32,
    log: Getter<Handle>,
    ptx: Getter<Handle>,
    cubin: Getter<Handle>,
    lto_ir: Getter<Handle>,
}

impl Nvrtc {
    pub(super) fn load(path: &Path) -> Result<Self> {
        let library = SharedLibrary::open(path)?;
        // SAFETY: each field has its function's type in nvrtc.h.
        let nvrtc = unsafe {
            let getter = |name| Getter::new(&library, &format!("{name}Size"), name);
            Self {
                version: library.function("nvrtcVersion")?,
                status_name: library.function("nvrtcGetErrorString")?,
                architecture_count: library.function("nvrtcGetNumSupportedArchs")?,
                architectures: library.function("nvrtcGetSupportedArchs")?,
                create: library.function("nvrtcCreateProgram")?,
                destroy: library.function("nvrtcDestroyProgram")?,
                add_expression: library.function("nvrtcAddNameExpression")?,
                compile: library.function("nvrtcCompileProgram")?,
                lowered_name: library.function("nvrtcGetLoweredName")?,
                log: getter("nvrtcGetProgramLog")?,
                ptx: getter("nvrtcGetPTX")?,
                cubin: getter("nvrtcGetCUBIN")?,
                lto_ir: getter("nvrtcGetLTOIR")?,
            }
        };
        // NVRTC asks the loader for this companion by name alone, which fails off the search path
        // unless it is loaded already. If it is missing, NVRTC's log says so.
        let (major, minor) = nvrtc.version()?;
        let _ = SharedLibrary::open(&path.with_file_name(match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        }));
        Ok(nvrtc)
    }

    pub(super) fn version(&self) -> Result<(u32, u32)> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it writes the two integers.
        self.check(unsafe { (self.version)(&mut major, &mut minor) })?;
        Ok((major as u32, minor as u32))
    }

    pub(super) fn architectures(&self) -> Result<Vec<u32>> {
        let mut count = 0;
        // SAFETY: it writes the integer.
        self.check(unsafe { (self.architecture_count)(&mut count) })?;
        let mut numbers = vec![0; count as usize];
        // SAFETY: it writes `count` integers.
        self.check(unsafe { (self.architectures)(numbers.as_mut_ptr()) })?;
        Ok(numbers)
    }

    /// Compiles `unit`, and adds its warnings and lowered names to `results`.
    pub(super) fn compile(
        &self,
        unit: &Unit,
        target_options: &[&str],
        toolkit_dirs: &[PathBuf],
        results: &mut Compiled,
    ) -> Result<Run<'_>> {
        let name = unit.name.display();
        let copies = with_clean_headers(unit, toolkit_dirs).map_err(|cause| {
            error(
                ErrorKind::Io,
                format!("cannot make scratch copies of the headers of {name}: {cause}"),
            )
            .caused_by(cause)
        })?;
        let unit = copies.as_ref().map_or(unit, |(clean, _)| clean);
        let searches = unit.include_dirs.iter().chain(toolkit_dirs);
        let searches = searches.map(|dir| [b"-I", dir.as_os_str().as_encoded_bytes()].concat());
        let options = unit.options.iter().map(String::as_str).chain(target_options.iter().copied());
        let options = CStrings::new("an option", options.map(Vec::from).chain(searches))?;
        let expressions = CStrings::new("a name expression", &unit.expressions)?;

        let run = self.create(unit)?;
        for &expression in &expressions.pointers {
            // SAFETY: the program is live, and NVRTC copies the string.
            self.check(unsafe { (self.add_expression)(run.handle, expression) })?;
        }
        let options = &options.pointers;
        // SAFETY: the program is live, and `options` holds that many strings.
        let status =
            unsafe { (self.compile)(run.handle, options.len() as c_int, options.as_ptr()) };
        let log = text(&run.get(&self.log)?);
        if status != 0 {
            let mut message = format!("{name} does not compile ({}):\n{log}", self.name_of(status));
            if log.contains("open source file") {
                message += &super::search::header_advice(toolkit_dirs);
            }
            return Err(error(ErrorKind::Compile, message));
        }
        results.log += &log;
        for (expression, &pointer) in unit.expressions.iter().zip(&expressions.pointers) {
            let mut lowered = null();
            // SAFETY: the program is live and compiled.
            self.check(unsafe { (self.lowered_name)(run.handle, pointer, &mut lowered) })?;
            // SAFETY: NVRTC gave a string that lives as long as the program.
            let lowered = text(unsafe { CStr::from_ptr(lowered) }.to_bytes());
            results.lowered_names.insert(expression.clone(), lowered);
        }
        Ok(run)
    }

    fn create(&self, unit: &Unit) -> Result<Run<'_>> {
        let source =
            c_string(&unit.name.to_string_lossy(), in_memory(unit, &unit.name, &unit.source))?;
        let name = c_string("the program's name", unit.name.as_os_str().as_encoded_bytes())?;
        let names = CStrings::new("a header's name", unit.headers.iter().map(|header| &header.0))?;
        let texts =
            unit.headers.iter().map(|(name, text)| in_memory(unit, name.as_ref(), text.as_bytes()));
        let texts = CStrings::new("a header", texts)?;
        let (count, mut handle) = (unit.headers.len() as c_int, null_mut());
        let (names, texts) = (names.pointers.as_ptr(), texts.pointers.as_ptr());
        // SAFETY: both arrays hold `count` strings, and NVRTC copies all that it is given.
        self.check(unsafe {
            (self.create)(&mut handle, source.as_ptr(), name.as_ptr(), count, texts, names)
        })?;
        Ok(Run { nvrtc: self, handle })
    }

    fn check(&self, status: i32) -> Result<()> {
        if status == 0 { Ok(()) } else { Err(self.failure(status)) }
    }

    fn failure(&self, status: i32) -> Error {
        error(ErrorKind::Compile, format!("NVRTC failed with {}", self.name_of(status)))
    }

    fn name_of(&self, status: i32) -> String {
        // SAFETY: it gives a static string for any status, known or not.
        text(unsafe { CStr::from_ptr((self.status_name)(status)) }.to_bytes())
    }
}

/// One of NVRTC's programs, which holds its outputs.
pub(super) struct Run<'a> {
    nvrtc: &'a Nvrtc,
    handle: Handle,
}

impl Run<'_> {
    pub(super) fn ptx(&self) -> Result<String> {
        Ok(text(&self.get(&self.nvrtc.ptx)?))
    }

    /// Empty when the target was a virtual architecture.
    pub(super) fn cubin(&self) -> Result<Vec<u8>> {
        self.get(&self.nvrtc.cubin)
    }

    pub(super) fn lto_ir(&self) -> Result<Vec<u8>> {
        self.get(&self.nvrtc.lto_ir)
    }

    fn get(&self, getter: &Getter<Handle>) -> Result<Vec<u8>> {
        // SAFETY: the handle is live, and a `Run` stays on its thread.
        unsafe { getter.get(self.handle) }.map_err(|status| self.nvrtc.failure(status))
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and not used again.
        unsafe { (self.nvrtc.destroy)(&mut self.handle) };
    }
}
