use crate::support::*;
use cuvee::memory::Pitched;
use cuvee::{DeviceBuffer, ErrorKind, ManagedBuffer, PinnedHostBuffer};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

#[test]
fn bytes_come_back_at_every_size_and_odd_offset() {
    let stream = stream();
    let bytes = pattern(70 * MIB + 20);
    for len in [
        1,
        63,
        4 * KIB,
        256 * KIB,
        256 * KIB + 1,
        MIB - 1,
        MIB,
        5 * MIB + 3,
        16 * MIB,
        17 * MIB + 1,
        70 * MIB + 7,
    ] {
        let from = &bytes[3..3 + len];
        let mut data = DeviceBuffer::<u8>::zeroed(&stream, len + 2).unwrap();
        data[1..=len].copy_from_slice(&stream, from).unwrap();
        let all = data.to_vec(&stream).unwrap();
        assert!(all[1..=len] == *from && all[0] == 0 && all[len + 1] == 0, "to_vec of {len}");
        let mut back = vec![9; len + 6];
        data[1..=len].copy_to_slice(&stream, &mut back[5..5 + len]).unwrap();
        assert!(
            back[5..5 + len] == *from && back[4] == 9 && back[len + 5] == 9,
            "copy_to_slice of {len}"
        );
    }
}

#[test]
#[ignore = "needs a GPU's memory: buffers past 4 GiB"]
fn a_marker_survives_at_the_end_of_buffers_past_32_bits() {
    let stream = stream();
    let mut host = vec![0_u8; (1 << 32) + 2];
    for len in [(1 << 31) - 1, (1 << 31) + 1, (1 << 32) + 1] {
        host[len] = 77;
        let data = DeviceBuffer::from_slice(&stream, &host[1..=len]).unwrap();
        let mut copy = DeviceBuffer::<u8>::zeroed(&stream, len + 3).unwrap();
        copy[3..].copy_from(&stream, &data).unwrap();
        assert_eq!(copy[len + 1..].to_vec(&stream).unwrap(), [0, 77]);
        assert!(copy[3..].to_vec(&stream).unwrap() == host[1..=len]);
        copy.fill_zero(&stream).unwrap();
        assert_eq!(copy[len + 2..].to_vec(&stream).unwrap(), [0]);
    }
}

#[test]
fn copies_go_between_every_kind_of_memory() {
    let ([a, b], device) = (streams(), device());
    let values: Vec<u32> = (0..10_000).collect();
    let mut pinned = [(); 2].map(|()| PinnedHostBuffer::<u32>::zeroed(&device, 10_000).unwrap());
    let mut managed = [(); 2].map(|()| ManagedBuffer::<u32>::zeroed(&device, 10_000).unwrap());
    let mut plain = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&a, 10_000).unwrap());
    let mut registered =
        [(); 2].map(|()| PinnedHostBuffer::register(&device, vec![0_u32; 10_000]).unwrap());
    let [[p0, p1], [m0, m1], [d0, d1], [r0, r1]] = [
        pinned.each_mut().map(|buffer| buffer.on_device_mut()),
        managed.each_mut().map(|buffer| buffer.on_device_mut()),
        plain.each_mut().map(|buffer| buffer.on_device_mut()),
        registered.each_mut().map(|buffer| buffer.on_device_mut()),
    ];
    let mut targets = [p1, m1, d1, r1];
    for from in [p0, m0, d0, r0] {
        from.copy_from_slice(&a, &values).unwrap();
        for to in &mut targets {
            to.fill_zero(&a).unwrap();
            to.copy_from(&b, from).unwrap();
            assert_eq!(to.to_vec(&a).unwrap(), values);
        }
    }
}

#[test]
fn unequal_lengths_are_an_error_that_names_both_and_copies_nothing() {
    let stream = stream();
    let mut data = DeviceBuffer::from_slice(&stream, &[1_u32; 10]).unwrap();
    let other = DeviceBuffer::<u32>::zeroed(&stream, 7).unwrap();
    let words = ["7 elements", "destination 10"];
    assert_fails(data.copy_from_slice(&stream, &[0; 7]), ErrorKind::InvalidArgument, &words);
    assert_fails(data.copy_from(&stream, &other), ErrorKind::InvalidArgument, &words);
    assert_fails(other.copy_to_slice(&stream, &mut [0; 10]), ErrorKind::InvalidArgument, &words);
    assert_eq!(data.to_vec(&stream).unwrap(), [1; 10]);
}

#[test]
fn unaligned_bytes_upload_into_a_typed_buffer() {
    let stream = stream();
    let file = [&[9][..], &1.5_f64.to_ne_bytes(), &2.5_f64.to_ne_bytes()].concat();
    assert_eq!(
        DeviceBuffer::<f64>::from_bytes(&stream, &file[1..]).unwrap().to_vec(&stream).unwrap(),
        [1.5, 2.5]
    );
    assert_fails(
        DeviceBuffer::<f64>::from_bytes(&stream, &file),
        ErrorKind::InvalidArgument,
        &["17 bytes"],
    );
}

#[test]
fn a_rectangle_is_copied_and_its_gaps_are_left_alone() {
    let stream = stream();
    let from: Vec<u16> = (1..=2000).collect();
    let on_device = DeviceBuffer::from_slice(&stream, &from).unwrap();
    let pinned = PinnedHostBuffer::from_slice(stream.device(), &from).unwrap();
    for (width, height, from_pitch, to_pitch) in
        [(3, 4, 5, 7), (3, 9, 100, 3), (8, 8, 8, 8), (5, 1, 5, 9), (0, 3, 4, 4), (3, 0, 4, 4)]
    {
        let shape = Pitched { width, height, from_pitch, to_pitch };
        let mut expected = vec![0; 100];
        for row in 0..height {
            expected[1 + row * to_pitch..][..width]
                .copy_from_slice(&from[2 + row * from_pitch..][..width]);
        }
        let mut to = [(); 3].map(|()| DeviceBuffer::<u16>::zeroed(&stream, 100).unwrap());
        to[0][1..].copy_2d_from(&stream, &on_device[2..], shape).unwrap();
        to[1][1..].copy_2d_from(&stream, &pinned.on_device()[2..], shape).unwrap();
        to[2][1..].copy_2d_from_slice(&stream, &from[2..], shape).unwrap();
        let mut host = vec![0; 100];
        on_device[2..].copy_2d_to_slice(&stream, &mut host[1..], shape).unwrap();
        assert_eq!(host, expected, "{shape:?}");
        to.iter().for_each(|to| assert_eq!(to.to_vec(&stream).unwrap(), expected, "{shape:?}"));
    }
}

#[test]
fn rectangles_of_many_rows_or_bytes_cross_to_and_from_the_host() {
    let stream = stream();
    for (width, height, from_pitch, to_pitch) in [
        (3, 300, 5, 7),
        (7, 50_001, 7, 9),
        (7, 50_001, 11, 7),
        (3001, 400, 4099, 3005),
        (70_001, 3, 70_002, 80_000),
        (300_001, 5, 300_007, 300_003),
    ] {
        let (shape, from) =
            (Pitched { width, height, from_pitch, to_pitch }, pattern(height * from_pitch));
        let mut expected = vec![0; height * to_pitch];
        for (to, from) in expected.chunks_mut(to_pitch).zip(from.chunks(from_pitch)) {
            to[..width].copy_from_slice(&from[..width]);
        }
        let mut uploaded = DeviceBuffer::<u8>::zeroed(&stream, expected.len()).unwrap();
        uploaded.copy_2d_from_slice(&stream, &from, shape).unwrap();
        assert!(uploaded.to_vec(&stream).unwrap() == expected, "{shape:?}");
        let (source, mut host) =
            (DeviceBuffer::from_slice(&stream, &from).unwrap(), vec![0; expected.len()]);
        source.copy_2d_to_slice(&stream, &mut host, shape).unwrap();
        assert!(host == expected, "{shape:?}");
    }
}

#[test]
fn a_large_slice_is_copied_whole_into_pinned_and_managed_memory() {
    let from = pattern(3_000_018);
    assert!(*PinnedHostBuffer::from_slice(&device(), &from[1..]).unwrap() == from[1..]);
    assert!(*cuvee::ManagedBuffer::from_slice(&device(), &from[1..]).unwrap() == from[1..]);
}

#[test]
fn a_memset_repeats_a_pattern_that_divides_the_slice_and_refuses_others() {
    let stream = stream();
    let mut data = DeviceBuffer::<u8>::zeroed(&stream, 12).unwrap();
    data[1..2].memset(&stream, &[9]).unwrap();
    data[2..6].memset(&stream, &[1, 2]).unwrap();
    data[8..].memset(&stream, &[3, 4, 5, 6]).unwrap();
    for (range, width) in [(0..3, 3), (1..3, 2), (0..6, 4), (0..4, 0)] {
        let refused = data[range].memset(&stream, &vec![7; width]);
        assert_fails(refused, ErrorKind::InvalidArgument, &["1, 2 or 4"]);
    }
    assert_eq!(data.to_vec(&stream).unwrap(), [0, 9, 1, 2, 1, 2, 0, 0, 3, 4, 5, 6]);
}

#[test]
fn a_rectangle_that_does_not_fit_is_an_error() {
    let stream = stream();
    let mut to = DeviceBuffer::<u8>::zeroed(&stream, 10).unwrap();
    let mut copy = |width, height, from_pitch, to_pitch| {
        to.copy_2d_from_slice(&stream, &[1; 100], Pitched { width, height, from_pitch, to_pitch })
    };
    assert_fails(copy(3, 3, 3, 4), ErrorKind::InvalidArgument, &["destination of 10"]);
    assert_fails(copy(3, 2, 2, 4), ErrorKind::InvalidArgument, &["source", "2 apart"]);
    assert_fails(copy(1, 3, usize::MAX, 1), ErrorKind::InvalidArgument, &["source of 100"]);
}
