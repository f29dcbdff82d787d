//! Each call that queues several operations, while another thread replays a graph that rewrites its
//! memory. The result must be that of some order in which the replays come before or after the call.

use crate::support::*;
use cuvee::algorithm::DeviceVec;
use cuvee::algorithm::prelude::*;
use cuvee::graph::Step;
use cuvee::memory::Pitched;
use cuvee::{DeviceBuffer, ErrorKind, Graph, RangeCopy, Result, Stream, Uses};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::scope;

/// Enough for sorts of several launches, and in `BULK` for a copy in pieces.
const KEYS: u32 = 3000;
const BULK: usize = 300_000;

/// Each replay writes all of these for the next of two phases.
struct Written {
    keys: DeviceBuffer<u32>,
    rows: DeviceBuffer<[u32; 8]>,
    bulk: DeviceBuffer<u32>,
    kept: DeviceVec<u32>,
    partners: DeviceVec<u32>,
}

fn rewriting_graph() -> Result<(Graph, Written)> {
    let mut phase = DeviceBuffer::<u32>::zeroed(&stream(), 1)?;
    let mut bulk = DeviceBuffer::zeroed(&stream(), BULK)?;
    Graph::capture(&device(), |capture| {
        phase.update(capture, |phase| phase ^ 1)?;
        let phased = |len| range(0..len).with(&phase).map(|(i, it)| (i, it.get_or(0, 0)));
        // Each phase has its own permutation, and its own number of keys that are kept.
        let keys =
            phased(KEYS).map(|(i, phase)| (i * (phase * 6 + 7) + phase) % KEYS).collect(capture)?;
        let rows = keys.iter().map(|key| [key + 1; 8]).collect(capture)?;
        for end in [0, BULK - 1] {
            phased(1).map(|(_, phase)| phase).write_to(capture, &mut bulk[end..=end])?;
        }
        let few =
            keys.iter().zip(phased(KEYS)).filter(|(key, (_, phase))| key.lt(phase * 900 + 100));
        let (kept, partners) = few.map(|(key, _)| (key, !key)).unzip(capture.deferred())?;
        Ok(Written { keys, rows, bulk, kept, partners })
    })
}

/// A call, and a look at what it left.
type Call = fn(&mut Written, &Stream) -> Result<Vec<usize>>;

fn numbers(values: impl IntoIterator<Item = u32>) -> Vec<usize> {
    values.into_iter().map(|value| value as usize).collect()
}

impl Written {
    fn look(&self, on: &Stream) -> Result<Vec<usize>> {
        let _step = Step::begin();
        let rows = self.rows.to_vec(on)?.into_flattened();
        let ends = [self.bulk[..1].to_vec(on)?, self.bulk[BULK - 1..].to_vec(on)?].concat();
        let all =
            [self.keys.to_vec(on)?, rows, ends, self.kept.to_vec(on)?, self.partners.to_vec(on)?];
        Ok(numbers(all.concat()))
    }
}

const CALLS: &[(&str, Call)] = &[
    ("DeviceVec::to_vec", |it, on| it.kept.to_vec(on).map(numbers)),
    ("DeviceVec::sort", |it, on| it.kept.sort(on).and_then(|()| it.look(on))),
    ("DeviceVec::sort_descending", |it, on| {
        it.kept.sort_descending(on.deferred()).and_then(|_| it.look(on))
    }),
    ("DeviceVec::sort_by_key", |it, on| {
        it.kept.sort_by_key(on, &mut it.partners).and_then(|()| it.look(on))
    }),
    ("collect of a DeviceVec", |it, on| it.kept.iter().rev().collect(on)?.to_vec(on).map(numbers)),
    ("sort", |it, on| it.keys.sort(on).and_then(|()| it.look(on))),
    ("sort_by_key", |it, on| it.keys.sort_by_key(on, &mut it.rows).and_then(|()| it.look(on))),
    ("sort_by", |it, on| it.keys.sort_by(on, |a, b| a.gt(b)).and_then(|()| it.look(on))),
    ("partition", |it, on| it.keys.partition(on, |key| key.lt(700)).and_then(|_| it.look(on))),
    ("expand", |it, on| {
        it.keys[..4].iter().expand(on)?.map(|(run, _)| run).collect(on)?.to_vec(on)
    }),
    ("copy_ranges_from", |it, on| {
        let mut copy = DeviceBuffer::<u32>::zeroed(on, KEYS as usize)?;
        let ranges = (0..copy.len()).map(|at| RangeCopy { from: at, to: at, len: 1 });
        copy.copy_ranges_from(on, &it.keys, &Vec::from_iter(ranges))?;
        copy.to_vec(on).map(numbers)
    }),
    ("argsort", |it, on| it.keys.argsort(on)?.to_vec(on)),
    ("top_k", |it, on| it.keys.top_k(on, 40)?.1.to_vec(on)),
    ("histogram", |it, on| it.kept.iter().histogram(on, 1000)?.to_vec(on)),
    ("scatter", |it, on| {
        let mut places = DeviceBuffer::zeroed(on, KEYS as usize)?;
        it.keys.iter().zip(range(0..KEYS as usize)).scatter(on, &mut places)?;
        places.to_vec(on)
    }),
    ("a large download", |it, on| it.bulk.to_vec(on).map(|all| numbers([all[0], all[BULK - 1]]))),
    ("a large upload", |it, on| {
        it.bulk.copy_from_slice(on, &vec![5; BULK]).and_then(|()| it.look(on))
    }),
    ("a large download of a rectangle", |it, on| {
        let (mut rows, width) = (vec![0; BULK - 2], BULK / 2 - 1);
        let shape = Pitched { width, height: 2, from_pitch: width + 2, to_pitch: width };
        it.bulk.copy_2d_to_slice(on, &mut rows, shape).map(|()| numbers([rows[0], rows[BULK - 3]]))
    }),
    ("lend", |it, on| {
        let halves = || Ok([it.keys[..9].to_vec(on)?, it.keys[9..].to_vec(on)?].concat());
        on.lend(Uses::new().reads(&it.keys), |_| halves())?.map(numbers)
    }),
];

/// Replays `graph` for as long as `work` runs on another thread.
fn during_replays<R: Send>(graph: &mut Graph, work: impl FnOnce() -> R + Send) -> R {
    let other = stream();
    scope(|scope| {
        let working = scope.spawn(work);
        while !working.is_finished() {
            graph.replay(&other).and_then(|()| other.synchronize()).unwrap();
        }
        working.join().unwrap()
    })
}

#[test]
fn every_call_of_several_operations_is_one_step_between_replays() {
    // This waits after each launch, which gives a replay time to get in.
    in_child(&[("CUVEE_DEBUG", "1")], || {
        let (on, (mut graph, mut written)) = (stream(), rewriting_graph().unwrap());
        for (name, call) in CALLS {
            // In each phase: the call alone, and a replay between the call and the look.
            let mut allowed = Vec::new();
            for _ in 0..2 {
                graph.replay(&on).unwrap();
                allowed.extend([written.look(&on).unwrap(), call(&mut written, &on).unwrap()]);
            }
            during_replays(&mut graph, || {
                for _ in 0..25 {
                    let found = call(&mut written, &on).unwrap();
                    assert!(allowed.contains(&found), "a replay came in the middle of {name}");
                }
            });
        }
    });
}

#[test]
fn taking_the_buffer_of_a_filtered_result_is_one_step_between_replays() {
    let on = stream();
    for _ in 0..25 {
        let (mut graph, Written { kept, .. }) = rewriting_graph().unwrap();
        let allowed = [(); 2].map(|()| graph.replay(&on).and_then(|()| kept.to_vec(&on)).unwrap());
        let found = during_replays(&mut graph, || kept.into_buffer(&on).unwrap());
        assert!(allowed.contains(&found.to_vec(&on).unwrap()));
    }
}

#[test]
fn steps_that_always_overlap_do_not_keep_a_replay_out() {
    const THREADS: usize = 4;
    const ENOUGH: usize = 2000;
    let mut data = DeviceBuffer::<u32>::zeroed(&stream(), BULK).unwrap();
    let (mut graph, ()) = Graph::capture(&device(), |capture| data.fill_zero(capture)).unwrap();
    let (downloads, is_replayed) = (AtomicUsize::new(0), AtomicBool::new(false));
    scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                let on = stream();
                while !is_replayed.load(Relaxed) && downloads.fetch_add(1, Relaxed) < ENOUGH {
                    let _step = Step::begin();
                    data.to_vec(&on).unwrap();
                    std::thread::sleep(std::time::Duration::from_millis(2));
                }
            });
        }
        while downloads.load(Relaxed) < 4 * THREADS {
            std::thread::yield_now();
        }
        graph.replay(&stream()).unwrap();
        is_replayed.store(true, Relaxed);
    });
    assert!(downloads.into_inner() < ENOUGH, "the replay waited until the downloads stopped");
}

#[test]
fn a_step_refuses_its_own_threads_replay_only_of_memory_that_it_has_used() -> Result<()> {
    let (on, (mut graph, written)) = (stream(), rewriting_graph()?);
    let step = Step::begin();
    DeviceBuffer::<u32>::zeroed(&on, 1)?.to_vec(&on)?;
    graph.replay(&on)?;
    written.keys.to_vec(&on)?;
    assert_fails(graph.replay(&on), ErrorKind::Capture, &["in a `Step`"]);
    drop(step);
    graph.replay(&on)
}
