//! Kernels that read and write one array in global memory, or work out their own flat indices.
#![allow(clippy::manual_swap, reason = "the kernels are written as CUDA courses write them")]

use cuvee::kernel::prelude::*;

use crate::fixtures::{assert_fails, numbers, output, stream, upload};

#[test]
fn a_tree_reduction_folds_one_half_onto_the_other() {
    #[kernel]
    fn fold(grid: Grid, x: &mut [u32], half: usize) {
        for i in grid.share(0..half) {
            x[i] += x[i + half];
        }
    }

    let (stream, host) = (stream(), numbers(2048));
    let mut x = upload(&stream, &host);
    (0..11).rev().for_each(|power| fold(&stream, &mut x, 1 << power).unwrap());
    assert_eq!(x.to_vec(&stream).unwrap()[0], host.iter().sum());
}

#[test]
fn a_bitonic_network_swaps_partners_across_blocks() {
    #[kernel]
    fn step(block: Block, x: &mut [u32], j: u32, k: u32) {
        let i = (block.index().x * 256 + block.thread().x) as u32;
        let partner = i ^ j;
        if partner > i && (i & k == 0) == (x[i] > x[partner]) {
            x.swap(i, partner);
        }
    }

    let (stream, mut host) = (stream(), numbers(1024));
    let mut x = upload(&stream, &host);
    for (k, j) in (1..=10).flat_map(|k| (0..k).rev().map(move |j| (1 << k, 1 << j))) {
        step(stream.grid(4), &mut x, j, k).unwrap();
    }
    host.sort_unstable();
    assert_eq!(x.to_vec(&stream).unwrap(), host);
}

#[test]
fn a_list_is_reversed_and_a_matrix_transposed() {
    #[kernel]
    fn reverse(grid: Grid, x: &mut [u32]) {
        for i in grid.share(0..x.len() / 2) {
            x.swap(i, x.len() - 1 - i);
        }
    }

    #[kernel(threads = (16, 16))]
    fn transpose(grid: Grid, m: MatrixMut<u32>) {
        let (r, c) = (grid.thread().y, grid.thread().x);
        if r < m.rows() && c < r {
            let kept = m[(r, c)];
            m[(r, c)] = m[(c, r)];
            m[(c, r)] = kept;
        }
    }

    let (stream, host) = (stream(), numbers(35 * 35));
    let mut x = upload(&stream, &host);
    reverse(&stream, &mut x).unwrap();
    transpose(stream.grid((3, 3)), x.as_matrix_mut(35, 35).unwrap()).unwrap();
    let expected: Vec<_> =
        (0..host.len()).map(|i| host[host.len() - 1 - i % 35 * 35 - i / 35]).collect();
    assert_eq!(x.to_vec(&stream).unwrap(), expected);
}

#[test]
fn a_step_of_elimination_reads_the_row_and_the_column_that_it_leaves_alone() {
    #[kernel(threads = (16, 16))]
    fn eliminate(grid: Grid, m: MatrixMut<i32>, k: usize) {
        let (r, c) = (grid.thread().y, grid.thread().x);
        if r > k && c > k && r < m.rows() && c < m.columns() {
            m[(r, c)] -= m[(r, k)] * m[(k, c)];
        }
    }

    let stream = stream();
    let mut m = upload(&stream, &[1, 2, 3, 4, 5, 6, 7, 8, 9]);
    eliminate(stream.grid((2, 2)), m.as_matrix_mut(3, 3).unwrap(), 0).unwrap();
    assert_eq!(m.to_vec(&stream).unwrap(), [1, 2, 3, 4, -3, -6, 7, -6, -12]);
    assert_eq!(eliminate::check().unwrap().requirements(), ["grid.z <= 1"]);
}

#[test]
fn a_flat_index_is_taken_apart_and_put_together_in_another_order() {
    #[kernel]
    fn channels_last(grid: Grid, x: &[u32], y: &mut [u32], c: usize, h: usize, w: usize) {
        for i in grid.share(0..x.len()) {
            let (image, channel) = (i / (w * h * c), i / (w * h) % c);
            let (row, column) = (i / w % h, i % w);
            y[((image * h + row) * w + column) * c + channel] = x[i];
        }
    }

    #[kernel]
    fn by_subtraction(grid: Grid, x: &[u32], y: &mut [u32], rows: usize, columns: usize) {
        for i in grid.share(0..x.len()) {
            let row = i / columns;
            if row < rows {
                y[(i - row * columns) * rows + row] = x[i];
            }
        }
    }

    let (stream, host) = (stream(), numbers(3 * 10 * 11));
    let x = upload(&stream, &host);
    let expected: Vec<_> = (0..host.len()).map(|i| host[i % 3 * 110 + i / 3]).collect();
    assert_eq!(output(&stream, x.len(), |y| channels_last(&stream, &x, y, 3, 10, 11)), expected);
    assert_eq!(output(&stream, x.len(), |y| by_subtraction(&stream, &x, y, 3, 110)), expected);
}

#[test]
fn the_same_kernels_are_refused_where_the_two_sides_meet() {
    #[kernel]
    fn shift(grid: Grid, x: &mut [u32], len: usize, by: usize) {
        for i in grid.share(0..len) {
            x[i] = x[i + by];
        }
    }

    #[kernel]
    fn every_partner(grid: Grid, x: &mut [u32], j: usize) {
        x.swap(grid.thread().x, grid.thread().x ^ j);
    }

    #[kernel]
    fn past_the_middle(grid: Grid, x: &mut [u32]) {
        for i in grid.share(0..x.len() / 2 + 1) {
            x.swap(i, x.len() - 1 - i);
        }
    }

    let stream = stream();
    let mut x = upload(&stream, &numbers(2000));
    shift(&stream, &mut x, 1000, 1000).unwrap();
    assert_fails(shift(&stream, &mut x, 1000, 999), &["two blocks"]);
    assert_fails(every_partner(stream.grid(4), &mut x, 512), &["two blocks"]);
    assert_fails(past_the_middle(&stream, &mut x), &["two blocks"]);
}
