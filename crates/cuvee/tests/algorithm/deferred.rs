//! Results that stay on the device.

use cuvee::DeviceBuffer;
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
