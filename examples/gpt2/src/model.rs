//! GPT-2's weights on the device, and its forward pass.

use anyhow::{Result, ensure};
use cuvee::kernel::{LaunchOptions, Queue, Strided, Subscript, Val};
use cuvee::matmul::{Element, matmul, matmul_with};
use cuvee::{DeviceBuffer, DeviceSlice, Stream};

use super::kernels::{HEAD, MOST_WIDTH, attend, embed, gelu, normalise, normalise_and_apply};

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub layers: usize,
    pub width: usize,
    pub vocabulary: usize,
    /// The most tokens that it can see.
    pub context: usize,
}

impl Config {
    pub const DISTILGPT2: Self = Self { layers: 6, width: 768, vocabulary: 50257, context: 1024 };
}

/// Gives the tensor of this name and shape, as the checkpoints have it.
pub type Source<'a> = dyn FnMut(&str, &[usize]) -> Result<Vec<f32>> + 'a;

/// Seeded weights, for when only the shapes matter.
pub fn random_tensor(name: &str, shape: &[usize]) -> Vec<f32> {
    let seed = name.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte));
    let mut random = fastrand::Rng::with_seed(seed);
    let mean = f32::from(name.contains("ln_") && name.ends_with("weight"));
    (0..shape.iter().product()).map(|_| mean + 0.2 * (random.f32() - 0.5)).collect()
}

/// A row of weights for each output, and then the biases.
struct Linear {
    values: DeviceBuffer<f32>,
    inputs: usize,
    outputs: usize,
}

impl Linear {
    fn load(
        stream: &Stream,
        source: &mut Source,
        name: &str,
        [inputs, outputs]: [usize; 2],
    ) -> Result<Self> {
        let weights = source(&format!("{name}.weight"), &[inputs, outputs])?;
        let weights = DeviceBuffer::from_slice(stream, &weights)?;
        let mut values = DeviceBuffer::zeroed(stream, (inputs + 1) * outputs)?;
        // A checkpoint has a row for each input. With one token, the transpose is quicker to read.
        let (rows, biases) = values.split_at_mut(inputs * outputs);
        let rows = rows.as_matrix_mut(outputs, inputs)?;
        weights.as_matrix(inputs, outputs)?.transpose_to(stream, rows)?;
        biases.copy_from_slice(stream, &source(&format!("{name}.bias"), &[outputs])?)?;
        Ok(Self { values, inputs, outputs })
    }

    /// Writes what `finish` makes of each output, its bias added, and the old value of `y`.
    fn apply(
        &self,
        queue: impl Queue,
        x: &DeviceSlice<f32>,
        y: &mut DeviceSlice<f32>,
        finish: impl Fn(Val<f32>, Val<f32>) -> Val<f32> + Copy + Send + Sync + 'static,
    ) -> cuvee::Result<()> {
        let (&Self { inputs, outputs, .. }, tokens) = (self, x.len() / self.inputs);
        let (weights, biases) = self.values.split_at(inputs * outputs);
        let (x, y) = (x.as_matrix(tokens, inputs)?, y.as_matrix_mut(tokens, outputs)?);
        let weights = weights.as_matrix(outputs, inputs)?.transposed();
        matmul_with(queue, x, weights, y, biases, move |y: Element<f32, f32>, biases| {
            finish(y.sum + biases.at(y.column).get(), y.old)
        })
    }

    /// Applies the layer to `x` normalised, for which `normal` has room.
    fn apply_normalised<const ENDS_IN_GELU: bool>(
        &self,
        queue: LaunchOptions<'_>,
        (x, scales): (&DeviceSlice<f32>, &DeviceSlice<f32>),
        normal: &mut DeviceSlice<f32>,
        y: &mut DeviceSlice<f32>,
    ) -> cuvee::Result<()> {
        let &Self { inputs, outputs, .. } = self;
        if x.len() > inputs {
            normalise_rows(queue, x, scales, normal)?;
            return self.apply(
                queue,
                normal,
                y,
                |new, _| if ENDS_IN_GELU { gelu(new) } else { new },
            );
        }
        let (weights, biases) = self.values.split_at(inputs * outputs);
        let (scales, weights) =
            (scales.as_matrix(2, inputs)?, weights.cast()?.as_matrix(outputs, inputs / 4)?);
        normalise_and_apply::<ENDS_IN_GELU>(queue, x, scales, weights, biases, y)
    }
}

fn normalise_rows(
    queue: impl Queue,
    x: &DeviceSlice<f32>,
    scales: &DeviceSlice<f32>,
    y: &mut DeviceSlice<f32>,
) -> cuvee::Result<()> {
    let width = scales.len() / 2;
    let (x, y) = (x.as_matrix(x.len() / width, width)?, y.as_matrix_mut(x.len() / width, width)?);
    normalise(queue, x, scales.as_matrix(2, width)?, y)
}

struct Layer {
    /// The gains and then the biases of the normalisation before each half.
    scales: [DeviceBuffer<f32>; 2],
    to_heads: Linear,
    from_heads: Linear,
    widen: Linear,
    narrow: Linear,
}

pub struct Model {
    pub config: Config,
    words: DeviceBuffer<f32>,
    positions: DeviceBuffer<f32>,
    layers: Vec<Layer>,
    last_scales: DeviceBuffer<f32>,
}

/// What a model keeps of one text.
pub struct State {
    /// How many tokens the caches hold.
    pub position: DeviceBuffer<u32>,
    /// Of the token that would come next.
    pub logits: DeviceBuffer<f32>,
    caches: Vec<DeviceBuffer<f32>>,
    /// Room for the activations of the longest input, so that a step allocates nothing.
    activations: [DeviceBuffer<f32>; 3],
}

impl Model {
    pub fn load(stream: &Stream, config: Config, source: &mut Source) -> Result<Self> {
        let Config { layers, width, vocabulary, context } = config;
        ensure!(
            width.is_multiple_of(HEAD) && (1..=MOST_WIDTH).contains(&width),
            "the width is {width}, and must be a multiple of {HEAD} up to {MOST_WIDTH}"
        );
        ensure!(layers > 0 && vocabulary > 0 && context > 0, "{config:?} is an empty model");
        let upload = |values: Vec<f32>| anyhow::Ok(DeviceBuffer::from_slice(stream, &values)?);
        let scales = |source: &mut Source, name: &str| {
            let gains = source(&format!("{name}.weight"), &[width])?;
            upload([gains, source(&format!("{name}.bias"), &[width])?].concat())
        };
        let words = upload(source("wte.weight", &[vocabulary, width])?)?;
        let positions = upload(source("wpe.weight", &[context, width])?)?;
        let layer = |number| {
            let name = |part| format!("h.{number}.{part}");
            let scales = [scales(source, &name("ln_1"))?, scales(source, &name("ln_2"))?];
            let mut linear = |part, shape| Linear::load(stream, source, &name(part), shape);
            Ok(Layer {
                scales,
                to_heads: linear("attn.c_attn", [width, 3 * width])?,
                from_heads: linear("attn.c_proj", [width, width])?,
                widen: linear("mlp.c_fc", [width, 4 * width])?,
                narrow: linear("mlp.c_proj", [4 * width, width])?,
            })
        };
        let layers = (0..layers).map(layer).collect::<Result<_>>()?;
        Ok(Self { config, words, positions, layers, last_scales: scales(source, "ln_f")? })
    }

    /// The state of an empty text.
    pub fn new_state(&self, stream: &Stream) -> cuvee::Result<State> {
        let Config { layers, width, vocabulary, context } = self.config;
        let rows = |widths: usize| DeviceBuffer::zeroed(stream, context * widths * width);
        Ok(State {
            position: DeviceBuffer::zeroed(stream, 1)?,
            logits: DeviceBuffer::zeroed(stream, vocabulary)?,
            caches: (0..layers).map(|_| rows(2)).collect::<cuvee::Result<_>>()?,
            activations: [rows(1)?, rows(1)?, rows(4)?],
        })
    }

    /// Takes in the tokens that follow the state's position, which it does not move, and leaves the
    /// logits of the next. There must be at least one, and no more than the context has room for.
    pub fn forward(
        &self,
        stream: &Stream,
        tokens: &DeviceSlice<u32>,
        state: &mut State,
    ) -> cuvee::Result<()> {
        let (Config { width, vocabulary, context, .. }, count) = (self.config, tokens.len());
        let State { position, logits, caches, activations: [x, y, wide] } = state;
        let (x, y, heads) = (&mut x[..count * width], &mut y[..count * width], width / HEAD);
        // A step is many short kernels, so each is scheduled while the one before it still runs.
        let queue = LaunchOptions::new(stream).overlap_previous();
        let words: Strided<_, 2> = self.words.as_matrix(vocabulary, width)?;
        let positions = self.positions.as_matrix(context, width)?;
        embed(queue, tokens, &*position, words, positions, x.as_matrix_mut(count, width)?)?;

        for (number, (layer, cache)) in self.layers.iter().zip(caches).enumerate() {
            // The weights of each product are on their way to the cache during the one before.
            let after = self.layers.get(number + 1).map(|next| &next.to_heads.values[..]);
            let after = after.unwrap_or(&self.words[..self.words.len().min(4 * width * width)]);

            let new = &mut wide[..count * 3 * width];
            let prefetching = queue.prefetch(&layer.from_heads.values);
            layer.to_heads.apply_normalised::<false>(prefetching, (x, &layer.scales[0]), y, new)?;
            attend(
                queue.grid((heads as u32, count as u32)),
                new.as_tensor([count, 3, heads, HEAD])?,
                &*position,
                cache.as_tensor_mut([heads, context, 2, HEAD])?,
                y.as_tensor_mut([count, heads, HEAD])?,
            )?;
            layer
                .from_heads
                .apply(queue.prefetch(&layer.widen.values), y, x, |new, old| old + new)?;

            let wide = &mut wide[..count * 4 * width];
            let prefetching = queue.prefetch(&layer.narrow.values);
            layer.widen.apply_normalised::<true>(prefetching, (x, &layer.scales[1]), y, wide)?;
            layer.narrow.apply(queue.prefetch(after), wide, x, |new, old| old + new)?;
        }

        let last = &mut y[..width];
        normalise_rows(queue, &x[(count - 1) * width..], &self.last_scales, last)?;
        let logits = logits.as_matrix_mut(1, vocabulary)?;
        matmul(queue, last.as_matrix(1, width)?, words.transposed(), logits)
    }
}
