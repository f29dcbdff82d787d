//! Streams, and the work on them that moves no data.

use super::*;

const LEAST_PRIORITY: c_int = 0;
const GREATEST_PRIORITY: c_int = -5;

pub fn cuCtxGetStreamPriorityRange(
    driver: &mut Locked,
    least: Out<c_int>,
    greatest: Out<c_int>,
) -> Result {
    driver.current()?;
    least.offer(LEAST_PRIORITY).and(greatest.offer(GREATEST_PRIORITY))
}

pub fn cuStreamCreate(driver: &mut Locked, stream: Out<CUstream>, flags: c_uint) -> Result {
    cuStreamCreateWithPriority(driver, stream, flags, LEAST_PRIORITY)
}

pub fn cuStreamCreateWithPriority(
    driver: &mut Locked,
    stream: Out<CUstream>,
    flags: c_uint,
    priority: c_int,
) -> Result {
    let context = driver.current()?;
    valid(flags <= CUstream_flags_enum_CU_STREAM_NON_BLOCKING)?;
    stream.set_with(|| Ok(driver.create_stream(context, flags, usable_priority(priority)).raw()))
}

pub(super) fn usable_priority(asked: c_int) -> c_int {
    asked.clamp(GREATEST_PRIORITY, LEAST_PRIORITY)
}

pub fn cuStreamDestroy(driver: &mut Locked, handle: Id<Stream>) -> Result {
    driver.streams.get(handle)?;
    driver.stream(handle).map(|id| driver.destroy_stream(id))
}

fn stream_behind(driver: &mut Driver, handle: Id<Stream>) -> Result<&Stream> {
    driver.stream(handle).map(|id| &driver.streams[id])
}

pub fn cuStreamGetPriority(
    driver: &mut Locked,
    handle: Id<Stream>,
    priority: Out<c_int>,
) -> Result {
    priority.set(stream_behind(driver, handle)?.priority)
}

pub fn cuStreamGetFlags(driver: &mut Locked, handle: Id<Stream>, flags: Out<c_uint>) -> Result {
    let id = driver.stream_outside_capture(handle)?;
    flags.set(driver.streams[id].flags)
}

pub fn cuStreamGetCtx(driver: &mut Locked, handle: Id<Stream>, context: Out<CUcontext>) -> Result {
    context.set(stream_behind(driver, handle)?.context.raw())
}

pub fn cuStreamGetCtx_v2(
    driver: &mut Locked,
    handle: Id<Stream>,
    context: Out<CUcontext>,
    green: Out<CUgreenCtx>,
) -> Result {
    cuStreamGetCtx(driver, handle, context)?;
    green.offer(stream_behind(driver, handle)?.green.raw())
}

pub fn cuStreamGetGreenCtx(
    driver: &mut Locked,
    handle: Id<Stream>,
    green: Out<CUgreenCtx>,
) -> Result {
    green.set(stream_behind(driver, handle)?.green.raw())
}

pub fn cuStreamGetDevice(driver: &mut Locked, handle: Id<Stream>, device: Out<CUdevice>) -> Result {
    let context = stream_behind(driver, handle)?.context;
    device.set(driver.contexts[context].device)
}

pub fn cuStreamGetId(driver: &mut Locked, handle: Id<Stream>, id: Out<u64>) -> Result {
    id.set(driver.stream_outside_capture(handle)?.0)
}

/// A stream's context, and the marks that the host must see before the stream counts as idle.
fn pending_work(driver: &mut Driver, handle: Id<Stream>) -> Result<(Id<Context>, Vec<Mark>)> {
    let id = driver.stream_outside_capture(handle)?;
    driver.capture_of(id)?;
    driver.forbid_strict_captures()?;
    let mut marks =
        if driver.is_legacy(id) { driver.implicit_predecessors(id) } else { Vec::new() };
    marks.extend(driver.streams[id].last.clone());
    Ok((driver.streams[id].context, marks))
}

/// Succeeds if the marks have been reached, which the host then knows.
pub(super) fn query(driver: &mut Locked, context: Id<Context>, marks: &[Mark]) -> Result {
    if marks.iter().any(|mark| mark.reached().is_none()) {
        // A caller that polls must not keep the lock, or the core, from the streams.
        Locked::unlocked_fair(driver, std::thread::yield_now);
        return Err(NOT_READY);
    }
    wait_for(driver, context, marks)
}

pub fn cuStreamQuery(driver: &mut Locked, handle: Id<Stream>) -> Result {
    let (context, marks) = pending_work(driver, handle)?;
    query(driver, context, &marks)
}

pub fn cuStreamSynchronize(driver: &mut Locked, handle: Id<Stream>) -> Result {
    let (context, marks) = pending_work(driver, handle)?;
    synchronise(driver, context, &marks)
}

fn check_word(driver: &Driver, address: CUdeviceptr) -> Result {
    valid(address.is_multiple_of(4) && driver.memory.find_live(address).is_some())?;
    let spans = driver.memory.spans(address..address + 4, &driver.memory.bounds);
    spans.map(drop).map_err(|reason| INVALID_VALUE.because(reason))
}

pub fn cuStreamWaitValue32(
    driver: &mut Locked,
    stream: Id<Stream>,
    address: CUdeviceptr,
    value: u32,
    flags: c_uint,
) -> Result {
    let test = flags & !CUstreamWaitValue_flags_enum_CU_STREAM_WAIT_VALUE_FLUSH;
    valid(test <= CUstreamWaitValue_flags_enum_CU_STREAM_WAIT_VALUE_NOR)?;
    check_word(driver, address)?;
    driver.submit(stream, Work::WaitValue { address, value, test }).map(drop)
}

pub fn cuStreamWriteValue32(
    driver: &mut Locked,
    stream: Id<Stream>,
    address: CUdeviceptr,
    value: u32,
    flags: c_uint,
) -> Result {
    valid(flags <= CUstreamWriteValue_flags_enum_CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER)?;
    check_word(driver, address)?;
    driver.submit(stream, Work::WriteValue { address, value }).map(drop)
}

pub fn cuLaunchHostFunc(
    driver: &mut Locked,
    stream: Id<Stream>,
    function: CUhostFn,
    data: *mut c_void,
) -> Result {
    let function = HostFunction::Plain(function.ok_or(INVALID_VALUE)?, data as usize);
    driver.submit(stream, Work::Host(function)).map(drop)
}

pub fn cuStreamAddCallback(
    driver: &mut Locked,
    stream: Id<Stream>,
    callback: CUstreamCallback,
    data: *mut c_void,
    flags: c_uint,
) -> Result {
    let (callback, data) = (callback.ok_or(INVALID_VALUE)?, data as usize);
    valid(flags == 0)?;
    driver.stream_outside_capture(stream)?;
    // SAFETY: the entry point's caller vouches that any thread may make this call.
    let call = Box::new(move |status| unsafe { callback(stream.raw(), status, data as _) });
    driver
        .submit(stream, Work::Host(HostFunction::Closure { call, runs_after_errors: true }))
        .map(drop)
}
