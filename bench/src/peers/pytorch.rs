//! Runs `peers/pytorch_jobs.py` in one Python process, which times each call that it is asked for.

use std::cell::{OnceCell, RefCell};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Gpu;
use crate::race::{Contender, Race, Timings};

const SCRIPT: &str = include_str!("../../peers/pytorch_jobs.py");

pub struct Job<'a> {
    pub name: &'a str,
    /// The contenders that run it, each in its own way.
    pub styles: &'a [&'static str],
    /// The keyword arguments of the script's function of that name.
    pub settings: Value,
    /// Each with NumPy's name for its type.
    pub inputs: &'a [(&'a str, &'a [u8])],
    pub is_right: &'a dyn Fn(&[Vec<u8>]) -> bool,
}

/// Starts its process on first need, and holds none if PyTorch is missing.
#[derive(Default)]
pub struct PyTorch(OnceCell<Option<RefCell<Python>>>);

impl PyTorch {
    /// Runs `race`, and then a race of PyTorch's own. Taking turns would make the GPU switch
    /// between the two processes, and their idle threads spin in each other's time.
    pub fn run_after(&self, gpu: &Gpu, race: Race, job: &Job) -> Timings {
        let own_race = race.sibling(gpu);
        let mut timings = race.run()?;
        timings.extend(gpu.note_failure(self.run(gpu, own_race, job)).unwrap_or_default());
        Ok(timings)
    }

    fn run<'a>(&'a self, gpu: &Gpu, mut race: Race<'a>, job: &'a Job) -> Timings {
        let styles: Vec<_> = job.styles.iter().filter(|style| gpu.wants(style)).collect();
        let start = || {
            let python = Python::start().inspect_err(|error| println!("Without PyTorch: {error}"));
            python.ok().map(RefCell::new)
        };
        if !styles.is_empty()
            && let Some(python) = self.0.get_or_init(start)
        {
            let (types, inputs): (Vec<_>, Vec<_>) = job.inputs.iter().copied().unzip();
            let load = json!({ "load": job.name, "settings": job.settings, "types": types, "styles": styles });
            python.borrow_mut().ask(load, &inputs)?;
            for style in styles {
                race.enter_own(style, Style { python, style, job });
            }
        }
        race.run()
    }
}

/// Whether the `python3` on the `PATH` has PyTorch.
pub fn is_installed() -> bool {
    let has_torch = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))";
    Command::new("python3").args(["-c", has_torch]).status().is_ok_and(|status| status.success())
}

struct Style<'a> {
    python: &'a RefCell<Python>,
    style: &'static str,
    job: &'a Job<'a>,
}

impl Contender for Style<'_> {
    fn time(&mut self, _: &Gpu, batch: Option<usize>) -> Result<f64> {
        let request = json!({ "time": self.style, "calls": batch.unwrap_or(1) });
        let (reply, _) = self.python.borrow_mut().ask(request, &[])?;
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
    /// Holds the script, since Triton reads a kernel's source from its file.
    _folder: TempDir,
}

impl Python {
    fn start() -> Result<Self> {
        if !is_installed() {
            bail!("there is no python3 with torch on the PATH");
        }
        // Python imports from a script's folder, so the script gets one to itself.
        let folder = tempfile::tempdir()?;
        let script = folder.path().join("pytorch_jobs.py");
        std::fs::write(&script, SCRIPT)?;
        let mut command = Command::new("python3");
        // A pool of compiling processes would start in the background, during the timed calls.
        command.env("TORCHINDUCTOR_COMPILE_THREADS", "1");
        command.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let replies = BufReader::new(process.stdout.take().context("no pipe")?);
        Ok(Self { process, replies, _folder: folder })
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
        if let Some(error) = reply["error"].as_str() {
            bail!("{error}");
        }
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
