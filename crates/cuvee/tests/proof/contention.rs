//! Threads that use the same memory at once, as graphs and symbols allow.

use crate::support::*;
use cuvee::{DeviceBuffer, Graph, Launch, Library};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const ROUNDS: u32 = 100;

#[test]
fn replays_and_launches_that_race_to_add_to_two_buffers_lose_no_addition() {
    let (kernels, [own, first, second]) = (kernels(), streams());
    let mut pair = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&own, 64).unwrap());
    let mut add_to_both = |stream: &cuvee::Stream, amount| {
        pair.iter_mut().try_for_each(|data| kernels.add(stream, data, amount))
    };
    let graphs = [(first, 1 << 8), (second, 1 << 16)].map(|(stream, amount)| {
        (Graph::capture(&device(), |capture| add_to_both(capture, amount)).unwrap().0, stream)
    });
    std::thread::scope(|scope| {
        for (mut graph, stream) in graphs {
            scope.spawn(move || (0..ROUNDS).for_each(|_| graph.replay(&stream).unwrap()));
        }
        (0..ROUNDS).for_each(|_| add_to_both(&own, 1).unwrap());
    });
    for data in pair {
        assert_eq!(data.to_vec(&own).unwrap(), [ROUNDS * 0x01_0101; 64]);
    }
}

const COPY_LEVEL: &str = "
    .version 7.0
    .target sm_75
    .address_size 64
    .visible .global .u32 level;
    .visible .entry copy_level(.param .u64 to) {
        .reg .u64 %to;
        .reg .u32 %level;
        ld.param.u64 %to, [to];
        ld.global.u32 %level, [level];
        st.u32 [%to], %level;
        ret;
    }";

#[test]
fn a_symbol_gets_written_while_many_threads_keep_launching() {
    isolated(|| {
        let library = Library::from_bytes(COPY_LEVEL.as_bytes()).unwrap();
        let copy_level = library.kernel::<fn(*mut u32)>("copy_level").unwrap();
        let (level, is_written) =
            (library.global("level", &device()).unwrap(), AtomicBool::new(false));
        let (started, has_started) = std::sync::mpsc::channel();
        let keep_launching = || {
            let stream = stream();
            let mut seen = DeviceBuffer::<u32>::zeroed(&stream, 1).unwrap();
            // SAFETY: it writes one element.
            let mut launch =
                || unsafe { copy_level.launch(&stream, Launch::new(1, 1), (&mut seen,)) };
            started.send(launch()).unwrap();
            while !is_written.load(Relaxed) {
                launch().unwrap();
            }
            launch().unwrap();
            assert_eq!(seen.to_vec(&stream).unwrap(), [5]);
        };
        std::thread::scope(|scope| {
            (0..8).for_each(|_| drop(scope.spawn(keep_launching)));
            has_started.iter().take(8).for_each(Result::unwrap);
            let stream = stream();
            (1..=5).for_each(|value: u32| level.write(&stream, value).unwrap());
            is_written.store(true, Relaxed);
        });
    });
}
