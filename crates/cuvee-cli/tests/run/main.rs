//! `cuvee run`, as a user runs it.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod nvcc;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const CUVEE: &str = env!("CARGO_BIN_EXE_cuvee");

struct Outcome {
    code: i32,
    output: String,
    errors: String,
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            output: text(output.stdout),
            errors: text(output.stderr),
        }
    }

    /// Asserts the exit code, and that the error output has each of these parts.
    #[track_caller]
    fn expect(self, code: i32, parts: &[&str]) -> Self {
        let is_met = self.code == code && parts.iter().all(|part| self.errors.contains(part));
        assert!(is_met, "{code} and {parts:?}, not {}:\n{}{}", self.code, self.output, self.errors);
        self
    }
}

/// With these settings, a program of cuvee's loads the driver's library and finds no NVRTC.
fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(CUVEE);
    command.arg("run").args(arguments);
    command.envs([("CUVEE_DRIVER", "cuda"), ("CUDA_TOOLKIT_PATH", env!("CARGO_MANIFEST_DIR"))]);
    command
}

fn run(arguments: &[&str]) -> Outcome {
    Outcome::of(&mut command(arguments))
}

#[test]
fn the_program_keeps_its_arguments_output_and_status() {
    let outcome = run(&["sh", "-c", r#"echo "$@"; exit 7"#, "sh", "--devices", "a  b"]);
    let summary = "cuvee run: 0 kernel launches, 0 findings; the program exited with 7\n";
    assert_eq!(
        (outcome.code, &*outcome.output, &*outcome.errors),
        (7, "--devices a  b\n", summary)
    );
}

#[test]
fn the_programs_children_get_the_devices_that_the_flags_describe() {
    let flags = ["--devices", "2", "--compute-capability", "8.0", "--json", "--"];
    let outcome =
        run(&[&flags[..], &["sh", "-c", r#""$0" doctor && "$0" doctor"#, CUVEE]].concat());
    assert!(
        outcome.output.contains("device 1") && outcome.output.contains("sm_80"),
        "{}",
        outcome.output
    );
    let summary: Value = serde_json::from_str(&outcome.errors).unwrap();
    let expected = json!({"ok": true, "exit_code": 0, "signal": null, "launches": 4, "findings": [], "unsupported": []});
    assert_eq!(summary, expected);
}

#[test]
fn the_compiler_starts_although_it_needs_much_thread_storage() {
    assert!(run(&["rustc", "--version"]).expect(0, &[]).output.starts_with("rustc"));
}

#[test]
fn a_program_that_cannot_start_gets_a_shells_status() {
    run(&["no-such-program"]).expect(127, &["no-such-program: No such file"]);
    run(&[env!("CARGO_MANIFEST_PATH")]).expect(126, &["Permission denied"]);
}

#[test]
fn a_mistaken_flag_is_named_before_anything_runs() {
    for [flag, value] in [["--memory", "2 pints"], ["--driver-version", "13"], ["--exempt", ""]] {
        assert_eq!(run(&[flag, value, "echo", "ran"]).expect(2, &[flag]).output, "");
    }
}

#[test]
fn a_request_to_end_reaches_the_program_and_nothing_is_left_behind() {
    let temporary = tempfile::tempdir().unwrap();
    let mut command = command(&["sh", "-c", "echo started; exec sleep 30"]);
    let mut child = command.env("TMPDIR", temporary.path()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    // SAFETY: the child has not been waited for, so the id is still its own.
    unsafe { libc::kill(child.id().cast_signed(), libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().code(), Some(128 + libc::SIGTERM));
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}
