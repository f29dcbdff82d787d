//! Counting driver calls, and making one fail.

use crate::driver::{self, Driver, Id, thread};
use crate::status::{Failure, Result};
use cuvee_sys::CUresult;
use std::collections::BTreeMap;

#[derive(PartialEq)]
enum Scope {
    Thread(u64),
    Device(usize),
    Process,
}

pub(crate) struct Tally {
    scope: Scope,
    calls: BTreeMap<&'static str, u64>,
    /// How many calls are left before the one that fails, and its status.
    failure: Option<(u64, CUresult)>,
    failed_call: Option<&'static str>,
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
pub struct Watch(Id<Tally>);

impl Watch {
    fn new(scope: Scope) -> Self {
        let tally = Tally { scope, calls: BTreeMap::new(), failure: None, failed_call: None };
        Self(driver::lock().watches.add(tally))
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
        let tally = &mut driver::lock().watches[self.0];
        (tally.failure, tally.failed_call) = (Some((n, status)), None);
    }

    /// The call that [`fail_nth`](Self::fail_nth) hit, if it has come yet.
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
    /// Counts a call, and fails it if a watch says so.
    pub(crate) fn tell_watches(&mut self, name: &'static str) -> Result {
        // These only put a status into words, and a test needs them to see its injected failure.
        if name.starts_with("cuGetError") {
            return Ok(());
        }
        let context = self.contexts.get(thread::CONTEXT.get()).ok();
        let device = context.map(|context| Scope::Device(context.device as usize));
        let scopes = [Some(Scope::Process), Some(Scope::Thread(thread::number())), device];
        let mut outcome = Ok(());
        for (_, tally) in self.watches.iter_mut() {
            if !scopes.iter().flatten().any(|scope| *scope == tally.scope) {
                continue;
            }
            *tally.calls.entry(name).or_default() += 1;
            match tally.failure.take() {
                Some((0, status)) => {
                    tally.failed_call = Some(name);
                    outcome = Err(Failure { status, report: None }.because("a test injected this"));
                }
                later => tally.failure = later.map(|(left, status)| (left - 1, status)),
            }
        }
        outcome
    }
}
