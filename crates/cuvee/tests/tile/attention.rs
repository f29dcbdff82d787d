//! The example `attention`, against the host.

use cuvee::kernel::LaunchOptions;
use half::bf16;

use crate::attention_example::{attend_on_host, attention};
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
    let (shape, of_keys) =
        ([heads, queries, D], |it| cuvee::DeviceSlice::as_matrix(it, keys, D).unwrap());
    let (from, to) = (q_buffer.as_tensor(shape).unwrap(), out.as_tensor_mut(shape).unwrap());
    attention::<D>(options, from, of_keys(&k_buffer), of_keys(&v_buffer), to, is_causal).unwrap();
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
fn wide_heads_get_fewer_stages() {
    let stream = stream();
    check::<128>(paths(&stream)[0], [5, 129, 400], true);
    check::<128>(paths(&stream)[1], [1, 60, 200], false);
}
