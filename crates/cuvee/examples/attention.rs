//! Flash attention's forward pass on tiles, causal or not, over a cache of keys and values.
//!
//! `cargo run --release --features half --example attention [QUERIES] [KEYS]`

#![forbid(unsafe_code)]

use std::f32::consts::LOG2_E;

use cuvee::kernel::prelude::*;
use cuvee::kernel::tile::{RegisterTile, RowValues, Tiled, TiledMut};
use cuvee::kernel::{LaunchOptions, Strided};
use cuvee::{Device, DeviceBuffer, DeviceSlice};
use half::bf16;

/// A block takes some queries through all their keys, so many keys at a time.
const KEYS: usize = 128;

/// Writes `softmax(q kᵀ / √D) v` to `out`, in the shape of `q`. The axes of the others are batch,
/// head, position and `D` features.
///
/// The queries are those of the last positions that `k` and `v` have. If `is_causal`, each sees only
/// the keys up to its own. `k` and `v` may have fewer heads, each of which then serves a group.
/// `scratch` grows as it has to. Keeping it between calls saves clearing it for each.
pub fn attend<const D: usize>(
    queue: LaunchOptions<'_>,
    q: Strided<&DeviceSlice<bf16>, 4>,
    k: Strided<&DeviceSlice<bf16>, 4>,
    v: Strided<&DeviceSlice<bf16>, 4>,
    out: &mut DeviceSlice<bf16>,
    scratch: &mut DeviceBuffer<f32>,
    is_causal: bool,
) -> cuvee::Result<()> {
    // A block has less to do after its last load if it takes fewer queries.
    let attend = if q.shape()[2] <= 64 { attend_by::<D, 64> } else { attend_by::<D, 128> };
    attend(queue.overlap_previous(), [q, k, v], out, scratch, is_causal)
}

/// The same with so many queries for each block.
fn attend_by<const D: usize, const QUERIES: usize>(
    queue: LaunchOptions<'_>,
    [q, k, v]: [Strided<&DeviceSlice<bf16>, 4>; 3],
    out: &mut DeviceSlice<bf16>,
    scratch: &mut DeviceBuffer<f32>,
    is_causal: bool,
) -> cuvee::Result<()> {
    // Where a few queries would leave the GPU idle, their keys are split between several blocks.
    let ([batches, heads, queries, _], stream) = (q.shape(), queue.stream());
    let (tiles, rows) = (batches * heads * queries.div_ceil(QUERIES), batches * heads * queries);
    let parts = stream.multiprocessor_count()? as usize / tiles.max(1);
    let parts = parts.min(k.shape()[2] / (2 * KEYS)).max(1);
    if parts == 1 {
        let (out, no_logs) = (out.as_tensor_mut(q.shape())?, &mut scratch[..0]);
        return attention::<bf16, D, QUERIES>(queue, q, k, v, out, no_logs, is_causal);
    }
    if scratch.len() < parts * rows * (D + 1) {
        *scratch = DeviceBuffer::zeroed(stream, parts * rows * (D + 1))?;
    }
    let (means, logs) = scratch[..parts * rows * (D + 1)].split_at_mut(parts * rows * D);
    let each_part = means.as_tensor_mut([parts * batches, heads, queries, D])?;
    attention::<f32, D, QUERIES>(queue, q, k, v, each_part, &mut *logs, is_causal)?;
    let (means, logs) = (means.as_tensor([parts, rows, D])?, logs.as_matrix(parts, rows)?);
    merge(queue, means, logs, out.as_matrix_mut(rows, D)?)
}

/// `out` has the batches of `q` once for each part of the keys. `logs` gets the binary logarithm of
/// the total weight in each of its rows, unless it is empty.
#[kernel(threads = 2 * QUERIES as u32)]
pub fn attention<U: Number, const D: usize, const QUERIES: usize>(
    block: Block,
    q: Tiled<bf16>,
    k: Tiled<bf16>,
    v: Tiled<bf16>,
    out: TiledMut<U, QUERIES, D>,
    logs: &mut [f32],
    is_causal: bool,
) {
    // The scores are kept unscaled, so that scaling them for `exp2` is part of one `mul_add`.
    let (scale, [batches, heads]) = (LOG2_E / (D as f32).sqrt(), q.batches());
    let (group, parts) = (heads / k.batches()[1], out.batches()[0] / batches);
    let divide = |a: usize, b: usize| (a as u32 / b as u32) as usize;
    for tile in out.tiles(block) {
        let [outer, head] = tile.batch();
        let (part, shared_head) = (divide(outer, batches), divide(head, group));
        let batch = outer - part * batches;
        let (k, v) = (k.batch(batch, shared_head), v.batch(batch, shared_head));
        let queries = q.batch(batch, head).tile::<QUERIES, D>(tile.row(), 0);
        // Few queries leave a block one tile, and the memory for the next is better spent on keys.
        let stages =
            if const { QUERIES > 64 } { block.pipeline::<2>() } else { block.pipeline::<1>() };
        let queries = stages.load(queries);
        // How many keys the tile's first query sees, and how many more each later one does.
        let cached = k.rows().saturating_sub(q.rows());
        let (seen, growth) =
            if is_causal { (cached + tile.row() * QUERIES + 1, 1) } else { (k.rows(), 0) };
        let steps = (seen + growth * (QUERIES - 1)).min(k.rows()).div_ceil(KEYS);
        let in_part = divide(steps + parts - 1, parts);
        let (first, end) = ((part * in_part).min(steps), ((part + 1) * in_part).min(steps));

        let mut sum = RegisterTile::<f32, QUERIES, D>::zero(block);
        let mut weights = RegisterTile::<bf16, QUERIES, KEYS>::zero(block);
        let mut top = RowValues::<f32, QUERIES>::splat(block, f32::MIN);
        let mut total = RowValues::<f32, QUERIES>::splat(block, 0.0);
        // A step's values are added during the next step, while the threads weigh that one's keys.
        let (last, before) = (end.max(1) - 1, |step: usize| step.max(first + 1) - 1);
        let next = |step: usize| {
            (k.tile::<KEYS, D>(step.min(last), 0), v.tile::<KEYS, D>(before(step), 0))
        };
        for (step, (keys, values)) in block.pipeline::<4>().stream(first..end + 1, next) {
            if step == end {
                sum.add_product(&weights, values);
                break;
            }
            let mut scores = RegisterTile::<f32, QUERIES, KEYS>::zero(block);
            scores.add_product(queries, keys.transposed());
            let (visible, growth) = (seen as i32 - (step * KEYS) as i32, growth as i32);
            let (new_weights, decay) = sum.add_product_during(&weights, values, || {
                weigh(scores, [visible, growth], scale, &mut top, &mut total)
            });
            sum = sum.zip_rows(&decay, |sum, decay| sum * decay);
            weights = new_weights.cast();
        }
        let share = total.map(|total| total.max(f32::MIN_POSITIVE).fast_recip());
        tile.store(&sum.zip_rows(&share, |sum, share| sum * share).cast());
        if logs.is_empty() {
            continue;
        }
        top.zip(&total, |top, total| top * scale + total.fast_log2()).for_each(|log, row| {
            let query = tile.row() * QUERIES + row;
            if query < q.rows() {
                logs.masked().atomic()[(outer * heads + head) * q.rows() + query].store(log);
            }
        });
    }
}

/// Gives the weights of some scores, and by how much the earlier ones shrink now that `top`, the greatest
/// score, has grown. The first query sees `visible` of these keys, and each later one `growth` more.
#[device]
fn weigh<const QUERIES: usize>(
    mut scores: RegisterTile<f32, QUERIES, KEYS>,
    [visible, growth]: [i32; 2],
    scale: f32,
    top: &mut RowValues<f32, QUERIES>,
    total: &mut RowValues<f32, QUERIES>,
) -> (RegisterTile<f32, QUERIES, KEYS>, RowValues<f32, QUERIES>) {
    if visible < KEYS as i32 {
        scores = scores.map_indexed(|score, query, key| {
            ((key as i32) < visible + growth * query as i32).select(score, f32::NEG_INFINITY)
        });
    }
    let new_top = top.zip(&scores.reduce_rows(Val::max), Val::max);
    let decay = top.zip(&new_top, |old, new| ((old - new) * scale).fast_exp2());
    let shift = new_top.map(|top| -top * scale);
    let weights = scores.zip_rows(&shift, |it, shift| it.mul_add(scale, shift).fast_exp2());
    let earlier = total.zip(&decay, |total, decay| total * decay);
    (*top, *total) = (new_top, earlier.zip(&weights.reduce_rows(|a, b| a + b), |a, b| a + b));
    (weights, decay)
}

/// Weighs the means that the parts of the keys have given.
#[kernel]
fn merge(grid: Grid, means: Tensor<f32, 3>, logs: Matrix<f32>, out: MatrixMut<bf16>) {
    for ((row, feature), cell) in out.cells(grid) {
        let (top, mut sum, mut total) =
            (logs.column(row).iter().fold(f32::MIN, f32::max), 0.0, 0.0);
        for part in 0..logs.rows() {
            let weight = (logs[(part, row)] - top).fast_exp2();
            (sum, total) = (sum + weight * means[(part, row, feature)], total + weight);
        }
        *cell = (sum / total).cast();
    }
}

/// The same for one query, in `f64`. `keys` and `values` are those that it sees.
pub fn attend_on_host(query: &[bf16], keys: &[bf16], values: &[bf16]) -> Vec<f64> {
    let width = query.len();
    let dot =
        |key: &[bf16]| query.iter().zip(key).map(|(q, k)| q.to_f64() * k.to_f64()).sum::<f64>();
    let weights: Vec<_> =
        keys.chunks(width).map(|key| (dot(key) / (width as f64).sqrt()).exp()).collect();
    let total: f64 = weights.iter().sum();
    let feature = |i: usize| {
        let terms = weights.iter().zip(values.chunks(width));
        terms.map(|(weight, value)| weight * value[i].to_f64()).sum::<f64>() / total
    };
    (0..width).map(feature).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const HEADS: usize = 2;
    const WIDTH: usize = 64;
    let size = |number, default| std::env::args().nth(number).map_or(Ok(default), |it| it.parse());
    let (queries, keys): (usize, usize) = (size(1, 150)?, size(2, 300)?);
    if queries > keys {
        return Err("every query has a key, so there cannot be more queries than keys".into());
    }
    // The cache has room for later positions too, and the kernel gets a view of those that are filled.
    let capacity = keys + 100;
    let mut random = fastrand::Rng::with_seed(1);
    let [q, k, v] = [queries, capacity, capacity].map(|positions| -> Vec<_> {
        (0..HEADS * positions * WIDTH).map(|_| bf16::from_f32(4.0 * random.f32() - 2.0)).collect()
    });

    let stream = Device::new(0)?.new_stream()?;
    let upload = |values| DeviceBuffer::from_slice(&stream, values);
    let (q_buffer, k_cache, v_cache) = (upload(&q)?, upload(&k)?, upload(&v)?);
    let mut out = DeviceBuffer::zeroed(&stream, q.len())?;
    attend::<WIDTH>(
        LaunchOptions::new(&stream),
        q_buffer.as_tensor([1, HEADS, queries, WIDTH])?,
        k_cache.as_tensor([1, HEADS, capacity, WIDTH])?.slice(2, ..keys)?,
        v_cache.as_tensor([1, HEADS, capacity, WIDTH])?.slice(2, ..keys)?,
        &mut out,
        &mut DeviceBuffer::zeroed(&stream, 0)?,
        true,
    )?;

    let mut error = 0.0_f64;
    for (row, (query, found)) in q.chunks(WIDTH).zip(out.to_vec(&stream)?.chunks(WIDTH)).enumerate()
    {
        let (first, seen) = (row / queries * capacity, keys - queries + row % queries + 1);
        let seen = first * WIDTH..(first + seen) * WIDTH;
        for (found, expected) in found.iter().zip(attend_on_host(query, &k[seen.clone()], &v[seen]))
        {
            let difference = (found.to_f64() - expected).abs();
            assert!(difference < 0.02, "row {row} has {found} for {expected}");
            error = error.max(difference);
        }
    }
    println!("{queries} queries saw {keys} keys, and the greatest error is {error:.4}");
    Ok(())
}
