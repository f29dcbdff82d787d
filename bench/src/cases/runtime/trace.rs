//! The allocations of a transformer, replayed with no kernels: their time, and the peak that is held.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use cuvee::DeviceBuffer;

use super::transformer::{self, Event};
use crate::peers::Gpu;
use crate::peers::pytorch::is_installed;
use crate::race::{Contender, Race, Timings};

const SCRIPT: &str = include_str!("../../../peers/pytorch_trace.py");

/// Each of PyTorch's contenders, with the setting of its allocator.
const STYLES: [(&str, &str); 2] =
    [("pytorch", "expandable_segments:False"), ("pytorch-expandable", "expandable_segments:True")];

/// This many steps of training. A cold replay starts with an empty cache.
pub fn train<const COLD: bool>(gpu: &Gpu, steps: usize) -> Timings {
    replay(gpu, &transformer::training(steps), COLD)
}

/// This many steps of serving requests.
pub fn serve(gpu: &Gpu, steps: usize) -> Timings {
    replay(gpu, &transformer::serving(steps), false)
}

fn report_peak(contender: &str, held: usize, events: &[Event]) -> bool {
    let live = transformer::peak_bytes(events);
    let (mib, ratio) = (held >> 20, held as f64 / live as f64);
    println!("  {contender} holds at most {mib} MiB, {ratio:.3} times the most that is live");
    held >= live
}

fn replay(gpu: &Gpu, events: &[Event], is_cold: bool) -> Timings {
    let (stream, device) = (&gpu.cuvee, gpu.cuvee.device());
    let slots = events.iter().map(|[slot, _]| slot + 1).max().unwrap_or(0);
    let run = |after_each: &mut dyn FnMut()| {
        let mut buffers: Vec<_> = (0..slots).map(|_| None).collect();
        for &[slot, bytes] in events {
            buffers[slot] =
                (bytes > 0).then(|| DeviceBuffer::<u8>::uninit(stream, bytes)).transpose()?;
            after_each();
        }
        Ok(())
    };
    let mut race = Race::of_single_calls(gpu);
    race.enter_with_reset(
        "cuvee",
        || Ok(()),
        |()| if is_cold { Ok(device.trim()?) } else { Ok(()) },
        |()| run(&mut || {}),
        |(), ()| {
            device.trim()?;
            let mut peak = 0;
            let mut look = || {
                let usage = device.memory_usage();
                peak = peak.max(usage.used + usage.cached);
            };
            (0..3).try_for_each(|_| run(&mut look))?;
            Ok(report_peak("cuvee", peak, events))
        },
    )?;
    let mut timings = race.run()?;
    device.trim()?;

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("trace"), bytemuck::cast_slice(events))?;
    std::fs::write(folder.path().join("pytorch_trace.py"), SCRIPT)?;
    // The GPU has room for one of them at a time.
    for (name, setting) in STYLES.into_iter().filter(|(name, _)| gpu.wants(name) && is_installed())
    {
        let mut race = Race::of_single_calls(gpu);
        race.enter_own(name, PyTorch::start(name, setting, folder.path(), events, is_cold)?);
        timings.extend(race.run()?);
    }
    Ok(timings)
}

struct PyTorch<'a> {
    name: &'static str,
    process: Child,
    replies: BufReader<ChildStdout>,
    events: &'a [Event],
    is_cold: bool,
    peak: usize,
}

impl<'a> PyTorch<'a> {
    fn start(
        name: &'static str,
        setting: &str,
        folder: &Path,
        events: &'a [Event],
        is_cold: bool,
    ) -> Result<Self> {
        let mut command = Command::new("python3");
        command.args([folder.join("pytorch_trace.py"), folder.join("trace")]);
        command
            .env("PYTORCH_CUDA_ALLOC_CONF", setting)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let replies = BufReader::new(process.stdout.take().context("no pipe")?);
        Ok(Self { name, process, replies, events, is_cold, peak: 0 })
    }
}

impl Contender for PyTorch<'_> {
    fn time(&mut self, _: &Gpu, _: Option<usize>) -> Result<f64> {
        let request = if self.is_cold { "cold" } else { "warm" };
        writeln!(self.process.stdin.as_mut().context("no pipe")?, "{request}")?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: serde_json::Value = serde_json::from_str(&line).context("the script stopped")?;
        self.peak = reply["peak"].as_u64().context("the script gave no peak")? as usize;
        reply["us"].as_f64().context("the script gave no time")
    }

    fn is_right(&mut self, _: &Gpu) -> Result<bool> {
        Ok(report_peak(self.name, self.peak, self.events))
    }
}

impl Drop for PyTorch<'_> {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
