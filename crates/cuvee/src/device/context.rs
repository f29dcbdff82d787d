//! A driver context, and making it current.

use super::LimitObserver;
use crate::background::{Owner, fork, outside_host_closure};
use crate::driver::{self, Handle, ask, call};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result, sys};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, OnceLock, RwLock};

const UNREAD: i64 = i64::MIN;

/// What every handle keeps of its device. It holds no handle itself, so there are no cycles.
pub(crate) struct Context {
    raw: Handle<sys::CUctx_st>,
    pub device: sys::CUdevice,
    pub ordinal: usize,
    /// Cuvee retains a primary context for good, so it is safe to leave current on a thread.
    pub is_primary: bool,
    /// Whether waiting threads should sleep rather than spin.
    pub sleeps: AtomicBool,
    /// The contexts whose memory this one's kernels can reach.
    pub peers: Mutex<Vec<Handle<sys::CUctx_st>>>,
    /// Whether one of its streams has waited for another context's.
    pub has_waited_for_another: AtomicBool,
    /// Captures share this lock. Synchronising the context, which would ruin them, takes it alone.
    pub captures: RwLock<()>,
    /// A replay reads it, so that no limit changes between its check and its launch.
    pub limits: RwLock<()>,
    attributes: [AtomicI64; 160],
    pub(super) total_bytes: OnceLock<usize>,
    pub(super) limit_observer: OnceLock<Arc<dyn LimitObserver>>,
    _owner: Owner,
}

impl Context {
    pub fn new(
        raw: sys::CUcontext,
        device: sys::CUdevice,
        ordinal: usize,
        is_primary: bool,
        owner: Owner,
    ) -> Self {
        Self {
            raw: Handle::new(raw),
            device,
            ordinal,
            is_primary,
            sleeps: AtomicBool::new(false),
            peers: Mutex::default(),
            has_waited_for_another: AtomicBool::new(false),
            captures: RwLock::new(()),
            limits: RwLock::new(()),
            attributes: [const { AtomicI64::new(UNREAD) }; _],
            total_bytes: OnceLock::new(),
            limit_observer: OnceLock::new(),
            _owner: owner,
        }
    }

    #[inline]
    pub fn raw(&self) -> sys::CUcontext {
        self.raw.get()
    }

    /// Makes this context current until the guard drops.
    #[inline(always)]
    pub fn enter(&self) -> Result<Entered> {
        refuse_in_host_closure()?;
        // SAFETY: the call only writes its answer.
        let current = unsafe { ask!(cuCtxGetCurrent()) }?;
        if current == self.raw() { Ok(Entered(None)) } else { self.switch_from(current) }
    }

    #[cold]
    fn switch_from(&self, current: sys::CUcontext) -> Result<Entered> {
        // SAFETY: the context lives as long as `self`.
        unsafe { call!(cuCtxSetCurrent(self.raw())) }?;
        Ok(Entered((!current.is_null() || !self.is_primary).then_some(current)))
    }

    /// Like `enter`, for calls that another library's capture would otherwise forbid, although
    /// they have nothing to do with it.
    pub fn enter_relaxed(&self) -> Result<(RelaxedMode, Entered)> {
        let entered = self.enter()?;
        Ok((RelaxedMode(exchange_capture_mode(RELAXED)?), entered))
    }

    /// Runs `destroy` with this context current and unhindered by captures: now, or on a helper
    /// thread if this one is in a host closure.
    pub fn clean_up(self: Arc<Self>, destroy: impl FnOnce() + Send + 'static) {
        outside_host_closure(move || {
            let _entered = self.enter_relaxed();
            destroy();
        });
    }

    /// An attribute that does not change.
    #[inline]
    pub fn attribute(&self, attribute: sys::CUdevice_attribute) -> Result<i32> {
        match self.attributes[attribute as usize].load(Relaxed) {
            UNREAD => self.read_attribute(attribute),
            cached => Ok(cached as i32),
        }
    }

    #[cold]
    fn read_attribute(&self, attribute: sys::CUdevice_attribute) -> Result<i32> {
        refuse_in_host_closure()?;
        // SAFETY: the call only writes its answer.
        let value: i32 = unsafe { ask!(cuDeviceGetAttribute(attribute, self.device)) }?;
        self.attributes[attribute as usize].store(value.into(), Relaxed);
        Ok(value)
    }

    /// Whether this context's kernels can use the device memory of `other`.
    #[inline]
    pub fn reaches(&self, other: &Self) -> bool {
        self.raw() == other.raw() || self.peers.lock().iter().any(|peer| peer.get() == other.raw())
    }
}

thread_local! {
    static IN_HOST_CLOSURE: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a host closure, and so must not call the driver.
#[inline]
pub(crate) fn in_host_closure() -> bool {
    IN_HOST_CLOSURE.get()
}

pub(crate) fn set_in_host_closure(is_inside: bool) {
    IN_HOST_CLOSURE.set(is_inside);
}

/// Refuses where the driver may not be called: in a host closure, and in the child of a `fork`.
#[inline]
pub(crate) fn refuse_in_host_closure() -> Result<()> {
    fork::refuse_in_child()?;
    if in_host_closure() {
        let message = "the driver cannot be called from here; hand the work to another thread";
        return Err(Error::new(ErrorKind::InHostClosure, "host closure", message));
    }
    Ok(())
}

/// Restores the thread's earlier context, if it had another.
pub(crate) struct Entered(Option<sys::CUcontext>);

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if let Some(earlier) = self.0 {
            std::hint::cold_path();
            // SAFETY: it was current on this thread a moment ago.
            drop(unsafe { call!(cuCtxSetCurrent(earlier)) });
        }
    }
}

const RELAXED: sys::CUstreamCaptureMode =
    sys::CUstreamCaptureMode_enum_CU_STREAM_CAPTURE_MODE_RELAXED;

/// Restores the thread's earlier capture mode.
pub(crate) struct RelaxedMode(sys::CUstreamCaptureMode);

impl Drop for RelaxedMode {
    fn drop(&mut self) {
        drop(exchange_capture_mode(self.0));
    }
}

fn exchange_capture_mode(mut mode: sys::CUstreamCaptureMode) -> Result<sys::CUstreamCaptureMode> {
    // SAFETY: the mode is live.
    let status = unsafe { (driver::table()?.cuThreadExchangeStreamCaptureMode)(&mut mode) };
    driver::check("cuThreadExchangeStreamCaptureMode", status).map(|()| mode)
}

/// Keeps a helper thread's calls from ruining captures on other threads.
pub(crate) fn relax_capture_mode() {
    drop(exchange_capture_mode(RELAXED));
}
