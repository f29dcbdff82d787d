//! Launches one kernel a few times, and holds the device to the reference.

use std::fmt::{self, Display, Formatter};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cuvee::kernel::Definition;
use cuvee::kernel::raw::checked::Guarantee;
use cuvee::{Device, ErrorKind, Stream};
use cuvee_cpu::control::{self, DeviceConfig};
use fastrand::Rng;

use crate::generate::generate;
use crate::launch::{Launch, Outcome, Uploaded};
use crate::program::{Program, Summary};
use crate::record::record;
use crate::reference::{self, Stop};

/// A later launch may be given the code that was compiled for an earlier one.
const LAUNCHES: usize = 3;

#[derive(Clone)]
pub struct Case {
    pub program: Program,
    /// Of the kernel as it was generated, so that a smaller one takes the same arguments.
    pub summary: Summary,
    pub launches: Vec<Launch>,
}

pub enum Fault {
    /// What the device reported.
    Device(String),
    /// A race or a divergent barrier that only the reference has seen.
    Hazard(String),
    WrongResult(String),
    Panic,
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(words) | Self::Hazard(words) | Self::WrongResult(words) => {
                f.write_str(words)
            }
            Self::Panic => f.write_str("a panic"),
        }
    }
}

/// What became of a launch that showed no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Refused,
    /// Accepted, but it might not end.
    NotRun,
    /// It ran, but the reference cannot tell its result.
    Ran,
    /// Both report an index out of range or a failed assertion, and have the same result.
    FailedAlike,
    Agreed,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut program = generate(&mut random);
        let summary = program.summary();
        let launches =
            (0..LAUNCHES).map(|_| Launch::new(&mut random, &program, &summary)).collect();
        Self { program, summary, launches }
    }
}

pub struct Bench {
    stream: Arc<Stream>,
    skipped: Option<Guarantee>,
}

impl Bench {
    /// A check can be skipped only on the CPU device, where no kernel can do harm.
    pub fn new(skipped: Option<Guarantee>) -> Self {
        let is_cpu = cuvee::driver::is_cpu().unwrap();
        assert!(is_cpu || skipped.is_none());
        let config = DeviceConfig { check_unwritten: true, ..DeviceConfig::default() };
        let ordinal = if is_cpu { control::add_device(config) } else { 0 };
        Self { stream: Device::new(ordinal).unwrap().new_stream().unwrap(), skipped }
    }

    /// Gives the verdict of each launch, or the first fault and its launch's number.
    pub fn try_case(&mut self, case: &Case) -> Result<Vec<Verdict>, (Fault, usize)> {
        let (program, arrays) = (case.program.clone(), case.summary.arrays.clone());
        let mut kernel = Definition::new("random", program.threads, move |signature| {
            record(&program, &arrays, signature);
        });
        if let Some(guarantee) = self.skipped {
            // SAFETY: it runs on the CPU device, which checks every access.
            kernel = unsafe { kernel.without(guarantee) };
        }
        let ends_soon = case.program.clone().summary().ends_soon;
        let try_launch = |(number, launch): (_, &Launch)| {
            let ends_soon = ends_soon && launch.ends_soon;
            let attempt = || self.try_launch(&kernel, &case.program, launch, ends_soon);
            let result = catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Err(Fault::Panic));
            result.map_err(|fault| (fault, number))
        };
        let result = case.launches.iter().enumerate().map(try_launch).collect();
        if matches!(result, Err((Fault::Device(_), _))) && cuvee::driver::is_cpu().unwrap() {
            *self = Self::new(self.skipped);
        }
        result
    }

    fn try_launch(
        &self,
        kernel: &Definition,
        program: &Program,
        launch: &Launch,
        ends_soon: bool,
    ) -> Result<Verdict, Fault> {
        let on_device = |error: cuvee::Error| Fault::Device(error.to_string());
        let mut uploaded = Uploaded::new(launch, &self.stream).map_err(on_device)?;
        match uploaded.load(kernel) {
            Err(error) if error.kind() == ErrorKind::InvalidArgument => {
                return Ok(Verdict::Refused);
            }
            result => result.map_err(on_device)?,
        }
        let expected = launch.grid.map(|grid| reference::run(program, launch, grid));
        let is_foreseen = matches!(expected, Some(Ok(_))) && self.skipped.is_none();
        let is_short = ends_soon && expected != Some(Err(Stop::TooLong));
        if !is_foreseen && !is_short {
            return match expected {
                Some(Err(Stop::Hazard(hazard))) => Err(Fault::Hazard(hazard)),
                _ => Ok(Verdict::NotRun),
            };
        }
        let (found, grid) = uploaded.run(kernel).map_err(on_device)?;
        match expected.unwrap_or_else(|| reference::run(program, launch, grid)) {
            Ok(expected) if expected != found => {
                Err(Fault::WrongResult(contrast(&expected, &found)))
            }
            Ok(expected) if expected.has_failed => Ok(Verdict::FailedAlike),
            Ok(_) => Ok(Verdict::Agreed),
            Err(Stop::Hazard(hazard)) => Err(Fault::Hazard(hazard)),
            Err(Stop::Undetermined | Stop::TooLong) => Ok(Verdict::Ran),
        }
    }
}

fn contrast(expected: &Outcome, found: &Outcome) -> String {
    for ((array, expected), found) in expected.outputs.iter().zip(found.outputs.values()) {
        if let Some(at) = expected.iter().zip(found).position(|(a, b)| a != b) {
            return format!("word {at} of {array:?} is {}, and not {}", found[at], expected[at]);
        }
    }
    let rest = |outcome: &Outcome| (outcome.has_failed, outcome.digest);
    format!("the failure and the digest are {:?}, and not {:?}", rest(found), rest(expected))
}
