//! Tensors from a producer that the tests play.

use crate::support::*;
use cuvee::interop::DataType;
use cuvee::interop::dlpack::ffi::{self, DLManagedTensor, DLManagedTensorVersioned, DLTensor};
use cuvee::interop::dlpack::{Abi, ManagedTensor, call_due_deleters, stream_argument};
use cuvee::{Device, DeviceBuffer, ErrorKind, ManagedBuffer, Result, Stream, Uses, driver};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

struct Producer {
    memory: DeviceBuffer<u32>,
    deletions: &'static AtomicUsize,
}

fn leak<T>(value: T) -> NonNull<T> {
    NonNull::from(Box::leak(Box::new(value)))
}

fn numbers(numbers: &[i64]) -> *mut i64 {
    numbers.to_vec().leak().as_mut_ptr()
}

impl Producer {
    /// It has the numbers from 0 to 11.
    fn new() -> Self {
        let stream = stream();
        let memory = DeviceBuffer::from_slice(&stream, &Vec::from_iter(0..12)).unwrap();
        stream.synchronize().unwrap();
        Self { memory, deletions: Box::leak(Box::default()) }
    }

    fn describe(&self, shape: &[i64], strides: Option<&[i64]>) -> DLTensor {
        DLTensor {
            data: self.memory.address() as *mut _,
            device: ffi::DLDevice { device_type: ffi::DEVICE_CUDA, device_id: 0 },
            ndim: shape.len() as i32,
            dtype: DataType::of::<u32>(),
            shape: numbers(shape),
            strides: strides.map_or(ptr::null_mut(), numbers),
            byte_offset: 0,
        }
    }

    fn versioned(&self, dl_tensor: DLTensor, major: u32, flags: u64) -> Result<ManagedTensor> {
        unsafe extern "C" fn delete(tensor: *mut DLManagedTensorVersioned) {
            // SAFETY: its context is a leaked counter.
            unsafe { &*(*tensor).manager_ctx.cast::<AtomicUsize>() }.fetch_add(1, SeqCst);
        }
        let (version, deleter) = (ffi::DLPackVersion { major, minor: 7 }, Some(delete as _));
        let manager_ctx = self.deletions.as_ptr().cast();
        let raw =
            leak(DLManagedTensorVersioned { version, manager_ctx, deleter, flags, dl_tensor });
        // SAFETY: it is new, and never freed.
        unsafe { ManagedTensor::from_raw(raw.cast(), Abi::Versioned) }
    }

    fn import(&self, tensor: DLTensor, stream: &Stream) -> Result<DeviceBuffer<u32>> {
        // SAFETY: the tests order the producer's uses, and keep it until the work has finished.
        unsafe { self.versioned(tensor, 1, 0)?.into_buffer(stream) }
    }

    fn deletions(&self) -> usize {
        cuvee::finish_drops();
        self.deletions.load(SeqCst)
    }
}

#[test]
fn contiguous_tensors_of_any_shape_are_used_in_place() {
    let (producer, stream) = (Producer::new(), stream());
    type Numbers = &'static [i64];
    let cases: [(Numbers, Option<Numbers>, u32); _] = [
        (&[2, 3], None, 6),
        (&[2, 2, 2], Some(&[4, 2, 1]), 8),
        (&[1, 5, 1], Some(&[0, 1, 99]), 5),
        (&[], None, 1),
        (&[3, 0], Some(&[7, 7]), 0),
        (&[i64::MAX, i64::MAX, 0], None, 0),
    ];
    for (shape, strides, len) in cases {
        let tensor = DLTensor { byte_offset: 12, ..producer.describe(shape, strides) };
        let buffer = producer.import(tensor, &stream).unwrap();
        assert_eq!(buffer.to_vec(&stream).unwrap(), Vec::from_iter(3..3 + len));
        assert!(len == 0 || buffer.address() == producer.memory.address() + 12);
    }
    assert_eq!(producer.deletions(), cases.len());
}

#[test]
fn a_legacy_tensor_needs_no_deleter() {
    let (producer, stream) = (Producer::new(), stream());
    let dl_tensor = producer.describe(&[2], None);
    let raw = leak(DLManagedTensor { dl_tensor, manager_ctx: ptr::null_mut(), deleter: None });
    // SAFETY: the structure is never freed, and the memory is idle.
    let buffer = unsafe {
        ManagedTensor::from_raw(raw.cast(), Abi::Legacy).unwrap().into_buffer::<u32>(&stream)
    };
    assert_eq!(buffer.unwrap().to_vec(&stream).unwrap(), [0, 1]);
}

#[test]
fn a_wrong_type_device_or_layout_is_named_and_the_tensor_goes_back() {
    let (producer, stream) = (Producer::new(), stream());
    let good = producer.describe(&[2, 3], None);
    let on = |device_type, device_id| DLTensor {
        device: ffi::DLDevice { device_type, device_id },
        ..good
    };
    let cases = [
        (DLTensor { dtype: DataType::of::<f32>(), ..good }, "type is float32, where uint32"),
        (DLTensor { dtype: DataType { lanes: 2, ..good.dtype }, ..good }, "type is uint32 x 2"),
        (on(ffi::DEVICE_CPU, 0), "in the host's memory"),
        (on(ffi::DEVICE_CUDA, 3), "on CUDA device 3"),
        (on(10, 0), "DLPack's type 10"),
        (producer.describe(&[2, 3], Some(&[1, 2])), "strides are [1, 2]"),
        (producer.describe(&[3], Some(&[0])), "not contiguous"),
        (producer.describe(&[-2, 0], None), "shape [-2, 0] is impossible"),
        (producer.describe(&[1 << 32, 1 << 32], None), "impossible"),
        (DLTensor { shape: ptr::null_mut(), ..good }, "no shape"),
        (DLTensor { data: ptr::null_mut(), ..good }, "no address"),
        (DLTensor { byte_offset: 2, ..good }, "align"),
    ];
    for (tensor, words) in cases {
        assert_fails(producer.import(tensor, &stream), ErrorKind::InvalidArgument, &[words]);
    }
    assert_fails(producer.versioned(good, 2, 0), ErrorKind::Unsupported, &["DLPack 2.7"]);
    assert_eq!(producer.deletions(), cases.len() + 1);
}

#[test]
fn a_read_only_tensor_is_only_shared() {
    let (producer, stream) = (Producer::new(), stream());
    let tensor =
        || producer.versioned(producer.describe(&[2], None), 1, ffi::FLAG_READ_ONLY).unwrap();
    // SAFETY: the memory is idle.
    unsafe {
        assert_fails(
            tensor().into_buffer::<u32>(&stream),
            ErrorKind::InvalidArgument,
            &["read-only"],
        );
        assert_eq!(tensor().into_shared::<u32>(&stream).unwrap().to_vec(&stream).unwrap(), [0, 1]);
    }
}

#[test]
fn other_streams_wait_for_a_held_producer_and_the_deleter_waits_for_them() {
    isolated(|| {
        let (producer, [theirs, ours], kernels) = (Producer::new(), streams(), kernels());
        let mut copy = DeviceBuffer::zeroed(&ours, 12).unwrap();
        let (address, memset) =
            (producer.memory.address(), driver::table().unwrap().cuMemsetD32Async);
        let hold = Hold::new(&theirs);
        // SAFETY: it writes the producer's memory, behind cuvee's back.
        let status = theirs.lend(&Uses::new(), |raw| unsafe { memset(address, 9, 12, raw) });
        driver::check("cuMemsetD32Async", status.unwrap()).unwrap();

        let buffer = producer.import(producer.describe(&[12], None), &theirs).unwrap();
        kernels.copy(&ours, &buffer, &mut copy).unwrap();
        drop(buffer);
        std::thread::sleep(std::time::Duration::from_millis(20));
        assert_eq!(producer.deletions.load(SeqCst), 0);
        drop(hold);
        assert_eq!((copy.to_vec(&ours).unwrap(), producer.deletions()), (vec![9; 12], 1));
    });
}

#[test]
fn tensors_go_back_although_their_caller_has_stopped_coming_for_them() {
    isolated(|| {
        let (producer, stream) = (Producer::new(), device().default_stream());
        for _ in 0..100 {
            call_due_deleters();
            drop(producer.import(producer.describe(&[2], None), &stream).unwrap());
        }
        // Nothing but the helper threads is left to do it.
        while producer.deletions.load(SeqCst) < 100 {
            std::thread::yield_now();
        }
        assert_eq!(producer.deletions(), 100);
    });
}

#[test]
fn a_caller_is_not_given_a_tensor_that_work_still_uses() {
    isolated(|| {
        let (producer, owner) = (Producer::new(), stream());
        // SAFETY: its owner outlives it.
        let borrowed = unsafe { Stream::borrow_raw(owner.cu_stream().cast(), owner.device()) };
        let import = || producer.import(producer.describe(&[2], None), &borrowed).unwrap();
        let (finished, hold) = (import(), Hold::new(&owner));
        drop((finished, import()));
        while producer.deletions.load(SeqCst) == 0 {
            call_due_deleters();
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
        call_due_deleters();
        assert_eq!(producer.deletions.load(SeqCst), 1);
        drop(hold);
        assert_eq!(producer.deletions(), 2);
    });
}

#[test]
fn cpu_only_a_managed_tensor_belongs_to_the_gpu_that_it_was_allocated_for() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DEVICES", "2")], || {
        let producer = Producer::new();
        let managed = ManagedBuffer::<u32>::zeroed(&Device::new(1).unwrap(), 2).unwrap();
        let ordinal = |device_type, address: u64| {
            let device = ffi::DLDevice { device_type, device_id: 0 };
            let tensor =
                DLTensor { data: address as *mut _, device, ..producer.describe(&[2], None) };
            producer.versioned(tensor, 1, 0).unwrap().device_ordinal()
        };
        assert_eq!(ordinal(ffi::DEVICE_CUDA_MANAGED, managed.on_device().address()), Some(1));
        assert_eq!(ordinal(ffi::DEVICE_CUDA_MANAGED, 0), Some(0));
        assert_eq!(ordinal(ffi::DEVICE_CUDA, producer.memory.address()), Some(0));
        assert_eq!(ordinal(ffi::DEVICE_CPU, 8), None);
    });
}

#[test]
fn no_deleter_is_called_once_the_producers_are_gone() {
    isolated(|| {
        let (producer, stream) = (Producer::new(), stream());
        let buffer = producer.import(producer.describe(&[2], None), &stream).unwrap();
        cuvee::interop::dlpack::stop_calling_deleters();
        drop(buffer);
        assert_eq!(producer.deletions(), 0);
    });
}

#[test]
fn the_null_stream_is_passed_as_the_legacy_one() {
    // SAFETY: null is a default-stream handle.
    let null = unsafe { Stream::borrow_raw(ptr::null_mut(), &device()) };
    let own = stream();
    assert_eq!([&null, &own].map(|it| stream_argument(it)), [1, own.cu_stream().addr()]);
}

#[test]
fn a_borrowed_tensor_is_read_in_place_and_stays_the_callers() {
    let (producer, stream) = (Producer::new(), stream());
    let tensor = producer.versioned(producer.describe(&[2, 2], None), 1, 0).unwrap();
    // SAFETY: the producer outlives the copy, and nothing writes its memory.
    let (values, floats) =
        unsafe { (tensor.borrow_shared::<u32>(&stream), tensor.borrow_shared::<f32>(&stream)) };
    assert_fails(floats, ErrorKind::InvalidArgument, &["where float32 is needed"]);
    let values = values.unwrap();
    assert_eq!(values.address(), producer.memory.address());
    assert_eq!(values.to_vec(&stream).unwrap(), [0, 1, 2, 3]);
    drop(values);
    assert_eq!(producer.deletions(), 0);
    drop(tensor);
    assert_eq!(producer.deletions.load(SeqCst), 1);
}
