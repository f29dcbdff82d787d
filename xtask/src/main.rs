//! The project's chores, run as `cargo xtask TASK`.

mod assemble;
mod bindings;
mod bundle;
mod fixtures;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use xshell::Shell;

const USAGE: &str = "\
usage: cargo xtask TASK

  fixtures [NAME...]
      Compile fixtures/NAME.cu, or all of them, to PTX, cubin and fatbin.
  bindings
      Regenerate the driver's and the runtime's types and symbols from the headers. Needs bindgen.
  assemble-ptx
      Run the algorithm tests on the CPU device, and assemble every kernel that they generate
      with ptxas for sm_75, sm_90 and sm_120.
  gpu-bundle [--out FOLDER] [tests] [examples] [bench] [-- CARGO_OPTIONS]
      Put stripped binaries and a run.sh in FOLDER (target/gpu-bundle), for a machine without
      Rust. With no part named, all three. CARGO_OPTIONS select the tests and examples
      (--package cuvee --all-features).

fixtures, bindings, assemble-ptx and the bench part read CUDA_TOOLKIT_PATH.";

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("fixtures", names)) => fixtures::run(&shell, names),
        Some(("bindings", [])) => bindings::run(&shell),
        Some(("assemble-ptx", [])) => assemble::run(&shell),
        Some(("gpu-bundle", options)) => bundle::run(&shell, options),
        Some(("help" | "--help" | "-h", _)) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!(USAGE),
    }
}

fn toolkit() -> Result<PathBuf> {
    let folder = std::env::var_os("CUDA_TOOLKIT_PATH")
        .context("set CUDA_TOOLKIT_PATH to the folder that holds bin/nvcc and include/cuda.h")?;
    Ok(std::path::absolute(folder)?)
}
