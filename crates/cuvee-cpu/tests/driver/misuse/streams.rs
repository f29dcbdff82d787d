//! Streams, events, host functions, and which calls wait for other work.

use super::*;
use std::sync::atomic::Ordering::SeqCst;

pub fn streams() {
    enter(0);
    let (stream, memory) = (stream(), allocate(64));
    let (mut least, mut greatest) = (0, 0);
    ok!(cuCtxGetStreamPriorityRange(&mut least, &mut greatest));
    note("priorities", (least, greatest));
    for handle in 0..3 {
        let mut flags = 9;
        ok!(cuStreamGetFlags(handle as CUstream, &mut flags));
        note(format_args!("flags of stream {handle}"), flags);
    }
    ask! {
        "bad flags" => cuStreamCreate(ignored(), 8);
        "null output" => cuStreamCreate(null_mut(), 0);
        "null" => cuStreamDestroy(null_mut());
        "legacy" => cuStreamDestroy(1 as CUstream);
        "per thread" => cuStreamDestroy(2 as CUstream);
        "null event" => cuStreamWaitEvent(stream, null_mut(), 0);
        "bad flags" => cuStreamWaitEvent(stream, record(stream), 8);
        "misaligned" => cuStreamWriteValue32(stream, memory + 1, 1, 0);
        "null" => cuStreamWriteValue32(stream, 0, 1, 0);
        "null" => cuStreamWaitValue32(stream, 0, 0, 0);
        "bad flags" => cuStreamWaitValue32(stream, pinned(4), 0, 9);
        "null function" => cuLaunchHostFunc(stream, None, null_mut());
        "null function" => cuStreamAddCallback(stream, None, null_mut(), 0);
    }
}

pub fn events() {
    enter(0);
    let (stream, flag) = (stream(), pinned(4));
    let (fresh, untimed) = (ok!(cuEventCreate(_, 0)), ok!(cuEventCreate(_, 2)));
    ok!(cuEventRecord(untimed, stream));
    let done = record(stream);
    ok!(cuStreamSynchronize(stream));
    ok!(cuStreamWaitValue32(stream, flag, 1, 0));
    let pending = record(stream);
    ask! {
        "bad flags" => cuEventCreate(ignored(), 64);
        "shared but timed" => cuEventCreate(ignored(), 4);
        "null" => cuEventDestroy(null_mut());
        "null" => cuEventQuery(null_mut());
        "null" => cuEventRecord(null_mut(), stream);
        "never recorded" => cuEventQuery(fresh);
        "never recorded" => cuEventSynchronize(fresh);
        "never recorded" => cuStreamWaitEvent(stream, fresh, 0);
        "never recorded" => cuEventElapsedTime(ignored(), fresh, done);
        "untimed" => cuEventElapsedTime(ignored(), untimed, done);
        "pending" => cuEventElapsedTime(ignored(), done, pending);
        "pending" => cuEventQuery(pending);
        "pending" => cuStreamQuery(stream);
        "pending" => cuEventDestroy(pending);
        "pending" => cuStreamDestroy(stream);
    }
    word(flag).store(1, SeqCst);
}

pub fn host_functions() {
    extern "C" fn call_back_in(_: *mut c_void) {
        ask! {
            "inside" => cuCtxGetCurrent(ignored());
            "inside" => cuMemAlloc(ignored(), 4);
            "inside" => cuDeviceGetCount(ignored());
            "inside" => cuGetErrorName(1, ignored());
        }
    }
    enter(0);
    let stream = stream();
    ok!(cuLaunchHostFunc(stream, Some(call_back_in), null_mut()));
    ok!(cuStreamSynchronize(stream));
}

pub fn blocking() {
    enter(0);
    let (held, flag, memory, host) = (stream(), pinned(4), allocate(8 << 20), pinned(64));
    // A call that waits can return only after the release, so a slow machine cannot fake that.
    // One that does not wait is given far longer than it needs.
    let waits = |question: &str, patience_ms: u64, call: &mut dyn FnMut() -> CUresult| {
        word(flag).store(0, SeqCst);
        ok!(cuStreamWaitValue32(held, flag, 1, 0));
        let (returned, wake) = std::sync::mpsc::channel::<()>();
        let release = std::thread::spawn(move || {
            let _ = wake.recv_timeout(std::time::Duration::from_millis(patience_ms));
            word(flag).store(1, SeqCst);
        });
        let status = call();
        note(format_args!("{question} waits"), (status, word(flag).load(SeqCst) == 1));
        drop(returned);
        release.join().unwrap();
        ok!(cuStreamSynchronize(held));
    };
    macro_rules! waits {
        ($($question:literal, $patience:expr => $name:ident($($arg:expr),*);)*) => {$(
            let question = concat!(stringify!($name), " ", $question).trim_end();
            waits(question, $patience, &mut || status!($name($($arg),*)));
        )*};
    }
    const BRIEFLY: u64 = 150;
    const LONG: u64 = 5000;
    let mut pageable = vec![1_u8; 8 << 20];
    let pageable: *mut c_void = pageable.as_mut_ptr().cast();
    let (spare, spare_host, module, text) = (allocate(64), pinned(64), module(), c_text(KERNELS));
    let (from_pool, managed) =
        (ok!(cuMemAllocAsync(_, 64, held)), ok!(cuMemAllocManaged(_, 64, 1)));
    let (mut library, none) = (null_mut(), null_mut());
    let (image, (_, unused), mut kernel) = (text.as_ptr().cast(), load_library(&text), null_mut());
    waits! {
        "", LONG => cuMemAlloc(ignored(), 64);
        "", LONG => cuMemHostAlloc(ignored(), 64, 0);
        "", BRIEFLY => cuMemFree(spare);
        "of pool memory", LONG => cuMemFree(from_pool);
        "of managed memory", BRIEFLY => cuMemFree(managed);
        "", BRIEFLY => cuMemFreeHost(spare_host as _);
        "", LONG => cuMemHostRegister(pageable, 4096, 0);
        "", BRIEFLY => cuMemHostUnregister(pageable);
        "", BRIEFLY => cuModuleLoadData(ignored(), image);
        "", LONG => cuModuleGetFunction(ignored(), module, c"count".as_ptr());
        "", BRIEFLY => cuModuleUnload(module);
        "", LONG => cuLibraryLoadData(&mut library, image, none, none.cast(), 0, none, none.cast(), 0);
        "", BRIEFLY => cuLibraryGetModule(ignored(), library);
        "", BRIEFLY => cuLibraryGetKernel(&mut kernel, unused, c"count".as_ptr());
        "", BRIEFLY => cuKernelGetFunction(ignored(), kernel);
        "", BRIEFLY => cuLibraryUnload(library);
        "", BRIEFLY => cuCtxSetLimit(0, 2048);
        "of 64 pageable KiB", LONG => cuMemcpyHtoDAsync(memory, pageable, 64 << 10, held);
        "of 1 pageable MiB", LONG => cuMemcpyHtoDAsync(memory, pageable, 1 << 20, held);
        "of 8 pageable MiB", BRIEFLY => cuMemcpyHtoDAsync(memory, pageable, 8 << 20, held);
        "to pageable memory", BRIEFLY => cuMemcpyDtoHAsync(pageable, memory, 64, held);
        "to pinned memory", LONG => cuMemcpyDtoHAsync(host as _, memory, 64, held);
        "from pinned to pinned", BRIEFLY => cuMemcpyAsync(host, host + 32, 32, held);
        "from pageable to pinned", BRIEFLY => cuMemcpyAsync(host, pageable as _, 32, held);
    }
}
