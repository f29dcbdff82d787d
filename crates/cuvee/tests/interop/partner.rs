//! A second process that runs the same test, and exchanges messages with the first.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

const SECOND: &str = "CUVEE_TEST_SECOND";
/// Sets messages apart from what the test harness prints.
const PREFIX: &str = "message:";

pub struct Partner {
    input: Box<dyn BufRead + Send>,
    output: Box<dyn Write + Send>,
    child: Option<Child>,
}

impl Partner {
    /// In the first process, starts the second with these variables. Call it in an `isolated` test.
    pub fn meet(variables: &[(&str, &str)]) -> Self {
        if std::env::var_os(SECOND).is_some() {
            let input = Box::new(BufReader::new(std::io::stdin()));
            return Self { input, output: Box::new(std::io::stdout()), child: None };
        }
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(std::env::args().skip(1)).env(SECOND, "1").envs(variables.iter().copied());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = Box::new(BufReader::new(child.stdout.take().unwrap()));
        Self { input, output: Box::new(child.stdin.take().unwrap()), child: Some(child) }
    }

    pub fn is_first(&self) -> bool {
        self.child.is_some()
    }

    pub fn send(&mut self, message: &[u8]) {
        let numbers: String = message.iter().map(|byte| format!(" {byte}")).collect();
        writeln!(self.output, "\n{PREFIX}{numbers}").unwrap();
    }

    pub fn receive(&mut self) -> Vec<u8> {
        let mut lines = (&mut self.input).lines().map(Result::unwrap);
        let line =
            lines.find(|line| line.starts_with(PREFIX)).expect("the other process has ended");
        line.split(' ').skip(1).map(|number| number.parse().unwrap()).collect()
    }

    /// Returns when both have got here.
    pub fn rendezvous(&mut self) {
        self.send(&[]);
        self.receive();
    }

    /// In the first process, waits for the second and asserts that it passed.
    pub fn finish(mut self) {
        if let Some(mut child) = self.child.take() {
            assert!(child.wait().unwrap().success(), "the second process failed");
        }
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

impl Drop for Partner {
    fn drop(&mut self) {
        self.kill();
    }
}
