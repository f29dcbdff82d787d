use cuvee::ErrorKind;
use cuvee::compile::Program;

use crate::support::assert_fails;
use crate::{compile, run, uncached};

const CALLER: &str = r#"__device__ int triple(int);
    extern "C" __global__ void k(int* data) { data[threadIdx.x] = triple(data[threadIdx.x]); }"#;
const CALLEE: &str = "__device__ int triple(int x) { return FACTOR * x; }";

fn multiples_of(factor: i32) -> Vec<i32> {
    (0..64).map(|i| i * factor).collect()
}

#[test]
#[ignore = "needs NVRTC"]
fn templates_are_instantiated_by_name_expression() {
    let source = "template <class T, int N> __global__ void scale(T* x) { x[threadIdx.x] *= N; }";
    let compiled =
        compile(&uncached(source).instantiate("scale<int, 2>").instantiate("scale<int, 5>"));
    for factor in [2, 5] {
        let name = compiled.lowered_name(&format!("scale<int, {factor}>")).unwrap();
        assert_eq!(run(&compiled, name), multiples_of(factor));
    }
    assert_fails(compiled.lowered_name("scale<int, 3>"), ErrorKind::NotFound, &["scale<int, 5>"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn half_precision_and_cub_headers_are_found() {
    let source = r#"#include <cuda_fp16.h>
        #include <cub/block/block_reduce.cuh>
        extern "C" __global__ void k(int* data) {
            using Reduce = cub::BlockReduce<int, 64>;
            __shared__ Reduce::TempStorage scratch;
            __half doubled = __int2half_rn(data[threadIdx.x]) * __float2half(2.f);
            int sum = Reduce(scratch).Sum(__half2int_rn(doubled));
            if (threadIdx.x == 0) data[0] = sum;
        }"#;
    assert_eq!(run(&compile(&uncached(source)), "k")[0], 63 * 64);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_file_saved_on_windows_in_an_awkward_folder_finds_its_headers() {
    let folder = tempfile::Builder::new().prefix("José's kernels ").tempdir().unwrap();
    let source = "\u{feff}// Größe\r\n#include \"a.h\"\r\n#include <b.h>\r\n#include \"c.h\"\r\n\
                  extern \"C\" __global__ void k(int* x) { x[threadIdx.x] *= A + B + C + D; }\r\n";
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("more, too")).unwrap();
    std::fs::write(path("k.cu"), source).unwrap();
    std::fs::write(path("a.h"), "\u{feff}#define A 1\r\n#warning hello\r\n").unwrap();
    std::fs::write(path("more, too/b.h"), b"// Gr\xf6\xdfe\n#define B 2").unwrap();
    let program = Program::from_file(path("k.cu")).unwrap().cache(None).option("-lineinfo");
    let program =
        program.include_dir(path("more, too")).header("c.h", "\u{feff}#define C 4").define("D", 8);
    let compiled = compile(&program);
    assert!(
        compiled.log().starts_with(&format!("{}(2)", path("a.h").display())),
        "{}",
        compiled.log()
    );
    assert_eq!(run(&compiled, "k"), multiples_of(15));
}

#[test]
#[ignore = "needs NVRTC"]
fn an_architecture_gives_its_machine_code_and_ptx() {
    let program = uncached("__global__ void k() {}").architecture_specific();
    let compiled = program.compile_for("sm_90").unwrap();
    let image = cuvee_image::Image::new(compiled.cubin().unwrap()).unwrap();
    assert_eq!(image.targets()[0].to_string(), "machine code for sm_90a");
    assert!(compiled.ptx().unwrap().contains(".target sm_90a"));
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn a_gpu_newer_than_nvrtc_gets_ptx() {
    let alone = uncached("__global__ void k() {}");
    for program in [alone, uncached(CALLER).link(uncached(CALLEE).define("FACTOR", 3))] {
        let compiled = program.compile_for("sm_990").unwrap();
        assert!(compiled.cubin().is_none());
        assert!(compiled.ptx().unwrap().contains(".entry"));
    }
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn sources_with_their_own_options_link_into_one_program() {
    let program = uncached(CALLER).link(uncached(CALLEE).define("FACTOR", 3));
    assert_eq!(run(&compile(&program), "k"), multiples_of(3));
}

/// The caller, linked against the callee as relocatable PTX or machine code.
fn with_compiled_callee(as_ptx: bool) -> Program {
    let callee =
        compile(&uncached(CALLEE).define("FACTOR", 7).option("--relocatable-device-code=true"));
    let code = if as_ptx { callee.ptx().map(str::as_bytes) } else { callee.cubin() };
    uncached(CALLER).link_code("callee", code.unwrap())
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn compiled_code_links_into_machine_code() {
    for as_ptx in [true, false] {
        let compiled = compile(&with_compiled_callee(as_ptx));
        assert!(compiled.cubin().is_some() && compiled.ptx().is_none());
    }
}

#[test]
#[ignore = "needs a GPU, NVRTC and nvJitLink"]
fn on_a_gpu_linked_machine_code_runs() {
    for as_ptx in [true, false] {
        assert_eq!(run(&compile(&with_compiled_callee(as_ptx)), "k"), multiples_of(7));
    }
}
