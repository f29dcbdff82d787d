//! The video instructions. The SIMD ones are behind intrinsics such as `__vabsdiffu4`.

use super::lowering::Lowering;
use super::{Lowered, Scalar, ScalarVideo, Slot, Subword, Video, VideoOp, invalid, unsupported};
use crate::number::Relation;
use crate::parse::{Operand, Type};

impl Lowering<'_, '_, '_> {
    /// An operand, and the elements that its selector names, lowest first.
    fn selected(
        &mut self,
        index: usize,
        default: std::ops::Range<u32>,
    ) -> Lowered<(Slot, Vec<u32>)> {
        let Operand::Selected(register, selector) = *self.operand(index)? else {
            let slot = if index == 0 { self.dst(Type::U32)? } else { self.src(index, Type::U32)? };
            return Ok((slot, default.collect()));
        };
        let count = default.len();
        let digits = selector.chars().rev().map_while(|digit| digit.to_digit(2 * count as u32));
        let elements: Vec<u32> = digits.collect();
        if elements.len() + 1 != selector.len() {
            return invalid("a selector does not suit it");
        }
        Ok((self.target(&Operand::Register(register), Type::U32)?, elements))
    }

    fn video_op(&mut self, name: &str) -> Lowered<VideoOp> {
        Ok(match name {
            "add" => VideoOp::Add,
            "sub" => VideoOp::Subtract,
            "avrg" => VideoOp::Average,
            "absdiff" => VideoOp::Difference,
            "min" => VideoOp::Min,
            "max" => VideoOp::Max,
            "shl" | "shr" => {
                let wraps = self.modifiers.one_of("clamp wrap")? == "wrap";
                VideoOp::Shift { left: name == "shl", wraps }
            }
            _ => VideoOp::Compare(Relation::named(self.modifiers.one_of("eq ne lt le gt ge")?)),
        })
    }

    /// An operand, and the byte or half of it that its selector names.
    fn field(&mut self, index: usize, ty: Type) -> Lowered<(Slot, Subword)> {
        let (slot, elements) = self.selected(index, 0..2)?;
        let Operand::Selected(_, selector) = *self.operand(index)? else {
            return Ok((slot, Subword { ty, shift: 0 }));
        };
        let bits = if selector.starts_with('b') { 8 } else { 16 };
        match elements[..] {
            [element] if element * bits < 32 => {
                Ok((slot, Subword { ty: Type { bits, ..ty }, shift: element * bits }))
            }
            _ => invalid("a selector does not suit it"),
        }
    }

    pub fn scalar_video(&mut self, name: &str) -> Lowered {
        let mut ty = || self.modifiers.ty_in("u32 s32");
        let result_ty = if name == "set" { Type::U32 } else { ty()? };
        let (a_ty, b_ty) = (ty()?, ty()?);
        let (operation, saturate) = (self.video_op(name)?, self.modifiers.take("sat"));
        let second =
            self.modifiers.any_of("add min max").map(|it| self.video_op(it)).transpose()?;
        let [(d, to), (a, from_a), (b, from_b)] =
            [self.field(0, result_ty)?, self.field(1, a_ty)?, self.field(2, b_ty)?];
        if to.ty.bits < 32 || saturate && name == "add" && result_ty == Type::U32 {
            return unsupported("an H100 does not give this form the result that PTX defines");
        }
        let c = if self.has_operand(3) { self.src(3, Type::U32)? } else { self.constant(0, false) };
        let video =
            ScalarVideo { operation, result_ty, fields: [from_a, from_b], saturate, second };
        self.scalar(Scalar::WordVideo(Box::new(video)), d, &[a, b, c]);
        Ok(())
    }

    pub fn video(&mut self, operation: &str) -> Lowered {
        let name = &operation[1..operation.len() - 1];
        let count = if operation.ends_with('4') { 4 } else { 2 };
        let bits = 32 / count;
        let mut element = || self.modifiers.ty_in("u32 s32").map(|ty| Type { bits, ..ty });
        let result_ty = if name == "set" { Type::U32 } else { element()? };
        let (a_ty, b_ty) = (element()?, element()?);
        let operation = self.video_op(name)?;
        let (saturate, accumulate) = (self.modifiers.take("sat"), self.modifiers.take("add"));
        let (d, written) = self.selected(0, 0..count)?;
        let (a, from_a) = self.selected(1, 0..count)?;
        let (b, from_b) = self.selected(2, count..2 * count)?;
        if from_a.len() != count as usize || from_b.len() != count as usize {
            return invalid("a selector does not suit it");
        }
        let c = self.src(3, Type::U32)?;
        let elements = (0..count).filter(|index| written.contains(index));
        let elements =
            elements.map(|index| [index, from_a[index as usize], from_b[index as usize]]).collect();
        let types = [result_ty, a_ty, b_ty];
        let video = Video { operation, types, elements, saturate, accumulate };
        self.scalar(Scalar::Video(video), d, &[a, b, c]);
        Ok(())
    }
}
