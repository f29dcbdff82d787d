//! Runs `peers/pytorch_jobs.py` in one Python process, which times each call that it is asked for.

use std::cell::{OnceCell, RefCell};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Gpu;
use crate::race::{Contender, Race, Timings};

const SCRIPT: &str = include_str!("../../peers/pytorch_jobs.py");

/// The script's ways to run a job that are wanted. Compiling takes a minute, so that one has to be named.
fn styles(gpu: &Gpu) -> Vec<&'static str> {
    let compiled = Some("pytorch-compiled").filter(|_| !gpu.only.is_empty());
    let styles = ["pytorch", "pytorch-pinned"].into_iter().chain(compiled);
    styles.filter(|style| gpu.wants(style)).collect()
}

pub struct Job<'a> {
    pub name: &'a str,
    /// The keyword arguments of the script's function of that name.
    pub settings: Value,
    /// Each with NumPy's name for its type.
    pub inputs: &'a [(&'a str, &'a [u8])],
    pub is_right: &'a dyn Fn(&[Vec<u8>]) -> bool,
}

/// Holds no process if PyTorch is missing or not wanted.
#[derive(Default)]
pub struct PyTorch(OnceCell<Option<RefCell<Python>>>);

impl PyTorch {
    /// Lets the slow import run while the caller makes its data.
    pub fn start(&self, gpu: &Gpu) {
        let start = || {
            let python = Python::start().inspect_err(|error| println!("Without PyTorch: {error}"));
            python.ok().map(RefCell::new)
        };
        self.0.get_or_init(|| (!styles(gpu).is_empty()).then(start)?);
    }

    /// Runs `race`, and then a race of PyTorch's own. Taking turns would make the GPU switch
    /// between the two processes, and their idle threads spin in each other's time.
    pub fn run_after(&self, gpu: &Gpu, race: Race, job: &Job) -> Timings {
        let Some(Some(python)) = self.0.get() else { return race.run() };
        let (types, inputs): (Vec<_>, Vec<_>) = job.inputs.iter().copied().unzip();
        let load = json!({ "load": job.name, "settings": job.settings, "types": types, "styles": styles(gpu) });
        python.borrow_mut().ask(load, &inputs)?;

        let mut timings = race.run()?;
        let mut race = Race::of_single_calls(gpu);
        for style in styles(gpu) {
            race.enter_own(style, Style { python, style, job });
        }
        timings.extend(race.run()?);
        Ok(timings)
    }
}

struct Style<'a> {
    python: &'a RefCell<Python>,
    style: &'static str,
    job: &'a Job<'a>,
}

impl Contender for Style<'_> {
    fn time(&mut self, _: &Gpu, _: Option<usize>) -> Result<f64> {
        let (reply, _) = self.python.borrow_mut().ask(json!({ "time": self.style }), &[])?;
        reply["us"].as_f64().context("the script gave no time")
    }

    fn is_right(&mut self, _: &Gpu) -> Result<bool> {
        let (_, outputs) = self.python.borrow_mut().ask(json!({ "results": self.style }), &[])?;
        Ok((self.job.is_right)(&outputs))
    }
}

struct Python {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Python {
    fn start() -> Result<Self> {
        let has_torch = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))";
        let found = Command::new("python3").args(["-c", has_torch]).status();
        if !found.is_ok_and(|status| status.success()) {
            bail!("there is no python3 with torch on the PATH");
        }
        let mut command = Command::new("python3");
        command.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let replies = BufReader::new(process.stdout.take().context("no pipe")?);
        Ok(Self { process, replies })
    }

    /// A message, either way, is a line of JSON and then the arrays whose `sizes` it gives.
    fn ask(&mut self, mut request: Value, arrays: &[&[u8]]) -> Result<(Value, Vec<Vec<u8>>)> {
        const STOPPED: &str = "the PyTorch script has stopped";
        request["sizes"] = arrays.iter().map(|array| array.len()).collect();
        let requests = self.process.stdin.as_mut().context(STOPPED)?;
        for bytes in [format!("{request}\n").as_bytes()].iter().chain(arrays) {
            requests.write_all(bytes).context(STOPPED)?;
        }
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: Value = serde_json::from_str(&line).context(STOPPED)?;
        let sizes: Vec<usize> = serde_json::from_value(reply["sizes"].clone())?;
        let mut arrays: Vec<_> = sizes.into_iter().map(|size| vec![0; size]).collect();
        arrays.iter_mut().try_for_each(|array| self.replies.read_exact(array)).context(STOPPED)?;
        Ok((reply, arrays))
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
