//! Launching a kernel that a stream has often launched before, as a graph of one node.
//!
//! The driver prepares a graph once, so replaying it with new arguments takes half the time of a
//! launch. With a new shape the two take as long.

use super::one_kernel::{OneKernel, Request, Shape};
use crate::device::Context;
use crate::driver::{self, Version, call};
use crate::module::Loaded;
use crate::sync::BriefMutex;
use crate::{Error, Result, debug, sys};
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

const SETTING: &str = "CUVEE_GRAPH_LAUNCHES";
/// Making a graph costs what 10 to 50 launches through it save.
const LAUNCHES_FOR_A_GRAPH: u32 = 64;
/// Each takes about 110 KiB of device memory.
const MAX_GRAPHS: usize = 256;
const MAX_SHAPES: usize = 8;
/// At this many pairs, those without a graph are forgotten.
const MAX_PAIRS: usize = 1024;

/// A context's graphs.
#[derive(Default)]
pub(crate) struct Repeats {
    /// How many launches earn a graph, or 0.
    threshold: OnceLock<Result<u32>>,
    last_thread: AtomicUsize,
    /// A graph's launches never overlap, so streams cannot share one.
    pairs: BriefMutex<FxHashMap<Pair, Usage>>,
    /// Each graph holds a clone, which counts them.
    tickets: Arc<()>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair {
    timeline: u64,
    /// The address of its `Loaded`.
    kernel: usize,
}

#[derive(Default)]
struct Usage {
    /// Launches in a shape that had no graph, since the last one was made.
    misses: u32,
    /// The least recently used comes first.
    graphs: Vec<Held>,
}

type Held = Box<(OneKernel, Arc<()>)>;

enum Choice {
    Plain,
    New,
    Existing(Held),
}

impl Repeats {
    /// Queues the request if it has earned a graph. Otherwise the caller launches it, and so also
    /// gets the driver's usual answer to a launch that is wrong.
    ///
    /// # Safety
    ///
    /// As for launching it on `stream`, which is that of `timeline`. No other thread queues there.
    #[inline]
    pub(super) unsafe fn try_launch(
        &self,
        request: &Request<'_>,
        timeline: u64,
        stream: sys::CUstream,
    ) -> Option<Result<()>> {
        let threshold = match self.threshold.get_or_init(|| threshold(&request.kernel.context)) {
            Ok(threshold) => *threshold,
            Err(error) => return Some(Err(error.clone())),
        };
        // A graph faults once the stack has shrunk below its kernel's local memory.
        if threshold == 0 || request.kernel.attributes.local_bytes > 0 || self.is_contended() {
            return None;
        }
        let pair = Pair { timeline, kernel: std::ptr::from_ref(request.kernel).addr() };
        let mut held = match self.choose(pair, request.shape, threshold) {
            Choice::Plain => return None,
            // SAFETY: the caller vouches for the values, and `forget_kernel` drops the graph.
            Choice::New => {
                Box::new((unsafe { OneKernel::new(request) }.ok()?, self.tickets.clone()))
            }
            Choice::Existing(held) => held,
        };
        // SAFETY: the graph is this kernel's, and the caller vouches for the values.
        let executable = unsafe { held.0.prepare(request) }.ok()?;
        // SAFETY: the caller vouches for the launch.
        let launched = unsafe { call!(cuGraphLaunch(executable, stream)) };
        let mut pairs = self.pairs.lock();
        if let Some(usage) = pairs.get_mut(&pair) {
            usage.graphs.push(held);
        }
        Some(launched)
    }

    /// Whether another thread made the last launch. Threads that take turns are slower with graphs.
    #[inline]
    fn is_contended(&self) -> bool {
        thread_local!(static MARKER: u8 = const { 0 });
        let this = MARKER.with(|marker| std::ptr::from_ref(marker).addr());
        let is_contended = self.last_thread.load(Relaxed) != this;
        if is_contended {
            self.last_thread.store(this, Relaxed);
        }
        is_contended
    }

    /// Takes the graph out, as the launch may block and no lock may be held meanwhile.
    #[inline]
    fn choose(&self, pair: Pair, shape: Shape, threshold: u32) -> Choice {
        let mut pairs = self.pairs.lock();
        if pairs.len() >= MAX_PAIRS {
            pairs.retain(|_, usage| !usage.graphs.is_empty());
        }
        let Usage { misses, graphs } = pairs.entry(pair).or_default();
        if let Some(index) = graphs.iter().rposition(|held| held.0.shape == shape) {
            return Choice::Existing(graphs.remove(index));
        }
        *misses = misses.saturating_add(1);
        let has_room = graphs.len() < MAX_SHAPES && Arc::strong_count(&self.tickets) <= MAX_GRAPHS;
        if *misses >= threshold && has_room {
            *misses = 0;
            return Choice::New;
        }
        if graphs.is_empty() { Choice::Plain } else { Choice::Existing(graphs.remove(0)) }
    }

    pub fn forget_stream(&self, timeline: u64) {
        self.forget(|pair| pair.timeline == timeline);
    }

    pub fn forget_kernel(&self, kernel: &Loaded) {
        self.forget(|pair| pair.kernel == std::ptr::from_ref(kernel).addr());
    }

    pub fn forget_all(&self) {
        self.forget(|_| true);
    }

    fn forget(&self, is_chosen: impl Fn(&Pair) -> bool) {
        // They drop after the lock does, as that calls the driver.
        let _chosen: Vec<_> = self.pairs.lock().extract_if(|pair, _| is_chosen(pair)).collect();
    }
}

fn threshold(context: &Context) -> Result<u32> {
    if let Some(text) = std::env::var_os(SETTING).filter(|text| !text.is_empty()) {
        let message = || format!("{SETTING} is {text:?}, not a number of launches or 0 for never");
        return text.to_string_lossy().parse().map_err(|_| Error::invalid("launching", message()));
    }
    // A profiler or a checker should see the launches that the program wrote.
    let is_watched = debug::is_on()
        || driver::checker().is_some()
        || ["CUDA_INJECTION64_PATH", "CUDA_LAUNCH_BLOCKING"]
            .iter()
            .any(|name| std::env::var_os(name).is_some());
    if is_watched {
        return Ok(0);
    }
    let is_known_to_pay = cfg!(target_os = "linux")
        && context.is_primary
        && driver::version()? >= Version { major: 13, minor: 0 }
        && context.compute_capability().is_ok_and(|capability| capability >= (9, 0));
    Ok(if is_known_to_pay { LAUNCHES_FOR_A_GRAPH } else { 0 })
}
