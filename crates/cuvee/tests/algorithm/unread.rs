//! Errors whose receipts nobody reads.

use cuvee::algorithm::DeviceVec;
use cuvee::algorithm::prelude::*;
use cuvee::graph::Scratch;
use cuvee::memory::Pitched;
use cuvee::{
    DeviceBuffer, DeviceSlice, Graph, Launch, Module, PinnedHostBuffer, Result, Stream, Uses,
};
use pollster::block_on;

use crate::hold::Hold;
use crate::support::{assert_holds, assert_refused, stream, upload};

const CAUSE: &str = "index 7 is out of range for length 2";

/// Sets the elements of `y` to 1, except for the last, whose index is bad.
fn fail(on: &Stream, y: &mut DeviceSlice<u32>) {
    let (table, last) = (upload(on, &[1u32, 2]), y.len() - 1);
    let indices = range(0..y.len()).map(move |i| i.eq(last).select(val(7), val(0)));
    y.update_with(on.deferred(), indices.gather(&table), |_, value| value).unwrap();
}

fn failed(on: &Stream, len: usize) -> DeviceBuffer<u32> {
    let mut y = DeviceBuffer::zeroed(on, len).unwrap();
    fail(on, &mut y);
    y
}

/// Waits for the stream through another one, so that it is no wait of its own.
fn let_finish(on: &Stream) {
    let onlooker = stream();
    onlooker.wait_for(on).and_then(|()| onlooker.synchronize()).unwrap();
}

type Wait = fn(&Stream) -> Result<()>;
const WAITS: &[Wait] = &[
    Stream::synchronize,
    |on| block_on(on.finished()),
    |on| on.record_event()?.synchronize(),
    |on| block_on(on.record_event()?.finished()),
    |on| {
        let_finish(on);
        on.query().map(|finished| assert!(finished))
    },
    |on| {
        let event = on.record_event()?;
        let_finish(on);
        event.query().map(|finished| assert!(finished))
    },
    |on| upload(on, &[1]).to_vec(on).map(drop),
    |on| block_on(upload(on, &[1]).to_vec_async(on)).map(drop),
    |on| range(0..3).sum(on).map(drop),
    |on| block_on(range(0..3).sum(on.deferred())?.read_async(on)).map(drop),
];

type Read = fn(&DeviceSlice<u32>, &Stream) -> Result<()>;
const DOWNLOADS: &[Read] = &[
    |y, on| y.to_vec(on).map(drop),
    |y, on| y[..1].copy_to_slice(on, &mut [0]),
    |y, on| block_on(y.to_vec_async(on)).map(drop),
    |y, on| y.copy_to_pinned_host(on, &mut PinnedHostBuffer::zeroed(on.device(), y.len())?),
    |y, on| {
        let mut pinned = PinnedHostBuffer::zeroed(on.device(), y.len())?;
        y.copy_to_pinned_host_async(on, &mut pinned)?;
        pinned.try_as_slice().map(drop)
    },
    |y, on| {
        let corners = Pitched { width: 1, height: 2, from_pitch: 2, to_pitch: 1 };
        y.copy_2d_to_slice(on, &mut [0; 2], corners)
    },
];
const DERIVED_READS: &[Read] = &[
    |y, on| y.iter().sum(on).map(drop),
    |y, on| y.iter().max(on.deferred())?.read(on).map(drop),
    |y, on| y.iter().filter(|y| y.gt(0)).collect(on).map(drop),
    |y, on| DeviceBuffer::copy_of(on, y)?.to_vec(&stream()).map(drop),
    |y, on| y.iter().map(|y| y + 1).collect(on)?.argsort(on)?.to_vec(&stream()).map(drop),
];

#[test]
fn the_error_names_its_cause_and_the_line_of_the_call() {
    let s = stream();
    let (t, i, mut y) = (upload(&s, &[1, 2]), upload(&s, &[0, 7]), upload(&s, &[0, 0]));
    y.update_with(s.deferred(), i.iter().gather(&t), |_, v| v).unwrap();
    let (site, waited) = (format!("{}:{}:", file!(), line!() - 1), s.synchronize());
    assert_refused(waited.clone(), CAUSE);
    assert_refused(waited, &site);
    assert_refused(y.to_vec(&s), &site);
    assert_holds(&s, &y, [1, 0]);
}

#[test]
fn every_ending_names_the_line_of_its_call() {
    let s = stream();
    let (later, table, mut out) = (s.deferred(), upload(&s, &[1u32, 0]), upload(&s, &[0u32; 2]));
    let (indices, offsets) = (upload(&s, &[0, 7]), upload(&s, &[0u32, 2]));
    let bad = || indices.iter().gather(&table);
    let check = |line: u32| assert_refused(s.synchronize(), &format!("{}:{line}:", file!()));
    bad().collect(later).map(|_| check(line!())).unwrap();
    bad().zip(bad()).unzip(later).map(|_| check(line!())).unwrap();
    bad().partition(later, |x| x.gt(0)).map(|_| check(line!())).unwrap();
    bad().inclusive_sum().write_to(later, &mut out).map(|_| check(line!())).unwrap();
    bad().zip(bad()).scatter(later, &mut out).map(|_| check(line!())).unwrap();
    bad().sum(later).map(|_| check(line!())).unwrap();
    bad().fold(later, 0, |a, b| a + b).map(|_| check(line!())).unwrap();
    bad().any(later, |x| x.gt(0)).map(|_| check(line!())).unwrap();
    bad().argmin(later).map(|_| check(line!())).unwrap();
    bad().histogram(later, 2).map(|_| check(line!())).unwrap();
    bad().reduce_segments(later, &offsets, 0, |a, b| a + b).map(|_| check(line!())).unwrap();
}

#[test]
fn every_kind_of_wait_returns_the_error_once() {
    // The second is borrowed, and belongs to this thread.
    // SAFETY: the per-thread handle is always valid.
    let borrowed =
        unsafe { Stream::borrow_raw(std::ptr::without_provenance_mut(2), stream().device()) };
    for s in [stream(), borrowed] {
        for wait in WAITS {
            drop(failed(&s, 3));
            assert_refused(wait(&s), CAUSE);
            wait(&s).unwrap();
        }
    }
}

#[test]
fn waiting_for_the_device_returns_the_error_of_a_dropped_stream() {
    // Elsewhere it would take other tests' errors.
    crate::process::isolated(|| {
        let device = stream().device().clone();
        drop(failed(&stream(), 3));
        assert_refused(device.synchronize(), CAUSE);
        device.synchronize().unwrap();
    });
}

#[test]
fn every_kind_of_read_returns_the_error_on_any_stream_and_at_any_time() {
    let (s, other) = (stream(), stream());
    for read in DOWNLOADS.iter().chain(DERIVED_READS) {
        for (on, is_late) in [(&s, false), (&other, false), (&other, true)] {
            let y = failed(&s, 3);
            if is_late {
                let_finish(&s);
            }
            assert_refused(read(&y, on), CAUSE);
            assert_holds(on, &y, [1, 1, 0]);
            s.synchronize().and(other.synchronize()).unwrap();
        }
    }
}

#[test]
fn a_download_gets_the_error_although_another_caller_waited_first() {
    let s = stream();
    for download in DOWNLOADS {
        let y = failed(&s, 3);
        assert_refused(s.synchronize(), CAUSE);
        assert_refused(download(&y, &s), CAUSE);
        download(&y, &s).unwrap();
    }
}

#[test]
fn a_large_download_gets_the_error_of_its_first_piece() {
    let s = stream();
    let mut y = DeviceBuffer::zeroed(&s, 20 << 20).unwrap();
    fail(&s, &mut y[..3]);
    assert_refused(s.synchronize(), CAUSE);
    assert_refused(y.to_vec(&stream()), CAUSE);
}

#[test]
fn a_kernel_that_writes_pinned_memory_fails_the_read_of_that() {
    let s = stream();
    let mut y = PinnedHostBuffer::zeroed(s.device(), 6).unwrap();
    fail(&s, &mut y.on_device_mut()[3..]);
    assert_eq!(y.try_range(..3).unwrap(), [0; 3]);
    assert_refused(y.try_as_slice(), CAUSE);
    assert_eq!(*y, [0, 0, 0, 1, 1, 0]);
}

#[test]
fn unrelated_work_never_hears_of_the_error() {
    let (s, other) = (stream(), stream());
    let before = s.record_event().unwrap();
    let (table, mut indices) = (upload(&s, &[1u32, 2]), upload(&s, &[0, 7]));
    let mut halves = upload(&s, &[0u32; 4]);
    halves[..2].update_with(s.deferred(), indices.iter().gather(&table), |_, v| v).unwrap();
    let later = range(0..20_000u32).inclusive_sum().collect(&s).unwrap();
    drop(failed(&s, 1000));
    let reused = range(0..1000u32).collect(&s).unwrap();

    before.synchronize().unwrap();
    assert_holds(&other, &table, [1, 2]);
    assert_holds(&other, &halves[2..], [0, 0]);
    assert_holds(&other, &later[..3], [0, 1, 3]);
    assert_holds(&other, &reused, 0..1000);
    indices.update(&other, |i| i & 1).unwrap();
    other.synchronize().unwrap();
    assert_refused(s.synchronize(), CAUSE);
}

#[test]
fn what_is_written_over_is_sound_again() {
    let s = stream();
    let mut y = failed(&s, 3);
    y.copy_from_slice(&s, &[4, 5, 6]).unwrap();
    assert_holds(&stream(), &y, [4, 5, 6]);
    assert_refused(s.synchronize(), CAUSE);

    let mut y = failed(&s, 3);
    assert_refused(s.synchronize(), CAUSE);
    y.update(&s, |y| y + 1).unwrap();
    assert_holds(&s, &y, [2, 2, 1]);
}

#[test]
fn one_bad_round_of_many_is_found_and_many_bad_rounds_are_one_error() {
    let s = stream();
    let (table, mut y) = (upload(&s, &[1u32, 2]), upload(&s, &[0u32]));
    for bad_rounds in [0..1, 130..131, 599..600, 0..600] {
        for round in 0..600 {
            let index = if bad_rounds.contains(&round) { 7 + round } else { 0 };
            y.update_with(s.deferred(), repeat(index).gather(&table), |y, v| y + v).unwrap();
        }
        assert_refused(y.to_vec(&s), &format!("index {} is", 7 + bad_rounds.start));
        y.to_vec(&s).unwrap();
    }
}

#[test]
fn threads_that_fail_at_once_leave_one_whole_report() {
    let s = stream();
    let (table, len) = (upload(&s, &[1u32, 2]), 1u64 << 16);
    // Both halves of each index are equal, so a mix of two would show.
    let items = || range(1..len).map(|i| i << 32 | i).gather(&table);
    let deferred = items().sum(s.deferred()).unwrap();
    for error in [s.synchronize(), deferred.read(&s).map(drop), items().sum(&s).map(drop)] {
        let text = error.unwrap_err().to_string();
        let index: u64 = text.split(' ').nth(2).unwrap().parse().unwrap();
        assert!(index > 0 && index >> 32 == index % (1 << 32), "{text}");
        assert!(text.contains("for length 2"), "{text}");
    }
}

#[test]
fn each_replay_with_a_bad_token_is_an_error_and_each_good_one_is_not() {
    let s = stream();
    let (table, mut token, mut out) =
        (upload(&s, &[1u32, 2]), upload(&s, &[0]), upload(&s, &[0u32]));
    let (mut graph, ()) = Graph::capture(s.device(), |capture| {
        out.update_with(capture.deferred(), token.iter().gather(&table), |_, v| v).map(drop)
    })
    .unwrap();
    let mut step = |id: i32| token.copy_from_slice(&s, &[id]).and_then(|()| graph.replay(&s));
    for wait in WAITS {
        step(7).unwrap();
        assert_refused(wait(&s), CAUSE);
        step(1).unwrap();
        assert_holds(&s, &out, [2]);
        step(9).unwrap();
        assert_refused(out.to_vec(&stream()), "index 9");
    }
    [7, 0, 0].into_iter().try_for_each(&mut step).unwrap();
    assert_refused(s.synchronize(), CAUSE);
}

#[test]
fn a_replay_passes_on_its_inputs_error_and_not_that_of_a_graph_in_its_scratch() {
    let (s, other, scratch) = (stream(), stream(), Scratch::new());
    let mut input = upload(&s, &[0; 3]);
    let (mut bad, ()) = Graph::capture_in(s.device(), &scratch, |c| {
        failed(c, 3);
        Ok(())
    })
    .unwrap();
    let (mut good, copy) =
        Graph::capture_in(s.device(), &scratch, |c| DeviceBuffer::copy_of(c, &input)).unwrap();
    bad.replay(&s).and_then(|()| good.replay(&other)).unwrap();
    assert_holds(&other, &copy, [0; 3]);
    assert_refused(s.synchronize(), CAUSE);

    fail(&s, &mut input);
    good.replay(&other).unwrap();
    assert_refused(copy.to_vec(&other), CAUSE);
}

/// A graph that looks a token up in `[1, 2]`, with the token and the result.
fn decoding_graph(on: &Stream) -> (Graph, DeviceBuffer<i32>, DeviceVec<u32>) {
    let (table, token) = (upload(on, &[1u32, 2]), upload(on, &[0]));
    let look_up = |on: &Stream| token.iter().gather(&table).collect(on.deferred());
    let (graph, out) = Graph::capture(on.device(), |capture| look_up(capture)).unwrap();
    (graph, token, out)
}

const TOKENS: [i32; 7] = [0, 7, 1, 8, 9, 0, 1];

#[track_caller]
fn assert_answers(token: i32, answer: Result<()>) {
    match token {
        0 | 1 => answer.unwrap(),
        _ => assert_refused(answer, &format!("index {token} is")),
    }
}

#[test]
fn held_replays_on_several_streams_each_report_to_their_own() {
    crate::process::isolated(|| {
        let streams = TOKENS.map(|_| stream());
        let (mut graph, mut token, _out) = decoding_graph(&streams[0]);
        for is_backwards in [false, true] {
            let hold = Hold::new(&streams[0]);
            let mut replays = Vec::from_iter(TOKENS.into_iter().zip(&streams));
            for (id, on) in &replays {
                token.copy_from_slice(on, &[*id]).and_then(|()| graph.replay(on)).unwrap();
            }
            drop(hold);
            if is_backwards {
                replays.reverse();
            }
            replays.into_iter().for_each(|(id, on)| assert_answers(id, on.synchronize()));
        }
    });
}

#[test]
fn held_replays_on_one_stream_each_report_to_what_follows_them() {
    type Answer = Box<dyn FnOnce() -> Result<()>>;
    let followers: [fn(&Stream, &DeviceVec<u32>) -> Answer; 3] = [
        |on, _| {
            let finished = on.finished();
            Box::new(|| block_on(finished))
        },
        |on, _| {
            let event = on.record_event().unwrap();
            Box::new(move || event.synchronize())
        },
        |on, out| {
            let length = out.len().read_async(on);
            Box::new(|| block_on(length).map(drop))
        },
    ];
    crate::process::isolated(|| {
        let s = stream();
        let (mut graph, mut token, out) = decoding_graph(&s);
        for follow in followers {
            let hold = Hold::new(&s);
            let answers = TOKENS.map(|id| {
                token.copy_from_slice(&s, &[id]).and_then(|()| graph.replay(&s)).unwrap();
                (id, follow(&s, &out))
            });
            drop(hold);
            let_finish(&s);
            answers.into_iter().for_each(|(id, answer)| assert_answers(id, answer()));
            s.synchronize().unwrap();
        }
    });
}

#[test]
fn a_copy_of_what_a_held_replay_wrote_does_not_get_the_next_ones_error() {
    crate::process::isolated(|| {
        let s = stream();
        let (table, mut token, mut out) =
            (upload(&s, &[1u32, 2]), upload(&s, &[1]), upload(&s, &[0u32]));
        let (mut graph, ()) = Graph::capture(s.device(), |capture| {
            token.iter().gather(&table).write_to(capture.deferred(), &mut out).map(drop)
        })
        .unwrap();
        let hold = Hold::new(&s);
        graph.replay(&s).unwrap();
        let good = DeviceBuffer::copy_of(&s, &out).unwrap();
        token.copy_from_slice(&s, &[7]).and_then(|()| graph.replay(&s)).unwrap();
        drop(hold);
        let_finish(&s);
        assert_holds(&stream(), &good, [2]);
        assert_refused(s.synchronize(), CAUSE);
    });
}

#[test]
fn a_read_of_a_symbol_gets_the_error_of_a_launch_that_may_have_written_it() {
    let ptx = ".version 7.0\n.target sm_75\n.address_size 64
        .visible .global .u32 total;
        .visible .entry store(.param .u32 value) {
            .reg .u32 %value; ld.param.u32 %value, [value]; st.global.u32 [total], %value; ret;
        }";
    let (s, other) = (stream(), stream());
    let module = Module::from_bytes(s.device(), ptx.as_bytes()).unwrap();
    let store = module.kernel::<fn(u32)>("store").unwrap();
    let store_after = |input: &DeviceBuffer<u32>| {
        // SAFETY: it writes only its own symbol.
        unsafe { store.launch_with(&s, Launch::new(1, 1), (5,), Uses::new().reads(input)) }.unwrap()
    };
    store_after(&failed(&s, 3));
    (0..300).for_each(|_| store_after(&upload(&s, &[0])));
    let total = module.global("total").unwrap();
    assert_refused(total.read::<u32>(&other), CAUSE);
    assert_eq!(total.read::<u32>(&other).unwrap(), 5);

    store_after(&failed(&s, 3));
    total.write(&s, 6u32).unwrap();
    assert_eq!(total.read::<u32>(&other).unwrap(), 6);
    assert_refused(s.synchronize(), CAUSE);
}

#[test]
fn the_next_call_that_could_fail_does_not_get_the_error_or_the_record_of_the_last() {
    let (s, other) = (stream(), stream());
    let table = upload(&s, &[1u32, 2]);
    for round in 0..20 {
        let total = |index: u32| repeat_n(index, 3).gather(&table).sum(s.deferred()).unwrap();
        let (bad, good) = (total(7), total(round % 2));
        assert_eq!(good.read(&other).unwrap(), 3 + round % 2 * 3);
        assert_refused(bad.read(&other), CAUSE);
    }
}
