//! Finds NVRTC, nvJitLink and their headers in a toolkit, conda or pip installation.
//!
//! It looks for files and loads nothing, so that a hit in the cache never pays for the compiler.

use std::env::{self, consts};
use std::path::{Path, PathBuf};

use super::error;
use crate::external::installation_roots;
use crate::{Error, ErrorKind, Result};

/// The major versions of CUDA that cuvee can drive, newest first.
pub(super) const MAJORS: [u32; 2] = [13, 12];
/// CUDA 12's wheels each have a folder of their own under `nvidia/`.
const CUDA_12_WHEELS: [&str; 5] =
    ["cuda_nvrtc", "nvjitlink", "cuda_runtime", "cuda_cccl", "cuda_nvcc"];

#[derive(Debug)]
pub(super) struct Installation {
    pub(super) major: u32,
    pub(super) nvrtc: PathBuf,
    pub(super) linker: Option<PathBuf>,
    pub(super) include_dirs: Vec<PathBuf>,
}

pub(super) fn find(majors: &[u32]) -> Result<Installation> {
    let chosen = env::var_os("CUDA_TOOLKIT_PATH").filter(|path| !path.is_empty());
    match chosen {
        Some(root) => find_among([root.into()], majors, "CUDA_TOOLKIT_PATH"),
        None => find_among(installation_roots(), majors, "the usual places"),
    }
}

fn find_among(
    roots: impl IntoIterator<Item = PathBuf>,
    majors: &[u32],
    description: &str,
) -> Result<Installation> {
    let mut searched = String::new();
    for root in roots.into_iter().filter_map(|root| std::path::absolute(root).ok()) {
        if let Some(found) = majors.iter().find_map(|&major| Installation::under(&root, major)) {
            return Ok(found);
        }
        searched += &format!("\n  {}", root.display());
        if let Some(newer) = Installation::under(&root, MAJORS[0]) {
            searched += &format!(" (has NVRTC {}, which is too new for the driver)", newer.major);
        }
    }
    let names: Vec<_> = majors.iter().map(|&major| nvrtc_name(major)).collect();
    let major = majors[0];
    let message = format!(
        "NVRTC ({}) was not found in {description}:{searched}\n\
         Install it with `pip install \"cuda-toolkit[nvrtc,nvjitlink,cudart,cccl]=={major}.*\"`, \
         with `conda install -c conda-forge cuda-nvrtc libnvjitlink cuda-cudart-dev \
         cuda-version={major}`, or with the CUDA toolkit. CUDA_TOOLKIT_PATH names its folder.",
        names.join(" or "),
    );
    Err(error(ErrorKind::MissingLibrary, message))
}

fn nvrtc_name(major: u32) -> String {
    if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") }
}

fn linker_name(major: u32) -> String {
    if cfg!(windows) {
        format!("nvJitLink_{major}0_0.dll")
    } else {
        format!("libnvJitLink.so.{major}")
    }
}

impl Installation {
    /// `root` is a toolkit, a conda prefix, a folder of Python packages or a folder of libraries.
    fn under(root: &Path, major: u32) -> Option<Self> {
        let arch = consts::ARCH;
        let target = if arch == "aarch64" { "sbsa" } else { arch };
        let wheels = root.join("nvidia");
        let layouts = [
            vec![root.join(format!("targets/{target}-linux")), root.into(), root.join("Library")],
            vec![wheels.join(format!("cu{major}"))],
            CUDA_12_WHEELS.map(|wheel| wheels.join(wheel)).into(),
        ];
        let multiarch = format!("lib/{arch}-linux-gnu");
        let folders = ["lib64", "lib", &multiarch, "bin", "bin/x64", "bin/x86_64"];
        let in_prefixes = layouts.iter().find_map(|prefixes| {
            let dirs = prefixes.iter().flat_map(|prefix| folders.map(|folder| prefix.join(folder)));
            Self::in_folders(&dirs.collect::<Vec<_>>(), prefixes, major)
        });
        in_prefixes.or_else(|| Self::in_folders(&[root.into()], &[root.parent()?.into()], major))
    }

    fn in_folders(library_dirs: &[PathBuf], prefixes: &[PathBuf], major: u32) -> Option<Self> {
        let file = |name: &str| library_dirs.iter().map(|dir| dir.join(name)).find(|f| f.is_file());
        let nvrtc = file(&nvrtc_name(major))?;
        let mut include_dirs: Vec<_> = prefixes
            .iter()
            .flat_map(|prefix| [prefix.join("include"), prefix.join("include/cccl")])
            .filter(|dir| {
                ["cuda_fp16.h", "cuda/std", "crt"].iter().any(|sign| dir.join(sign).exists())
            })
            .collect();
        // A toolkit's `include` is a link into its `targets`.
        if let Some(first) = include_dirs.first().and_then(|dir| dir.canonicalize().ok()) {
            let repeat = include_dirs
                .iter()
                .skip(1)
                .position(|dir| dir.canonicalize().is_ok_and(|dir| dir == first));
            include_dirs.truncate(repeat.map_or(usize::MAX, |place| place + 1));
        }
        Some(Self { major, nvrtc, linker: file(&linker_name(major)), include_dirs })
    }

    pub(super) fn missing_linker(&self) -> Error {
        let (name, major, nvrtc) = (linker_name(self.major), self.major, self.nvrtc.display());
        let message = format!(
            "linking needs {name}, which is not installed with {nvrtc}. Add it with `pip install \
             \"cuda-toolkit[nvjitlink]=={major}.*\"` or `conda install -c conda-forge libnvjitlink`."
        );
        error(ErrorKind::MissingLibrary, message)
    }
}

/// What to add to a log that reports a missing header.
pub(super) fn header_advice(include_dirs: &[PathBuf]) -> String {
    format!(
        "\nThe toolkit's headers were looked for in {include_dirs:?}. pip and conda install them \
         apart from NVRTC, as `cuda-toolkit[cudart,cccl]` and `cuda-cudart-dev`. NVRTC has no C or \
         C++ standard library: include <cuda/std/...> instead."
    )
}

#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use super::*;

    fn tree(files: &[&str]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| root.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        root
    }

    #[test]
    fn each_way_of_installing_gives_its_own_linker_and_headers() {
        for (search, files) in [
            ("", ["lib64/libnvrtc.so.13", "lib64/libnvJitLink.so.13", "include/cuda_fp16.h"]),
            ("lib", ["lib/libnvrtc.so.13", "lib/libnvJitLink.so.13", "include/cccl/cuda/std"]),
            (
                "",
                [
                    "lib/libnvrtc.so.12",
                    "lib/libnvJitLink.so.12",
                    "targets/x86_64-linux/include/crt",
                ],
            ),
            (
                "",
                [
                    "nvidia/cu13/lib/libnvrtc.so.13",
                    "nvidia/cu13/lib/libnvJitLink.so.13",
                    "nvidia/cu13/include/crt",
                ],
            ),
            (
                "",
                [
                    "nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
                    "nvidia/nvjitlink/lib/libnvJitLink.so.12",
                    "nvidia/cuda_runtime/include/cuda_fp16.h",
                ],
            ),
        ] {
            let root = tree(&files);
            let [nvrtc, linker, header] = files.map(|file| root.path().join(file));
            let found = find_among([root.path().join(search)], &MAJORS, "").unwrap();
            assert_eq!((found.nvrtc, found.linker), (nvrtc, Some(linker)));
            assert!(matches!(&found.include_dirs[..], [dir] if header.starts_with(dir)));
        }
    }

    #[test]
    fn an_nvrtc_too_new_for_the_driver_is_passed_over_and_named() {
        let (new, old) = (tree(&["lib/libnvrtc.so.13"]), tree(&["lib/libnvrtc.so.12"]));
        let roots = [new.path().to_owned(), old.path().to_owned()];
        assert!(find_among(roots, &[12], "").unwrap().nvrtc.starts_with(&old));

        let message = find_among([new.path().into()], &[12], "").unwrap_err().to_string();
        assert!(message.contains(&format!("{} (has NVRTC 13", new.path().display())), "{message}");
        assert!(message.contains("pip install") && message.contains("==12.*"), "{message}");
    }
}
