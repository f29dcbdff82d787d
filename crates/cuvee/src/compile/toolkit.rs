use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::link::Linker;
use super::nvrtc::Nvrtc;
use super::search::{self, Installation};
use crate::Result;

/// An installation of NVRTC, with the headers and the nvJitLink that belong to it.
///
/// If `CUDA_TOOLKIT_PATH` is set, only that folder is searched. Otherwise the first of these that
/// has NVRTC is used: `CUDA_HOME`, `CUDA_PATH`, `CONDA_PREFIX`, the toolkit of an `nvcc` on `PATH`,
/// `LD_LIBRARY_PATH`, `/usr/local/cuda`, `/opt/cuda`, `/usr`, and the packages that pip installed
/// for the `python3` on `PATH`.
pub struct Toolkit {
    installation: Installation,
    nvrtc: OnceLock<Result<Nvrtc>>,
    linker: OnceLock<Result<Linker>>,
}

impl Toolkit {
    /// Finds NVRTC of any version, without loading it.
    pub fn find() -> Result<&'static Self> {
        Self::for_driver(u32::MAX)
    }

    /// Finds an NVRTC whose code a driver of this major version, such as 12, can load.
    pub fn for_driver(major: u32) -> Result<&'static Self> {
        static FOUND: [OnceLock<Toolkit>; search::MAJORS.len()] = [const { OnceLock::new() }; _];
        let newest = search::MAJORS.iter().position(|&known| known <= major);
        let newest = newest.unwrap_or(FOUND.len() - 1);
        if let Some(toolkit) = FOUND[newest].get() {
            return Ok(toolkit);
        }
        let installation = search::find(&search::MAJORS[newest..])?;
        let (nvrtc, linker) = Default::default();
        Ok(FOUND[newest].get_or_init(|| Self { installation, nvrtc, linker }))
    }

    /// Loads NVRTC and asks for its version, as (major, minor).
    pub fn version(&self) -> Result<(u32, u32)> {
        self.nvrtc()?.version()
    }

    /// Where NVRTC is.
    pub fn nvrtc_path(&self) -> &Path {
        &self.installation.nvrtc
    }

    /// Where nvJitLink is, if it is installed.
    pub fn linker_path(&self) -> Option<&Path> {
        self.installation.linker.as_deref()
    }

    /// The folders that hold `cuda_fp16.h`, CUB and the like. Every compilation searches them.
    pub fn include_dirs(&self) -> &[PathBuf] {
        &self.installation.include_dirs
    }

    pub(super) fn nvrtc(&self) -> Result<&Nvrtc> {
        self.nvrtc.get_or_init(|| Nvrtc::load(self.nvrtc_path())).as_ref().map_err(Clone::clone)
    }

    pub(super) fn linker(&self) -> Result<&Linker> {
        let path = self.linker_path().ok_or_else(|| self.installation.missing_linker())?;
        let linker = self.linker.get_or_init(|| Linker::load(path, self.installation.major));
        linker.as_ref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Toolkit").field(&self.installation).finish()
    }
}
