//! Logic, shifts and operations on bit fields.

use super::lowering::Lowering;
use super::{BitOp, IntegerOp, Lowered, Scalar, Slot, Vector};
use crate::number::low_bits;
use crate::parse::Type;

pub(super) const AND: [Vector; 2] = [Vector::And32, Vector::And64];
pub(super) const OR: [Vector; 2] = [Vector::Or32, Vector::Or64];
pub(super) const XOR: [Vector; 2] = [Vector::Xor32, Vector::Xor64];
pub(super) const SHIFT_LEFT: [Vector; 2] = [Vector::ShiftLeft32, Vector::ShiftLeft64];
pub(super) const SHIFT_RIGHT: [Vector; 2] = [Vector::ShiftRightU32, Vector::ShiftRightU64];
const SHIFT_RIGHT_SIGNED: [Vector; 2] = [Vector::ShiftRightS32, Vector::ShiftRightS64];

impl Lowering<'_, '_, '_> {
    /// `and`, `or` or `xor`. A predicate is all ones or all zeros, so this serves those too.
    pub fn bitwise(&mut self, operation: &str, d: Slot, src: [Slot; 2]) {
        let vectors = match operation {
            "and" => AND,
            "or" => OR,
            _ => XOR,
        };
        self.by_width(vectors, d, &src);
    }

    pub fn invert(&mut self, d: Slot, a: Slot) {
        let ones = self.constant(u64::MAX, d.is_wide());
        self.by_width(XOR, d, &[a, ones]);
    }

    /// The integer in the low bits of a slot, extended to all of it.
    pub fn extended(&mut self, a: Slot, ty: Type) -> Slot {
        match (if a.is_wide() { 64u32 } else { 32 }).saturating_sub(ty.bits) {
            0 => a,
            spare if ty.is_signed() => {
                let spare = self.constant(spare.into(), false);
                let raised = self.derived(SHIFT_LEFT, &[a, spare]);
                self.derived(SHIFT_RIGHT_SIGNED, &[raised, spare])
            }
            _ => {
                let kept = self.constant(low_bits(ty.bits), a.is_wide());
                self.derived(AND, &[a, kept])
            }
        }
    }

    pub fn logic(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("pred b16 b32 b64")?;
        let (d, [a]) = self.uniform(ty)?;
        match operation {
            "not" => self.invert(d, a),
            "cnot" => self.scalar(Scalar::Integer(IntegerOp::IsZero, ty), d, &[a]),
            "lop3" => {
                let (src, table) = (self.uniform::<3>(ty)?.1, self.immediate(4)?);
                self.scalar(Scalar::Bits(BitOp::LookUp(table as u8)), d, &src);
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
        let (d, a, by) = (self.dst(ty)?, self.src(1, ty)?, self.src(2, Type::U32)?);
        if let (true, 64, Ok(shift @ ..64)) = (left, ty.bits, self.immediate(2)) {
            self.vector(Vector::ScaledAdd64 { shift: shift as u32 }, d, &[a]);
            return Ok(());
        }
        let (vectors, a) = match (left, ty.is_signed()) {
            (true, _) => (SHIFT_LEFT, a),
            (false, true) => (SHIFT_RIGHT_SIGNED, self.extended(a, ty)),
            (false, false) => (SHIFT_RIGHT, self.extended(a, ty)),
        };
        self.by_width(vectors, d, &[a, by]);
        Ok(())
    }

    fn wraps(&mut self) -> Lowered<bool> {
        Ok(self.modifiers.one_of("wrap clamp")? == "wrap")
    }

    pub fn funnel_shift(&mut self) -> Lowered {
        let (left, wraps) = (self.modifiers.one_of("l r")? == "l", self.wraps()?);
        let ty = self.modifiers.ty_in("b32")?;
        let (d, src) = self.uniform::<3>(ty)?;
        self.vector(Vector::FunnelShift { left, wraps }, d, &src);
        Ok(())
    }

    pub fn scan_bits(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("b32 b64 u32 u64 s32 s64")?;
        let a = self.src(1, ty)?;
        let d = self.dst(if operation == "brev" { ty } else { Type::U32 })?;
        let scan = match operation {
            "popc" if ty.bits == 32 => {
                self.vector(Vector::CountOnes32, d, &[a]);
                return Ok(());
            }
            "popc" => IntegerOp::CountOnes,
            "clz" => IntegerOp::LeadingZeros,
            "brev" => IntegerOp::Reverse,
            "bfind" => IntegerOp::FindTop { as_shift: self.modifiers.take("shiftamt") },
            _ => {
                let src = self.uniform::<3>(Type::U32)?.1;
                self.scalar(Scalar::Bits(BitOp::NthSet), d, &src);
                return Ok(());
            }
        };
        self.scalar(Scalar::Integer(scan, ty), d, &[a]);
        Ok(())
    }

    pub fn bit_field(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("b32 b64 u32 u64 s32 s64")?;
        let (d, word) = (self.dst(ty)?, Type::U32);
        let (scalar, types) = match operation {
            "bfe" => (Scalar::Integer(IntegerOp::ExtractField, ty), &[ty, word, word][..]),
            "bfi" => (Scalar::Integer(IntegerOp::InsertField, ty), &[ty, ty, word, word][..]),
            "bmsk" => (Scalar::Bits(BitOp::Mask { wraps: self.wraps()? }), &[ty, word][..]),
            _ => (Scalar::Integer(IntegerOp::Extend { wraps: self.wraps()? }, ty), &[ty, word][..]),
        };
        let mut src = [Slot::NONE; 4];
        for (index, &ty) in types.iter().enumerate() {
            src[index] = self.src(index + 1, ty)?;
        }
        self.scalar(scalar, d, &src);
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
        self.scalar(Scalar::Bits(BitOp::Permute(selectors)), d, &src);
        Ok(())
    }
}
