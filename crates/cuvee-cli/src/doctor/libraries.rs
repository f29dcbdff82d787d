//! The checks of the libraries that only some features load.

use anyhow::{Context, Result};
use cuvee::Device;
use cuvee::compile::{Program, Toolkit};

use super::{Check, Status};

pub fn checks() -> Vec<Check> {
    let optional = |name, finding| Check::new(name, Status::Warning, finding);
    let major = cuvee::driver::version().map_or(u32::MAX, |version| version.major);
    let mut checks = match Toolkit::for_driver(major) {
        Ok(toolkit) => vec![
            optional("NVRTC", nvrtc(toolkit)),
            optional("headers", headers(toolkit)),
            optional("nvJitLink", linker(toolkit)),
        ],
        Err(error) => vec![optional("NVRTC", Err(error.into()))],
    };
    checks.push(optional("NCCL", nccl()));
    checks
}

/// Compiles, and loads the result too if there is a device.
fn build(program: Program) -> Result<()> {
    let program = program.cache(None);
    match Device::new(0) {
        Ok(device) => drop(program.compile(&device)?.load()?),
        Err(_) => drop(program.compile_for("sm_75")?),
    }
    Ok(())
}

fn nvrtc(toolkit: &Toolkit) -> Result<String> {
    let (major, minor) = toolkit.version()?;
    build(Program::new("__global__ void k() {}"))?;
    Ok(format!("{major}.{minor}, {}", toolkit.nvrtc_path().display()))
}

fn headers(toolkit: &Toolkit) -> Result<String> {
    build(Program::new(
        "#include <cuda_fp16.h>\n#include <cub/version.cuh>\n__global__ void k() {}",
    ))?;
    let folders = toolkit.include_dirs().iter().map(|folder| folder.display().to_string());
    Ok(folders.collect::<Vec<_>>().join(", "))
}

fn linker(toolkit: &Toolkit) -> Result<String> {
    let callee = Program::new("__device__ void f() {}");
    build(Program::new("__device__ void f(); __global__ void k() { f(); }").link(callee))?;
    Ok(toolkit.linker_path().context("nvJitLink is not installed")?.display().to_string())
}

fn nccl() -> Result<String> {
    let library = cuvee::interop::nccl::library()
        .map_err(|error| error.explain("Only collectives over several GPUs need NCCL."))?;
    let (major, minor, patch) = library.version();
    Ok(format!("{major}.{minor}.{patch}, {}", library.path().display()))
}
