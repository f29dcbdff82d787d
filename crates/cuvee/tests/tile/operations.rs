//! What can be done with tiles, beside and among threads' own code.

use cuvee::kernel::prelude::*;
use cuvee::kernel::tile::{Factor, RegisterTile, Tiled, TiledMut};
use half::{bf16, f16};

use crate::fixtures::{numbers, output, stream, upload};
use crate::matmul::Real;
use crate::paths;

#[kernel(threads = 128)]
fn transpose<T: Number>(block: Block, x: Tiled<T>, out: TiledMut<T, 64, 128>) {
    for tile in out.tiles(block) {
        let loaded = block.pipeline::<2>().load(x.tile::<128, 64>(tile.column(), tile.row()));
        tile.store(&loaded.transposed().to_registers(block));
    }
}

fn transposes<T: Number + PartialEq>(convert: fn(u32) -> T) {
    let stream = stream();
    for (options, [m, n]) in
        paths(&stream).into_iter().flat_map(|it| [(it, [144, 208]), (it, [67, 131])])
    {
        let x: Vec<_> = numbers(m * n).into_iter().map(convert).collect();
        let buffer = upload(&stream, &x);
        let found = output(&stream, m * n, |out| {
            transpose::<T>(options, buffer.as_matrix(m, n)?, out.as_matrix_mut(n, m)?)
        });
        assert!(found.iter().enumerate().all(|(i, it)| *it == x[i % m * n + i / m]), "{m} by {n}");
    }
}

#[test]
fn tiles_of_every_size_of_element_are_moved() {
    transposes(|it| it as u8);
    transposes(|it| it as i16);
    transposes(|it| it as f32);
    transposes(u64::from);
}

#[kernel(threads = 256)]
fn cube<T: Factor>(block: Block, x: Tiled<T>, out: TiledMut<T::Sum, 256, 32>) {
    for tile in out.tiles(block) {
        let (tall, small) =
            block.pipeline::<1>().load((x.tile::<256, 32>(0, 0), x.tile::<32, 32>(0, 0)));
        let mut square = RegisterTile::<T::Sum, 256, 32>::zero(block);
        square.add_product(tall, small);
        let mut cube = tile.load();
        let twice = cube.add_product_during(&square.cast::<T>(), small.transposed(), || {
            square.zip(&square, |a, b| a + b)
        });
        tile.store(&cube.zip(&twice, |a, b| a + b));
    }
}

fn cubes<T: Real + Factor<Sum: Real>>() {
    let (stream, [m, n]) = (stream(), [200, 24]);
    let x: Vec<_> = numbers(m * n).into_iter().map(|it| f64::from(it % 3) - 1.0).collect();
    let square = |r: usize, c: usize| (0..n).map(|k| x[r * n + k] * x[k * n + c]).sum::<f64>();
    let expected = |i: usize| (0..n).map(|k| square(i / n, k) * x[i % n * n + k]).sum::<f64>();
    let expected: Vec<_> =
        (0..m * n).map(|i| 1.0 + expected(i) + 2.0 * square(i / n, i % n)).collect();
    let buffer = upload(&stream, &x.iter().map(|&it| T::rounded(it)).collect::<Vec<_>>());
    // Turing's shared memory does not hold the tiles of `f64`, but a later GPU that acts as one does.
    for options in paths(&stream) {
        let mut out = upload(&stream, &vec![<T::Sum>::ONE; m * n]);
        cube::<T>(options, buffer.as_matrix(m, n).unwrap(), out.as_matrix_mut(m, n).unwrap())
            .unwrap();
        assert!(
            out.to_vec(&stream).unwrap().into_iter().map(Real::exact).eq(expected.iter().copied())
        );
    }
}

#[test]
fn a_result_is_the_next_products_left_factor() {
    cubes::<bf16>();
    cubes::<f16>();
    cubes::<f32>();
    cubes::<f64>();
}

/// Has static and dynamic shared arrays, barriers and votes of its own, beside a producer.
#[kernel(threads = 256)]
fn mixed(block: Block, x: Tiled<u32>, sums: SliceMut<u32>, totals: SliceMut<u32>) {
    let (row_sums, spare) = (block.shared::<[u32; 128]>(), block.shared_slice::<u32>(sums.len()));
    let (t, mut total, mut odd) = (block.rank(), 0_u32, 0_u32);
    for (_, tile) in
        block.pipeline::<3>().stream(0..x.columns().div_ceil(32), |k| x.tile::<128, 32>(0, k))
    {
        let own = tile.to_registers(block);
        own.reduce_rows(|a, b| a + b).for_each(|sum, row| row_sums[row] += sum);
        own.for_each(|value, row, column| {
            _ = spare.atomic()[row].fetch_add(value * (column == 5) as u32)
        });
        total += block.sum(tile.get(t / 2, t % 2));
        odd += block.count(tile.get(t % 128, 31) % 2 == 1);
    }
    block.sync();
    if t < 128 {
        sums[t] = row_sums[t] + spare[t];
    }
    if t == 0 {
        totals[0] = total;
        totals[1] = odd;
    }
}

#[test]
fn threads_work_on_tiles_and_meet_at_their_own_barriers() {
    let (stream, n) = (stream(), 160);
    let x = numbers(128 * n);
    let (buffer, rows) = (upload(&stream, &x), x.chunks(n));
    let sums: Vec<u32> =
        rows.map(|row| row.iter().chain(row[5..].iter().step_by(32)).sum()).collect();
    let total = x.chunks(32).map(|it| it[0] + it[1]).sum();
    let odd = x.chunks(32).map(|it| it[31] % 2 * 2).sum();
    for options in paths(&stream) {
        let mut totals = upload(&stream, &[0_u32; 2]);
        let found = output(&stream, 128, |sums| {
            mixed(options, buffer.as_matrix(128, n)?, sums, &mut totals)
        });
        assert_eq!((found, totals.to_vec(&stream).unwrap()), (sums.clone(), vec![total, odd]));
    }
}

#[kernel(threads = 128)]
fn peek(block: Block, x: Tiled<u32>, place: [usize; 4], out: SliceMut<u32>) {
    let tile = block.pipeline::<1>().load(x.batch(0, place[0]).tile::<16, 16>(place[1], place[2]));
    if block.rank() == 0 {
        out[0] = tile.get(place[3], 0);
    }
}

#[test]
fn a_tile_anywhere_beyond_its_matrix_is_zeros() {
    let stream = stream();
    let x = upload(&stream, &[7_u32; 400]);
    for options in paths(&stream) {
        let peek =
            |place| output(&stream, 1, |out| peek(options, x.as_matrix(20, 20)?, place, out))[0];
        let places = [
            [0, 1, 1, 3],
            [0, 1, 1, 4],
            [1, 0, 0, 0],
            [0, 1 << 28, 0, 0],
            [0, 0, usize::MAX, 0],
            [1 << 32, 0, 0, 0],
        ];
        assert_eq!(places.map(peek), [7, 0, 0, 0, 0, 0]);
    }
    let mut out = upload(&stream, &[0_u32]);
    peek(&stream, x.as_matrix(20, 20).unwrap(), [0, 0, 0, 16], &mut out).unwrap();
    crate::fixtures::assert_fails(stream.synchronize(), &["index 16", "a shared tile"]);
}

#[test]
fn lines_of_any_length_and_alignment_are_loaded() {
    let stream = stream();
    let x: Vec<_> = numbers(2000).into_iter().map(|it| it as u8).collect();
    let buffer = upload(&stream, &x);
    for (n, start) in
        [1, 2, 15, 16, 17, 31, 32, 33, 47, 48, 63, 64, 65, 79, 80, 81, 97].into_iter().zip(1..)
    {
        // The view ends with its buffer, where the CPU device would report a load that went further.
        let (m, own) = (19, upload(&stream, &x[..start + 19 * n]));
        for (options, memory) in paths(&stream).into_iter().zip([&own, &buffer, &own]) {
            let found = output(&stream, m * n, |out| {
                let view = memory[start..start + m * n].as_matrix(m, n)?;
                transpose::<u8>(options, view, out.as_matrix_mut(n, m)?)
            });
            assert!(
                found.iter().enumerate().all(|(i, &it)| it == x[start + i % m * n + i / m]),
                "{n}"
            );
        }
    }
}

/// Adds up the tiles that `rows` names, and those of one's own row, with all that lies beyond the matrix.
#[kernel(threads = 128)]
fn add_tiles(block: Block, x: Tiled<u32>, rows: &[u32], out: TiledMut<u32, 64, 32>) {
    for tile in out.tiles(block) {
        let mut sum = RegisterTile::<u32, 64, 32>::zero(block);
        let both = |k: usize| (x.tile::<64, 32>(rows[k], 0), x.tile::<64, 32>(tile.row(), 0));
        for (_, (named, own)) in block.pipeline::<3>().stream(0..rows.len(), both) {
            sum = sum.zip(&named.to_registers(block), |a, b| a + b);
            sum = sum.zip(&own.to_registers(block), |a, b| a + b);
        }
        tile.store(&sum);
    }
}

#[test]
fn a_stage_has_zeros_beyond_the_matrix_whatever_it_held_before() {
    let stream = stream();
    let rows =
        [[0, 0, 0, 2, 2, 2, 2, 2], [1, 2, 2, 2, 2, 9, 9, 9], [9, 9, 2, 2, 2, 2, 2, 0]].concat();
    let (rows_buffer, [hopper, ampere, _]) = (upload(&stream, &rows), paths(&stream));
    for m in [129, 158, 160, 170, 191] {
        let x: Vec<_> = numbers(m * 32).into_iter().map(|it| it + 1).collect();
        let at = |i: usize| x.get(i).copied().unwrap_or(0);
        let named =
            |i: usize| rows.iter().map(|&row| at(row as usize * 2048 + i % 2048)).sum::<u32>();
        let expected = Vec::from_iter((0..256 * 32).map(|i| named(i) + rows.len() as u32 * at(i)));
        let buffer = upload(&stream, &x);
        for options in
            [hopper, hopper.grid(1), hopper.grid(2).cluster(2), hopper.grid(4).cluster(4), ampere]
        {
            let found = output(&stream, expected.len(), |out| {
                add_tiles(
                    options,
                    buffer.as_matrix(m, 32)?,
                    &rows_buffer,
                    out.as_matrix_mut(256, 32)?,
                )
            });
            assert!(found == expected, "{m} rows, {options:?}");
        }
    }
}
