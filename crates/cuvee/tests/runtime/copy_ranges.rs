//! Many scattered copies in one call.

use crate::support::*;
use cuvee::{
    Device, DeviceBuffer, ErrorKind, Graph, ManagedBuffer, PinnedHostBuffer, Pod, RangeCopy,
};
use fastrand::Rng;

/// Copies of up to `longest` elements, in any order, whose destinations lie apart.
fn scattered(random: &mut Rng, len: usize, longest: usize) -> Vec<RangeCopy> {
    let (mut copies, mut to) = (Vec::new(), random.usize(..9));
    while to + longest <= len {
        let count = random.usize(..=longest);
        let anywhere = random.usize(..=len - count);
        // Half of them agree in alignment, and so go as vectors between two narrow ends.
        let from = if random.bool() { anywhere } else { to % 16 };
        copies.push(RangeCopy { from, to, len: count });
        to += count + random.usize(..3);
    }
    random.shuffle(&mut copies);
    copies
}

fn applied<T: Pod>(copies: &[RangeCopy], from: &[T], mut to: Vec<T>) -> Vec<T> {
    copies.iter().for_each(|it| to[it.to..][..it.len].copy_from_slice(&from[it.from..][..it.len]));
    to
}

fn check_every_side<T: Pod + PartialEq>(seed: u64, len: usize, longest: usize) {
    let ([stream, other], device) = (streams(), device());
    let bytes = pattern((len + 1) * size_of::<T>());
    let data: Vec<T> = bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
    let copies = scattered(&mut Rng::with_seed(seed), len, longest);
    let expected = applied(&copies, &data[1..], vec![T::zeroed(); len]);
    let (near, pinned) = (
        DeviceBuffer::from_slice(&other, &data).unwrap(),
        PinnedHostBuffer::from_slice(&device, &data[1..]).unwrap(),
    );
    for from in [&near[1..], pinned.on_device()] {
        let mut on_device = DeviceBuffer::<T>::zeroed(&other, len).unwrap();
        let mut on_host = PinnedHostBuffer::<T>::zeroed(&device, len).unwrap();
        on_device.copy_ranges_from(&stream, from, &copies).unwrap();
        on_host.on_device_mut().copy_ranges_from(&stream, from, &copies).unwrap();
        assert!(
            *on_host == expected && on_device.to_vec(&other).unwrap() == expected,
            "seed {seed}"
        );
    }
}

#[test]
fn ranges_of_any_length_and_alignment_arrive_and_nothing_else_changes() {
    check_every_side::<u8>(1, 3000, 40);
    check_every_side::<u8>(2, 150_000, 50_000);
    check_every_side::<u16>(3, 20_000, 900);
    check_every_side::<u32>(4, 50_000, 10_000);
    check_every_side::<[u8; 3]>(5, 5000, 200);
    check_every_side::<[u64; 5]>(6, 5000, 700);
}

#[test]
fn pages_move_within_one_buffer_and_in_a_graph() {
    let (stream, data) = (stream(), Vec::from_iter(0..4096_u32));
    let copies = [(0, 3), (0, 1), (7, 2), (5, 6)].map(|(from, to)| RangeCopy {
        from: from * 512,
        to: to * 512,
        len: 512,
    });
    let mut pages = DeviceBuffer::<u32>::zeroed(&stream, 4096).unwrap();
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| pages.copy_ranges_within(capture, &copies)).unwrap();
    pages.copy_from_slice(&stream, &data).and_then(|()| graph.replay(&stream)).unwrap();
    let mut managed = ManagedBuffer::from_slice(&device(), &data).unwrap();
    managed.on_device_mut().copy_ranges_within(&stream, &copies).unwrap();
    let expected = applied(&copies, &data, data.clone());
    assert!(pages.to_vec(&stream).unwrap() == expected && *managed == expected);
}

#[test]
fn a_bad_range_is_named_and_nothing_is_copied() {
    let stream = stream();
    let from = DeviceBuffer::from_slice(&stream, &[1_u32; 8]).unwrap();
    let mut to = DeviceBuffer::from_slice(&stream, &[0_u32, 1, 2, 3, 4, 5]).unwrap();
    let with = |from, to, len| [RangeCopy { from: 4, to: 0, len: 2 }, RangeCopy { from, to, len }];
    for (copies, cause) in [
        (with(7, 2, 2), "copy 1 has 2 elements from index 7 of a source of 8"),
        (with(0, 5, 2), "index 5 of a destination of 6"),
        (with(1, 2, usize::MAX), "source of 8"),
        (with(9, 2, 0), "index 9"),
        (with(0, 1, 2), "0..2 and 1..3 overlap"),
    ] {
        assert_fails(
            to.copy_ranges_from(&stream, &from, &copies),
            ErrorKind::InvalidArgument,
            &[cause],
        );
    }
    for (copies, cause) in
        [(with(1, 2, 1), "1..2 is read, and 0..2"), (with(2, 5, 1), "4..6 is read")]
    {
        assert_fails(to.copy_ranges_within(&stream, &copies), ErrorKind::InvalidArgument, &[cause]);
    }
    to.copy_ranges_from(&stream, &from, &[RangeCopy { from: 8, to: 6, len: 0 }]).unwrap();
    to.copy_ranges_within(&stream, &[]).unwrap();
    assert_eq!(to.to_vec(&stream).unwrap(), [0, 1, 2, 3, 4, 5]);
    let mut nothings = DeviceBuffer::<()>::zeroed(&stream, 6).unwrap();
    nothings.copy_ranges_within(&stream, &with(2, 3, 1)).unwrap();
}

#[test]
fn cpu_only_an_old_driver_and_a_device_without_peer_access_give_the_same() {
    let settings =
        [("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DRIVER_VERSION", "12.0"), ("CUVEE_CPU_DEVICES", "2")];
    in_child(&settings, || {
        let (stream, data) = (stream(), pattern(999));
        let copies = scattered(&mut Rng::with_seed(7), 999, 50);
        for source in Device::all().unwrap() {
            let from = DeviceBuffer::from_slice(&source.new_stream().unwrap(), &data).unwrap();
            let mut to = DeviceBuffer::zeroed(&stream, 999).unwrap();
            to.copy_ranges_from(&stream, &from, &copies).unwrap();
            assert_eq!(to.to_vec(&stream).unwrap(), applied(&copies, &data, vec![0; 999]));
        }
    });
}
