//! Floating point in every format and rounding mode. The host offers only one mode and two formats.

pub(crate) mod dot;
mod exact;
mod format;
mod mode;
mod relation;
pub(crate) mod single;
mod sparse;

pub(crate) use exact::Exact;
pub(crate) use format::Format;
pub(crate) use mode::Mode;
pub(crate) use relation::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    NearestAway,
    TowardZero,
    Down,
    Up,
}

impl Rounding {
    #[inline(always)]
    pub fn to_integer(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => value.round_ties_even(),
            Self::NearestAway => value.round(),
            Self::TowardZero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

/// The lowest `bits` bits set.
#[inline]
pub(crate) const fn low_bits(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The lowest `bits` bits of `value`, extended to 64.
#[inline]
pub(crate) const fn extend(value: u64, bits: u32, signed: bool) -> u64 {
    let spare = 64 - bits;
    if signed { ((value << spare) as i64 >> spare) as u64 } else { value << spare >> spare }
}
