//! Deleters that run on the caller's thread.

use crate::support::*;
use cuvee::interop::DataType;
use cuvee::interop::dlpack::{Abi, Export, ManagedTensor, call_due_deleters, ffi};
use cuvee::{DeviceBuffer, Stream, driver, finish_drops};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

/// Holds up the helper thread that drops it, between two meetings.
struct Gate(Arc<Barrier>);

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.wait();
        self.0.wait();
    }
}

fn queue_gate() -> Arc<Barrier> {
    let meeting = Arc::new(Barrier::new(2));
    // SAFETY: it has no elements.
    drop(unsafe {
        DeviceBuffer::<u32>::borrow_raw_with_owner(0, 0, &device(), Gate(meeting.clone()))
    });
    meeting
}

/// Runs `body` while `tensor` is due, and the helper is kept from giving it back.
fn while_due(tensor: ManagedTensor, stream: &Stream, body: impl FnOnce()) {
    // SAFETY: nothing else uses its memory.
    let buffer = unsafe { tensor.into_buffer::<u32>(stream) }.unwrap();
    stream.synchronize().unwrap();
    let before = queue_gate();
    before.wait();
    drop(buffer);
    let after = queue_gate();
    before.wait();
    after.wait();
    body();
    after.wait();
    finish_drops();
}

const NOT_FREED: i64 = -1;
static FREE_STATUS: AtomicI64 = AtomicI64::new(NOT_FREED);

fn tensor_that_frees() -> ManagedTensor {
    unsafe extern "C" fn delete(tensor: *mut ffi::DLManagedTensor) {
        // SAFETY: the tensor owns this allocation.
        let status =
            unsafe { (driver::table().unwrap().cuMemFree)((*tensor).dl_tensor.data as u64) };
        FREE_STATUS.store(status.into(), SeqCst);
    }
    let (allocate, mut address) = (driver::table().unwrap().cuMemAlloc, 0);
    // SAFETY: the call only writes its answer.
    assert_eq!(device().with_context(|| unsafe { allocate(&mut address, 4) }).unwrap(), 0);
    let dl_tensor = ffi::DLTensor {
        data: address as *mut _,
        device: ffi::DLDevice { device_type: ffi::DEVICE_CUDA, device_id: 0 },
        ndim: 0,
        dtype: DataType::of::<u32>(),
        shape: ptr::null_mut(),
        strides: ptr::null_mut(),
        byte_offset: 0,
    };
    let raw =
        ffi::DLManagedTensor { dl_tensor, manager_ctx: ptr::null_mut(), deleter: Some(delete) };
    // SAFETY: it is new, and never freed.
    unsafe { ManagedTensor::from_raw(NonNull::from(Box::leak(Box::new(raw))).cast(), Abi::Legacy) }
        .unwrap()
}

#[test]
fn a_deleter_that_frees_leaves_another_librarys_capture_whole() {
    isolated(|| {
        let ([ours, theirs], table) = (streams(), driver::table().unwrap());
        // SAFETY: nothing else uses the captured stream, and the graph is never launched.
        while_due(tensor_that_frees(), &ours, || unsafe {
            let global_mode = 0;
            assert_eq!((table.cuStreamBeginCapture)(theirs.cu_stream(), global_mode), 0);
            call_due_deleters();
            let ended = (table.cuStreamEndCapture)(theirs.cu_stream(), &mut ptr::null_mut());
            assert_eq!((FREE_STATUS.load(SeqCst), ended), (0, 0));
        });
    });
}

#[test]
fn a_host_closure_leaves_deleters_to_the_helper() {
    isolated(|| {
        let stream = stream();
        while_due(tensor_that_frees(), &stream, || {
            stream.enqueue_host(call_due_deleters).unwrap();
            stream.synchronize().unwrap();
            assert_eq!(FREE_STATUS.load(SeqCst), NOT_FREED);
        });
        assert_eq!(FREE_STATUS.load(SeqCst), 0);
    });
}

#[test]
fn an_export_that_must_wait_for_the_device_does_not_hold_up_the_caller() {
    isolated(|| {
        let [stream, busy] = streams();
        let buffer = DeviceBuffer::<u32>::zeroed(&stream, 4).unwrap();
        let export = Export::new(&stream, buffer, &[4]).unwrap();
        // SAFETY: -1 names no stream.
        let tensor = unsafe { export.tensor_for(Some(-1), Abi::Versioned) }.unwrap();
        while_due(tensor, &stream, || {
            let _hold = Hold::new(&busy);
            call_due_deleters();
            assert!(!busy.query().unwrap());
        });
    });
}
