//! The methods of slices and iterators mean what Rust's mean.

use cuvee::DeviceBuffer;
use cuvee::kernel::prelude::*;

use super::stream;

/// For each body, a test that it gives the same as plain Rust, for each suffix of a list.
macro_rules! agree_on_slices {
    ($(fn $name:ident($x:ident) -> $result:ty { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            fn on_host($x: &[u32]) -> $result { $($body)* }
            #[device]
            fn on_device($x: &[u32]) -> $result { $($body)* }
            #[kernel(threads = 32)]
            fn each_suffix(grid: Grid, all: &[u32], out: &mut [$result]) {
                for (i, out) in out.cells(grid) {
                    *out = on_device(all[i..]);
                }
            }
            let (stream, host) = (stream(), [7, 3, 0, 9, 3, 12, 1, 8, 5, 5, 2]);
            let all = DeviceBuffer::from_slice(&stream, &host).unwrap();
            let mut out = DeviceBuffer::zeroed(&stream, host.len() + 1).unwrap();
            each_suffix(&stream, &all, &mut out).unwrap();
            let expected: Vec<_> = (0..=host.len()).map(|i| on_host(&host[i..])).collect();
            assert_eq!(out.to_vec(&stream).unwrap(), expected);
        }
    )*};
}

agree_on_slices! {
    fn a_list_is_looped_over_with_or_without_references(x) -> [u32; 3] {
        let mut hashes = [1u32; 3];
        for v in x {
            hashes[0] = hashes[0].wrapping_mul(31) + *v;
        }
        for (i, &v) in x.iter().enumerate() {
            hashes[1] += i as u32 * v;
        }
        for (&a, b) in x.iter().rev().zip(x) {
            hashes[2] = hashes[2].wrapping_mul(7) + a * 2 + b;
        }
        hashes
    }

    fn a_list_is_cut_from_either_end(x) -> [u32; 4] {
        [
            x.iter().skip(2).take(3).fold(1, |hash, v| hash * 16 + v),
            x.iter().rev().skip(2).take(3).fold(1, |hash, v| hash * 16 + v),
            x.iter().take(5).rev().skip(1).copied().fold(1, |hash, v| hash * 16 + v),
            x.iter().zip(x.iter().skip(1)).map(|(a, b)| a * b).sum::<u32>(),
        ]
    }

    fn searches_stop_at_the_first_match(x) -> [usize; 5] {
        [
            x.iter().any(|&v| v == 3) as usize,
            x.iter().all(|&v| v > 0) as usize,
            x.iter().position(|&v| v == 3).unwrap_or(99),
            (0..x.len()).find(|&i| x[i] > 8).map(|i| i + 1).unwrap_or(0),
            x.iter().filter(|&&v| v % 2 == 1).count(),
        ]
    }

    fn what_may_be_missing_has_a_default(x) -> [u32; 6] {
        [
            x.get(3).map(|v| v + 1).unwrap_or(0),
            x.iter().copied().min().unwrap_or(77),
            x.iter().map(|v| v % 5).max().unwrap_or(77),
            (x.len() as u32).checked_sub(4).unwrap_or(50),
            (x.len() as u32).checked_add(u32::MAX - 5).is_none() as u32,
            (x.len() > 2).then(|| std::cmp::min(x[2], std::cmp::max(x[1], 4))).unwrap_or(0),
        ]
    }
}

#[test]
fn a_thread_changes_its_own_row_through_its_cells() {
    #[kernel(threads = 32)]
    fn accumulate(grid: Grid, m: MatrixMut<u32>) {
        for r in grid.share(0..m.rows()) {
            let mut sum = 0;
            for cell in m.row(r).iter_mut() {
                sum += *cell;
                *cell = sum;
            }
        }
    }
    let stream = stream();
    let mut m = DeviceBuffer::from_slice(&stream, &[1, 2, 3, 4, 5, 6]).unwrap();
    accumulate(&stream, m.as_matrix_mut(2, 3).unwrap()).unwrap();
    assert_eq!(m.to_vec(&stream).unwrap(), [1, 3, 6, 4, 9, 15]);
}

#[test]
fn unwrapping_nothing_is_an_error_that_names_its_line() {
    #[kernel(threads = 1)]
    fn first_zero(x: &[u32], out: &mut [usize]) {
        out[0] = x.iter().position(|v| v == 0).unwrap();
    }
    let (stream, line) = (stream(), line!() - 2);
    let x = DeviceBuffer::from_slice(&stream, &[1, 2]).unwrap();
    let mut out = DeviceBuffer::zeroed(&stream, 1).unwrap();
    first_zero(&stream, &x, &mut out).unwrap();
    let said = out.to_vec(&stream).unwrap_err().to_string();
    assert!(said.contains("`None`") && said.contains(&format!("slices.rs:{line}:")), "{said}");
}
