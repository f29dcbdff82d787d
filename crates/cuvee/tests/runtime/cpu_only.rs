//! What only the CPU device can stage or count.

use crate::support::*;
use cuvee::memory::{Cache, PinnedMemory, Pitched, Resource};
use cuvee::{
    Device, DeviceBuffer, ErrorKind, Launch, Library, ManagedBuffer, Module, PinnedHostBuffer,
};
use cuvee_cpu::control::Watch;

#[track_caller]
fn on_cpu(variables: &[(&str, &str)], body: impl FnOnce()) {
    in_child(&[&[("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], variables].concat(), body);
}

#[test]
fn a_thousand_launches_make_a_thousand_launch_calls_and_no_event_calls() {
    on_cpu(&[], || {
        let ([stream, _second], kernels) = (streams(), kernels());
        let [from, mut to] = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&stream, 8).unwrap());
        let watch = Watch::process();
        (0..1000).for_each(|_| kernels.copy(&stream, &from, &mut to).unwrap());
        assert_eq!(
            Vec::from_iter(watch.calls()),
            [("cuCtxGetCurrent", 1000), ("cuLaunchKernelEx", 1000)]
        );
    });
}

#[test]
fn a_warm_allocation_calls_no_driver() {
    on_cpu(&[], || {
        let stream = stream();
        let allocate = || {
            drop((
                DeviceBuffer::<u8>::uninit(&stream, 1 << 20).unwrap(),
                PinnedHostBuffer::<u8>::uninit(stream.device(), 100).unwrap(),
            ))
        };
        allocate();
        let watch = Watch::process();
        (0..100).for_each(|_| allocate());
        assert_eq!(watch.total(), 0);
    });
}

#[test]
fn a_result_that_has_crossed_is_waited_for_once() {
    on_cpu(&[], || {
        let ([a, b], kernels) = (streams(), kernels());
        let mut to = DeviceBuffer::<u32>::zeroed(&b, 8).unwrap();
        let _hold = Hold::new(&a);
        let from = DeviceBuffer::<u32>::zeroed(&a, 8).unwrap();
        let watch = Watch::this_thread();
        (0..100).for_each(|_| kernels.copy(&b, &from, &mut to).unwrap());
        assert_eq!((watch.count("cuStreamWaitEvent"), watch.count("cuEventRecord")), (1, 1));
    });
}

#[test]
fn streams_and_their_events_are_all_destroyed() {
    on_cpu(&[], || {
        let kernels = kernels();
        let mut data = DeviceBuffer::from_slice(&stream(), &[0_u32; 8]).unwrap();
        cuvee::finish_drops();
        let watch = Watch::process();
        for _ in 0..50 {
            let stream = stream();
            (0..10).for_each(|_| kernels.add(&stream, &mut data, 1).unwrap());
        }
        cuvee::finish_drops();
        assert_eq!(
            (watch.count_prefixed("cuStreamCreate"), watch.count("cuStreamDestroy")),
            (50, 50)
        );
        assert_eq!(watch.count("cuEventCreate"), watch.count("cuEventDestroy"));
    });
}

const INCREMENT: &str = "
    .version 7.0
    .target sm_75
    .address_size 64
    .visible .entry increment(.param .u64 counter) {
        .reg .u64 %counter;
        ld.param.u64 %counter, [counter];
        red.add.u32 [%counter], 1;
        ret;
    }";

fn count_to_32() -> Library {
    let (stream, library) = (stream(), Library::from_bytes(INCREMENT.as_bytes()).unwrap());
    let mut counter = DeviceBuffer::from_slice(&stream, &[0_u32]).unwrap();
    let increment = library.kernel::<fn(*mut u32)>("increment").unwrap();
    // SAFETY: it adds to one word, atomically.
    unsafe { increment.launch(&stream, Launch::new(1, 32), (&mut counter,)) }.unwrap();
    assert_eq!(counter.to_vec(&stream).unwrap(), [32]);
    library
}

#[test]
fn a_12_0_driver_runs_the_basics_and_names_the_version_that_the_rest_needs() {
    on_cpu(&[("CUVEE_CPU_DRIVER_VERSION", "12.0")], || {
        assert_fails(
            count_to_32().kernel_names(),
            ErrorKind::DriverTooOld,
            &["CUDA 12.4", "supports 12.0"],
        );
    });
}

#[test]
fn a_driver_from_the_future_works() {
    on_cpu(&[("CUVEE_CPU_DRIVER_VERSION", "99.0")], || {
        assert_eq!(count_to_32().kernel_names().unwrap(), ["increment"]);
        assert_eq!(cuvee::driver::version().unwrap().to_string(), "99.0");
    });
}

#[test]
fn managed_buffers_are_refused_without_concurrent_access() {
    on_cpu(&[("CUVEE_CPU_CONCURRENT_MANAGED_ACCESS", "0")], || {
        assert_fails(
            ManagedBuffer::<u8>::zeroed(&device(), 8),
            ErrorKind::Unsupported,
            &["pinned"],
        );
        let (stream, visits) =
            (stream(), Library::from_bytes(SYMBOLS_FATBIN).unwrap().managed("visits").unwrap());
        visits.write(&stream, 3).unwrap();
        assert_eq!(visits.read::<i32>(&stream).unwrap(), 3);
    });
}

#[test]
fn two_devices_interleave_and_keep_their_memory_apart() {
    on_cpu(&[("CUVEE_CPU_DEVICES", "2")], || {
        let [a, b] = [0, 1].map(|ordinal| Device::new(ordinal).unwrap().new_stream().unwrap());
        let mut first = DeviceBuffer::from_slice(&a, &[1_u32; 8]).unwrap();
        kernels().add(&a, &mut first, 1).unwrap();
        let mut second = DeviceBuffer::copy_of(&b, &first).unwrap();
        kernels().add(&b, &mut second, 1).unwrap();
        assert_eq!((first.device_ordinal(), second.device_ordinal()), (Some(0), Some(1)));

        assert_fails(
            kernels().add(&b, &mut first, 1),
            ErrorKind::InvalidArgument,
            &["device 0", "enable_peer_access"],
        );
        let only_first = Module::from_bytes(a.device(), KERNELS_FATBIN)
            .unwrap()
            .kernel::<fn()>("trap_now")
            .unwrap();
        // SAFETY: it touches no memory.
        assert_fails(
            unsafe { only_first.launch(&b, Launch::new(1, 1), ()) },
            ErrorKind::InvalidArgument,
            &["Library"],
        );

        b.device().enable_peer_access(a.device()).unwrap();
        kernels().add(&b, &mut first, 10).unwrap();
        assert_eq!(
            (first.to_vec(&a).unwrap(), second.to_vec(&b).unwrap()),
            (vec![12; 8], vec![3; 8])
        );
    });
}

#[test]
fn a_fault_just_past_a_buffer_is_found_inside_its_cached_block() {
    on_cpu(&[], || {
        let (stream, add_to) =
            (stream(), kernels().library.kernel::<fn(*mut u32, u32, u32)>("add_to").unwrap());
        let mut data = DeviceBuffer::<u32>::zeroed(&stream, 10).unwrap();
        // SAFETY: it is not; the CPU device stops it.
        unsafe { add_to.launch(&stream, Launch::new(1, 32), (&mut data, 1, 11)) }.unwrap();
        assert_fails(stream.synchronize(), ErrorKind::ContextLost, &["add_to", "out of bounds"]);
    });
}

#[test]
fn a_kernel_outlives_the_foreign_contexts_that_it_ran_in() {
    on_cpu(&[], || {
        let (kernels, table) = (kernels(), cuvee::driver::table().unwrap());
        let mut shared = PinnedHostBuffer::<u32>::zeroed(&device(), 4).unwrap();
        for _ in 0..3 {
            let (mut context, watch) = (std::ptr::null_mut(), Watch::process());
            // SAFETY: the context is destroyed after all that was made from it.
            unsafe {
                assert_eq!((table.cuCtxCreate)(&mut context, 0, 0), 0);
                let stream = Device::borrow_raw(context.cast(), 0, 0).default_stream();
                kernels.add(&stream, &mut shared, 1).unwrap();
                drop((DeviceBuffer::<u8>::zeroed(&stream, 8).unwrap(), stream));
                cuvee::finish_drops();
                assert_eq!(watch.count("cuEventCreate"), watch.count("cuEventDestroy"));
                assert_eq!(watch.count_prefixed("cuStreamCreate"), watch.count("cuStreamDestroy"));
                assert_eq!((table.cuCtxDestroy)(context), 0);
            }
        }
        assert_eq!(shared[..], [3; 4]);
    });
}

#[test]
fn a_rectangle_with_no_gaps_on_another_device_crosses_to_and_from_the_host() {
    on_cpu(&[("CUVEE_CPU_DEVICES", "2")], || {
        let [here, there] =
            [0, 1].map(|ordinal| Device::new(ordinal).unwrap().new_stream().unwrap());
        let (mut far, mut back) = (DeviceBuffer::<u8>::zeroed(&there, 4).unwrap(), [0; 5]);
        let shape = Pitched { width: 2, height: 2, from_pitch: 3, to_pitch: 2 };
        far.copy_2d_from_slice(&here, &[1, 2, 9, 3, 4], shape).unwrap();
        far.copy_2d_to_slice(&here, &mut back, Pitched { from_pitch: 2, to_pitch: 3, ..shape })
            .unwrap();
        assert_eq!(back, [1, 2, 0, 3, 4]);
    });
}

#[test]
fn a_cache_with_room_for_few_small_blocks_reuses_them() {
    on_cpu(&[], || {
        let stream = stream();
        let cache = Resource::new(Cache::new(PinnedMemory::new(stream.device()), 128 << 10));
        let (from, watch) =
            (DeviceBuffer::<u8>::zeroed(&stream, 16 << 10).unwrap(), Watch::process());
        for _ in 0..50 {
            let block = PinnedHostBuffer::<u8>::uninit_in(&cache, from.len()).unwrap();
            drop(block.into_copy_of(&stream, &from).unwrap());
            // Cuvee does not see this wait, and has to ask.
            let wait = cuvee::driver::table().unwrap().cuStreamSynchronize;
            // SAFETY: the stream is live.
            let status = unsafe { wait(stream.cu_stream()) };
            assert_eq!(status, 0);
        }
        cuvee::finish_drops();
        assert_eq!((watch.count("cuMemHostAlloc"), watch.count("cuMemFreeHost")), (8, 0));
    });
}

#[test]
fn pinned_memory_comes_from_the_driver_if_registering_fails() {
    on_cpu(&[], || {
        let (device, watch) = (device(), Watch::this_thread());
        watch
            .fail_next("cuMemHostRegister", cuvee::sys::cudaError_enum_CUDA_ERROR_OPERATING_SYSTEM);
        assert_eq!(*PinnedHostBuffer::from_slice(&device, &[1, 2]).unwrap(), [1, 2]);
        assert_eq!(watch.count("cuMemHostAlloc"), 1);
    });
}
