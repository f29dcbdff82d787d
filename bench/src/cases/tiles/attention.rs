//! The example `attention` against cuDNN and PyTorch's FlashAttention-2.

use anyhow::{bail, ensure};
use half::bf16;
use serde_json::json;

use super::replay::{Contest, element, input};
use crate::examples::attention::{attend, attend_on_host};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::size::sides;

pub fn forward(gpu: &Gpu, size: &str) -> Timings {
    let (stream, is_causal) = (&*gpu.cuvee, size.ends_with('c'));
    let shape @ [batch, heads, queries, keys, width] = sides(size.trim_end_matches('c'))?;
    ensure!(!is_causal || queries == keys, "the peers' causal queries are as many as their keys");
    let attend = match width {
        64 => attend::<64>,
        128 => attend::<128>,
        _ => bail!("the width must be 64 or 128"),
    };
    let (of_queries, of_keys) = ([batch, heads, queries, width], [batch, heads, keys, width]);
    let [output_len, keys_len] = [of_queries, of_keys].map(|shape| shape.iter().product());
    let (q, k, v) =
        (input(stream, 0, output_len)?, input(stream, 1, keys_len)?, input(stream, 2, keys_len)?);
    let (q, k, v) = (q.as_tensor(of_queries)?, k.as_tensor(of_keys)?, v.as_tensor(of_keys)?);

    let rows = |input, first: usize, count: usize| -> Vec<_> {
        let all = first * width..(first + count) * width;
        all.map(|index| bf16::from_f64(element::<bf16>(input, index))).collect()
    };
    let expected = |index: usize| {
        let (row, first_key) = (index / width, index / width / queries * keys);
        let seen = if is_causal { row % queries + 1 } else { keys };
        let [k, v] = [1, 2].map(|input| rows(input, first_key, seen));
        let exact = attend_on_host(&rows(0, row, 1), &k, &v)[index % width];
        (exact, 0.01 * exact.abs() + 0.03 / (seen as f64).sqrt())
    };
    let contest = Contest {
        job: ("attention", json!({ "shape": shape, "is_causal": is_causal })),
        peers: &["cudnn", "flash2"],
        operations: 4 * output_len * keys,
        output_len,
        expected: &expected,
    };
    let mut scratch = cuvee::DeviceBuffer::zeroed(stream, 0)?;
    contest.run::<bf16>(gpu, |stream, out| {
        attend(cuvee::kernel::LaunchOptions::new(stream), q, k, v, out, &mut scratch, is_causal)
    })
}
