//! The arithmetic of an H100's tensor cores.
//!
//! They do not add as IEEE 754 does. A run of products and the accumulator are aligned to the largest
//! exponent among them, cut to a fixed number of bits, summed exactly, and rounded once.

use std::slice::Iter;

use super::{Exact, Format, Rounding, extend, low_bits};
use crate::lanes::each_lane;
use crate::simd::vectorized;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Float(Format),
    Integer { bits: u32, signed: bool },
}

impl Element {
    /// The bits that one takes in a register or in memory.
    pub fn bits(self) -> usize {
        match self {
            Self::Float(format) => format.bits().next_power_of_two() as usize,
            Self::Integer { bits, .. } => bits as usize,
        }
    }
}

/// `D = A * B + C`
#[derive(Clone, Copy)]
pub(crate) struct Product {
    /// M, N and K. N is a multiple of 8. In a sparse product, K counts the elements that A keeps.
    pub shape: [usize; 3],
    /// For a sparse product: which lanes of each four say where A's elements are.
    pub selector: Option<usize>,
    /// Of D, A, B and C.
    pub elements: [Element; 4],
    /// The runs that K is cut into, and the bits that a product keeps after the point.
    pub runs: usize,
    pub kept_bits: u32,
    pub rounding: Rounding,
    /// Whether the factors are first made halves, as `mma` does with `fp8`. C is then added last, in the
    /// ordinary way.
    pub widens: bool,
    pub negate: bool,
    /// Whether an integer result is clamped.
    pub saturate: bool,
    /// Whether bits are XORed instead of multiplied.
    pub xor: bool,
}

/// The exponent of a zero, which never decides an alignment.
const NO_EXPONENT: i32 = -1000;
/// Terms are never aligned to a lower exponent than this.
const LEAST_ALIGNMENT: i32 = -133;

/// Eight floats, each as `mantissa * 2^exponent` with its point at a known place.
#[derive(Clone, Copy, Default)]
struct Parts {
    /// All ones for a negative number.
    signs: [i32; 8],
    mantissas: [u32; 8],
    exponents: [i32; 8],
}

impl Parts {
    #[inline(always)]
    fn of(format: Format, values: &[u64]) -> Self {
        Self {
            signs: each_lane(|at| split(format, values[at]).0),
            mantissas: each_lane(|at| split(format, values[at]).1),
            exponents: each_lane(|at| split(format, values[at]).2),
        }
    }
}

#[inline(always)]
fn split(format: Format, bits: u64) -> (i32, u32, i32) {
    let (sign, fraction_bits) = (format.sign() as u32, format.least_normal().ilog2());
    let magnitude = bits as u32 & (sign - 1);
    let steps = (magnitude >> fraction_bits).saturating_sub(1);
    let exponent =
        if magnitude == 0 { NO_EXPONENT } else { steps as i32 + format.least_exponent() };
    (-i32::from(bits as u32 & sign != 0), magnitude - (steps << fraction_bits), exponent)
}

#[inline(always)]
fn signed(magnitude: i32, sign: i32) -> i32 {
    (magnitude ^ sign).wrapping_sub(sign)
}

fn is_finite(format: Format, bits: u64) -> bool {
    bits & (format.sign() - 1) <= format.largest()
}

impl Product {
    /// Turns C into D. Each matrix is the bits of its elements, row by row.
    pub fn compute(&self, a: &mut [u64], b: &mut [u64], c: &mut [u64]) {
        use Element::{Float, Integer};
        match self.elements {
            [Float(Format::F64), ..] if self.rounding == Rounding::NearestEven => {
                self.by_elements(a, b, c, &|c, terms| {
                    let fused = |sum, (a, b)| f64::from_bits(a).mul_add(f64::from_bits(b), sum);
                    terms.fold(f64::from_bits(c), fused).to_bits()
                })
            }
            [Float(Format::F64), ..] => self.by_elements(a, b, c, &|c, terms| {
                let fused = |sum, (a, b)| {
                    let product = Exact::product(f64::from_bits(a), f64::from_bits(b));
                    Format::F64
                        .encode(product.plus(f64::from_bits(sum), self.rounding), self.rounding)
                };
                terms.fold(c, fused)
            }),
            [Float(d_format), Float(a_format), Float(b_format), Float(c_format)] => {
                self.in_floats([d_format, a_format, b_format, c_format], a, b, c);
            }
            [_, Integer { bits, signed }, Integer { signed: b_signed, .. }, _] => {
                self.by_elements(a, b, c, &|c, terms| {
                    let product = |(a, b)| match self.xor {
                        true => a ^ b,
                        false => extend(a, bits, signed).wrapping_mul(extend(b, bits, b_signed)),
                    };
                    let sum =
                        terms.map(product).fold(extend(c, 32, true), u64::wrapping_add) as i64;
                    (if self.saturate { sum.clamp(i32::MIN.into(), i32::MAX.into()) } else { sum })
                        as u64
                });
            }
            _ => unreachable!("decoding refuses to mix floats and integers"),
        }
    }

    /// Makes halves of the factors. The lower two bytes of each register go first, and then the upper.
    #[inline(never)]
    fn widen(&self, formats: [Format; 2], a: &mut [u64], b: &mut [u64]) {
        let [_, n, k] = self.shape;
        for (values, format, step) in [(a, formats[0], 1), (b, formats[1], n)] {
            let originals = values.to_vec();
            for (index, bits) in originals.into_iter().enumerate() {
                let old = index / step % k;
                let new = old % 4 / 2 * k / 2 + old / 4 * 2 + old % 2;
                values[index + new * step - old * step] = Format::F16.nearest(format.decode(bits));
            }
        }
    }

    /// Replaces each element of C by a function of it and its pairs of factors.
    #[inline(never)]
    fn by_elements(&self, a: &[u64], b: &[u64], c: &mut [u64], f: &dyn Fn(u64, Terms<'_>) -> u64) {
        let [_, n, k] = self.shape;
        for (a, c) in a.chunks(k).zip(c.chunks_mut(n)) {
            for (column, c) in c.iter_mut().enumerate() {
                *c = f(*c, a.iter().copied().zip(b[column..].iter().copied().step_by(n)));
            }
        }
    }

    fn in_floats(&self, mut formats: [Format; 4], a: &mut [u64], b: &mut [u64], c: &mut [u64]) {
        let ([m, n, k], [d_format, a_format, b_format, c_format]) = (self.shape, formats);
        for (values, format, negate) in
            [(&mut *a, a_format, self.negate), (&mut *b, b_format, false)]
        {
            // The low bits of a `tf32` are ignored.
            let spare = format.bits().next_power_of_two() - format.bits();
            let sign = if negate { format.sign() } else { 0 };
            values.iter_mut().for_each(|bits| *bits = *bits >> spare ^ sign);
        }
        let mut addends = Vec::new();
        if self.widens {
            self.widen([a_format, b_format], a, b);
            formats = [d_format, Format::F16, Format::F16, d_format];
            addends.extend(c.iter_mut().map(std::mem::take));
        }
        let run = Self { shape: [m, n, k / self.runs], ..*self };
        for (index, b) in b.chunks(b.len() / self.runs).enumerate() {
            let rows = a.chunks(k / self.runs).skip(index).step_by(self.runs);
            run.add_run(formats, &rows.collect::<Vec<_>>().concat(), b, c);
            formats[3] = d_format;
        }
        for (sum, addend) in c.iter_mut().zip(addends) {
            let exact =
                Exact::from(d_format.decode(*sum)).plus(c_format.decode(addend), self.rounding);
            *sum = d_format.encode(exact, self.rounding);
        }
    }

    /// Adds all K products to C in one step.
    fn add_run(&self, formats: [Format; 4], a: &[u64], b: &[u64], c: &mut [u64]) {
        let [d_format, a_format, b_format, c_format] = formats;
        let all_finite = |format, values: &[u64]| {
            values.iter().fold(true, |all, &bits| all & is_finite(format, bits))
        };
        let mut plain_sums = Vec::new();
        if !(all_finite(a_format, a) && all_finite(b_format, b) && all_finite(c_format, c)) {
            // Doubles do not overflow here, so they show which results are infinite or NaN.
            plain_sums = c.to_vec();
            self.by_elements(a, b, &mut plain_sums, &|c, terms| {
                let products = terms.map(|(a, b)| a_format.decode(a) * b_format.decode(b));
                (c_format.decode(c) + products.sum::<f64>()).to_bits()
            });
        }
        vectorized(
            #[inline(always)]
            || self.add_aligned(formats, a, b, c),
        );
        for (c, sum) in
            c.iter_mut().zip(plain_sums).filter(|(_, sum)| !is_finite(Format::F64, *sum))
        {
            *c = d_format.nearest(f64::from_bits(sum));
        }
    }

    /// The same for finite numbers, eight columns at a time.
    #[inline(always)]
    fn add_aligned(&self, formats: [Format; 4], a: &[u64], b: &[u64], c: &mut [u64]) {
        let ([_, n, k], [d_format, a_format, b_format, c_format]) = (self.shape, formats);
        let raise = self.kept_bits - (a_format.least_normal() * b_format.least_normal()).ilog2();
        let mut rows = Vec::with_capacity(a.len());
        for &bits in a {
            let (sign, mantissa, exponent) = split(a_format, bits);
            rows.push((sign, mantissa << raise, exponent));
        }
        let mut columns = vec![Parts::default(); k];
        for first in (0..n).step_by(8) {
            for (parts, b) in columns.iter_mut().zip(b.chunks_exact(n)) {
                *parts = Parts::of(b_format, &b[first..][..8]);
            }
            for (row, c) in rows.chunks_exact(k).zip(c.chunks_exact_mut(n)) {
                let c = &mut c[first..][..8];
                let sums = Parts::of(c_format, c);
                let mut top = sums.exponents;
                for (&(_, _, exponent), b) in row.iter().zip(&columns) {
                    top = each_lane(|at| top[at].max(exponent + b.exponents[at]));
                }
                let (top, mut totals): ([i32; 8], _) =
                    (each_lane(|at| top[at].max(LEAST_ALIGNMENT)), [0i32; 8]);
                for (&(sign, mantissa, exponent), b) in row.iter().zip(&columns) {
                    totals = each_lane(|at| {
                        let shift = ((top[at] - exponent - b.exponents[at]) as u32).min(31);
                        let term = (mantissa.wrapping_mul(b.mantissas[at]) >> shift) as i32;
                        totals[at].wrapping_add(signed(term, sign ^ b.signs[at]))
                    });
                }
                let point = c_format.least_normal().ilog2() as i32;
                for (at, c) in c.iter_mut().enumerate() {
                    let shift = (top[at] - sums.exponents[at] + point).min(63);
                    let term = ((u64::from(sums.mantissas[at]) << self.kept_bits) >> shift) as i32;
                    let total = f64::from(totals[at]) + f64::from(signed(term, sums.signs[at]));
                    *c = self.finish(d_format, total, top[at] - self.kept_bits as i32);
                }
            }
        }
    }

    /// Rounds `total * 2^exponent`: to the nearest in half precision, and otherwise toward zero.
    #[inline(always)]
    fn finish(&self, format: Format, total: f64, exponent: i32) -> u64 {
        let value = total * f64::from_bits(((exponent + 1023) as u64) << 52);
        let cut = f64::from_bits(value.to_bits() & !low_bits(52 - self.kept_bits.min(23)));
        match format {
            Format::F32 if cut.abs() >= f32::MIN_POSITIVE.into() => (cut as f32).to_bits().into(),
            Format::F32 => format.encode(cut.into(), Rounding::TowardZero),
            _ => format.nearest(value),
        }
    }
}

type Terms<'a> = std::iter::Zip<
    std::iter::Copied<Iter<'a, u64>>,
    std::iter::StepBy<std::iter::Copied<Iter<'a, u64>>>,
>;
