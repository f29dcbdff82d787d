use std::fmt::Display;
use std::path::{Path, PathBuf};

use cuvee_image::Architecture;

use super::{Cache, Compiled, Toolkit, build, error, key};
use crate::{Device, ErrorKind, Result};

/// CUDA C++ source, with all that decides what it compiles to.
#[derive(Clone, Debug)]
#[doc(alias = "nvrtcProgram")]
#[must_use]
pub struct Program {
    pub(super) unit: Unit,
    pub(super) linked_units: Vec<Unit>,
    /// Names and bytes of code that is compiled already.
    pub(super) linked_code: Vec<(String, Vec<u8>)>,
    is_architecture_specific: bool,
    cache: Option<Cache>,
}

/// What one call of NVRTC is given.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Unit {
    pub(super) name: PathBuf,
    pub(super) source: Vec<u8>,
    /// Include names, with their text.
    pub(super) headers: Vec<(String, String)>,
    pub(super) include_dirs: Vec<PathBuf>,
    pub(super) options: Vec<String>,
    pub(super) expressions: Vec<String>,
}

impl Program {
    /// A program with this text, which diagnostics call `program.cu`.
    pub fn new(source: impl Into<Vec<u8>>) -> Self {
        Self {
            unit: Unit { name: "program.cu".into(), source: source.into(), ..Unit::default() },
            linked_units: Vec::new(),
            linked_code: Vec::new(),
            is_architecture_specific: false,
            cache: Cache::from_environment(),
        }
    }

    /// Reads the file now. It can include the headers beside it.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let source = std::fs::read(path).map_err(|cause| {
            error(ErrorKind::Io, format!("cannot read {}: {cause}", path.display()))
                .caused_by(cause)
        })?;
        Ok(Self::new(source).name(path))
    }

    /// Sets the file name that diagnostics give. Its folder is searched for headers.
    pub fn name(mut self, name: impl Into<PathBuf>) -> Self {
        self.unit.name = name.into();
        self
    }

    /// Supplies the text of `#include "name"` from memory.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.unit.headers.push((name.into(), text.into()));
        self
    }

    /// Searches this folder for headers, before the toolkit's.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.unit.include_dirs.push(folder.into());
        self
    }

    /// Defines a macro.
    pub fn define(self, name: &str, value: impl Display) -> Self {
        self.option(format!("--define-macro={name}={value}"))
    }

    /// Passes one option to NVRTC, such as `--use_fast_math` or `-lineinfo`.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.unit.options.push(option.into());
        self
    }

    /// Names a kernel, as `scale<float, 4>`, or a variable, as `&table<int>`. Templates are
    /// instantiated, and [`Compiled::lowered_name`] gives the name to look up.
    #[doc(alias = "nvrtcAddNameExpression")]
    pub fn instantiate(mut self, expression: impl Into<String>) -> Self {
        self.unit.expressions.push(expression.into());
        self
    }

    /// Compiles for the device's own architecture alone, as `sm_90a`, which instructions such as
    /// `wgmma` need.
    pub fn architecture_specific(mut self) -> Self {
        self.is_architecture_specific = true;
        self
    }

    /// Compiles `other` with its own options, and links the two with link-time optimisation.
    ///
    /// They must agree on `--use_fast_math` and the other options that change floating-point
    /// results. The least `--maxrregcount` applies to all.
    #[doc(alias = "nvJitLink")]
    pub fn link(mut self, other: Self) -> Self {
        self.linked_units.push(other.unit);
        self.linked_units.extend(other.linked_units);
        self.linked_code.extend(other.linked_code);
        self.is_architecture_specific |= other.is_architecture_specific;
        self
    }

    /// Links relocatable PTX, LTO-IR, a cubin, a fatbin, an object file or a static library.
    /// The result is machine code only. Diagnostics call the input `name`.
    pub fn link_code(mut self, name: impl Into<String>, code: impl Into<Vec<u8>>) -> Self {
        self.linked_code.push((name.into(), code.into()));
        self
    }

    /// Uses this cache, or none, instead of [`Cache::from_environment`].
    pub fn cache(mut self, cache: impl Into<Option<Cache>>) -> Self {
        self.cache = cache.into();
        self
    }

    /// Compiles for a device, or takes the result from the cache.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Compile`] holds the compiler's whole log. [`ErrorKind::MissingLibrary`] lists
    /// where NVRTC was looked for.
    #[doc(alias = "nvrtcCompileProgram")]
    pub fn compile(&self, device: &Device) -> Result<Compiled> {
        let (major, minor) = device.compute_capability()?;
        let suffix = self.is_architecture_specific.then_some('a');
        let toolkit = Toolkit::for_driver(crate::driver::version()?.major)?;
        self.compile_with(toolkit, Architecture { number: major * 10 + minor, suffix })
    }

    /// Compiles for an architecture such as `sm_90a`. Needs no driver and no GPU.
    pub fn compile_for(&self, architecture: &str) -> Result<Compiled> {
        let mut parsed = Architecture::parse(architecture).ok_or_else(|| {
            let message = format!("{architecture:?} is not an architecture such as sm_90");
            error(ErrorKind::InvalidArgument, message)
        })?;
        parsed.suffix = parsed.suffix.or(self.is_architecture_specific.then_some('a'));
        self.compile_with(Toolkit::find()?, parsed)
    }

    fn compile_with(&self, toolkit: &Toolkit, architecture: Architecture) -> Result<Compiled> {
        let find_key = || key::of(self, toolkit, architecture);
        let slot = self.cache.as_ref().and_then(|cache| Some((cache, find_key()?)));
        if let Some(hit) = slot.and_then(|(cache, key)| Compiled::decode(&cache.get(key)?)) {
            return Ok(hit);
        }
        let compiled = build::build(self, toolkit, architecture)?;
        // A header that changed meanwhile would put new code under the old key.
        if let Some((cache, key)) = slot.filter(|&(_, key)| find_key() == Some(key)) {
            cache.put(key, &compiled.encode());
        }
        Ok(compiled)
    }

    pub(super) fn units(&self) -> impl Iterator<Item = &Unit> {
        [&self.unit].into_iter().chain(&self.linked_units)
    }

    pub(super) fn needs_linker(&self) -> bool {
        !self.linked_units.is_empty() || !self.linked_code.is_empty()
    }
}
