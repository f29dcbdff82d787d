//! Regenerates what comes from the toolkit's headers: types, and the lists of symbols.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;
use xshell::{Shell, cmd};

/// The runtime's types that differ from the driver's.
const RUNTIME_TYPES: &str = "dim3|cuda(DeviceProp|FuncAttributes|PointerAttributes|KernelNodeParams\
    |Memcpy3D(Peer)?Parms|MemcpyNodeParams|PitchedPtr|Pos|Extent|LaunchConfig_st|MemcpyKind\
    |MemoryType|ChannelFormat(Desc|Kind)|Resource(Desc.*|Type)\
    |Texture(Desc|AddressMode|FilterMode|ReadMode))";

/// The runtime's names for the driver's types, where the types above use them.
const SHARED_TYPES: &str = "use cuvee_sys::{CUarray as cudaArray_t, CUlaunchAttribute as \
    cudaLaunchAttribute, CUmipmappedArray as cudaMipmappedArray_t, CUstream as cudaStream_t, \
    CUuuid as cudaUUID_t};";

pub fn run(shell: &Shell) -> Result<()> {
    let include = crate::toolkit()?.join("include");
    let notice = |header| format!("// Generated from {header} by `cargo xtask bindings`.");
    let bindgen = |header| {
        let (path, notice) = (include.join(header), notice(header));
        cmd!(
            shell,
            "bindgen {path} --no-doc-comments --no-layout-tests --use-core --with-derive-default
                --rust-target 1.88 --rust-edition 2024 --formatter prettyplease
                --disable-header-comment --raw-line {notice}"
        )
    };
    let preprocess = |header, option| {
        let path = include.join(header);
        cmd!(shell, "cc -E -P -I {include} {option} {path}").read()
    };

    bindgen("cuda.h")
        .args([
            "--allowlist-type",
            "CU.*|cu.*",
            "--allowlist-var",
            "CU_.*|CUDA_(VERSION|ARRAY3D_.*)",
        ])
        .args(["-o", "crates/cuvee-sys/src/types.rs"])
        .run()?;
    // The option declares every older signature and per-thread variant too.
    let driver = preprocess("cuda.h", "-D__CUDA_API_VERSION_INTERNAL")?;
    let profiler = ["cuProfilerInitialize", "cuProfilerStart", "cuProfilerStop"];
    let names = functions(&driver, "CUresult").chain(profiler);
    shell.write_file("crates/cuvee-libcuda/src/symbols.rs", notice("cuda.h") + &exports(names))?;

    let header = "cuda_runtime_api.h";
    bindgen(header)
        .args(["--allowlist-type", RUNTIME_TYPES, "--no-recursive-allowlist"])
        .args(["--default-non-copy-union-style", "manually_drop"])
        .args(["--no-prepend-enum-name", "--raw-line", SHARED_TYPES])
        .args(["-o", "crates/cuvee-libcudart/src/types.rs", "--", "-I"])
        .arg(&include)
        .run()?;
    let runtime = preprocess(header, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM")?;
    // Other headers declare these. Many programs link OpenGL's calls, and can also run without a window.
    let others = [
        "__cudaLaunchKernel_ptsz",
        "cudaGLGetDevices",
        "cudaGLSetGLDevice",
        "cudaGraphicsGLRegisterBuffer",
        "cudaGraphicsGLRegisterImage",
        "cudaProfilerStart",
        "cudaProfilerStop",
    ];
    let names = functions(&runtime, "cudaError_t").chain(others);
    let text = notice(header) + &exports(names) + &statuses(&runtime);
    Ok(shell.write_file("crates/cuvee-libcudart/src/symbols.rs", text)?)
}

/// The functions that preprocessed C declares with this result.
fn functions<'a>(source: &'a str, result: &'a str) -> impl Iterator<Item = &'a str> {
    source.split(result).skip(1).filter_map(|after| {
        let name = after.split_once('(')?.0.trim();
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // One inline function of the header is named as a variant would be.
        (is_name && name.starts_with("cu") && name != "cuGetProcAddress_v2_ptsz").then_some(name)
    })
}

fn exports<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut variants = BTreeMap::<_, BTreeSet<_>>::new();
    for name in names {
        let plain = name.trim_end_matches("_ptds").trim_end_matches("_ptsz");
        variants.entry(plain).or_default().extend([plain, name]);
    }
    let mut text = String::from("\n\ncuvee_sys::export_symbols! {\n");
    for names in variants.into_values() {
        let _ = writeln!(text, "    {};", Vec::from_iter(names).join(" "));
    }
    text + "}\n"
}

fn statuses(runtime: &str) -> String {
    let list = runtime.split_once("cudaSuccess").and_then(|(_, rest)| rest.split_once('}'));
    let mut text = String::from("\nstatuses! {\n");
    for (name, value) in
        list.unwrap_or_default().0.split(',').skip(1).flat_map(|it| it.split_once('='))
    {
        let _ = writeln!(text, "    {} = {};", name.trim(), value.trim());
    }
    text + "}\n"
}
