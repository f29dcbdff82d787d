//! Running part of a test in a process of its own.

use std::process::Command;

const TASK: &str = "CUVEE_TEST_TASK";

/// Gives a function that runs `body` on a task in a child process, and returns what that printed.
///
/// The child runs the calling test again, and there this call runs `body` and exits.
pub fn child(body: impl FnOnce(&str)) -> impl Fn(&str, &[(&str, &str)]) -> String + Sync {
    if let Ok(task) = std::env::var(TASK) {
        println!();
        body(&task);
        std::process::exit(0);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    move |task, environment| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([&test, "--exact", "--nocapture", "--include-ignored"]).env(TASK, task);
        let output = command.envs(environment.iter().copied()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(
            output.status.success() && stdout.contains("running 1 test"),
            "{task}: {stdout}{stderr}"
        );
        stdout
    }
}
