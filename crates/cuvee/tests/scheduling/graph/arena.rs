//! Large buffers in captures, which overlap in any way on a scratch's pages.

use crate::Outcome;
use crate::support::*;
use cuvee::graph::Scratch;
use cuvee::memory::{Limit, OnDevice, Pitched, PlainMemory, Resource, Statistics};
use cuvee::{Buffer, DeviceBuffer, ErrorKind, Graph, Result, Stream};
use std::sync::Arc;

const MIB: usize = 1 << 20;

/// A buffer of which only the start of each MiB is written, so that the CPU device can afford it.
struct Marked(DeviceBuffer<u32>);

impl Marked {
    fn new(stream: &Stream, mib: usize, mark: u32) -> Result<Self> {
        Self::of(stream.device().memory()?, stream, mib, mark)
    }

    fn of(from: &Resource<OnDevice>, stream: &Stream, mib: usize, mark: u32) -> Result<Self> {
        let uninit = Buffer::<u32, _>::uninit_on(from, stream, mib * MIB / 4)?;
        let column = Pitched { width: 1, height: mib, from_pitch: 1, to_pitch: MIB / 4 };
        // SAFETY: only the marks are read.
        unsafe {
            uninit.init_with(stream, |all| all.copy_2d_from_slice(stream, &vec![mark; mib], column))
        }
        .map(Self)
    }

    fn marks(&self, stream: &Stream) -> Result<DeviceBuffer<u32>> {
        let height = self.0.num_bytes() / MIB;
        let column = Pitched { width: 1, height, from_pitch: MIB / 4, to_pitch: 1 };
        let mut marks = DeviceBuffer::zeroed(stream, height)?;
        marks.copy_2d_from(stream, &self.0, column).map(|()| marks)
    }

    fn read(&self, stream: &Stream) -> Result<Vec<u32>> {
        self.marks(stream)?.to_vec(stream)
    }
}

/// A graph with temporaries of these sizes, all live at once.
fn temporaries(scratch: &Scratch, sizes: &[usize]) -> Result<Graph> {
    let all =
        |c: &Stream| sizes.iter().map(|&mib| Marked::new(c, mib, 9)).collect::<Result<Vec<_>>>();
    Ok(Graph::capture_in(&device(), scratch, |capture| all(capture).map(drop))?.0)
}

#[track_caller]
fn assert_near(scratch: &Scratch, peak_mib: usize) {
    let held = scratch.bytes();
    println!("{} MiB held for a peak of {peak_mib}", held / MIB);
    assert!((peak_mib * MIB..=peak_mib * MIB / 4 * 5).contains(&held), "{scratch:?}");
}

#[test]
fn cache_graphs_on_one_scratch_hold_their_peak_in_any_order() {
    isolated(|| {
        let (stream, rising) = (stream(), Vec::from_iter((1..=64).map(|step| vec![4 * step])));
        let (mut falling, mut shuffled) = (rising.clone(), rising.clone());
        falling.reverse();
        fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
        let splits = vec![vec![1; 256], vec![3; 85], vec![128, 128], vec![256], vec![7; 36]];
        for graphs in [rising, falling, shuffled, splits] {
            let scratch = Scratch::new();
            let graphs = graphs.iter().map(|sizes| temporaries(&scratch, sizes).unwrap());
            let mut graphs: Vec<_> = graphs.collect();
            assert_near(&scratch, 256);
            assert!(device().memory_usage().used <= 320 * MIB);
            graphs.iter_mut().for_each(|graph| graph.replay(&stream).unwrap());
            drop(graphs);
            assert_eq!(scratch.bytes(), 0);
            device().trim().unwrap();
            assert_eq!(device().memory_usage(), Default::default());
        }
    });
}

#[test]
fn cache_one_capture_of_growing_temporaries_holds_its_peak() -> Outcome {
    let scratch = Scratch::new();
    let growing = |c: &Stream| (1..=250).try_for_each(|step| Marked::new(c, 2 * step, 1).map(drop));
    let (mut graph, ()) = Graph::capture_in(&device(), &scratch, |capture| growing(capture))?;
    assert_near(&scratch, 500);
    graph.replay(&stream())?;
    Ok(())
}

#[test]
fn cache_temporaries_that_are_each_a_longer_copy_of_the_last_hold_their_peak() -> Outcome {
    let (stream, scratch) = (stream(), Scratch::new());
    let (mut graph, last) = Graph::capture_in(&device(), &scratch, |capture| {
        (1..=20).try_fold(Marked::new(capture, 5, 0)?, |earlier, step| {
            let mut next = Marked::new(capture, 5 * (step + 1), step as u32)?;
            let (height, pitch) = (5 * step, MIB / 4);
            let column = Pitched { width: 1, height, from_pitch: pitch, to_pitch: pitch };
            next.0.copy_2d_from(capture, &earlier.0, column).map(|()| next)
        })
    })?;
    assert_near(&scratch, 205);
    graph.replay(&stream)?;
    assert_eq!(last.read(&stream)?, Vec::from_iter((0..105).map(|mib| mib / 5)));
    Ok(())
}

#[test]
fn cache_adaptors_see_a_scratchs_pages_and_other_resources_grow_by_steps() -> Outcome {
    let rising = |resource: &Resource<_>| {
        let scratch = Scratch::new();
        let (graph, ()) = Graph::capture_in(&device(), &scratch, |capture| {
            (1..=64).try_for_each(|mib| Marked::of(resource, capture, mib, 1).map(drop))
        })?;
        Ok::<_, cuvee::Error>((graph, scratch.bytes()))
    };
    let counted = Arc::new(Statistics::new(Limit::new(device().memory()?.clone(), 80 * MIB)));
    let (_graph, held) = rising(&Resource::from_arc(counted.clone()))?;
    assert_eq!(counted.counts().bytes, held);
    assert!(rising(&Resource::new(PlainMemory::new(&device())))?.1 <= 5 * 64 * MIB);

    let tight = Resource::new(Limit::new(device().memory()?.clone(), 3 * MIB));
    let (_graph, made) = Graph::capture(&device(), |capture| Marked::of(&tight, capture, 3, 1))?;
    assert_eq!(made.0.memory_resource(), tight);
    Ok(())
}

#[test]
fn cache_a_result_is_an_error_after_a_replay_that_overlaps_it_and_only_then() -> Outcome {
    let ([stream, other], scratch) = (streams(), Scratch::new());
    let mut earlier = temporaries(&scratch, &[3, 5])?;
    let (mut graph, result) = Graph::capture_in(&device(), &scratch, |c| Marked::new(c, 13, 1))?;
    let mut later = temporaries(&scratch, &[7])?;
    assert_eq!(result.0.memory_resource(), *device().memory()?);
    for _ in 0..2 {
        graph.replay(&stream)?;
        later.replay(&other)?;
        assert_eq!(result.read(&other)?, [1; 13]);
        earlier.replay(&other)?;
        assert_fails(result.read(&stream), ErrorKind::Capture, &["shares its scratch"]);
    }
    graph.replay(&stream)?;
    drop((earlier, graph, later, scratch));
    device().trim()?;
    assert_eq!(result.read(&other)?, [1; 13]);
    Ok(())
}

#[test]
fn a_replay_waits_for_a_held_reader_of_what_it_overlaps() {
    isolated(|| {
        for is_dropped in [false, true] {
            let ([held, other], scratch) = (streams(), Scratch::new());
            let mut scribbler = temporaries(&scratch, &[9]).unwrap();
            let marked = |capture: &Stream| Marked::new(capture, 6, 1);
            let (mut graph, result) =
                Graph::capture_in(&device(), &scratch, |c| marked(c)).unwrap();
            graph.replay(&other).unwrap();
            let hold = Hold::new(&held);
            let marks = result.marks(&held).unwrap();
            if is_dropped {
                drop((graph, result));
            }
            scribbler.replay(&other).unwrap();
            hold.release_soon();
            assert_eq!(marks.to_vec(&other).unwrap(), [1; 6]);
        }
    });
}

#[test]
fn buffers_of_random_sizes_on_several_streams_keep_their_contents() -> Outcome {
    let (stream, scratch) = (stream(), Scratch::new());
    let mut graphs = Vec::new();
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        graphs.push(Graph::capture_in(&device(), &scratch, |capture| {
            let streams = [capture.new_stream()?, capture.new_stream()?];
            let (mut live, mut seen) = (Vec::new(), Vec::new());
            for mark in 0..60 {
                live.push((
                    mark,
                    Marked::new(&streams[random.usize(..2)], random.usize(2..24), mark)?,
                ));
                if live.len() > random.usize(..8) {
                    let (mark, dead) = live.swap_remove(random.usize(..live.len()));
                    seen.push((mark, dead.marks(&streams[random.usize(..2)])?));
                }
            }
            Ok(seen)
        })?);
    }
    for (seed, (graph, seen)) in graphs.iter_mut().enumerate() {
        graph.replay(&stream)?;
        for (mark, marks) in seen {
            assert!(
                marks.to_vec(&stream)?.iter().all(|it| it == mark),
                "seed {seed}, buffer {mark}"
            );
        }
    }
    Ok(())
}

#[test]
fn buffers_in_a_capture_are_aligned_as_their_elements_ask() -> Outcome {
    #[repr(align(65536))]
    struct Wide(#[expect(dead_code)] u8);

    Graph::capture(&device(), |capture| {
        for len in [1, 40, 1, 41] {
            drop(DeviceBuffer::<u8>::uninit(capture, len * 65536 + 300)?);
            let _before = DeviceBuffer::<u8>::uninit(capture, len * 32768 + 300)?;
            assert_eq!(DeviceBuffer::<Wide>::uninit(capture, len)?.address() % 65536, 0);
        }
        DeviceBuffer::<u8>::zeroed(capture, 1).map(drop)
    })?;
    Ok(())
}
