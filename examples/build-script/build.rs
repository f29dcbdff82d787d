//! Compiles each `kernels/NAME.cu` to `NAME.fatbin` in `OUT_DIR`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Machine code for the GPUs that you expect, and PTX for all others and for the CPU device.
const TARGETS: [&str; 3] = [
    "-gencode=arch=compute_80,code=sm_80",
    "-gencode=arch=compute_90,code=sm_90",
    "-gencode=arch=compute_75,code=compute_75",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-env-changed=CUDA_TOOLKIT_PATH");
    let toolkit = env::var_os("CUDA_TOOLKIT_PATH").map(PathBuf::from);
    let nvcc = toolkit.map_or("nvcc".into(), |toolkit| toolkit.join("bin/nvcc"));
    for entry in fs::read_dir("kernels")? {
        let source = entry?.path();
        if source.extension() == Some("cu".as_ref()) {
            compile(&nvcc, &source)?;
        }
    }
    Ok(())
}

fn compile(nvcc: &Path, source: &Path) -> Result<(), Box<dyn Error>> {
    let out = Path::new(&env::var("OUT_DIR")?).join(source.file_name().ok_or("no file name")?);
    let (fatbin, rule) = (out.with_extension("fatbin"), out.with_extension("d"));
    let mut command = Command::new(nvcc);
    command.args(["-fatbin", "-lineinfo"]).args(TARGETS).arg(source).arg("-o").arg(fatbin);
    let output = command.args(["-MD", "-MT", "fatbin", "-MF"]).arg(&rule).output();
    let output = output.unwrap_or_else(|cause| {
        panic!("cannot run {} ({cause}): install it, or set CUDA_TOOLKIT_PATH", nvcc.display())
    });
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{} does not compile:\n{log}", source.display());
    log.lines().for_each(|line| println!("cargo::warning={line}"));

    // nvcc writes a make rule that names every file it read, one to a line.
    for line in fs::read_to_string(rule)?.trim_start_matches("fatbin :").lines() {
        let header = line.trim_end_matches('\\').trim().replace("\\ ", " ");
        if !header.is_empty() {
            println!("cargo::rerun-if-changed={header}");
        }
    }
    Ok(())
}
