use crate::support::*;
use cuvee::{DeviceBuffer, Library, ManagedBuffer, PinnedHostBuffer};
use std::sync::Mutex;
use std::thread;

#[test]
fn handles_are_made_used_and_dropped_on_three_threads() {
    isolated(|| {
        let made = thread::spawn(|| {
            let stream = stream();
            let data = DeviceBuffer::from_slice(&stream, &[1_u32; 100]).unwrap();
            (
                data,
                stream.record_event().unwrap(),
                Library::from_bytes(KERNELS_FATBIN).unwrap(),
                stream,
            )
        });
        let (mut data, event, library, stream) = made.join().unwrap();
        let used = thread::spawn(move || {
            kernels().add(&stream, &mut data, 1).unwrap();
            event.synchronize().unwrap();
            assert!(library.has_kernel("saxpy").unwrap());
            assert_eq!(data.to_vec(&stream).unwrap(), [2; 100]);
            (data, event, library, stream)
        });
        let handles = used.join().unwrap();
        thread::spawn(move || drop(handles)).join().unwrap();
        assert_eq!((device().memory_usage().used, device().pinned_memory_usage().used), (0, 0));
    });
}

#[test]
fn threads_share_weights_streams_and_the_cache() {
    let shared: [_; 3] = streams();
    let weights = DeviceBuffer::from_slice(&shared[0], &[7_u32; 500]).unwrap();
    let total = Mutex::new(DeviceBuffer::<u32>::zeroed(&shared[1], 500).unwrap());
    thread::scope(|scope| {
        for thread in 0..8 {
            let (shared, weights, total) = (&shared, &weights, &total);
            scope.spawn(move || {
                for round in 0..50 {
                    let [a, b] = [thread, thread + round].map(|index| &shared[index as usize % 3]);
                    let mut copy = DeviceBuffer::copy_of(a, weights).unwrap();
                    kernels().add(b, &mut copy, round).unwrap();
                    kernels().add(a, &mut *total.lock().unwrap(), 1).unwrap();
                    assert_eq!(copy.to_vec(a).unwrap(), [7 + round; 500]);
                }
            });
        }
    });
    assert_eq!(total.into_inner().unwrap().to_vec(&shared[2]).unwrap(), [400; 500]);
}

#[test]
fn threads_that_write_one_symbol_never_tear_it() {
    let weights =
        Library::from_bytes(SYMBOLS_FATBIN).unwrap().global("weights", &device()).unwrap();
    thread::scope(|scope| {
        for thread in 0..4_u32 {
            let weights = &weights;
            scope.spawn(move || {
                let stream = stream();
                for round in 0..100 {
                    weights.write(&stream, [thread * 100 + round; 4]).unwrap();
                    let seen: [u32; 4] = weights.read(&stream).unwrap();
                    assert_eq!(seen, [seen[0]; 4]);
                }
            });
        }
    });
}

#[test]
fn a_process_exits_cleanly_with_statics_and_work_in_flight() {
    static GLOBAL: Mutex<Vec<DeviceBuffer<u32>>> = Mutex::new(Vec::new());
    thread_local!(static LOCAL: std::cell::RefCell<Vec<DeviceBuffer<u32>>> = const { std::cell::RefCell::new(Vec::new()) });

    let runs = std::env::var("CUVEE_TEST_EXIT_RUNS").map_or(10, |runs| runs.parse().unwrap());
    for _ in 0..runs {
        let exited = run_child(&[], || {
            let stream = stream();
            let busy = || {
                let mut data = DeviceBuffer::<u32>::zeroed(&stream, 1 << 16).unwrap();
                (0..20).for_each(|_| kernels().add(&stream, &mut data, 1).unwrap());
                data
            };
            GLOBAL.lock().unwrap().push(busy());
            LOCAL.with_borrow_mut(|local| local.push(busy()));
            let mut managed = ManagedBuffer::<u32>::zeroed(stream.device(), 100).unwrap();
            kernels().add(&stream, &mut managed, 1).unwrap();
            drop((managed, PinnedHostBuffer::register(stream.device(), vec![0_u8; 5000]), stream));
            // This runs the thread's destructors and the exit handlers, as a return from `main` does.
            std::process::exit(0);
        });
        let exited = exited.unwrap();
        assert!(exited.status.success(), "{exited:?}");
    }
}
