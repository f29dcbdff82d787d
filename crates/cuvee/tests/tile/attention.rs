//! The example `attention`, against the host.

use cuvee::kernel::LaunchOptions;
use half::bf16;

use crate::attention_example::{attend, attend_on_host};
use crate::fixtures::{stream, upload};
use crate::matmul::random_values;
use crate::paths;

/// The keys have one head, which serves all those of the queries.
fn check<const D: usize>(
    options: LaunchOptions<'_>,
    [heads, queries, keys]: [usize; 3],
    is_causal: bool,
) {
    let (stream, mut random) = (options.stream(), fastrand::Rng::with_seed(keys as u64));
    let [q, k, v] =
        [heads * queries, keys, keys].map(|rows| random_values::<bf16>(&mut random, rows * D));
    let q: Vec<_> = q.into_iter().map(|it| it * bf16::from_f32(8.0)).collect();
    let [q_buffer, k_buffer, v_buffer, mut out] = [&q, &k, &v, &q].map(|it| upload(stream, it));
    let q_view = q_buffer.as_tensor([1, heads, queries, D]).unwrap();
    let [k_view, v_view] = [&k_buffer, &v_buffer].map(|it| it.as_tensor([1, 1, keys, D]).unwrap());
    let mut scratch = upload(stream, &[f32::NAN; 5000]);
    attend::<D>(options, q_view, k_view, v_view, &mut out, &mut scratch, is_causal).unwrap();
    let out = out.to_vec(stream).unwrap();
    for (row, (query, found)) in q.chunks(D).zip(out.chunks(D)).enumerate().rev().step_by(7) {
        let seen = D * if is_causal { keys - queries + row % queries + 1 } else { keys };
        for (found, expected) in found.iter().zip(attend_on_host(query, &k[..seen], &v[..seen])) {
            assert!(
                (found.to_f64() - expected).abs() < 0.01,
                "row {row} has {found} for {expected}"
            );
        }
    }
}

#[test]
fn attention_agrees_with_the_host() {
    for options in paths(&stream()) {
        check::<64>(options, [3, 140, 290], true);
        check::<64>(options, [1, 1, 130], false);
    }
}

#[test]
fn the_keys_of_few_queries_are_split_between_blocks() {
    for options in paths(&stream()) {
        check::<64>(options, [2, 1, 900], false);
        check::<64>(options, [1, 100, 520], true);
    }
}

#[test]
fn wide_heads_get_fewer_stages() {
    let stream = stream();
    check::<128>(paths(&stream)[0], [5, 129, 400], true);
    check::<128>(paths(&stream)[1], [1, 60, 200], false);
    check::<128>(paths(&stream)[0], [2, 3, 1100], true);
}
