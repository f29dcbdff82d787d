//! The context behind a thread's calls: the one that is current, or else a device's primary one.

use crate::status::{Result, require};
use crate::symbols::*;
use cuvee_sys::*;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The primary contexts that the runtime has retained, by device.
static RETAINED: Mutex<BTreeMap<c_int, usize>> = Mutex::new(BTreeMap::new());

/// The device of a thread that has chosen none.
pub static FIRST_CHOICE: AtomicI32 = AtomicI32::new(0);

/// Starts the driver, for a call that needs no context.
pub fn start() -> Result {
    driver!(cuInit(0))
}

/// A device's primary context, which is made if it is new or has been reset.
pub fn primary(device: c_int) -> Result<CUcontext> {
    start()?;
    let mut retained = RETAINED.lock();
    let (mut flags, mut is_active) = (0, 0);
    driver!(cuDevicePrimaryCtxGetState(device, &mut flags, &mut is_active))?;
    if is_active == 0 || !retained.contains_key(&device) {
        let context: CUcontext = driver!(cuDevicePrimaryCtxRetain(_, device))?;
        retained.insert(device, context as usize);
    }
    Ok(retained[&device] as CUcontext)
}

/// The thread's device, found without making a context.
pub fn device() -> Result<c_int> {
    start()?;
    let current: CUcontext = driver!(cuCtxGetCurrent(_))?;
    if current.is_null() { Ok(FIRST_CHOICE.load(Relaxed)) } else { driver!(cuCtxGetDevice(_)) }
}

/// Makes sure that the thread has a context, and gives it.
pub fn bind() -> Result<CUcontext> {
    start()?;
    let current: CUcontext = driver!(cuCtxGetCurrent(_))?;
    if !current.is_null() && driver!(cuCtxGetId(current, &mut 0)).is_ok() {
        return Ok(current);
    }
    // Only a primary context comes back after it was destroyed.
    let context = primary(device()?)?;
    require(current.is_null() || current == context, cudaErrorContextIsDestroyed)?;
    driver!(cuCtxSetCurrent(context)).map(|()| context)
}

/// Waits a while for the primary contexts' work, and says whether it is over.
///
/// At exit, this lets the checks see a kernel that nothing waited for. One that never ends must not
/// keep the program alive.
pub fn settle() -> bool {
    static IS_STUCK: AtomicBool = AtomicBool::new(false);
    let deadline = Instant::now() + Duration::from_secs(10);
    let contexts: Vec<_> = RETAINED.lock().values().copied().collect();
    let is_busy = |context| wait_for_work(context as CUcontext, deadline) == Err(cudaErrorNotReady);
    IS_STUCK.store(IS_STUCK.load(Relaxed) || contexts.into_iter().any(is_busy), Relaxed);
    !IS_STUCK.load(Relaxed)
}

fn wait_for_work(context: CUcontext, deadline: Instant) -> Result {
    driver!(cuCtxPushCurrent(context))?;
    let event = driver!(cuEventCreate(_, 0));
    driver!(cuCtxPopCurrent(std::ptr::null_mut()))?;
    let event = event?;
    let mut state = driver!(cuCtxRecordEvent(context, event)).and(driver!(cuEventQuery(event)));
    while state == Err(cudaErrorNotReady) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
        state = driver!(cuEventQuery(event));
    }
    driver!(cuEventDestroy(event)).and(state)
}
