//! Compiles the Thrust and CUB side with nvcc, unless `CUVEE_BENCH_PEERS` names a folder that
//! holds the `libpeers.a` of an earlier build.

use std::path::PathBuf;
use std::process::Command;

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok()
}

fn main() {
    println!("cargo::rerun-if-changed=peers");
    let toolkit = PathBuf::from(
        setting("CUDA_TOOLKIT_PATH").expect("set CUDA_TOOLKIT_PATH to the folder with bin/nvcc"),
    );
    let architecture = setting("CUVEE_BENCH_ARCH").unwrap_or("sm_90".into());
    let peers = setting("CUVEE_BENCH_PEERS").map_or_else(
        || {
            let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
            let files = std::fs::read_dir("peers").unwrap().map(|entry| entry.unwrap().path());
            let status = Command::new(toolkit.join("bin/nvcc"))
                .args(["-O3", "-lib", "-Xcompiler=-fPIC", "-arch", &architecture])
                .args(files.filter(|file| file.extension().is_some_and(|kind| kind == "cu")))
                .arg("-o")
                .arg(folder.join("libpeers.a"))
                .status();
            assert!(status.expect("cannot run nvcc").success(), "nvcc failed");
            folder
        },
        PathBuf::from,
    );
    for folder in [peers, toolkit.join("lib64"), toolkit.join("lib")] {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    for library in ["static=peers", "static=cudart_static", "stdc++"] {
        println!("cargo::rustc-link-lib={library}");
    }
}
