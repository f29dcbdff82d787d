//! Closures that capture buffers, branch and loop.

use cuvee::algorithm::Side;
use cuvee::algorithm::prelude::*;
use cuvee::kernel::raw::{Address, build};
use cuvee::{DeviceBuffer, Graph};
use fastrand::Rng;

use crate::support::{LENGTHS, assert_holds, assert_refused, stream, upload};

#[test]
fn a_closure_indexes_whatever_it_captures() {
    let stream = stream();
    let (table, order) = (upload(&stream, &[10i32, 20, 30, 40]), upload(&stream, &[2u32, 0, 1]));
    let (tail, total) = (&table[1..], table.iter().sum(stream.deferred()).unwrap());
    let large = table.iter().filter(|x| x.gt(15)).collect(stream.deferred()).unwrap();
    let sums = order.iter().map(on_device!(|i| table[i] + tail[i] * large[i] + *total));
    assert_holds(&stream, &sums.collect(&stream).unwrap(), [1730, 510, 1020]);
    let plain = order.iter().map(|i| large.lookup().get_or(i + 1, -1) + total.val());
    assert_holds(&stream, &plain.collect(&stream).unwrap(), [99, 130, 140]);
    let past_the_filtered_length = order.iter().map(on_device!(|i| large[i + 1]));
    assert_refused(past_the_filtered_length.sum(&stream), "index 3 is out of range for length 3");
}

#[test]
fn a_buffer_that_is_named_many_times_is_passed_once() {
    let stream = stream();
    let weights = range(0..768u32).collect(&stream).unwrap();
    let dot = range(1..3u32).map(|x| {
        (0..768).fold(val(0u32), |sum, i: u32| sum + weights.lookup().at(Val::constant(i)) * x)
    });
    assert_holds(&stream, &dot.collect(&stream).unwrap(), [767 * 384, 767 * 768]);
}

#[test]
fn a_buffer_that_its_closure_drops_is_still_read_and_ordered() {
    let (stream, other) = (stream(), stream());
    let len = 100_000u32;
    let reversed = |writer: &cuvee::Stream, reader: &cuvee::Stream| {
        let table = range(0..len).collect(writer.deferred()).unwrap();
        let chain = range(0..len).rev().map(move |i| {
            let element = table.lookup().get_or(i, 0);
            drop(table);
            // Had the table been freed, this would take its memory.
            drop(repeat_n(7u32, len as usize).collect(writer.deferred()).unwrap());
            element
        });
        chain.collect(reader.deferred())
    };
    let expected = Vec::from_iter((0..len).rev());
    assert!(reversed(&other, &stream).unwrap().to_vec(&stream).unwrap() == expected);

    let (mut graph, captured) = Graph::capture(stream.device(), |it| reversed(it, it)).unwrap();
    graph.replay(&stream).unwrap();
    assert!(captured.to_vec(&stream).unwrap() == expected);
}

#[test]
fn a_branch_shields_an_index_and_reports_one_that_it_reaches() {
    let stream = stream();
    let table = upload(&stream, &[5, 6, 7]);
    let below = |end: u32| {
        range(0..9u32).map(on_device!(|i| if i < end { table[i] } else { 0 })).sum(&stream)
    };
    assert_eq!(below(3).unwrap(), 18);
    assert_refused(below(4), "index 3 is out of range for length 3");

    let mut x = upload(&stream, &[1u32, 3, 9]);
    let indices = upload(&stream, &[8u32, 6]);
    let updated = x.update(&stream, on_device!(|x| if x < 5 { indices[x] } else { 0 }));
    assert_refused(updated, "index 3 is out of range for length 2");
    assert_holds(&stream, &x, [6, 3, 0]);
}

fn collatz_steps(mut n: u64) -> u32 {
    let mut steps = 0;
    while n != 1 {
        (n, steps) = (if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 }, steps + 1);
    }
    steps
}

/// From zero, which is what an item past the end holds, the loop would never end.
#[test]
fn a_loop_runs_only_for_items_that_exist_and_were_kept() {
    let stream = stream();
    for len in [0, 1, 33, 1025] {
        let host: Vec<u64> = (0..len).map(|i| i % 50).collect();
        let x = upload(&stream, &host);
        let steps = x.iter().filter(|n| n.ne(0)).map(on_device!(|mut n| {
            let mut steps = 0u32;
            while n != 1 {
                n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
                steps += 1;
            }
            steps
        }));
        let expected = host.iter().filter(|&&n| n != 0).map(|&n| collatz_steps(n));
        assert_holds(&stream, &steps.collect(&stream).unwrap(), expected);
    }
}

#[test]
fn a_loop_that_runs_off_its_table_ends_in_an_error() {
    let stream = stream();
    let table = upload(&stream, &[4u32, 9, 2]);
    let places = |keys: &[u32]| {
        let find = on_device!(|key: u32| {
            let mut i = 0usize;
            while table[i] != key {
                i += 1;
            }
            i
        });
        upload(&stream, keys).iter().map(find).collect(&stream)
    };
    assert_holds(&stream, &places(&[2, 4, 9]).unwrap(), [2, 0, 1]);
    assert_refused(places(&[2, 5]), "index 3 is out of range for length 3");
}

/// Given a zero, which no item is, this operation would never end.
#[test]
fn an_operation_with_a_loop_is_given_only_real_items() {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let by_subtraction = on_device!(|mut a: u32, mut b: u32| {
        while a != b {
            if a > b {
                a -= b;
            } else {
                b -= a;
            }
        }
        a
    });
    let (stream, mut rng) = (stream(), Rng::with_seed(3));
    for len in LENGTHS {
        let host: Vec<u32> = (0..len).map(|_| 6 * rng.u32(1..9)).collect();
        let (x, whole) = (upload(&stream, &host), |run: &[u32]| run.iter().copied().reduce(gcd));
        assert_eq!(x.iter().reduce(&stream, by_subtraction).unwrap(), whole(&host));
        let running = host.iter().scan(0, |total, &x| {
            *total = gcd(*total, x);
            Some(*total)
        });
        let scanned = x.iter().inclusive_scan(by_subtraction).collect(&stream).unwrap();
        assert_holds(&stream, &scanned, running);

        let keyed = range(0..len).map(|i| i / 3).zip(&x);
        let (_, totals) = keyed.reduce_by_key(&stream, by_subtraction).unwrap();
        assert_holds(&stream, &totals, host.chunks(3).flat_map(whole));
        let offsets = upload(&stream, &Vec::from_iter((0..=len / 3).map(|i| 3 * i)));
        let totals = x.iter().reduce_segments(&stream, &offsets, 48, by_subtraction).unwrap();
        let expected = host.chunks_exact(3).map(|run| run.iter().copied().fold(48, gcd));
        assert_holds(&stream, &totals, expected);
    }
}

/// No item is zero, so an operation that saw one would ask for index -1.
#[test]
fn an_operation_can_look_its_items_up() {
    let stream = stream();
    let scores = upload(&stream, &[3, 9, 4, 9, 1]);
    let better = on_device!(|a: i32, b: i32| if scores[b - 1] > scores[a - 1] { b } else { a });
    assert_eq!(range(1..6).reduce(&stream, better).unwrap(), Some(2));
    assert_holds(
        &stream,
        &range(1..6).inclusive_scan(better).collect(&stream).unwrap(),
        [1, 2, 2, 2, 2],
    );
    assert_refused(range(1..7).reduce(&stream, better), "index 5 is out of range");
}

#[test]
fn searches_and_neighbours_work_beside_branches() {
    let stream = stream();
    let edges = upload(&stream, &[10u32, 200, 3000]);
    let bins = range(0..5000u32).map(on_device!(|i| {
        if i > 4000 { 9 } else { edges.lookup().searchsorted(i, Side::Right) }
    }));
    assert_holds(&stream, &bins.dedup().collect(&stream).unwrap(), [0, 1, 2, 3, 9]);
}

#[test]
fn assertions_and_the_bounds_of_arrays_fail_the_algorithm() {
    let stream = stream();
    let pick = on_device!(|i: u32| {
        assert!(i != 7, "seven is unlucky");
        [i, i * 10, i * 100][i % 4]
    });
    assert_eq!(range(0..3).map(pick).sum(&stream).unwrap(), 210);
    assert_refused(range(0..4).map(pick).sum(&stream), "index 3 is out of range for length 3");

    let unlucky = on_device!(|i: u32| {
        assert!(i != 7, "seven is unlucky");
        i
    });
    assert_eq!(range(0..7).map(unlucky).sum(&stream).unwrap(), 21);
    let failed = range(0..9).map(unlucky).sum(stream.deferred()).unwrap();
    let heir = range(0..3u32).map(|i| i + failed.val()).sum(&stream);
    assert_refused(heir, &format!("seven is unlucky (at {}", file!()));
}

#[test]
fn equal_host_values_share_a_parameter_in_a_long_closure() {
    const ROUNDS: u32 = 1000;
    let stream = stream();
    let points: Vec<[f32; 2]> = (0..200).map(|i| [i as f32 / 80.0 - 2.0, 0.3]).collect();
    let buffer = upload(&stream, &points);
    let rounds = buffer.iter().map(|[re, im]| {
        let (mut x, mut y, mut rounds) = (re, im, val(0u32));
        for _ in 0..ROUNDS {
            rounds += (x * x + y * y).le(4.0).cast::<u32>();
            (x, y) = (x * x - y * y + re, x * y * 2.0 + im);
        }
        rounds
    });
    let on_host = |&[re, im]: &[f32; 2]| {
        let next = |&(x, y): &(f32, f32)| Some((x * x - y * y + re, x * y * 2.0 + im));
        let orbit = std::iter::successors(Some((re, im)), next).take(ROUNDS as usize);
        orbit.filter(|(x, y)| x * x + y * y <= 4.0).count() as u32
    };
    assert_holds(&stream, &rounds.collect(&stream).unwrap(), points.iter().map(on_host));
}

#[test]
fn a_closure_cannot_use_raw_instructions_to_reach_memory() {
    let stream = stream();
    let mut x = DeviceBuffer::<u64>::zeroed(&stream, 4).unwrap();
    let storing = x.update(&stream, |x| {
        Address::global(x.value()).store(build::lane());
        x
    });
    assert_refused(storing, "can only compute");
}
