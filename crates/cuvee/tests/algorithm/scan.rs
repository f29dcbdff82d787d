use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use fastrand::Rng;

use crate::support::{Affine, AffineVal, assert_holds, for_each_input, random, stream, upload};

/// `initial`, and then the combination after each item.
pub fn running<T: Copy>(
    initial: T,
    items: impl IntoIterator<Item = T>,
    op: impl Fn(T, T) -> T,
) -> Vec<T> {
    let mut all = vec![initial];
    items.into_iter().for_each(|item| all.push(op(all[all.len() - 1], item)));
    all
}

macro_rules! prefix_sums {
    ($($ty:ty)*) => {
        let stream = stream();
        $(
        for_each_input::<$ty>(&stream, |host, device| {
            let sums = running(0, host.to_vec(), <$ty>::wrapping_add);
            let mut padded = DeviceBuffer::<$ty>::zeroed(&stream, sums.len()).unwrap();
            device.iter().inclusive_sum().write_to(&stream, &mut padded[1..]).unwrap();
            assert_holds(&stream, &padded, sums.clone());
            let before = device.iter().exclusive_sum().collect(&stream).unwrap();
            assert_holds(&stream, &before, sums[..host.len()].to_vec());
        });)*
    };
}

#[test]
fn prefix_sums_wrap() {
    prefix_sums!(i8 u32 u64);
}

const IDENTITY: Affine = Affine { scale: 1, shift: 0 };

#[test]
fn scans_keep_the_order() {
    let stream = stream();
    for_each_input::<Affine>(&stream, |host, device| {
        let (maps, expected) =
            (device.iter().map(AffineVal::odd), || host.iter().map(|map| map.odd()));
        let inclusive = maps.inclusive_scan(AffineVal::then).collect(&stream).unwrap();
        assert_holds(&stream, &inclusive, running(IDENTITY, expected(), Affine::then).split_off(1));
        let shifts = maps.exclusive_scan(Affine::DOUBLE, AffineVal::then).map(|map| map.shift);
        let expected = running(Affine::DOUBLE, expected(), Affine::then);
        let expected = expected[..host.len()].iter().map(|map| map.shift);
        assert_holds(&stream, &shifts.collect(&stream).unwrap(), expected);
    });
}

#[test]
fn order_is_kept_across_groups_of_blocks() {
    let stream = stream();
    let host = random::<Affine>(&mut Rng::with_seed(6), 170 * 4096 + 5);
    let device = upload(&stream, &host);
    let found = device.iter().map(AffineVal::odd).inclusive_scan(AffineVal::then).collect(&stream);
    let expected = running(IDENTITY, host.into_iter().map(Affine::odd), Affine::then);
    assert_holds(&stream, &found.unwrap(), expected[1..].to_vec());
}

#[test]
fn order_is_kept_across_groups_of_groups() {
    // Items this wide make a block of 256, so few of them reach the third level of the tree.
    let (stream, len) = (stream(), 1200 * 256);
    let maps =
        range(0..len).map(|i| (AffineVal { scale: i, shift: i * i }.odd(), [i.cast::<u64>(); 8]));
    let found =
        maps.inclusive_scan(|a, b| (a.0.then(b.0), b.1)).map(|(map, _)| map).collect(&stream);
    let maps = (0..len).map(|i: u32| Affine { scale: i, shift: i.wrapping_mul(i) }.odd());
    assert_holds(&stream, &found.unwrap(), running(IDENTITY, maps, Affine::then).split_off(1));
}

#[test]
fn a_float_scan_is_close_and_repeats_bit_for_bit() {
    let (stream, mut rng) = (stream(), Rng::with_seed(7));
    let host: Vec<f32> = (0..60_001).map(|_| rng.f32()).collect();
    let device = upload(&stream, &host);
    let scan = || device.iter().inclusive_sum().collect(&stream).unwrap();
    let first = scan().to_vec(&stream).unwrap();
    let exact = running(0.0, host.iter().map(|&x| f64::from(x)), |a, b| a + b);
    for (&found, exact) in first.iter().zip(&exact[1..]) {
        assert!((f64::from(found) - exact).abs() <= 16.0 * f64::from(f32::EPSILON) * exact);
    }
    (0..3).for_each(|_| assert_holds(&stream, &scan(), first.clone()));
}

#[test]
fn a_scanned_chain_can_gather_and_unzip() {
    let stream = stream();
    let table = upload(&stream, &[10u8, 20, 30, 40]);
    let scanned = range(0..3u32).inclusive_sum().with(&table);
    let (sums, picked) = scanned.map(|(i, table)| (i, table.at(i))).unzip(&stream).unwrap();
    assert_holds(&stream, &sums, [0, 1, 3]);
    assert_holds(&stream, &picked, [10, 20, 40]);
}

#[test]
fn a_scan_by_key_starts_afresh_with_each_run() {
    let (stream, mut rng) = (stream(), fastrand::Rng::with_seed(21));
    for_each_input::<u16>(&stream, |keys, device| {
        let maps = crate::support::random(&mut rng, keys.len());
        let maps = Vec::from_iter(maps.into_iter().map(Affine::odd));
        let on_device = crate::support::upload(&stream, &maps);
        let pairs = Vec::from_iter(keys.iter().copied().zip(maps));
        let runs = || pairs.chunk_by(|a, b| a.0 == b.0);
        let totals =
            |from, run: &[(u16, Affine)]| running(from, run.iter().map(|it| it.1), Affine::then);

        let inclusive = device.iter().zip(&on_device).inclusive_scan_by_key(AffineVal::then);
        let expected = runs().flat_map(|run| totals(run[0].1, &run[1..]));
        assert_holds(&stream, &inclusive.collect(&stream).unwrap(), expected);
        let exclusive =
            device.iter().zip(&on_device).exclusive_scan_by_key(Affine::DOUBLE, AffineVal::then);
        let expected = runs().flat_map(|run| totals(Affine::DOUBLE, &run[..run.len() - 1]));
        assert_holds(&stream, &exclusive.collect(&stream).unwrap(), expected);
    });
}
