//! Work that spans several devices, which the CPU device stands in for.

use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::interop::GrowableBuffer;
use cuvee::interop::dlpack::{Abi, Export};
use cuvee::{Device, DeviceBuffer, ErrorKind, Stream};
use std::sync::Arc;

#[track_caller]
fn on_three_devices(body: impl FnOnce([Arc<Stream>; 3])) {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DEVICES", "3"), ("CUVEE_DEBUG", "")], || {
        body([0, 1, 2].map(|ordinal| Device::new(ordinal).unwrap().new_stream().unwrap()));
    });
}

#[test]
fn cpu_only_copies_around_a_ring_wait_for_a_held_device_and_outlive_their_sources() {
    on_three_devices(|[a, b, c]| {
        let kernels = kernels();
        let mut data = DeviceBuffer::from_slice(&a, &[0_u32; 64]).unwrap();
        let hold = Hold::new(&a);
        for (here, next) in [(&a, &b), (&b, &c), (&c, &a), (&a, &b)] {
            kernels.add(here, &mut data, 1).unwrap();
            data = DeviceBuffer::copy_of(next, &data).unwrap();
            // This takes the block that was just dropped.
            drop(DeviceBuffer::<u32>::zeroed(here, 64).unwrap());
        }
        hold.release_soon();
        assert_eq!(data.to_vec(&b).unwrap(), [4; 64]);
    });
}

#[test]
fn cpu_only_peer_access_goes_one_way_and_lets_an_algorithm_span_devices() {
    on_three_devices(|[a, b, c]| {
        let x = DeviceBuffer::from_slice(&a, &[1, 2, 3]).unwrap();
        let y = DeviceBuffer::from_slice(&b, &[4, 5, 6]).unwrap();
        let dot = |stream: &Stream| x.iter().zip(&y).map(|(x, y)| x * y).sum(stream);
        a.device().enable_peer_access(b.device()).unwrap();
        assert_eq!(dot(&a).unwrap(), 32);
        for stream in [&b, &c] {
            assert_fails(dot(stream), ErrorKind::InvalidArgument, &["enable_peer_access"]);
        }
    });
}

#[test]
fn cpu_only_a_peer_copies_a_growable_buffer_and_is_refused_a_kernel_on_it() {
    on_three_devices(|[a, b, _]| {
        let mut data = GrowableBuffer::new(a.device(), 100).unwrap();
        data.extend_from_slice(&a, &[1_u32, 2]).unwrap();
        b.device().enable_peer_access(a.device()).unwrap();
        assert_fails(
            kernels().add(&b, &mut data, 1),
            ErrorKind::InvalidArgument,
            &["copy it over"],
        );
        assert_eq!(DeviceBuffer::copy_of(&b, &data).unwrap().to_vec(&b).unwrap(), [1, 2]);
    });
}

#[test]
fn cpu_only_a_tensor_names_its_device_and_goes_to_no_other() {
    on_three_devices(|[a, b, _]| {
        let data = DeviceBuffer::from_slice(&b, &[1_u8]).unwrap();
        let (error, data) = Export::new(&a, data, &[1]).unwrap_err();
        assert!(error.to_string().contains("device 0"), "{error}");
        let tensor = Export::new(&b, data, &[1]).unwrap().tensor_on(&b, Abi::Versioned).unwrap();
        assert_eq!(tensor.device().device_id, 1);
        // SAFETY: it is refused.
        let refused = unsafe { tensor.into_buffer::<u8>(&a) };
        assert_fails(refused, ErrorKind::InvalidArgument, &["on CUDA device 1", "device 0"]);
    });
}
