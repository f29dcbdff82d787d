//! Counting driver calls, and making one fail.

use crate::driver::{self, Context, Driver, Id, thread};
use crate::status::{Failure, LAUNCH_FAILED, NOT_READY, Result};
use cuvee_sys::{CUcontext, CUresult};
use std::collections::BTreeMap;

#[derive(PartialEq)]
enum Scope {
    Thread(u64),
    Device(usize),
    Process,
}

/// The calls that a [`Watch`] has counted, and the failure that it is to inject.
pub(crate) struct WatchState {
    scope: Scope,
    calls: BTreeMap<&'static str, u64>,
    /// How many calls are left before the one that fails, and how it does.
    failure: Option<(u64, Injected)>,
    /// The only entry point whose calls count towards the failure, if there is one.
    failing_name: Option<&'static str>,
    failed_call: Option<&'static str>,
    refusals: Vec<(&'static str, CUresult)>,
}

enum Injected {
    Status(CUresult),
    Loss(Id<Context>),
}

/// Counts driver calls while it lives, and can make one of them fail.
///
/// Calls go by the names that `cuGetProcAddress` knows, without `_v2`.
///
/// ```
/// let driver = cuvee_cpu::table();
/// let watch = cuvee_cpu::control::Watch::this_thread();
/// watch.fail_nth(1, 999);
/// // SAFETY: `cuInit` takes no pointers.
/// let statuses = [(); 3].map(|()| unsafe { (driver.cuInit)(0) });
/// assert_eq!(statuses, [0, 999, 0]);
/// assert_eq!(watch.count("cuInit"), 3);
/// ```
#[derive(Debug)]
pub struct Watch(Id<WatchState>);

impl Watch {
    fn new(scope: Scope) -> Self {
        let (calls, failure, failing_name, failed_call, refusals) = Default::default();
        let watch = WatchState { scope, calls, failure, failing_name, failed_call, refusals };
        Self(driver::lock().watches.add(watch))
    }

    /// Watches the calls that this thread makes.
    pub fn this_thread() -> Self {
        Self::new(Scope::Thread(thread::number()))
    }

    /// Watches the calls that any thread makes while a context of this device is current on it.
    pub fn device(ordinal: usize) -> Self {
        Self::new(Scope::Device(ordinal))
    }

    /// Watches every call, those of other tests included.
    pub fn process() -> Self {
        Self::new(Scope::Process)
    }

    /// How often each entry point was called.
    pub fn calls(&self) -> BTreeMap<&'static str, u64> {
        driver::lock().watches[self.0].calls.clone()
    }

    /// How often one entry point was called.
    pub fn count(&self, name: &str) -> u64 {
        self.calls().get(name).copied().unwrap_or(0)
    }

    /// How many calls had a name that starts this way, as in `"cuEvent"`.
    pub fn count_prefixed(&self, prefix: &str) -> u64 {
        self.calls().iter().filter(|(name, _)| name.starts_with(prefix)).map(|(_, n)| n).sum()
    }

    /// How many calls there were.
    pub fn total(&self) -> u64 {
        self.count_prefixed("")
    }

    /// Counts from zero again.
    pub fn reset(&self) {
        driver::lock().watches[self.0].calls.clear();
    }

    /// Makes the `n`-th call from now do nothing and return `status`. The next call is number 0.
    pub fn fail_nth(&self, n: u64, status: CUresult) {
        self.inject(n, None, Injected::Status(status));
    }

    /// Makes the next call of the entry point `name` do nothing and return `status`.
    pub fn fail_next(&self, name: &'static str, status: CUresult) {
        self.inject(0, Some(name), Injected::Status(status));
    }

    /// Makes `context` fault just before the `n`-th call from now, as if a kernel had trapped.
    pub fn lose_context_at_nth(&self, n: u64, context: CUcontext) {
        self.inject(n, None, Injected::Loss(Id::new(context as u64)));
    }

    fn inject(&self, n: u64, name: Option<&'static str>, injected: Injected) {
        let watch = &mut driver::lock().watches[self.0];
        (watch.failure, watch.failing_name, watch.failed_call) = (Some((n, injected)), name, None);
    }

    /// The calls that failed by themselves, such as a second free, each with its status.
    pub fn refusals(&self) -> Vec<(&'static str, CUresult)> {
        driver::lock().watches[self.0].refusals.clone()
    }

    /// The call that an injected failure hit, if it has come yet.
    pub fn failed_call(&self) -> Option<&'static str> {
        driver::lock().watches[self.0].failed_call
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        driver::lock().watches.remove(self.0);
    }
}

impl Driver {
    fn watching(&mut self) -> impl Iterator<Item = &mut WatchState> {
        let context = self.contexts.get(thread::CONTEXT.get()).ok();
        let device = context.map(|context| Scope::Device(context.device as usize));
        let scopes = [Some(Scope::Process), Some(Scope::Thread(thread::number())), device];
        let watches = self.watches.iter_mut().map(|(_, watch)| watch);
        watches.filter(move |watch| scopes.iter().flatten().any(|scope| *scope == watch.scope))
    }

    /// Counts a call, and fails it if a watch says so.
    pub(crate) fn tell_watches(&mut self, name: &'static str) -> Result {
        // These only put a status into words, and a test needs them to see its injected failure.
        if name.starts_with("cuGetError") {
            return Ok(());
        }
        let mut due = None;
        for watch in self.watching() {
            *watch.calls.entry(name).or_default() += 1;
            if watch.failing_name.is_some_and(|failing| failing != name) {
                continue;
            }
            match watch.failure.take() {
                Some((0, injected)) => (watch.failed_call, due) = (Some(name), Some(injected)),
                later => watch.failure = later.map(|(left, injected)| (left - 1, injected)),
            }
        }
        match due {
            Some(Injected::Status(status)) => {
                return Err(Failure { status, report: None }.because("a test injected this"));
            }
            Some(Injected::Loss(context)) => self.lose_context(context, LAUNCH_FAILED),
            None => {}
        }
        Ok(())
    }

    pub(crate) fn note_refusal(&mut self, name: &'static str, status: CUresult) {
        if status != NOT_READY.status {
            self.watching().for_each(|watch| watch.refusals.push((name, status)));
        }
    }
}
