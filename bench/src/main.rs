//! Times cuvee beside the bare driver, cudarc, cuda-core, Thrust, CUB, PyTorch and CUDA C++, and
//! checks every result.

mod cases;
mod data;
mod examples;
mod peers;
mod race;
mod report;
mod size;
#[path = "../twins/mod.rs"]
mod twins;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

use crate::cases::Case;
use crate::peers::Gpu;
use crate::report::CASE_WIDTH;

/// Times cuvee beside its peers, in turn in one run, and checks every result.
#[derive(Parser)]
struct Options {
    /// Run only the cases whose name starts with one of these, as `sum` or `sort/2^20`
    prefixes: Vec<String>,
    /// Run a case at a size of your own, as `sum/1000003` or `upload/3MiB`
    #[arg(long, value_name = "CASE/SIZE", value_delimiter = ',')]
    at: Vec<String>,
    /// Time only these, as `cuvee,cub`
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Where to write a line of JSON for each case and contender
    #[arg(long, default_value = "bench.jsonl")]
    out: PathBuf,
    /// Print the cases that would run, and stop
    #[arg(long)]
    list: bool,
    /// Be the child process of the `startup` case, with this many elements
    #[arg(long, hide = true)]
    short_program: Option<u32>,
}

impl Options {
    fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = cases::standard()?;
        for prefix in &self.prefixes {
            let is_known = cases.iter().any(|case| case.name.starts_with(prefix));
            ensure!(is_known, "no case starts with {prefix}; see --list, or give a size with --at");
        }
        if !self.prefixes.is_empty() || !self.at.is_empty() {
            cases.retain(|case| self.prefixes.iter().any(|prefix| case.name.starts_with(prefix)));
        }
        for name in &self.at {
            cases.push(cases::named(name)?);
        }
        Ok(cases)
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if let Some(len) = options.short_program {
        let is_right = cases::short_program(&options.only.concat(), len)?;
        return Ok(if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let cases = options.cases()?;
    if options.list {
        cases.iter().for_each(|case| println!("{}", case.name));
        return Ok(ExitCode::SUCCESS);
    }
    let gpu = Gpu::open(options.only)?;
    let mut out = File::create(&options.out).with_context(|| options.out.display().to_string())?;
    println!("{}: median µs a call, and each peer's time over cuvee's", gpu.name()?);
    let (mut status, mut losses) = (ExitCode::SUCCESS, Vec::new());
    for case in cases {
        let outcome = catch_unwind(AssertUnwindSafe(|| (case.run)(&gpu)));
        if let Some(timings) = gpu.note_failure(outcome.unwrap_or_else(|_| bail!("it panicked"))) {
            report::write(&case.name, &timings, &mut out)?;
            losses.extend(report::loss(&case.name, &timings));
        }
        for error in gpu.failures.take() {
            println!("{:<CASE_WIDTH$}FAILED: {error:#}", case.name);
            status = ExitCode::FAILURE;
        }
        gpu.wait_until_idle().with_context(|| format!("{} left the GPU unusable", case.name))?;
    }
    println!("\nCases in which cuvee is more than 10% behind: {}", losses.len());
    losses.iter().for_each(|loss| println!("{loss}"));
    Ok(status)
}
