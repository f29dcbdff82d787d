//! Kernels as CUDA courses write them. Each must be accepted as it stands, and be right.

use cuvee::kernel::prelude::*;
use cuvee::kernel::{Place, Report};

use crate::fixtures::{floats, numbers, output, stream, upload};

#[track_caller]
fn assert_checks_nothing_on_the_device(report: cuvee::Result<Report>) {
    let report = report.unwrap();
    assert!(report.checks().iter().all(|check| check.place == Place::Host), "{report}");
}

fn prefix_sums(values: &[u32]) -> Vec<u32> {
    let add = |sum: &mut u32, value: &u32| {
        *sum += value;
        Some(*sum)
    };
    values.iter().scan(0, add).collect()
}

#[test]
fn saxpy_with_a_guard_and_with_a_stride_loop() {
    #[kernel]
    fn guarded(block: Block, a: f32, x: &[f32], y: &mut [f32]) {
        let i = block.index().x * block.shape().x + block.thread().x;
        if i < y.len() {
            y[i] += a * x[i];
        }
    }

    #[kernel]
    fn striding(block: Block, grid: Grid, a: f32, x: &[f32], y: &mut [f32]) {
        let mut i = block.index().x * 256 + block.thread().x;
        while i < y.len() {
            y[i] += a * x[i];
            i += grid.shape().x * 256;
        }
    }

    #[kernel]
    fn in_32_bits(block: Block, grid: Grid, n: i32, a: f32, x: &[f32], y: &mut [f32]) {
        let first = block.index().x as i32 * 256 + block.thread().x as i32;
        for i in (first..n).step_by(grid.shape().x * 256) {
            y[i] += a * x[i];
        }
    }

    let (stream, host) = (stream(), floats(1000));
    let (x, doubled) = (upload(&stream, &host), Vec::from_iter(host.iter().map(|x| 2.0 * x)));
    assert_eq!(output(&stream, 1000, |y| guarded(stream.grid(4), 2.0, &x, y)), doubled);
    assert_eq!(output(&stream, 1000, |y| striding(stream.grid(3), 2.0, &x, y)), doubled);
    assert_eq!(output(&stream, 1000, |y| in_32_bits(stream.grid(2), 1000, 2.0, &x, y)), doubled);
    assert_checks_nothing_on_the_device(guarded::check());
    assert_checks_nothing_on_the_device(striding::check());
    assert_checks_nothing_on_the_device(in_32_bits::check());
}

#[test]
fn tree_reductions() {
    #[kernel]
    fn halving(block: Block, x: &[u32], sums: &mut [u32]) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        let i = block.index().x * 256 + t;
        shared[t] = if i < x.len() { x[i] } else { 0 };
        block.sync();
        let mut step = 256 / 2;
        while step > 0 {
            if t < step {
                shared[t] += shared[t + step];
            }
            block.sync();
            step /= 2;
        }
        if t == 0 {
            sums[block.index().x] = shared[0];
        }
    }

    #[kernel]
    fn interleaved(block: Block, x: &[u32], sums: &mut [u32]) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        shared[t] = x.masked()[block.index().x * 256 + t];
        let mut step = 1;
        while step < block.shape().x {
            block.sync();
            if t % (2 * step) == 0 {
                shared[t] += shared[t + step];
            }
            step <<= 1;
        }
        if t == 0 {
            sums[block.index().x] = shared[0];
        }
    }

    #[kernel]
    fn last_warp(block: Block, warp: Warp, x: &[u32], sums: &mut [u32]) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        shared[t] = x.masked()[block.index().x * 256 + t];
        block.sync();
        for step in [128, 64] {
            if t < step {
                shared[t] += shared[t + step];
            }
            block.sync();
        }
        if t < 32 {
            for step in [32, 16, 8, 4, 2, 1] {
                let sum = shared[t] + shared[t + step];
                warp.sync();
                shared[t] = sum;
                warp.sync();
            }
        }
        if t == 0 {
            sums[block.index().x] = shared[0];
        }
    }

    #[kernel]
    fn shuffling(block: Block, warp: Warp, x: &[u32], sums: &mut [u32]) {
        let (t, partials) = (block.thread().x, block.shared::<[u32; 32]>());
        let mut sum = x.masked()[block.index().x * 256 + t];
        for distance in [16, 8, 4, 2, 1] {
            sum += warp.shuffle_down(sum, distance);
        }
        if t % 32 == 0 {
            partials[t / 32] = sum;
        }
        block.sync();
        if t / 32 == 0 {
            let total = warp.sum(if t < 8 { partials[t] } else { 0 });
            if t == 0 {
                sums[block.index().x] = total;
            }
        }
    }

    let (stream, host) = (stream(), numbers(700));
    let (x, sums) = (
        upload(&stream, &host),
        Vec::from_iter(host.chunks(256).map(|part| part.iter().sum::<u32>())),
    );
    assert_eq!(output(&stream, 3, |out| halving(stream.grid(3), &x, out)), sums);
    assert_eq!(output(&stream, 3, |out| interleaved(stream.grid(3), &x, out)), sums);
    assert_eq!(output(&stream, 3, |out| last_warp(stream.grid(3), &x, out)), sums);
    assert_eq!(output(&stream, 3, |out| shuffling(stream.grid(3), &x, out)), sums);
    assert_checks_nothing_on_the_device(halving::check());
    assert_checks_nothing_on_the_device(interleaved::check());
    assert_checks_nothing_on_the_device(last_warp::check());
}

#[test]
fn a_tree_reduction_whose_width_is_an_argument() {
    #[kernel]
    fn sum(block: Block, x: &[u32], total: &mut [u32]) {
        let (t, shared) = (block.thread().x, block.shared_slice::<u32>(x.len()));
        if t < x.len() {
            shared[t] = x[t];
        }
        let mut step = x.len() / 2;
        while step > 0 {
            block.sync();
            if t < step {
                shared[t] += shared[t + step];
            }
            step /= 2;
        }
        if t == 0 {
            total[0] = shared[0];
        }
    }

    let (stream, host) = (stream(), numbers(128));
    let x = upload(&stream, &host);
    assert_eq!(output(&stream, 1, |total| sum(&stream, &x, total)), [host.iter().sum::<u32>()]);
}

#[test]
fn blelloch_scan() {
    const N: usize = 512;

    #[kernel(threads = N as u32 / 2)]
    fn scan(block: Block, x: &[u32], out: &mut [u32]) {
        let (t, tree) = (block.thread().x, block.shared::<[u32; N]>());
        tree[2 * t] = x[2 * t];
        tree[2 * t + 1] = x[2 * t + 1];
        let mut offset = 1;
        let mut active = N >> 1;
        while active > 0 {
            block.sync();
            if t < active {
                tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
            }
            offset *= 2;
            active >>= 1;
        }
        if t == 0 {
            tree[N - 1] = 0;
        }
        let mut active = 1;
        while active < N {
            offset >>= 1;
            block.sync();
            if t < active {
                let (left, right) = (offset * (2 * t + 1) - 1, offset * (2 * t + 2) - 1);
                let moved = tree[left];
                tree[left] = tree[right];
                tree[right] += moved;
            }
            active *= 2;
        }
        block.sync();
        out[2 * t] = tree[2 * t];
        out[2 * t + 1] = tree[2 * t + 1];
    }

    let (stream, host) = (stream(), numbers(N));
    let x = upload(&stream, &host);
    assert_eq!(output(&stream, N, |out| scan(&stream, &x, out))[1..], prefix_sums(&host)[..N - 1]);
    assert_checks_nothing_on_the_device(scan::check());
}

#[test]
fn hillis_steele_scans() {
    #[kernel]
    fn double_buffered(block: Block, n: usize, x: &[u32], out: &mut [u32]) {
        let (t, buffers) = (block.thread().x, block.shared::<[u32; 512]>());
        let (mut to, mut offset) = (0, 1);
        buffers[t] = x[t];
        block.sync();
        while offset < n {
            let from = to;
            to = 1 - to;
            if t >= offset {
                buffers[to * 256 + t] = buffers[from * 256 + t] + buffers[from * 256 + t - offset];
            } else {
                buffers[to * 256 + t] = buffers[from * 256 + t];
            }
            block.sync();
            offset *= 2;
        }
        out[t] = buffers[to * 256 + t];
    }

    #[kernel]
    fn in_place(block: Block, x: &[u32], out: &mut [u32]) {
        let (t, sums) = (block.thread().x, block.shared::<[u32; 256]>());
        sums[t] = x[t];
        let mut offset = 1;
        while offset < 256 {
            block.sync();
            let earlier = if t >= offset { sums[t - offset] } else { 0 };
            block.sync();
            sums[t] += earlier;
            offset *= 2;
        }
        out[t] = sums[t];
    }

    let (stream, host) = (stream(), numbers(256));
    let x = upload(&stream, &host);
    assert_eq!(
        output(&stream, 256, |out| double_buffered(&stream, 256, &x, out)),
        prefix_sums(&host)
    );
    assert_eq!(output(&stream, 256, |out| in_place(&stream, &x, out)), prefix_sums(&host));
    assert_checks_nothing_on_the_device(in_place::check());
}

#[test]
fn sorting_networks() {
    #[kernel]
    fn bitonic(block: Block, keys: &mut [u32]) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        shared[t] = keys[block.index().x * 256 + t];
        block.sync();
        let mut k = 2;
        while k <= 256 {
            let mut j = k / 2;
            while j > 0 {
                let partner = t ^ j;
                if partner > t && (shared[t] > shared[partner]) == (t & k == 0) {
                    let own = shared[t];
                    shared[t] = shared[partner];
                    shared[partner] = own;
                }
                block.sync();
                j /= 2;
            }
            k *= 2;
        }
        keys[block.index().x * 256 + t] = shared[t];
    }

    #[kernel(threads = 64)]
    fn odd_even(block: Block, keys: &mut [u32]) {
        for phase in 0..keys.len() {
            let i = 2 * block.thread().x + phase % 2;
            if i + 1 < keys.len() && keys[i] > keys[i + 1] {
                (keys[i], keys[i + 1]) = (keys[i + 1], keys[i]);
            }
            block.sync();
        }
    }

    let (stream, mut host) = (stream(), numbers(512));
    let mut keys = upload(&stream, &host);
    odd_even(&stream, &mut keys[..101]).unwrap();
    host[..101].sort();
    assert_eq!(keys.to_vec(&stream).unwrap(), host);
    bitonic(stream.grid(2), &mut keys).unwrap();
    host.chunks_mut(256).for_each(<[u32]>::sort);
    assert_eq!(keys.to_vec(&stream).unwrap(), host);
    assert_checks_nothing_on_the_device(bitonic::check());
}

#[test]
fn padded_transpose_of_flat_arrays() {
    #[kernel(threads = (32, 8))]
    fn transpose(block: Block, from: &[f32], to: &mut [f32], width: usize, height: usize) {
        let tile = block.shared::<[[f32; 33]; 32]>();
        let (tx, ty) = (block.thread().x, block.thread().y);
        let (x, y) = (block.index().x * 32 + tx, block.index().y * 32 + ty);
        for j in (0..32).step_by(8) {
            if x < width && y + j < height {
                tile[ty + j][tx] = from[(y + j) * width + x];
            }
        }
        block.sync();
        let (x, y) = (block.index().y * 32 + tx, block.index().x * 32 + ty);
        for j in (0..32).step_by(8) {
            if x < height && y + j < width {
                to[(y + j) * height + x] = tile[tx][ty + j];
            }
        }
    }

    let (stream, host) = (stream(), floats(70 * 45));
    let from = upload(&stream, &host);
    let found = output(&stream, host.len(), |to| transpose(stream.grid((3, 2)), &from, to, 70, 45));
    assert!((0..host.len()).all(|i| found[i] == host[i % 45 * 70 + i / 45]));
    assert_checks_nothing_on_the_device(transpose::check());
}

#[test]
fn halo_stencils() {
    const RADIUS: usize = 3;

    #[kernel]
    fn line(block: Block, x: &[u32], out: &mut [u32]) {
        let (t, window) = (block.thread().x, block.shared::<[u32; 256 + 2 * RADIUS]>());
        let i = block.index().x * 256 + t;
        window[t + RADIUS] = if i < x.len() { x[i] } else { 0 };
        if t < RADIUS {
            window[t] = if i >= RADIUS { x[i - RADIUS] } else { 0 };
            window[t + RADIUS + 256] = if i + 256 < x.len() { x[i + 256] } else { 0 };
        }
        block.sync();
        let mut sum = 0;
        for offset in 0..=2 * RADIUS {
            sum += window[t + offset];
        }
        if i < out.len() {
            out[i] = sum;
        }
    }

    /// Each block loads 16 by 16 cells and writes the inner 14 by 14.
    #[kernel(threads = (16, 16))]
    fn overlapping(block: Block, x: Matrix<u32>, out: MatrixMut<u32>) {
        let (tx, ty) = (block.thread().x, block.thread().y);
        let tile = block.shared::<[[u32; 16]; 16]>();
        let row = (block.index().y * 14 + ty) as i32 - 1;
        let column = (block.index().x * 14 + tx) as i32 - 1;
        let is_inside =
            row >= 0 && row < x.rows() as i32 && column >= 0 && column < x.columns() as i32;
        tile[ty][tx] = if is_inside { x[(row, column)] } else { 0 };
        block.sync();
        if is_inside && tx > 0 && tx < 15 && ty > 0 && ty < 15 {
            out[(row, column)] =
                tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1];
        }
    }

    let (stream, host) = (stream(), numbers(600));
    let x = upload(&stream, &host);
    let around =
        |i: usize| host[i.saturating_sub(RADIUS)..(i + RADIUS + 1).min(600)].iter().sum::<u32>();
    assert_eq!(
        output(&stream, 600, |out| line(stream.grid(3), &x, out)),
        Vec::from_iter((0..600).map(around))
    );

    let at = |r: usize, c: usize| if r < 20 && c < 30 { host[r * 30 + c] } else { 0 };
    let cross = |r: usize, c: usize| {
        at(r.wrapping_sub(1), c) + at(r + 1, c) + at(r, c.wrapping_sub(1)) + at(r, c + 1)
    };
    let found = output(&stream, 600, |out| {
        overlapping(stream.grid((3, 2)), x.as_matrix(20, 30)?, out.as_matrix_mut(20, 30)?)
    });
    assert_eq!(found, Vec::from_iter((0..600).map(|i| cross(i / 30, i % 30))));
    assert_checks_nothing_on_the_device(line::check());
    assert_checks_nothing_on_the_device(overlapping::check());
}

#[test]
fn tiled_products() {
    #[kernel(threads = (16, 16))]
    fn tiled(block: Block, a: &[u32], b: &[u32], c: &mut [u32], m: u32, n: u32, k: u32) {
        let (a_tile, b_tile) =
            (block.shared::<[[u32; 16]; 16]>(), block.shared::<[[u32; 16]; 16]>());
        let (tx, ty) = (block.thread().x as u32, block.thread().y as u32);
        let (row, column) = (block.index().y as u32 * 16 + ty, block.index().x as u32 * 16 + tx);
        let mut sum = 0;
        for tile in 0..k.div_ceil(16) {
            a_tile[ty][tx] =
                if row < m && tile * 16 + tx < k { a[row * k + tile * 16 + tx] } else { 0 };
            b_tile[ty][tx] =
                if tile * 16 + ty < k && column < n { b[(tile * 16 + ty) * n + column] } else { 0 };
            block.sync();
            for i in 0..16 {
                sum += a_tile[ty][i] * b_tile[i][tx];
            }
            block.sync();
        }
        if row < m && column < n {
            c[row * n + column] = sum;
        }
    }

    /// One barrier a round is enough, because the tiles take turns.
    #[kernel(threads = (16, 16))]
    fn double_buffered(block: Block, a: Matrix<u32>, b: Matrix<u32>, c: MatrixMut<u32>) {
        let (a_tiles, b_tiles) =
            (block.shared::<[[[u32; 16]; 16]; 2]>(), block.shared::<[[[u32; 16]; 16]; 2]>());
        let (tx, ty) = (block.thread().x, block.thread().y);
        let (row, column) = (block.index().y * 16 + ty, block.index().x * 16 + tx);
        let mut sum = 0;
        for tile in 0..a.columns().div_ceil(16) {
            a_tiles[tile % 2][ty][tx] = a.masked()[(row, tile * 16 + tx)];
            b_tiles[tile % 2][ty][tx] = b.masked()[(tile * 16 + ty, column)];
            block.sync();
            for i in 0..16 {
                sum += a_tiles[tile % 2][ty][i] * b_tiles[tile % 2][i][tx];
            }
        }
        c.masked()[(row, column)] = sum;
    }

    let (stream, (m, n, k)) = (stream(), (20, 35, 50));
    let (host_a, host_b) = (numbers(m * k), numbers(k * n));
    let cell =
        |i: usize| (0..k).map(|j| host_a[i / n * k + j] * host_b[j * n + i % n]).sum::<u32>();
    let (a, b, expected) =
        (upload(&stream, &host_a), upload(&stream, &host_b), Vec::from_iter((0..m * n).map(cell)));
    let on = || stream.grid((3, 2));
    assert_eq!(output(&stream, m * n, |c| tiled(on(), &a, &b, c, 20, 35, 50)), expected);
    let found = output(&stream, m * n, |c| {
        double_buffered(on(), a.as_matrix(m, k)?, b.as_matrix(k, n)?, c.as_matrix_mut(m, n)?)
    });
    assert_eq!(found, expected);
    assert_checks_nothing_on_the_device(tiled::check());
    assert_checks_nothing_on_the_device(double_buffered::check());
}

#[test]
fn shared_histogram() {
    #[kernel]
    fn histogram(block: Block, grid: Grid, x: &[u32], bins: &mut [u32]) {
        let counts = block.shared_slice::<u32>(bins.len());
        for bin in (block.thread().x..bins.len()).step_by(256) {
            counts[bin] = 0;
        }
        block.sync();
        for i in (grid.thread().x..x.len()).step_by(grid.size()) {
            counts.atomic()[x[i]].fetch_add(1);
        }
        block.sync();
        for bin in (block.thread().x..bins.len()).step_by(256) {
            bins.atomic()[bin].fetch_add(counts[bin]);
        }
    }

    let (stream, host) = (stream(), numbers(5000));
    let (x, mut expected) = (upload(&stream, &host), vec![0; 1000]);
    host.iter().for_each(|&bin| expected[bin as usize] += 1);
    assert_eq!(output(&stream, 1000, |bins| histogram(stream.grid(3), &x, bins)), expected);
}

#[test]
fn other_ways_to_give_each_thread_its_own_elements() {
    #[kernel]
    fn by_division(grid: Grid, out: MatrixMut<usize>) {
        let i = grid.thread().x;
        if i < out.rows() * out.columns() {
            out[(i / out.columns(), i % out.columns())] = i;
        }
    }

    #[kernel]
    fn a_row_each(grid: Grid, out: &mut [usize], rows: usize, width: usize) {
        let row = grid.thread().x;
        if row >= rows {
            return;
        }
        for column in 0..width {
            out[row * width + column] = row * width + column;
        }
    }

    #[kernel]
    fn backwards(grid: Grid, out: &mut [usize]) {
        let i = grid.thread().x;
        if i < out.len() {
            out[out.len() - 1 - i] = out.len() - 1 - i;
        }
    }

    #[kernel(threads = 96)]
    fn two_each(block: Block, out: &mut [usize]) {
        let i = block.index().x * 192 + block.thread().x;
        out.masked()[i] = i;
        out.masked()[i + 96] = i + 96;
    }

    #[kernel]
    fn a_warp_each(grid: Grid, warp: Warp, out: &mut [usize]) {
        let number = grid.thread().x / 32;
        if number < out.len() {
            let total = warp.sum(number) / 32;
            if grid.thread().x % 32 == 0 {
                out[number] = total;
            }
        }
    }

    #[kernel]
    fn with_edges(grid: Grid, out: &mut [usize]) {
        let (i, n) = (grid.thread().x, out.len());
        if i == 0 {
            out[0] = 0;
        } else if i == n - 1 {
            out[n - 1] = n - 1;
        } else if i < n {
            out[i] = i;
        }
    }

    let (stream, expected) = (stream(), Vec::from_iter(0..600));
    let on = |blocks: u32| stream.grid(blocks);
    assert_eq!(
        output(&stream, 600, |out| by_division(on(3), out.as_matrix_mut(20, 30)?)),
        expected
    );
    assert_eq!(output(&stream, 600, |out| a_row_each(on(2), out, 300, 2)), expected);
    assert_eq!(output(&stream, 600, |out| backwards(on(3), out)), expected);
    assert_eq!(output(&stream, 600, |out| two_each(on(4), out)), expected);
    assert_eq!(output(&stream, 600, |out| a_warp_each(on(75), out)), expected);
    assert_eq!(output(&stream, 600, |out| with_edges(on(3), out)), expected);
    assert_checks_nothing_on_the_device(by_division::check());
    assert_checks_nothing_on_the_device(a_row_each::check());
    assert_checks_nothing_on_the_device(backwards::check());
}

#[test]
fn shared_indices_that_depend_on_arguments() {
    #[kernel]
    fn reverse(block: Block, x: &mut [u32]) {
        let (t, n, shared) = (block.thread().x, x.len(), block.shared_slice::<u32>(x.len()));
        if t < n {
            shared[n - 1 - t] = x[t];
        }
        block.sync();
        if t < n {
            x[t] = shared[t];
        }
    }

    #[kernel]
    fn rotate(block: Block, x: &mut [u32], by: usize) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        shared[(t + by) % 256] = x[t];
        block.sync();
        x[t] = shared[t];
    }

    let (stream, mut host) = (stream(), numbers(256));
    let mut x = upload(&stream, &host);
    reverse(&stream, &mut x[..200]).unwrap();
    host[..200].reverse();
    rotate(&stream, &mut x, 77).unwrap();
    host.rotate_right(77);
    assert_eq!(x.to_vec(&stream).unwrap(), host);
}

#[test]
fn a_loop_that_runs_until_the_block_agrees() {
    /// Each label spreads to its neighbours, until none changes.
    #[kernel]
    fn spread(block: Block, labels: &mut [u32]) {
        let (t, has_changed) = (block.thread().x, block.shared::<u32>());
        loop {
            let best = labels[t.saturating_sub(1)].max(labels[(t + 1).min(255)]);
            if t == 0 {
                *has_changed = 0;
            }
            block.sync();
            if best > labels[t] {
                labels[t] = best;
                has_changed.atomic().store(1);
            }
            block.sync();
            let is_done = *has_changed == 0;
            block.sync();
            if is_done {
                break;
            }
        }
    }

    let (stream, host) = (stream(), numbers(256));
    let mut labels = upload(&stream, &host);
    spread(&stream, &mut labels).unwrap();
    assert_eq!(labels.to_vec(&stream).unwrap(), [*host.iter().max().unwrap(); 256]);
    assert_checks_nothing_on_the_device(spread::check());
}

#[test]
fn a_wavefront_over_the_diagonals_of_a_table() {
    /// The length of the longest common subsequence.
    #[kernel(threads = 32)]
    fn common(block: Block, a: &[u32], b: &[u32], length: &mut [u32]) {
        let (i, table) = (block.thread().x + 1, block.shared::<[[u32; 33]; 33]>());
        for diagonal in 2..=64 {
            if diagonal > i && diagonal - i <= 32 {
                let j = diagonal - i;
                let skipping = table[i - 1][j].max(table[i][j - 1]);
                table[i][j] = if a[i - 1] == b[j - 1] { table[i - 1][j - 1] + 1 } else { skipping };
            }
            block.sync();
        }
        if i == 1 {
            length[0] = table[32][32];
        }
    }

    let stream = stream();
    let (a, b) = (Vec::from_iter(0..32), Vec::from_iter((0..32).map(|i| 2 * i)));
    let (a, b) = (upload(&stream, &a), upload(&stream, &b));
    assert_eq!(output(&stream, 1, |length| common(&stream, &a, &b, length)), [16]);
}
