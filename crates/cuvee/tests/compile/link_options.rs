use std::collections::BTreeSet;

use cuvee::ErrorKind;
use cuvee::compile::Program;

use crate::support::assert_fails;
use crate::uncached;

const ARITHMETIC: &str = r#"extern "C" __global__ void k(float* x) {
    x[0] = x[1] * x[2] + x[3];
    x[4] = x[5] / x[6];
    x[7] = sqrtf(x[8]);
}"#;

fn with_options(source: &str, options: &[&str]) -> Program {
    options.iter().fold(uncached(source), |program, &option| program.option(option))
}

fn float_instructions(program: &Program) -> BTreeSet<String> {
    let compiled = program.compile_for("sm_90").unwrap();
    let words = compiled.ptx().unwrap().split_whitespace();
    let is_arithmetic = |word: &&str| {
        ["fma.", "mul.", "add.", "div.", "sqrt."].iter().any(|name| word.starts_with(name))
    };
    words.filter(is_arithmetic).map(String::from).collect()
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn a_linked_source_rounds_as_it_does_alone() {
    let usual = float_instructions(&uncached(ARITHMETIC));
    for options in [
        &["--fmad=false"][..],
        &["-ftz=true"],
        &["--prec-div=false"],
        &["--prec-sqrt", "false"],
        &["--use_fast_math"],
        &["--use_fast_math", "--fmad=false"],
        &["--ftz=false", "--use_fast_math"],
    ] {
        let alone = with_options(ARITHMETIC, options);
        let expected = float_instructions(&alone);
        assert_ne!(expected, usual, "{options:?}");
        let linked = alone.link(with_options("", options));
        assert_eq!(float_instructions(&linked), expected, "{options:?}");
    }
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn linked_sources_that_would_round_differently_are_refused() {
    let exact = uncached("").name("exact.cu").option("--fmad=false");
    let result = uncached(ARITHMETIC).link(exact).compile_for("sm_90");
    assert_fails(result, ErrorKind::InvalidArgument, &["--fmad", "exact.cu"]);
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn a_register_limit_reaches_linked_machine_code() {
    let hungry = r#"extern "C" __global__ void k(volatile int* x) {
        int held[64];
        for (int i = 0; i < 64; i++) held[i] = x[i];
        for (int i = 0; i < 64; i++) x[i] = held[63 - i];
    }"#;
    let code = |options| {
        let program = uncached(hungry).link(with_options("", options));
        program.compile_for("sm_90").unwrap().cubin().unwrap().len()
    };
    assert!(code(&["--maxrregcount=24"]) > code(&[]) + 512, "spills make the code longer");
}
