//! All of GPT-2 that is not a plain matrix product.
//!
//! They read the position from the device, so that one graph serves every step.

use cuvee::kernel::prelude::*;

/// The features of one head, in every size of GPT-2.
pub const HEAD: usize = 64;
/// The features that each thread of `normalise` holds, which limits a model's width.
const FEATURES: usize = 8;
pub const MOST_WIDTH: usize = 256 * FEATURES;

/// Gives each token the sum of its word's row and its position's.
#[kernel]
pub fn embed(
    grid: Grid,
    tokens: &[u32],
    start: &[u32],
    words: Matrix<f32>,
    positions: Matrix<f32>,
    out: MatrixMut<f32>,
) {
    let (words, positions) = (words.masked(), positions.masked());
    for ((t, i), cell) in out.cells(grid) {
        *cell = words[(tokens[t] as usize, i)] + positions[(start[0] as usize + t, i)];
    }
}

/// Layer normalisation. The rows of `scales` are the gains and the biases.
#[kernel(threads = 256)]
pub fn normalise(block: Block, x: Matrix<f32>, scales: Matrix<f32>, out: MatrixMut<f32>) {
    for (t, row) in out.each_row(block) {
        normalise_row(block, x.masked().row(t), scales.masked(), row.masked());
    }
}

#[device]
fn normalise_row(block: Block, x: Slice<f32>, scales: Matrix<f32>, out: SliceMut<f32>) {
    let (mut own, mut total, mut squares) = ([[0.0f32; 3]; FEATURES], 0.0, 0.0);
    #[unroll]
    for n in 0..FEATURES {
        let i = (n * 256 + block.rank()).min(out.len() - 1);
        own[n] = [x[i], scales[(0, i)], scales[(1, i)]];
    }
    #[unroll]
    for n in 0..FEATURES {
        let value = (n * 256 + block.rank() < out.len()).select(own[n][0], 0.0);
        (total, squares) = (total + value, squares + value * value);
    }
    // One reduction serves, since a row's mean is small beside its spread.
    let (total, squares) = block.reduce((total, squares), |a, b| (a.0 + b.0, a.1 + b.1));
    let mean = total / out.len() as f32;
    let factor = ((squares / out.len() as f32 - mean * mean).max(0.0) + 1e-5).fast_rsqrt();
    #[unroll]
    for n in 0..FEATURES {
        let [value, gain, bias] = own[n];
        out[n * 256 + block.rank()] = (value - mean) * factor * gain + bias;
    }
}

/// A lane has so many loads of four weights in flight.
const LOADS: usize = 6;

/// Normalises one token and applies a linear layer to it, which saves the launch between those. Each block
/// normalises for itself, and each of its warps then takes an output.
#[kernel(threads = 256, resident_blocks = 3)]
pub fn normalise_and_apply<const ENDS_IN_GELU: bool>(
    block: Block,
    x: &[f32],
    scales: Matrix<f32>,
    weights: Matrix<[f32; 4]>,
    biases: &[f32],
    out: &mut [f32],
) {
    let (warp, normal) = (block.warp(), block.shared_slice::<f32>(x.len()));
    normalise_row(block, x.masked(), scales.masked(), normal.masked());
    block.sync();
    for output in warp.claim(0..out.len()) {
        let (bias, mut sum) = (biases.masked()[output], 0.0);
        #[unroll(1)]
        for first in (warp.lane()..weights.columns()).step_by(32 * LOADS) {
            // The weights are fetched first, so that all their loads are in flight together.
            let mut loaded = [[0.0f32; 4]; LOADS];
            #[unroll]
            for n in 0..LOADS {
                loaded[n] = weights.masked()[(output, first + 32 * n)];
            }
            #[unroll]
            for n in 0..LOADS {
                let inputs = normal.masked().load::<4>(4 * (first + 32 * n));
                for i in 0..4 {
                    sum = loaded[n][i].mul_add(inputs[i], sum);
                }
            }
        }
        let sum = warp.sum(sum) + bias;
        if warp.lane() == 0 {
            out[output] = if ENDS_IN_GELU { gelu(sum) } else { sum };
        }
    }
}

#[device]
pub fn gelu(x: f32) -> f32 {
    let root_of_two_over_pi = (2.0 / std::f32::consts::PI).sqrt();
    0.5 * x * (1.0 + (root_of_two_over_pi * (x + 0.044715 * x * x * x)).tanh())
}

const WARPS: usize = 32;
/// A warp has so many keys in flight.
const KEYS: usize = 4;

/// Causal attention, for new tokens from position `start` on. Its grid is heads by tokens.
///
/// The axes of `new` are token, kind (query, key or value), head and feature. Those of `cache` are
/// head, position, kind (key or value) and feature. A block first adds all the keys that it needs to
/// the cache, so blocks may write one place, always with one value. That takes an atomic view.
#[kernel(threads = 32 * WARPS as u32)]
pub fn attend(
    block: Block,
    new: Tensor<f32, 4>,
    start: &[u32],
    cache: TensorMut<f32, 4>,
    out: TensorMut<f32, 3>,
) {
    let (warp, head, token) = (block.warp(), block.index().x, block.index().y);
    let (cache, start, lane) = (cache.atomic(), start[0] as usize, warp.lane());
    let query = [new[(token, 0, head, lane)], new[(token, 0, head, lane + 32)]];
    for i in block.share(0..(token + 1) * 2 * HEAD) {
        let (t, kind, feature) = (i / (2 * HEAD), i / HEAD % 2, i % HEAD);
        cache[(head, start + t, kind, feature)].store(new[(t, 1 + kind, head, feature)]);
    }
    block.sync();

    // Each warp takes some of the keys, with weights that are relative to its own greatest score.
    let (last, mut top, mut total, mut sum) = (start + token, f32::MIN, 0.0, [0.0f32; 2]);
    for first in (warp.index() * KEYS..last + 1).step_by(WARPS * KEYS) {
        let (mut scores, mut values, old_top) = ([0.0f32; KEYS], [[0.0f32; 2]; KEYS], top);
        #[unroll]
        for n in 0..KEYS {
            let load = |kind: usize, i: usize| cache[(head, (first + n).min(last), kind, i)].load();
            values[n] = [load(1, lane), load(1, lane + 32)];
            scores[n] = query[0] * load(0, lane) + query[1] * load(0, lane + 32);
        }
        #[unroll]
        for n in 0..KEYS {
            let score = warp.sum(scores[n]) / (HEAD as f32).sqrt();
            scores[n] = (first + n <= last).select(score, f32::NEG_INFINITY);
            top = top.max(scores[n]);
        }
        let decay = (old_top - top).fast_exp();
        (total, sum) = (total * decay, [sum[0] * decay, sum[1] * decay]);
        #[unroll]
        for n in 0..KEYS {
            let weight = (scores[n] - top).fast_exp();
            total += weight;
            sum = [sum[0] + weight * values[n][0], sum[1] + weight * values[n][1]];
        }
    }

    // Then the warps' sums are weighed, and each lane of a warp fetches one warp's.
    let (sums, weights) =
        (block.shared::<[[f32; HEAD + 1]; WARPS]>(), block.shared::<[[f32; 2]; WARPS]>());
    sums[warp.index()][lane] = sum[0];
    sums[warp.index()][lane + 32] = sum[1];
    if lane == 0 {
        weights[warp.index()] = [top, total];
    }
    block.sync();
    let [top, total] = weights[lane];
    let weight = (top - warp.max(top)).fast_exp();
    let weight = weight / warp.sum(weight * total);
    for feature in [warp.index(), warp.index() + WARPS] {
        let mean = warp.sum(weight * sums[lane][feature]);
        if lane == 0 {
            out.atomic()[(token, head, feature)].store(mean);
        }
    }
}

/// Chooses the next token, writes it to `token` and `mailbox`, and moves the position past `consumed`.
///
/// If it `DRAWS`, `logits` are those of some `candidates`, and the draw depends only on the seed and the
/// position. Otherwise they are all of them, and it takes the first of the greatest.
#[kernel(threads = 1024)]
pub fn choose<const DRAWS: bool>(
    block: Block,
    logits: &[f32],
    candidates: &[usize],
    temperature: f32,
    seed: u64,
    consumed: u32,
    position: &mut [u32],
    token: &mut [u32],
    mailbox: &mut [u32],
) {
    let (end, mut best) = (position[0] + consumed, (f32::NEG_INFINITY, 0_u32));
    #[unroll(16)]
    for i in block.share(0..logits.len()) {
        let mut next = (logits[i], i as u32);
        if DRAWS {
            // With Gumbel's noise, each logit is the greatest as often as its softmax says.
            let uniform = Philox::new(seed, (end as usize) << 32 | i).uniform::<f32>();
            let noise = -(-uniform.max(f32::MIN_POSITIVE).ln()).ln();
            next = (next.0 / temperature + noise, candidates[i] as u32);
        }
        best = (next.0 > best.0).select(next, best);
    }
    let best = block.reduce(best, |a, b| if b.0 > a.0 || b.0 == a.0 && b.1 < a.1 { b } else { a });
    block.sync();
    if block.rank() == 0 {
        (position[0], token[0], mailbox[0]) = (end, best.1, best.1);
    }
}
