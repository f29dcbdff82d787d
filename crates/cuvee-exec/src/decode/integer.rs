//! Integer arithmetic.

use super::lowering::{Lowering, by_width};
use super::{LaneFn, Lowered, Slot, unsupported};
use crate::number::{extend, low_bits};
use crate::parse::{Register, Type};

const INTEGERS: &str = "u16 u32 u64 s16 s32 s64";
const PACKED_TOO: &str = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";
/// The carry flag, under a number that no declared register has.
const CARRY: Register = Register { id: u32::MAX, bits: 32 };

/// Applies `f` to each half of a packed type, or to the whole of another.
pub(super) fn each_half(ty: Type, f: LaneFn) -> LaneFn {
    if !ty.is_packed() {
        return f;
    }
    Box::new(move |values| f(values) & 0xffff | (f(values.map(|value| value >> 16)) & 0xffff) << 16)
}

/// The type of one half of a packed integer type, or the type itself.
fn element(ty: Type) -> Type {
    if ty.is_packed() { Type { bits: 16, ..ty } } else { ty }
}

impl Lowering<'_, '_, '_> {
    pub fn wrapping_add(&mut self, d: Slot, src: [Slot; 2]) {
        by_width!(d, T => self.binary(d, src, T::wrapping_add));
    }

    fn wrapping_sub(&mut self, d: Slot, src: [Slot; 2]) {
        by_width!(d, T => self.binary(d, src, T::wrapping_sub));
    }

    pub fn add(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in(PACKED_TOO)?;
        let (d, src) = self.uniform(ty)?;
        let (subtract, carry_in) = (operation.starts_with("sub"), operation.ends_with('c'));
        let (sign, half) = (if subtract { -1 } else { 1 }, element(ty));
        let exact = move |a, b| half.integer(a) + sign * half.integer(b);
        let carry_out = self.modifiers.take("cc");
        if carry_in || carry_out {
            self.add_with_carry(d, src, ty, subtract, [carry_in, carry_out]);
        } else if self.modifiers.take("sat") {
            self.lanes(d, &src, move |[a, b, ..]| half.clamp(exact(a, b)) as u64);
        } else if ty.is_packed() {
            self.boxed_lanes(
                d,
                &src,
                each_half(ty, Box::new(move |[a, b, ..]| exact(a, b) as u64)),
            );
        } else if subtract {
            self.wrapping_sub(d, src);
        } else {
            self.wrapping_add(d, src);
        }
        Ok(())
    }

    fn add_with_carry(
        &mut self,
        d: Slot,
        [a, b]: [Slot; 2],
        ty: Type,
        subtract: bool,
        uses: [bool; 2],
    ) {
        let ([carry_in, carry_out], carry, mask) = (uses, self.register(CARRY), low_bits(ty.bits));
        // As in the hardware, subtraction adds the complement, so the flag is set when nothing is borrowed.
        let first = if carry_in { carry } else { self.constant(subtract.into(), false) };
        let flip = if subtract { mask } else { 0 };
        let sum = move |[a, b, c, _]: [u64; 4]| {
            u128::from(a & mask) + u128::from(b & mask ^ flip) + u128::from(c & 1)
        };
        let result = self.temp(d.is_wide());
        self.lanes(result, &[a, b, first], move |values| sum(values) as u64);
        if carry_out {
            self.lanes(carry, &[a, b, first], move |values| (sum(values) >> ty.bits) as u64);
        }
        self.copy(d, result);
    }

    pub fn multiply(&mut self, operation: &str) -> Lowered {
        let (part, ty) = (self.modifiers.one_of("lo hi wide")?, self.modifiers.ty_in(INTEGERS)?);
        if part == "wide" && ty.bits == 64 {
            return unsupported("there is no 128-bit product");
        }
        let result_ty = Type { bits: if part == "wide" { ty.bits * 2 } else { ty.bits }, ..ty };
        let (d, [a, b]) = (self.dst(result_ty)?, [self.src(1, ty)?, self.src(2, ty)?]);
        let narrow = operation.ends_with("24");
        if operation.starts_with("mul") {
            self.product(d, [a, b], ty, part, narrow);
            return Ok(());
        }
        let c = self.src(3, result_ty)?;
        let carries = [operation == "madc", self.modifiers.take("cc")];
        if part == "lo" && !narrow && carries == [false; 2] {
            by_width!(d, T => self.ternary(d, [a, b, c], |a: T, b: T, c: T| a.wrapping_mul(b).wrapping_add(c)));
            return Ok(());
        }
        let product = self.temp(d.is_wide());
        self.product(product, [a, b], ty, part, narrow);
        if carries != [false; 2] {
            self.add_with_carry(d, [product, c], result_ty, false, carries);
        } else if self.modifiers.take("sat") {
            self.lanes(d, &[product, c], move |[a, b, ..]| {
                ty.clamp(ty.integer(a) + ty.integer(b)) as u64
            });
        } else {
            self.wrapping_add(d, [product, c]);
        }
        Ok(())
    }

    /// `narrow` takes 24 bits of each factor.
    fn product(&mut self, d: Slot, src: [Slot; 2], ty: Type, part: &str, narrow: bool) {
        match (part, ty.name, narrow) {
            ("lo", _, false) => by_width!(d, T => self.binary(d, src, T::wrapping_mul)),
            ("wide", "u32", _) => self.binary(d, src, |a: u32, b: u32| u64::from(a) * u64::from(b)),
            ("wide", "s32", _) => self.binary(d, src, |a: i32, b: i32| i64::from(a) * i64::from(b)),
            ("hi", "u32", false) => {
                self.binary(d, src, |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32);
            }
            _ => {
                let (factor, high) =
                    if narrow { (Type { bits: 24, ..ty }, 16) } else { (ty, ty.bits) };
                let shift = if part == "hi" { high } else { 0 };
                self.lanes(d, &src, move |[a, b, ..]| {
                    (factor.integer(a).wrapping_mul(factor.integer(b)) >> shift) as u64
                });
            }
        }
    }

    pub fn divide(&mut self, remainder: bool) -> Lowered {
        let ty = self.modifiers.ty_in(INTEGERS)?;
        let (d, src) = self.uniform::<2>(ty)?;
        let (bits, signed) = (ty.bits, ty.is_signed());
        self.lanes(d, &src, move |[a, b, ..]| {
            match (extend(a, bits, signed), extend(b, bits, signed), signed, remainder) {
                // PTX leaves this open; it is what the GPU gives.
                (_, 0, ..) => u64::MAX,
                (a, b, true, false) => (a as i64).wrapping_div(b as i64) as u64,
                (a, b, true, true) => (a as i64).wrapping_rem(b as i64) as u64,
                (a, b, false, false) => a / b,
                (a, b, false, true) => a % b,
            }
        });
        Ok(())
    }

    pub fn extreme(&mut self, max: bool) -> Lowered {
        let ty = self.modifiers.ty_in(PACKED_TOO)?;
        let (d, src) = self.uniform(ty)?;
        let floor = if self.modifiers.take("relu") { 0 } else { i128::MIN };
        if ty.bits >= 32 && !ty.is_packed() && floor != 0 {
            by_width!(d, T => {
                let bias = T::from(ty.is_signed()) << (T::BITS - 1);
                self.binary(d, src, move |a: T, b: T| if (a ^ bias < b ^ bias) == max { b } else { a });
            });
            return Ok(());
        }
        let half = element(ty);
        let pick = move |[a, b, ..]: [u64; 4]| {
            let (a, b) = (half.integer(a), half.integer(b));
            (if max { a.max(b) } else { a.min(b) }).max(floor) as u64
        };
        self.boxed_lanes(d, &src, each_half(ty, Box::new(pick)));
        Ok(())
    }

    pub fn difference(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in(INTEGERS)?;
        let (d, [a]) = self.uniform(ty)?;
        let src = match operation {
            "neg" => {
                self.wrapping_sub(d, [Slot::NONE, a]);
                return Ok(());
            }
            "abs" => [a, Slot::NONE, Slot::NONE],
            _ => self.uniform(ty)?.1,
        };
        self.lanes(d, &src, move |[a, b, c, _]| {
            c.wrapping_add(ty.integer(a).abs_diff(ty.integer(b)) as u64)
        });
        Ok(())
    }

    pub fn dot_product(&mut self, four: bool) -> Lowered {
        let first_byte = if four || self.modifiers.one_of("lo hi")? == "lo" { 0 } else { 2 };
        let (terms, a_bits) = if four { (4, 8) } else { (2, 16) };
        let a_signed = self.modifiers.ty_in("u32 s32")?.is_signed();
        let b_signed = self.modifiers.ty_in("u32 s32")?.is_signed();
        let (d, src) = self.uniform::<3>(Type::U32)?;
        self.lanes(d, &src, move |[a, b, c, _]| {
            (0..terms).fold(c, |sum, term| {
                let a = extend(a >> (term * a_bits), a_bits, a_signed);
                sum.wrapping_add(a.wrapping_mul(extend(
                    b >> ((first_byte + term) * 8),
                    8,
                    b_signed,
                )))
            })
        });
        Ok(())
    }
}
