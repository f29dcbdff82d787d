//! Operations on the bits and bytes of 32-bit words.

use crate::code::BitOp;
use crate::number::{extend, low_bits};

/// A count of bits in a word, which either wraps or is clamped.
pub(super) fn count(value: u64, wraps: bool) -> u32 {
    (if wraps { value & 31 } else { value.min(32) }) as u32
}

#[inline]
pub(super) fn compute(operation: BitOp, [a, b, c, _]: [u64; 4]) -> u64 {
    match operation {
        BitOp::LookUp(table) => {
            let pick = |value: u64, set: u8| if set != 0 { value } else { !value };
            let rows = (0..8).filter(|row| table >> row & 1 != 0);
            rows.fold(0, |d, row| d | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1))
        }
        BitOp::NthSet => nth_set_bit(a, b, c as i32),
        BitOp::Mask { wraps } => low_bits(count(b, wraps)) << count(a, wraps),
        BitOp::Permute(table) => {
            let selector = table.map_or(c, |table| table[c as usize & 3].into());
            (0..4).fold(0, |d, position| {
                let pick = selector >> (position * 4);
                let byte = ((b << 32 | a) >> ((pick & 7) * 8)) as i8;
                d | u64::from(if pick & 8 != 0 { byte >> 7 } else { byte } as u8) << (position * 8)
            })
        }
        BitOp::DotProduct { terms, first_byte, signed } => (0..terms).fold(c, |sum, term| {
            let a = extend(a >> (term * 32 / terms), 32 / terms, signed[0]);
            let b = extend(b >> ((first_byte + term) * 8), 8, signed[1]);
            sum.wrapping_add(a.wrapping_mul(b))
        }),
    }
}

fn nth_set_bit(mask: u64, base: u64, nth: i32) -> u64 {
    let steps = if nth == 0 { 0..1 } else { 0..32 };
    let positions = steps.map(|step| if nth < 0 { base.wrapping_sub(step) } else { base + step });
    let mut set = positions.take_while(|&bit| bit < 32).filter(|&bit| mask >> bit & 1 != 0);
    set.nth(nth.unsigned_abs().saturating_sub(1) as usize).unwrap_or(u64::MAX)
}
