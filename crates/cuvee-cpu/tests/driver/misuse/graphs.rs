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
