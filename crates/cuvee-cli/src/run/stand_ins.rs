//! The shared libraries that this command carries, unpacked under the names that programs ask for.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cuvee_embed::shared_library;
use tempfile::TempDir;

use super::alias::alias;

static DRIVER: &[u8] = shared_library!(cuvee_libcuda);
static RUNTIME: &[u8] = shared_library!(cuvee_libcudart);
static HOOKS: &[u8] = shared_library!(cuvee_audit);

const HOOKS_NAME: &str = "libcuvee_audit.so";
const RUNTIME_NAME: &str = "libcudart.so.13";

/// A private folder of the libraries, which goes when this is dropped.
pub struct StandIns(TempDir);

impl StandIns {
    pub fn unpack() -> Result<Self> {
        ensure!(!DRIVER.is_empty(), "this command was built without it; build it with Cargo");
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("cuvee-run-").permissions(private).tempdir()?;
        let path = |name| folder.path().join(name);
        fs::write(path(HOOKS_NAME), HOOKS)?;
        fs::write(path("libcuda.so.1"), DRIVER)?;
        let runtime = path("libcuvee_libcudart.so");
        fs::write(&runtime, RUNTIME)?;
        fs::write(path(RUNTIME_NAME), alias(RUNTIME_NAME, &runtime, RUNTIME))?;
        symlink("libcuda.so.1", path("libcuda.so"))?;
        symlink(RUNTIME_NAME, path("libcudart.so"))?;
        // The loader would skip the libraries there, and might go on to find a real driver.
        fs::set_permissions(path(HOOKS_NAME), Permissions::from_mode(0o700))?;
        ensure!(
            is_executable(&path(HOOKS_NAME)),
            "no code may run from {}; set TMPDIR to another folder",
            std::env::temp_dir().display()
        );
        Ok(Self(folder))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// The variables that make the loader use the libraries, ahead of what they hold already.
    pub fn environment(&self) -> Result<[(&'static str, OsString); 3]> {
        let prepend = |variable, first: PathBuf| {
            let before = std::env::var_os(variable).unwrap_or_default();
            // The hooks of an outer `cuvee run` would attach all PTX twice.
            let kept = |path: &PathBuf| !before.is_empty() && !path.ends_with(HOOKS_NAME);
            let list = std::env::join_paths(
                [first].into_iter().chain(std::env::split_paths(&before).filter(kept)),
            );
            list.map(|list| (variable, list))
                .context("set TMPDIR to a folder without a colon in its path")
        };
        // With hooks, the loader sets aside threads' storage before it knows how much the program's
        // libraries need. rustc's need 24 KiB. The user's own setting comes later, and wins.
        let mut tunables = OsString::from("glibc.rtld.optional_static_tls=32768");
        if let Some(before) = std::env::var_os("GLIBC_TUNABLES") {
            tunables.extend([":".as_ref(), before.as_os_str()]);
        }
        Ok([
            ("GLIBC_TUNABLES", tunables),
            prepend("LD_LIBRARY_PATH", self.folder().into())?,
            prepend("LD_AUDIT", self.folder().join(HOOKS_NAME))?,
        ])
    }
}

/// False also on a file system that is mounted `noexec`.
fn is_executable(path: &Path) -> bool {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes());
    // SAFETY: the path is a C string.
    path.is_ok_and(|path| unsafe { libc::access(path.as_ptr(), libc::X_OK) } == 0)
}
