//! Finding and loading NCCL.

use super::api::Api;
use crate::external::{SharedLibrary, installation_roots};
use crate::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const LOADING: &str = "loading NCCL";
const FILE_NAME: &str = "libnccl.so.2";
/// Before this, NCCL launches on the caller's thread even when told not to block: see `blocking.rs`.
const OLDEST: (u32, u32, u32) = (2, 23, 0);

/// The NCCL that this process uses.
pub struct Library {
    pub(super) api: Api,
    path: PathBuf,
    version: (u32, u32, u32),
}

/// Loads NCCL, unless that has been done. The error says where it looked and how to install it.
///
/// It takes the file that `CUVEE_NCCL_PATH` names. Without that, it takes the NCCL that the process
/// has loaded already or that the system's loader finds, and then one from a toolkit, conda or pip.
pub fn library() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();
    LIBRARY.get_or_init(find).as_ref().map_err(Error::clone)
}

fn find() -> Result<Library> {
    if !cfg!(target_os = "linux") {
        return Err(Error::new(ErrorKind::Unsupported, LOADING, "NCCL runs only on Linux"));
    }
    if let Some(chosen) = std::env::var_os("CUVEE_NCCL_PATH").filter(|path| !path.is_empty()) {
        let loaded = Library::load(Path::new(&chosen));
        return loaded.map_err(|error| error.explain("CUVEE_NCCL_PATH names that file."));
    }
    let by_loader = match Library::load(Path::new(FILE_NAME)) {
        Ok(library) => return Ok(library),
        Err(error) => error,
    };
    let mut failure = by_loader.explain("Nor is it under:");
    for root in installation_roots() {
        let places = ["lib", "lib64", "nvidia/nccl/lib"].map(|it| root.join(it).join(FILE_NAME));
        if let Some(path) = places.iter().find(|path| path.is_file()) {
            return Library::load(path);
        }
        failure = failure.explain(format!("  {}", root.display()));
    }
    Err(failure.explain(
        "Install it with `pip install nvidia-nccl-cu13` (`-cu12` for a CUDA 12 driver) or \
         `conda install -c conda-forge nccl`. CUVEE_NCCL_PATH names the file.",
    ))
}

impl Library {
    fn load(path: &Path) -> Result<Self> {
        let api = Api::resolve(&SharedLibrary::open(path)?)?;
        let mut code = 0;
        // SAFETY: the call only writes its answer.
        api.check("ncclGetVersion", unsafe { (api.version)(&mut code) })?;
        let [major, minor, patch] = [code / 10_000, code / 100 % 100, code % 100].map(|n| n as u32);
        if (major, minor, patch) < OLDEST {
            let (path, (least_major, least_minor, _)) = (path.display(), OLDEST);
            let message = format!(
                "{path} is {major}.{minor}, and cuvee needs {least_major}.{least_minor}, the first \
                 whose calls can all be aborted"
            );
            return Err(Error::new(ErrorKind::MissingLibrary, LOADING, message));
        }
        Ok(Self { api, path: path.to_owned(), version: (major, minor, patch) })
    }

    /// Its major, minor and patch number.
    pub fn version(&self) -> (u32, u32, u32) {
        self.version
    }

    /// Its file, or only the file's name if the system's loader found it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("path", &self.path).field("version", &self.version).finish()
    }
}
