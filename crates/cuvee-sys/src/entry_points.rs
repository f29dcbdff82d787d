//! The one list of driver entry points.

/// Calls a macro with every driver entry point that cuvee knows.
///
/// Each entry reads `name = exported_symbol @ version (parameters);` and returns a
/// [`CUresult`](crate::CUresult). The version is the one that introduced this signature: it is
/// what `cuGetProcAddress` is asked for. Where two signatures of a call are listed, the later one's
/// name ends in `_vN`. The callback needs this crate's items and `core::ffi`'s in scope.
///
/// ```
/// macro_rules! names {
///     ($($name:ident = $symbol:ident @ $version:literal ($($arg:ident: $ty:ty),*);)*) => {
///         [$(stringify!($name)),*]
///     };
/// }
/// assert!(cuvee_sys::with_entry_points!(names).contains(&"cuLaunchKernel"));
/// ```
#[macro_export]
macro_rules! with_entry_points {
    ($callback:ident) => {
        $callback! {
            // Start-up and errors
            cuInit = cuInit @ 2000 (flags: c_uint);
            cuDriverGetVersion = cuDriverGetVersion @ 2020 (driver_version: *mut c_int);
            cuGetErrorName = cuGetErrorName @ 6000 (error: CUresult, text: *mut *const c_char);
            cuGetErrorString = cuGetErrorString @ 6000 (error: CUresult, text: *mut *const c_char);
            cuGetExportTable = cuGetExportTable @ 3000 (table: *mut *const c_void, id: *const CUuuid);

            // Devices
            cuDeviceGet = cuDeviceGet @ 2000 (device: *mut CUdevice, ordinal: c_int);
            cuDeviceGetCount = cuDeviceGetCount @ 2000 (count: *mut c_int);
            cuDeviceGetName = cuDeviceGetName @ 2000 (name: *mut c_char, len: c_int, dev: CUdevice);
            cuDeviceGetUuid = cuDeviceGetUuid_v2 @ 11040 (uuid: *mut CUuuid, dev: CUdevice);
            cuDeviceTotalMem = cuDeviceTotalMem_v2 @ 3020 (bytes: *mut usize, dev: CUdevice);
            cuDeviceGetAttribute = cuDeviceGetAttribute @ 2000 (pi: *mut c_int, attrib: CUdevice_attribute, dev: CUdevice);
            cuDeviceCanAccessPeer = cuDeviceCanAccessPeer @ 4000 (can_access_peer: *mut c_int, dev: CUdevice, peer_dev: CUdevice);
            cuDevicePrimaryCtxRetain = cuDevicePrimaryCtxRetain @ 7000 (pctx: *mut CUcontext, dev: CUdevice);
            cuDevicePrimaryCtxRelease = cuDevicePrimaryCtxRelease_v2 @ 11000 (dev: CUdevice);
            cuDevicePrimaryCtxSetFlags = cuDevicePrimaryCtxSetFlags_v2 @ 11000 (dev: CUdevice, flags: c_uint);
            cuDevicePrimaryCtxGetState = cuDevicePrimaryCtxGetState @ 7000 (dev: CUdevice, flags: *mut c_uint, active: *mut c_int);
            cuDevicePrimaryCtxReset = cuDevicePrimaryCtxReset_v2 @ 11000 (dev: CUdevice);
            cuDeviceGetPCIBusId = cuDeviceGetPCIBusId @ 4010 (pci_bus_id: *mut c_char, len: c_int, dev: CUdevice);
            cuDeviceComputeCapability = cuDeviceComputeCapability @ 2000 (major: *mut c_int, minor: *mut c_int, dev: CUdevice);
            cuDeviceGetByPCIBusId = cuDeviceGetByPCIBusId @ 4010 (dev: *mut CUdevice, pci_bus_id: *const c_char);
            cuDeviceGetP2PAttribute = cuDeviceGetP2PAttribute @ 8000 (value: *mut c_int, attrib: CUdevice_P2PAttribute, src_device: CUdevice, dst_device: CUdevice);

            // Contexts
            cuCtxCreate = cuCtxCreate_v2 @ 3020 (pctx: *mut CUcontext, flags: c_uint, dev: CUdevice);
            cuCtxDestroy = cuCtxDestroy_v2 @ 4000 (ctx: CUcontext);
            cuCtxGetCurrent = cuCtxGetCurrent @ 4000 (pctx: *mut CUcontext);
            cuCtxSetCurrent = cuCtxSetCurrent @ 4000 (ctx: CUcontext);
            cuCtxPushCurrent = cuCtxPushCurrent_v2 @ 4000 (ctx: CUcontext);
            cuCtxPopCurrent = cuCtxPopCurrent_v2 @ 4000 (pctx: *mut CUcontext);
            cuCtxGetDevice = cuCtxGetDevice @ 2000 (device: *mut CUdevice);
            cuCtxGetFlags = cuCtxGetFlags @ 7000 (flags: *mut c_uint);
            cuCtxSynchronize = cuCtxSynchronize @ 2000 ();
            cuCtxGetLimit = cuCtxGetLimit @ 3010 (pvalue: *mut usize, limit: CUlimit);
            cuCtxSetLimit = cuCtxSetLimit @ 3010 (limit: CUlimit, value: usize);
            cuCtxGetStreamPriorityRange = cuCtxGetStreamPriorityRange @ 5050 (least_priority: *mut c_int, greatest_priority: *mut c_int);
            cuCtxEnablePeerAccess = cuCtxEnablePeerAccess @ 4000 (peer_context: CUcontext, flags: c_uint);
            cuCtxDisablePeerAccess = cuCtxDisablePeerAccess @ 4000 (peer_context: CUcontext);
            cuCtxCreate_v3 = cuCtxCreate_v3 @ 11040 (pctx: *mut CUcontext, params_array: *mut CUexecAffinityParam, num_params: c_int, flags: c_uint, dev: CUdevice);
            cuCtxCreate_v4 = cuCtxCreate_v4 @ 12050 (pctx: *mut CUcontext, ctx_create_params: *mut CUctxCreateParams, flags: c_uint, dev: CUdevice);
            cuCtxSetFlags = cuCtxSetFlags @ 12010 (flags: c_uint);
            cuCtxGetId = cuCtxGetId @ 12000 (ctx: CUcontext, ctx_id: *mut u64);
            cuCtxGetApiVersion = cuCtxGetApiVersion @ 3020 (ctx: CUcontext, version: *mut c_uint);
            cuCtxGetCacheConfig = cuCtxGetCacheConfig @ 3020 (pconfig: *mut CUfunc_cache);
            cuCtxSetCacheConfig = cuCtxSetCacheConfig @ 3020 (config: CUfunc_cache);
            cuCtxSynchronize_v2 = cuCtxSynchronize_v2 @ 13000 (ctx: CUcontext);
            cuCtxGetDevice_v2 = cuCtxGetDevice_v2 @ 13000 (device: *mut CUdevice, ctx: CUcontext);
            cuCtxAttach = cuCtxAttach @ 2000 (pctx: *mut CUcontext, flags: c_uint);
            cuCtxDetach = cuCtxDetach @ 2000 (ctx: CUcontext);
            cuCtxGetSharedMemConfig = cuCtxGetSharedMemConfig @ 4020 (config: *mut CUsharedconfig);
            cuCtxSetSharedMemConfig = cuCtxSetSharedMemConfig @ 4020 (config: CUsharedconfig);
            cuCtxResetPersistingL2Cache = cuCtxResetPersistingL2Cache @ 11000 ();
            cuProfilerStart = cuProfilerStart @ 4000 ();
            cuProfilerStop = cuProfilerStop @ 4000 ();

            // Green contexts
            cuDeviceGetDevResource = cuDeviceGetDevResource @ 12040 (device: CUdevice, resource: *mut CUdevResource, kind: CUdevResourceType);
            cuDevSmResourceSplitByCount = cuDevSmResourceSplitByCount @ 12040 (groups: *mut CUdevResource, group_count: *mut c_uint, input: *const CUdevResource, remaining: *mut CUdevResource, flags: c_uint, min_count: c_uint);
            cuDevResourceGenerateDesc = cuDevResourceGenerateDesc @ 12040 (desc: *mut CUdevResourceDesc, resources: *mut CUdevResource, count: c_uint);
            cuGreenCtxCreate = cuGreenCtxCreate @ 12040 (green_ctx: *mut CUgreenCtx, desc: CUdevResourceDesc, dev: CUdevice, flags: c_uint);
            cuGreenCtxDestroy = cuGreenCtxDestroy @ 12040 (green_ctx: CUgreenCtx);
            cuGreenCtxGetDevResource = cuGreenCtxGetDevResource @ 12040 (green_ctx: CUgreenCtx, resource: *mut CUdevResource, kind: CUdevResourceType);
            cuCtxFromGreenCtx = cuCtxFromGreenCtx @ 12040 (ctx: *mut CUcontext, green_ctx: CUgreenCtx);
            cuGreenCtxStreamCreate = cuGreenCtxStreamCreate @ 12050 (stream: *mut CUstream, green_ctx: CUgreenCtx, flags: c_uint, priority: c_int);

            // Streams
            cuStreamCreate = cuStreamCreate @ 2000 (stream: *mut CUstream, flags: c_uint);
            cuStreamCreateWithPriority = cuStreamCreateWithPriority @ 5050 (stream: *mut CUstream, flags: c_uint, priority: c_int);
            cuStreamDestroy = cuStreamDestroy_v2 @ 4000 (stream: CUstream);
            cuStreamGetPriority = cuStreamGetPriority @ 5050 (stream: CUstream, priority: *mut c_int);
            cuStreamGetFlags = cuStreamGetFlags @ 5050 (stream: CUstream, flags: *mut c_uint);
            cuStreamGetId = cuStreamGetId @ 12000 (stream: CUstream, stream_id: *mut u64);
            cuStreamGetCtx = cuStreamGetCtx @ 9020 (stream: CUstream, pctx: *mut CUcontext);
            cuStreamQuery = cuStreamQuery @ 2000 (stream: CUstream);
            cuStreamSynchronize = cuStreamSynchronize @ 2000 (stream: CUstream);
            cuStreamWaitEvent = cuStreamWaitEvent @ 3020 (stream: CUstream, event: CUevent, flags: c_uint);
            cuStreamWaitValue32 = cuStreamWaitValue32_v2 @ 11070 (stream: CUstream, addr: CUdeviceptr, value: u32, flags: c_uint);
            cuStreamWriteValue32 = cuStreamWriteValue32_v2 @ 11070 (stream: CUstream, addr: CUdeviceptr, value: u32, flags: c_uint);
            cuStreamAddCallback = cuStreamAddCallback @ 5000 (stream: CUstream, callback: CUstreamCallback, user_data: *mut c_void, flags: c_uint);
            cuLaunchHostFunc = cuLaunchHostFunc @ 10000 (stream: CUstream, function: CUhostFn, user_data: *mut c_void);
            cuStreamGetCtx_v2 = cuStreamGetCtx_v2 @ 12050 (stream: CUstream, pctx: *mut CUcontext, green_ctx: *mut CUgreenCtx);
            cuStreamGetGreenCtx = cuStreamGetGreenCtx @ 12040 (stream: CUstream, green_ctx: *mut CUgreenCtx);
            cuStreamGetDevice = cuStreamGetDevice @ 12080 (stream: CUstream, device: *mut CUdevice);
            cuStreamGetAttribute = cuStreamGetAttribute @ 11000 (stream: CUstream, attr: CUlaunchAttributeID, value: *mut CUlaunchAttributeValue);
            cuStreamSetAttribute = cuStreamSetAttribute @ 11000 (stream: CUstream, attr: CUlaunchAttributeID, value: *const CUlaunchAttributeValue);
            cuStreamCopyAttributes = cuStreamCopyAttributes @ 11000 (dst: CUstream, src: CUstream);

            // Events
            cuEventCreate = cuEventCreate @ 2000 (event: *mut CUevent, flags: c_uint);
            cuEventDestroy = cuEventDestroy_v2 @ 4000 (event: CUevent);
            cuEventRecord = cuEventRecord @ 2000 (event: CUevent, stream: CUstream);
            cuCtxRecordEvent = cuCtxRecordEvent @ 12050 (ctx: CUcontext, event: CUevent);
            cuEventQuery = cuEventQuery @ 2000 (event: CUevent);
            cuEventSynchronize = cuEventSynchronize @ 2000 (event: CUevent);
            cuEventElapsedTime = cuEventElapsedTime @ 2000 (milliseconds: *mut f32, start: CUevent, end: CUevent);
            cuEventElapsedTime_v2 = cuEventElapsedTime_v2 @ 12080 (milliseconds: *mut f32, start: CUevent, end: CUevent);
            cuEventRecordWithFlags = cuEventRecordWithFlags @ 11010 (event: CUevent, stream: CUstream, flags: c_uint);

            // Memory
            cuMemGetInfo = cuMemGetInfo_v2 @ 3020 (free: *mut usize, total: *mut usize);
            cuMemAlloc = cuMemAlloc_v2 @ 3020 (dptr: *mut CUdeviceptr, bytesize: usize);
            cuMemFree = cuMemFree_v2 @ 3020 (dptr: CUdeviceptr);
            cuMemGetAddressRange = cuMemGetAddressRange_v2 @ 3020 (pbase: *mut CUdeviceptr, psize: *mut usize, dptr: CUdeviceptr);
            cuMemHostAlloc = cuMemHostAlloc @ 2020 (pp: *mut *mut c_void, bytesize: usize, flags: c_uint);
            cuMemFreeHost = cuMemFreeHost @ 2000 (p: *mut c_void);
            cuMemHostGetDevicePointer = cuMemHostGetDevicePointer_v2 @ 3020 (pdptr: *mut CUdeviceptr, p: *mut c_void, flags: c_uint);
            cuMemHostRegister = cuMemHostRegister_v2 @ 6050 (p: *mut c_void, bytesize: usize, flags: c_uint);
            cuMemHostUnregister = cuMemHostUnregister @ 4000 (p: *mut c_void);
            cuMemAllocManaged = cuMemAllocManaged @ 6000 (dptr: *mut CUdeviceptr, bytesize: usize, flags: c_uint);
            cuMemPrefetchAsync = cuMemPrefetchAsync @ 8000 (dev_ptr: CUdeviceptr, count: usize, dst_device: CUdevice, stream: CUstream);
            cuMemAdvise = cuMemAdvise @ 8000 (dev_ptr: CUdeviceptr, count: usize, advice: CUmem_advise, device: CUdevice);
            cuPointerGetAttribute = cuPointerGetAttribute @ 4000 (data: *mut c_void, attribute: CUpointer_attribute, ptr: CUdeviceptr);
            cuMemAllocHost = cuMemAllocHost_v2 @ 3020 (pp: *mut *mut c_void, bytesize: usize);
            cuMemAllocPitch = cuMemAllocPitch_v2 @ 3020 (dptr: *mut CUdeviceptr, pitch: *mut usize, width_in_bytes: usize, height: usize, element_size_bytes: c_uint);
            cuMemPrefetchAsync_v2 = cuMemPrefetchAsync_v2 @ 12020 (dev_ptr: CUdeviceptr, count: usize, location: CUmemLocation, flags: c_uint, stream: CUstream);
            cuMemAdvise_v2 = cuMemAdvise_v2 @ 12020 (dev_ptr: CUdeviceptr, count: usize, advice: CUmem_advise, location: CUmemLocation);
            cuMemRangeGetAttribute = cuMemRangeGetAttribute @ 8000 (data: *mut c_void, size: usize, attribute: CUmem_range_attribute, dev_ptr: CUdeviceptr, count: usize);
            cuMemRangeGetAttributes = cuMemRangeGetAttributes @ 8000 (data: *mut *mut c_void, sizes: *mut usize, attributes: *mut CUmem_range_attribute, attribute_count: usize, dev_ptr: CUdeviceptr, count: usize);
            cuPointerSetAttribute = cuPointerSetAttribute @ 6000 (value: *const c_void, attribute: CUpointer_attribute, ptr: CUdeviceptr);
            cuStreamAttachMemAsync = cuStreamAttachMemAsync @ 6000 (stream: CUstream, dptr: CUdeviceptr, length: usize, flags: c_uint);
            cuPointerGetAttributes = cuPointerGetAttributes @ 7000 (num_attributes: c_uint, attributes: *mut CUpointer_attribute, data: *mut *mut c_void, ptr: CUdeviceptr);
            cuMemHostGetFlags = cuMemHostGetFlags @ 2030 (flags: *mut c_uint, p: *mut c_void);

            // Memory pools
            cuDeviceGetDefaultMemPool = cuDeviceGetDefaultMemPool @ 11020 (pool_out: *mut CUmemoryPool, dev: CUdevice);
            cuDeviceGetMemPool = cuDeviceGetMemPool @ 11020 (pool: *mut CUmemoryPool, dev: CUdevice);
            cuDeviceSetMemPool = cuDeviceSetMemPool @ 11020 (dev: CUdevice, pool: CUmemoryPool);
            cuMemPoolCreate = cuMemPoolCreate @ 11020 (pool: *mut CUmemoryPool, pool_props: *const CUmemPoolProps);
            cuMemPoolDestroy = cuMemPoolDestroy @ 11020 (pool: CUmemoryPool);
            cuMemPoolGetAttribute = cuMemPoolGetAttribute @ 11020 (pool: CUmemoryPool, attr: CUmemPool_attribute, value: *mut c_void);
            cuMemPoolSetAttribute = cuMemPoolSetAttribute @ 11020 (pool: CUmemoryPool, attr: CUmemPool_attribute, value: *mut c_void);
            cuMemPoolSetAccess = cuMemPoolSetAccess @ 11020 (pool: CUmemoryPool, map: *const CUmemAccessDesc, count: usize);
            cuMemPoolTrimTo = cuMemPoolTrimTo @ 11020 (pool: CUmemoryPool, min_bytes_to_keep: usize);
            cuMemAllocAsync = cuMemAllocAsync @ 11020 (dptr: *mut CUdeviceptr, bytesize: usize, stream: CUstream);
            cuMemAllocFromPoolAsync = cuMemAllocFromPoolAsync @ 11020 (dptr: *mut CUdeviceptr, bytesize: usize, pool: CUmemoryPool, stream: CUstream);
            cuMemFreeAsync = cuMemFreeAsync @ 11020 (dptr: CUdeviceptr, stream: CUstream);
            cuMemPoolGetAccess = cuMemPoolGetAccess @ 11020 (flags: *mut CUmemAccess_flags, pool: CUmemoryPool, location: *mut CUmemLocation);
            cuMemGetDefaultMemPool = cuMemGetDefaultMemPool @ 13000 (pool: *mut CUmemoryPool, location: *mut CUmemLocation, kind: CUmemAllocationType);
            cuMemGetMemPool = cuMemGetMemPool @ 13000 (pool: *mut CUmemoryPool, location: *mut CUmemLocation, kind: CUmemAllocationType);
            cuMemSetMemPool = cuMemSetMemPool @ 13000 (location: *mut CUmemLocation, kind: CUmemAllocationType, pool: CUmemoryPool);

            // Virtual memory
            cuMemGetAllocationGranularity = cuMemGetAllocationGranularity @ 10020 (granularity: *mut usize, prop: *const CUmemAllocationProp, option: CUmemAllocationGranularity_flags);
            cuMemAddressReserve = cuMemAddressReserve @ 10020 (ptr: *mut CUdeviceptr, size: usize, alignment: usize, addr: CUdeviceptr, flags: u64);
            cuMemAddressFree = cuMemAddressFree @ 10020 (ptr: CUdeviceptr, size: usize);
            cuMemCreate = cuMemCreate @ 10020 (handle: *mut CUmemGenericAllocationHandle, size: usize, prop: *const CUmemAllocationProp, flags: u64);
            cuMemRelease = cuMemRelease @ 10020 (handle: CUmemGenericAllocationHandle);
            cuMemMap = cuMemMap @ 10020 (ptr: CUdeviceptr, size: usize, offset: usize, handle: CUmemGenericAllocationHandle, flags: u64);
            cuMemUnmap = cuMemUnmap @ 10020 (ptr: CUdeviceptr, size: usize);
            cuMemSetAccess = cuMemSetAccess @ 10020 (ptr: CUdeviceptr, size: usize, desc: *const CUmemAccessDesc, count: usize);
            cuMemGetAccess = cuMemGetAccess @ 10020 (flags: *mut u64, location: *const CUmemLocation, ptr: CUdeviceptr);
            cuMemGetAllocationPropertiesFromHandle = cuMemGetAllocationPropertiesFromHandle @ 10020 (prop: *mut CUmemAllocationProp, handle: CUmemGenericAllocationHandle);
            cuMemRetainAllocationHandle = cuMemRetainAllocationHandle @ 11000 (handle: *mut CUmemGenericAllocationHandle, addr: *mut c_void);

            // Sharing between processes
            cuIpcGetMemHandle = cuIpcGetMemHandle @ 4010 (handle: *mut CUipcMemHandle, dptr: CUdeviceptr);
            cuIpcOpenMemHandle = cuIpcOpenMemHandle_v2 @ 11000 (pdptr: *mut CUdeviceptr, handle: CUipcMemHandle, flags: c_uint);
            cuIpcCloseMemHandle = cuIpcCloseMemHandle @ 4010 (dptr: CUdeviceptr);
            cuMemExportToShareableHandle = cuMemExportToShareableHandle @ 10020 (shareable: *mut c_void, handle: CUmemGenericAllocationHandle, kind: CUmemAllocationHandleType, flags: u64);
            cuMemImportFromShareableHandle = cuMemImportFromShareableHandle @ 10020 (handle: *mut CUmemGenericAllocationHandle, shareable: *mut c_void, kind: CUmemAllocationHandleType);
            cuMemPoolExportToShareableHandle = cuMemPoolExportToShareableHandle @ 11020 (shareable: *mut c_void, pool: CUmemoryPool, kind: CUmemAllocationHandleType, flags: u64);
            cuMemPoolImportFromShareableHandle = cuMemPoolImportFromShareableHandle @ 11020 (pool: *mut CUmemoryPool, shareable: *mut c_void, kind: CUmemAllocationHandleType, flags: u64);
            cuMemPoolExportPointer = cuMemPoolExportPointer @ 11020 (data: *mut CUmemPoolPtrExportData, ptr: CUdeviceptr);
            cuMemPoolImportPointer = cuMemPoolImportPointer @ 11020 (ptr: *mut CUdeviceptr, pool: CUmemoryPool, data: *mut CUmemPoolPtrExportData);
            cuIpcGetEventHandle = cuIpcGetEventHandle @ 4010 (handle: *mut CUipcEventHandle, event: CUevent);
            cuIpcOpenEventHandle = cuIpcOpenEventHandle @ 4010 (event: *mut CUevent, handle: CUipcEventHandle);

            // Copies and fills
            cuMemcpyAsync = cuMemcpyAsync @ 4000 (dst: CUdeviceptr, src: CUdeviceptr, byte_count: usize, stream: CUstream);
            cuMemcpyHtoDAsync = cuMemcpyHtoDAsync_v2 @ 3020 (dst_device: CUdeviceptr, src_host: *const c_void, byte_count: usize, stream: CUstream);
            cuMemcpyDtoHAsync = cuMemcpyDtoHAsync_v2 @ 3020 (dst_host: *mut c_void, src_device: CUdeviceptr, byte_count: usize, stream: CUstream);
            cuMemcpyDtoDAsync = cuMemcpyDtoDAsync_v2 @ 3020 (dst_device: CUdeviceptr, src_device: CUdeviceptr, byte_count: usize, stream: CUstream);
            cuMemcpyPeerAsync = cuMemcpyPeerAsync @ 4000 (dst_device: CUdeviceptr, dst_context: CUcontext, src_device: CUdeviceptr, src_context: CUcontext, byte_count: usize, stream: CUstream);
            cuMemcpy2DAsync = cuMemcpy2DAsync_v2 @ 3020 (copy: *const CUDA_MEMCPY2D, stream: CUstream);
            cuMemsetD8Async = cuMemsetD8Async @ 3020 (dst_device: CUdeviceptr, uc: u8, n: usize, stream: CUstream);
            cuMemsetD16Async = cuMemsetD16Async @ 3020 (dst_device: CUdeviceptr, us: u16, n: usize, stream: CUstream);
            cuMemsetD32Async = cuMemsetD32Async @ 3020 (dst_device: CUdeviceptr, ui: c_uint, n: usize, stream: CUstream);
            cuMemcpy = cuMemcpy @ 4000 (dst: CUdeviceptr, src: CUdeviceptr, byte_count: usize);
            cuMemcpyHtoD = cuMemcpyHtoD_v2 @ 3020 (dst_device: CUdeviceptr, src_host: *const c_void, byte_count: usize);
            cuMemcpyDtoH = cuMemcpyDtoH_v2 @ 3020 (dst_host: *mut c_void, src_device: CUdeviceptr, byte_count: usize);
            cuMemcpyDtoD = cuMemcpyDtoD_v2 @ 3020 (dst_device: CUdeviceptr, src_device: CUdeviceptr, byte_count: usize);
            cuMemcpyPeer = cuMemcpyPeer @ 4000 (dst_device: CUdeviceptr, dst_context: CUcontext, src_device: CUdeviceptr, src_context: CUcontext, byte_count: usize);
            cuMemcpy2D = cuMemcpy2D_v2 @ 3020 (copy: *const CUDA_MEMCPY2D);
            cuMemsetD8 = cuMemsetD8_v2 @ 3020 (dst_device: CUdeviceptr, uc: u8, n: usize);
            cuMemsetD16 = cuMemsetD16_v2 @ 3020 (dst_device: CUdeviceptr, us: u16, n: usize);
            cuMemsetD32 = cuMemsetD32_v2 @ 3020 (dst_device: CUdeviceptr, ui: c_uint, n: usize);
            cuMemsetD2D8 = cuMemsetD2D8_v2 @ 3020 (dst_device: CUdeviceptr, dst_pitch: usize, uc: u8, width: usize, height: usize);
            cuMemsetD2D16 = cuMemsetD2D16_v2 @ 3020 (dst_device: CUdeviceptr, dst_pitch: usize, us: u16, width: usize, height: usize);
            cuMemsetD2D32 = cuMemsetD2D32_v2 @ 3020 (dst_device: CUdeviceptr, dst_pitch: usize, ui: c_uint, width: usize, height: usize);
            cuMemsetD2D8Async = cuMemsetD2D8Async @ 3020 (dst_device: CUdeviceptr, dst_pitch: usize, uc: u8, width: usize, height: usize, stream: CUstream);
            cuMemsetD2D16Async = cuMemsetD2D16Async @ 3020 (dst_device: CUdeviceptr, dst_pitch: usize, us: u16, width: usize, height: usize, stream: CUstream);
            cuMemsetD2D32Async = cuMemsetD2D32Async @ 3020 (dst_device: CUdeviceptr, dst_pitch: usize, ui: c_uint, width: usize, height: usize, stream: CUstream);
            cuMemcpy2DUnaligned = cuMemcpy2DUnaligned_v2 @ 3020 (copy: *const CUDA_MEMCPY2D);
            cuMemcpy3D = cuMemcpy3D_v2 @ 3020 (copy: *const CUDA_MEMCPY3D);
            cuMemcpy3DAsync = cuMemcpy3DAsync_v2 @ 3020 (copy: *const CUDA_MEMCPY3D, stream: CUstream);
            cuMemcpy3DPeer = cuMemcpy3DPeer @ 4000 (copy: *const CUDA_MEMCPY3D_PEER);
            cuMemcpy3DPeerAsync = cuMemcpy3DPeerAsync @ 4000 (copy: *const CUDA_MEMCPY3D_PEER, stream: CUstream);
            cuMemcpyBatchAsync_v2 = cuMemcpyBatchAsync_v2 @ 13000 (dsts: *mut CUdeviceptr, srcs: *mut CUdeviceptr, sizes: *mut usize, count: usize, attrs: *mut CUmemcpyAttributes, attrs_indices: *mut usize, num_attrs: usize, stream: CUstream);

            // Arrays, textures and surfaces
            cuArrayCreate = cuArrayCreate_v2 @ 3020 (array: *mut CUarray, descriptor: *const CUDA_ARRAY_DESCRIPTOR);
            cuArray3DCreate = cuArray3DCreate_v2 @ 3020 (array: *mut CUarray, descriptor: *const CUDA_ARRAY3D_DESCRIPTOR);
            cuArrayGetDescriptor = cuArrayGetDescriptor_v2 @ 3020 (descriptor: *mut CUDA_ARRAY_DESCRIPTOR, array: CUarray);
            cuArray3DGetDescriptor = cuArray3DGetDescriptor_v2 @ 3020 (descriptor: *mut CUDA_ARRAY3D_DESCRIPTOR, array: CUarray);
            cuArrayDestroy = cuArrayDestroy @ 2000 (array: CUarray);
            cuTexObjectCreate = cuTexObjectCreate @ 5000 (texture: *mut CUtexObject, resource: *const CUDA_RESOURCE_DESC, sampling: *const CUDA_TEXTURE_DESC, view: *const CUDA_RESOURCE_VIEW_DESC);
            cuTexObjectDestroy = cuTexObjectDestroy @ 5000 (texture: CUtexObject);
            cuSurfObjectCreate = cuSurfObjectCreate @ 5000 (surface: *mut CUsurfObject, resource: *const CUDA_RESOURCE_DESC);
            cuSurfObjectDestroy = cuSurfObjectDestroy @ 5000 (surface: CUsurfObject);
            cuTexObjectGetResourceDesc = cuTexObjectGetResourceDesc @ 5000 (resource: *mut CUDA_RESOURCE_DESC, texture: CUtexObject);
            cuTexObjectGetTextureDesc = cuTexObjectGetTextureDesc @ 5000 (sampling: *mut CUDA_TEXTURE_DESC, texture: CUtexObject);
            cuSurfObjectGetResourceDesc = cuSurfObjectGetResourceDesc @ 5000 (resource: *mut CUDA_RESOURCE_DESC, surface: CUsurfObject);
            cuDeviceGetTexture1DLinearMaxWidth = cuDeviceGetTexture1DLinearMaxWidth @ 11010 (width: *mut usize, format: CUarray_format, channels: c_uint, dev: CUdevice);

            // Memory and semaphores of other APIs
            cuImportExternalMemory = cuImportExternalMemory @ 10000 (memory: *mut CUexternalMemory, description: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC);
            cuExternalMemoryGetMappedBuffer = cuExternalMemoryGetMappedBuffer @ 10000 (dptr: *mut CUdeviceptr, memory: CUexternalMemory, description: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC);
            cuDestroyExternalMemory = cuDestroyExternalMemory @ 10000 (memory: CUexternalMemory);
            cuImportExternalSemaphore = cuImportExternalSemaphore @ 10000 (semaphore: *mut CUexternalSemaphore, description: *const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC);
            cuSignalExternalSemaphoresAsync = cuSignalExternalSemaphoresAsync @ 10000 (semaphores: *const CUexternalSemaphore, signals: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, count: c_uint, stream: CUstream);
            cuWaitExternalSemaphoresAsync = cuWaitExternalSemaphoresAsync @ 10000 (semaphores: *const CUexternalSemaphore, waits: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, count: c_uint, stream: CUstream);
            cuDestroyExternalSemaphore = cuDestroyExternalSemaphore @ 10000 (semaphore: CUexternalSemaphore);

            // Modules
            cuModuleLoadData = cuModuleLoadData @ 2000 (module: *mut CUmodule, image: *const c_void);
            cuModuleLoadDataEx = cuModuleLoadDataEx @ 2010 (module: *mut CUmodule, image: *const c_void, num_options: c_uint, options: *mut CUjit_option, option_values: *mut *mut c_void);
            cuModuleLoad = cuModuleLoad @ 2000 (module: *mut CUmodule, fname: *const c_char);
            cuModuleLoadFatBinary = cuModuleLoadFatBinary @ 2000 (module: *mut CUmodule, fat_cubin: *const c_void);
            cuModuleGetLoadingMode = cuModuleGetLoadingMode @ 11070 (mode: *mut CUmoduleLoadingMode);
            cuModuleUnload = cuModuleUnload @ 2000 (module: CUmodule);
            cuModuleGetFunction = cuModuleGetFunction @ 2000 (func: *mut CUfunction, module: CUmodule, name: *const c_char);
            cuModuleGetGlobal = cuModuleGetGlobal_v2 @ 3020 (dptr: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char);
            cuModuleGetFunctionCount = cuModuleGetFunctionCount @ 12040 (count: *mut c_uint, module: CUmodule);
            cuModuleEnumerateFunctions = cuModuleEnumerateFunctions @ 12040 (functions: *mut CUfunction, num_functions: c_uint, module: CUmodule);

            // Linking
            cuLinkCreate = cuLinkCreate_v2 @ 6050 (num_options: c_uint, options: *mut CUjit_option, option_values: *mut *mut c_void, state: *mut CUlinkState);
            cuLinkAddData = cuLinkAddData_v2 @ 6050 (state: CUlinkState, kind: CUjitInputType, data: *mut c_void, size: usize, name: *const c_char, num_options: c_uint, options: *mut CUjit_option, option_values: *mut *mut c_void);
            cuLinkAddFile = cuLinkAddFile_v2 @ 6050 (state: CUlinkState, kind: CUjitInputType, path: *const c_char, num_options: c_uint, options: *mut CUjit_option, option_values: *mut *mut c_void);
            cuLinkComplete = cuLinkComplete @ 5050 (state: CUlinkState, cubin: *mut *mut c_void, size: *mut usize);
            cuLinkDestroy = cuLinkDestroy @ 5050 (state: CUlinkState);

            // Libraries
            cuLibraryLoadData = cuLibraryLoadData @ 12000 (library: *mut CUlibrary, code: *const c_void, jit_options: *mut CUjit_option, jit_options_values: *mut *mut c_void, num_jit_options: c_uint, library_options: *mut CUlibraryOption, library_option_values: *mut *mut c_void, num_library_options: c_uint);
            cuLibraryLoadFromFile = cuLibraryLoadFromFile @ 12000 (library: *mut CUlibrary, file_name: *const c_char, jit_options: *mut CUjit_option, jit_options_values: *mut *mut c_void, num_jit_options: c_uint, library_options: *mut CUlibraryOption, library_option_values: *mut *mut c_void, num_library_options: c_uint);
            cuLibraryUnload = cuLibraryUnload @ 12000 (library: CUlibrary);
            cuLibraryGetKernel = cuLibraryGetKernel @ 12000 (kernel: *mut CUkernel, library: CUlibrary, name: *const c_char);
            cuLibraryGetModule = cuLibraryGetModule @ 12000 (module: *mut CUmodule, library: CUlibrary);
            cuLibraryGetGlobal = cuLibraryGetGlobal @ 12000 (dptr: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char);
            cuLibraryGetManaged = cuLibraryGetManaged @ 12000 (dptr: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char);
            cuLibraryGetKernelCount = cuLibraryGetKernelCount @ 12040 (count: *mut c_uint, lib: CUlibrary);
            cuLibraryEnumerateKernels = cuLibraryEnumerateKernels @ 12040 (kernels: *mut CUkernel, num_kernels: c_uint, lib: CUlibrary);
            cuKernelGetFunction = cuKernelGetFunction @ 12000 (func: *mut CUfunction, kernel: CUkernel);
            cuKernelGetName = cuKernelGetName @ 12030 (name: *mut *const c_char, func: CUkernel);
            cuKernelGetParamInfo = cuKernelGetParamInfo @ 12040 (kernel: CUkernel, param_index: usize, param_offset: *mut usize, param_size: *mut usize);
            cuKernelGetAttribute = cuKernelGetAttribute @ 12000 (pi: *mut c_int, attrib: CUfunction_attribute, kernel: CUkernel, dev: CUdevice);
            cuKernelSetAttribute = cuKernelSetAttribute @ 12000 (attrib: CUfunction_attribute, val: c_int, kernel: CUkernel, dev: CUdevice);
            cuKernelSetCacheConfig = cuKernelSetCacheConfig @ 12000 (kernel: CUkernel, config: CUfunc_cache, dev: CUdevice);
            cuKernelGetLibrary = cuKernelGetLibrary @ 12050 (library: *mut CUlibrary, kernel: CUkernel);

            // Functions and launches
            cuFuncGetAttribute = cuFuncGetAttribute @ 2020 (pi: *mut c_int, attrib: CUfunction_attribute, func: CUfunction);
            cuFuncSetAttribute = cuFuncSetAttribute @ 9000 (func: CUfunction, attrib: CUfunction_attribute, value: c_int);
            cuFuncGetName = cuFuncGetName @ 12030 (name: *mut *const c_char, func: CUfunction);
            cuFuncGetModule = cuFuncGetModule @ 11000 (module: *mut CUmodule, hfunc: CUfunction);
            cuFuncGetParamInfo = cuFuncGetParamInfo @ 12040 (func: CUfunction, param_index: usize, param_offset: *mut usize, param_size: *mut usize);
            cuOccupancyMaxActiveBlocksPerMultiprocessor = cuOccupancyMaxActiveBlocksPerMultiprocessor @ 6050 (num_blocks: *mut c_int, func: CUfunction, block_size: c_int, dynamic_smem_size: usize);
            cuOccupancyMaxPotentialBlockSize = cuOccupancyMaxPotentialBlockSize @ 6050 (min_grid_size: *mut c_int, block_size: *mut c_int, func: CUfunction, block_size_to_dynamic_smem_size: CUoccupancyB2DSize, dynamic_smem_size: usize, block_size_limit: c_int);
            cuOccupancyMaxActiveClusters = cuOccupancyMaxActiveClusters @ 11070 (num_clusters: *mut c_int, func: CUfunction, config: *const CUlaunchConfig);
            cuOccupancyMaxPotentialClusterSize = cuOccupancyMaxPotentialClusterSize @ 11070 (cluster_size: *mut c_int, func: CUfunction, config: *const CUlaunchConfig);
            cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags @ 7000 (num_blocks: *mut c_int, func: CUfunction, block_size: c_int, dynamic_smem_size: usize, flags: c_uint);
            cuOccupancyMaxPotentialBlockSizeWithFlags = cuOccupancyMaxPotentialBlockSizeWithFlags @ 7000 (min_grid_size: *mut c_int, block_size: *mut c_int, func: CUfunction, block_size_to_dynamic_smem_size: CUoccupancyB2DSize, dynamic_smem_size: usize, block_size_limit: c_int, flags: c_uint);
            cuOccupancyAvailableDynamicSMemPerBlock = cuOccupancyAvailableDynamicSMemPerBlock @ 10020 (dynamic_smem_size: *mut usize, func: CUfunction, num_blocks: c_int, block_size: c_int);
            cuFuncSetCacheConfig = cuFuncSetCacheConfig @ 3000 (hfunc: CUfunction, config: CUfunc_cache);
            cuLaunchKernel = cuLaunchKernel @ 4000 (f: CUfunction, grid_dim_x: c_uint, grid_dim_y: c_uint, grid_dim_z: c_uint, block_dim_x: c_uint, block_dim_y: c_uint, block_dim_z: c_uint, shared_mem_bytes: c_uint, stream: CUstream, kernel_params: *mut *mut c_void, extra: *mut *mut c_void);
            cuLaunchKernelEx = cuLaunchKernelEx @ 11060 (config: *const CUlaunchConfig, f: CUfunction, kernel_params: *mut *mut c_void, extra: *mut *mut c_void);
            cuLaunchCooperativeKernel = cuLaunchCooperativeKernel @ 9000 (f: CUfunction, grid_dim_x: c_uint, grid_dim_y: c_uint, grid_dim_z: c_uint, block_dim_x: c_uint, block_dim_y: c_uint, block_dim_z: c_uint, shared_mem_bytes: c_uint, stream: CUstream, kernel_params: *mut *mut c_void);
            cuTensorMapEncodeTiled = cuTensorMapEncodeTiled @ 12000 (tensor_map: *mut CUtensorMap, tensor_data_type: CUtensorMapDataType, tensor_rank: u32, global_address: *mut c_void, global_dim: *const u64, global_strides: *const u64, box_dim: *const u32, element_strides: *const u32, interleave: CUtensorMapInterleave, swizzle: CUtensorMapSwizzle, l2_promotion: CUtensorMapL2promotion, oob_fill: CUtensorMapFloatOOBfill);
            cuTensorMapReplaceAddress = cuTensorMapReplaceAddress @ 12000 (tensor_map: *mut CUtensorMap, address: *mut c_void);
            cuFuncSetSharedMemConfig = cuFuncSetSharedMemConfig @ 4020 (func: CUfunction, config: CUsharedconfig);
            cuFuncIsLoaded = cuFuncIsLoaded @ 12040 (state: *mut CUfunctionLoadingState, func: CUfunction);
            cuFuncLoad = cuFuncLoad @ 12040 (func: CUfunction);

            // The launches of CUDA 2
            cuFuncSetBlockShape = cuFuncSetBlockShape @ 2000 (func: CUfunction, x: c_int, y: c_int, z: c_int);
            cuFuncSetSharedSize = cuFuncSetSharedSize @ 2000 (func: CUfunction, bytes: c_uint);
            cuParamSetSize = cuParamSetSize @ 2000 (func: CUfunction, bytes: c_uint);
            cuParamSeti = cuParamSeti @ 2000 (func: CUfunction, offset: c_int, value: c_uint);
            cuParamSetf = cuParamSetf @ 2000 (func: CUfunction, offset: c_int, value: f32);
            cuParamSetv = cuParamSetv @ 2000 (func: CUfunction, offset: c_int, ptr: *mut c_void, bytes: c_uint);
            cuLaunch = cuLaunch @ 2000 (func: CUfunction);
            cuLaunchGrid = cuLaunchGrid @ 2000 (func: CUfunction, grid_width: c_int, grid_height: c_int);
            cuLaunchGridAsync = cuLaunchGridAsync @ 2000 (func: CUfunction, grid_width: c_int, grid_height: c_int, stream: CUstream);

            // Graphs
            cuStreamBeginCapture = cuStreamBeginCapture_v2 @ 10010 (stream: CUstream, mode: CUstreamCaptureMode);
            cuStreamEndCapture = cuStreamEndCapture @ 10000 (stream: CUstream, graph: *mut CUgraph);
            cuStreamIsCapturing = cuStreamIsCapturing @ 10000 (stream: CUstream, capture_status: *mut CUstreamCaptureStatus);
            cuThreadExchangeStreamCaptureMode = cuThreadExchangeStreamCaptureMode @ 10010 (mode: *mut CUstreamCaptureMode);
            cuGraphCreate = cuGraphCreate @ 10000 (graph: *mut CUgraph, flags: c_uint);
            cuGraphAddKernelNode = cuGraphAddKernelNode_v2 @ 12000 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, node_params: *const CUDA_KERNEL_NODE_PARAMS);
            cuGraphDestroy = cuGraphDestroy @ 10000 (graph: CUgraph);
            cuGraphGetNodes = cuGraphGetNodes @ 10000 (graph: CUgraph, nodes: *mut CUgraphNode, num_nodes: *mut usize);
            cuGraphDebugDotPrint = cuGraphDebugDotPrint @ 11030 (graph: CUgraph, path: *const c_char, flags: c_uint);
            cuGraphInstantiateWithFlags = cuGraphInstantiateWithFlags @ 11040 (graph_exec: *mut CUgraphExec, graph: CUgraph, flags: u64);
            cuGraphUpload = cuGraphUpload @ 11010 (graph: CUgraphExec, stream: CUstream);
            cuGraphLaunch = cuGraphLaunch @ 10000 (graph: CUgraphExec, stream: CUstream);
            cuGraphExecUpdate = cuGraphExecUpdate_v2 @ 12000 (graph_exec: CUgraphExec, graph: CUgraph, result_info: *mut CUgraphExecUpdateResultInfo);
            cuGraphExecKernelNodeSetParams = cuGraphExecKernelNodeSetParams_v2 @ 12000 (graph_exec: CUgraphExec, node: CUgraphNode, node_params: *const CUDA_KERNEL_NODE_PARAMS);
            cuGraphExecDestroy = cuGraphExecDestroy @ 10000 (graph_exec: CUgraphExec);
            cuStreamBeginCaptureToGraph = cuStreamBeginCaptureToGraph @ 12030 (stream: CUstream, graph: CUgraph, dependencies: *const CUgraphNode, edge_data: *const CUgraphEdgeData, num_dependencies: usize, mode: CUstreamCaptureMode);
            cuStreamGetCaptureInfo = cuStreamGetCaptureInfo_v3 @ 12030 (stream: CUstream, capture_status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph, dependencies: *mut *const CUgraphNode, edge_data: *mut *const CUgraphEdgeData, num_dependencies: *mut usize);
            cuStreamUpdateCaptureDependencies = cuStreamUpdateCaptureDependencies_v2 @ 12030 (stream: CUstream, dependencies: *mut CUgraphNode, edge_data: *const CUgraphEdgeData, num_dependencies: usize, flags: c_uint);
            cuGraphClone = cuGraphClone @ 10000 (clone: *mut CUgraph, original: CUgraph);
            cuGraphGetRootNodes = cuGraphGetRootNodes @ 10000 (graph: CUgraph, nodes: *mut CUgraphNode, num_nodes: *mut usize);
            cuGraphGetEdges = cuGraphGetEdges_v2 @ 12030 (graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, edge_data: *mut CUgraphEdgeData, num_edges: *mut usize);
            cuGraphAddDependencies = cuGraphAddDependencies_v2 @ 12030 (graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edge_data: *const CUgraphEdgeData, num_edges: usize);
            cuGraphRemoveDependencies = cuGraphRemoveDependencies_v2 @ 12030 (graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edge_data: *const CUgraphEdgeData, num_edges: usize);
            cuGraphInstantiateWithParams = cuGraphInstantiateWithParams @ 12000 (graph_exec: *mut CUgraphExec, graph: CUgraph, params: *mut CUDA_GRAPH_INSTANTIATE_PARAMS);
            cuGraphExecGetFlags = cuGraphExecGetFlags @ 12000 (graph_exec: CUgraphExec, flags: *mut u64);
            cuDeviceGetGraphMemAttribute = cuDeviceGetGraphMemAttribute @ 11040 (dev: CUdevice, attr: CUgraphMem_attribute, value: *mut c_void);
            cuDeviceSetGraphMemAttribute = cuDeviceSetGraphMemAttribute @ 11040 (dev: CUdevice, attr: CUgraphMem_attribute, value: *mut c_void);
            cuDeviceGraphMemTrim = cuDeviceGraphMemTrim @ 11040 (dev: CUdevice);
            cuUserObjectCreate = cuUserObjectCreate @ 11030 (object: *mut CUuserObject, ptr: *mut c_void, destroy: CUhostFn, initial_count: c_uint, flags: c_uint);
            cuUserObjectRetain = cuUserObjectRetain @ 11030 (object: CUuserObject, count: c_uint);
            cuUserObjectRelease = cuUserObjectRelease @ 11030 (object: CUuserObject, count: c_uint);
            cuGraphRetainUserObject = cuGraphRetainUserObject @ 11030 (graph: CUgraph, object: CUuserObject, count: c_uint, flags: c_uint);
            cuGraphReleaseUserObject = cuGraphReleaseUserObject @ 11030 (graph: CUgraph, object: CUuserObject, count: c_uint);

            // Nodes of graphs
            cuGraphAddNode = cuGraphAddNode_v2 @ 12030 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, edge_data: *const CUgraphEdgeData, num_dependencies: usize, node_params: *mut CUgraphNodeParams);
            cuGraphConditionalHandleCreate = cuGraphConditionalHandleCreate @ 12030 (handle: *mut CUgraphConditionalHandle, graph: CUgraph, ctx: CUcontext, default_value: c_uint, flags: c_uint);
            cuGraphNodeSetParams = cuGraphNodeSetParams @ 12020 (node: CUgraphNode, node_params: *mut CUgraphNodeParams);
            cuGraphExecNodeSetParams = cuGraphExecNodeSetParams @ 12020 (graph_exec: CUgraphExec, node: CUgraphNode, node_params: *mut CUgraphNodeParams);
            cuGraphDestroyNode = cuGraphDestroyNode @ 10000 (node: CUgraphNode);
            cuGraphNodeGetType = cuGraphNodeGetType @ 10000 (node: CUgraphNode, kind: *mut CUgraphNodeType);
            cuGraphNodeFindInClone = cuGraphNodeFindInClone @ 10000 (node: *mut CUgraphNode, original: CUgraphNode, clone: CUgraph);
            cuGraphNodeGetDependencies = cuGraphNodeGetDependencies_v2 @ 12030 (node: CUgraphNode, nodes: *mut CUgraphNode, edge_data: *mut CUgraphEdgeData, num_nodes: *mut usize);
            cuGraphNodeGetDependentNodes = cuGraphNodeGetDependentNodes_v2 @ 12030 (node: CUgraphNode, nodes: *mut CUgraphNode, edge_data: *mut CUgraphEdgeData, num_nodes: *mut usize);
            cuGraphNodeSetEnabled = cuGraphNodeSetEnabled @ 11060 (graph_exec: CUgraphExec, node: CUgraphNode, enabled: c_uint);
            cuGraphNodeGetEnabled = cuGraphNodeGetEnabled @ 11060 (graph_exec: CUgraphExec, node: CUgraphNode, enabled: *mut c_uint);
            cuGraphAddEmptyNode = cuGraphAddEmptyNode @ 10000 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize);
            cuGraphKernelNodeGetParams = cuGraphKernelNodeGetParams_v2 @ 12000 (node: CUgraphNode, node_params: *mut CUDA_KERNEL_NODE_PARAMS);
            cuGraphKernelNodeSetParams = cuGraphKernelNodeSetParams_v2 @ 12000 (node: CUgraphNode, node_params: *const CUDA_KERNEL_NODE_PARAMS);
            cuGraphKernelNodeGetAttribute = cuGraphKernelNodeGetAttribute @ 11000 (node: CUgraphNode, attr: CUlaunchAttributeID, value: *mut CUlaunchAttributeValue);
            cuGraphKernelNodeSetAttribute = cuGraphKernelNodeSetAttribute @ 11000 (node: CUgraphNode, attr: CUlaunchAttributeID, value: *const CUlaunchAttributeValue);
            cuGraphAddMemcpyNode = cuGraphAddMemcpyNode @ 10000 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, node_params: *const CUDA_MEMCPY3D, ctx: CUcontext);
            cuGraphMemcpyNodeGetParams = cuGraphMemcpyNodeGetParams @ 10000 (node: CUgraphNode, node_params: *mut CUDA_MEMCPY3D);
            cuGraphMemcpyNodeSetParams = cuGraphMemcpyNodeSetParams @ 10000 (node: CUgraphNode, node_params: *const CUDA_MEMCPY3D);
            cuGraphExecMemcpyNodeSetParams = cuGraphExecMemcpyNodeSetParams @ 10020 (graph_exec: CUgraphExec, node: CUgraphNode, node_params: *const CUDA_MEMCPY3D, ctx: CUcontext);
            cuGraphAddMemsetNode = cuGraphAddMemsetNode @ 10000 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, node_params: *const CUDA_MEMSET_NODE_PARAMS, ctx: CUcontext);
            cuGraphMemsetNodeGetParams = cuGraphMemsetNodeGetParams @ 10000 (node: CUgraphNode, node_params: *mut CUDA_MEMSET_NODE_PARAMS);
            cuGraphMemsetNodeSetParams = cuGraphMemsetNodeSetParams @ 10000 (node: CUgraphNode, node_params: *const CUDA_MEMSET_NODE_PARAMS);
            cuGraphExecMemsetNodeSetParams = cuGraphExecMemsetNodeSetParams @ 10020 (graph_exec: CUgraphExec, node: CUgraphNode, node_params: *const CUDA_MEMSET_NODE_PARAMS, ctx: CUcontext);
            cuGraphAddHostNode = cuGraphAddHostNode @ 10000 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, node_params: *const CUDA_HOST_NODE_PARAMS);
            cuGraphHostNodeGetParams = cuGraphHostNodeGetParams @ 10000 (node: CUgraphNode, node_params: *mut CUDA_HOST_NODE_PARAMS);
            cuGraphHostNodeSetParams = cuGraphHostNodeSetParams @ 10000 (node: CUgraphNode, node_params: *const CUDA_HOST_NODE_PARAMS);
            cuGraphExecHostNodeSetParams = cuGraphExecHostNodeSetParams @ 10020 (graph_exec: CUgraphExec, node: CUgraphNode, node_params: *const CUDA_HOST_NODE_PARAMS);
            cuGraphAddEventRecordNode = cuGraphAddEventRecordNode @ 11010 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, event: CUevent);
            cuGraphEventRecordNodeGetEvent = cuGraphEventRecordNodeGetEvent @ 11010 (node: CUgraphNode, event: *mut CUevent);
            cuGraphEventRecordNodeSetEvent = cuGraphEventRecordNodeSetEvent @ 11010 (node: CUgraphNode, event: CUevent);
            cuGraphExecEventRecordNodeSetEvent = cuGraphExecEventRecordNodeSetEvent @ 11010 (graph_exec: CUgraphExec, node: CUgraphNode, event: CUevent);
            cuGraphAddEventWaitNode = cuGraphAddEventWaitNode @ 11010 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, event: CUevent);
            cuGraphEventWaitNodeGetEvent = cuGraphEventWaitNodeGetEvent @ 11010 (node: CUgraphNode, event: *mut CUevent);
            cuGraphEventWaitNodeSetEvent = cuGraphEventWaitNodeSetEvent @ 11010 (node: CUgraphNode, event: CUevent);
            cuGraphExecEventWaitNodeSetEvent = cuGraphExecEventWaitNodeSetEvent @ 11010 (graph_exec: CUgraphExec, node: CUgraphNode, event: CUevent);
            cuGraphAddChildGraphNode = cuGraphAddChildGraphNode @ 10000 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, child: CUgraph);
            cuGraphChildGraphNodeGetGraph = cuGraphChildGraphNodeGetGraph @ 10000 (node: CUgraphNode, child: *mut CUgraph);
            cuGraphExecChildGraphNodeSetParams = cuGraphExecChildGraphNodeSetParams @ 11010 (graph_exec: CUgraphExec, node: CUgraphNode, child: CUgraph);
            cuGraphAddMemAllocNode = cuGraphAddMemAllocNode @ 11040 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, node_params: *mut CUDA_MEM_ALLOC_NODE_PARAMS);
            cuGraphMemAllocNodeGetParams = cuGraphMemAllocNodeGetParams @ 11040 (node: CUgraphNode, node_params: *mut CUDA_MEM_ALLOC_NODE_PARAMS);
            cuGraphAddMemFreeNode = cuGraphAddMemFreeNode @ 11040 (node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, num_dependencies: usize, dptr: CUdeviceptr);
            cuGraphMemFreeNodeGetParams = cuGraphMemFreeNodeGetParams @ 11040 (node: CUgraphNode, dptr: *mut CUdeviceptr);

            // Hints for a checker, which NVIDIA's driver lacks: see `DeclaredUse`.
            cuveeSetLiveBytes = cuveeSetLiveBytes @ 12000 (block: CUdeviceptr, capacity: usize, live: usize);
            cuveeDeclareUses = cuveeDeclareUses @ 12000 (uses: *const DeclaredUse, count: usize);
            cuveeHostAccess = cuveeHostAccess @ 12000 (access: *const DeclaredUse);
            cuveeReportMissing = cuveeReportMissing @ 12000 (call: *const c_char);
            cuveeLastReport = cuveeLastReport @ 12000 (text: *mut c_char, capacity: usize);
        }
    };
}
