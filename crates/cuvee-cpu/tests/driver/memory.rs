use crate::*;

fn free_bytes() -> usize {
    ok!(cuMemGetInfo(_, null_mut()))
}

#[test]
fn a_small_device_runs_out_and_recovers() {
    let (device, _) = private_device(DeviceConfig { memory: 1 << 20, ..Default::default() });
    let (stream, mut keep_all) = (stream(), u64::MAX);
    let pool = ok!(cuDeviceGetDefaultMemPool(_, device));
    ok!(cuMemPoolSetAttribute(pool, 4, (&raw mut keep_all).cast()));
    let pooled = ok!(cuMemAllocAsync(_, 600 << 10, stream));
    assert_eq!(status!(cuMemAlloc(ignored(), 600 << 10)), cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY);
    ok!(cuMemFreeAsync(pooled, stream));
    ok!(cuStreamSynchronize(stream));
    assert_eq!(free_bytes(), 424 << 10, "the pool keeps its memory");
    ok!(cuMemFree(allocate(1 << 20)));
    assert_eq!(free_bytes(), 1 << 20);
}

#[test]
fn the_last_release_frees_everything_and_clears_the_error() {
    let (device, _) = private_device(DeviceConfig::default());
    let (before, stream) = (free_bytes(), stream());
    allocate(1 << 20);
    assert_eq!(launch(function(module(), c"fail"), 1, stream, &[]), 0);
    assert_ne!(status!(cuCtxSynchronize()), 0);
    ok!(cuDevicePrimaryCtxRelease(device));
    enter(device as usize);
    assert_eq!(free_bytes(), before);
    assert_eq!(status!(cuStreamQuery(stream)), cudaError_enum_CUDA_ERROR_INVALID_HANDLE);
}

#[test]
fn pitched_copies_and_fills_touch_only_their_rectangles() {
    let (stream, _) = set_up();
    let (memory, source) = (allocate(36), [1_u32, 2, 3, 4, 5, 6]);
    fill(memory, 0, 9, stream);
    let request = CUDA_MEMCPY2D {
        srcMemoryType: CUmemorytype_enum_CU_MEMORYTYPE_HOST,
        srcHost: source.as_ptr().cast(),
        srcPitch: 12,
        dstMemoryType: CUmemorytype_enum_CU_MEMORYTYPE_DEVICE,
        dstDevice: memory,
        dstXInBytes: 4,
        dstY: 1,
        dstPitch: 12,
        WidthInBytes: 8,
        Height: 2,
        ..Default::default()
    };
    ok!(cuMemcpy2DAsync(&request, stream));
    assert_eq!(download(memory, stream), [0, 0, 0, 0, 1, 2, 0, 4, 5]);
    ok!(cuMemsetD2D32Async(memory, 12, 9, 2, 2, stream));
    assert_eq!(download(memory, stream), [9, 9, 0, 9, 9, 2, 0, 4, 5]);
}

#[test]
fn kernels_reach_registered_memory_until_it_is_unregistered() {
    let (stream, add_one) = set_up();
    let mut words = [1_u32, 2];
    let address = words.as_mut_ptr() as u64;
    ok!(cuMemHostRegister(address as _, 8, 0));
    assert_eq!(launch(add_one, 2, stream, &[address, address, 4]), 0);
    ok!(cuMemHostUnregister(address as _));
    assert_eq!(launch(add_one, 2, stream, &[address, address, 4]), 0);
    assert_eq!(status!(cuStreamSynchronize(stream)), cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_eq!(words, [2, 3]);
}

#[test]
fn a_library_has_globals_for_each_context_and_one_managed_variable() {
    set_up();
    let (_, library) = load_library(&c_text(KERNELS));
    let [first, second] = [(); 2].map(|()| {
        let (stream, _) = set_up();
        let global = ok!(cuLibraryGetGlobal(_, null_mut(), library, c"counter".as_ptr()));
        let managed =
            ok!(cuLibraryGetManaged(_, null_mut(), library, c"shared_with_host".as_ptr()));
        assert_eq!((download(global, stream), word(managed).load(SeqCst)), ([7], 11));
        (global, managed)
    });
    assert!(first.0 != second.0 && first.1 == second.1);
    ok!(cuLibraryUnload(library));
    assert_eq!(status!(cuMemsetD8(second.1, 0, 4)), cudaError_enum_CUDA_ERROR_INVALID_VALUE);
}

#[test]
fn bad_ptx_fills_the_error_log_and_machine_code_says_why_it_cannot_run() {
    set_up();
    let (text, mut log) = (c_text(&KERNELS.replace("trap;", "trap ) ;")), [0xff_u8; 200]);
    let mut options = [
        CUjit_option_enum_CU_JIT_ERROR_LOG_BUFFER,
        CUjit_option_enum_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    ];
    let mut values = [log.as_mut_ptr().cast(), log.len() as *mut c_void];
    let (image, options) = (text.as_ptr().cast(), options.as_mut_ptr());
    let status = status!(cuModuleLoadDataEx(ignored(), image, 2, options, values.as_mut_ptr()));
    let log = std::ffi::CStr::from_bytes_until_nul(&log).unwrap().to_str().unwrap();
    assert_reported(status, cudaError_enum_CUDA_ERROR_INVALID_PTX, &[log, "11"]);
    assert!(log.len() == values[1] as usize && !log.is_empty());

    let load = |image: &[u8]| status!(cuModuleLoadData(ignored(), image.as_ptr().cast()));
    assert_eq!(load(include_bytes!("../../../../fixtures/kernels.fatbin")), 0);
    let status = load(include_bytes!("../../../../fixtures/kernels.cubin"));
    assert_reported(status, cudaError_enum_CUDA_ERROR_NO_BINARY_FOR_GPU, &["machine code"]);
}

#[test]
#[cfg(target_os = "linux")]
fn two_mappings_of_one_physical_allocation_are_adjacent_views_of_it() {
    let (device, _) = private_device(DeviceConfig::default());
    let (stream, add_one, before, page) =
        (stream(), function(module(), c"add_one"), free_bytes(), 2 << 20);
    let range = ok!(cuMemAddressReserve(_, 2 * page, 0, 0, 0));
    let (handle, seam) =
        (ok!(cuMemCreate(_, page, &physical_properties(device), 0)), range + page as u64);
    for start in [range, seam] {
        ok!(cuMemMap(start, page, 0, handle, 0));
    }
    ok!(cuMemRelease(handle));
    ok!(cuMemSetAccess(range, 2 * page, &read_write(device), 1));
    fill(seam - 4, 5, 2, stream);
    assert_eq!(launch(add_one, 2, stream, &[seam - 4, seam - 4, 4]), 0);
    assert_eq!((download(range, stream), free_bytes()), ([6], before - page));
    ok!(cuMemUnmap(range, 2 * page));
    assert_eq!(free_bytes(), before);
    assert_eq!(launch(add_one, 1, stream, &[range, range, 4]), 0);
    assert_eq!(status!(cuStreamSynchronize(stream)), cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS);
}
