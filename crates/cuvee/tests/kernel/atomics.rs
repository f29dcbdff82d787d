//! Atomic views of global and shared memory.

use cuvee::DeviceBuffer;
use cuvee::kernel::prelude::*;

use crate::fixtures::{assert_fails, numbers, output, stream, upload};

#[kernel(threads = 128)]
fn histogram(grid: Grid, block: Block, x: Slice<u32>, bins: AtomicSlice<u32>) {
    let own = block.shared::<[u32; 1000]>();
    for i in grid.share(0..x.len()) {
        own.atomic()[x[i]].fetch_add(1);
    }
    block.sync();
    for bin in block.share(0..1000) {
        bins[bin].fetch_add(own[bin]);
    }
}

#[test]
fn a_histogram_goes_through_shared_memory() {
    let (stream, host) = (stream(), numbers(3000));
    let (x, mut expected) = (upload(&stream, &host), vec![0; 1000]);
    host.iter().for_each(|&bin| expected[bin as usize] += 1);
    assert_eq!(output(&stream, 1000, |bins| histogram(stream.grid(3), &x, bins)), expected);
}

#[test]
fn an_atomic_out_of_range_is_reported() {
    let stream = stream();
    let mut bins = DeviceBuffer::<u32>::zeroed(&stream, 1000).unwrap();
    histogram(&stream, &upload(&stream, &[5_u32, 1234]), &mut bins).unwrap();
    assert_fails(stream.synchronize(), &["1234", "1000", file!()]);
}

#[test]
fn integer_updates_agree_with_the_host() {
    #[kernel]
    fn fold(grid: Grid, x: Slice<i64>, all: AtomicSlice<i64>) {
        for i in grid.share(0..x.len()) {
            all[0].fetch_sub(x[i]);
            all[1].fetch_min(x[i]);
            all[2].fetch_max(x[i]);
            all[3].fetch_and(x[i] | 0xff0);
            all[4].fetch_or(x[i] & 0xf0f);
            all[5].fetch_xor(x[i]);
            all[6].fetch_update(|old| old * (x[i] | 1));
        }
    }

    let stream = stream();
    let host: Vec<_> = numbers(300).into_iter().map(|x| i64::from(x) - 500).collect();
    let start = [0, 0, 0, -1, 0, 0, 1];
    let expected = host.iter().fold(start, |[a, b, c, d, e, f, g]: [i64; 7], &x| {
        [a - x, b.min(x), c.max(x), d & (x | 0xff0), e | x & 0xf0f, f ^ x, g.wrapping_mul(x | 1)]
    });
    let mut all = upload(&stream, &start);
    fold(&stream, &upload(&stream, &host), &mut all).unwrap();
    assert_eq!(all.to_vec(&stream).unwrap(), expected);
}

#[test]
fn floats_add_and_their_extremes_pass_over_nan() {
    #[kernel]
    fn fold(grid: Grid, x: Slice<f32>, all: SliceMut<f32>) {
        for i in grid.share(0..x.len()) {
            all.atomic()[0].fetch_min(x[i]);
            all.atomic()[1].fetch_max(x[i]);
            all.atomic()[2].fetch_add(0.5);
        }
    }

    let stream = stream();
    let x = upload(&stream, &[-1.5, f32::NAN, -7.0, -0.25]);
    let mut all = upload(&stream, &[f32::NAN, f32::NEG_INFINITY, 1.0]);
    fold(&stream, &x, &mut all).unwrap();
    assert_eq!(all.to_vec(&stream).unwrap(), [-7.0, -0.25, 3.0]);
}

#[test]
fn one_thread_wins_an_exchange() {
    #[kernel(threads = 64)]
    fn race(grid: Grid, slots: AtomicSlice<u32>, seen: SliceMut<[u32; 2]>) {
        for (i, cell) in seen.cells(grid) {
            let own = i as u32 + 1;
            *cell = [slots[0].compare_exchange(0, own), slots[1].swap(own)];
            slots[2].store(slots[3].load() + 1);
        }
    }

    let stream = stream();
    let mut slots = upload(&stream, &[0_u32, 0, 0, 41]);
    let seen = output(&stream, 200, |seen| race(&stream, &mut slots, seen));
    let slots = slots.to_vec(&stream).unwrap();
    let expected = |own| if own == slots[0] { 0 } else { slots[0] };
    assert!((1..).zip(&seen).all(|(own, seen): (u32, &[u32; 2])| seen[0] == expected(own)));
    let mut swapped: Vec<_> = seen.iter().map(|seen| seen[1]).chain([slots[1]]).collect();
    swapped.sort_unstable();
    assert_eq!((swapped, slots[2]), ((0..=200).collect(), 42));
}
