//! Edge values and seeded random ones, for each kind of operand.

use half::{bf16, f16};

/// Threads that get a pair of edge values, and threads in all.
const EDGE_CASES: usize = 32 * 32;
pub const CASES: usize = 2 * EDGE_CASES;

/// SplitMix64. Recordings depend on its exact stream, which a crate would not promise to keep.
pub struct Random(u64);

impl Random {
    pub fn named(name: &str) -> Self {
        Self(crc32fast::hash(name.as_bytes()).into())
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

type Decode = fn(u64) -> f64;

/// An element's bits, the number of elements and their decoder, for a floating-point type.
pub fn float_format(ty: &str) -> Option<(u32, u32, Decode)> {
    let (element, count) = ty.strip_suffix("x2").map_or((ty, 1), |element| (element, 2));
    Some(match element {
        "f16" => (16, count, |bits| f16::from_bits(bits as u16).into()),
        "bf16" => (16, count, |bits| bf16::from_bits(bits as u16).into()),
        "f32" => (32, count, |bits| f32::from_bits(bits as u32).into()),
        "f64" => (64, count, f64::from_bits),
        _ => return None,
    })
}

/// The size of the register that holds this kind of operand.
pub fn register_bits(kind: &str) -> u32 {
    match (float_format(kind), kind[1..].parse::<u32>()) {
        (Some((bits, count, _)), _) => bits * count,
        (None, Ok(bits)) => bits.max(16),
        _ => 32,
    }
}

/// Cuts a double down to `kind` with integer operations, which give the same on every host.
fn encode(kind: &str, value: f64) -> u64 {
    match kind {
        "f64" => value.to_bits(),
        "f32" => (value as f32).to_bits().into(),
        "bf16" => ((value as f32).to_bits() >> 16).into(),
        _ => f16::from_f32_const(value as f32).to_bits().into(),
    }
}

fn float_edges(kind: &str) -> Vec<u64> {
    let power = |exponent: u32| (1u128 << exponent) as f64;
    let values =
        [0.5, -0.5, 1.5, -2.5, 255.5, -129.0, 464.0, 65520.0, -32768.5, power(31), -power(31)];
    let values = [&values[..], &[power(32), power(63), -power(63), power(64)]].concat();
    let [one, infinity, sign] = [1.0, f64::INFINITY, -0.0].map(|value| encode(kind, value));
    let least_normal = 1 << infinity.trailing_zeros();
    let both_signs =
        [0, 1, least_normal, one, infinity - 1, infinity].map(|bits| [bits, bits | sign]);
    let others = [least_normal - 1, one + 1, one - 1, infinity + 1, sign - 1];
    values
        .into_iter()
        .map(|value| encode(kind, value))
        .chain(both_signs.concat())
        .chain(others)
        .collect()
}

fn integer_edges(bits: u32) -> Vec<u64> {
    let (top, half) = (1 << (bits - 1), 1 << (bits / 2));
    let values = [
        1u64,
        2,
        3,
        127,
        128,
        129,
        255,
        256,
        0x7fff,
        0x80_0000,
        0x100_0001,
        half,
        half / 2,
        top - 1,
    ];
    let others = [0, top, 0x5555_5555_5555_5555, 0x807f_ff00_807f_ff01];
    values.into_iter().flat_map(|value| [value, value.wrapping_neg()]).chain(others).collect()
}

/// Any bits at all, or a number of moderate size, often with a short fraction so that ties occur.
fn random_float(kind: &str, random: &mut Random) -> u64 {
    let (choice, bits) = (random.next(), random.next());
    let spread = [4, 30, 70][(choice >> 8) as usize % 3];
    let exponent = 1023 - spread + (choice >> 16) % (2 * spread);
    let cut = if choice & 4 == 0 { 0 } else { (choice >> 32) % 52 };
    let value = f64::from_bits(bits & 1 << 63 | exponent << 52 | bits >> 12 >> cut << cut);
    if choice & 3 == 0 { bits } else { encode(kind, value) }
}

/// The values of operand number `position` in all threads.
pub fn values(kind: &str, position: usize, random: &mut Random) -> Vec<u64> {
    if let Some(element) = kind.strip_suffix("x2") {
        let (low, high) = (values(element, position, random), values(element, position, random));
        return low
            .iter()
            .zip(high.iter().rev())
            .map(|(low, high)| low & 0xffff | high << 16)
            .collect();
    }
    let is_float = float_format(kind).is_some();
    let edges = if is_float { float_edges(kind) } else { integer_edges(register_bits(kind)) };
    let value = |case: usize| {
        let bits = random.next();
        match kind {
            // Some warps are unanimous, and so are some blocks.
            "pred" => u64::from(bits % 8 < (case as u64 / 96 + position as u64) % 16 / 4 * 4),
            "count" if bits.is_multiple_of(16) => edges[case % 32],
            "count" | "byte" => bits % 70,
            "lane" => bits % 32,
            "few" => bits % 3,
            "angle" => encode("f32", bits as i32 as f64 / f64::from(1 << 29)),
            "whole" => encode("f32", bits as i16 as f64 / 16.0),
            _ if case < EDGE_CASES => edges[[case, case / 32, bits as usize][position.min(2)] % 32],
            _ if is_float => random_float(kind, random),
            _ => (bits as i64 >> (random.next() % 128).saturating_sub(64)) as u64,
        }
    };
    (0..CASES).map(value).collect()
}
