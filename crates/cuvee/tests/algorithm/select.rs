use std::fmt::Debug;

use bytemuck::Pod;
use cuvee::DeviceBuffer;
use cuvee::algorithm::{Traceable, prelude::*};

use crate::support::{Packed, assert_holds, for_each_input, stream, upload};

fn selects<T: Traceable + Pod + Debug>(
    on_device: fn(T::Val) -> Val<bool>,
    on_host: fn(&T) -> bool,
) {
    let stream = stream();
    for_each_input::<T>(&stream, |host, device| {
        let (kept, dropped): (Vec<T>, Vec<T>) = host.iter().copied().partition(on_host);
        let mut padded = DeviceBuffer::<T>::zeroed(&stream, host.len() + 1).unwrap();
        let count = device.iter().filter(on_device).write_to(&stream, &mut padded[1..]).unwrap();
        assert_eq!(count, kept.len());
        assert_holds(
            &stream,
            &padded,
            [&[T::zeroed()], &kept[..], &vec![T::zeroed(); dropped.len()]].concat(),
        );
        let (first, second) = device.iter().partition(&stream, on_device).unwrap();
        assert_holds(&stream, &first, kept);
        assert_holds(&stream, &second, dropped);
    });
}

#[test]
fn filter_and_partition_keep_the_order_of_narrow_elements() {
    selects::<u8>(|x| x.gt(99), |&x| x > 99);
    selects::<Packed>(|p| p.flag.lt(0), |p| p.flag < 0);
}

#[test]
fn filter_and_partition_keep_the_order_of_wide_elements() {
    selects::<f32>(|x| x.lt(1.0), |&x| x < 1.0);
    selects::<[u64; 2]>(|[a, b]| a.lt(b), |[a, b]| a < b);
}

#[test]
fn elements_too_large_for_shared_memory_are_filtered() {
    let stream = stream();
    let rows = range(0..700u64).map(|i| [i; 17]).filter(|row| (row[0] % 3).eq(0));
    assert_holds(&stream, &rows.collect(&stream).unwrap(), (0..700).step_by(3).map(|i| [i; 17]));
}

#[test]
fn filters_stack_and_unzip() {
    let stream = stream();
    for_each_input::<i16>(&stream, |host, device| {
        let chain = device.iter().enumerate().filter(|(_, x)| x.gt(0)).map(|(i, x)| (i, x / 3));
        let (places, values) = chain.filter(|(i, _)| (i & 1).eq(0)).unzip(&stream).unwrap();
        let expected = || (0..host.len()).step_by(2).filter(|&i| host[i] > 0);
        assert_holds(&stream, &places, expected());
        assert_holds(&stream, &values, expected().map(|i| host[i] / 3));
    });
}

#[test]
fn a_filtered_chain_is_partitioned_across_groups_of_blocks() {
    let stream = stream();
    let thirds = range(0..300_000u32).filter(|i| (i % 3).eq(0));
    let (even, odd) = thirds.partition(&stream, |i| (i & 1).eq(0)).unwrap();
    assert_holds(&stream, &even, (0..300_000).step_by(6));
    assert_holds(&stream, &odd, (3..300_000).step_by(6));
}

#[test]
fn dedup_matches_vec() {
    let stream = stream();
    for_each_input::<u32>(&stream, |host, device| {
        let mut expected = host.to_vec();
        expected.dedup();
        assert_holds(&stream, &device.iter().dedup().collect(&stream).unwrap(), expected);
        let mut expected: Vec<_> = host.iter().rev().copied().collect();
        expected.dedup_by_key(|x| *x >> 31);
        let found = device.iter().rev().dedup_by_key(|x| x >> 31).collect(&stream);
        assert_holds(&stream, &found.unwrap(), expected);
    });
}

#[test]
fn dedup_compares_floats_as_vec_does() {
    let stream = stream();
    let device = upload(&stream, &[-0.0, 0.0, f32::NAN, f32::NAN, 1.0, 1.0]);
    let found = device.iter().dedup().collect(&stream).unwrap();
    assert_holds(&stream, &found, [-0.0, f32::NAN, f32::NAN, 1.0]);
}

#[test]
fn a_few_kept_items_move_out_of_their_large_buffer_whole() {
    let stream = stream();
    for kept in [0, 1, 16, 1601] {
        let few = range(0..400_000u32).filter(|i| i.lt(kept)).map(|i| [i.cast::<u8>(); 3]);
        let few = few.collect(&stream).unwrap();
        assert_holds(&stream, &few, (0..kept).map(|i| [i as u8; 3]));
    }
}
