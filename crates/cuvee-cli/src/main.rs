//! The `cuvee` command.

mod doctor;
mod inspect;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod run;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde::Serialize;

/// Runs CUDA programs without a GPU, checks a CUDA installation, and lists what compiled GPU code holds.
#[derive(Parser)]
#[command(name = "cuvee", version)]
struct Options {
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program on the CPU device, and fail if a check finds a bug in it
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    Run(run::Options),
    /// Report the driver, the devices, NVRTC and NCCL, and run a small kernel
    Doctor,
    /// List the targets, kernels and symbols of PTX, a cubin or a fatbin; needs no GPU
    Inspect {
        /// The image, in any of the three formats
        file: PathBuf,
    },
}

fn main() -> ExitCode {
    let Options { json, command } = Options::parse();
    let (printed, is_well) = match command {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        Command::Run(options) => return run::run(&options, json),
        Command::Doctor => {
            let report = doctor::examine();
            (print(&report, json), report.ok)
        }
        Command::Inspect { file } => match inspect::read(&file) {
            Ok(contents) => (print(&contents, json), true),
            Err(error) => {
                let message = format!("{}: {error:#}", file.display());
                eprintln!("cuvee: {message}");
                let object = serde_json::json!({ "error": message });
                (if json { print(&object, true) } else { Ok(()) }, false)
            }
        },
    };
    match printed {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("cuvee: cannot write the output: {error}");
            ExitCode::FAILURE
        }
        _ if is_well => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn print(report: &(impl Serialize + Display), json: bool) -> io::Result<()> {
    let text = if json { serde_json::to_string_pretty(report)? + "\n" } else { report.to_string() };
    io::stdout().write_all(text.as_bytes())
}
