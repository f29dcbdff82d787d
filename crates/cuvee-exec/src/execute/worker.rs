//! Spreads a launch's clusters over host threads.
//!
//! Clusters start in order, so one that waits for an earlier one always gets its answer. One that
//! waits for a later one makes its thread take on another beside it.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::children::Children;
use super::cluster::{Cluster, Progress};
use super::grid::Grid;
use super::registers::Values;
use crate::check::{Ledger, Regions};
use crate::{Fault, FaultKind, Launch, Memory, Program, limits};

/// A launch that ends sooner is not worth starting threads for.
const ALONE_FOR: Duration = Duration::from_micros(200);
/// The most clusters that a thread holds at once, unless the launch is cooperative.
const MOST_RESIDENT: usize = 1024;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, Into::into));

/// What a launch has printed, each piece with its cluster.
struct Printed {
    pieces: Vec<(u64, Vec<u8>)>,
    bytes: usize,
}

/// What one host thread keeps for the warps that it runs.
pub(super) struct Host<'g> {
    pub regions: Regions<'g>,
    /// Room for data on its way between memory and registers.
    pub staging: [Values; 4],
    printed: &'g Mutex<Printed>,
}

impl Host<'_> {
    pub fn print(&self, cluster: u64, mut text: Vec<u8>) {
        let mut printed = self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        text.truncate(limits::PRINTED_BYTES - printed.bytes);
        printed.bytes += text.len();
        match printed.pieces.last_mut() {
            Some((last, piece)) if *last == cluster => piece.append(&mut text),
            _ if text.is_empty() => {}
            _ => printed.pieces.push((cluster, text)),
        }
    }
}

/// What the host threads of one grid share.
struct Workers<'g> {
    grid: Grid<'g>,
    memory: &'g dyn Memory,
    ledger: &'g Ledger,
    printed: Mutex<Printed>,
    /// The fault of the lowest cluster that has had one.
    fault: Mutex<Option<(u64, Box<Fault>)>>,
    next_cluster: AtomicU64,
    threads: AtomicUsize,
}

/// Runs one grid, adds what it prints to `printed`, and gives the grids that it has launched.
pub(super) fn run_grid(
    program: &Program,
    kernel: usize,
    launch: &Launch<'_>,
    memory: &dyn Memory,
    ledger: &Ledger,
    printed: &mut Vec<u8>,
) -> Result<Children, Fault> {
    let code = program.code(kernel)?;
    if let Some(why) = launch.misfit(&program.module().kernels()[kernel]) {
        return Err(program.fault_at_entry(kernel, FaultKind::BadLaunch, why));
    }
    let workers = Workers {
        grid: Grid::new(program, kernel, code, launch),
        memory,
        ledger,
        printed: Mutex::new(Printed { pieces: Vec::new(), bytes: printed.len() }),
        fault: Mutex::new(None),
        next_cluster: AtomicU64::new(0),
        threads: AtomicUsize::new(1),
    };
    thread::scope(|scope| workers.work(Some(scope)));
    let mut pieces = into_inner(workers.printed).pieces;
    pieces.sort_by_key(|piece| piece.0);
    printed.extend(pieces.into_iter().flat_map(|piece| piece.1));
    match into_inner(workers.fault) {
        Some((_, fault)) => Err(*fault),
        None => Ok(into_inner(workers.grid.children)),
    }
}

fn into_inner<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Stops the other threads if this one panics, since they may be waiting for its blocks.
struct StopOnPanic<'a>(&'a Grid<'a>);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stopped.store(true, Relaxed);
        }
    }
}

impl<'g> Workers<'g> {
    fn start_helpers<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        let wanted = if self.grid.launch.threads == 0 { *CORES } else { self.grid.launch.threads };
        let unclaimed = self.grid.clusters.saturating_sub(self.next_cluster.load(Relaxed));
        let helpers = (wanted as u64 - 1).min(unclaimed) as usize;
        self.threads.fetch_add(helpers, Relaxed);
        for _ in 0..helpers {
            let helper = thread::Builder::new().name("cuvee-exec".into());
            if helper.spawn_scoped(scope, || self.work(None)).is_err() {
                self.threads.fetch_sub(1, Relaxed);
            }
        }
    }

    /// Neighbouring blocks touch neighbouring memory, so a thread takes many, unless they may wait.
    fn claim(&self) -> Range<u64> {
        let (total, threads) = (self.grid.clusters, self.threads.load(Relaxed) as u64);
        let left = total.saturating_sub(self.next_cluster.load(Relaxed));
        let count = if self.grid.code.polls || threads == 1 {
            1
        } else {
            (left / (4 * threads)).clamp(1, 256)
        };
        let start = self.next_cluster.fetch_add(count, Relaxed);
        start..total.min(start + count)
    }

    fn fail(&self, cluster: u64, fault: Box<Fault>) {
        self.grid.stopped.store(true, Relaxed);
        let mut first = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
        if first.as_ref().is_none_or(|(earlier, _)| cluster < *earlier) {
            *first = Some((cluster, fault));
        }
    }

    fn host(&self) -> Host<'_> {
        let launch = self.grid.launch;
        let ledger = (launch.track_accesses || launch.check_races).then_some(self.ledger);
        let mut regions = Regions::new(
            self.memory,
            ledger,
            launch.heap.map(|heap| (heap, launch.check_unwritten)),
        );
        if let Some(workspace) = self.grid.workspace() {
            regions.add_private(workspace, None);
        }
        Host { regions, staging: [[0; 32]; 4], printed: &self.printed }
    }

    /// The first thread is given the scope, in which to start the others.
    fn work<'s>(&'s self, mut scope: Option<&'s Scope<'s, '_>>) {
        let (grid, started, mut host) = (&self.grid, Instant::now(), self.host());
        let _stop_on_panic = StopOnPanic(grid);
        let (mut resident, mut spare) = (Vec::new(), None);
        let (mut claimed, mut stall_timer, mut admit) = (0..0, StallTimer::default(), true);
        while !grid.stopped.load(Relaxed) {
            if grid.is_cancelled() {
                let why = "the launch was stopped before its end".to_owned();
                return self.fail(
                    u64::MAX,
                    grid.program
                        .fault_at_entry(grid.kernel_index, FaultKind::Cancelled, why)
                        .into(),
                );
            }
            if admit || resident.is_empty() {
                claimed = if claimed.is_empty() { self.claim() } else { claimed };
                if let Some(number) = claimed.next() {
                    let mut cluster = spare.take().unwrap_or_else(|| Box::new(Cluster::new(grid)));
                    cluster.start(grid, number);
                    resident.push(cluster);
                } else if resident.is_empty() {
                    return;
                }
            }
            if let Some(scope) =
                scope.take_if(|_| grid.launch.cooperative || started.elapsed() > ALONE_FOR)
            {
                self.start_helpers(scope);
            }
            let mut progress = Progress::Waiting;
            let finished =
                resident.extract_if(.., |cluster| match cluster.advance(grid, &mut host) {
                    Ok(own) => {
                        progress = progress.max(own);
                        own == Progress::Done
                    }
                    Err(fault) => {
                        self.fail(cluster.number, fault);
                        false
                    }
                });
            spare = finished.filter(|cluster| cluster.is_reusable()).last().or(spare);
            let share = grid.clusters.div_ceil(self.threads.load(Relaxed) as u64);
            admit = grid.launch.cooperative && (resident.len() as u64) < share
                || stall_timer.has_expired(progress, resident.len())
                    && grid.code.polls
                    && resident.len() < MOST_RESIDENT;
        }
    }
}

/// Decides when blocks that make no progress may be waiting for ones that have not started.
#[derive(Default)]
struct StallTimer {
    /// When the blocks last finished or gained a neighbour.
    since: Option<Instant>,
    /// Rounds in a row in which every block was waiting.
    idle_rounds: u32,
}

impl StallTimer {
    fn has_expired(&mut self, progress: Progress, resident: usize) -> bool {
        self.idle_rounds =
            if progress == Progress::Waiting { self.idle_rounds.saturating_add(1) } else { 0 };
        if progress == Progress::Done {
            self.since = None;
            return false;
        }
        match self.idle_rounds {
            0..16 => {}
            16..4096 => thread::yield_now(),
            _ => thread::sleep(Duration::from_micros(50)),
        }
        // A busy block may be working rather than waiting, and each neighbour costs memory.
        let limit =
            Duration::from_millis(if self.idle_rounds >= 16 { 1 } else { 20 * resident as u64 });
        self.since.get_or_insert_with(Instant::now);
        self.since.take_if(|since| since.elapsed() > limit).is_some()
    }
}
