//! Products with one row or column, and the prefetches that help a chain of them.

use cuvee::kernel::Subscript;
use cuvee::matmul::{matmul, matmul_with};
use half::{bf16, f16};

use crate::fixtures::{numbers, output, stream, upload};
use crate::matmul::check;
use crate::paths;

#[test]
fn products_with_a_vector_are_within_their_bound() {
    let stream = stream();
    let checks = [check::<bf16, bf16>, check::<f16, f32>, check::<f32, f32>, check::<f64, f64>];
    for seed in 0..24 {
        let (side, k) = ([37, 130][seed / 2 % 2], [9, 771, 3200][seed % 3]);
        let shape = if seed % 2 == 0 { [1, 1, side, k] } else { [1, side, 1, k] };
        checks[seed / 6](paths(&stream)[seed / 4 % 3], seed as u64, shape, seed % 5 != 0);
    }
}

#[test]
fn a_vectors_epilogue_gets_its_place_and_the_old_value() {
    let (stream, [n, k]) = (stream(), [70, 1000]);
    let counts: Vec<_> = (0..n).map(|i| i as f32).collect();
    let (ones, table) = (upload(&stream, &vec![1.0f32; n * k]), upload(&stream, &counts));
    for [rows, columns] in [[1, n], [n, 1]] {
        let [a, b] = [rows, columns].map(|it| ones[..it * k].as_matrix(it, k).unwrap());
        let mut c = upload(&stream, &counts);
        let view = c.as_matrix_mut(rows, columns).unwrap();
        matmul_with(&stream, a, b.transposed(), view, &table, |c, table| {
            c.sum + c.old + 2.0 * table.at(c.row).get() + 4.0 * table.at(c.column).get()
        })
        .unwrap();
        let step = if rows == 1 { 5.0 } else { 3.0 };
        assert!(
            c.to_vec(&stream).unwrap().into_iter().eq(counts.iter().map(|i| 1000.0 + step * i))
        );
    }
}

#[test]
fn a_prefetch_of_any_memory_changes_no_result() {
    let (stream, [n, k]) = (stream(), [40, 64]);
    let values: Vec<_> = numbers(n * k).into_iter().map(|it| (it % 7) as i8).collect();
    let (x, far) = (upload(&stream, &values), upload(&stream, &vec![0_u8; 100_001]));
    let dot =
        |i: usize| (0..k).map(|j| i32::from(values[i / n * k + j] * values[i % n * k + j])).sum();
    for (options, range) in paths(&stream).into_iter().flat_map(|it| [(it, 3..100_001), (it, 5..5)])
    {
        for m in [1, n] {
            let found: Vec<i32> = output(&stream, m * n, |out| {
                let (a, b) = (x[..m * k].as_matrix(m, k)?, x.as_matrix(n, k)?.transposed());
                matmul(options.prefetch(&far[range.clone()]), a, b, out.as_matrix_mut(m, n)?)
            });
            assert!(found.into_iter().eq((0..m * n).map(dot)));
        }
    }
}
