//! Closures over rows and columns, and the transpose.

use std::fmt::Debug;

use bytemuck::Pod;
use cuvee::algorithm::Traceable;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Graph};
use fastrand::Rng;
use half::f16;

use crate::scan::running;
use crate::support::{
    Affine, AffineVal, Packed, assert_holds, assert_refused, distributed, random, stream, upload,
};

/// Their lines take one thread, part of a warp, a warp, a block, and from one part to very many.
const SHAPES: [(usize, usize); 11] = [
    (0, 5),
    (1, 1),
    (70, 3),
    (33, 100),
    (9, 101),
    (5, 512),
    (3, 1028),
    (2, 9001),
    (1, 70_001),
    (1100, 17),
    (40, 130),
];

fn transposed<T: Copy>(matrix: &[T], rows: usize, columns: usize) -> Vec<T> {
    (0..rows * columns).map(|i| matrix[i % rows * columns + i / rows]).collect()
}

/// Runs `$check` on the rows of each shape, and on the same lines as the columns of its transpose.
/// `$laid_out` puts the items of the lines in the order of that matrix.
macro_rules! for_each_shape {
    ($stream:ident, $make:expr, |$host:ident, $lines:ident, $laid_out:ident| $check:block) => {
        let mut rng = Rng::with_seed(5);
        for (turn, (count, len)) in SHAPES.into_iter().enumerate() {
            let items = $make(&mut rng, count * len, turn);
            let $host = || items.chunks(len);
            for are_columns in [false, true] {
                println!("{count} lines of {len}, as columns: {are_columns}");
                let stored =
                    if are_columns { transposed(&items, count, len) } else { items.clone() };
                let device = upload(&$stream, &stored);
                let $lines = match are_columns {
                    true => device.as_matrix(len, count).unwrap().columns(),
                    false => device.as_matrix(count, len).unwrap().rows(),
                };
                let $laid_out =
                    |all: Vec<_>| if are_columns { transposed(&all, count, len) } else { all };
                $check
            }
        }
    };
}

#[test]
fn each_line_is_reduced_as_std_would() {
    let stream = stream();
    for_each_shape!(stream, distributed::<f32>, |host, lines, laid_out| {
        let _: Vec<f32> = laid_out(host().flatten().copied().collect());
        let totals = lines.map(|line| {
            (line.map(|x| x.to_bits()).sum(), line.min(), line.argmax(), line.number())
        });
        let (sums, least, best, numbers) = totals.collect_columns(&stream).unwrap();
        let sum = |line: &[f32]| line.iter().fold(0u32, |sum, x| sum.wrapping_add(x.to_bits()));
        let first_best =
            |line: &[f32]| (0..line.len()).min_by(|&a, &b| line[b].total_cmp(&line[a]));
        assert_holds(&stream, &sums, host().map(sum));
        assert_holds(
            &stream,
            &least,
            host().flat_map(|line| line.iter().copied().min_by(f32::total_cmp)),
        );
        assert_holds(&stream, &best, host().flat_map(first_best));
        assert_holds(&stream, &numbers, 0..host().len());
    });
}

#[test]
fn scans_and_reductions_keep_the_order_and_feed_each_other() {
    let stream = stream();
    let maps =
        |rng: &mut Rng, len, _| Vec::from_iter(random(rng, len).into_iter().map(Affine::odd));
    for_each_shape!(stream, maps, |host, lines, laid_out| {
        let found = lines.map(|line| {
            let whole = line.reduce(AffineVal::then);
            let before = line.exclusive_scan(whole, AffineVal::then);
            before.enumerate().map(|(i, map)| map.shift + i.cast::<u32>()).inclusive_sum()
        });
        let on_host = |line: &[Affine]| {
            let whole = line.iter().copied().reduce(Affine::then).unwrap();
            let before = running(whole, line[..line.len() - 1].to_vec(), Affine::then);
            let terms = (0..).zip(before).map(|(i, map)| map.shift.wrapping_add(i));
            running(0, terms, u32::wrapping_add).split_off(1)
        };
        let expected = laid_out(host().flat_map(on_host).collect());
        assert_holds(&stream, &found.collect(&stream).unwrap(), expected);
    });
}

#[test]
fn a_softmax_is_one_closure() {
    let stream = stream();
    let logits = |rng: &mut Rng, len, _| Vec::from_iter((0..len).map(|_| 90.0 + 9.0 * rng.f32()));
    for_each_shape!(stream, logits, |host, lines, laid_out| {
        let softmax = lines.map(|line| {
            let weights = line.map(|x: Val<f32>| (x - line.max()).exp());
            weights.map(|weight| weight / weights.sum())
        });
        let exact = |line: &[f32]| {
            let weights = || line.iter().map(|&x| f64::from(x).exp());
            let total: f64 = weights().sum();
            Vec::from_iter(weights().map(|weight| weight / total))
        };
        let found = softmax.collect(&stream).unwrap().to_vec(&stream).unwrap();
        let expected = laid_out(host().flat_map(exact).collect());
        assert_eq!(found.len(), expected.len());
        assert!(
            found.iter().zip(expected).all(|(&x, exact)| (f64::from(x) / exact - 1.0).abs() < 2e-6)
        );
    });
}

#[test]
fn a_layer_norm_of_16_bit_floats_is_one_node_that_looks_its_weights_up() {
    let (stream, width) = (stream(), 4096);
    let x = range(0..3 * width).map(|i| ((i % 2).cast::<f32>() * 4.0 + 30.0).cast::<f16>());
    let (x, gains) = (
        x.collect(&stream).unwrap(),
        range(0..width).map(|i| i.cast::<f32>()).collect(&stream).unwrap(),
    );
    let (mut graph, normal) = Graph::capture(stream.device(), |capture| {
        let normal = x.iter().map(|x| x.to_f32()).rows(width).map(|row| {
            let mean = |of: cuvee::algorithm::Line<Val<f32>>| of.sum() / row.len().cast::<f32>();
            let centred = row.map(|x| x - mean(row));
            let scale = mean(centred.map(|x| x * x)).sqrt().recip();
            centred.enumerate().map(|(i, x)| x * scale * gains.lookup().get_or(i, 0.0))
        });
        normal.collect(capture)
    })
    .unwrap();
    assert_eq!(graph.node_count().unwrap(), 1);
    graph.replay(&stream).unwrap();
    assert_holds(&stream, &normal, (0..3 * width).map(|i| (i % width) as f32 * [-1.0, 1.0][i % 2]));
    let sums = x.iter().map(|_| val(f16::ONE)).rows(width).sum().collect(&stream).unwrap();
    assert_holds(&stream, &sums, [f16::from_f32(4096.0); 3]);
}

#[test]
fn lines_come_from_any_view_and_any_chain() {
    let stream = stream();
    let x = range(0..60u32).collect(&stream).unwrap();
    let corner = x.as_matrix(6, 10).unwrap().slice(0, 1..3).unwrap().slice(1, 3..7).unwrap();
    assert_holds(&stream, &corner.rows().sum().collect(&stream).unwrap(), [58, 98]);
    assert_holds(
        &stream,
        &corner.transposed().rows().sum().collect(&stream).unwrap(),
        [36, 38, 40, 42],
    );
    let before = corner.columns().map(|column| column.exclusive_sum()).map(|sum| sum + 1);
    assert_holds(&stream, &before.collect(&stream).unwrap(), [1, 1, 1, 1, 14, 15, 16, 17]);

    let odd = x.iter().filter(|x| (x % 2).eq(1)).collect(stream.deferred()).unwrap();
    assert_refused(odd.iter().rows(6).sum().collect(&stream), "lengths 30 and 60");
    let dots = odd.iter().take(8).rev().zip(&x[..8]).map(|(a, b)| a * b).rows(4).sum();
    assert_holds(&stream, &dots.collect(&stream).unwrap(), [62, 78]);
}

#[test]
fn what_cannot_be_done_to_lines_says_why() {
    let stream = stream();
    let (table, rows) = (upload(&stream, &[1u32, 2]), || range(0..12u32).rows(4));
    assert_refused(range(0..10).rows(4).sum().collect(&stream), "10 items do not make rows of 4");
    assert_refused(range(0..10).rows(0).sum().collect(&stream), "rows of 0");
    assert_refused(range(0..0).columns(4).sum().collect(&stream), "must have an item");
    assert_refused(repeat(1).rows(4).sum().collect(&stream), "never ends");
    assert_refused(
        rows().map(|row| row.map(|x| x.gt(1)).sum().cast::<u8>()).collect(&stream),
        "bool",
    );
    assert_refused(rows().map(|row| table.lookup().at(row.number())).collect(&stream), "index 2");
    assert_refused(
        rows().map(|row| row.reduce(|a, _| a + row.max())).collect(&stream),
        "outside the closure",
    );
    let branching = rows().map(on_device!(|row| if row.number() == 0 { row.sum() } else { 0 }));
    assert_refused(branching.collect(&stream), "cannot be in a branch");
    let mut out = DeviceBuffer::<u32>::zeroed(&stream, 12).unwrap();
    assert_refused(rows().sum().write_to(&stream, &mut out), "lengths 3 and 12");
}

#[test]
fn a_transpose_moves_elements_of_any_size() {
    fn check<T: Traceable + Pod + Debug>() {
        let (stream, mut rng) = (stream(), Rng::with_seed(2));
        for (rows, columns) in [(0, 3), (1, 1), (64, 128), (67, 131), (200, 4)] {
            let host = random::<T>(&mut rng, rows * columns);
            let device = upload(&stream, &host);
            let matrix = device.as_matrix(rows, columns).unwrap();
            assert_holds(
                &stream,
                &matrix.transpose(&stream).unwrap(),
                transposed(&host, rows, columns),
            );
            assert_holds(&stream, &matrix.transposed().transpose(&stream).unwrap(), host);
        }
    }
    check::<u8>();
    check::<f32>();
    check::<Packed>();
    check::<[u64; 5]>();
    let stream = stream();
    let [from, mut to] = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&stream, 6).unwrap());
    let unturned =
        from.as_matrix(2, 3).unwrap().transpose_to(&stream, to.as_matrix_mut(2, 3).unwrap());
    assert_refused(unturned, "the result is [3, 2]");
}

#[test]
fn rows_are_updated_in_place() {
    let (stream, mut rng) = (stream(), Rng::with_seed(12));
    for (count, len) in [(0, 3), (130, 100), (3, 4097), (2, 60_001)] {
        let host = random::<u32>(&mut rng, count * len);
        let mut device = upload(&stream, &host);
        device.update_rows(&stream, len, |row| row.map(|x| x ^ row.max()).inclusive_sum()).unwrap();
        let on_host = |row: &[u32]| {
            let most = *row.iter().max().unwrap();
            running(0, row.iter().map(|x| x ^ most), u32::wrapping_add).split_off(1)
        };
        assert_holds(&stream, &device, host.chunks(len).flat_map(on_host));
    }
    assert_refused(upload(&stream, &[1; 5]).update_rows(&stream, 2, |row| row), "rows of 2");
}

/// They take clusters of small blocks and of large ones, and the last is too long for any.
#[test]
fn long_rows_meet_at_each_reduction() {
    let (stream, mut random) = (stream(), Rng::with_seed(3));
    for (rows, columns) in [(3, 30_004), (2, 200_001), (2, 300_000), (1, 450_001)] {
        let items = Vec::from_iter((0..rows * columns).map(|_| random.u32(..)));
        let buffer = DeviceBuffer::from_slice(&stream, &items).unwrap();
        let lines = || buffer.as_matrix(rows, columns).unwrap().rows();
        let found = lines().map(|row| {
            let gaps = row.map(|x| row.max() - x);
            gaps.map(|gap| gap ^ gaps.sum())
        });
        let totals = lines().map(|row| row.map(|x| row.max() - x).sum());

        let (mut expected, mut expected_totals) = (Vec::new(), Vec::new());
        for row in items.chunks(columns) {
            let top = row.iter().max().unwrap();
            let total = row.iter().fold(0_u32, |total, x| total.wrapping_add(top - x));
            expected.extend(row.iter().map(|x| (top - x) ^ total));
            expected_totals.push(total);
        }
        assert!(found.collect(&stream).unwrap().to_vec(&stream).unwrap() == expected);
        assert_eq!(totals.collect(&stream).unwrap().to_vec(&stream).unwrap(), expected_totals);
    }
}
