//! Planted bugs against the bounds of allocations, cached blocks and declared arguments.

use crate::*;

const ILLEGAL: CUresult = cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS;
const INVALID: CUresult = cudaError_enum_CUDA_ERROR_INVALID_VALUE;

/// Runs `add_one` in place over some words, and gives the stream's status afterwards.
fn touch((stream, add_one): (CUstream, CUfunction), memory: CUdeviceptr, words: u32) -> CUresult {
    assert_eq!(launch(add_one, words, stream, &[memory, memory, 4]), 0);
    status!(cuStreamSynchronize(stream))
}

#[test]
fn a_kernel_may_not_pass_the_end_of_an_allocation() {
    let (device, memory) = (set_up(), allocate(40));
    assert_eq!(touch(device, memory, 10), 0);
    assert_reported(
        touch(device, memory, 11),
        ILLEGAL,
        &["add_one", "device allocation (40 bytes"],
    );
}

#[test]
fn a_kernel_may_not_use_freed_memory() {
    let (device, memory) = (set_up(), allocate(40));
    ok!(cuMemFree(memory));
    allocate(40);
    assert_reported(touch(device, memory, 1), ILLEGAL, &["free"]);
}

#[test]
fn a_buffer_in_a_cached_block_has_its_own_bounds() {
    let (device, block) = (set_up(), allocate(4096) + 512);
    ok!(cuveeSetLiveBytes(block, 512, 40));
    assert_eq!(touch(device, block, 10), 0);
    let status = status!(cuMemsetD8Async(block, 0, 41, device.0));
    assert_reported(status, INVALID, &["41 bytes", "device buffer (40 bytes"]);
    assert_reported(touch(device, block, 11), ILLEGAL, &["device buffer (40 bytes"]);
}

#[test]
fn queued_work_keeps_the_bounds_that_it_was_queued_under() {
    let (device @ (stream, add_one), block) = (set_up(), allocate(512));
    ok!(cuveeSetLiveBytes(block, 512, 400));
    let hold = control::hold(stream);
    assert_eq!(launch(add_one, 100, stream, &[block, block, 4]), 0);
    ok!(cuveeSetLiveBytes(block, 512, 0));
    drop(hold);
    ok!(cuStreamSynchronize(stream));
    assert_reported(touch(device, block, 1), ILLEGAL, &["free"]);
}

#[test]
fn a_declaration_forbids_stores_through_a_read_for_one_launch() {
    let (device @ (stream, add_one), memory) = (set_up(), allocate(64));
    let read = DeclaredUse { address: memory, bytes: 32, writes: false };
    let uses = [read, DeclaredUse { address: memory + 32, bytes: 32, writes: true }];
    ok!(cuveeDeclareUses(uses.as_ptr(), 2));
    assert_eq!(launch(add_one, 8, stream, &[memory + 32, memory, 4]), 0);
    assert_eq!(touch(device, memory, 8), 0);
    ok!(cuveeDeclareUses(uses.as_ptr(), 2));
    assert_reported(touch(device, memory, 8), ILLEGAL, &["bytes 0..32 of"]);
}

#[test]
fn unwritten_memory_is_reported_on_request_also_in_a_reused_block() {
    type Read = fn((CUstream, CUfunction), CUdeviceptr) -> CUresult;
    let reads: [Read; 2] = [
        |device, memory| touch(device, memory, 2),
        |_, memory| status!(cuMemcpyDtoH(ignored::<u64>().cast(), memory, 8)),
    ];
    for read in reads {
        private_device(DeviceConfig { check_unwritten: true, ..Default::default() });
        let (device, block) = ((null_mut(), function(module(), c"add_one")), allocate(512));
        fill(block, 0, 2, null_mut());
        assert_eq!(read(device, block), 0);
        ok!(cuveeSetLiveBytes(block, 512, 8));
        fill(block, 0, 1, null_mut());
        assert_reported(read(device, block), ILLEGAL, &["written"]);
    }
}

#[test]
fn another_devices_memory_needs_peer_access_except_in_copies() {
    let (owner, owners_context) = private_device(DeviceConfig::default());
    let (memory, device) = (allocate(4), set_up());
    fill(memory, 1, 1, device.0);
    ok!(cuCtxEnablePeerAccess(owners_context, 0));
    assert_eq!(touch(device, memory, 1), 0);
    ok!(cuCtxDisablePeerAccess(owners_context));
    assert_eq!(download(memory, device.0), [2]);
    assert_reported(touch(device, memory, 1), ILLEGAL, &[&format!("device {owner}")]);
}
