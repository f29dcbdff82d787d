//! Tensors for a consumer that the tests play.

use crate::support::*;
use cuvee::interop::DataType;
use cuvee::interop::dlpack::ffi::{self, DLManagedTensor, DLManagedTensorVersioned};
use cuvee::interop::dlpack::{Abi, Export, ManagedTensor, stream_argument};
use cuvee::{DeviceBuffer, ErrorKind, Stream, driver};
use std::sync::Arc;

const LEN: usize = 24;

fn export_ones(stream: &Arc<Stream>) -> Export {
    Export::new(stream, DeviceBuffer::from_slice(stream, &[1_u32; LEN]).unwrap(), &[LEN]).unwrap()
}

/// Queues a copy of the tensor behind cuvee's back and deletes it at once, as PyTorch would.
fn consume(tensor: ManagedTensor, stream: &Stream, to: &DeviceBuffer<u32>) {
    let (raw, table) =
        (tensor.into_raw().cast::<DLManagedTensorVersioned>().as_ptr(), driver::table().unwrap());
    // SAFETY: the tensor is ready on the stream, and both sides have `LEN` elements.
    unsafe {
        let from = (*raw).dl_tensor.data as u64;
        assert_eq!((table.cuMemcpyAsync)(to.address(), from, 4 * LEN, stream.cu_stream()), 0);
        (*raw).deleter.unwrap()(raw);
    }
}

fn idle_buffer() -> DeviceBuffer<u32> {
    let stream = stream();
    let buffer = DeviceBuffer::zeroed(&stream, LEN).unwrap();
    stream.synchronize().unwrap();
    buffer
}

#[test]
fn both_structures_describe_the_buffer() {
    let stream = stream();
    let buffer = DeviceBuffer::<half::bf16>::zeroed(&stream, LEN).unwrap();
    let address = buffer.address();
    let export = Export::new(&stream, buffer, &[2, 3, 4]).unwrap();
    for (max_version, abi) in
        [(None, Abi::Legacy), (Some((0, 8)), Abi::Legacy), (Some((2, 0)), Abi::Versioned)]
    {
        let tensor = export.tensor_on(&stream, Abi::for_consumer(max_version)).unwrap();
        assert_eq!((tensor.abi(), tensor.is_read_only()), (abi, false));
        assert_eq!((tensor.shape(), tensor.strides()), (&[2, 3, 4][..], Some(&[12, 4, 1][..])));
        assert_eq!(tensor.data_type(), DataType { code: 4, bits: 16, lanes: 1 });
        assert_eq!(tensor.device(), ffi::DLDevice { device_type: 2, device_id: 0 });
        // SAFETY: nothing uses the memory.
        let same = unsafe { tensor.into_shared::<half::bf16>(&stream) };
        assert_eq!(same.unwrap().address(), address);
    }
}

#[test]
fn an_empty_tensor_has_no_address() {
    let stream = stream();
    let mut buffer = DeviceBuffer::<f32>::zeroed(&stream, 1).unwrap();
    buffer.truncate(0);
    let tensor = Export::new(&stream, buffer, &[5, 0]).unwrap().tensor_on(&stream, Abi::Legacy);
    let raw = tensor.unwrap().into_raw().cast::<DLManagedTensor>().as_ptr();
    // SAFETY: the test owns the structure.
    unsafe {
        assert!((*raw).dl_tensor.data.is_null());
        (*raw).deleter.unwrap()(raw);
    }
}

#[test]
fn a_wrong_shape_gives_the_buffer_back_and_a_wrong_stream_keeps_the_export() {
    let stream = stream();
    let buffer = DeviceBuffer::from_slice(&stream, &[1, 2, 3]).unwrap();
    let (error, buffer) = Export::new(&stream, buffer, &[2, 2]).unwrap_err();
    assert!(error.to_string().contains("[2, 2] does not have the buffer's 3"), "{error}");
    let export = Export::new(&stream, buffer, &[3]).unwrap();
    // SAFETY: none of the numbers is above 2, and the memory has no other user.
    unsafe {
        for number in [0, -2] {
            assert_fails(
                export.tensor_for(Some(number), Abi::Legacy),
                ErrorKind::InvalidArgument,
                &["not allowed"],
            );
        }
        let legacy = device().default_stream();
        let buffer = export.tensor_for(None, Abi::Legacy).unwrap().into_buffer::<i32>(&legacy);
        assert_eq!(buffer.unwrap().to_vec(&legacy).unwrap(), [1, 2, 3]);
    }
}

#[test]
fn a_consumers_stream_waits_for_a_held_producer_and_the_host_does_not() {
    isolated(|| {
        let ([producer, consumer], copy) = (streams(), idle_buffer());
        let hold = Hold::new(&producer);
        let export = export_ones(&producer);
        let number = stream_argument(&consumer) as isize;
        // SAFETY: the stream is live.
        let tensor = unsafe { export.tensor_for(Some(number), Abi::Versioned) }.unwrap();
        hold.release_soon();
        consume(tensor, &consumer, &copy);
        assert_eq!(copy.to_vec(&consumer).unwrap(), [1; LEN]);
    });
}

#[test]
fn memory_is_not_reused_before_a_held_consumer_has_read_it() {
    isolated(|| {
        for is_known in [false, true] {
            let ([producer, consumer], copy) = (streams(), idle_buffer());
            let export = export_ones(&producer);
            let number = stream_argument(&consumer) as isize;
            let tensor = match is_known {
                true => export.tensor_on(&consumer, Abi::Versioned),
                // SAFETY: the stream is live.
                false => unsafe { export.tensor_for(Some(number), Abi::Versioned) },
            };
            drop(export);
            // The memory is idle now, as far as cuvee has seen.
            [&producer, &consumer].iter().for_each(|stream| stream.synchronize().unwrap());
            Hold::new(&consumer).release_soon();
            consume(tensor.unwrap(), &consumer, &copy);
            let _reused = [(); 32].map(|()| DeviceBuffer::<u32>::zeroed(&producer, LEN).unwrap());
            assert_eq!(copy.to_vec(&consumer).unwrap(), [1; LEN]);
        }
    });
}

#[test]
fn the_cache_gets_the_memory_back_after_the_last_tensor_even_from_a_host_closure() {
    isolated(|| {
        let (stream, used) = (stream(), || device().memory_usage().used);
        let export = export_ones(&stream);
        let [first, second] = [(); 2].map(|()| export.tensor_on(&stream, Abi::Legacy).unwrap());
        drop(export);
        stream.enqueue_host(move || drop(first)).unwrap();
        stream.synchronize().unwrap();
        assert!(used() >= 4 * LEN);
        drop(second);
        cuvee::finish_drops();
        assert_eq!(used(), 0);
    });
}
