//! The child of a `fork`, and what it leaves of its parent.

use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::interop::GrowableBuffer;
use cuvee::memory::Mailbox;
use cuvee::{Device, DeviceBuffer, ErrorKind, Graph, Library, ManagedBuffer, PinnedHostBuffer};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Runs `child` in a forked process, which then exits as a program does, with its exit handlers.
/// In the parent `child` is given back unused.
#[track_caller]
fn in_fork<F: FnOnce()>(child: F) -> F {
    // SAFETY: the child uses only cuvee and the heap, which the C library makes safe after a fork.
    unsafe {
        let process = libc::fork();
        if process == 0 {
            libc::alarm(20);
            libc::exit(catch_unwind(AssertUnwindSafe(child)).is_err().into());
        }
        let mut status = -1;
        assert_eq!((libc::waitpid(process, &mut status, 0), status), (process, 0));
    }
    child
}

#[track_caller]
fn assert_forked<T>(result: cuvee::Result<T>) {
    assert_fails(result, ErrorKind::Forked, &["`fork`"]);
}

#[test]
fn a_child_gets_errors_and_can_drop_everything_while_work_is_held() {
    isolated(|| {
        let ([stream, held], device) = (streams(), device());
        let library = Library::from_bytes(KERNELS_FATBIN).unwrap();
        let mut data = DeviceBuffer::from_slice(&stream, &[1_u32, 2, 3]).unwrap();
        let total = data.iter().sum(stream.deferred()).unwrap();
        let pinned = PinnedHostBuffer::from_slice(&device, &[4_u32]).unwrap();
        let registered = PinnedHostBuffer::register(&device, vec![5_u32; 9]).unwrap();
        let managed = ManagedBuffer::from_slice(&device, &[6_u32]).unwrap();
        let mut growable = GrowableBuffer::<u8>::new(&device, 1 << 30).unwrap();
        growable.resize(&stream, 1).unwrap();
        let large = |capture: &cuvee::Stream| DeviceBuffer::<u8>::zeroed(capture, 3 << 20);
        let (mut graph, result) = Graph::capture(&device, |capture| large(capture)).unwrap();
        let mailboxes = [(); 2].map(|()| Mailbox::new(&stream, 1).unwrap());
        kernels();
        let hold = Hold::new(&held);
        let finished = held.finished();
        let mut pending = PinnedHostBuffer::register(&device, vec![0_u8; 64]).unwrap();
        pending.on_device_mut().fill_zero(&held).unwrap();
        drop(pending);

        let _unused = in_fork(move || {
            assert_forked(Device::new(0));
            assert_forked(device.new_stream());
            assert_forked(device.synchronize());
            assert_forked(device.trim());
            assert_forked(stream.synchronize());
            assert_forked(DeviceBuffer::<u8>::uninit(&stream, 3));
            assert_forked(PinnedHostBuffer::<u8>::zeroed(&device, 3));
            assert_forked(data.to_vec(&stream));
            assert_forked(data.iter().sum(&stream));
            assert_forked(total.read(&stream));
            assert_forked(kernels().add(&stream, &mut data, 1));
            assert_forked(Library::from_bytes(KERNELS_PTX));
            assert_forked(graph.replay(&stream));
            assert_forked(growable.reserve(8 << 20));
            assert_forked(pollster::block_on(finished));
            assert_forked(pinned.try_as_slice());
            assert_forked(managed.try_as_slice());
            let [waited, dropped] = mailboxes;
            assert_forked(waited.wait());
            drop((dropped, library, data, total, pinned, registered, managed, growable));
            drop((graph, result, stream, held, device));
            cuvee::finish_drops();
            cuvee::interop::dlpack::stop_calling_deleters();
        });
        drop(hold);
    });
}

#[test]
fn a_child_needs_none_of_the_locks_that_other_threads_held() {
    isolated(|| {
        let (stream, is_done) = (stream(), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    let mut data = DeviceBuffer::from_slice(&stream, &[1_u32; 9]).unwrap();
                    drop((stream.device().new_stream(), data.iter().sum(&stream)));
                    data.sort(&stream).unwrap();
                    (0..999).for_each(|_| drop(Mailbox::new(&stream, 1)));
                    stream.device().trim().unwrap();
                }
            });
            let forks = catch_unwind(AssertUnwindSafe(|| {
                for _ in 0..40 {
                    let (own, stream) = (crate::support::stream(), &stream);
                    let mut data = DeviceBuffer::<u32>::zeroed(stream, 9).unwrap();
                    drop(in_fork(move || {
                        assert_forked(data.iter().sum(stream));
                        assert_forked(data.sort(stream));
                        assert_forked(Mailbox::new(stream, 1));
                        assert_forked(DeviceBuffer::<u32>::zeroed(stream, 9));
                        drop((data, own));
                    }));
                }
            }));
            is_done.store(true, Relaxed);
            forks.unwrap();
        });
    });
}

#[test]
fn cache_pinned_pages_stay_with_the_parent() {
    isolated(|| {
        let stream = stream();
        for len in [64, 8 << 20] {
            let mut pinned = PinnedHostBuffer::<u8>::zeroed(stream.device(), len).unwrap();
            let page = pinned.as_mut_ptr().map_addr(|address| address & !0xffff);
            _ = in_fork(|| {
                // SAFETY: it only asks whether the page is mapped.
                assert_eq!(unsafe { libc::madvise(page.cast(), 1, libc::MADV_NORMAL) }, -1);
            });
            pinned.fill(7);
            assert!(pinned.on_device().iter().all(&stream, |byte| byte.eq(7)).unwrap());
        }
    });
}

#[test]
fn a_child_that_is_forked_before_the_first_use_has_the_gpu() {
    isolated(|| {
        _ = in_fork(|| {
            let stream = stream();
            assert_eq!(
                DeviceBuffer::from_slice(&stream, &[1]).unwrap().to_vec(&stream).unwrap(),
                [1]
            );
        });
    });
}
