#![cfg(target_os = "linux")]

use crate::*;

#[test]
fn another_process_waits_for_our_event_and_changes_our_memory() {
    let run = process::child(|handles| {
        let mut bytes = handles.split(' ').map(|byte| byte.parse().unwrap());
        let mut next = || std::array::from_fn(|_| bytes.next().unwrap());
        let (stream, add_one) = set_up();
        let memory = ok!(cuIpcOpenMemHandle(_, CUipcMemHandle { reserved: next() }, 1));
        let event = ok!(cuIpcOpenEventHandle(_, CUipcEventHandle { reserved: next() }));
        assert_eq!(status!(cuEventQuery(event)), cudaError_enum_CUDA_ERROR_NOT_READY);
        ok!(cuStreamWaitEvent(stream, event, 0));
        assert_eq!(launch(add_one, 2, stream, &[memory, memory, 4]), 0);
        // This lets the parent's stream go on to its fill, and to the event.
        ok!(cuStreamWriteValue32(crate::stream(), memory + 8, 1, 0));
        ok!(cuCtxSynchronize());
        ok!(cuIpcCloseMemHandle(memory));
    });
    let (stream, _) = set_up();
    let (memory, event) = (allocate(12), ok!(cuEventCreate(_, 6)));
    fill(memory, 0, 3, stream);
    ok!(cuStreamSynchronize(stream));
    ok!(cuStreamWaitValue32(stream, memory + 8, 1, 0));
    fill(memory, 5, 1, stream);
    ok!(cuEventRecord(event, stream));
    let memory_handle: CUipcMemHandle = ok!(cuIpcGetMemHandle(_, memory));
    let event_handle: CUipcEventHandle = ok!(cuIpcGetEventHandle(_, event));
    let bytes = [memory_handle.reserved, event_handle.reserved].concat();
    run(&bytes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "), &[]);
    assert_eq!(download(memory, stream), [6, 1]);
}
