use crate::*;
use control::Watch;

#[test]
fn a_watch_counts_its_own_thread_or_device() {
    let (device, context) = private_device(DeviceConfig::default());
    let (thread, device, context) =
        (Watch::this_thread(), Watch::device(device as usize), context as usize);
    record(stream());
    let elsewhere = move || {
        ok!(cuCtxSetCurrent(context as _));
        stream();
    };
    std::thread::spawn(elsewhere).join().unwrap();
    ok!(cuveeDeclareUses(null_mut(), 0));
    assert_eq!(
        (thread.count("cuStreamCreate"), thread.count_prefixed("cuEvent"), thread.total()),
        (1, 2, 3)
    );
    assert_eq!(device.count("cuStreamCreate"), 2);
    thread.reset();
    assert_eq!(thread.total(), 0);
}

#[test]
fn an_injected_failure_hits_one_call_which_does_nothing() {
    let (stream, _) = set_up();
    let (memory, watch) = (allocate(12), Watch::this_thread());
    fill(memory, 0, 3, stream);
    watch.fail_nth(1, 2);
    assert_eq!(watch.failed_call(), None);
    assert_eq!(
        [0, 4, 8].map(|offset| status!(cuMemsetD32Async(memory + offset, 1, 1, stream))),
        [0, 2, 0]
    );
    assert_eq!(watch.failed_call(), Some("cuMemsetD32Async"));
    assert_eq!(download(memory, stream), [1, 0, 1]);
}

#[test]
fn a_private_device_looks_as_asked_and_is_not_counted() {
    let config = DeviceConfig {
        compute_capability: (7, 0),
        concurrent_managed_access: false,
        ..Default::default()
    };
    let (device, _) = private_device(config);
    let concurrent = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
    assert_eq!(
        [ok!(cuDeviceGetAttribute(_, concurrent, device)), ok!(cuDeviceGetCount(_))],
        [0, 1]
    );
    let status = status!(cuModuleLoadData(ignored(), c_text(KERNELS).as_ptr().cast()));
    assert_reported(status, cudaError_enum_CUDA_ERROR_INVALID_PTX, &["sm_75", "sm_70"]);

    let mut text = [1_u8; 8];
    ok!(cuveeLastReport(text.as_mut_ptr().cast(), text.len()));
    assert_eq!(&text, b"the PTX\0");
}

#[test]
fn a_lost_context_is_reported_only_once_its_running_work_has_stopped() {
    const WORDS: usize = 8 << 20;
    let (_, context) = private_device(DeviceConfig::default());
    let (stream, memory, watch) = (stream(), pinned(4 * WORDS), Watch::this_thread());
    fill(memory, 7, WORDS, stream);
    while word(memory).load(SeqCst) != 7 {
        std::thread::yield_now();
    }
    watch.lose_context_at_nth(0, context);
    let lost = status!(cuStreamQuery(stream));
    assert_eq!(word(memory + 4 * (WORDS as u64 - 1)).load(SeqCst), 7);
    assert_eq!(lost, cudaError_enum_CUDA_ERROR_LAUNCH_FAILED);
    assert_eq!(watch.refusals(), [("cuStreamQuery", lost)]);
}

#[test]
fn memory_that_is_freed_before_its_stream_has_allocated_it_is_reported() {
    private_device(DeviceConfig::default());
    let (held, other) = (stream(), stream());
    let hold = control::hold(held);
    ok!(cuMemFreeAsync(ok!(cuMemAllocAsync(_, 4, held)), other));
    ok!(cuStreamSynchronize(other));
    drop(hold);
    let illegal = cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS;
    assert_reported(status!(cuCtxSynchronize()), illegal, &["freed before the allocation"]);
}
