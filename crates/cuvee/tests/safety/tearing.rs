//! Calls that are made of several operations, while another thread uses the same memory.

use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Graph, Launch, Library, Stream, Symbol};
use std::thread::{scope, sleep};
use std::time::Duration;

/// More than a copy's ring holds, so that a held stream stops the copy part of the way.
const LEN: usize = 68 << 20;

/// Runs `long` on a held stream, and `short` on another thread while that waits.
fn interleave<L: Send, S: Send>(
    long: impl FnOnce(&Stream) -> cuvee::Result<L> + Send,
    short: impl FnOnce(&Stream) -> cuvee::Result<S> + Send,
) -> (L, S) {
    let [held, other] = streams();
    // Pinning memory may wait for the device, so the cache gets its ring beforehand.
    drop(cuvee::PinnedHostBuffer::<u8>::uninit(&device(), 64 << 20).unwrap());
    drop(cuvee::PinnedHostBuffer::<u8>::uninit(&device(), LEN).unwrap());
    let hold = Hold::new(&held);
    scope(|scope| {
        let long = scope.spawn(|| long(&held).unwrap());
        sleep(Duration::from_millis(300));
        let short = scope.spawn(|| short(&other).unwrap());
        hold.release_soon();
        (long.join().unwrap(), short.join().unwrap())
    })
}

#[track_caller]
fn assert_is_whole(bytes: &[u8]) {
    assert_eq!(bytes[0], bytes[bytes.len() - 1], "one end is older than the other");
}

fn ones_and_a_graph_that_clears_them() -> (DeviceBuffer<u8>, Graph) {
    let mut data = DeviceBuffer::from_slice(&stream(), &vec![1_u8; LEN]).unwrap();
    let (graph, ()) = Graph::capture(&device(), |capture| data.fill_zero(capture)).unwrap();
    (data, graph)
}

#[test]
fn a_replay_does_not_come_between_the_pieces_of_a_held_download() {
    isolated(|| {
        let (data, mut graph) = ones_and_a_graph_that_clears_them();
        assert_is_whole(&interleave(|on| data.to_vec(on), |on| graph.replay(on)).0);
    });
}

#[test]
fn a_replay_does_not_come_between_the_pieces_of_a_held_upload() {
    isolated(|| {
        let ((mut data, mut graph), twos) = (ones_and_a_graph_that_clears_them(), vec![2; LEN]);
        interleave(|on| data.copy_from_slice(on, &twos), |on| graph.replay(on));
        assert_is_whole(&data.to_vec(&stream()).unwrap());
    });
}

/// A large variable, and a launch that sets both its ends to 7.
fn variable_and_its_writer() -> (Symbol, impl Fn(&Stream) -> cuvee::Result<()> + Sync) {
    let ptx = format!(
        ".version 7.0\n.target sm_75\n.address_size 64\n.visible .global .b8 large[{LEN}];
        .visible .entry mark() {{ st.global.u8 [large], 7; st.global.u8 [large+{}], 7; ret; }}",
        LEN - 1
    );
    let library = Library::from_bytes(ptx.as_bytes()).unwrap();
    let mark = library.kernel::<fn()>("mark").unwrap();
    // SAFETY: it writes two bytes of its own variable.
    let launch = move |on: &Stream| unsafe { mark.launch(on, Launch::new(1, 1), ()) };
    (library.global("large", &device()).unwrap(), launch)
}

#[test]
fn a_launch_does_not_come_between_the_pieces_of_a_held_variable() {
    isolated(|| {
        let ((variable, mark), mut bytes) = (variable_and_its_writer(), vec![1_u8; LEN]);
        let mark = &mark;
        interleave(|on| variable.read_slice(on, &mut bytes), mark);
        assert_is_whole(&bytes);

        interleave(|on| variable.write_slice(on, &bytes), mark);
        variable.read_slice(&stream(), &mut bytes).unwrap();
        assert_is_whole(&bytes);
    });
}

/// Replays `graph` for as long as `work` runs on another thread.
fn during_replays(mut graph: Graph, work: impl FnOnce(&Stream) -> Outcome + Send) -> Outcome {
    let [stream, other] = streams();
    scope(|scope| {
        let working = scope.spawn(|| work(&stream));
        while !working.is_finished() {
            graph.replay(&other).and_then(|()| other.synchronize())?;
        }
        working.join().unwrap()
    })
}

#[test]
fn a_replay_does_not_come_between_the_passes_of_a_scatter() -> Outcome {
    let mut indices = DeviceBuffer::from_slice(&stream(), &[0_u32, 1])?;
    let (swap, ()) = Graph::capture(&device(), |capture| indices.update(capture, |i| i ^ 1))?;
    during_replays(swap, |on| {
        (0..300).try_for_each(|_| {
            let mut output = DeviceBuffer::<u32>::zeroed(on, 2)?;
            indices.iter().zip(repeat(1_u32)).scatter(on, &mut output)?;
            output.to_vec(on).map(|written| assert_eq!(written, [1, 1]))
        })
    })
}

/// Passes that saw different keys would write out of bounds.
#[test]
fn a_replay_does_not_come_between_the_passes_of_a_sort() {
    // This waits after each launch, which gives a replay time to get in.
    in_child(&[("CUVEE_DEBUG", "1")], || sort_during_replays().unwrap());
}

fn sort_during_replays() -> Outcome {
    const KEYS: usize = 12_000;
    let mut keys = range(0..KEYS).map(|i| i.cast::<u8>() & 15).collect(&stream())?;
    let (flip, ()) = Graph::capture(&device(), |capture| keys.update(capture, |key| !key))?;
    during_replays(flip, |on| {
        (0..10).try_for_each(|_| {
            keys.sort(on)?;
            assert_eq!(keys.iter().filter(|key| key.eq(0) | key.eq(255)).count(on)?, KEYS / 16);
            let best = keys.top_k(on, 2)?.0.to_vec(on)?;
            assert!(best == [15; 2] || best == [255; 2], "{best:?}");
            Ok(())
        })
    })
}
