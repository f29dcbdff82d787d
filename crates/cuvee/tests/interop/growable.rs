//! The buffer that grows in place.

use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::interop::GrowableBuffer;
use cuvee::{DeviceBuffer, ErrorKind, Graph};

const MIB: usize = 1 << 20;

#[test]
fn it_keeps_its_address_and_contents_as_it_grows_across_mappings() {
    let ([one, other], bytes) = (streams(), pattern(7 * MIB + 3));
    let mut data = GrowableBuffer::<u8>::new(&device(), 1 << 40).unwrap();
    let address = data.address();
    assert_eq!((data.len(), data.capacity(), data.max_len()), (0, 0, 1 << 40));
    for (i, piece) in bytes.chunks(MIB + 77).enumerate() {
        match i % 2 {
            0 => data.extend_from_slice(&one, piece),
            _ => data.extend_from(&other, &DeviceBuffer::from_slice(&one, piece).unwrap()),
        }
        .unwrap();
    }
    assert_eq!(data.address(), address);
    assert!((bytes.len()..2 * bytes.len()).contains(&data.capacity()));
    assert!(data.to_vec(&other).unwrap() == bytes);

    let seam = 2 * MIB - 500..2 * MIB + 500;
    let expected: u32 = bytes[seam.clone()].iter().map(|&byte| u32::from(byte)).sum();
    assert_eq!(data[seam].iter().map(|byte| byte.cast::<u32>()).sum(&one).unwrap(), expected);
}

#[test]
fn elements_that_come_back_after_a_truncation_are_zero() {
    let stream = stream();
    let mut data = GrowableBuffer::new(&device(), 10).unwrap();
    data.extend_from_slice(&stream, &[1, 2, 3, 4]).unwrap();
    data.resize(&stream, 1).unwrap();
    data.resize(&stream, 3).unwrap();
    assert_eq!(data.to_vec(&stream).unwrap(), [1, 0, 0]);
}

#[test]
fn alone_growing_past_its_limit_or_the_memory_changes_nothing() {
    isolated(|| {
        let (stream, total) = (stream(), device().memory_info().unwrap().total);
        let mut data = GrowableBuffer::<u8>::new(&device(), 2 * total).unwrap();
        data.extend_from_slice(&stream, &[5]).unwrap();
        assert_fails(data.reserve(usize::MAX), ErrorKind::InvalidArgument, &["past its"]);
        assert_fails(data.resize(&stream, 2 * total), ErrorKind::OutOfMemory, &["more bytes"]);
        data.resize(&stream, 3 * MIB).unwrap();
        assert_eq!(data[..2].to_vec(&stream).unwrap(), [5, 0]);
        let too_long = GrowableBuffer::<u32>::new(&device(), usize::MAX / 4 + 2);
        assert_fails(too_long, ErrorKind::InvalidArgument, &["of 4 bytes"]);
    });
}

#[test]
fn no_elements_and_elements_of_no_size_work() {
    let stream = stream();
    let mut none = GrowableBuffer::<f32>::new(&device(), 0).unwrap();
    none.extend_from_slice(&stream, &[]).unwrap();
    assert_eq!(none.to_vec(&stream).unwrap(), []);
    let mut units = GrowableBuffer::<()>::new(&device(), 9).unwrap();
    units.resize(&stream, 5).unwrap();
    assert_eq!((units.to_vec(&stream).unwrap().len(), units.capacity()), (5, 9));
}

#[test]
fn a_graph_stays_valid_through_growth_and_the_drop() {
    let (stream, kernels) = (stream(), kernels());
    let mut data = GrowableBuffer::new(&device(), 64 * MIB).unwrap();
    data.extend_from_slice(&stream, &[1_u32, 2]).unwrap();
    let mut copy = DeviceBuffer::zeroed(&stream, 2).unwrap();
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        assert_fails(data.resize(capture, 3), ErrorKind::Capture, &["beforehand"]);
        kernels.add(capture, &mut data, 10)?;
        kernels.copy(capture, &data, &mut copy)
    })
    .unwrap();
    data.resize(&stream, 2 * MIB).unwrap();
    graph.replay(&stream).unwrap();
    drop(data);
    graph.replay(&stream).unwrap();
    assert_eq!(copy.to_vec(&stream).unwrap(), [21, 22]);
}

#[test]
fn it_grows_and_drops_while_held_work_reads_it() {
    isolated(|| {
        let ([writer, reader], kernels) = (streams(), kernels());
        let mut data = GrowableBuffer::new(&device(), 64 * MIB).unwrap();
        data.extend_from_slice(&writer, &[7_u32; 100]).unwrap();
        let mut copy = DeviceBuffer::zeroed(&reader, 100).unwrap();
        let hold = Hold::new(&reader);
        kernels.copy(&reader, &data, &mut copy).unwrap();
        data.resize(&writer, 2 * MIB).unwrap();
        writer.synchronize().unwrap();
        drop(data);
        hold.release_soon();
        assert_eq!(copy.to_vec(&reader).unwrap(), [7; 100]);
    });
}

#[test]
fn cpu_only_it_takes_memory_from_the_cache_and_gives_all_of_it_back() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_MEMORY", "67108864")], || {
        let stream = stream();
        for _ in 0..3 {
            drop(DeviceBuffer::<u8>::uninit(&stream, 14 * MIB).unwrap());
            let mut data = GrowableBuffer::<u8>::new(&device(), 1 << 30).unwrap();
            (1..=60).for_each(|count| data.reserve(count * MIB).unwrap());
            assert!(data.capacity() >= 60 * MIB);
        }
    });
}
