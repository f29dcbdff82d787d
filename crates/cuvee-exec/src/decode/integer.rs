//! Integer arithmetic.

use super::lowering::Lowering;
use super::{BitOp, IntegerOp, Lowered, Scalar, Slot, Vector, unsupported};
use crate::parse::{Register, Type};

const INTEGERS: &str = "u16 u32 u64 s16 s32 s64";
const PACKED_TOO: &str = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";
/// The carry flag, under a number that no declared register has.
const CARRY: Register = Register { id: u32::MAX, bits: 32 };
pub(super) const ADD: [Vector; 2] = [Vector::Add32, Vector::Add64];
pub(super) const SUBTRACT: [Vector; 2] = [Vector::Subtract32, Vector::Subtract64];
const MULTIPLY_ADD: [Vector; 2] = [Vector::MultiplyAdd32, Vector::MultiplyAdd64];

impl Lowering<'_, '_, '_> {
    /// Emits an operation on `ty`, or on each of its halves.
    fn integer(&mut self, operation: IntegerOp, ty: Type, d: Slot, src: &[Slot]) {
        let element = if ty.is_packed() { Type { bits: 16, ..ty } } else { ty };
        self.scalar(Scalar::Integer(operation, element).for_type(ty), d, src);
    }

    pub fn add(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in(PACKED_TOO)?;
        let (d, src) = self.uniform(ty)?;
        let subtract = operation.starts_with("sub");
        let carries = [operation.ends_with('c'), self.modifiers.take("cc")];
        if carries != [false; 2] {
            self.add_with_carry(d, src, ty, subtract, carries);
            return Ok(());
        }
        match self.modifiers.take("sat") {
            false if !ty.is_packed() => {
                self.by_width(if subtract { SUBTRACT } else { ADD }, d, &src)
            }
            saturate => self.integer(IntegerOp::Add { subtract, saturate }, ty, d, &src),
        }
        Ok(())
    }

    fn add_with_carry(
        &mut self,
        d: Slot,
        [a, b]: [Slot; 2],
        ty: Type,
        subtract: bool,
        [carry_in, carry_out]: [bool; 2],
    ) {
        let (carry, result) = (self.register(CARRY), self.temp(d.is_wide()));
        // As in the hardware, subtraction adds the complement, so the flag is set when nothing is borrowed.
        let first = if carry_in { carry } else { self.constant(subtract.into(), false) };
        let sum =
            |shift| Scalar::Integer(IntegerOp::AddWithCarry { complement: subtract, shift }, ty);
        self.scalar(sum(0), result, &[a, b, first]);
        if carry_out {
            self.scalar(sum(ty.bits), carry, &[a, b, first]);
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
            self.product(d, [a, b, Slot::NONE], ty, part, narrow);
            return Ok(());
        }
        let c = self.src(3, result_ty)?;
        let carries = [operation == "madc", self.modifiers.take("cc")];
        if carries == [false; 2] && !self.modifiers.take("sat") {
            self.product(d, [a, b, c], ty, part, narrow);
            return Ok(());
        }
        let product = self.temp(d.is_wide());
        self.product(product, [a, b, Slot::NONE], ty, part, narrow);
        if carries == [false; 2] {
            self.integer(IntegerOp::Add { subtract: false, saturate: true }, ty, d, &[product, c]);
        } else {
            self.add_with_carry(d, [product, c], result_ty, false, carries);
        }
        Ok(())
    }

    /// A part of `a * b`, plus `c`. `narrow` takes 24 bits of each factor.
    fn product(&mut self, d: Slot, [a, b, c]: [Slot; 3], ty: Type, part: &str, narrow: bool) {
        let wide =
            if ty.is_signed() { Vector::MultiplyAddWideS32 } else { Vector::MultiplyAddWideU32 };
        let product = self.temp(d.is_wide());
        match (part, ty.bits, narrow) {
            ("lo", _, false) => return self.by_width(MULTIPLY_ADD, d, &[a, b, c]),
            ("wide", 32, _) => return self.vector(wide, d, &[a, b, c]),
            ("wide", _, _) => {
                let [a, b] = [a, b].map(|factor| self.extended(factor, ty));
                return self.by_width(MULTIPLY_ADD, d, &[a, b, c]);
            }
            ("hi", 32, false) => {
                let whole = self.temp(true);
                self.vector(wide, whole, &[a, b]);
                self.vector(Vector::High, product, &[whole]);
            }
            _ => {
                let (factor, high) =
                    if narrow { (Type { bits: 24, ..ty }, 16) } else { (ty, ty.bits) };
                let shift = if part == "hi" { high } else { 0 };
                self.integer(IntegerOp::Multiply { shift }, factor, product, &[a, b]);
            }
        }
        if c == Slot::NONE { self.copy(d, product) } else { self.by_width(ADD, d, &[product, c]) }
    }

    pub fn divide(&mut self, remainder: bool) -> Lowered {
        let ty = self.modifiers.ty_in(INTEGERS)?;
        let (d, src) = self.uniform::<2>(ty)?;
        match remainder {
            _ if ty.name == "u32" => self.vector(Vector::DivideU32 { remainder }, d, &src),
            true => self.integer(IntegerOp::Remainder, ty, d, &src),
            false => self.integer(IntegerOp::Divide, ty, d, &src),
        }
        Ok(())
    }

    pub fn extreme(&mut self, max: bool) -> Lowered {
        let ty = self.modifiers.ty_in(PACKED_TOO)?;
        let (d, [a, b]) = self.uniform(ty)?;
        let (relu, signed) = (self.modifiers.take("relu"), ty.is_signed());
        if relu || ty.is_packed() {
            self.integer(IntegerOp::Extreme { max, relu }, ty, d, &[a, b]);
        } else if d.is_wide() {
            let first = self.temp(false);
            self.vector(Vector::Less64 { flip: max.into(), signed }, first, &[a, b]);
            self.choose(d, [a, b, first]);
        } else {
            let vectors = [[Vector::MinU32, Vector::MinS32], [Vector::MaxU32, Vector::MaxS32]];
            let src = [a, b].map(|slot| self.extended(slot, ty));
            self.vector(vectors[usize::from(max)][usize::from(signed)], d, &src);
        }
        Ok(())
    }

    pub fn difference(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in(INTEGERS)?;
        let (d, [a]) = self.uniform(ty)?;
        match operation {
            "neg" => self.by_width(SUBTRACT, d, &[Slot::NONE, a]),
            "abs" => self.integer(IntegerOp::Difference, ty, d, &[a]),
            _ => {
                let src = self.uniform::<3>(ty)?.1;
                self.integer(IntegerOp::Difference, ty, d, &src);
            }
        }
        Ok(())
    }

    pub fn dot_product(&mut self, four: bool) -> Lowered {
        let first_byte = if four || self.modifiers.one_of("lo hi")? == "lo" { 0 } else { 2 };
        let types = [self.modifiers.ty_in("u32 s32")?, self.modifiers.ty_in("u32 s32")?];
        let (terms, signed) = (if four { 4 } else { 2 }, types.map(Type::is_signed));
        let (d, src) = self.uniform::<3>(Type::U32)?;
        self.scalar(Scalar::Bits(BitOp::DotProduct { terms, first_byte, signed }), d, &src);
        Ok(())
    }
}
