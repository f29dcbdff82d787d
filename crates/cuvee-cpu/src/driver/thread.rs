//! What the driver remembers for each host thread.
//!
//! Destructors of other thread-locals call the driver, so all of this must cope with being gone.

use super::{Context, Id};
use cuvee_sys::{CUstreamCaptureMode, DeclaredUse};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

thread_local! {
    pub static CONTEXT: Cell<Id<Context>> = const { Cell::new(Id::NULL) };
    pub static CAPTURE_MODE: Cell<CUstreamCaptureMode> = const { Cell::new(0) };
    pub static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
    /// Whether the call in progress takes stream 0 for the thread's own default stream.
    pub static PER_THREAD_STREAM: Cell<bool> = const { Cell::new(false) };
    static NUMBER: Cell<u64> = const { Cell::new(0) };
    static REST: RefCell<Rest> = RefCell::default();
}

#[derive(Default)]
struct Rest {
    /// The contexts below the current one.
    stack: Vec<Id<Context>>,
    declared_uses: Vec<DeclaredUse>,
    last_report: Option<Arc<str>>,
}

fn with_rest<T: Default>(action: impl FnOnce(&mut Rest) -> T) -> T {
    REST.try_with(|rest| action(&mut rest.borrow_mut())).unwrap_or_default()
}

/// A number that no other thread has had.
pub fn number() -> u64 {
    if NUMBER.get() == 0 {
        NUMBER.set(Id::<()>::fresh().0);
    }
    NUMBER.get()
}

pub fn push_context(context: Id<Context>) {
    let below = CONTEXT.replace(context);
    if below != Id::NULL {
        with_rest(|rest| rest.stack.push(below));
    }
}

pub fn pop_context() -> Id<Context> {
    CONTEXT.replace(with_rest(|rest| rest.stack.pop()).unwrap_or(Id::NULL))
}

pub fn replace_declared_uses(uses: Vec<DeclaredUse>) -> Vec<DeclaredUse> {
    with_rest(|rest| std::mem::replace(&mut rest.declared_uses, uses))
}

pub fn set_last_report(report: Option<Arc<str>>) {
    with_rest(|rest| rest.last_report = report);
}

pub fn last_report() -> Option<Arc<str>> {
    with_rest(|rest| rest.last_report.clone())
}
