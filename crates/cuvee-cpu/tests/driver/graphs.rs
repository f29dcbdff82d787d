use crate::*;

/// Captures work on a stream and on a branch of it.
fn forked(origin: CUstream, work: impl Fn(CUstream)) -> CUgraph {
    let branch = stream();
    begin_capture(origin);
    ok!(cuStreamWaitEvent(branch, record(origin), 0));
    [origin, branch].into_iter().for_each(work);
    ok!(cuStreamWaitEvent(origin, record(branch), 0));
    end_capture(origin)
}

#[test]
fn captured_work_runs_only_when_launched_and_in_order_with_its_stream() {
    let (origin, add_one) = set_up();
    let memory = allocate(8);
    let graph = forked(origin, |stream| {
        let half = memory + 4 * u64::from(stream != origin);
        assert_eq!(launch(add_one, 1, stream, &[half, half, 4]), 0);
    });
    let (runnable, stream) = (instantiate(graph), stream());
    ok!(cuGraphDestroy(graph));
    fill(memory, 10, 2, stream);
    (0..3).for_each(|_| ok!(cuGraphLaunch(runnable, stream)));
    ok!(cuGraphExecDestroy(runnable));
    assert_eq!(download(memory, stream), [13, 13]);
}

#[test]
fn launches_of_one_graph_on_two_streams_do_not_overlap() {
    let (origin, add_one) = set_up();
    let memory = allocate(4);
    fill(memory, 0, 1, origin);
    begin_capture(origin);
    assert_eq!(launch(add_one, 1, origin, &[memory, memory, 4]), 0);
    let (runnable, other) = (instantiate(end_capture(origin)), stream());
    [origin, other].into_iter().for_each(|stream| ok!(cuGraphLaunch(runnable, stream)));
    assert_eq!(download(memory, other), [2]);
}

#[test]
fn branches_of_a_graph_that_touch_the_same_bytes_race() {
    let (origin, _) = set_up();
    let memory = allocate(4);
    ok!(cuGraphLaunch(instantiate(forked(origin, |stream| fill(memory, 1, 1, stream))), origin));
    let status = status!(cuStreamSynchronize(origin));
    assert_reported(status, cudaError_enum_CUDA_ERROR_LAUNCH_FAILED, &["race"]);
}

#[test]
fn a_graph_that_outlives_its_memory_or_its_module_is_reported() {
    for frees_memory in [true, false] {
        let ((stream, _), module, memory) = (set_up(), module(), allocate(4));
        begin_capture(stream);
        assert_eq!(launch(function(module, c"count"), 1, stream, &[memory]), 0);
        let runnable = instantiate(end_capture(stream));
        let (status, part) = match frees_memory {
            true => {
                (status!(cuMemFree(memory)) + cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS, "free")
            }
            false => {
                (status!(cuModuleUnload(module)) + cudaError_enum_CUDA_ERROR_INVALID_PC, "unloaded")
            }
        };
        ok!(cuGraphLaunch(runnable, stream));
        assert_reported(status!(cuStreamSynchronize(stream)), status, &[part]);
    }
}

#[test]
fn an_update_changes_later_launches_only() {
    let (stream, _) = set_up();
    let memory = allocate(8);
    let [first, second] = [0, 1].map(|index| {
        begin_capture(stream);
        fill(memory + 4 * index, 1 + index as u32, 1, stream);
        end_capture(stream)
    });
    let (runnable, hold) = (instantiate(first), control::hold(stream));
    ok!(cuGraphLaunch(runnable, stream));
    ok!(cuGraphExecUpdate(runnable, second, ignored()));
    ok!(cuGraphLaunch(runnable, stream));
    drop(hold);
    assert_eq!(download(memory, stream), [1, 2]);
}

#[test]
fn a_graph_allocates_and_frees_at_each_launch() {
    let (stream, add_one) = set_up();
    let result = allocate(4);
    begin_capture(stream);
    let scratch = ok!(cuMemAllocAsync(_, 4, stream));
    fill(scratch, 4, 1, stream);
    assert_eq!(launch(add_one, 1, stream, &[result, scratch, 4]), 0);
    ok!(cuMemFreeAsync(scratch, stream));
    let runnable = instantiate(end_capture(stream));
    (0..3).for_each(|_| ok!(cuGraphLaunch(runnable, stream)));
    assert_eq!(download(result, stream), [5]);
    assert_reported(
        status!(cuMemsetD8(scratch, 0, 4)),
        cudaError_enum_CUDA_ERROR_INVALID_VALUE,
        &["freed"],
    );
}

#[test]
fn the_picture_shows_nodes_and_edges() {
    let (stream, add_one) = set_up();
    let memory = allocate(4);
    begin_capture(stream);
    fill(memory, 0, 1, stream);
    assert_eq!(launch(add_one, 1, stream, &[memory, memory, 4]), 0);
    let path = format!("{}/cuvee-{}.dot", std::env::temp_dir().display(), std::process::id());
    ok!(cuGraphDebugDotPrint(end_capture(stream), c_text(&path).as_ptr(), 0));
    let dot = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(
        dot.starts_with("digraph") && dot.contains("add_one") && dot.contains("node_0 -> node_1")
    );
}

#[test]
fn what_a_graph_allocates_can_be_freed_between_launches_that_are_all_still_queued() {
    let (stream, add_one) = set_up();
    let result = allocate(4);
    begin_capture(stream);
    let output = ok!(cuMemAllocAsync(_, 4, stream));
    fill(output, 4, 1, stream);
    let (runnable, hold) = (instantiate(end_capture(stream)), control::hold(stream));
    for _ in 0..3 {
        ok!(cuGraphLaunch(runnable, stream));
        assert_eq!(launch(add_one, 1, stream, &[result, output, 4]), 0);
        ok!(cuMemFreeAsync(output, stream));
    }
    drop(hold);
    assert_eq!(download(result, stream), [5]);
}

#[test]
fn nodes_run_in_the_order_of_their_edges_and_race_without_one() {
    for has_edge in [true, false] {
        let (stream, _) = set_up();
        let (graph, memory, result) = (ok!(cuGraphCreate(_, 0)), allocate(4), pinned(4));
        let copy = CUDA_MEMCPY3D {
            srcMemoryType: CUmemorytype_enum_CU_MEMORYTYPE_DEVICE,
            srcDevice: memory,
            dstMemoryType: CUmemorytype_enum_CU_MEMORYTYPE_HOST,
            dstHost: result as _,
            WidthInBytes: 4,
            Height: 1,
            Depth: 1,
            ..Default::default()
        };
        let fill = CUDA_MEMSET_NODE_PARAMS {
            dst: memory,
            pitch: 0,
            value: 7,
            elementSize: 4,
            width: 1,
            height: 1,
        };
        let later = ok!(cuGraphAddMemcpyNode(_, graph, null_mut(), 0, &copy, null_mut()));
        let earlier = ok!(cuGraphAddMemsetNode(_, graph, null_mut(), 0, &fill, null_mut()));
        ok!(cuGraphAddDependencies(graph, &earlier, &later, null_mut(), has_edge.into()));
        ok!(cuGraphLaunch(instantiate(graph), stream));
        let status = status!(cuStreamSynchronize(stream));
        match has_edge {
            true => assert_eq!((status, word(result).load(SeqCst)), (0, 7)),
            false => assert_reported(status, cudaError_enum_CUDA_ERROR_LAUNCH_FAILED, &["race"]),
        }
    }
}
