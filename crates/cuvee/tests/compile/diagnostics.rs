use cuvee::ErrorKind;
use cuvee::compile::Program;

use crate::support::{assert_fails, in_child};
use crate::uncached;

#[track_caller]
fn assert_refused(program: Program, architecture: &str, kind: ErrorKind, parts: &[&str]) {
    assert_fails(program.compile_for(architecture), kind, parts);
}

#[test]
fn a_missing_nvrtc_is_an_error_with_the_place_searched_and_the_remedy() {
    in_child(&[("CUDA_TOOLKIT_PATH", "no such toolkit")], || {
        let parts = ["no such toolkit", "pip install", "conda install"];
        assert_refused(uncached(""), "sm_90", ErrorKind::MissingLibrary, &parts);
    });
}

#[test]
fn a_missing_file_and_a_wrong_architecture_are_named() {
    assert_fails(Program::from_file("no such.cu"), ErrorKind::Io, &["no such.cu"]);
    assert_refused(uncached(""), "hopper", ErrorKind::InvalidArgument, &["hopper"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_long_log_comes_back_whole() {
    let source: String =
        (1..=90).map(|n| format!("__device__ int f{n}() {{ return missing{n}; }}\n")).collect();
    let parts = ["mine.cu(1)", "\"missing1\"", "mine.cu(90)", "\"missing90\"", "90 errors"];
    assert_refused(uncached(&source).name("mine.cu"), "sm_90", ErrorKind::Compile, &parts);
}

#[test]
#[ignore = "needs NVRTC"]
fn bad_input_is_an_error_that_names_it() {
    let empty = || uncached("__global__ void k() {}");
    for (program, kind, part) in [
        (empty().option("--no-such-option"), ErrorKind::Compile, "--no-such-option"),
        (empty().option("-arch=sm_80"), ErrorKind::InvalidArgument, "compile_for"),
        (empty().instantiate("absent<int>"), ErrorKind::Compile, "absent"),
        (uncached("#include <vector>"), ErrorKind::Compile, "<cuda/std/...>"),
        (uncached("int a;\0int b;"), ErrorKind::InvalidArgument, "NUL at byte 6"),
    ] {
        assert_refused(program, "sm_90", kind, &[part]);
    }
    assert_refused(empty(), "sm_20", ErrorKind::Unsupported, &["sm_20", "90"]);
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn a_link_error_names_the_symbol_or_the_input() {
    let caller = || {
        uncached(
            "extern \"C\" __device__ int absent(); __global__ void k(int* x) { *x = absent(); }",
        )
    };
    assert_refused(caller().link(uncached("")), "sm_90", ErrorKind::Compile, &["absent"]);
    let cut = &include_bytes!("../../../../fixtures/symbols.cubin")[..1000];
    let parts = ["other.cubin", "cut short"];
    assert_refused(
        caller().link_code("other.cubin", cut),
        "sm_90",
        ErrorKind::InvalidImage,
        &parts,
    );
}
