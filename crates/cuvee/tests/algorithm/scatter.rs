use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;

use crate::support::{assert_holds, assert_refused, for_each_input, stream, upload};

#[test]
fn gather_reads_at_each_index() {
    let stream = stream();
    let table: Vec<[u16; 3]> = (0..256).map(|i| [i, 2 * i, 3 * i]).collect();
    let on_device = upload(&stream, &table);
    for_each_input::<u8>(&stream, |host, device| {
        let found = device.iter().gather(&on_device).collect(&stream).unwrap();
        assert_holds(&stream, &found, host.iter().map(|&i| table[usize::from(i)]));
    });
}

#[test]
fn an_index_out_of_range_is_an_error_that_leaves_the_device_usable() {
    let stream = stream();
    let table = upload(&stream, &[5i32, 6, 7]);
    for (index, cause) in [(3, "index 3 is out of range for length 3"), (-1, "index -1 ")] {
        let indices = upload(&stream, &[0, index, 2]);
        assert_refused(indices.iter().gather(&table).collect(&stream), cause);
        assert_refused(indices.iter().gather(&table).sum(&stream), cause);
        assert_refused(indices.iter().gather(&table).inclusive_sum().collect(&stream), cause);
        assert_refused(indices.iter().gather(&table).filter(|x| x.gt(9)).collect(&stream), cause);
    }
    assert_refused(range(0..1).gather(&table[..0]).sum(&stream), "length 0");
    assert_eq!(table.iter().sum(&stream).unwrap(), 18);
}

#[test]
fn a_filter_or_a_default_shields_an_index() {
    let stream = stream();
    let table = upload(&stream, &[5i32, 6, 7]);
    assert_eq!(range(0..99).filter(|i| i.lt(3)).gather(&table).sum(&stream).unwrap(), 18);
    let padded = range(-1..4).with(&table).map(|(i, table)| table.get_or(i, -1));
    assert_holds(&stream, &padded.collect(&stream).unwrap(), [-1, 5, 6, 7, -1]);
}

/// These are read a run at a time, except near a table's ends and where an index wraps around.
#[test]
fn narrow_neighbours_are_looked_up_at_any_distance_and_alignment() {
    let stream = stream();
    let bytes: Vec<u8> = (0..700_u32).map(|i| (i * 37 % 251) as u8).collect();
    let on_device = upload(&stream, &bytes);
    for (start, step) in [(0, 0), (1, -1), (2, 5), (3, -41), (1, 130), (694, 1)] {
        let (host, table) = (&bytes[start..], &on_device[start..]);
        let get = |index: i32| usize::try_from(index).ok().and_then(|it| host.get(it).copied());
        let near = range(-20..720).map(|i| table.lookup().get_or(i + step, i.cast::<u8>()));
        let expected = (-20..720).map(|i| get(i + step).unwrap_or(i as u8));
        assert_holds(&stream, &near.collect(&stream).unwrap(), expected);

        let wrapped = range(0..720).map(|i| table.lookup().get_or((i - step).cast::<i8>(), 9));
        let expected = (0..720).map(|i| get(((i - step) as i8).into()).unwrap_or(9));
        assert_holds(&stream, &wrapped.collect(&stream).unwrap(), expected);

        let len = host.len() / 3;
        let triples = table[..3 * len].cast::<[u8; 3]>().unwrap();
        let later = |len: usize| range(0..len).map(|i| triples.lookup().at(i + 1)[2]);
        let expected = (1..len).map(|i| host[3 * i + 2]);
        assert_holds(&stream, &later(len - 1).collect(&stream).unwrap(), expected);
        assert_refused(later(len).collect(&stream), &format!("index {len} is out of range"));
    }
}

#[test]
fn an_item_whose_index_is_bad_overwrites_nothing() {
    let stream = stream();
    let (table, indices) = (upload(&stream, &[5, 6]), upload(&stream, &[0, 9, 1]));
    let mut target = upload(&stream, &[2, 3, 4]);
    assert_refused(
        target.update_with(&stream, indices.iter().gather(&table), |x, y| x * y),
        "index 9",
    );
    assert_holds(&stream, &target, [10, 3, 24]);
    let pairs = range(0..3).zip(indices.iter().gather(&table));
    assert_refused(pairs.scatter(&stream, &mut target), "index 9");
    assert_holds(&stream, &target, [5, 3, 6]);
}

#[test]
fn the_last_item_with_an_index_wins_a_scatter() {
    let stream = stream();
    for_each_input::<u8>(&stream, |host, device| {
        let mut expected = vec![[0; 3]; 256];
        host.iter().enumerate().for_each(|(i, &slot)| expected[usize::from(slot)] = [i; 3]);
        let mut found = DeviceBuffer::<[usize; 3]>::zeroed(&stream, 256).unwrap();
        device
            .iter()
            .enumerate()
            .map(|(i, slot)| (slot, [i; 3]))
            .scatter(&stream, &mut found)
            .unwrap();
        assert_holds(&stream, &found, expected);
    });
}

#[test]
fn a_scatter_stays_inside_its_slice() {
    let stream = stream();
    let mut target = DeviceBuffer::<u8>::zeroed(&stream, 5).unwrap();
    let pairs = || range(0..4u32).zip(repeat(9u8));
    assert_refused(pairs().scatter_unique(&stream, &mut target[1..4]), "index 3");
    assert_refused(pairs().scatter(&stream, &mut target[1..4]), "index 3");
    assert_holds(&stream, &target, [0, 9, 9, 9, 0]);
}

#[test]
fn filtered_and_scanned_chains_scatter() {
    let stream = stream();
    let mut target = DeviceBuffer::<u32>::zeroed(&stream, 7).unwrap();
    let sums = range(0..4u32).inclusive_sum().map(|sum| (sum, sum + 10));
    sums.scatter_unique(&stream, &mut target).unwrap();
    range(5..99u32).filter(|i| i.eq(5)).map(|i| (i, i)).scatter(&stream, &mut target).unwrap();
    assert_holds(&stream, &target, [10, 11, 0, 13, 0, 5, 16]);
}

#[test]
fn a_scatter_leaves_the_slots_that_no_item_names() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        let mut expected = vec![[7u8; 3]; 1 << 16];
        let mut found = upload(&stream, &expected);
        let mut firsts = Vec::from_iter(host.iter().rev().copied().enumerate());
        firsts.dedup_by_key(|&mut (_, slot)| slot);
        firsts.iter().for_each(|&(i, slot)| expected[usize::from(slot)] = [i as u8; 3]);
        let firsts = device.iter().rev().enumerate().dedup_by_key(|(_, slot)| slot);
        firsts.map(|(i, slot)| (slot, [i.cast::<u8>(); 3])).scatter(&stream, &mut found).unwrap();
        assert_holds(&stream, &found, expected);
    });
}

#[test]
fn an_item_that_fails_does_not_take_a_slot_from_an_earlier_one() {
    let stream = stream();
    let (table, mut target) = (upload(&stream, &[5, 6]), upload(&stream, &[0]));
    let pairs = repeat(0u32).zip(range(0..3).gather(&table));
    assert_refused(pairs.scatter(&stream, &mut target), "index 2");
    assert_holds(&stream, &target, [6]);
}

#[test]
fn an_index_of_any_type_is_held_to_its_table() {
    let stream = stream();
    let table = upload(&stream, &Vec::from_iter(1..=300u32));
    macro_rules! check {
        ($($ty:ty)*) => {$(
            let indices = [0, 100, 255, 299, 300, -1, 1 << 32, <$ty>::MIN as i128, <$ty>::MAX as i128];
            let indices = indices.map(|index| index as $ty);
            let expected = indices.map(|i| u32::try_from(i).ok().filter(|&i| i < 300).map_or(0, |i| i + 1));
            let indices = upload(&stream, &indices);
            let found = indices.iter().with(&table).map(|(i, table)| table.get_or(i, 0));
            assert_holds(&stream, &found.collect(&stream).unwrap(), expected);
        )*};
    }
    check!(u8 i8 i16 u32 i32 u64 i64);
}

#[test]
fn scatters_that_combine_give_what_a_loop_gives() {
    let stream = stream();
    crate::support::for_each_input::<f32>(&stream, |host, device| {
        let items = || device.iter().enumerate().map(|(i, x)| (i * i % 37, x));
        let [mut least, mut most] = [(); 2].map(|()| upload(&stream, &[0.5f32; 37]));
        let mut sums = upload(&stream, &[1i64; 37]);
        items().scatter_min(&stream, &mut least).unwrap();
        items().scatter_max(&stream, &mut most).unwrap();
        let signed = items().map(|(i, x)| (i, x.bitcast::<i32>().cast::<i64>()));
        signed.filter(|(i, _)| i.ne(4)).scatter_add(&stream, &mut sums).unwrap();

        let of = |slot| (0..host.len()).filter(move |i| i * i % 37 == slot).map(|i| host[i]);
        let sum = |slot| {
            of(slot).filter(|_| slot != 4).map(|x| i64::from(x.to_bits() as i32)).sum::<i64>()
        };
        assert_holds(
            &stream,
            &least,
            (0..37).flat_map(|slot| of(slot).chain([0.5]).min_by(f32::total_cmp)),
        );
        assert_holds(
            &stream,
            &most,
            (0..37).flat_map(|slot| of(slot).chain([0.5]).max_by(f32::total_cmp)),
        );
        assert_holds(&stream, &sums, (0..37).map(|slot| sum(slot) + 1));
    });
    let mut totals = upload(&stream, &[0.5f64; 2]);
    assert_refused(range(0..3).zip(repeat(2.0f64)).scatter_add(&stream, &mut totals), "index 2");
    assert_holds(&stream, &totals, [2.5; 2]);
}
