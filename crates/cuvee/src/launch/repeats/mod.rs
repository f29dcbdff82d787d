//! Repeating a launch through a graph of one node.
//!
//! The driver prepares a graph once, so replaying it with new arguments is quicker than a
//! launch. Making a graph can wait for the whole device, as loading code does and a launch must
//! not. So a load makes a pool of them, and launches only change those.

mod one_kernel;
mod pool;

pub(super) use one_kernel::LaunchShape;

use crate::device::{Context, LimitObserver};
use crate::driver::{self, Version, call};
use crate::memory::SharedAllocation;
use crate::module::{LoadedCode, Parameter};
use crate::stream::Timeline;
use crate::sync::Mutex;
use crate::{Error, Result, Stream, background, debug};
use one_kernel::MAX_PARAMETER_BYTES;
use pool::{Key, Pool};
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};

const SETTING: &str = "CUVEE_GRAPH_LAUNCHES";

/// A kernel's first launches are plain, and show whether later kernels overlap it.
const WARM_UP: u32 = 16;

/// Nothing overlaps a graph, so after a launch that overlaps, this many operations stay plain.
const PLAIN_AFTER_AN_OVERLAP: u64 = 64;

/// A context's graphs for repeated launches.
#[derive(Default)]
pub(crate) struct Repeats {
    is_wanted: OnceLock<bool>,
    /// Held throughout a launch, which can wait for a full queue, or a change of the stack.
    turn: Mutex<()>,
    /// Never held while a launch waits.
    pool: Mutex<Option<Pool>>,
}

/// How often a kernel has been launched, which decides when it gets a graph.
pub(crate) struct LaunchCount {
    id: u64,
    /// Counts up to `WARM_UP`.
    launches: AtomicU32,
    repeats: Arc<Repeats>,
}

impl LaunchCount {
    pub fn new(context: &Context) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (id, launches) = (NEXT_ID.fetch_add(1, Relaxed), AtomicU32::new(0));
        Self { id, launches, repeats: Repeats::of(context) }
    }
}

/// Whether the stream's launches may go as graphs. Those would run on the whole device although the
/// stream has a partition, and would end an overlap like a recent one.
#[inline]
pub(super) fn suits_a_graph(stream: &Stream, timeline: &Timeline) -> bool {
    let last = stream.last_overlap.load(Relaxed);
    let follows_an_overlap = last > 0 && timeline.queued() < last + PLAIN_AFTER_AN_OVERLAP - 1;
    !follows_an_overlap && !timeline.backend.is_in_partition
}

impl LimitObserver for Repeats {
    /// Runs `change`, which may resize the stack, while no graph is being launched.
    fn around_change(&self, context: &Context, change: &dyn Fn() -> Result<()>) -> Result<()> {
        let _turn = self.turn.lock();
        change()?;
        if let Some(pool) = &mut *self.pool.lock()
            && let Ok(_entered) = context.enter_relaxed()
        {
            drop(pool.fill(context));
        }
        Ok(())
    }
}

impl Repeats {
    fn of(context: &Context) -> Arc<Self> {
        context.limit_observer::<Self>()
    }

    /// Readies the pool, after code has been loaded. Without it launches are only slower.
    pub fn prepare(context: &Arc<Context>) -> Result<()> {
        let this = Self::of(context);
        let is_wanted =
            this.is_wanted.get().map_or_else(|| is_wanted(context), |&known| Ok(known))?;
        if *this.is_wanted.get_or_init(|| is_wanted) {
            let _entered = context.enter_relaxed()?;
            let (_turn, mut pool) = (this.turn.lock(), this.pool.lock());
            *pool = pool.take().or_else(|| Pool::new(context).ok());
            drop(pool.as_mut().map(|pool| pool.fill(context)));
        }
        Ok(())
    }

    /// Like `prepare`, if no code has been loaded in the context before.
    pub fn prepare_once(context: &Arc<Context>) -> Result<()> {
        Self::of(context).is_wanted.get().map_or_else(|| Self::prepare(context), |_| Ok(()))
    }

    /// Queues a launch that has no options, if it gets a graph. Otherwise the caller queues it, and
    /// so also gets the driver's usual answer to a launch that is wrong.
    ///
    /// # Safety
    ///
    /// As for launching it. `code` is the kernel's, and the caller has the timeline's queue.
    #[inline]
    pub(super) unsafe fn try_launch(
        (kernel, code): (&LoadedCode, &SharedAllocation),
        shape: LaunchShape,
        values: *mut *mut c_void,
        timeline: &Arc<Timeline>,
    ) -> Option<Result<()>> {
        let LaunchCount { id, launches, repeats: this } = &kernel.launch_count;
        if this.is_wanted.get() != Some(&true) || !fits_a_graph(kernel) || code.is_on_loan {
            return None;
        }
        if launches.load(Relaxed) < WARM_UP {
            launches.fetch_add(1, Relaxed);
            return None;
        }
        let key = Key { timeline: timeline.id(), kernel: *id, shape };
        let launch = one_kernel::node(kernel.raw.get(), shape, values);
        // Threads that launch at once do not wait for each other here.
        let _turn = this.turn.try_lock()?;
        // SAFETY: the caller vouches for the values.
        let graph = unsafe { this.pool.lock().as_mut()?.graph_for(key, code, &launch, timeline) }?;
        // SAFETY: the caller vouches for the launch. Without the turn, a thread can only take the
        // graphs of a kernel that has been dropped.
        Some(unsafe { call!(cuGraphLaunch(graph, timeline.backend.raw.get())) })
    }

    /// Frees the graphs of a kernel that is being dropped.
    pub fn forget(kernel: &LoadedCode) {
        if kernel.launch_count.launches.load(Relaxed) >= WARM_UP {
            let (context, id) = (kernel.context.clone(), kernel.launch_count.id);
            let this = kernel.launch_count.repeats.clone();
            // Another thread may be filling the pool, which can wait for the device.
            background::defer(Vec::new(), move || {
                let _entered = context.enter();
                this.pool.lock().iter_mut().for_each(|pool| pool.evict(id));
            });
        }
    }
}

#[inline]
fn fits_a_graph(kernel: &LoadedCode) -> bool {
    let fits = |last: &Parameter| last.offset + last.size <= MAX_PARAMETER_BYTES;
    // Only a plain launch grows the stack for a kernel's local memory.
    kernel.attributes.local_bytes == 0
        && kernel.parameters.as_deref().is_some_and(|all| all.last().is_none_or(fits))
}

fn is_wanted(context: &Context) -> Result<bool> {
    let is_wanted = match std::env::var_os(SETTING) {
        Some(text) if text == "0" || text == "1" => text == "1",
        Some(text) if !text.is_empty() => {
            return Err(Error::invalid(
                "loading GPU code",
                format!("{SETTING} is {text:?}, not 0 or 1"),
            ));
        }
        // Elsewhere neither the gain nor the driver's waits have been measured.
        _ => {
            !is_watched()
                && cfg!(target_os = "linux")
                && driver::version()? >= Version { major: 13, minor: 0 }
                && context.compute_capability()? == (9, 0)
        }
    };
    // The pool is never freed.
    Ok(is_wanted && context.is_primary)
}

/// A profiler or a checker should see the launches that the program wrote.
fn is_watched() -> bool {
    // Each of NVIDIA's tools enters a process through variables with this word.
    let marks_a_tool = |name: &str| name.contains("_INJECTION") || name == "CUDA_LAUNCH_BLOCKING";
    debug::is_on()
        || driver::checker().is_some()
        || std::env::vars_os().any(|(name, _)| name.to_str().is_some_and(marks_a_tool))
}
