//! Which texels a fetch reads, and how it blends them.

use super::{Channel, Texels};
use crate::number::{Format, extend, low_bits};

/// The hardware's weights are whole multiples of 1/256.
const FULL_WEIGHT: u32 = 256;
/// It rounds a normalized coordinate down to a multiple of one over this, which shows at a texel's edge.
const COORDINATE_STEPS: f64 = (1 << 21) as f64;

/// How a texture is read.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// What lies past the edges, along each axis.
    pub address_modes: [AddressMode; 3],
    /// Whether a fetch blends the nearest texels.
    pub interpolates: bool,
    /// Whether coordinates run from 0 to 1, whatever the size.
    pub normalized_coordinates: bool,
    /// Whether integers of 8 and 16 bits are read as floats of at most 1.
    pub normalized_values: bool,
    /// The bits that [`AddressMode::Border`] gives for each channel.
    pub border: [u32; 4],
}

/// What lies past the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressMode {
    /// The texture again. Without normalized coordinates, this clamps.
    Wrap,
    /// The texel at the edge.
    Clamp,
    /// The texture's reflection. Without normalized coordinates, this clamps.
    Mirror,
    /// The border's colour.
    Border,
}

/// Where a fetch is along one axis.
#[derive(Clone, Copy)]
pub(crate) enum Coordinate {
    Float(f32),
    /// A texel's index. Outside the texture lies the border.
    Integer(i32),
    /// A layer's index, which is clamped.
    Layer(u32),
}

/// One of the texels that a fetch reads.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tap {
    /// `None` stands for the border.
    pub address: Option<u64>,
    pub weight: u32,
}

impl Sampler {
    /// The texel that an index stands for.
    fn resolve(&self, axis: usize, index: i64, size: i64) -> Option<i64> {
        match self.address_modes[axis] {
            AddressMode::Wrap if self.normalized_coordinates => Some(index.rem_euclid(size)),
            AddressMode::Mirror if self.normalized_coordinates => {
                let index = index.rem_euclid(2 * size);
                Some(index.min(2 * size - 1 - index))
            }
            AddressMode::Border => (0..size).contains(&index).then_some(index),
            _ => Some(index.clamp(0, size - 1)),
        }
    }

    /// The two texels around a coordinate, and the weight of the second.
    fn neighbours(&self, axis: usize, at: Coordinate, size: i64) -> ([Option<i64>; 2], u32) {
        let only = |index| ([index; 2], 0);
        let position = match at {
            Coordinate::Layer(layer) => return only(Some(i64::from(layer).min(size - 1))),
            Coordinate::Integer(index) => {
                return only(Some(index.into()).filter(|index| (0..size).contains(index)));
            }
            Coordinate::Float(at) if self.normalized_coordinates => {
                (f64::from(at) * COORDINATE_STEPS).floor() / COORDINATE_STEPS * size as f64
            }
            Coordinate::Float(at) => at.into(),
        };
        if !self.interpolates {
            return only(self.resolve(axis, position.floor() as i64, size));
        }
        // A texel's value is at its centre.
        let full = i64::from(FULL_WEIGHT);
        let steps = ((position - 0.5) * full as f64 + 0.5).floor() as i64;
        let pair = [0, 1].map(|next| self.resolve(axis, steps.div_euclid(full) + next, size));
        (pair, steps.rem_euclid(full) as u32)
    }

    /// The corners of the cell that a place is in. Bit `n` of a corner's index is its side on axis `n`.
    pub(crate) fn taps(&self, texels: &Texels, place: [Coordinate; 3]) -> [Tap; 8] {
        let axes =
            [0, 1, 2].map(|axis| self.neighbours(axis, place[axis], texels.size[axis].into()));
        let weights = corner_weights(axes.map(|axis| axis.1));
        std::array::from_fn(|corner| {
            let side = |axis: usize| Some(axes[axis].0[corner >> axis & 1]? as u64);
            let place = || Some([side(0)? * texels.texel_bytes(), side(1)?, side(2)?]);
            Tap { address: place().map(|place| texels.address_of(place)), weight: weights[corner] }
        })
    }

    /// A texel's channels as a kernel gets them: 32-bit floats or integers.
    pub(crate) fn unpack(&self, texels: &Texels, texel: Option<u128>) -> [u32; 4] {
        let bits = u32::from(texels.channel.bytes()) * 8;
        std::array::from_fn(|index| {
            let raw = match texel {
                _ if index >= texels.channels.into() => return 0,
                None => return self.border[index],
                Some(texel) => (texel >> (index as u32 * bits)) as u64 & low_bits(bits),
            };
            let signed = matches!(texels.channel, Channel::Signed(_));
            let integer = extend(raw, bits, signed) as i32;
            match texels.channel {
                Channel::Float(2) => (Format::F16.decode(raw) as f32).to_bits(),
                Channel::Unsigned(..4) | Channel::Signed(..4) if self.normalized_values => {
                    let most = low_bits(bits - u32::from(signed));
                    (integer as f32 / most as f32).max(-1.0).to_bits()
                }
                _ => integer as u32,
            }
        })
    }

    /// The result of a fetch, from the unpacked texels of those taps that have a weight.
    pub(crate) fn blend(taps: &[Tap; 8], values: &[[u32; 4]; 8]) -> [u32; 4] {
        if let Some(only) = taps.iter().position(|tap| tap.weight == FULL_WEIGHT) {
            return values[only];
        }
        std::array::from_fn(|channel| {
            let terms = taps.iter().zip(values).filter(|(tap, _)| tap.weight != 0);
            let terms = terms.map(|(tap, texel)| {
                f64::from(tap.weight) * f64::from(f32::from_bits(texel[channel]))
            });
            ((terms.sum::<f64>() / f64::from(FULL_WEIGHT)) as f32).to_bits()
        })
    }
}

/// Shares the full weight out among a cell's corners, one axis at a time.
fn corner_weights(fractions: [u32; 3]) -> [u32; 8] {
    let mut weights = [FULL_WEIGHT, 0, 0, 0, 0, 0, 0, 0];
    for (axis, fraction) in fractions.into_iter().enumerate() {
        for near in 0..1 << axis {
            let far = (weights[near] * fraction + FULL_WEIGHT / 2) / FULL_WEIGHT;
            (weights[near], weights[near + (1 << axis)]) = (weights[near] - far, far);
        }
    }
    weights
}
