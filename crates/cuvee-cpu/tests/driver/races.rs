//! Each planted race is reported whichever side runs first, and each ordered twin is silent.

use crate::*;

const RACE: CUresult = cudaError_enum_CUDA_ERROR_LAUNCH_FAILED;

/// Lets a stream finish without telling the driver that the host knows.
fn finish_unseen(stream: CUstream) {
    let done = pinned(4);
    fill(done, 1, 1, stream);
    while word(done).load(SeqCst) == 0 {
        std::thread::yield_now();
    }
}

fn host_access(address: CUdeviceptr, writes: bool) -> CUresult {
    status!(cuveeHostAccess(&DeclaredUse { address, bytes: 4, writes }))
}

#[test]
fn a_write_and_a_read_on_two_streams_race_whichever_runs_first() {
    for writer_first in [true, false] {
        let (writer, add_one) = set_up();
        let (reader, from, to) = (stream(), allocate(64), allocate(64));
        let (early, late) = if writer_first { (writer, reader) } else { (reader, writer) };
        let hold = control::hold(late);
        fill(from + 8, 0, 1, writer);
        assert_eq!(launch(add_one, 16, reader, &[to, from, 4]), 0);
        finish_unseen(early);
        drop(hold);
        let parts =
            ["race at offset 8 in a device allocation (64 bytes", "a fill", "kernel `add_one`"];
        assert_reported(status!(cuCtxSynchronize()), RACE, &parts);
    }
}

#[test]
fn a_copy_between_devices_without_a_stream_is_ordered_on_both() {
    let (_, source_context) = private_device(DeviceConfig::default());
    let from = allocate(4);
    let hold = control::hold(null_mut());
    fill(from, 7, 1, null_mut());
    let (_, target_context) = private_device(DeviceConfig::default());
    let to = allocate(4);
    ok!(cuMemcpyPeer(to, target_context, from, source_context, 4));
    ok!(cuCtxSetCurrent(source_context));
    fill(from, 8, 1, null_mut());
    drop(hold);
    ok!(cuCtxSynchronize());
    ok!(cuCtxSetCurrent(target_context));
    assert_eq!(download(to, null_mut()), [7]);
}

#[test]
fn every_way_of_ordering_two_streams_is_silent() {
    extern "C" fn raise(flag: *mut c_void) {
        word(flag as u64).store(1, SeqCst);
    }
    let poll = |flag| {
        while word(flag).load(SeqCst) == 0 {
            std::thread::yield_now();
        }
    };
    let orderings: [&dyn Fn(CUstream, CUstream, u64); 8] = [
        &|first, second, _| ok!(cuStreamWaitEvent(second, record(first), 0)),
        &|first, _, _| ok!(cuStreamSynchronize(first)),
        &|first, _, _| ok!(cuEventSynchronize(record(first))),
        &|first, _, _| while status!(cuStreamQuery(first)) != 0 {},
        &|first, _, _| {
            ok!(cuStreamDestroy(first));
            ok!(cuCtxSynchronize());
        },
        &|first, second, _| {
            let flag = allocate(4);
            fill(flag, 0, 1, second);
            ok!(cuStreamSynchronize(second));
            ok!(cuStreamWaitValue32(second, flag, 1, 0));
            ok!(cuStreamWriteValue32(first, flag, 1, 0));
        },
        &|first, _, flag| {
            ok!(cuLaunchHostFunc(first, Some(raise), flag as _));
            poll(flag);
        },
        &|first, _, flag| {
            assert_eq!(launch(function(module(), c"publish"), 1, first, &[allocate(4), flag]), 0);
            poll(flag);
        },
    ];
    for order in orderings {
        let (first, add_one) = set_up();
        let (second, memory) = (stream(), allocate(4));
        fill(memory, 6, 1, first);
        order(first, second, pinned(4));
        assert_eq!(launch(add_one, 1, second, &[memory, memory, 4]), 0);
        assert_eq!(download(memory, second), [7]);
        ok!(cuCtxSynchronize());
    }
}

#[test]
fn an_event_recorded_too_early_orders_nothing() {
    let (first, _) = set_up();
    let (second, memory) = (stream(), allocate(4));
    let hold = control::hold(first);
    ok!(cuStreamWaitEvent(second, record(first), 0));
    fill(memory, 1, 1, first);
    fill(memory, 2, 1, second);
    drop(hold);
    assert_reported(status!(cuCtxSynchronize()), RACE, &["race"]);
}

#[test]
fn interleaved_elements_shared_reads_and_atomics_do_not_race() {
    let (first, add_one) = set_up();
    let count = function(module(), c"count");
    let (from, to, total) = (pinned(64), allocate(64), allocate(4));
    fill(total, 0, 1, first);
    ok!(cuStreamSynchronize(first));
    for (stream, offset) in [(first, 0), (stream(), 4)] {
        ok!(cuveeDeclareUses(&DeclaredUse { address: from, bytes: 64, writes: false }, 1));
        assert_eq!(launch(add_one, 8, stream, &[to + offset, from, 8]), 0);
        assert_eq!(launch(count, 32, stream, &[total]), 0);
    }
    ok!(cuCtxSynchronize());
    assert_eq!((download(to, first), download(total, first)), ([1; 16], [64]));
}

#[test]
fn a_free_in_stream_order_races_with_another_streams_use() {
    let (owner, _) = set_up();
    let (user, memory) = (stream(), ok!(cuMemAllocAsync(_, 4, owner)));
    ok!(cuStreamSynchronize(owner));
    fill(memory, 1, 1, user);
    finish_unseen(user);
    ok!(cuMemFreeAsync(memory, owner));
    assert_reported(status!(cuCtxSynchronize()), RACE, &["the free", "a fill"]);
}

#[test]
fn the_host_races_with_a_copy_that_it_has_not_waited_for() {
    for has_run in [false, true] {
        let (stream, _) = set_up();
        let (host, memory) = (pinned(4), allocate(4));
        let hold = control::hold(stream);
        ok!(cuMemcpyHtoDAsync(memory, host as _, 4, stream));
        if has_run {
            drop(hold);
            finish_unseen(stream);
        }
        assert_eq!(host_access(host, false), 0, "both only read");
        assert_reported(host_access(host, true), RACE, &["the host writes", "a copy"]);
    }
}

#[test]
fn the_host_does_not_race_with_work_before_its_wait_or_after_its_access() {
    let (stream, add_one) = set_up();
    let host = pinned(4);
    for _ in 0..3 {
        assert_eq!(host_access(host, true), 0);
        ok!(cuveeDeclareUses(&DeclaredUse { address: host, bytes: 4, writes: true }, 1));
        assert_eq!(launch(add_one, 1, stream, &[host, host, 4]), 0);
        ok!(cuStreamSynchronize(stream));
    }
    assert_eq!(word(host).load(SeqCst), 3);
}

#[test]
fn the_check_can_be_turned_off() {
    private_device(DeviceConfig { check_races: false, ..Default::default() });
    let memory = allocate(4);
    (0..2).for_each(|_| fill(memory, 1, 1, stream()));
    ok!(cuCtxSynchronize());
}

#[test]
fn a_racing_kernel_finishes_if_it_is_exempt_or_the_device_keeps_going() {
    let usual = DeviceConfig::default();
    for (config, expected) in [
        (
            DeviceConfig { exempt: vec!["add".into()], ..usual.clone() },
            cudaError_enum_CUDA_ERROR_LAUNCH_FAILED,
        ),
        (DeviceConfig { exempt: vec!["add_one".into()], ..usual.clone() }, 0),
        (DeviceConfig { keep_going: true, ..usual }, 0),
    ] {
        private_device(config);
        let (words, add_one) = (pinned(4 * 65), function(module(), c"add_one"));
        // Each thread writes the word that the next one reads.
        assert_eq!(launch(add_one, 64, null_mut(), &[words + 4, words, 4]), 0);
        assert_eq!(status!(cuCtxSynchronize()), expected);
        assert_eq!(word(words + 4 * 64).load(SeqCst) > 0, expected == 0);
    }
}
