//! Closures over segments of different lengths.

use cuvee::Graph;
use cuvee::algorithm::prelude::*;
use fastrand::Rng;

use crate::scan::running;
use crate::support::{
    Affine, AffineVal, assert_holds, assert_refused, distributed, random, stream, upload,
};

/// Offsets whose segments take a few lanes, a warp or a block, alone and mixed with empty ones.
fn layouts(rng: &mut Rng) -> Vec<Vec<u32>> {
    let mixes: [(usize, u32, &[u32]); 6] = [
        (0, 1, &[]),
        (9, 1, &[]),
        (700, 9, &[255, 256, 257]),
        (3000, 4, &[9000, 300]),
        (70, 200, &[2100]),
        (5, 700, &[4096, 4097, 20_001]),
    ];
    let layout = |(count, below, others): (usize, u32, &[u32])| {
        let mut lengths = Vec::from_iter((0..count).map(|_| rng.u32(..below)));
        lengths.extend(others);
        rng.shuffle(&mut lengths);
        running(0, lengths, u32::wrapping_add)
    };
    mixes.map(layout).into()
}

fn cut<'a, T>(items: &'a [T], offsets: &'a [u32]) -> impl Iterator<Item = &'a [T]> {
    offsets.windows(2).map(|ends| &items[ends[0] as usize..ends[1] as usize])
}

#[test]
fn each_segment_is_reduced_as_std_would() {
    let (stream, mut rng) = (stream(), Rng::with_seed(8));
    for (turn, mut offsets) in layouts(&mut rng).into_iter().enumerate() {
        offsets.iter_mut().for_each(|offset| *offset += 3);
        let items = distributed::<i32>(&mut rng, offsets[offsets.len() - 1] as usize + 2, turn);
        let (device, ends) = (upload(&stream, &items), upload(&stream, &offsets));
        let found = device.iter().segments(&ends).map_or([7; 3], |line| {
            let excess = line.map(|x| x - line.min()).inclusive_sum().sum();
            [excess, line.argmax().cast(), (line.number() + line.len()).cast()]
        });
        let on_host = |(number, line): (usize, &[i32])| {
            let Some(&least) = line.iter().min() else { return [7; 3] };
            let sums = running(0, line.iter().map(|x| x.wrapping_sub(least)), i32::wrapping_add);
            let best = line.iter().position(|x| Some(x) == line.iter().max()).unwrap();
            [sums.into_iter().fold(0, i32::wrapping_add), best as i32, (number + line.len()) as i32]
        };
        let expected = cut(&items, &offsets).enumerate().map(on_host);
        assert_holds(&stream, &found.collect(&stream).unwrap(), expected);
    }
}

#[test]
fn scans_and_reductions_keep_the_order_and_feed_each_other() {
    let (stream, mut rng) = (stream(), Rng::with_seed(9));
    for offsets in layouts(&mut rng) {
        let items = random(&mut rng, offsets[offsets.len() - 1] as usize);
        let items = Vec::from_iter(items.into_iter().map(Affine::odd));
        let (device, ends) = (upload(&stream, &items), upload(&stream, &offsets));
        let found = device.iter().segments(&ends).map(|line| {
            let before = line.exclusive_scan(line.reduce(AffineVal::then), AffineVal::then);
            before.enumerate().map(|(i, map)| map.shift + i.cast::<u32>())
        });
        let on_host = |line: &[Affine]| {
            let whole = line.iter().copied().reduce(Affine::then).unwrap();
            let before = running(whole, line[..line.len() - 1].to_vec(), Affine::then);
            (0..).zip(before).map(|(i, map)| map.shift.wrapping_add(i))
        };
        let expected = cut(&items, &offsets).filter(|line| !line.is_empty()).flat_map(on_host);
        assert_holds(&stream, &found.collect(&stream).unwrap(), expected);
    }
}

#[test]
fn a_graph_finds_the_offsets_and_the_items_anew() {
    let stream = stream();
    let mut text = upload(&stream, b"a bb ccc.......");
    let (mut graph, lengths) = Graph::capture(stream.device(), |capture| {
        let letters = text.iter().filter(|c| c.ne(b'.')).collect(capture.deferred())?;
        let is_start = |(i, c): (Val<usize>, Val<u8>)| i.eq(0) | c.eq(b' ');
        let starts = letters.iter().enumerate().filter(is_start).map(|item| item.0);
        let starts = starts.collect(capture.deferred())?;
        let words = letters.iter().segments(starts.iter());
        words
            .map_or(0, |word| word.map(|c| c.ne(b' ').cast::<u32>()).sum())
            .collect(capture.deferred())
    })
    .unwrap();
    graph.replay(&stream).unwrap();
    assert_eq!(lengths.to_vec(&stream).unwrap(), [1, 2]);
    text.copy_from(&stream, &upload(&stream, b"dddd e ff g ...")).unwrap();
    graph.replay(&stream).unwrap();
    assert_eq!(lengths.to_vec(&stream).unwrap(), [4, 1, 2, 1]);
}

#[test]
fn offsets_can_be_computed() {
    let stream = stream();
    let odd = range(0..16u32).segments(range(0..5u32).map(|i| i * i));
    let ranks = odd.map(|line| line.map(|_| val(1u8)).exclusive_sum()).collect(&stream).unwrap();
    assert_holds(&stream, &ranks, [1, 3, 5, 7].into_iter().flat_map(|len| 0..len));
}

#[test]
fn bad_offsets_are_errors() {
    let stream = stream();
    for job in 0..3 {
        let run = |offsets: &[i32]| {
            let offsets = upload(&stream, offsets);
            let segments = range(0..9000u32).segments(&offsets);
            match job {
                0 => segments.map(|line| line.inclusive_sum()).collect(&stream),
                1 => segments.sorted().collect(&stream),
                _ => segments.sorted().take(3).collect(&stream),
            }
        };
        assert_refused(run(&[]), "one more offset than segments");
        for partial in [&[0][..], &[1, 9000], &[0, 4, 8999]] {
            let error = run(partial).unwrap_err().to_string();
            assert!(error.contains("start at 0, and end at the number of items"), "{error}");
        }
        assert_refused(run(&[0, 9001]), "9001");
        assert_refused(run(&[0, 77, 5, 9000]), "77");
        assert_refused(run(&[0, -1, 9000]), "out of range");
        assert_refused(run(&[0, 9000].repeat(500)), "9000");
    }
}

#[test]
fn each_segment_is_sorted_by_itself_and_gives_its_top_k() {
    let (stream, mut rng) = (stream(), Rng::with_seed(10));
    for (turn, offsets) in layouts(&mut rng).into_iter().enumerate() {
        let items = distributed::<f32>(&mut rng, offsets[offsets.len() - 1] as usize, turn);
        let (device, ends) = (upload(&stream, &items), upload(&stream, &offsets));
        let order = |line: &[f32], sign: f32| {
            let mut order = Vec::from_iter(line.iter().copied().zip(0usize..));
            order
                .sort_by(|a, b| if sign < 0.0 { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) });
            order
        };
        let segments = device.iter().segments(&ends).sorted();
        let (sorted, places) = segments.with_indices().unzip(&stream).unwrap();
        let rising = || cut(&items, &offsets).flat_map(|line| order(line, 1.0));
        assert_holds(&stream, &sorted, rising().map(|item| item.0));
        assert_holds(&stream, &places, rising().map(|item| item.1));
        for k in [0, 5] {
            let padded = |line| order(line, -1.0).into_iter().chain([(0.0, usize::MAX); 5]).take(k);
            let best = || cut(&items, &offsets).flat_map(padded);
            let (found, places) = device.iter().segments(&ends).top_k(k).unzip(&stream).unwrap();
            assert_holds(&stream, &found, best().map(|item| item.0));
            assert_holds(&stream, &places, best().map(|item| item.1));
        }
    }
}

#[test]
fn a_sort_takes_offsets_and_items_whose_numbers_are_on_the_device() {
    let stream = stream();
    let below = |end: u32, step| {
        range(0..20_000u32).filter(move |i| i.lt(end) & (i % step).eq(0)).collect(stream.deferred())
    };
    let (items, offsets) = (below(9000, 1).unwrap(), below(9001, 3000).unwrap());
    let falling = || items.iter().segments(offsets.iter()).sorted().by(|a, b| a.gt(b));
    let expected = (0..3).flat_map(|i| (3000 * i..3000 * (i + 1)).rev());
    assert_holds(&stream, &falling().collect(&stream).unwrap(), expected);
    assert_holds(&stream, &falling().take(1).collect(&stream).unwrap(), [2999, 5999, 8999]);
    let sums = items.iter().segments(offsets.iter()).sum().collect(&stream).unwrap();
    assert_holds(&stream, &sums, [4_498_500, 13_498_500, 22_498_500]);
}
