//! Repeated launches, which go through graphs of one node.

use crate::support::*;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Launch, Library, Module, Stream, driver, sys};
use cuvee_cpu::control::{Watch, census};
use std::collections::BTreeSet;

type AddTo = cuvee::Kernel<fn(*mut u32, u32, u32)>;

#[track_caller]
fn with_graphs(body: impl FnOnce()) {
    in_child(&[("CUVEE_GRAPH_LAUNCHES", "1")], body);
}

#[track_caller]
fn with_graphs_on_cpu(body: impl FnOnce()) {
    in_child(&[("CUVEE_GRAPH_LAUNCHES", "1"), ("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], body);
}

fn add(
    kernel: &AddTo,
    stream: &Stream,
    launch: Launch,
    data: &mut DeviceBuffer<u32>,
    amount: u32,
) -> cuvee::Result<()> {
    let len = data.len() as u32;
    // SAFETY: it touches at most the first `len` elements.
    unsafe { kernel.launch(stream, launch, (data, amount, len)) }
}

fn add_often(kernel: &AddTo, stream: &Stream, data: &mut DeviceBuffer<u32>, times: u32) {
    (0..times).for_each(|_| add(kernel, stream, Launch::new(1, 8), data, 1).unwrap());
}

fn add_to() -> AddTo {
    Module::from_bytes(&device(), KERNELS_FATBIN).unwrap().kernel("add_to").unwrap()
}

#[test]
fn each_launch_on_a_held_stream_keeps_its_own_shape_and_arguments() {
    with_graphs(|| {
        let (stream, kernel) = (stream(), add_to());
        let mut buffers = [(); 3].map(|()| DeviceBuffer::zeroed(&stream, 640).unwrap());
        let mut expected = [[0; 640]; 3];
        let hold = Hold::new(&stream);
        for round in 0..500_u32 {
            let (blocks, threads, which) =
                (1 + round / 3 % 10, 32 << (round % 2), round as usize % 3);
            add(&kernel, &stream, Launch::new(blocks, threads), &mut buffers[which], round)
                .unwrap();
            expected[which][..(blocks * threads) as usize].iter_mut().for_each(|sum| *sum += round);
        }
        drop(hold);
        assert_eq!(buffers.map(|buffer| buffer.to_vec(&stream).unwrap()), expected);
    });
}

#[test]
fn a_held_stream_does_not_hold_another_that_repeats_the_same_kernel() {
    with_graphs(|| {
        let ([held, free], kernels) = (streams(), kernels());
        let mut first = DeviceBuffer::<u32>::zeroed(&held, 8).unwrap();
        let mut second = DeviceBuffer::<u32>::zeroed(&free, 8).unwrap();
        assert_eq!(second.to_vec(&free).unwrap(), [0; 8]);
        let hold = Hold::new(&held);
        for _ in 0..100 {
            kernels.add(&held, &mut first, 1).unwrap();
            kernels.add(&free, &mut second, 2).unwrap();
        }
        assert_eq!(second.to_vec(&free).unwrap(), [200; 8]);
        drop((held, hold));
        assert_eq!(first.to_vec(&free).unwrap(), [100; 8]);
    });
}

#[test]
fn a_wrong_shape_gets_the_same_error_after_any_number_of_launches() {
    with_graphs(|| {
        let (stream, kernel) = (stream(), add_to());
        let mut data = DeviceBuffer::zeroed(&stream, 8).unwrap();
        for run in 0..30 {
            add_often(&kernel, &stream, &mut data, run);
            let refused = add(&kernel, &stream, Launch::new(1, 2000), &mut data, 1000);
            assert_fails(
                refused,
                ErrorKind::InvalidArgument,
                &["cuLaunchKernelEx", "threads in a block"],
            );
        }
        assert_eq!(data.to_vec(&stream).unwrap(), [435; 8]);
    });
}

#[test]
fn many_kernels_take_turns_at_the_graphs_without_waiting_for_a_held_stream() {
    with_graphs(|| {
        let (busy, kernels) = (stream(), kernels());
        let adders: Vec<AddTo> =
            (0..100).map(|_| kernels.library.kernel("add_to").unwrap()).collect();
        let ([stream], other) = (streams(), add_to());
        let [mut data, mut copy] = [(); 2].map(|()| DeviceBuffer::zeroed(&stream, 8).unwrap());
        assert_eq!(copy.to_vec(&stream).unwrap(), [0; 8]);
        let _hold = Hold::new(&busy);
        for adder in adders.iter().chain([&other]) {
            add_often(adder, &stream, &mut data, 40);
            kernels.copy(&stream, &data, &mut copy).unwrap();
        }
        assert_eq!(copy.to_vec(&stream).unwrap(), [4040; 8]);
    });
}

#[test]
fn launches_and_replays_survive_a_smaller_stack_whoever_sets_it() {
    with_graphs(|| {
        let (device, stream, kernel) = (device(), stream(), add_to());
        let mut data = DeviceBuffer::zeroed(&stream, 8).unwrap();
        device.set_stack_size(4096).unwrap();
        let (mut graph, ()) = Graph::capture(&device, |capture| {
            add(&kernel, capture, Launch::new(1, 8), &mut data, 1)
        })
        .unwrap();
        let mut run = || {
            add_often(&kernel, &stream, &mut data, 49);
            graph.replay(&stream).unwrap();
            data.to_vec(&stream).unwrap()
        };
        assert_eq!(run(), [50; 8]);
        device.set_stack_size(2048).unwrap();
        assert_eq!(run(), [100; 8]);
        // SAFETY: the context is current, and the driver checks the value.
        let status = unsafe {
            (driver::table().unwrap().cuCtxSetLimit)(sys::CUlimit_enum_CU_LIMIT_STACK_SIZE, 0)
        };
        assert_eq!((status, run()), (0, vec![150; 8]));
    });
}

#[test]
fn a_setting_that_is_neither_on_nor_off_is_an_error() {
    in_child(&[("CUVEE_GRAPH_LAUNCHES", "often")], || {
        assert_fails(
            Library::from_bytes(KERNELS_FATBIN),
            ErrorKind::InvalidArgument,
            &["CUVEE_GRAPH_LAUNCHES", "often"],
        );
    });
}

/// How many of 100 launches, each followed by `between`, are replays.
fn replays(
    kernel: &AddTo,
    stream: &Stream,
    mut between: impl FnMut(&mut DeviceBuffer<u32>),
) -> u64 {
    let (mut data, watch) = (DeviceBuffer::zeroed(stream, 8).unwrap(), Watch::this_thread());
    for _ in 0..100 {
        add_often(kernel, stream, &mut data, 1);
        between(&mut data);
    }
    assert_eq!(
        ["cuGraphInstantiateWithFlags", "cuEventRecord"].map(|name| watch.count(name)),
        [0, 0]
    );
    assert_eq!(data.to_vec(stream).unwrap(), [100; 8]);
    watch.count("cuGraphLaunch")
}

#[test]
fn cpu_only_launches_become_replays_unless_others_overlap_them() {
    with_graphs_on_cpu(|| {
        let ([first, second], kernel) = (streams(), add_to());
        assert_eq!(replays(&kernel, &first, |_| {}), 78);
        let overlap = |data: &mut _| {
            add(&kernel, &second, Launch::new(1, 8).overlap_previous(), data, 0).unwrap()
        };
        assert_eq!(replays(&kernel, &second, overlap), 0);
    });
}

#[test]
fn cpu_only_code_that_is_borrowed_without_its_owner_gets_no_graph() {
    with_graphs_on_cpu(|| {
        let (module, library) =
            (Module::from_bytes(&device(), KERNELS_FATBIN).unwrap(), &kernels().library);
        // SAFETY: both outlive their kernels' launches, which `replays` waits for.
        let borrowed = unsafe {
            [
                Module::borrow_raw(module.cu_module().cast(), &device()).kernel("add_to"),
                cuvee::LibraryRef::borrow_raw(library.cu_library().cast()).kernel("add_to"),
            ]
        };
        assert_eq!(borrowed.map(|kernel| replays(&kernel.unwrap(), &stream(), |_| {})), [0, 0]);
    });
}

#[test]
fn cpu_only_graphs_follow_the_stack_and_a_replay_does_when_it_shrinks() {
    with_graphs_on_cpu(|| {
        let (device, stream, kernel) = (device(), stream(), add_to());
        let (mut graph, _) =
            Graph::capture(&device, |capture| DeviceBuffer::<u8>::zeroed(capture, 1)).unwrap();
        for (stack, remade) in [(2048, 0), (512, 1)] {
            device.set_stack_size(stack).unwrap();
            assert!(replays(&kernel, &stream, |_| {}) > 70);
            let watch = Watch::this_thread();
            (0..2).for_each(|_| graph.replay(&stream).unwrap());
            assert_eq!(watch.count("cuGraphInstantiateWithFlags"), remade);
        }
    });
}

#[test]
fn cpu_only_a_dropped_kernel_is_unloaded_and_leaves_its_graph_to_others() {
    with_graphs_on_cpu(|| {
        let count = || {
            assert!(replays(&add_to(), &stream(), |_| {}) > 70);
            cuvee::finish_drops();
            ["modules", "graphs", "executable graphs"].map(|kind| census()[kind])
        };
        (0..70).for_each(|_| assert_eq!(count(), [1, 1, 64]));
    });
}

#[test]
fn cpu_only_a_launch_whose_graph_fails_is_made_without_one() {
    with_graphs_on_cpu(|| {
        let (stream, kernel) = (stream(), add_to());
        let mut data = DeviceBuffer::zeroed(&stream, 8).unwrap();
        let (mut launched, mut blamed) = (0, BTreeSet::new());
        for nth in 1..100 {
            let watch = Watch::this_thread();
            watch.fail_nth(nth, sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY);
            for _ in 0..50 {
                match add(&kernel, &stream, Launch::new(1, 8), &mut data, 1) {
                    Ok(()) => launched += 1,
                    Err(error) => _ = blamed.insert(error.operation()),
                }
            }
        }
        assert_eq!(
            Vec::from_iter(blamed),
            ["cuCtxGetCurrent", "cuGraphLaunch", "cuLaunchKernelEx"]
        );
        assert_eq!(data.to_vec(&stream).unwrap(), [launched; 8]);
    });
}
