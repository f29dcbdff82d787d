//! Living beside another library, which these tests play through the raw driver.

use crate::support::*;
use cuvee::{Device, DeviceBuffer, Event, Launch, Library, Module, Stream, driver, sys};
use std::ptr::null_mut;
use std::sync::Arc;

/// Calls the driver, whose first parameter receives the answer.
macro_rules! raw {
    ($name:ident($($argument:expr),*)) => {{
        let mut answer = Default::default();
        assert_eq!((driver::table().unwrap().$name)(&mut answer, $($argument),*), 0);
        answer
    }};
}

fn current_context() -> sys::CUcontext {
    // SAFETY: the call only writes its answer.
    unsafe { raw!(cuCtxGetCurrent()) }
}

#[test]
fn a_foreign_context_and_stream_work_and_stay_their_owners() {
    isolated(|| {
        let table = driver::table().unwrap();
        // SAFETY: each handle is live until it is destroyed at the end.
        unsafe {
            let context: sys::CUcontext = raw!(cuCtxCreate(0, 0));
            let raw_stream: sys::CUstream = raw!(cuStreamCreate(1));
            let address: sys::CUdeviceptr = raw!(cuMemAlloc(16));
            assert_eq!((table.cuMemsetD32Async)(address, 5, 4, raw_stream), 0);
            {
                let borrowed = Device::borrow_raw(context.cast(), 0, 0);
                assert_ne!(borrowed, device());
                let theirs = Stream::borrow_raw(raw_stream.cast(), &borrowed);
                let mut data = DeviceBuffer::<u32>::borrow_raw(address, 4, &borrowed).unwrap();
                kernels().add(&theirs, &mut data, 1).unwrap();
                let ours = borrowed.new_stream().unwrap();
                assert_eq!(
                    DeviceBuffer::copy_of(&ours, &data).unwrap().to_vec(&ours).unwrap(),
                    [6; 4]
                );
                DeviceBuffer::<u8>::zeroed(&stream(), 8).unwrap();
            }
            cuvee::finish_drops();
            assert_eq!(
                current_context(),
                context,
                "work on the primary context left theirs current"
            );
            assert_eq!((table.cuMemsetD32Async)(address, 0, 4, raw_stream), 0);
            assert_eq!((table.cuStreamSynchronize)(raw_stream), 0);
            assert_eq!((table.cuCtxDestroy)(context), 0);
        }
        assert_eq!(
            DeviceBuffer::from_slice(&stream(), &[1]).unwrap().to_vec(&stream()).unwrap(),
            [1]
        );
    });
}

#[test]
fn a_thread_with_no_context_keeps_the_primary_one() {
    let (before, after) =
        std::thread::spawn(|| (current_context().addr(), (stream(), current_context().addr()).1))
            .join()
            .unwrap();
    assert_eq!((before, after), (0, device().cu_ctx().addr()));
}

#[test]
fn held_work_on_a_borrowed_stream_is_waited_for_after_its_owner_destroys_it() {
    isolated(|| {
        let (ours, kernels) = (stream(), kernels());
        let mut data = DeviceBuffer::<u32>::zeroed(&ours, 100).unwrap();
        // SAFETY: the handle is not used after the stream is destroyed.
        unsafe {
            let raw_stream: sys::CUstream = raw!(cuStreamCreate(1));
            let theirs = Stream::borrow_raw(raw_stream.cast(), ours.device());
            Hold::new(&theirs).release_soon();
            kernels.add(&theirs, &mut data, 1).unwrap();
            assert_eq!((driver::table().unwrap().cuStreamDestroy)(raw_stream), 0);
        }
        assert_eq!(data.to_vec(&ours).unwrap(), [1; 100]);
    });
}

#[test]
fn the_held_per_thread_handle_is_another_stream_on_each_thread() {
    isolated(|| {
        let kernels = kernels();
        // SAFETY: the per-thread handle is always valid.
        let per_thread =
            unsafe { Stream::borrow_raw(std::ptr::without_provenance_mut(2), &device()) };
        let mut data = DeviceBuffer::<u32>::zeroed(&per_thread, 100).unwrap();
        Hold::new(&per_thread).release_soon();
        kernels.add(&per_thread, &mut data, 1).unwrap();
        let seen = std::thread::scope(|scope| {
            scope.spawn(|| data.to_vec(&per_thread).unwrap()).join().unwrap()
        });
        assert_eq!(seen, [1; 100]);
    });
}

#[test]
fn owners_live_until_the_held_work_has_done_with_them() {
    isolated(|| {
        let (stream, owner) = (stream(), Arc::new(()));
        let device = stream.device();
        let (module, library) =
            (Module::from_bytes(device, KERNELS_FATBIN).unwrap(), kernels().library.cu_library());
        let (memory, event) =
            (DeviceBuffer::<u32>::zeroed(&stream, 4).unwrap(), device.new_event().unwrap());
        // SAFETY: each source outlives all that is borrowed from it, and the kernel has 4 elements.
        unsafe {
            let others = (
                Device::borrow_raw_with_owner(
                    device.cu_ctx().cast(),
                    device.cu_device(),
                    0,
                    owner.clone(),
                ),
                Stream::borrow_raw_with_owner(stream.cu_stream().cast(), device, owner.clone()),
                Event::borrow_raw_with_owner(event.cu_event().cast(), device, owner.clone()),
                Library::borrow_raw_with_owner(library.cast(), owner.clone()),
            );
            let code =
                Module::borrow_raw_with_owner(module.cu_module().cast(), device, owner.clone());
            let mut data = DeviceBuffer::<u32>::borrow_raw_with_owner(
                memory.address(),
                4,
                device,
                owner.clone(),
            )
            .unwrap();
            assert_eq!(Arc::strong_count(&owner), 7);
            assert!(others.0 == *device && others.3.has_kernel("saxpy").unwrap());
            others.2.record(&others.1).unwrap();
            drop(others);
            cuvee::finish_drops();

            let add_to = code.kernel::<fn(*mut u32, u32, u32)>("add_to").unwrap();
            let hold = Hold::new(&stream);
            add_to.launch(&stream, Launch::new(1, 4), (&mut data, 1, 4)).unwrap();
            drop((add_to, code, data));
            std::thread::sleep(std::time::Duration::from_millis(50));
            assert_eq!(Arc::strong_count(&owner), 3);
            drop(hold);
        }
        cuvee::finish_drops();
        assert_eq!((Arc::strong_count(&owner), memory.to_vec(&stream).unwrap()), (1, vec![1; 4]));
        assert_ne!(event.cu_event(), null_mut());
    });
}
