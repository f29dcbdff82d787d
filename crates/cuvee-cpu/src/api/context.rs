//! Contexts, primary and not.

use super::*;

const MAP_HOST: c_uint = CUctx_flags_enum_CU_CTX_MAP_HOST;

fn check_flags(flags: c_uint) -> Result {
    let policy = flags & CUctx_flags_enum_CU_CTX_SCHED_MASK;
    valid(flags & !CUctx_flags_enum_CU_CTX_FLAGS_MASK == 0 && policy.count_ones() <= 1)
}

/// Destroys a context once it is idle, unless it is wanted again by then.
fn destroy_when_idle(driver: &mut Locked, id: Id<Context>, wanted: impl Fn(&Driver) -> bool) {
    let is_idle = |driver: &Driver| driver.ends_of_work(id).iter().all(|it| it.reached().is_some());
    wait_until(driver, |driver| wanted(driver) || is_idle(driver));
    if !wanted(driver) {
        driver.destroy_context(id);
    }
}

pub fn cuDevicePrimaryCtxRetain(
    driver: &mut Locked,
    context: Out<CUcontext>,
    ordinal: CUdevice,
) -> Result {
    context.set(driver.device(ordinal)?.primary.raw())?;
    driver.retain_primary(ordinal)
}

pub fn cuDevicePrimaryCtxRelease(driver: &mut Locked, ordinal: CUdevice) -> Result {
    let device = driver.device(ordinal)?;
    device.primary_references = device.primary_references.checked_sub(1).ok_or(INVALID_CONTEXT)?;
    let id = device.primary;
    destroy_when_idle(driver, id, |driver| driver.devices[&ordinal].primary_references > 0);
    Ok(())
}

pub fn cuDevicePrimaryCtxReset(driver: &mut Locked, ordinal: CUdevice) -> Result {
    let id = driver.device(ordinal)?.primary;
    destroy_when_idle(driver, id, |_| false);
    Ok(())
}

pub fn cuDevicePrimaryCtxSetFlags(driver: &mut Locked, ordinal: CUdevice, flags: c_uint) -> Result {
    check_flags(flags)?;
    let device = driver.device(ordinal)?;
    device.primary_flags = flags;
    let id = device.primary;
    driver.contexts.get_mut(id).into_iter().for_each(|context| context.flags = flags);
    Ok(())
}

pub fn cuDevicePrimaryCtxGetState(
    driver: &mut Locked,
    ordinal: CUdevice,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Result {
    let &mut Device { primary, primary_flags, .. } = driver.device(ordinal)?;
    let context = driver.contexts.get(primary).ok();
    flags.set(context.map_or(primary_flags, |context| context.flags))?;
    active.set(context.is_some().into())
}

pub fn cuCtxCreate(
    driver: &mut Locked,
    context: Out<CUcontext>,
    flags: c_uint,
    device: CUdevice,
) -> Result {
    check_flags(flags)?;
    driver.device(device)?;
    let id = Id::fresh();
    context.set(id.raw())?;
    driver.create_context(id, device, flags);
    thread::push_context(id);
    Ok(())
}

pub fn cuCtxCreate_v3(
    driver: &mut Locked,
    context: Out<CUcontext>,
    _: In<CUexecAffinityParam>,
    affinities: c_int,
    flags: c_uint,
    device: CUdevice,
) -> Result {
    require(affinities == 0, NOT_SUPPORTED.because("the CPU device has no execution affinity"))?;
    cuCtxCreate(driver, context, flags, device)
}

pub fn cuCtxCreate_v4(
    driver: &mut Locked,
    context: Out<CUcontext>,
    parameters: In<CUctxCreateParams>,
    flags: c_uint,
    device: CUdevice,
) -> Result {
    let asked = parameters.get().unwrap_or_default();
    require(asked.cigParams.is_null(), NOT_SUPPORTED.because("the CPU device has no graphics"))?;
    let affinities = parameters.follow(asked.execAffinityParams);
    cuCtxCreate_v3(driver, context, affinities, asked.numExecAffinityParams, flags, device)
}

/// The device of a primary context, whose handle outlives it.
fn primary_device(driver: &Driver, id: Id<Context>) -> Option<CUdevice> {
    driver.devices.iter().find(|(_, device)| device.primary == id).map(|(&ordinal, _)| ordinal)
}

fn device_of(driver: &Driver, id: Id<Context>) -> Result<CUdevice> {
    let device = driver.contexts.get(id).ok().map(|context| context.device);
    device.or_else(|| primary_device(driver, id)).ok_or(INVALID_CONTEXT)
}

pub fn cuCtxDestroy(driver: &mut Locked, id: Id<Context>) -> Result {
    valid(id != Id::NULL)?;
    require(
        driver.contexts.get(id).is_ok() && primary_device(driver, id).is_none(),
        INVALID_CONTEXT,
    )?;
    destroy_when_idle(driver, id, |_| false);
    if thread::CONTEXT.get() == id {
        thread::pop_context();
    }
    Ok(())
}

pub fn cuCtxGetCurrent(_: &mut Locked, context: Out<CUcontext>) -> Result {
    context.set(thread::CONTEXT.get().raw())
}

pub fn cuCtxSetCurrent(driver: &mut Locked, id: Id<Context>) -> Result {
    if id == Id::NULL {
        thread::pop_context();
        return Ok(());
    }
    device_of(driver, id).map(|_| thread::CONTEXT.set(id))
}

pub fn cuCtxPushCurrent(driver: &mut Locked, id: Id<Context>) -> Result {
    valid(id != Id::NULL)?;
    device_of(driver, id).map(|_| thread::push_context(id))
}

pub fn cuCtxPopCurrent(_: &mut Locked, context: Out<CUcontext>) -> Result {
    let popped = thread::pop_context();
    require(popped != Id::NULL, INVALID_CONTEXT)?;
    context.offer(popped.raw())
}

pub fn cuCtxGetDevice(driver: &mut Locked, device: Out<CUdevice>) -> Result {
    device.set(device_of(driver, thread::CONTEXT.get())?)
}

pub fn cuCtxGetDevice_v2(driver: &mut Locked, device: Out<CUdevice>, id: Id<Context>) -> Result {
    device.set(named_or_current(driver, id)?.device)
}

pub fn cuCtxGetFlags(driver: &mut Locked, flags: Out<c_uint>) -> Result {
    flags.set(driver.current_mut()?.flags | MAP_HOST)
}

pub fn cuCtxSetFlags(driver: &mut Locked, flags: c_uint) -> Result {
    check_flags(flags)?;
    driver.current_mut().map(|context| context.flags = flags)
}

fn named_or_current(driver: &Driver, id: Id<Context>) -> Result<&Context> {
    let id = if id == Id::NULL { driver.bound_context()? } else { id };
    driver.contexts.get(id).map_err(|_| CONTEXT_IS_DESTROYED)
}

pub fn cuCtxGetId(driver: &mut Locked, id: Id<Context>, serial: Out<u64>) -> Result {
    serial.set(named_or_current(driver, id)?.serial)
}

pub fn cuCtxGetApiVersion(driver: &mut Locked, id: Id<Context>, version: Out<c_uint>) -> Result {
    named_or_current(driver, id).and_then(|_| version.set(3020))
}

pub fn cuCtxSynchronize(driver: &mut Locked) -> Result {
    cuCtxSynchronize_v2(driver, Id::NULL)
}

pub fn cuCtxSynchronize_v2(driver: &mut Locked, id: Id<Context>) -> Result {
    let id = if id == Id::NULL { driver.bound_context()? } else { id };
    driver.check_health(id)?;
    driver.forbid_captures_in(id)?;
    let (ends, retired) = (driver.ends_of_work(id), driver.contexts[id].retired.clone());
    driver.timelines.host_learns(&retired);
    synchronise(driver, id, &ends)
}

/// Waits as the calls that synchronise do.
pub(super) fn synchronise(driver: &mut Locked, context: Id<Context>, marks: &[Mark]) -> Result {
    wait_for(driver, context, marks)?;
    let device = driver.contexts[context].device;
    driver.release_spare_pool_memory(device);
    Ok(())
}

pub fn cuCtxEnablePeerAccess(driver: &mut Locked, peer: Id<Context>, flags: c_uint) -> Result {
    valid(flags == 0)?;
    let (peer, context) = (device_of(driver, peer)?, driver.current_mut()?);
    require(peer != context.device, PEER_ACCESS_UNSUPPORTED)?;
    require(context.peers.insert(peer), PEER_ACCESS_ALREADY_ENABLED)
}

pub fn cuCtxDisablePeerAccess(driver: &mut Locked, peer: Id<Context>) -> Result {
    let peer = device_of(driver, peer)?;
    require(driver.current_mut()?.peers.remove(&peer), PEER_ACCESS_NOT_ENABLED)
}

pub fn cuCtxAttach(driver: &mut Locked, context: Out<CUcontext>, flags: c_uint) -> Result {
    valid(flags == 0)?;
    let id = driver.current()?;
    context.set(id.raw()).map(|()| driver.contexts[id].attachments += 1)
}

pub fn cuCtxDetach(driver: &mut Locked, id: Id<Context>) -> Result {
    require(driver.bound_context()? == id, INVALID_CONTEXT)?;
    let attachments = &mut driver.contexts[id].attachments;
    match attachments.checked_sub(1) {
        Some(fewer) => *attachments = fewer,
        None => cuCtxDestroy(driver, id)?,
    }
    Ok(())
}
