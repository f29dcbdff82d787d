use std::fmt::Debug;

use bytemuck::Pod;
use cuvee::DeviceBuffer;
use cuvee::algorithm::{Traceable, prelude::*};

use crate::support::{Packed, assert_holds, for_each_input, stream, upload};

fn copies<T: Traceable + Pod + Debug>() {
    let stream = stream();
    for_each_input::<T>(&stream, |host, device| {
        let len = host.len();
        let mut padded = DeviceBuffer::<T>::zeroed(&stream, len + 2).unwrap();
        assert_eq!(device.iter().write_to(&stream, &mut padded[1..=len]).unwrap(), len);
        assert_holds(&stream, &padded, [&[T::zeroed()], host, &[T::zeroed()]].concat());
        let reversed = device.iter().rev().collect(&stream).unwrap();
        assert_holds(&stream, &reversed, host.iter().rev().copied());
    });
}

#[test]
fn narrow_elements_are_copied_and_reversed_at_any_offset() {
    copies::<u8>();
    copies::<i16>();
    copies::<[u8; 3]>();
}

#[test]
fn wide_elements_are_copied_and_reversed_at_any_offset() {
    copies::<f32>();
    copies::<f64>();
    copies::<[u32; 3]>();
    copies::<[u64; 4]>();
    copies::<Packed>();
}

#[test]
fn elements_of_no_size_have_a_length() {
    let stream = stream();
    let nothing = DeviceBuffer::<[u32; 0]>::zeroed(&stream, 5000).unwrap();
    assert_eq!(nothing.iter().rev().collect(&stream).unwrap().len(), 5000);
    assert_eq!(nothing.iter().count(&stream).unwrap(), 5000);
    assert_eq!(nothing.iter().inclusive_sum().collect(&stream).unwrap().len(), 5000);
    assert_eq!(nothing.iter().dedup().collect(&stream).unwrap().len(), 1);
    assert_eq!(nothing.iter().reduce(&stream, |a, _| a).unwrap(), Some([]));
}

#[test]
fn the_fields_of_a_packed_struct_keep_their_signs() {
    let stream = stream();
    for_each_input::<Packed>(&stream, |host, device| {
        let sums = device
            .iter()
            .map(|p| p.flag.cast::<i64>() + p.level.cast::<i64>() + p.id.cast::<i64>());
        let expected =
            host.iter().map(|p| (p.flag as i64 + p.level as i64).wrapping_add(p.id as i64));
        assert_holds(&stream, &sums.collect(&stream).unwrap(), expected);
    });
}

#[test]
fn zip_enumerate_and_rev_compose_as_in_std() {
    let stream = stream();
    for_each_input::<u8>(&stream, |host, device| {
        let end = host.len() as i64 - 9;
        let chain = device.iter().enumerate().rev().zip(range(-9..end).rev().enumerate());
        let (wide, narrow) = chain
            .map(|((i, x), (j, k))| ((i * 3 + j).cast::<i64>() * k, x + 1))
            .unzip(&stream)
            .unwrap();
        let counted = Vec::from_iter(-9..end);
        let chain = || host.iter().enumerate().rev().zip(counted.iter().rev().enumerate());
        assert_holds(&stream, &wide, chain().map(|((i, _), (j, k))| (i * 3 + j) as i64 * k));
        assert_holds(&stream, &narrow, chain().map(|((_, x), _)| x.wrapping_add(1)));
    });
}

#[test]
fn an_update_changes_only_its_own_slice() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        let mut all = upload(&stream, &[&[7], host, &[7]].concat());
        let middle = &mut all[1..=host.len()];
        middle.update(&stream, |x| x ^ 1).unwrap();
        middle.update_with(&stream, device.iter().rev(), |x, y| x - y).unwrap();
        let updated = host.iter().zip(host.iter().rev()).map(|(x, &y)| (x ^ 1).wrapping_sub(y));
        assert_holds(&stream, &all, [7].into_iter().chain(updated).chain([7]));
    });
}

#[test]
fn ranges_reach_the_ends_of_their_types() {
    let stream = stream();
    assert_holds(&stream, &range(i8::MIN..i8::MAX).collect(&stream).unwrap(), i8::MIN..i8::MAX);
    let top = u64::MAX - 3..u64::MAX;
    assert_holds(&stream, &range(top.clone()).collect(&stream).unwrap(), top);
    let (start, end) = (5u32, 2);
    assert_eq!(range(start..end).count(&stream).unwrap(), 0);
    assert_holds(&stream, &repeat_n([1.5f32, 2.0], 3).collect(&stream).unwrap(), [[1.5, 2.0]; 3]);
}

#[test]
fn a_new_host_value_reaches_a_kernel_that_is_cached() {
    let stream = stream();
    for (small, large) in [(1u8, 1u64 << 40), (2, 3)] {
        let found = range(0..3u8).map(|i| (i + small).cast::<u64>() * large).collect(&stream);
        assert_holds(&stream, &found.unwrap(), (0..3).map(|i| u64::from(i + small) * large));
    }
}
