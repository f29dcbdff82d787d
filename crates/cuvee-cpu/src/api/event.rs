//! Events.

use super::*;

pub(super) const UNTIMED: c_uint = CUevent_flags_enum_CU_EVENT_DISABLE_TIMING;
pub(super) const INTERPROCESS: c_uint = CUevent_flags_enum_CU_EVENT_INTERPROCESS;

/// An event whose context can be used.
pub(super) fn usable_event(driver: &Driver, id: Id<Event>) -> Result<&Event> {
    let event = driver.events.get(id)?;
    driver.check_health(event.context).map(|()| event)
}

pub fn cuEventCreate(driver: &mut Locked, event: Out<CUevent>, flags: c_uint) -> Result {
    let context = driver.current()?;
    valid(flags < 2 * INTERPROCESS && flags & (INTERPROCESS | UNTIMED) != INTERPROCESS)?;
    let shared = (flags & INTERPROCESS != 0).then(SharedEvent::new).transpose()?;
    let new = Event { context, flags, recording: Recording::Never, shared };
    event.set_with(|| Ok(driver.events.add(new).raw()))
}

pub fn cuEventDestroy(driver: &mut Locked, id: Id<Event>) -> Result {
    usable_event(driver, id)?;
    driver.events.remove(id);
    Ok(())
}

pub fn cuEventRecord(driver: &mut Locked, id: Id<Event>, stream: Id<Stream>) -> Result {
    let (context, stream) = (usable_event(driver, id)?.context, driver.stream(stream)?);
    require(driver.streams[stream].context == context, INVALID_HANDLE)?;
    if let Some(shared) = driver.events[id].shared.clone() {
        shared.record(driver, stream)?;
    }
    driver.events[id].recording = driver.record(stream)?;
    Ok(())
}

pub fn cuCtxRecordEvent(driver: &mut Locked, context: Id<Context>, id: Id<Event>) -> Result {
    require(usable_event(driver, id)?.context == context, INVALID_HANDLE)?;
    driver.forbid_captures_in(context)?;
    let (ends, stream) = (driver.ends_of_work(context), driver.create_branch(context));
    let retired = driver.contexts[context].retired.clone();
    driver.streams[stream].clock.join(&retired);
    let recorded =
        driver.enqueue_marker(stream, ends).and_then(|_| cuEventRecord(driver, id, stream));
    driver.destroy_stream(stream);
    recorded
}

/// The one flag of recording and waiting makes a node of the event, and matters only in a capture.
fn makes_node(driver: &mut Driver, stream: Id<Stream>, flags: c_uint) -> Result<bool> {
    valid(flags <= CUevent_wait_flags_enum_CU_EVENT_WAIT_EXTERNAL)?;
    driver.stream(stream).map(|stream| flags != 0 && driver.streams[stream].capture.is_some())
}

pub fn cuEventRecordWithFlags(
    driver: &mut Locked,
    id: Id<Event>,
    stream: Id<Stream>,
    flags: c_uint,
) -> Result {
    if makes_node(driver, stream, flags)? {
        usable_event(driver, id)?;
        return driver.submit(stream, Work::Record(id)).map(drop);
    }
    cuEventRecord(driver, id, stream)
}

pub fn cuStreamWaitEvent(
    driver: &mut Locked,
    stream: Id<Stream>,
    id: Id<Event>,
    flags: c_uint,
) -> Result {
    if makes_node(driver, stream, flags)? {
        usable_event(driver, id)?;
        return driver.submit(stream, Work::Wait(id)).map(drop);
    }
    let stream = driver.stream(stream)?;
    let Event { recording, shared, .. } = usable_event(driver, id)?;
    let (recording, shared) = (recording.clone(), shared.clone());
    shared.map_or(Ok(()), |shared| shared.hold_back(driver, stream))?;
    driver.follow(stream, recording)
}

/// An event's context, and the mark that the host is about to observe.
fn observe(driver: &mut Driver, id: Id<Event>) -> Result<(Id<Context>, Option<Mark>)> {
    let Event { context, recording, .. } = usable_event(driver, id)?;
    let (context, recording) = (*context, recording.clone());
    driver.forbid_captured(&recording)?;
    Ok((context, if let Recording::Queued(mark) = recording { Some(mark) } else { None }))
}

pub fn cuEventQuery(driver: &mut Locked, id: Id<Event>) -> Result {
    let (context, mark) = observe(driver, id)?;
    driver.forbid_strict_captures()?;
    require(driver.events[id].shared.as_ref().is_none_or(SharedEvent::is_complete), NOT_READY)?;
    query(driver, context, mark.as_slice())
}

pub fn cuEventSynchronize(driver: &mut Locked, id: Id<Event>) -> Result {
    let (context, mark) = observe(driver, id)?;
    driver.forbid_strict_captures()?;
    if let Some(shared) = &driver.events[id].shared {
        let wait = shared.waiter(&driver.contexts[context]);
        Locked::unlocked(driver, wait);
    }
    synchronise(driver, context, mark.as_slice())
}

pub fn cuEventElapsedTime(
    driver: &mut Locked,
    milliseconds: Out<f32>,
    start: Id<Event>,
    end: Id<Event>,
) -> Result {
    let mut mark_of = |id| {
        require(usable_event(driver, id)?.flags & UNTIMED == 0, INVALID_HANDLE)?;
        observe(driver, id).and_then(|(context, mark)| Ok((context, mark.ok_or(INVALID_HANDLE)?)))
    };
    let ((context, start), (end_context, end)) = (mark_of(start)?, mark_of(end)?);
    require(context == end_context, INVALID_HANDLE)?;
    let marks = [start, end];
    query(driver, context, &marks)?;
    let [Some(&(_, start)), Some(&(_, end))] = marks.each_ref().map(Mark::reached) else {
        return Err(NOT_READY);
    };
    // Differences of instants stop at zero, so one of these is zero.
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
}

pub use cuEventElapsedTime as cuEventElapsedTime_v2;
