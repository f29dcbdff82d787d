//! Views and cells: shapes, strides, parts, masks and vector accesses.

use bytemuck::{Pod, Zeroable};
use cuvee::DeviceBuffer;
use cuvee::kernel::prelude::*;
use cuvee::kernel::{Offsets, SegmentsMut, local};

use crate::fixtures::{LENGTHS, assert_fails, floats, numbers, output, stream, upload};

const SHAPES: [(usize, usize); 6] = [(0, 5), (5, 0), (1, 1), (3, 300), (70, 33), (64, 32)];

#[kernel]
fn copy(grid: Grid, from: Slice<u32>, to: SliceMut<u32>) {
    for (i, cell) in to.cells(grid) {
        *cell = from[i];
    }
}

#[kernel(threads = (32, 4))]
fn copy_matrix(grid: Grid, from: Matrix<u32>, to: MatrixMut<u32>) {
    for (place, cell) in to.cells(grid) {
        *cell = from[place];
    }
}

fn transposed(values: &[u32], (rows, columns): (usize, usize)) -> Vec<u32> {
    (0..rows * columns).map(|i| values[i % rows * columns + i / rows]).collect()
}

#[test]
fn vector_accesses_cover_every_length_and_offset() {
    #[kernel(threads = 64)]
    fn double(grid: Grid, x: Slice<f32>, y: SliceMut<f32>) {
        for i in grid.share((0..y.len()).step_by(4)) {
            let [a, b, c, d] = x.masked().load::<4>(i);
            y.masked().store(i, [a + a, b + b, c + c, d + d]);
        }
    }

    let stream = stream();
    for len in LENGTHS {
        for (from, to) in [(0, 0), (1, 0), (2, 3)] {
            let host = floats(from + len);
            let x = upload(&stream, &host);
            let found = output(&stream, to + len + 1, |y| {
                double(&stream, &x[from..], &mut y[to..to + len])
            });
            let doubled = host[from..].iter().map(|x| 2.0 * x);
            let expected: Vec<_> = (0..to).map(|_| 0.0).chain(doubled).chain([0.0]).collect();
            assert_eq!(found, expected, "{len} elements from {from} to {to}");
        }
    }
}

#[test]
fn either_side_of_a_copy_can_be_transposed() {
    let stream = stream();
    for (rows, columns) in SHAPES {
        let host = numbers(rows * columns);
        let (x, expected) = (upload(&stream, &host), transposed(&host, (rows, columns)));
        let x = x.as_matrix(rows, columns).unwrap();
        let read_across = output(&stream, host.len(), |y| {
            copy_matrix(&stream, x.transposed(), y.as_matrix_mut(columns, rows)?)
        });
        let written_across = output(&stream, host.len(), |y| {
            copy_matrix(&stream, x, y.as_matrix_mut(columns, rows)?.transposed())
        });
        assert_eq!((&read_across, &written_across), (&expected, &expected));
    }
}

#[test]
fn a_part_of_a_matrix_leaves_the_rest_alone() {
    let stream = stream();
    let row = upload(&stream, &[7_u32, 8]);
    let found = output(&stream, 12, |y| {
        let middle = y.as_matrix_mut(3, 4)?.slice(0, 1..)?.slice(1, 1..3)?;
        copy_matrix(&stream, row.as_strided([2, 2], [0, 1])?, middle)
    });
    assert_eq!(found, [0, 0, 0, 0, 0, 7, 8, 0, 0, 7, 8, 0]);
}

#[test]
fn a_list_can_have_a_stride() {
    let stream = stream();
    let x = upload(&stream, &[1_u32, 2, 3, 4, 5]);
    let found =
        output(&stream, 7, |y| copy(&stream, x.as_strided([3], [2])?, y.as_strided_mut([3], [3])?));
    assert_eq!(found, [1, 0, 0, 3, 0, 0, 5]);
}

#[test]
fn four_axes_can_be_permuted() {
    #[kernel(threads = 64)]
    fn copy_tensor(grid: Grid, from: Tensor<u32, 4>, to: TensorMut<u32, 4>) {
        for ((n, c, h, w), cell) in to.cells(grid) {
            *cell = from[n][c][(h, w)];
        }
    }

    let (stream, host) = (stream(), numbers(2 * 3 * 4 * 5));
    let x = upload(&stream, &host);
    let found = output(&stream, host.len(), |y| {
        let channels_last = x.as_tensor([2, 3, 4, 5])?.permuted([0, 2, 3, 1])?;
        copy_tensor(&stream, channels_last, y.as_tensor_mut([2, 4, 5, 3])?)
    });
    let expected: Vec<_> = host.chunks(60).flat_map(|image| transposed(image, (3, 20))).collect();
    assert_eq!(found, expected);
}

#[test]
fn tiles_mask_the_edges() {
    #[kernel(threads = (32, 8))]
    fn transpose(block: Block, from: Matrix<u32>, to: MatrixMut<u32>) {
        let staged = block.shared::<[[u32; 33]; 32]>();
        for tile in to.tiles::<32, 32>(block) {
            let [top, left] = tile.origin();
            for ((r, c), cell) in from.tile::<32, 32>(left, top).cells(block) {
                staged[r][c] = *cell;
            }
            block.sync();
            for ((r, c), cell) in tile.cells(block) {
                *cell = staged[c][r];
            }
            block.sync();
        }
    }

    let stream = stream();
    for (rows, columns) in SHAPES {
        let host = numbers(rows * columns);
        let (x, expected) = (upload(&stream, &host), transposed(&host, (rows, columns)));
        let x = x.as_matrix(rows, columns).unwrap();
        let own_grid =
            output(&stream, host.len(), |y| transpose(&stream, x, y.as_matrix_mut(columns, rows)?));
        let small_grid = output(&stream, host.len(), |y| {
            transpose(stream.grid((2, 1)), x, y.as_matrix_mut(columns, rows)?)
        });
        assert_eq!((&own_grid, &small_grid), (&expected, &expected));
    }
}

#[test]
fn a_masked_view_reads_zeros_beyond_both_ends() {
    #[kernel]
    fn neighbours(grid: Grid, x: Slice<u32>, sums: SliceMut<u32>) {
        for i in grid.share(0..sums.len()) {
            let [before, own, after] = x.masked().load::<3>(i - 1);
            sums[i] = before + own + after + x.masked()[i + 2];
        }
    }

    let stream = stream();
    for len in LENGTHS {
        let host = numbers(len);
        let x = upload(&stream, &host);
        let window = |i: usize| host[i.saturating_sub(1)..len.min(i + 3)].iter().sum();
        let expected: Vec<u32> = (0..len).map(window).collect();
        assert_eq!(output(&stream, len, |sums| neighbours(&stream, &x, sums)), expected);
    }
}

#[test]
fn a_column_is_a_list() {
    #[kernel]
    fn top_sums(grid: Grid, x: Matrix<u32>, sums: SliceMut<u32>) {
        for c in grid.share(0..x.columns()) {
            let [first, second] = x.column(c).load::<2>(0);
            sums[c] = first + second + x.column(c).slice(1, 3)[1];
        }
    }

    let stream = stream();
    let x = upload(&stream, &[1_u32, 2, 10, 20, 100, 200]);
    assert_eq!(output(&stream, 2, |sums| top_sums(&stream, x.as_matrix(3, 2)?, sums)), [111, 222]);
}

#[test]
fn elements_can_be_arrays_and_structs() {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct Body {
        mass: f32,
        hits: u16,
        kind: u16,
    }
    cuvee::traceable!(Body as BodyVal { mass: f32, hits: u16, kind: u16 });

    #[kernel]
    fn weigh(grid: Grid, parts: Slice<[f32; 4]>, bodies: SliceMut<Body>) {
        for i in grid.share(0..bodies.len()) {
            let all = parts[i];
            bodies[i].mass = all[0] + parts[i][bodies[i].kind];
            bodies[i].hits += 1;
        }
    }

    let stream = stream();
    let parts = upload(&stream, &[[1.0_f32, 2.0, 3.0, 4.0], [10.0, 20.0, 30.0, 40.0]]);
    let body = |mass, hits, kind| Body { mass, hits, kind };
    let mut bodies = upload(&stream, &[body(0.0, 5, 3), body(0.0, 0, 1)]);
    weigh(&stream, &parts, &mut bodies).unwrap();
    assert_eq!(bodies.to_vec(&stream).unwrap(), [body(5.0, 6, 3), body(30.0, 1, 1)]);
}

#[test]
fn local_memory_starts_as_zeros_and_takes_any_index() {
    #[kernel(threads = 32)]
    fn most_repeats(grid: Grid, digits: Matrix<u32>, most: SliceMut<u32>) {
        for (r, cell) in most.cells(grid) {
            let counts = local::<[u32; 10]>();
            for c in 0..digits.columns() {
                let digit = digits[(r, c)] % 10;
                counts[digit] += 1;
                *cell = (*cell).max(counts[digit]);
            }
        }
    }

    let (stream, host) = (stream(), numbers(70 * 9));
    let x = upload(&stream, &host);
    let repeats = |row: &[u32], digit| row.iter().filter(|&x| x % 10 == digit).count() as u32;
    let most = |row| (0..10).map(|digit| repeats(row, digit)).max().unwrap();
    let found = output(&stream, 70, |out| most_repeats(stream.grid(1), x.as_matrix(70, 9)?, out));
    assert_eq!(found, host.chunks(9).map(most).collect::<Vec<_>>());
}

#[test]
fn each_launch_sizes_a_shared_slice() {
    #[kernel(threads = 128)]
    fn reverse_rows(block: Block, x: MatrixMut<u32>) {
        let staged = block.shared_slice::<u32>(x.columns());
        for (_, row) in x.each_row(block) {
            for (c, cell) in row.cells(block) {
                staged[c] = *cell;
            }
            block.sync();
            for (c, cell) in row.cells(block) {
                *cell = staged[row.len() - 1 - c];
            }
            block.sync();
        }
    }

    let stream = stream();
    // The last is more than a block gets without asking.
    for (rows, columns) in [(3, 1), (2, 777), (1, 14_000)] {
        let mut host = numbers(rows * columns);
        let mut x = upload(&stream, &host);
        reverse_rows(&stream, x.as_matrix_mut(rows, columns).unwrap()).unwrap();
        host.chunks_mut(columns).for_each(<[u32]>::reverse);
        assert_eq!(x.to_vec(&stream).unwrap(), host);
    }
    let mut wide = DeviceBuffer::<u32>::zeroed(&stream, 1 << 20).unwrap();
    assert_fails(reverse_rows(&stream, wide.as_matrix_mut(1, 1 << 20).unwrap()), &["4194304"]);
}

#[test]
fn warps_write_segments_of_any_length() {
    #[kernel(threads = 64)]
    fn number(warp: Warp, out: SegmentsMut<u32>) {
        for (s, segment) in out.each_segment(warp) {
            for (i, cell) in segment.cells(warp) {
                *cell = (1000 * s + out.start(s) + i) as u32;
            }
        }
    }

    let (stream, starts) = (stream(), [2_u32, 2, 5, 75, 75, 76]);
    let offsets = Offsets::new(&stream, &starts).unwrap();
    let mut expected = vec![0; 78];
    for (s, ends) in (0..).zip(starts.windows(2)) {
        (ends[0]..ends[1]).for_each(|at| expected[at as usize] = 1000 * s + at);
    }
    assert_eq!(output(&stream, 78, |out| number(&stream, offsets.cut(out)?)), expected);
}

#[test]
fn a_write_past_its_segment_is_skipped_and_reported() {
    #[kernel(threads = 32)]
    fn second(grid: Grid, out: SegmentsMut<u32>) {
        for s in grid.share(0..out.count()) {
            out[s][1] = 9;
        }
    }

    let stream = stream();
    let offsets = Offsets::new(&stream, &[0, 1, 3]).unwrap();
    let mut out = DeviceBuffer::<u32>::zeroed(&stream, 3).unwrap();
    second(&stream, offsets.cut(&mut out).unwrap()).unwrap();
    assert_fails(out.to_vec(&stream), &["index 1", "length 1", "out"]);
    assert_eq!(out.to_vec(&stream).unwrap(), [0, 0, 9]);
}

#[test]
fn bad_shapes_are_refused_with_their_numbers() {
    let stream = stream();
    let mut x = DeviceBuffer::<u32>::zeroed(&stream, 12).unwrap();
    assert_fails(x.as_matrix(5, 3), &["[5, 3]", "15", "12"]);
    assert_fails(x.as_matrix(1 << 63, 2), &["more elements"]);
    assert_fails(x.as_strided([3, 4], [5, 1]), &["[5, 1]", "14", "12"]);
    assert_fails(x.as_strided([2, 2], [usize::MAX, usize::MAX]), &["reaches"]);
    assert_fails(x.as_strided_mut([3, 4], [3, 1]), &["overlap"]);
    assert_fails(x.as_strided_mut([2], [0]), &["overlap"]);
    assert_fails(x.as_matrix(3, 4).unwrap().slice(1, 2..5), &["2..5", "4"]);
    assert_fails(x.as_matrix(3, 4).unwrap().slice(2, ..), &["no axis 2"]);
    assert_fails(x.as_matrix(3, 4).unwrap().permuted([1, 1]), &["[1, 1]"]);
    assert_fails(Offsets::new(&stream, &[]), &["empty"]);
    assert_fails(Offsets::new(&stream, &[0, 4, 3]), &["segment 1", "4", "3"]);
    assert_fails(Offsets::new(&stream, &[0, 13]).unwrap().cut(&mut x), &["13", "12"]);
}

#[kernel]
fn add_pairs(grid: Grid, x: &[u16], sums: &mut [u16]) {
    for (i, sum) in sums.cells(grid) {
        *sum = x[2 * i] + x[2 * i + 1] * 3;
    }
}

/// Only the branch keeps its second read in range.
#[kernel]
fn add_pairs_to_the_end(grid: Grid, x: &[u16], sums: &mut [u16]) {
    for (i, sum) in sums.cells(grid) {
        *sum = x[2 * i];
        if 2 * i + 1 >= x.len() {
            continue;
        }
        *sum += x[2 * i + 1] * 3;
    }
}

#[test]
fn neighbours_share_a_load_only_where_both_exist_and_it_is_aligned() {
    let stream = stream();
    let x: Vec<_> = numbers(101).into_iter().map(|it| it as u16).collect();
    let buffer = upload(&stream, &x);
    let sums =
        |x: &[u16]| Vec::from_iter(x.chunks(2).map(|it| it[0] + it.get(1).unwrap_or(&0) * 3));
    for start in [0, 1] {
        let found = output(&stream, 50, |out| add_pairs(&stream, &buffer[start..][..100], out));
        assert_eq!(found, sums(&x[start..][..100]));
    }
    assert_eq!(output(&stream, 51, |out| add_pairs_to_the_end(&stream, &buffer, out)), sums(&x));
    let loads = |report: cuvee::kernel::Report| {
        report.ptx(cuvee::kernel::Target::Sm90).matches("ld.global.nc").count()
    };
    assert_eq!(loads(add_pairs::check().unwrap()), 1);
    assert_eq!(loads(add_pairs_to_the_end::check().unwrap()), 2);
}
