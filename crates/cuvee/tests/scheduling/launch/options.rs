//! Clusters, cooperative and overlapping launches, and shapes from occupancy.

use crate::Outcome;
use crate::support::*;
use cuvee::launch::Signature;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Kernel, Launch, Library, Result, Stream};
use std::sync::LazyLock;

const INVALID: ErrorKind = ErrorKind::InvalidArgument;

fn kernel<S: Signature>(name: &str) -> Kernel<S> {
    const IMAGE: &[u8] = include_bytes!("../../../../../fixtures/options.fatbin");
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::from_bytes(IMAGE).unwrap());
    LIBRARY.kernel(name).unwrap()
}

/// What a kernel that writes at most `len` words makes of zeros.
pub(super) fn written(
    on: &Stream,
    name: &str,
    launch: Launch,
    len: usize,
) -> Result<DeviceBuffer<u32>> {
    let mut words = DeviceBuffer::zeroed(on, len)?;
    // SAFETY: each caller's launch writes no more.
    unsafe { kernel::<fn(*mut u32)>(name).launch(on, launch, (&mut words,)) }.map(|()| words)
}

fn neighbours(name: &str, launch: Launch) -> Result<Vec<u32>> {
    written(&stream(), name, launch, 32)?.to_vec(&stream())
}

fn in_rings_of(size: u32) -> Vec<u32> {
    (0..32).map(|block| block / size * size + (block + 1) % size).collect()
}

/// The blocks in the grid, and the threads in a block.
fn shape(launch: Launch) -> Result<[u32; 2]> {
    Ok(written(&stream(), "report_shape", launch, 2)?.to_vec(&stream())?.try_into().unwrap())
}

pub(super) fn reverse(on: &Stream, launch: Launch, data: &mut DeviceBuffer<u32>) -> Outcome {
    let (mut spare, len) = (DeviceBuffer::<u32>::uninit(on, data.len())?, data.len() as u32);
    let reverse = kernel::<fn(*mut u32, *mut u32, u32)>("reverse_grid");
    // SAFETY: it touches the first `len` elements of each, and each caller's launch is cooperative.
    unsafe { reverse.launch(on, launch, (data, &mut spare, len)) }
}

/// Whether a kernel that waits a while for a flag sees the next kernel set it.
fn saw_flag(on: &Stream, overlaps: bool) -> Result<DeviceBuffer<u32>> {
    let (mut flag, mut saw) = (DeviceBuffer::<u32>::zeroed(on, 1)?, DeviceBuffer::zeroed(on, 1)?);
    let one = Launch::new(1, 1);
    let (second, patience) =
        if overlaps { (one.overlap_previous(), 10_000_000) } else { (one, 10_000) };
    let await_flag = kernel::<fn(*mut u32, *mut u32, u32)>("await_flag");
    let set_flag = kernel::<fn(*mut u32)>("set_flag");
    // SAFETY: each touches one word of each, and the flag is volatile.
    unsafe {
        await_flag.launch(on, one, (&mut flag, &mut saw, patience))?;
        set_flag.launch(on, second, (&mut flag,))?;
    }
    Ok(saw)
}

#[test]
fn the_blocks_of_a_cluster_read_each_others_shared_memory() -> Outcome {
    for size in [1, 2, 8, 16] {
        assert_eq!(neighbours("neighbours", Launch::new(32, 64).cluster(size))?, in_rings_of(size));
    }
    Ok(())
}

#[test]
fn a_grid_for_elements_is_rounded_up_to_whole_clusters() -> Outcome {
    let launch = Launch::for_elements(29 * 256);
    assert_eq!(neighbours("neighbours", launch.cluster(8))?, in_rings_of(8));
    assert_eq!(neighbours("neighbours_in_fours", launch)?, in_rings_of(4));
    Ok(())
}

#[test]
fn a_cluster_that_does_not_fit_is_an_error_that_says_why() -> Outcome {
    let launch = Launch::new(32, 64);
    assert_fails(neighbours("neighbours", launch.cluster(5)), INVALID, &["[5, 1, 1] must divide"]);
    assert_fails(neighbours("neighbours", launch.cluster(32)), INVALID, &["at most", "[32, 1, 1]"]);
    assert_fails(neighbours("neighbours", launch.cluster(0)), INVALID, &["no blocks"]);
    let other_size = neighbours("neighbours_in_fours", launch.cluster(2));
    assert_fails(other_size, INVALID, &["compiled for clusters of [4, 1, 1]"]);
    assert_eq!(neighbours("neighbours", launch.cluster(2))?, in_rings_of(2));
    Ok(())
}

#[test]
fn an_update_changes_the_size_of_a_cluster() -> Outcome {
    let stream = stream();
    let (mut graph, ()) = Graph::capture(&device(), |_| Ok(()))?;
    for size in [2, 4, 16] {
        let launch = Launch::new(32, 64).cluster(size);
        let found = graph.update(|capture| written(capture, "neighbours", launch, 32))?;
        graph.replay(&stream)?;
        assert_eq!(found.to_vec(&stream)?, in_rings_of(size));
    }
    Ok(())
}

#[test]
fn an_update_changes_the_shape_and_the_options_of_a_cooperative_grid() -> Outcome {
    let (stream, numbers) = (stream(), (0..20_000).collect::<Vec<_>>());
    let (mut graph, ()) = Graph::capture(&device(), |_| Ok(()))?;
    let (small, whole) = (Launch::new(2, 64), Launch::filling_device());
    let roomy = whole.shared_bytes(100 << 10);
    for launch in [small, whole, roomy, small.overlap_previous(), whole, small.cluster(2), small] {
        let mut data = DeviceBuffer::from_slice(&stream, &numbers)?;
        graph.update(|on| (0..3).try_for_each(|_| reverse(on, launch.cooperative(), &mut data)))?;
        graph.replay(&stream)?;
        assert!(data.to_vec(&stream)?.iter().eq(numbers.iter().rev()), "{launch:?}");
    }
    Ok(())
}

#[test]
fn an_update_ends_an_overlap() -> Outcome {
    let stream = stream();
    let (mut graph, _) = Graph::capture(&device(), |capture| saw_flag(capture, true))?;
    let saw = graph.update(|capture| saw_flag(capture, false))?;
    graph.replay(&stream)?;
    assert_eq!(saw.to_vec(&stream)?, [0]);
    Ok(())
}

#[test]
fn a_cooperative_grid_synchronises_with_every_other_option_and_in_a_graph() -> Outcome {
    let (stream, numbers) = (stream(), (0..50_000).collect::<Vec<_>>());
    let whole = Launch::filling_device().cooperative();
    let all =
        whole.cluster(2).overlap_previous().shared_bytes(60 << 10).block_size_from_occupancy();
    for launch in [whole, whole.cluster(4), whole.overlap_previous(), all] {
        let mut data = DeviceBuffer::from_slice(&stream, &numbers)?;
        reverse(&stream, launch, &mut data)?;
        assert!(data.to_vec(&stream)?.iter().eq(numbers.iter().rev()), "{launch:?}");
        let thrice = |on: &Stream, data: &mut _| (0..3).try_for_each(|_| reverse(on, launch, data));
        Graph::capture(&device(), |capture| thrice(capture, &mut data))?.0.replay(&stream)?;
        assert!(data.to_vec(&stream)? == numbers, "{launch:?} in a graph");
    }
    Ok(())
}

#[test]
fn a_cooperative_grid_too_large_is_an_error_that_gives_the_most() -> Outcome {
    let (stream, device) = (stream(), device());
    let function = kernel::<fn(*mut u32, *mut u32, u32)>("reverse_grid").function().clone();
    let most = function.max_active_blocks(&device, 256, 0)? * device.multiprocessor_count()?;
    let mut data = DeviceBuffer::from_slice(&stream, &[1, 2])?;
    let refused = reverse(&stream, Launch::new(most + 1, 256).cooperative(), &mut data);
    assert_fails(refused, INVALID, &["reverse_grid", &format!("At most {most} ")]);
    reverse(&stream, Launch::new(most, 256).cooperative(), &mut data)?;
    assert_eq!(data.to_vec(&stream)?, [2, 1]);
    Ok(())
}

#[test]
fn shapes_come_from_occupancy() -> Outcome {
    let (device, function) = (device(), kernel::<fn(*mut u32)>("report_shape").function().clone());
    for bytes in [0, 150 << 10, 0] {
        let best = function.best_block(&device, bytes)?;
        let sized = |launch: Launch| launch.shared_bytes(bytes).block_size_from_occupancy();
        assert_eq!(shape(sized(Launch::filling_device()))?, [best.blocks, best.threads]);
        let covering = [5000_u32.div_ceil(best.threads), best.threads];
        assert_eq!(shape(sized(Launch::for_elements(5000)))?, covering);
    }
    let one_each = Launch::filling_device().block_size(32).shared_bytes(150 << 10);
    assert_eq!(shape(one_each)?, [device.multiprocessor_count()?, 32]);
    assert!(shape(one_each.cluster((2, 2)))?[0].is_multiple_of(4));
    assert_fails(shape(one_each.block_size(2000)), INVALID, &["report_shape", "1024 threads"]);
    assert_fails(shape(one_each.shared_bytes(1 << 20)), INVALID, &["1048576 dynamic"]);
    Ok(())
}

#[test]
fn a_chain_of_overlapping_launches_is_right_eagerly_and_in_a_graph() -> Outcome {
    const LEN: usize = 20_000;
    let (stream, next_term) = (stream(), kernel::<fn(*const u32, *mut u32, u32)>("next_term"));
    let launch = Launch::for_elements(LEN).overlap_previous();
    let chain = |streams: [&Stream; 2]| {
        (0..12).try_fold(DeviceBuffer::<u32>::zeroed(streams[0], LEN)?, |term, step| {
            let on = streams[step / 4 % 2];
            let mut next = DeviceBuffer::<u32>::uninit(on, LEN)?;
            // SAFETY: it waits for the previous kernel, and then writes all of `next`.
            unsafe {
                next_term.launch(on, launch, (&term, &mut next, LEN as u32))?;
                Ok(next.assume_init())
            }
        })
    };
    let eager: Result<_> = chain([&stream, &crate::support::stream()]);
    let (mut graph, replayed) = Graph::capture(&device(), |c| chain([c, &*c.new_stream()?]))?;
    graph.replay(&stream)?;
    for last in [eager?, replayed] {
        assert!(last.to_vec(&stream)? == [3_u32.pow(12) / 2; LEN]);
    }
    Ok(())
}

#[test]
#[ignore = "only a GPU overlaps launches, and only outside a debugger or sanitizer"]
fn an_overlapping_launch_starts_while_the_previous_is_held_up() -> Outcome {
    let stream = stream();
    let (mut graph, in_graph) = Graph::capture(&device(), |capture| saw_flag(capture, true))?;
    graph.replay(&stream)?;
    assert_eq!([in_graph.to_vec(&stream)?, saw_flag(&stream, true)?.to_vec(&stream)?], [[1], [1]]);
    Ok(())
}

#[test]
fn cpu_only_an_older_device_refuses_clusters_and_tma_and_runs_overlaps_in_turn() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_COMPUTE_CAPABILITY", "7.5")], || {
        use cuvee::launch::{TensorMap, Tiling};
        let stream = stream();
        let add_to = kernels().library.kernel::<fn(*mut u32, u32, u32)>("add_to").unwrap();
        let mut data = DeviceBuffer::<u32>::zeroed(&stream, 4).unwrap();
        // SAFETY: it touches one element, and this device does not overlap launches.
        let mut add = |launch| unsafe { add_to.launch(&stream, launch, (&mut data, 1, 1)) };
        assert_fails(add(Launch::new(2, 1).cluster(2)), ErrorKind::Unsupported, &["9.0"]);
        add(Launch::new(1, 1).overlap_previous()).unwrap();
        assert_eq!(data.to_vec(&stream).unwrap(), [1, 0, 0, 0]);
        let map = TensorMap::new(&device(), &data, Tiling::new([4], [4]));
        assert_fails(map, ErrorKind::Unsupported, &["9.0"]);
    });
}
