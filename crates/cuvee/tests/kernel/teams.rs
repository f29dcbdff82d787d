//! Where threads are, and how they share work.

use cuvee::kernel::prelude::*;

use crate::fixtures::{assert_fails, floats, output, stream, upload};

#[test]
fn a_collective_that_some_threads_skip_is_refused() {
    #[kernel]
    fn sum(block: Block, x: Slice<u32>, y: SliceMut<u32>) {
        for i in block.share(0..x.len()) {
            y[i] = block.sum(x[i]);
        }
    }

    let stream = stream();
    let (x, mut y) = (upload(&stream, &[1_u32]), upload(&stream, &[1_u32]));
    assert_fails(sum(&stream, &x, &mut y), &[file!()]);
}

#[test]
fn the_softmax_of_each_row_agrees_with_the_host() {
    #[kernel(threads = 128)]
    fn softmax<T: Float>(block: Block, x: Matrix<T>, out: MatrixMut<T>) {
        for (r, row) in out.each_row(block) {
            let (mut top, mut total) = (val(T::MIN), val(T::ZERO));
            for c in block.share(0..x.columns()) {
                top = top.max(x[(r, c)]);
            }
            let top = block.max(top);
            for c in block.share(0..x.columns()) {
                total += (x[(r, c)] - top).exp();
            }
            let total = block.sum(total);
            for (c, cell) in row.cells(block) {
                *cell = (x[(r, c)] - top).exp() / total;
            }
        }
    }

    let stream = stream();
    let host: Vec<_> = floats(5 * 300).iter().map(|x| x / 100.0).collect();
    let x = upload(&stream, &host);
    let found = output(&stream, host.len(), |y: &mut cuvee::DeviceBuffer<f32>| {
        softmax(stream.grid(2), x.as_matrix(5, 300)?, y.as_matrix_mut(5, 300)?)
    });
    for (row, found) in host.chunks(300).zip(found.chunks(300)) {
        let total: f32 = row.iter().map(|x| x.exp()).sum();
        assert!(row.iter().zip(found).all(|(x, y)| (x.exp() / total / y - 1.0).abs() < 1e-5));
    }
}

#[test]
fn any_grid_gets_each_value_of_a_range_once() {
    #[kernel(threads = (16, 2, 2))]
    fn visit(grid: Grid, start: i16, end: i16, counts: AtomicSlice<u32>) {
        for i in grid.share((start..end).step_by(3)) {
            counts[i - start].fetch_add(1);
        }
        for i in grid.block().claim(start..end) {
            counts[i - start].fetch_add(100);
        }
        for i in grid.warp().claim(start..end) {
            counts[i - start].fetch_add(100_000);
        }
    }

    let stream = stream();
    for (start, end) in [(-70, 130), (i16::MAX - 9, i16::MAX), (5, -5)] {
        let len = (end - start).max(0) as usize;
        let each = |i: usize| 64 * 100 + 32 * 100_000 + u32::from(i.is_multiple_of(3));
        let expected: Vec<_> = (0..len).map(each).collect();
        assert_eq!(output(&stream, len, |counts| visit(&stream, start, end, counts)), expected);
        for grid in [(1, 1, 1), (3, 2, 2)] {
            let found = output(&stream, len, |counts| visit(stream.grid(grid), start, end, counts));
            assert_eq!(found, expected, "on the grid {grid:?}");
        }
    }
}

#[test]
fn a_range_at_the_top_of_its_type_does_not_wrap() {
    #[kernel]
    fn count(block: Block, start: u64, total: AtomicSlice<u32>) {
        for _ in block.share(start..u64::MAX) {
            total[0].fetch_add(1);
        }
    }

    let stream = stream();
    assert_eq!(output(&stream, 1, |total| count(&stream, u64::MAX - 5, total)), [5]);
}

#[test]
fn threads_know_their_place_in_three_dimensions() {
    #[kernel(threads = (4, 3, 2))]
    fn places(grid: Grid, block: Block, out: TensorMut<[usize; 3], 3>) {
        let own = grid.thread();
        out[(own.z, own.y, own.x)] = [block.number(), block.rank(), grid.size()];
    }

    let stream = stream();
    let found = output(&stream, 4 * 6 * 8, |out| {
        places(stream.grid((2, 2, 2)), out.as_tensor_mut([4, 6, 8])?)
    });
    let place = |i: usize| {
        let (x, y, z) = (i % 8, i / 8 % 6, i / 48);
        [x / 4 + y / 3 * 2 + z / 2 * 4, x % 4 + y % 3 * 4 + z % 2 * 12, 192]
    };
    assert_eq!(found, (0..192).map(place).collect::<Vec<_>>());
}
