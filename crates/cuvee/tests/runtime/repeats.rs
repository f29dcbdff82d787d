//! Repeated launches, which go through graphs of one node.

use crate::support::*;
use cuvee::{DeviceBuffer, ErrorKind, Launch, Library, Module, Stream};
use cuvee_cpu::control::{Watch, census};

type AddTo = cuvee::Kernel<fn(*mut u32, u32, u32)>;

#[track_caller]
fn with_graphs(body: impl FnOnce()) {
    in_child(&[("CUVEE_GRAPH_LAUNCHES", "4")], body);
}

#[track_caller]
fn with_graphs_on_cpu(body: impl FnOnce()) {
    in_child(&[("CUVEE_GRAPH_LAUNCHES", "4"), ("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], body);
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

fn graphs() -> [usize; 2] {
    ["graphs", "executable graphs"].map(|kind| census()[kind])
}

#[test]
fn each_launch_on_a_held_stream_keeps_its_own_shape_and_arguments() {
    with_graphs(|| {
        let (stream, kernel) = (stream(), kernels().library.kernel("add_to").unwrap());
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
        let (stream, kernel) = (stream(), kernels().library.kernel("add_to").unwrap());
        let mut data = DeviceBuffer::zeroed(&stream, 8).unwrap();
        for run in 0..12 {
            (0..run).for_each(|_| add(&kernel, &stream, Launch::new(1, 8), &mut data, 1).unwrap());
            let refused = add(&kernel, &stream, Launch::new(1, 2000), &mut data, 1000);
            assert_fails(
                refused,
                ErrorKind::InvalidArgument,
                &["cuLaunchKernelEx", "threads in a block"],
            );
        }
        assert_eq!(data.to_vec(&stream).unwrap(), [66; 8]);
    });
}

#[test]
fn a_setting_that_is_no_number_is_an_error() {
    in_child(&[("CUVEE_GRAPH_LAUNCHES", "often")], || {
        let stream = stream();
        let refused = kernels().add(&stream, &mut DeviceBuffer::zeroed(&stream, 8).unwrap(), 1);
        assert_fails(refused, ErrorKind::InvalidArgument, &["CUVEE_GRAPH_LAUNCHES", "often"]);
    });
}

#[test]
fn cpu_only_launches_become_replays_and_still_need_no_event() {
    with_graphs_on_cpu(|| {
        let ([stream, _second], kernels) = (streams(), kernels());
        let mut data = DeviceBuffer::<u32>::zeroed(&stream, 8).unwrap();
        let watch = Watch::process();
        (0..100).for_each(|_| kernels.add(&stream, &mut data, 1).unwrap());
        let names =
            ["cuLaunchKernelEx", "cuGraphInstantiateWithFlags", "cuGraphLaunch", "cuEventRecord"];
        assert_eq!(names.map(|name| watch.count(name)), [4, 1, 96, 0]);
    });
}

#[test]
fn cpu_only_graphs_go_with_their_stream_their_kernel_a_trim_or_a_new_limit() {
    with_graphs_on_cpu(|| {
        let (device, mut data) = (device(), DeviceBuffer::zeroed(&stream(), 8).unwrap());
        for ending in 0..4 {
            let kernel: AddTo =
                Module::from_bytes(&device, KERNELS_PTX).unwrap().kernel("add_to").unwrap();
            let stream = stream();
            (0..10).for_each(|_| add(&kernel, &stream, Launch::new(1, 8), &mut data, 1).unwrap());
            assert_eq!(graphs(), [1, 1]);
            match ending {
                0 => drop(stream),
                1 => drop(kernel),
                2 => device.trim().unwrap(),
                _ => device.set_stack_size(2048).unwrap(),
            }
            assert_eq!(graphs(), [0, 0]);
        }
        assert_eq!(data.to_vec(&stream()).unwrap(), [40; 8]);
    });
}

#[test]
fn cpu_only_graphs_are_bounded_however_many_shapes_and_kernels_there_are() {
    with_graphs_on_cpu(|| {
        let (stream, library) = (stream(), Library::from_bytes(KERNELS_PTX).unwrap());
        let mut data = DeviceBuffer::zeroed(&stream, 1).unwrap();
        let kernels: Vec<AddTo> = (0..1100).map(|_| library.kernel("add_to").unwrap()).collect();
        for threads in 1..=200 {
            add(&kernels[0], &stream, Launch::new(1, threads), &mut data, 1).unwrap();
        }
        assert_eq!(graphs(), [8, 8]);
        for kernel in &kernels {
            (0..4).for_each(|_| add(kernel, &stream, Launch::new(1, 1), &mut data, 1).unwrap());
        }
        assert_eq!(graphs(), [256, 256]);
        assert_eq!(data.to_vec(&stream).unwrap(), [4600]);
    });
}

#[test]
fn cpu_only_a_launch_whose_graph_fails_is_made_without_one() {
    with_graphs_on_cpu(|| {
        let kernels = kernels();
        let mut data = DeviceBuffer::<u32>::zeroed(&stream(), 8).unwrap();
        let (mut launched, mut refused) = (0, 0);
        for nth in 1..40 {
            let (stream, watch) = (stream(), Watch::this_thread());
            watch.fail_nth(nth, cuvee::sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY);
            for _ in 0..12 {
                match kernels.add(&stream, &mut data, 1) {
                    Ok(()) => launched += 1,
                    Err(error) => {
                        assert!(
                            ![
                                "cuGraphCreate",
                                "cuGraphAddKernelNode",
                                "cuGraphExecKernelNodeSetParams"
                            ]
                            .contains(&error.operation()),
                            "{error}"
                        );
                        refused += 1;
                    }
                }
            }
        }
        assert!(refused > 0);
        assert_eq!((data.to_vec(&stream()).unwrap(), graphs()), (vec![launched; 8], [0, 0]));
    });
}
