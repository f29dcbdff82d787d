//! Streams that have only some of the multiprocessors.

use super::options::{reverse, written};
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::graph::Scratch;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Launch, Library, Partition, Stream};
use std::collections::BTreeSet;

const INVALID: ErrorKind = ErrorKind::InvalidArgument;

/// The smallest partition that there is, and all the rest.
fn small_and_rest() -> [Partition; 2] {
    device().partition(&[1]).unwrap().try_into().unwrap()
}

#[test]
fn partitions_have_at_least_their_sizes_and_share_out_the_device() -> Outcome {
    let all = device().multiprocessor_count()?;
    for sizes in [vec![], vec![1], vec![all / 4, 1, all / 4], vec![all]] {
        let parts = device().partition(&sizes)?;
        let counts = Vec::from_iter(parts.iter().map(Partition::multiprocessor_count));
        println!("{sizes:?} gave {counts:?}");
        assert!(counts.iter().zip(&sizes).all(|(count, size)| count >= size));
        assert_eq!(counts.len(), sizes.len() + usize::from(sizes != [all]));
        assert_eq!(counts.iter().sum::<u32>(), all);
        let stream = parts[0].new_stream_with_priority(-1)?;
        assert_eq!((stream.multiprocessor_count()?, stream.priority()?), (counts[0], -1));
        assert_eq!(stream.partition().as_ref(), parts.first());
    }
    for sizes in [vec![0], vec![all + 1], vec![all, 1], vec![u32::MAX], vec![1; 2000]] {
        assert_fails(device().partition(&sizes), INVALID, &[&format!("{all} multiprocessors")]);
    }
    assert_eq!((stream().partition(), stream().multiprocessor_count()?), (None, all));
    Ok(())
}

#[test]
fn buffers_kernels_and_algorithms_work_across_partitions_that_have_been_dropped() -> Outcome {
    let [small, rest] = small_and_rest().map(|part| part.new_stream().unwrap());
    let len = if cuvee::driver::is_cpu()? { 9_000 } else { 9_000_000 };
    for (first, second) in [(&small, &rest), (&rest, &stream()), (&stream(), &small)] {
        cuvee::finish_drops();
        let mut keys = range(0..len).map(|i| (i * 239) % len).collect(first)?;
        keys.sort(second)?;
        kernels().add(first, &mut keys, 1)?;
        let steps = keys.iter().zip(range(0..len)).map(|(key, i)| key - i);
        let sums = steps.inclusive_sum().collect(second)?;
        let counts = sums.iter().map(|sum| sum % 3).histogram(first, 3)?;
        assert_eq!(counts.to_vec(second)?, [len as usize / 3; 3]);
        assert_eq!(keys.top_k(second, 2)?.0.to_vec(first)?, [len, len - 1]);
        assert_eq!(sums.iter().max(first)?, Some(len));
    }
    Ok(())
}

#[test]
fn a_grid_that_waits_on_its_own_blocks_is_sized_to_its_partition() -> Outcome {
    let numbers = Vec::from_iter(0..20_000);
    let one_each = Launch::filling_device().block_size(32).shared_bytes(150 << 10);
    for part in small_and_rest() {
        let (stream, count) = (part.new_stream()?, part.multiprocessor_count());
        assert_eq!(written(&stream, "report_shape", one_each, 2)?.to_vec(&stream)?, [count, 32]);
        let mut data = DeviceBuffer::from_slice(&stream, &numbers)?;
        let whole = Launch::filling_device().cooperative();
        for launch in [whole, whole.cluster(2), one_each.cooperative()] {
            reverse(&stream, launch, &mut data)?;
        }
        let too_many = Launch::new(count + 1, 32).shared_bytes(150 << 10).cooperative();
        let cause = format!("At most {count} such blocks");
        assert_fails(reverse(&stream, too_many, &mut data), INVALID, &[&cause]);
        assert!(data.to_vec(&stream)?.iter().eq(numbers.iter().rev()));
    }
    Ok(())
}

#[test]
fn a_graph_replays_only_in_the_partition_that_it_was_captured_for() -> Outcome {
    let [small, rest] = small_and_rest();
    let (inside, mut data) = (small.new_stream()?, DeviceBuffer::<u32>::zeroed(&stream(), 1)?);
    let (mut graph, ()) = Graph::capture_for(&small, &Scratch::new(), |capture| {
        assert_eq!(capture.new_stream()?.partition().as_ref(), Some(&small));
        kernels().add(capture, &mut data, 1)
    })?;
    graph.replay(&inside)?;
    graph.update(|capture| {
        capture.while_true(true, |body| {
            kernels().add(body, &mut data, 10)?;
            data.iter().any(body.deferred(), |x| x.lt(30))
        })
    })?;
    let (mut whole, ()) = Graph::capture(&device(), |capture| data.fill_zero(capture))?;
    for refused in
        [graph.replay(&*rest.new_stream()?), graph.replay(&stream()), whole.replay(&inside)]
    {
        assert_fails(refused, INVALID, &["Graph::capture_for"]);
    }
    graph.replay(&inside)?;
    drop((graph, inside, small));
    assert_eq!(data.to_vec(&stream())?, [31]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU, whose multiprocessors have numbers"]
fn launches_and_replays_keep_to_their_partitions_multiprocessors() -> Outcome {
    let ptx = ".version 7.0\n.target sm_75\n.address_size 64
        .visible .entry locate(.param .u64 places) {
            .reg .u32 %block, %place; .reg .u64 %at;
            mov.u32 %block, %ctaid.x; mov.u32 %place, %smid; ld.param.u64 %at, [places];
            mad.wide.u32 %at, %block, 4, %at; nanosleep.u32 20000; st.global.u32 [%at], %place;
        }";
    let locate = Library::from_bytes(ptx.as_bytes())?.kernel::<fn(*mut u32)>("locate")?;
    let mut all = BTreeSet::new();
    for part in device().partition(&[16, 40])? {
        let (stream, mut places) = (part.new_stream()?, DeviceBuffer::zeroed(&stream(), 9000)?);
        // SAFETY: each block writes one element.
        let launch = |on: &Stream, places: &mut DeviceBuffer<u32>| unsafe {
            locate.launch(on, Launch::new(9000, 32), (places,))
        };
        // So many launches on an ordinary stream would go as graphs.
        (0..60).try_for_each(|_| launch(&stream, &mut places))?;
        let mut seen = BTreeSet::from_iter(places.to_vec(&stream)?);
        let (mut graph, ()) = Graph::capture_for(&part, &Scratch::new(), |capture| {
            launch(&*capture.new_stream()?, &mut places)
        })?;
        graph.replay(&stream)?;
        seen.extend(places.to_vec(&stream)?);
        assert_eq!(seen.len(), part.multiprocessor_count() as usize);
        assert!(all.is_disjoint(&seen));
        all.append(&mut seen);
    }
    Ok(())
}

#[test]
fn cpu_only_sizes_are_rounded_up_to_whole_groups() {
    let settings = [("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_MULTIPROCESSORS", "132")];
    in_child(&settings, || {
        let parts = device().partition(&[1, 17, 64]).unwrap();
        assert!(parts.iter().map(Partition::multiprocessor_count).eq([8, 24, 64, 36]));
        assert_fails(device().partition(&[65, 65]), INVALID, &["groups of 8"]);
    });
}

#[test]
fn cpu_only_an_older_driver_names_the_version() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DRIVER_VERSION", "12.4")], || {
        assert_fails(device().partition(&[1]), ErrorKind::DriverTooOld, &["CUDA 12.5", "12.4"]);
    });
}
