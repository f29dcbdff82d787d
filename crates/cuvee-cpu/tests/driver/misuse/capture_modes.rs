//! Which calls each mode of capture forbids.

use super::*;

fn empty_graph() -> CUgraph {
    let stream = stream();
    begin_capture(stream);
    end_capture(stream)
}

pub fn calls_during_capture() {
    let library = || load_library(&c_text(KERNELS)).1 as u64;
    let runnable = || instantiate(empty_graph()) as u64;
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
        ("cuStreamGetPriority", || 0, &|_| status!(cuStreamGetPriority(capturing as _, ignored()))),
        ("cuStreamWaitEvent elsewhere", || 0, &|_| {
            status!(cuStreamWaitEvent(idle as _, event as _, 0))
        }),
        ("cuEventDestroy", || record(null_mut()) as u64, &|event| {
            status!(cuEventDestroy(event as _))
        }),
        ("cuEventElapsedTime", || 0, &|_| {
            status!(cuEventElapsedTime(ignored(), event as _, event as _))
        }),
        ("cuLibraryGetModule", library, &|library| {
            status!(cuLibraryGetModule(ignored(), library as _))
        }),
        ("cuLibraryUnload", library, &|library| status!(cuLibraryUnload(library as _))),
        ("cuGraphInstantiateWithFlags", || empty_graph() as u64, &|graph| {
            status!(cuGraphInstantiateWithFlags(ignored(), graph as _, 0))
        }),
        ("cuGraphLaunch elsewhere", runnable, &|graph| {
            status!(cuGraphLaunch(graph as _, idle as _))
        }),
        ("cuGraphExecDestroy", runnable, &|graph| status!(cuGraphExecDestroy(graph as _))),
        ("cuMemPrefetchAsync", || ok!(cuMemAllocManaged(_, 4, 1)), &|memory| {
            status!(cuMemPrefetchAsync(memory, 4, 0, capturing as _))
        }),
        ("cuStreamAddCallback", || 0, &|_| {
            extern "C" fn nothing(_: CUstream, _: CUresult, _: *mut c_void) {}
            status!(cuStreamAddCallback(capturing as _, Some(nothing), null_mut(), 0))
        }),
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
