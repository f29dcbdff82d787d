//! Elements of matrices, in the ranges where tensor cores differ from IEEE 754.

use crate::operands::Random;

/// The kinds of input: ordinary, widely spread, tiny, half zeros, huge, and any bits.
pub const STYLES: usize = 6;

/// The bits that an element takes.
pub fn bits(ty: &str) -> usize {
    match ty {
        "e4m3" | "e5m2" => 8,
        _ => ty.trim_start_matches(char::is_alphabetic).parse().unwrap(),
    }
}

/// The type of a word of output that holds a register of these elements.
pub fn register_type(ty: &str) -> &'static str {
    match ty {
        "f16" => "f16x2",
        "f32" => "f32",
        "f64" => "f64",
        _ => "b64",
    }
}

pub struct Values {
    pub random: Random,
    pub style: usize,
}

impl Values {
    /// An element of a factor, or one of an accumulator that is about as large as `factor`'s products.
    fn element(&mut self, ty: &str, factor: Option<&str>) -> u64 {
        let exponent_bits = |ty: &str| match ty {
            "e4m3" => Some(4),
            "f16" | "e5m2" => Some(5),
            "bf16" | "tf32" | "f32" => Some(8),
            "f64" => Some(11),
            _ => None,
        };
        let any = self.random.next() >> (64 - bits(ty));
        let Some(field_bits) = exponent_bits(ty) else {
            // Half of these sums overflow.
            return if self.style == 4 && factor.is_some() { 0x7fff_ff00 + any % 512 } else { any };
        };
        let bias = |field_bits: usize| (1i64 << (field_bits - 1)) - 1;
        let reach = bias(factor.and_then(exponent_bits).unwrap_or(field_bits));
        let (centre, spread) = match self.style {
            1 => (0, 12),
            2 => (if reach < 100 { -reach } else { -reach / 2 - 5 }, 4),
            3 if self.random.next().is_multiple_of(2) => return any & 1 << (bits(ty) - 1),
            4 => (if reach < 100 { 6 } else { reach / 2 - 1 }, 2),
            5 => return any,
            _ => (0, 2),
        };
        let centre = if factor.is_some() { 2 * centre } else { centre };
        let exponent = centre - spread + (self.random.next() % (2 * spread as u64 + 1)) as i64;
        let field = (exponent + bias(field_bits)).clamp(0, 2 * bias(field_bits)) as u64;
        let shift = bits(ty) - 1 - field_bits;
        any & !(((1 << field_bits) - 1) << shift) | field << shift
    }

    /// Words of a sparse product's metadata. Each four bits name two places in rising order.
    pub fn metadata(&mut self, count: usize, ty: &str) -> Vec<u64> {
        let pairs: &[u64] = if ty == "tf32" { &[4, 14] } else { &[4, 8, 12, 9, 13, 14] };
        let mut pair = || pairs[self.random.next() as usize % pairs.len()];
        (0..count).map(|_| (0..8).fold(0, |word, _| word << 4 | pair())).collect()
    }

    /// Words whose lowest `used` bits are filled with elements.
    pub fn words(&mut self, count: usize, used: usize, ty: &str, factor: Option<&str>) -> Vec<u64> {
        let mut word = || {
            (0..used).step_by(bits(ty)).fold(0, |word, at| word | self.element(ty, factor) << at)
        };
        (0..count).map(|_| word()).collect()
    }
}

/// The input of each block, in the styles by turns.
pub fn blocks(name: &str, count: usize, input: impl Fn(&mut Values) -> Vec<u64>) -> Vec<Vec<u64>> {
    let mut values = Values { random: Random::named(name), style: 0 };
    let block = |index| {
        values.style = index % STYLES;
        input(&mut values)
    };
    (0..count).map(block).collect()
}
