//! The programs in `tests/programs`, built by nvcc. Beside each is the text that it must print,
//! which for all but `compiled` and `plugin` an H100 printed with NVIDIA's runtime 13.0.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::*;

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

struct Program(TempDir);

impl Program {
    /// Runs nvcc once for each list of options. The last run makes the program.
    fn build(name: &str, runs: &[&[&str]]) -> Self {
        let toolkit =
            PathBuf::from(std::env::var_os("CUDA_TOOLKIT_PATH").expect("set CUDA_TOOLKIT_PATH"));
        let libraries =
            ["lib64", "lib"].map(|it| toolkit.join(it)).into_iter().find(|it| it.exists()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        // NVIDIA's Python packages lack the name that the linker looks for.
        std::os::unix::fs::symlink(
            libraries.join("libcudart.so.13"),
            folder.path().join("libcudart.so"),
        )
        .unwrap();
        for options in runs {
            let mut nvcc = Command::new(toolkit.join("bin/nvcc"));
            nvcc.current_dir(&folder).arg(source(name).with_extension("cu")).args(*options);
            // A path of this older kind comes before `LD_LIBRARY_PATH`, and leads to the real runtime.
            nvcc.args(["-L.", "-L"]).arg(&libraries).args([
                "-Xlinker",
                "--disable-new-dtags,-rpath",
                "-Xlinker",
            ]);
            Outcome::of(nvcc.arg(&libraries)).expect(0, &[]);
        }
        Self(folder)
    }

    fn run(&self, flags: &[&str], arguments: &[&str]) -> Outcome {
        Outcome::of(command(flags).current_dir(&self.0).arg("./a.out").args(arguments))
    }
}

const SHARED: &str = "-cudart=shared";

#[track_caller]
fn assert_prints_its_text(name: &str, runs: &[&[&str]]) {
    // One kernel traps on purpose.
    let outcome =
        Program::build(name, runs).run(&["--exempt", "stop"], &[]).expect(0, &["0 findings\n"]);
    assert_eq!(
        outcome.output,
        std::fs::read_to_string(source(name).with_extension("txt")).unwrap()
    );
    assert!(outcome.errors.lines().all(|line| line.starts_with("cuvee")), "{}", outcome.errors);
}

macro_rules! programs {
    ($($test:ident: $name:literal, $runs:expr;)*) => {$(
        #[test]
        #[ignore = "needs nvcc"]
        fn $test() {
            assert_prints_its_text($name, &$runs);
        }
    )*};
}

programs! {
    thrust_runs_also_when_compiled_separately: "thrust", [&[SHARED, "-rdc=true"]];
    cooperative_groups_run: "groups", [&[SHARED, "-arch=sm_90"]];
    streams_run_and_output_keeps_its_order: "streams", [&[SHARED]];
    per_thread_default_streams_run: "streams", [&[SHARED, "--default-stream=per-thread"]];
    graphs_run: "graphs", [&[SHARED]];
    machine_code_with_line_information_runs:
        "graphs", [&[SHARED, "-gencode=arch=compute_90,code=sm_90", "-lineinfo"]];
    objects_are_linked: "linked", [&["-dc", "-DPART", "-o=part.o"][..], &[SHARED, "-rdc=true", "-G", "part.o"]];
    a_plugin_runs_kernels_while_it_is_loaded_and_unloaded:
        "plugin", [&[SHARED, "-DPLUGIN", "-shared", "-Xcompiler=-fPIC", "-o=plugin.so"][..], &[SHARED]];
    cubins_from_nvrtc_and_nvjitlink_run:
        "compiled", [&[SHARED, "-l:libnvrtc.so.13", "-l:libnvJitLink.so.13"]];
    kernels_launch_kernels_and_steer_graphs: "children", [&[SHARED, "-rdc=true"]];
    processes_share_memory: "sharing", [&[SHARED]];
    header_libraries_run: "libraries", [&[SHARED, "-arch=sm_90"]];
    common_habits_work: "habits", [&[SHARED]];
    the_runtime_answers_as_nvidias_does: "answers", [&[SHARED]];
}

#[test]
#[ignore = "needs nvcc"]
fn textures_and_surfaces_give_a_gpus_values() {
    /// Texels span at most 8, and a few weights are one step of 1/256 from the hardware's.
    const BLENDING_ERROR: f32 = 8.0 / 256.0;
    let found =
        Program::build("textures", &[&[SHARED]]).run(&[], &[]).expect(0, &["0 findings"]).output;
    let expected = std::fs::read_to_string(source("textures.txt")).unwrap();
    assert_eq!(found.lines().count(), expected.lines().count());
    let number = |word| u32::from_str_radix(word, 16).map(f32::from_bits);
    for (found, expected) in found.lines().zip(expected.lines()) {
        let (name, _) = expected.split_once(':').unwrap();
        let is_near = |(a, b)| match (number(a), number(b)) {
            (Ok(a), Ok(b)) if name.contains("blended") => (a - b).abs() <= BLENDING_ERROR,
            _ => a == b,
        };
        let words = [found, expected].map(|line| line.split(' ').collect::<Vec<_>>());
        let [found, expected] = words;
        assert!(
            found.len() == expected.len() && std::iter::zip(found, expected).all(is_near),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs nvcc"]
fn findings_fail_a_program_that_ignores_errors() {
    let bugs = Program::build("bugs", &[&[SHARED, "-lineinfo"]]);
    bugs.run(&[], &["overrun", "race"])
        .expect(1, &["`demo::overrun(int*)`", "bugs.cu:6", " 1 finding"]);
    bugs.run(&[], &["unwritten", "late"]).expect(1, &["null pointer"]);
    bugs.run(&[], &["race"]).expect(1, &["shared-memory race"]);
    bugs.run(&["--no-check-races"], &["race"]).expect(0, &["0 findings"]);
    bugs.run(&[], &["unwritten"]).expect(0, &["0 findings"]);
    bugs.run(&["--check-unwritten"], &["unwritten"]).expect(1, &["unwritten memory"]);

    let all = ["overrun", "unwritten", "race", "race", "print"];
    let outcome = bugs.run(&["--keep-going", "--check-unwritten"], &all);
    assert_eq!(outcome.expect(1, &["4 kernel launches, 4 findings"]).output, "last 7\n");

    // What an exempt kernel writes counts as written, and its bounds are still checked.
    let exempt = ["--check-unwritten", "--exempt", "copy,demo::rotate", "--exempt", "overrun"];
    assert_eq!(bugs.run(&exempt, &all[1..]).expect(0, &["0 findings"]).output, "last 7\n");
    bugs.run(&exempt, &["overrun"]).expect(1, &["out of bounds"]);

    bugs.run(&[], &["array"]).expect(1, &["does not implement cudaMallocMipmappedArray"]);
    bugs.run(&["--exempt", "cudaMallocMipmappedArray"], &["array"]).expect(0, &["Mipmapped"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_program_that_cannot_run_here_is_told_how_to_build() {
    let run = |options: &[&str]| Program::build("bugs", &[options]).run(&[], &["race"]);
    run(&[]).expect(1, &["-cudart shared"]);
    run(&[SHARED, "-gencode=arch=compute_90,code=sm_90"]).expect(1, &["nvcc -arch=sm_90"]);
    run(&[SHARED, "-arch=sm_100"]).expect(1, &["compute capability to 10.0"]);
}
