//! Where toolkits, conda and pip put NVIDIA's libraries.

use std::env::{self, consts};
use std::path::PathBuf;
use std::process::Command;

/// Toolkits, conda prefixes, folders of libraries and folders of Python packages, likeliest first.
pub(crate) fn installation_roots() -> impl Iterator<Item = PathBuf> {
    // Python is slow to start, so it is asked last, and only if need be.
    usual_roots().chain(std::iter::once_with(python_paths).flatten())
}

fn usual_roots() -> impl Iterator<Item = PathBuf> {
    let listed =
        |name| env::split_paths(&env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
    let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let nvcc = format!("nvcc{}", consts::EXE_SUFFIX);
    let compilers = listed("PATH").into_iter().filter_map(move |bin| {
        Some(bin.join(&nvcc).canonicalize().ok()?.ancestors().nth(2)?.to_owned())
    });
    let standard = ["/usr/local/cuda", "/opt/cuda", "/usr"].into_iter().filter(|_| cfg!(unix));
    let roots = named.map(PathBuf::from).chain(compilers).chain(listed("LD_LIBRARY_PATH"));
    // An empty entry would mean the working directory, which is no place to load code from.
    roots.chain(standard.map(PathBuf::from)).filter(|root| root.is_absolute())
}

fn python_paths() -> Vec<PathBuf> {
    let python = if cfg!(windows) { "python" } else { "python3" };
    let output =
        Command::new(python).args(["-c", "import sys; print(*sys.path, sep='\\n')"]).output();
    let paths = output.map(|output| output.stdout).unwrap_or_default();
    let paths = String::from_utf8_lossy(&paths);
    paths.lines().map(PathBuf::from).filter(|path| path.is_absolute() && path.is_dir()).collect()
}
