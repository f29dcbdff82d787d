//! Modules, libraries, launches and faults.

use super::*;

fn images() -> Vec<(&'static str, CString)> {
    let edited = |from, to| c_text(&KERNELS.replace(from, to));
    vec![
        ("empty", c_text("")),
        ("prose", c_text("this is not a program")),
        ("bad syntax", edited("ret;", "ret ) ;")),
        ("unknown instruction", edited("trap;", "frobnicate;")),
        ("byte-order mark", edited(".version", "\u{feff}.version")),
        ("accent", edited("stride in bytes", "\u{e9}")),
        ("CRLF", edited("\n", "\r\n")),
        ("newer PTX", edited(".version 7.8", ".version 9.4")),
        ("newer target", edited("7.8\n.target sm_75", "8.8\n.target sm_100")),
    ]
}

pub fn modules() {
    enter(0);
    for (name, image) in images() {
        ask! { name => cuModuleLoadData(ignored(), image.as_ptr().cast()); }
    }
    let module = module();
    let add_one = function(module, c"add_one");
    note("the same handle again", add_one == function(module, c"add_one"));
    ask! {
        "null" => cuModuleLoadData(ignored(), null_mut());
        "no such file" => cuModuleLoad(ignored(), c"no such file".as_ptr());
        "null" => cuModuleUnload(null_mut());
        "absent" => cuModuleGetFunction(ignored(), module, c"absent".as_ptr());
        "null name" => cuModuleGetFunction(ignored(), module, null_mut());
        "null module" => cuModuleGetFunction(ignored(), null_mut(), c"count".as_ptr());
        "absent" => cuModuleGetGlobal(ignored(), ignored(), module, c"absent".as_ptr());
        "no outputs" => cuModuleGetGlobal(null_mut(), null_mut(), module, c"counter".as_ptr());
        "managed" => cuModuleGetGlobal(ignored(), null_mut(), module, c"shared_with_host".as_ptr());
        "past the last" => cuFuncGetParamInfo(add_one, 3, ignored(), ignored());
        "no size" => cuFuncGetParamInfo(add_one, 2, ignored(), null_mut());
        "unknown" => cuFuncGetAttribute(ignored(), 99, add_one);
        "null" => cuFuncGetAttribute(ignored(), 0, null_mut());
        "read-only" => cuFuncSetAttribute(add_one, 0, 64);
        "too much shared memory" => cuFuncSetAttribute(add_one, 8, 232_449);
        "bad carve-out" => cuFuncSetAttribute(add_one, 9, 101);
    }
    for attribute in [0, 1, 3, 5, 6, 8, 9, 10, 11, 14] {
        let value: i32 = ok!(cuFuncGetAttribute(_, attribute, function(module, c"narrow")));
        note(format_args!("function attribute {attribute}"), value);
    }
}

pub fn libraries() {
    ok!(cuInit(0));
    let (_, library) = load_library(&c_text(KERNELS));
    let kernel = ok!(cuLibraryGetKernel(_, library, c"nothing".as_ptr()));
    ask! {
        "no context" => cuKernelGetFunction(ignored(), kernel);
        "no context" => cuLibraryGetGlobal(ignored(), ignored(), library, c"counter".as_ptr());
        "no context" => cuLibraryGetKernelCount(ignored(), library);
    }
    enter(0);
    for (name, image) in images() {
        let (status, library) = load_library(&image);
        note(format_args!("cuLibraryLoadData: {name}"), status);
        ask! {
            name => cuLibraryGetKernel(ignored(), library, c"count".as_ptr());
            name => cuLibraryGetModule(ignored(), library);
        }
    }
    note("launching a kernel handle", launch(kernel.cast(), 1, null_mut(), &[]));
    ask! {
        "absent" => cuLibraryGetKernel(ignored(), library, c"absent".as_ptr());
        "null" => cuLibraryGetKernel(ignored(), null_mut(), c"count".as_ptr());
        "absent" => cuLibraryGetGlobal(ignored(), ignored(), library, c"absent".as_ptr());
        "constant" => cuLibraryGetGlobal(ignored(), ignored(), library, c"constant".as_ptr());
        "managed" => cuLibraryGetGlobal(ignored(), ignored(), library, c"shared_with_host".as_ptr());
        "not managed" => cuLibraryGetManaged(ignored(), ignored(), library, c"counter".as_ptr());
        "a library's" => cuModuleUnload(ok!(cuLibraryGetModule(_, library)));
        "a kernel handle" => cuFuncGetAttribute(ignored(), 0, kernel.cast());
        "null" => cuLibraryUnload(null_mut());
    }
}

pub fn launches() {
    enter(0);
    let (stream, module, total, none) = (stream(), module(), allocate(4), null_mut());
    let [nothing, narrow, exact, count] =
        [c"nothing", c"narrow", c"exact", c"count"].map(|name| function(module, name));
    let arguments = [total, 0];
    let mut list = [arguments.as_ptr() as *mut c_void];
    let packed = |size: usize| {
        let size = Box::into_raw(Box::new(size)) as usize;
        vec![1, arguments.as_ptr() as usize, 2, size, 0].leak().as_mut_ptr().cast()
    };
    let clustered = |blocks, cluster| {
        let attribute = Box::leak(Box::new(CUlaunchAttribute { id: 4, ..Default::default() }));
        attribute.value.clusterDim =
            CUlaunchAttributeValue_union__bindgen_ty_1 { x: cluster, y: 1, z: 1 };
        CUlaunchConfig {
            gridDimX: blocks,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            hStream: stream,
            attrs: attribute,
            numAttrs: 1,
        }
    };
    ask! {
        "null function" => cuLaunchKernel(null_mut(), 1, 1, 1, 1, 1, 1, 0, stream, none, none);
        "no blocks" => cuLaunchKernel(nothing, 0, 1, 1, 1, 1, 1, 0, stream, none, none);
        "no threads" => cuLaunchKernel(nothing, 1, 1, 1, 0, 1, 1, 0, stream, none, none);
        "tall grid" => cuLaunchKernel(nothing, 1, 65536, 1, 1, 1, 1, 0, stream, none, none);
        "wide block" => cuLaunchKernel(nothing, 1, 1, 1, 1025, 1, 1, 0, stream, none, none);
        "deep block" => cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 65, 0, stream, none, none);
        "large block" => cuLaunchKernel(nothing, 1, 1, 1, 64, 32, 1, 0, stream, none, none);
        "past maxntid" => cuLaunchKernel(narrow, 1, 1, 1, 65, 1, 1, 0, stream, none, none);
        "not reqntid" => cuLaunchKernel(exact, 1, 1, 1, 64, 1, 1, 0, stream, none, none);
        "48 KiB shared" => cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 49152, stream, none, none);
        "more shared" => cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 49153, stream, none, none);
        "no arguments" => cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, stream, none, none);
        "both forms" => cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, stream, list.as_mut_ptr(), packed(8));
        "packed" => cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, stream, none, packed(8));
        "packed, too long" => cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, stream, none, packed(16));
        "packed, none wanted" => cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, stream, none, packed(0));
        "too many blocks" => cuLaunchCooperativeKernel(nothing, 1 << 20, 1, 1, 32, 1, 1, 0, stream, none);
        "clusters" => cuLaunchKernelEx(&clustered(4, 2), nothing, none, none);
        "a broken cluster" => cuLaunchKernelEx(&clustered(3, 2), nothing, none, none);
        "a large cluster" => cuLaunchKernelEx(&clustered(16, 16), nothing, none, none);
        "afterwards" => cuStreamSynchronize(stream);
    }
    begin_capture(stream);
    ask! { "packed, too short" => cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, stream, none, packed(4)); }
}

pub fn occupancy() {
    enter(0);
    let nothing = function(module(), c"nothing");
    for (threads, shared) in
        [(0, 0), (1, 0), (100, 0), (1024, 0), (1025, 0), (32, 20_000), (32, 49_152), (32, 49_153)]
    {
        let mut blocks = 0;
        let status = status!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &mut blocks,
            nothing,
            threads,
            shared
        ));
        note(format_args!("{threads} threads, {shared} bytes"), (status, blocks));
    }
    for blocks in [1, 8, 32] {
        let mut bytes = 0;
        let status =
            status!(cuOccupancyAvailableDynamicSMemPerBlock(&mut bytes, nothing, blocks, 32));
        note(format_args!("spare shared memory with {blocks} blocks"), status);
    }
    for limit in [0, 100, 768] {
        let mut threads = 0;
        ok!(cuOccupancyMaxPotentialBlockSize(ignored(), &mut threads, nothing, None, 0, limit));
        note(format_args!("best block up to {limit}"), threads);
    }
}

pub fn trap() {
    static CALLED_BACK: std::sync::OnceLock<CUresult> = std::sync::OnceLock::new();
    extern "C" fn host_function(_: *mut c_void) {
        note("a host function ran", true);
    }
    extern "C" fn callback(_: CUstream, status: CUresult, _: *mut c_void) {
        CALLED_BACK.get_or_init(|| status);
    }
    let context = enter(0);
    let (stream, idle, memory, module, flag) =
        (stream(), stream(), allocate(4), module(), pinned(4));
    let (fail, earlier) = (function(module, c"fail"), record(idle));
    ok!(cuStreamWaitValue32(stream, flag, 1, 0));
    note("launch", launch(fail, 1, stream, &[]));
    ok!(cuLaunchHostFunc(stream, Some(host_function), null_mut()));
    ok!(cuStreamAddCallback(stream, Some(callback), null_mut(), 0));
    word(flag).store(1, std::sync::atomic::Ordering::SeqCst);
    let status = status!(cuStreamSynchronize(stream));
    note("a callback's status", CALLED_BACK.wait());
    note("the wait", status);
    note("another launch", launch(fail, 1, idle, &[]));
    ask! {
        "lost" => cuStreamQuery(idle);
        "lost" => cuEventQuery(earlier);
        "lost" => cuCtxSynchronize();
        "lost" => cuCtxGetCurrent(ignored());
        "lost" => cuCtxSetCurrent(context);
        "lost" => cuCtxGetDevice(ignored());
        "lost" => cuCtxGetLimit(ignored(), 0);
        "lost" => cuDeviceGetAttribute(ignored(), 1, 0);
        "lost" => cuMemGetInfo(ignored(), ignored());
        "lost" => cuMemAlloc(ignored(), 4);
        "lost" => cuStreamCreate(ignored(), 0);
        "lost" => cuEventCreate(ignored(), 0);
        "lost" => cuModuleGetFunction(ignored(), module, c"fail".as_ptr());
        "lost" => cuMemFree(memory);
        "lost" => cuMemFreeHost(flag as _);
        "lost" => cuEventDestroy(earlier);
        "lost" => cuStreamDestroy(idle);
        "lost" => cuModuleUnload(module);
        "lost" => cuDevicePrimaryCtxRelease(0);
    }
}

fn fault(target: impl Fn() -> CUdeviceptr) {
    enter(0);
    note("launch", launch(function(module(), c"count"), 1, null_mut(), &[target()]));
    ask! { "afterwards" => cuCtxSynchronize(); }
}

pub fn bad_address() {
    fault(|| 64);
}

pub fn misalignment() {
    fault(|| allocate(64) + 2);
}
