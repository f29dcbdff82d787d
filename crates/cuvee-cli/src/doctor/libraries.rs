//! The checks of the libraries that only some features load.

use std::ffi::c_int;

use anyhow::{Context, Result, anyhow, ensure};
use cuvee::Device;
use cuvee::compile::{Program, Toolkit};

use super::{Check, Status};

const NCCL: &str = "libnccl.so.2";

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
    let remedy = "Only collectives over several GPUs need NCCL. Install libnccl2, or `pip install \
                  nvidia-nccl-cu13` and put its lib folder on LD_LIBRARY_PATH.";
    let mut code = 0;
    // SAFETY: NCCL's initialisers have no preconditions, and this is the signature in nccl.h.
    let status = unsafe {
        let library = libloading::Library::new(NCCL).map_err(anyhow::Error::from);
        let library = library.map_err(|error| anyhow!("{}\n{remedy}", error.root_cause()))?;
        let library = std::mem::ManuallyDrop::new(library);
        library.get::<unsafe extern "C" fn(*mut c_int) -> c_int>("ncclGetVersion")?(&mut code)
    };
    ensure!(status == 0, "{NCCL} does not give its version. {remedy}");
    Ok(format!("{}.{}.{}", code / 10000, code / 100 % 100, code % 100))
}
