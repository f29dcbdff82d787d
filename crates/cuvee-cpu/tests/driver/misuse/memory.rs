//! Allocations, copies, pools and virtual memory.

use super::*;

pub fn allocations() {
    enter(0);
    let (stream, memory, host) = (stream(), allocate(256), pinned(256));
    let managed = ok!(cuMemAllocManaged(_, 4096, 1));
    let pageable: *mut c_void = vec![0_u8; 1 << 16].leak().as_mut_ptr().cast();
    ask! {
        "nothing" => cuMemAlloc(ignored(), 0);
        "too much" => cuMemAlloc(ignored(), 1 << 45);
        "the most" => cuMemAlloc(ignored(), usize::MAX);
        "null output" => cuMemAlloc(null_mut(), 4);
        "nothing" => cuMemHostAlloc(ignored(), 0, 0);
        "bad flags" => cuMemHostAlloc(ignored(), 4, 64);
        "nothing" => cuMemAllocManaged(ignored(), 0, 1);
        "no flags" => cuMemAllocManaged(ignored(), 4, 0);
        "bad element" => cuMemAllocPitch(ignored(), ignored(), 10, 10, 3);
        "null" => cuMemFree(0);
        "inside" => cuMemFree(memory + 8);
        "pinned" => cuMemFree(host);
        "pageable" => cuMemFree(pageable as _);
        "null" => cuMemFreeHost(null_mut());
        "device" => cuMemFreeHost(memory as _);
        "pageable" => cuMemFreeHost(pageable);
        "pageable" => cuMemHostGetDevicePointer(ignored(), pageable, 0);
        "flags" => cuMemHostGetDevicePointer(ignored(), host as _, 1);
        "pageable" => cuMemGetAddressRange(ignored(), ignored(), pageable as _);
        "pinned" => cuMemGetAddressRange(ignored(), ignored(), host);
        "nothing" => cuMemHostRegister(pageable, 0, 0);
        "null" => cuMemHostRegister(null_mut(), 64, 0);
        "bad flags" => cuMemHostRegister(pageable, 64, 64);
        "pinned" => cuMemHostRegister(host as _, 64, 0);
        "never registered" => cuMemHostUnregister(pageable);
        "pinned" => cuMemHostUnregister(host as _);
        "first" => cuMemHostRegister(pageable, 64, 0);
        "again" => cuMemHostRegister(pageable, 64, 0);
        "overlapping" => cuMemHostRegister(pageable.wrapping_byte_add(32), 64, 0);
        "next to it" => cuMemHostRegister(pageable.wrapping_byte_add(64), 64, 0);
        "registered" => cuMemFreeHost(pageable);
        "inside" => cuMemHostUnregister(pageable.wrapping_byte_add(8));
        "device" => cuMemPrefetchAsync(memory, 64, 0, stream);
        "nothing" => cuMemPrefetchAsync(managed, 0, 0, stream);
        "to the host" => cuMemPrefetchAsync(managed, 64, -1, stream);
        "bad device" => cuMemPrefetchAsync(managed, 64, 99, stream);
        "past the end" => cuMemPrefetchAsync(managed, 1 << 30, 0, stream);
        "device" => cuMemAdvise(memory, 64, 1, 0);
        "bad advice" => cuMemAdvise(managed, 64, 99, 0);
        "device" => cuStreamAttachMemAsync(stream, memory, 0, 1);
        "first" => cuMemFree(memory);
        "twice" => cuMemFree(memory);
    }
}

pub fn pointers() {
    enter(0);
    let pageable = [0_u8; 8];
    let managed = ok!(cuMemAllocManaged(_, 100, 1));
    let pointers = [allocate(100), pinned(100), managed, pageable.as_ptr() as u64];
    for (kind, pointer) in ["device", "pinned", "managed", "pageable"].into_iter().zip(pointers) {
        for attribute in [1, 2, 3, 4, 8, 9, 11, 12] {
            let mut value = 0_u64;
            let status =
                status!(cuPointerGetAttribute((&raw mut value).cast(), attribute, pointer));
            let value = if value == pointer { "itself".into() } else { value.min(999).to_string() };
            note(format_args!("attribute {attribute} of {kind} memory"), (status, value));
        }
    }
}

pub fn copies() {
    enter(0);
    let (stream, memory, other, host) = (stream(), allocate(256), allocate(256), pinned(256));
    let pageable: *mut c_void = vec![0_u8; 1024].leak().as_mut_ptr().cast();
    let rows = |width, height, pitch| CUDA_MEMCPY2D {
        srcMemoryType: 2,
        srcDevice: memory,
        srcPitch: pitch,
        dstMemoryType: 2,
        dstDevice: other,
        dstPitch: pitch,
        WidthInBytes: width,
        Height: height,
        ..Default::default()
    };
    ask! {
        "nothing, null" => cuMemcpyAsync(0, 0, 0, stream);
        "nothing, null" => cuMemcpyHtoDAsync(0, null_mut(), 0, stream);
        "null source" => cuMemcpyHtoDAsync(memory, null_mut(), 4, stream);
        "null target" => cuMemcpyHtoDAsync(0, pageable, 4, stream);
        "null target" => cuMemcpyDtoHAsync(null_mut(), memory, 4, stream);
        "past the end" => cuMemcpyHtoDAsync(memory, pageable, 257, stream);
        "past the end" => cuMemcpyDtoHAsync(pageable, memory + 200, 57, stream);
        "past the end" => cuMemcpyDtoDAsync(other, memory + 1, 256, stream);
        "past the end of pinned" => cuMemcpyDtoHAsync((host + 8) as _, memory, 256, stream);
        "to pinned" => cuMemcpyHtoDAsync(host, pageable, 4, stream);
        "to pinned" => cuMemcpyDtoDAsync(host, memory, 4, stream);
        "overlapping" => cuMemcpyDtoDAsync(memory, memory + 4, 64, stream);
        "pageable to pageable" => cuMemcpyAsync(pageable as _, pageable as u64 + 64, 4, stream);
        "nothing, null" => cuMemsetD8Async(0, 0, 0, stream);
        "past the end" => cuMemsetD8Async(memory, 0, 257, stream);
        "pageable" => cuMemsetD8Async(pageable as _, 0, 4, stream);
        "pinned" => cuMemsetD8Async(host, 0, 4, stream);
        "misaligned" => cuMemsetD16Async(memory + 1, 0, 4, stream);
        "misaligned" => cuMemsetD32Async(memory + 2, 0, 4, stream);
        "good" => cuMemcpy2DAsync(&rows(8, 4, 64), stream);
        "no rows" => cuMemcpy2DAsync(&rows(8, 0, 64), stream);
        "wider than the pitch" => cuMemcpy2DAsync(&rows(16, 4, 8), stream);
        "one row, no pitch" => cuMemcpy2DAsync(&rows(16, 1, 0), stream);
        "past the end" => cuMemcpy2DAsync(&rows(8, 5, 64), stream);
        "a short last row" => cuMemcpy2DAsync(&rows(16, 3, 120), stream);
        "offset past the pitch" => cuMemcpy2DAsync(&CUDA_MEMCPY2D { srcXInBytes: 60, ..rows(8, 2, 64) }, stream);
        "no memory type" => cuMemcpy2DAsync(&CUDA_MEMCPY2D { srcMemoryType: 0, ..rows(8, 2, 64) }, stream);
        "afterwards" => cuStreamSynchronize(stream);
    }
}

pub fn pools() {
    enter(0);
    let stream = stream();
    let pool: CUmemoryPool = ok!(cuMemPoolCreate(_, &pool_properties(0)));
    let usage = |when: &str| {
        let read = |attribute| {
            let mut value = 0_u64;
            ok!(cuMemPoolGetAttribute(pool, attribute, (&raw mut value).cast()));
            value
        };
        note(format_args!("attributes {when}"), [1, 2, 3, 4, 5, 6, 7, 8].map(read));
    };
    usage("at first");
    let memory = ok!(cuMemAllocFromPoolAsync(_, 1000, pool, stream));
    usage("with 1000 bytes");
    ok!(cuMemFreeAsync(memory, stream));
    ok!(cuStreamSynchronize(stream));
    usage("after freeing");
    let mut one = 1_u64;
    let bounded = CUmemPoolProps { maxSize: 32 << 20, ..pool_properties(0) };
    let bounded = ok!(cuMemPoolCreate(_, &bounded));
    ask! {
        "nothing" => cuMemAllocAsync(ignored(), 0, stream);
        "too much" => cuMemAllocAsync(ignored(), 1 << 45, stream);
        "past its size" => cuMemAllocFromPoolAsync(ignored(), 65 << 20, bounded, stream);
        "null pool" => cuMemAllocFromPoolAsync(ignored(), 4, null_mut(), stream);
        "null" => cuMemFreeAsync(0, stream);
        "twice" => cuMemFreeAsync(memory, stream);
        "from cuMemAlloc" => cuMemFreeAsync(allocate(4), stream);
        "pinned" => cuMemFreeAsync(pinned(4), stream);
        "no type" => cuMemPoolCreate(ignored(), &Default::default());
        "bad device" => cuMemPoolCreate(ignored(), &pool_properties(99));
        "current use" => cuMemPoolSetAttribute(pool, 7, (&raw mut one).cast());
        "a peak of one" => cuMemPoolSetAttribute(pool, 8, (&raw mut one).cast());
        "unknown" => cuMemPoolGetAttribute(pool, 99, (&raw mut one).cast());
        "default" => cuMemPoolDestroy(ok!(cuDeviceGetDefaultMemPool(_, 0)));
    }
    let survivor = ok!(cuMemAllocFromPoolAsync(_, 64, pool, stream));
    ask! {
        "in use" => cuMemPoolDestroy(pool);
        "after its pool" => cuMemsetD8Async(survivor, 0, 64, stream);
        "after its pool" => cuMemFreeAsync(survivor, stream);
    }
}

pub fn virtual_memory() {
    enter(0);
    let properties = physical_properties(0);
    let page: usize = ok!(cuMemGetAllocationGranularity(_, &properties, 0));
    note("granularity", page);
    let range = ok!(cuMemAddressReserve(_, 4 * page, 0, 0, 0));
    let handle = ok!(cuMemCreate(_, 2 * page, &properties, 0));
    let step = page as u64;
    ask! {
        "odd size" => cuMemAddressReserve(ignored(), 100, 0, 0, 0);
        "odd alignment" => cuMemAddressReserve(ignored(), page, 3, 0, 0);
        "odd size" => cuMemCreate(ignored(), 4096, &properties, 0);
        "too much" => cuMemCreate(ignored(), 1 << 45, &properties, 0);
        "past the memory" => cuMemMap(range, 3 * page, 0, handle, 0);
        "part of the memory" => cuMemMap(range, page, 0, handle, 0);
        "unmapped" => cuMemSetAccess(range, 2 * page, &read_write(0), 1);
        "unmapped" => cuMemUnmap(range, 2 * page);
        "good" => cuMemMap(range, 2 * page, 0, handle, 0);
        "again" => cuMemMap(range, 2 * page, 0, handle, 0);
        "a second view" => cuMemMap(range + 2 * step, 2 * page, 0, handle, 0);
        "without access" => cuMemsetD8(range, 0, 4);
        "two mappings" => cuMemSetAccess(range, 4 * page, &read_write(0), 1);
        "across mappings" => cuMemsetD8(range + 2 * step - 4, 0, 8);
        "afterwards" => cuCtxSynchronize();
        "mapped" => cuMemFree(range);
        "still mapped" => cuMemAddressFree(range, 4 * page);
        "still mapped" => cuMemRelease(handle);
        "half a mapping" => cuMemUnmap(range, page);
        "two mappings" => cuMemUnmap(range, 4 * page);
        "wrong size" => cuMemAddressFree(range, page);
        "good" => cuMemAddressFree(range, 4 * page);
    }
}

pub fn sharing() {
    enter(0);
    let handle = ok!(cuIpcGetMemHandle(_, allocate(64)));
    let event = ok!(cuIpcGetEventHandle(_, ok!(cuEventCreate(_, 6))));
    ask! {
        "pinned" => cuIpcGetMemHandle(ignored(), pinned(64));
        "from a pool" => cuIpcGetMemHandle(ignored(), ok!(cuMemAllocAsync(_, 64, null_mut())));
        "its own" => cuIpcOpenMemHandle(ignored(), handle, 1);
        "zeroes" => cuIpcOpenMemHandle(ignored(), Default::default(), 1);
        "not imported" => cuIpcCloseMemHandle(allocate(64));
        "not for sharing" => cuIpcGetEventHandle(ignored(), ok!(cuEventCreate(_, 2)));
        "its own" => cuIpcOpenEventHandle(ignored(), event);
    }
}

pub fn boxes() {
    enter(0);
    let plain = CUDA_MEMCPY3D {
        srcMemoryType: CUmemorytype_enum_CU_MEMORYTYPE_DEVICE,
        srcDevice: allocate(64),
        srcPitch: 4,
        srcHeight: 4,
        dstMemoryType: CUmemorytype_enum_CU_MEMORYTYPE_DEVICE,
        dstDevice: allocate(64),
        dstPitch: 4,
        dstHeight: 4,
        WidthInBytes: 4,
        Height: 4,
        Depth: 4,
        ..Default::default()
    };
    ask! {
        "plain" => cuMemcpy3D(&plain);
        "null" => cuMemcpy3D(null_mut());
        "no slices" => cuMemcpy3D(&CUDA_MEMCPY3D { Depth: 0, ..plain });
        "too deep" => cuMemcpy3D(&CUDA_MEMCPY3D { srcZ: 1, ..plain });
        "wider than its pitch" => cuMemcpy3D(&CUDA_MEMCPY3D { srcPitch: 2, ..plain });
        "higher than its slice" => cuMemcpy3D(&CUDA_MEMCPY3D { srcHeight: 2, ..plain });
        "one slice, of no height" => cuMemcpy3D(&CUDA_MEMCPY3D { srcHeight: 0, Depth: 1, ..plain });
        "no type" => cuMemcpy3D(&CUDA_MEMCPY3D { srcMemoryType: 0, ..plain });
    }
}

pub fn pointer_lists() {
    enter(0);
    let managed = ok!(cuMemAllocManaged(_, 64, 1));
    let pageable = ignored::<u64>() as u64;
    for (name, address) in [
        ("device", allocate(64)),
        ("pinned", pinned(64)),
        ("managed", managed),
        ("pageable", pageable),
    ] {
        for mut attribute in [2, 3, 4, 6, 8, 9, 10, 11, 12, 13, 16, 17, 99] {
            // The bytes that stay tell how wide the value is.
            let mut value = 0xaaaa_aaaa_aaaa_aaaa_u64;
            let mut output = (&raw mut value).cast();
            let status = status!(cuPointerGetAttributes(1, &mut attribute, &mut output, address));
            let value = if value == address { "itself".into() } else { format!("{value:x}") };
            note(format_args!("attribute {attribute} of {name} memory"), (status, value));
        }
    }
    ask! { "none" => cuPointerGetAttributes(0, null_mut(), null_mut(), managed); }
}
