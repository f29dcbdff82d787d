//! Start-up, devices, contexts and limits.

use super::*;

pub fn start() {
    ask! {
        "before cuInit" => cuDeviceGetCount(ignored());
        "before cuInit" => cuCtxGetCurrent(ignored());
        "before cuInit" => cuMemAlloc(ignored(), 4);
        "before cuInit" => cuDriverGetVersion(ignored());
        "null output" => cuDriverGetVersion(null_mut());
        "unknown status" => cuGetErrorName(12345, ignored());
        "unknown status" => cuGetErrorString(12345, ignored());
        "flags" => cuInit(1);
        "plain" => cuInit(0);
        "negative" => cuDeviceGet(ignored(), -1);
        "too high" => cuDeviceGet(ignored(), 99);
        "null output" => cuDeviceGetCount(null_mut());
        "attribute 0" => cuDeviceGetAttribute(ignored(), 0, 0);
        "unknown attribute" => cuDeviceGetAttribute(ignored(), 9999, 0);
        "bad device" => cuDeviceGetAttribute(ignored(), 1, 99);
        "bad device" => cuDevicePrimaryCtxRetain(ignored(), 99);
        "never retained" => cuDevicePrimaryCtxRelease(0);
        "bad flags" => cuDevicePrimaryCtxSetFlags(0, 0xffff);
        "two policies" => cuDevicePrimaryCtxSetFlags(0, 3);
        "no context" => cuCtxGetCurrent(ignored());
        "no context" => cuCtxGetDevice(ignored());
        "no context" => cuCtxPopCurrent(ignored());
        "no context" => cuCtxSynchronize();
        "no context" => cuMemAlloc(ignored(), 4);
        "no context" => cuMemHostAlloc(ignored(), 4, 0);
        "no context" => cuMemGetInfo(ignored(), ignored());
        "no context" => cuStreamCreate(ignored(), 0);
        "no context" => cuEventCreate(ignored(), 0);
        "no context" => cuStreamSynchronize(null_mut());
        "no context" => cuDeviceGetDefaultMemPool(ignored(), 0);
        "null" => cuCtxPushCurrent(null_mut());
        "null" => cuCtxSetCurrent(null_mut());
        "null" => cuCtxDestroy(null_mut());
    }
    note("its own peer", ok!(cuDeviceCanAccessPeer(_, 0, 0)) as i32);
    // The limits that kernels are written to, which do not vary between cards of one generation.
    for attribute in (1..=12).chain([14, 39, 41, 81, 82, 95, 97, 106, 111, 120]) {
        let value: i32 = ok!(cuDeviceGetAttribute(_, attribute, 0));
        note(format_args!("device attribute {attribute}"), value);
    }
}

pub fn contexts() {
    let context = enter(0);
    let (stream, memory, module) = (stream(), allocate(64), module());
    let (event, nothing) = (record(stream), function(module, c"nothing"));
    note("flags", ok!(cuCtxGetFlags(_)) as u32);
    ask! {
        "while active" => cuDevicePrimaryCtxSetFlags(0, 4);
        "primary" => cuCtxDestroy(context);
        "itself" => cuCtxEnablePeerAccess(context, 0);
        "itself" => cuCtxDisablePeerAccess(context);
    }
    note("flags after setting", ok!(cuCtxGetFlags(_)) as u32);
    ok!(cuCtxSetCurrent(null_mut()));
    ask! {
        "none current" => cuStreamSynchronize(stream);
        "none current" => cuEventRecord(event, stream);
        "none current" => cuEventSynchronize(event);
        "none current" => cuMemsetD8Async(memory, 0, 64, stream);
        "none current" => cuMemcpyDtoDAsync(memory, memory + 32, 8, stream);
        "none current" => cuMemAllocAsync(ignored(), 64, stream);
        "none current" => cuModuleGetFunction(ignored(), module, c"count".as_ptr());
    }
    note("launch with none current", launch(nothing, 1, stream, &[]));
    let other: CUcontext = ok!(cuCtxCreate(_, 0, 0));
    let other_stream = crate::calls::stream();
    note("launch with another current", launch(nothing, 1, stream, &[]));
    note("launch on another context's stream", launch(nothing, 1, other_stream, &[]));
    ask! {
        "another context's event" => cuEventRecord(event, other_stream);
        "another context's event" => cuStreamWaitEvent(other_stream, event, 0);
        "same device" => cuCtxEnablePeerAccess(context, 0);
        "current" => cuCtxDestroy(other);
        "after destroying" => cuCtxSynchronize();
    }
    ok!(cuCtxSetCurrent(context));
    ok!(cuDevicePrimaryCtxRelease(0));
    ask! {
        "released" => cuMemAlloc(ignored(), 4);
        "released" => cuCtxSynchronize();
        "released" => cuCtxGetDevice(ignored());
        "released" => cuCtxSetCurrent(context);
        "once too often" => cuDevicePrimaryCtxRelease(0);
    }
    note("the same handle again", enter(0) == context);
    note("flags after a release", ok!(cuCtxGetFlags(_)) as u32);
    ask! { "from before the release" => cuMemFree(memory); }
}

pub fn limits() {
    enter(0);
    for limit in (0..=6).chain([99]) {
        for request in [None, Some(1), Some(100), Some(5000), Some(1 << 40)] {
            let set = request.map(|value| status!(cuCtxSetLimit(limit, value)));
            let mut value = 0;
            let get = status!(cuCtxGetLimit(&mut value, limit));
            note(format_args!("limit {limit} set to {request:?}"), (set, get, value));
        }
    }
}
