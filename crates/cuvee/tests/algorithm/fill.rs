use std::fmt::Debug;

use bytemuck::Pod;
use cuvee::DeviceBuffer;
use fastrand::Rng;

use crate::support::{Packed, assert_holds, for_each_input, random, stream, upload};

fn fills<T: Pod + Debug>() {
    let (stream, mut rng) = (stream(), Rng::with_seed(3));
    for_each_input::<T>(&stream, |host, _| {
        let (mut expected, mut device) = (host.to_vec(), upload(&stream, host));
        let start = rng.usize(..=host.len().min(17));
        let (end, value) = (rng.usize(start..=host.len()), random::<T>(&mut rng, 1)[0]);
        device[start..end].fill(&stream, value).unwrap();
        expected[start..end].fill(value);
        assert_holds(&stream, &device, expected);
    });
}

#[test]
fn a_fill_sets_exactly_its_slice() {
    fills::<u8>();
    fills::<u16>();
    fills::<[u8; 2]>();
    fills::<f32>();
    fills::<u128>();
    fills::<()>();
}

#[test]
fn a_fill_repeats_elements_that_do_not_divide_a_vector() {
    fills::<[u8; 3]>();
    fills::<[u16; 7]>();
    fills::<Packed>();
    fills::<[u64; 3]>();
}

#[test]
fn a_fill_takes_an_element_larger_than_a_kernels_parameters() {
    let stream = stream();
    let value: [u8; 5001] = std::array::from_fn(|i| (i % 251) as u8);
    let filled =
        DeviceBuffer::<[u8; 5001]>::uninit(&stream, 20).unwrap().into_filled(&stream, value);
    assert_holds(&stream, &filled.unwrap(), vec![value; 20]);
}
