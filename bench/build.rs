//! Compiles the peers that are written in CUDA C++.

use std::path::{Path, PathBuf};
use std::process::Command;

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok()
}

fn sources(folder: &str) -> impl Iterator<Item = PathBuf> {
    println!("cargo::rerun-if-changed={folder}");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|kind| kind == "cu"))
}

fn main() {
    let toolkit = PathBuf::from(
        setting("CUDA_TOOLKIT_PATH").expect("set CUDA_TOOLKIT_PATH to the folder with bin/nvcc"),
    );
    let architecture = setting("CUVEE_BENCH_ARCH").unwrap_or("sm_90".into());
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let compile = |options: &[&str], files: &[PathBuf], product: &Path| {
        let mut nvcc = Command::new(toolkit.join("bin/nvcc"));
        nvcc.args(["-O3", "-arch", &architecture]).args(options).args(files).arg("-o").arg(product);
        assert!(nvcc.status().expect("cannot run nvcc").success(), "nvcc failed");
    };

    for twin in sources("twins") {
        let fatbin = out.join(twin.file_name().unwrap()).with_extension("fatbin");
        compile(&["-fatbin"], &[twin], &fatbin);
    }

    // Thrust and CUB take minutes, so the `libpeers.a` of an earlier build can stand in.
    let peers = setting("CUVEE_BENCH_PEERS").map(PathBuf::from).unwrap_or_else(|| {
        let cccl = setting("CUVEE_BENCH_CCCL").map(|folder| format!("-I{folder}"));
        let options =
            Vec::from_iter(["-lib", "-Xcompiler=-fPIC"].into_iter().chain(cccl.as_deref()));
        compile(&options, &Vec::from_iter(sources("peers")), &out.join("libpeers.a"));
        out
    });
    for folder in [peers, toolkit.join("lib64"), toolkit.join("lib")] {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    for library in ["static=peers", "static=cudart_static", "stdc++"] {
        println!("cargo::rustc-link-lib={library}");
    }
}
