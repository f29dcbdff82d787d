use std::collections::BTreeMap;
use std::fmt;

use super::error;
use crate::{Error, ErrorKind, Library, Result, sys};

/// The code that a [`Program`](super::Program) compiled to.
#[derive(Clone, Default)]
pub struct Compiled {
    pub(super) cubin: Vec<u8>,
    pub(super) ptx: String,
    pub(super) log: String,
    pub(super) lowered_names: BTreeMap<String, String>,
    is_from_cache: bool,
}

impl Compiled {
    /// Loads the machine code, or the PTX if the device cannot run that.
    ///
    /// Machine code comes first because a driver refuses PTX from an NVRTC newer than itself.
    pub fn load(&self) -> Result<Library> {
        let cannot_run =
            |error: &Error| error.0 == sys::cudaError_enum_CUDA_ERROR_NO_BINARY_FOR_GPU;
        match self.cubin().map(Library::from_bytes) {
            Some(Err(error)) if cannot_run(&error) && self.ptx().is_some() => {}
            Some(outcome) => return outcome,
            None => {}
        }
        Library::from_bytes(self.ptx.as_bytes())
    }

    /// The name in the code of an expression given to [`instantiate`](super::Program::instantiate).
    #[doc(alias = "nvrtcGetLoweredName")]
    pub fn lowered_name(&self, expression: &str) -> Result<&str> {
        self.lowered_names.get(expression).map(String::as_str).ok_or_else(|| {
            let known: Vec<_> = self.lowered_names.keys().collect();
            let message = format!("{expression:?} was not given to `instantiate`, only {known:?}");
            error(ErrorKind::NotFound, message)
        })
    }

    /// The machine code. There is none for a GPU that is newer than NVRTC.
    pub fn cubin(&self) -> Option<&[u8]> {
        Some(&*self.cubin).filter(|cubin| !cubin.is_empty())
    }

    /// The PTX. There is none after [`link_code`](super::Program::link_code).
    pub fn ptx(&self) -> Option<&str> {
        Some(&*self.ptx).filter(|ptx| !ptx.is_empty())
    }

    /// The compiler's and the linker's warnings, also when the code came from the cache.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// Whether the cache supplied this, so that nothing was compiled.
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    /// The form that the cache stores: each field after its length.
    pub(super) fn encode(&self) -> Vec<u8> {
        let names = self.lowered_names.iter().flat_map(|(expression, name)| [expression, name]);
        let texts = [&self.ptx, &self.log].into_iter().chain(names).map(String::as_bytes);
        let mut bytes = Vec::new();
        for field in [&*self.cubin].into_iter().chain(texts) {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(field);
        }
        bytes
    }

    pub(super) fn decode(mut bytes: &[u8]) -> Option<Self> {
        let mut fields = std::iter::from_fn(|| {
            let len = u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?);
            Some(bytes.split_off(..len.try_into().ok()?)?.to_vec())
        });
        let cubin = fields.next()?;
        let mut text = || String::from_utf8(fields.next()?).ok();
        let (ptx, log) = (text()?, text()?);
        let lowered_names = std::iter::from_fn(|| text().zip(text())).collect();
        Some(Self { cubin, ptx, log, lowered_names, is_from_cache: true })
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiled")
            .field("cubin_bytes", &self.cubin.len())
            .field("ptx_bytes", &self.ptx.len())
            .field("lowered_names", &self.lowered_names)
            .field("is_from_cache", &self.is_from_cache)
            .finish_non_exhaustive()
    }
}
