//! Results that stay on the device.

use cuvee::DeviceBuffer;
use cuvee::Graph;
use cuvee::algorithm::DeviceScalar;
use cuvee::algorithm::prelude::*;

use crate::scan::running;
use crate::support::{assert_holds, assert_refused, for_each_input, stream, upload};

#[test]
fn every_kind_of_kernel_takes_its_length_from_the_device() {
    let stream = stream();
    let later = stream.deferred();
    for_each_input::<u32>(&stream, |host, device| {
        let expected: Vec<_> = host.iter().copied().filter(|x| x % 4 == 0).collect();
        let kept = device.iter().filter(|x| (x % 4).eq(0)).collect(later).unwrap();
        let reversed = kept.iter().rev().collect(later).unwrap();
        let sums = kept.iter().inclusive_sum().collect(later).unwrap();
        let distinct = kept.iter().dedup().collect(later).unwrap();
        let (keys, _) = kept.iter().zip(&sums).reduce_by_key(later, |a, b| a ^ b).unwrap();
        let greatest = reversed.iter().max(later).unwrap();

        assert_eq!(greatest.read(&stream).unwrap(), expected.iter().copied().max());
        assert_holds(&stream, reversed.as_slice(&stream).unwrap(), expected.iter().rev().copied());
        let expected_sums = running(0, expected.clone(), u32::wrapping_add);
        assert_holds(&stream, &sums.into_buffer(&stream).unwrap(), expected_sums[1..].to_vec());
        let firsts = || expected.chunk_by(u32::eq).map(|run| run[0]);
        assert_holds(&stream, distinct.as_slice(&stream).unwrap(), firsts());
        assert_holds(&stream, keys.as_slice(&stream).unwrap(), firsts());
    });
}

#[test]
fn scalars_feed_later_chains_on_another_stream() {
    let (first, second) = (stream(), stream());
    let x = upload(&first, &[4i64, -2, 9]);
    let least = x.iter().min(first.deferred()).unwrap();
    let moments = x.iter().map(|x| (val(1u8), x * x)).sum(first.deferred()).unwrap();
    let chain = x.iter().with(&least).with(&moments);
    let found = chain
        .map(|((x, least), (n, squares))| (x - least.unwrap_or(0)) * squares + n.cast::<i64>());
    assert_holds(&second, &found.collect(&second).unwrap(), [609, 3, 1114]);
}

#[test]
fn an_error_travels_down_the_chain_until_it_is_read() {
    let stream = stream();
    let (later, table) = (stream.deferred(), upload(&stream, &[1, 2]));
    let gathered = range(0..3).gather(&table).collect(later).unwrap();
    let total = gathered.iter().sum(later).unwrap();
    let mut target = upload(&stream, &[7, 8]);
    let updated = target.update_with(later, repeat(()).with(&total), |x, (_, total)| x * total);
    assert_refused(updated.unwrap().read(&stream), "index 2 is out of range for length 2");
    assert_refused(gathered.to_vec(&stream), "index 2");
    assert_holds(&stream, &target, [7, 8]);
}

#[test]
fn lengths_on_the_device_must_be_equal_too() {
    let stream = stream();
    let below = |end| range(0..9).filter(move |i| i.lt(end)).collect(stream.deferred()).unwrap();
    let (three, four) = (below(3), below(4));
    assert_refused(three.iter().zip(&four).count(&stream), "lengths 3 and 4");
    assert_refused(three.iter().zip(range(0..4)).count(&stream), "lengths 4 and 3");
    assert_refused(three.iter().zip(range(0..10)).count(&stream), "at most 9");
    assert_refused(range(0..4).gather(&three).count(&stream), "for length 3");
    assert_eq!(three.iter().zip(range(0..3)).count(&stream).unwrap(), 3);
}

#[test]
fn a_result_or_its_error_can_be_awaited() {
    let stream = stream();
    let table = upload(&stream, &[1, 2]);
    let total =
        |end| range(0..end).gather(&table).sum(stream.deferred()).unwrap().read_async(&stream);
    assert_eq!(pollster::block_on(total(2)).unwrap(), 3);
    assert_refused(pollster::block_on(total(3)), "index 2");
}

#[test]
fn loading_ahead_runs_nothing() {
    let stream = stream();
    let mut x = DeviceBuffer::<u32>::zeroed(&stream, 4).unwrap();
    x.fill(stream.load_only(), 1).unwrap();
    x.update(stream.load_only(), |x| x + 1).unwrap();
    range(0..4u32).write_to(stream.load_only(), &mut x).unwrap();
    assert_holds(&stream, &x, [0; 4]);
}

#[test]
fn a_value_of_any_size_is_read_or_awaited() {
    fn check<const N: usize>() {
        let stream = stream();
        let value: [u64; N] = std::array::from_fn(|i| (i as u64) << 33 | 1);
        let total = repeat_n(value, 2).sum(stream.deferred()).unwrap();
        assert_eq!(total.read(&stream).unwrap(), value.map(|x| 2 * x));
        drop(total.read_async(&stream));
        assert_eq!(pollster::block_on(total.read_async(&stream)).unwrap(), value.map(|x| 2 * x));
    }
    check::<1>();
    check::<8>();
    check::<9>();
}

#[test]
fn a_variable_is_carried_from_one_replay_to_the_next() {
    let stream = stream();
    let mut state = DeviceScalar::new(&stream, (-3i8, 0.5f64, true)).unwrap();
    let (mut graph, scaled) = Graph::capture(stream.device(), |capture| {
        let total = range(0..4i8).map(|i| i + state.val().0).sum(capture.deferred())?;
        state.update(capture, |(_, half, flag)| (total.val(), half * 3.0, !flag))?;
        total.map(capture.deferred(), |total| total.cast::<f64>() * state.val().1)
    })
    .unwrap();
    assert_eq!(state.read(&stream).unwrap(), (-3, 0.5, true));
    (0..2).for_each(|_| graph.replay(&stream).unwrap());
    assert_eq!(
        (state.read(&stream).unwrap(), scaled.read(&stream).unwrap()),
        ((-18, 4.5, true), -81.0)
    );
    state.write(&stream, (1, 1.0, true)).and_then(|()| graph.replay(&stream)).unwrap();
    assert_eq!(state.read(&stream).unwrap(), (10, 3.0, false));
}

#[test]
fn a_variable_keeps_its_value_when_an_update_fails_or_is_refused() {
    let stream = stream();
    let (table, mut variable) =
        (upload(&stream, &[5u32]), DeviceScalar::new(&stream, 1u32).unwrap());
    assert_refused(variable.update(&stream, |i| table.lookup().at(i)), "index 1");
    let mut failed = range(0..2).gather(&table).sum(stream.deferred()).unwrap();
    assert_refused(variable.update(&stream, |_| failed.val()), "index 1");
    assert_refused(failed.map(&stream, |sum| sum + 1), "index 1");
    assert_refused(failed.write(&stream, 2), "DeviceScalar::new");
    let clone = variable.clone();
    assert_refused(variable.write(&stream, 2), "a clone");
    assert_eq!(clone.read(&stream).unwrap(), 1);
}

#[test]
fn a_filtered_result_is_updated_sliced_and_used_as_offsets() {
    let stream = stream();
    let later = stream.deferred();
    let mut offsets = range(0..5000u32).filter(|i| (i % 1000).eq(0)).collect(later).unwrap();
    offsets.update(later, |offset| offset / 500).unwrap();
    assert_refused(offsets.update_with(&stream, range(0..4u32), |_, i| i), "lengths 4 and 5");
    let offsets = offsets.iter().skip(1).collect(later).unwrap();
    let sums = range(0..9).reduce_columns_of_segments(later, offsets.iter(), 0, |a, b| a + b);
    assert_eq!(sums.unwrap().to_vec(&stream).unwrap(), [5, 9, 13]);
    let none = offsets.iter().skip(9).collect(later).unwrap();
    assert_refused(
        range(0..9).reduce_columns_of_segments(&stream, none.iter(), 0, |a, b| a + b),
        "for length 0",
    );
}
