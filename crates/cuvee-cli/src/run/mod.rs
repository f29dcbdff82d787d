//! `cuvee run`: starts a program with the CPU device in the place of NVIDIA's driver.

mod alias;
mod options;
mod signals;
mod stand_ins;
mod summary;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use cuvee_cpu::journal;

pub use options::Options;
use stand_ins::StandIns;
use summary::Summary;

/// The statuses that shells give for a program that cannot be started, and for one that is absent.
const CANNOT_START: u8 = 126;
const NOT_FOUND: u8 = 127;
/// Shells add the number of the signal that ended a program to this.
const SIGNALLED: i32 = 128;

const PYCUDA_FLAGS: &str = "PYCUDA_DEFAULT_NVCC_FLAGS";

pub fn run(options: &Options, json: bool) -> ExitCode {
    let (report, status) = match supervise(options, json) {
        Ok(outcome) => outcome,
        Err(error) => {
            let status = match error.downcast_ref::<CannotStart>() {
                Some(CannotStart(cause)) if cause.kind() == ErrorKind::NotFound => NOT_FOUND,
                Some(_) => CANNOT_START,
                None => 1,
            };
            let message = format!("{}: {error:#}", options.command[0].display());
            let object = serde_json::json!({ "error": message });
            (if json { format!("{object}\n") } else { format!("cuvee: {message}\n") }, status)
        }
    };
    // Standard output is the program's. If nobody reads the report, the status still tells.
    let _ = std::io::stderr().write_all(report.as_bytes());
    status.into()
}

#[derive(Debug)]
struct CannotStart(std::io::Error);

impl std::fmt::Display for CannotStart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Runs the program to its end, and gives the summary and the status to exit with.
fn supervise(options: &Options, json: bool) -> Result<(String, u8)> {
    let stand_ins = StandIns::unpack().context("cannot unpack the CPU device")?;
    let journal_path = stand_ins.folder().join("journal");
    File::create(&journal_path).context("cannot create the journal")?;

    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]).envs(options.settings()).envs(stand_ins.environment()?);
    command.env(journal::VARIABLE, &journal_path);
    // PyCUDA has nvcc make cubins, which hold their PTX only with this option.
    let mut pycuda_flags = std::env::var_os(PYCUDA_FLAGS).unwrap_or_default();
    pycuda_flags.push(" -lineinfo");
    command.env(PYCUDA_FLAGS, pycuda_flags);
    let mut child =
        signals::spawn(&mut command).map_err(|it| anyhow::Error::msg(CannotStart(it)))?;
    let ended = child.wait()?;

    let status = ended.code().unwrap_or_else(|| SIGNALLED + ended.signal().unwrap_or(0));
    let summary = Summary::read(&journal_path, ended).context("cannot read the journal")?;
    let report = if json { serde_json::to_string(&summary)? + "\n" } else { summary.to_string() };
    Ok((report, if status == 0 && !summary.ok { 1 } else { status as u8 }))
}
