//! Builds a scratch project with this one's `build.rs`, and changes its header.

use std::fs;
use std::path::Path;
use std::process::Command;

const MAIN: &str = r#"fn main() {
    println!("{:?}", include_bytes!(concat!(env!("OUT_DIR"), "/answer.fatbin")));
}"#;
const KERNEL: &str = r#"#include "../other headers/answer.h"
__global__ void answer(int* out) { *out = ANSWER; }"#;

#[test]
fn changing_a_header_anywhere_rebuilds_the_embedded_code() {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rebuild");
    let write = |name: &str, text: &str| {
        fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        fs::write(project.join(name), text).unwrap();
    };
    write("Cargo.toml", "[package]\nname = 'scratch'\nedition = '2024'\n[workspace]\n");
    write("build.rs", include_str!("../build.rs"));
    write("src/main.rs", MAIN);
    write("kernels/answer.cu", KERNEL);
    let run = || {
        let mut cargo = Command::new(env!("CARGO"));
        let output = cargo.args(["run", "--target-dir", "target"]).current_dir(&project).output();
        let output = output.unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{log}");
        (output.stdout, log.contains("Compiling"))
    };

    write("other headers/answer.h", "#define ANSWER 1\n");
    let (first, _) = run();
    assert!(run() == (first.clone(), false), "nothing changed, so nothing should be built");
    write("other headers/answer.h", "#define ANSWER 2\n");
    assert!(run().0 != first, "the code is stale");
}
