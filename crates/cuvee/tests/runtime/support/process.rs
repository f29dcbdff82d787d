//! Tests that need a process of their own: those that fault, hold a stream, count or configure.

use std::process::{Command, Output};
use std::time::Duration;

const CHILD: &str = "CUVEE_TEST_CHILD";

/// A hang is a failure, and must not stop the run.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Runs `body` in a child process that runs only the calling test.
#[track_caller]
pub fn isolated(body: impl FnOnce()) {
    in_child(&[], body);
}

/// Like `isolated`, with these environment variables set; an empty value removes one.
#[track_caller]
pub fn in_child(variables: &[(&str, &str)], body: impl FnOnce()) {
    if let Some(output) = run_child(variables, body) {
        let (out, err) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(
            output.status.success() && out.contains("1 passed"),
            "{}\n{out}\n{err}",
            output.status
        );
    }
}

/// In the parent, the child's output. In the child, `None` once `body` has run.
pub fn run_child(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Output> {
    if std::env::var_os(CHILD).is_some() {
        std::thread::spawn(|| {
            std::thread::sleep(TIME_LIMIT);
            eprintln!("the test hung");
            std::process::abort();
        });
        body();
        return None;
    }
    let test = std::thread::current().name().expect("tests run on named threads").to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&test, "--exact", "--include-ignored", "--nocapture"]).env(CHILD, "1");
    if variables.contains(&("CUVEE_DRIVER", "cpu")) {
        // It speaks of the machine's GPUs, and the CPU device would obey it too.
        command.env_remove("CUDA_VISIBLE_DEVICES");
    }
    for (name, value) in variables {
        match *value {
            "" => command.env_remove(name),
            _ => command.env(name, value),
        };
    }
    Some(command.output().unwrap())
}
