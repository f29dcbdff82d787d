//! Capture and graphs.

use super::*;

fn capture_status(stream: CUstream) -> (CUresult, u32) {
    let mut state = 9;
    (status!(cuStreamIsCapturing(stream, &mut state)), state)
}

pub fn capture() {
    enter(0);
    let (stream, other, memory) = (stream(), stream(), allocate(64));
    let (blocking, outside) = (ok!(cuStreamCreate(_, 0)), record(other));
    let end = |question: &str, stream| {
        note(format_args!("state after {question}"), capture_status(stream));
        ask! { format_args!("after {question}") => cuStreamEndCapture(stream, ignored()); }
    };
    ask! {
        "legacy" => cuStreamBeginCapture(null_mut(), 0);
        "bad mode" => cuStreamBeginCapture(stream, 9);
        "not capturing" => cuStreamEndCapture(stream, ignored());
        "bad mode" => cuThreadExchangeStreamCaptureMode(&mut 9);
    }

    begin_capture(stream);
    ask! { "twice" => cuStreamBeginCapture(stream, 0); }
    end("beginning twice", stream);

    begin_capture(stream);
    ask! { "from outside" => cuStreamWaitEvent(stream, outside, 0); }
    end("an outside event", stream);

    begin_capture(stream);
    ask! {
        "capturing" => cuStreamSynchronize(stream);
        "invalidated" => cuMemsetD8Async(memory, 0, 4, stream);
        "invalidated" => cuEventRecord(ok!(cuEventCreate(_, 0)), stream);
        "invalidated" => cuStreamSynchronize(stream);
    }
    end("a wait", stream);

    begin_capture(stream);
    let inside = record(stream);
    ask! { "captured" => cuEventQuery(inside); }
    end("querying its event", stream);

    begin_capture(stream);
    let inside = record(stream);
    end("an event", stream);
    ask! {
        "once captured" => cuEventQuery(inside);
        "once captured" => cuEventSynchronize(inside);
        "once captured" => cuStreamWaitEvent(other, inside, 0);
    }

    for works in [false, true] {
        begin_capture(stream);
        ok!(cuStreamWaitEvent(other, record(stream), 0));
        note("a forked stream", capture_status(other));
        if works {
            ok!(cuMemsetD8Async(memory, 0, 4, other));
        }
        end(if works { "a busy fork" } else { "an idle fork" }, stream);
        note("the fork afterwards", capture_status(other));
    }

    begin_capture(stream);
    ok!(cuStreamWaitEvent(other, record(stream), 0));
    ask! { "on the fork" => cuStreamEndCapture(other, ignored()); }
    end("ending the fork", stream);

    begin_capture(stream);
    begin_capture(other);
    ask! { "another capture's" => cuStreamWaitEvent(other, record(stream), 0); }
    end("merging from it", stream);
    end("merging into it", other);

    begin_capture(blocking);
    note("the legacy stream", capture_status(null_mut()));
    ask! { "legacy" => cuMemsetD8Async(memory, 0, 4, null_mut()); }
    end("using the legacy stream", blocking);

    begin_capture(stream);
    let handle = stream as usize;
    let elsewhere = move || status!(cuStreamEndCapture(handle as _, ignored()));
    note("ending on another thread", std::thread::spawn(elsewhere).join().unwrap());
    end("another thread's end", stream);
}

pub fn calls_during_capture() {
    let context = enter(0) as usize;
    let (capturing, idle, memory) = (stream() as usize, stream() as usize, allocate(64));
    let (event, flag) = (record(idle as _) as usize, pinned(4));
    ok!(cuCtxSynchronize());
    let text = c_text(KERNELS);
    let pageable = vec![0_u8; 64].leak().as_mut_ptr() as usize;
    // Each call takes something that was made for it before the capture.
    type Probe<'a> = (&'a str, fn() -> u64, &'a (dyn Fn(u64) -> CUresult + Sync));
    let probes: &[Probe] = &[
        ("cuMemAlloc", || 0, &|_| status!(cuMemAlloc(ignored(), 4))),
        ("cuMemFree", || allocate(4), &|memory| status!(cuMemFree(memory))),
        ("cuMemHostAlloc", || 0, &|_| status!(cuMemHostAlloc(ignored(), 4, 0))),
        ("cuMemFreeHost", || pinned(4), &|memory| status!(cuMemFreeHost(memory as _))),
        ("cuMemGetInfo", || 0, &|_| status!(cuMemGetInfo(ignored(), ignored()))),
        ("cuMemAllocAsync elsewhere", || 0, &|_| status!(cuMemAllocAsync(ignored(), 4, idle as _))),
        ("cuMemFreeAsync elsewhere", || ok!(cuMemAllocAsync(_, 4, null_mut())), &|memory| {
            status!(cuMemFreeAsync(memory, idle as _))
        }),
        ("cuMemFreeAsync of older memory", || ok!(cuMemAllocAsync(_, 4, null_mut())), &|memory| {
            status!(cuMemFreeAsync(memory, capturing as _))
        }),
        ("cuMemPoolTrimTo", || 0, &|_| {
            status!(cuMemPoolTrimTo(ok!(cuDeviceGetDefaultMemPool(_, 0)), 0))
        }),
        ("cuMemPoolCreate", || 0, &|_| status!(cuMemPoolCreate(ignored(), &pool_properties(0)))),
        ("cuCtxSynchronize", || 0, &|_| status!(cuCtxSynchronize())),
        ("cuStreamSynchronize elsewhere", || 0, &|_| status!(cuStreamSynchronize(idle as _))),
        ("cuStreamQuery elsewhere", || 0, &|_| status!(cuStreamQuery(idle as _))),
        ("cuStreamQuery", || 0, &|_| status!(cuStreamQuery(capturing as _))),
        ("cuStreamGetId", || 0, &|_| status!(cuStreamGetId(capturing as _, ignored()))),
        ("cuStreamGetFlags", || 0, &|_| status!(cuStreamGetFlags(capturing as _, ignored()))),
        ("cuStreamGetCtx", || 0, &|_| status!(cuStreamGetCtx(capturing as _, ignored()))),
        ("cuStreamCreate", || 0, &|_| status!(cuStreamCreate(ignored(), 1))),
        ("cuStreamDestroy", || stream() as u64, &|stream| status!(cuStreamDestroy(stream as _))),
        ("cuMemAllocManaged", || 0, &|_| status!(cuMemAllocManaged(ignored(), 4, 1))),
        ("cuMemHostRegister", || Box::into_raw(Box::new(0_u64)) as u64, &|memory| {
            status!(cuMemHostRegister(memory as _, 8, 0))
        }),
        ("cuEventQuery, never recorded", || 0, &|_| {
            status!(cuEventQuery(ok!(cuEventCreate(_, 0))))
        }),
        ("cuEventQuery", || 0, &|_| status!(cuEventQuery(event as _))),
        ("cuEventSynchronize", || 0, &|_| status!(cuEventSynchronize(event as _))),
        ("cuModuleLoadData", || 0, &|_| status!(cuModuleLoadData(ignored(), text.as_ptr().cast()))),
        ("cuModuleUnload", || module() as u64, &|module| status!(cuModuleUnload(module as _))),
        ("cuMemcpyDtoH", || 0, &|_| status!(cuMemcpyDtoH(pageable as _, memory, 4))),
        ("a pageable upload", || 0, &|_| {
            status!(cuMemcpyHtoDAsync(memory, pageable as _, 4, capturing as _))
        }),
        ("a pageable download", || 0, &|_| {
            status!(cuMemcpyDtoHAsync(pageable as _, memory, 4, capturing as _))
        }),
        ("cuStreamWaitValue32", || 0, &|_| {
            status!(cuStreamWaitValue32(capturing as _, flag, 0, 0))
        }),
    ];
    for (name, prepare, call) in probes {
        // Global, thread-local and relaxed; then the first two from another thread.
        let cases = [(0, false), (1, false), (2, false), (0, true), (1, true)];
        let answers = cases.map(|(mode, from_another_thread)| {
            let prepared = prepare();
            ok!(cuCtxSynchronize());
            ok!(cuStreamBeginCapture(capturing as _, mode));
            let call = || {
                ok!(cuCtxSetCurrent(context as _));
                call(prepared)
            };
            let status = match from_another_thread {
                true => std::thread::scope(|scope| scope.spawn(call).join().unwrap()),
                false => call(),
            };
            (status, status!(cuStreamEndCapture(capturing as _, ignored())))
        });
        note(name, answers);
    }
}

pub fn graphs() {
    enter(0);
    let (stream, memory, module) = (stream(), allocate(64), module());
    let (count, nothing) = (function(module, c"count"), function(module, c"nothing"));
    let captured = |work: &dyn Fn()| {
        begin_capture(stream);
        work();
        end_capture(stream)
    };
    let kernel = |function| assert_eq!(launch(function, 1, stream, &[memory]), 0);
    let graph = captured(&|| kernel(count));
    let runnable = ok!(cuGraphInstantiateWithFlags(_, graph, 0));
    let updates: [(&str, &dyn Fn()); 3] = [
        ("another kernel", &|| kernel(nothing)),
        ("two kernels", &|| (0..2).for_each(|_| kernel(count))),
        ("a fill", &|| ok!(cuMemsetD8Async(memory, 0, 4, stream))),
    ];
    for (name, work) in updates {
        let mut info = CUgraphExecUpdateResultInfo::default();
        let status = status!(cuGraphExecUpdate(runnable, captured(work), &mut info));
        note(format_args!("updating to {name}"), (status, info.result));
    }
    let allocating = captured(&|| ok!(cuMemAllocAsync(ignored(), 64, stream)));
    let leaky = ok!(cuGraphInstantiateWithFlags(_, allocating, 0));
    ask! {
        "null" => cuGraphDestroy(null_mut());
        "null" => cuGraphExecDestroy(null_mut());
        "null" => cuGraphLaunch(null_mut(), stream);
        "null" => cuGraphInstantiateWithFlags(ignored(), null_mut(), 0);
        "bad flags" => cuGraphInstantiateWithFlags(ignored(), graph, 1 << 20);
        "upload flag" => cuGraphInstantiateWithFlags(ignored(), graph, 2);
        "empty" => cuGraphInstantiateWithFlags(ignored(), captured(&|| ()), 0);
        "allocating, again" => cuGraphInstantiateWithFlags(ignored(), allocating, 0);
        "allocating" => cuGraphLaunch(leaky, stream);
        "allocating, not freed" => cuGraphLaunch(leaky, stream);
        "bad path" => cuGraphDebugDotPrint(graph, c"no such folder/graph.dot".as_ptr(), 0);
    }
    begin_capture(stream);
    ask! {
        "capturing" => cuGraphLaunch(runnable, stream);
        "afterwards" => cuStreamEndCapture(stream, ignored());
    }
}
