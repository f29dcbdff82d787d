//! Logic, shifts and operations on bit fields.

use super::lowering::{Lowering, by_width};
use super::{Lowered, Slot};
use crate::number::{extend, low_bits};
use crate::parse::Type;

impl Lowering<'_, '_, '_> {
    /// `and`, `or` or `xor`. A predicate is all ones or all zeros, so this serves those too.
    pub fn bitwise(&mut self, operation: &str, d: Slot, src: [Slot; 2]) {
        by_width!(d, T => match operation {
            "and" => self.binary(d, src, |a: T, b: T| a & b),
            "or" => self.binary(d, src, |a: T, b: T| a | b),
            _ => self.binary(d, src, |a: T, b: T| a ^ b),
        });
    }

    pub fn logic(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("pred b16 b32 b64")?;
        let (d, [a]) = self.uniform(ty)?;
        match operation {
            "not" => {
                let ones = self.constant(u64::MAX, d.is_wide());
                self.bitwise("xor", d, [a, ones]);
            }
            "cnot" => self.lanes(d, &[a], move |[a, ..]| (ty.integer(a) == 0).into()),
            "lop3" => {
                let (src, table) = (self.uniform::<3>(ty)?.1, self.immediate(4)?);
                self.lanes(d, &src, move |[a, b, c, _]| {
                    let pick = |value: u64, set: u64| if set != 0 { value } else { !value };
                    let rows = (0..8).filter(|row| table >> row & 1 != 0);
                    rows.fold(0, |d, row| {
                        d | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1)
                    })
                });
            }
            _ => {
                let b = self.src(2, ty)?;
                self.bitwise(operation, d, [a, b]);
            }
        }
        Ok(())
    }

    pub fn shift(&mut self, left: bool) -> Lowered {
        let ty = self.modifiers.ty_in("b16 b32 b64 u16 u32 u64 s16 s32 s64")?;
        let (d, src) = (self.dst(ty)?, [self.src(1, ty)?, self.src(2, Type::U32)?]);
        match ty.name {
            _ if left => by_width!(d, T => self.binary(d, src, T::unbounded_shl)),
            "s32" => self.binary(d, src, |a: i32, by: u32| a >> by.min(31)),
            "s64" => self.binary(d, src, |a: i64, by: u32| a >> by.min(63)),
            _ if ty.bits == 16 => {
                self.lanes(d, &src, move |[a, by, ..]| (ty.integer(a) >> by.min(16)) as u64)
            }
            _ => by_width!(d, T => self.binary(d, src, T::unbounded_shr)),
        }
        Ok(())
    }

    pub fn funnel_shift(&mut self) -> Lowered {
        let left = self.modifiers.one_of("l r")? == "l";
        let mask = if self.modifiers.one_of("wrap clamp")? == "wrap" { 31 } else { u32::MAX };
        let ty = self.modifiers.ty_in("b32")?;
        let (d, src) = self.uniform(ty)?;
        self.ternary(d, src, move |low: u32, high: u32, by: u32| {
            let by = (by & mask).min(32);
            let right = if left { 32 - by } else { by };
            low.unbounded_shr(right) | high.unbounded_shl(32 - right)
        });
        Ok(())
    }

    pub fn scan_bits(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("b32 b64 u32 u64 s32 s64")?;
        let (a, bits) = (self.src(1, ty)?, ty.bits);
        let d = self.dst(if operation == "brev" { ty } else { Type::U32 })?;
        match operation {
            "popc" => by_width!(a, T => self.unary(d, a, T::count_ones)),
            "clz" => self.lanes(d, &[a], move |[a, ..]| (a.leading_zeros() + bits - 64).into()),
            "brev" => self.lanes(d, &[a], move |[a, ..]| a.reverse_bits() >> (64 - bits)),
            "bfind" => {
                let as_shift = self.modifiers.take("shiftamt");
                self.lanes(d, &[a], move |[a, ..]| {
                    let value = ty.integer(a);
                    let top = value.max(!value).checked_ilog2();
                    top.map_or(u64::MAX, |top| if as_shift { bits - 1 - top } else { top }.into())
                });
            }
            _ => {
                let src = self.uniform::<3>(Type::U32)?.1;
                self.lanes(d, &src, |[mask, base, nth, _]| nth_set_bit(mask, base, nth as i32));
            }
        }
        Ok(())
    }

    pub fn bit_field(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("b32 b64 u32 u64 s32 s64")?;
        let (d, a, signed) = (self.dst(ty)?, self.src(1, ty)?, ty.is_signed());
        // The GPU takes the low byte of a position or a length, but all of it in the 64-bit forms.
        let byte = move |value: u64| if ty.bits == 32 { value as u32 & 0xff } else { value as u32 };
        match operation {
            "bfe" => {
                let src = [a, self.src(2, Type::U32)?, self.src(3, Type::U32)?];
                self.lanes(d, &src, move |[a, start, length, _]| match byte(length).min(64) {
                    0 => 0,
                    length => extend((ty.integer(a) >> byte(start).min(64)) as u64, length, signed),
                });
            }
            "bfi" => {
                let src = [a, self.src(2, ty)?, self.src(3, Type::U32)?, self.src(4, Type::U32)?];
                self.lanes(d, &src, move |[field, base, start, length]| {
                    let mask = low_bits(byte(length)).unbounded_shl(byte(start));
                    base & !mask | field.unbounded_shl(byte(start)) & mask
                });
            }
            _ => {
                let wrap =
                    if self.modifiers.one_of("wrap clamp")? == "wrap" { 31 } else { u64::MAX };
                let count = move |value: u64| (value & wrap).min(32) as u32;
                let src = [a, self.src(2, Type::U32)?];
                if operation == "bmsk" {
                    self.lanes(d, &src, move |[start, length, ..]| {
                        low_bits(count(length)) << count(start)
                    });
                } else {
                    self.lanes(d, &src, move |[a, bits, ..]| match count(bits) {
                        0 => 0,
                        bits => extend(a, bits, signed),
                    });
                }
            }
        }
        Ok(())
    }

    pub fn permute(&mut self) -> Lowered {
        let ty = self.modifiers.ty_in("b32")?;
        let (d, src) = self.uniform::<3>(ty)?;
        // Each mode is a table of four ordinary selectors.
        let selectors = self.modifiers.any_of("f4e b4e rc8 ecl ecr rc16").map(|mode| match mode {
            "f4e" => [0x3210, 0x4321, 0x5432, 0x6543],
            "b4e" => [0x5670, 0x6701, 0x7012, 0x0123],
            "rc8" => [0x0000, 0x1111, 0x2222, 0x3333],
            "ecl" => [0x3210, 0x3211, 0x3222, 0x3333],
            "ecr" => [0x0000, 0x1110, 0x2210, 0x3210],
            _ => [0x1010, 0x3232, 0x1010, 0x3232],
        });
        self.lanes(d, &src, move |[low, high, control, _]| {
            let selector = selectors.map_or(control, |table: [u64; 4]| table[control as usize & 3]);
            (0..4).fold(0, |d, position| {
                let pick = selector >> (position * 4);
                let byte = ((high << 32 | low) >> ((pick & 7) * 8)) as i8;
                d | u64::from(if pick & 8 != 0 { byte >> 7 } else { byte } as u8) << (position * 8)
            })
        });
        Ok(())
    }
}

/// `fns`: the `nth` set bit of `mask` from `base`, downwards if `nth` is negative.
fn nth_set_bit(mask: u64, base: u64, nth: i32) -> u64 {
    let steps = if nth == 0 { 0..1 } else { 0..32 };
    let positions = steps.map(|step| if nth < 0 { base.wrapping_sub(step) } else { base + step });
    let mut set = positions.take_while(|&bit| bit < 32).filter(|&bit| mask >> bit & 1 != 0);
    set.nth(nth.unsigned_abs().saturating_sub(1) as usize).unwrap_or(u64::MAX)
}
