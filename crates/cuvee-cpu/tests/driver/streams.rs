use crate::*;
use std::sync::mpsc;

#[test]
fn a_held_stream_runs_nothing_while_another_runs_on() {
    let (held, add_one) = set_up();
    let (other, memory) = (stream(), pinned(8));
    let hold = control::hold(held);
    assert_eq!(launch(add_one, 1, held, &[memory, memory, 4]), 0);
    fill(memory + 4, 9, 1, other);
    ok!(cuStreamSynchronize(other));
    assert_eq!(status!(cuStreamQuery(held)), cudaError_enum_CUDA_ERROR_NOT_READY);
    assert_eq!([word(memory).load(SeqCst), word(memory + 4).load(SeqCst)], [0, 9]);
    drop(hold);
    assert_eq!(download(memory, held), [1, 9]);
}

#[test]
fn the_legacy_stream_waits_for_blocking_streams_and_they_for_it() {
    let (non_blocking, add_one) = set_up();
    let (first, second, memory) = (ok!(cuStreamCreate(_, 0)), 2 as CUstream, allocate(4));
    let holds = [first, non_blocking].map(control::hold);
    fill(memory, 1, 1, first);
    for stream in [null_mut(), second] {
        assert_eq!(launch(add_one, 1, stream, &[memory, memory, 4]), 0);
        assert_eq!(status!(cuStreamQuery(stream)), cudaError_enum_CUDA_ERROR_NOT_READY);
    }
    let [first_hold, _still_held] = holds;
    drop(first_hold);
    assert_eq!(download(memory, second), [3]);
}

#[test]
fn a_destroyed_stream_finishes_its_work() {
    let (stream, _) = set_up();
    let (hold, memory) = (control::hold(stream), pinned(4));
    fill(memory, 4, 1, stream);
    ok!(cuStreamDestroy(stream));
    assert_eq!(status!(cuStreamQuery(stream)), cudaError_enum_CUDA_ERROR_INVALID_HANDLE);
    drop(hold);
    ok!(cuCtxSynchronize());
    assert_eq!(word(memory).load(SeqCst), 4);
}

#[test]
fn a_small_pageable_upload_takes_its_bytes_before_it_returns() {
    let (stream, _) = set_up();
    let (hold, memory, mut source) = (control::hold(stream), allocate(8), [1_u32, 2]);
    ok!(cuMemcpyHtoDAsync(memory, source.as_ptr().cast(), 8, stream));
    std::hint::black_box(&mut source).fill(0);
    drop(hold);
    assert_eq!(download(memory, stream), [1, 2]);
}

#[test]
fn a_free_behind_a_held_stream_stalls_other_threads_launches() {
    let (device, context) = private_device(DeviceConfig::default());
    let (held, idle, memory) = (stream(), stream() as usize, allocate(4));
    let (nothing, context) = (function(module(), c"nothing") as usize, context as usize);
    let (hold, watch) = (control::hold(held), control::Watch::device(device as usize));
    let (launched, news) = mpsc::channel();
    let wait_for_call = |name| {
        while watch.count(name) == 0 {
            std::thread::yield_now();
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            ok!(cuCtxSetCurrent(context as _));
            ok!(cuMemFree(memory));
        });
        wait_for_call("cuMemFree");
        scope.spawn(|| {
            ok!(cuCtxSetCurrent(context as _));
            launched.send(launch(nothing as _, 1, idle as _, &[])).unwrap();
        });
        wait_for_call("cuLaunchKernel");
        ok!(cuStreamQuery(idle as _));
        assert!(news.try_recv().is_err());
        drop(hold);
        assert_eq!(news.recv(), Ok(0));
    });
}

#[test]
fn a_fault_ends_waits_for_held_streams_and_spares_other_devices() {
    let (bystander, _) = set_up();
    let (held, _) = set_up();
    let (faulting, fail) = (stream(), function(module(), c"fail"));
    ok!(cuStreamWaitValue32(held, pinned(4), 1, 0));
    assert_eq!(launch(fail, 1, faulting, &[]), 0);
    assert_reported(
        status!(cuStreamSynchronize(held)),
        cudaError_enum_CUDA_ERROR_LAUNCH_FAILED,
        &["fail"],
    );
    ok!(cuStreamSynchronize(bystander));
}

#[test]
fn elapsed_time_is_signed() {
    let (stream, _) = set_up();
    let start = record(stream);
    fill(allocate(1 << 16), 0, 1 << 14, stream);
    let end = record(stream);
    ok!(cuEventSynchronize(end));
    let (forward, back): (f32, f32) =
        (ok!(cuEventElapsedTime(_, start, end)), ok!(cuEventElapsedTime(_, end, start)));
    assert!(forward >= 0.0 && back == -forward);
}
