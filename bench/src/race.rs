//! Times several ways to do one job, in interleaved rounds, and checks each one's result.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::peers::Gpu;

/// A slow case stops early, but not before its median means something.
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=21;
const TIME_FOR_A_CASE: Duration = Duration::from_millis(700);
/// How long one contender repeats a short call before the next has its turn.
const TIME_FOR_A_TURN: Duration = Duration::from_millis(2);

/// One contender's time for a call: the median of the rounds, and their extremes.
pub struct Timing {
    pub contender: &'static str,
    pub median_us: f64,
    pub min_us: f64,
    pub max_us: f64,
}

pub type Timings = Result<Vec<Timing>>;

pub struct Race<'a> {
    gpu: &'a Gpu,
    batch: Option<usize>,
    contenders: Vec<(&'static str, Box<dyn Contender + 'a>)>,
}

impl<'a> Race<'a> {
    /// Times each call alone, from an idle device. The call itself waits for its result.
    pub fn of_single_calls(gpu: &'a Gpu) -> Self {
        Self { gpu, batch: None, contenders: Vec::new() }
    }

    /// Times `calls` calls in a row, until the device is idle again.
    pub fn of_batches(gpu: &'a Gpu, calls: usize) -> Self {
        Self { batch: Some(calls), ..Self::of_single_calls(gpu) }
    }

    /// A race with no contenders yet, which times calls as this one does.
    pub fn sibling<'b>(&self, gpu: &'b Gpu) -> Race<'b> {
        Race { gpu, batch: self.batch, contenders: Vec::new() }
    }

    /// Adds a contender. Only `run`, with the drop of its result, is timed. After the last round
    /// it runs once more, and `check` says whether it was right.
    pub fn enter<S: 'a, R: 'a>(
        &mut self,
        name: &'static str,
        setup: impl FnOnce() -> Result<S>,
        run: impl FnMut(&mut S) -> Result<R> + 'a,
        check: impl FnMut(&mut S, R) -> Result<bool> + 'a,
    ) -> Result<()> {
        self.enter_with_reset(name, setup, |_| Ok(()), run, check)
    }

    /// As [`enter`](Self::enter), for a call that uses up its input: `reset` restores it, untimed.
    pub fn enter_with_reset<S: 'a, R: 'a>(
        &mut self,
        name: &'static str,
        setup: impl FnOnce() -> Result<S>,
        reset: impl FnMut(&mut S) -> Result<()> + 'a,
        run: impl FnMut(&mut S) -> Result<R> + 'a,
        check: impl FnMut(&mut S, R) -> Result<bool> + 'a,
    ) -> Result<()> {
        if self.gpu.wants(name) {
            let state = setup().context(name)?;
            self.enter_own(name, Steps { state, reset, run, check });
        }
        Ok(())
    }

    /// Adds a contender that times itself, as one in another process must.
    pub fn enter_own(&mut self, name: &'static str, contender: impl Contender + 'a) {
        self.contenders.push((name, Box::new(contender)));
    }

    pub fn run(mut self) -> Timings {
        // The first turn warms a contender up. One that fails in it leaves the race to the others.
        let (gpu, batch) = (self.gpu, self.batch);
        self.contenders.retain_mut(|(name, contender)| {
            gpu.note_failure(turn(gpu, batch, &mut **contender).context(*name)).is_some()
        });
        let count = self.contenders.len();
        let mut rounds = vec![Vec::new(); count];
        let start = Instant::now();
        for round in 0..*ROUNDS.end() {
            if round >= *ROUNDS.start() && start.elapsed() > TIME_FOR_A_CASE {
                break;
            }
            // The order turns, so that nobody always inherits the same neighbour's leftovers.
            for index in (0..count).map(|place| (place + round) % count) {
                let (name, contender) = &mut self.contenders[index];
                rounds[index].push(turn(gpu, batch, &mut **contender).context(*name)?);
            }
        }
        let results = self.contenders.iter_mut().zip(rounds);
        let timings = results.map(|((name, contender), mut times)| {
            ensure!(contender.is_right(gpu).context(*name)?, "{name} gave a wrong result");
            let median_us = median(&mut times);
            let (min_us, max_us) = (times[0], times[times.len() - 1]);
            Ok(Timing { contender: name, median_us, min_us, max_us })
        });
        Ok(timings.filter_map(|timing| gpu.note_failure(timing)).collect())
    }
}

/// One contender's part of a round, in microseconds a call.
fn turn(gpu: &Gpu, batch: Option<usize>, contender: &mut dyn Contender) -> Result<f64> {
    let start = Instant::now();
    let mut times = Vec::new();
    while times.is_empty() || start.elapsed() < TIME_FOR_A_TURN {
        times.push(contender.time(gpu, batch)?);
    }
    Ok(median(&mut times))
}

fn median(times: &mut [f64]) -> f64 {
    times.sort_by(f64::total_cmp);
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
}

/// Erases a contender's types outside the timed loop, so that the loop makes no dynamic call.
pub trait Contender {
    /// Microseconds a call.
    fn time(&mut self, gpu: &Gpu, batch: Option<usize>) -> Result<f64>;
    fn is_right(&mut self, gpu: &Gpu) -> Result<bool>;
}

struct Steps<S, Reset, Run, Check> {
    state: S,
    reset: Reset,
    run: Run,
    check: Check,
}

impl<S, R, Reset, Run, Check> Contender for Steps<S, Reset, Run, Check>
where
    Reset: FnMut(&mut S) -> Result<()>,
    Run: FnMut(&mut S) -> Result<R>,
    Check: FnMut(&mut S, R) -> Result<bool>,
{
    fn time(&mut self, gpu: &Gpu, batch: Option<usize>) -> Result<f64> {
        (self.reset)(&mut self.state)?;
        gpu.wait_until_idle()?;
        let calls = batch.unwrap_or(1);
        let start = Instant::now();
        for _ in 0..calls {
            drop(black_box((self.run)(&mut self.state)?));
        }
        if batch.is_some() {
            gpu.wait_until_idle()?;
        }
        Ok(start.elapsed().as_secs_f64() * 1e6 / calls as f64)
    }

    fn is_right(&mut self, gpu: &Gpu) -> Result<bool> {
        (self.reset)(&mut self.state)?;
        let result = (self.run)(&mut self.state)?;
        gpu.wait_until_idle()?;
        (self.check)(&mut self.state, result)
    }
}
