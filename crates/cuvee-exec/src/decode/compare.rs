//! Comparison and selection.

use super::bits::{AND, SHIFT_RIGHT};
use super::lowering::Lowering;
use super::{FloatOp, Lowered, Scalar, Slot, Test, Vector};
use crate::number::{Format, Mode, Relation};
use crate::parse::Type;

const COMPARABLE: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64 f16 f16x2 bf16 bf16x2";

/// The vector comparison that tests `relation`, and whether it takes the operands swapped.
fn vector_form(ty: Type, relation: Relation) -> Option<(Vector, bool)> {
    use Vector::*;
    // A vector comparison is false for NaNs, and for integers is true for just one outcome.
    let negated = match ty.format() {
        Some(_) => relation.unordered,
        None => {
            [relation.less, relation.equal, relation.greater].iter().filter(|&&it| it).count() > 1
        }
    };
    let Relation { less, equal, greater, .. } = relation.negated(negated);
    let flip = negated.into();
    let vector = match (ty.format(), ty.bits, [less || greater, equal]) {
        _ if less && greater => return None,
        (Some(Format::F32), _, [false, true]) => EqualF32 { flip },
        (Some(Format::F32), _, [true, false]) => LessF32 { flip },
        (Some(Format::F32), _, [true, true]) => AtMostF32 { flip },
        (Some(Format::F64), _, [false, true]) => EqualF64 { flip },
        (Some(Format::F64), _, [true, false]) => LessF64 { flip },
        (Some(Format::F64), _, [true, true]) => AtMostF64 { flip },
        (None, 64, [false, true]) => Equal64 { flip },
        (None, 64, [true, false]) => Less64 { flip, signed: ty.is_signed() },
        (None, _, [false, true]) => Compare32(Test::Equal, flip),
        (None, _, [true, false]) if ty.is_signed() => Compare32(Test::LessSigned, flip),
        (None, _, [true, false]) => Compare32(Test::LessUnsigned, flip),
        _ => return None,
    };
    Some((vector, greater))
}

/// A comparison of operands 1 and 2, perhaps combined with the predicate in operand 3.
struct Comparison {
    ty: Type,
    relation: Relation,
    flush: bool,
    src: [Slot; 2],
    combine: Option<(&'static str, Slot)>,
}

impl Lowering<'_, '_, '_> {
    fn comparison(&mut self) -> Lowered<Comparison> {
        let name = self
            .modifiers
            .one_of("eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan")?;
        let (ty, flush) = (self.modifiers.ty_in(COMPARABLE)?, self.modifiers.take("ftz"));
        let src = [self.src(1, ty)?, self.src(2, ty)?];
        let combine = match self.modifiers.any_of("and or xor") {
            Some(operation) => Some((operation, self.src(3, Type::PREDICATE)?)),
            None => None,
        };
        Ok(Comparison { ty, relation: Relation::named(name), flush, src, combine })
    }

    /// Sets `d` to the comparison of the operands shifted right by `shift`, negated if asked.
    fn compare(&mut self, d: Slot, comparison: &Comparison, shift: u32, negate: bool) {
        let &Comparison { ty, relation, flush, src, combine } = comparison;
        let relation = relation.negated(negate);
        let p = if combine.is_some() { self.temp(false) } else { d };
        let [a, b] = src.map(|slot| match ty.format() {
            None => self.extended(slot, ty),
            Some(Format::F32) => self.flushed(slot, flush),
            Some(_) if shift == 0 => slot,
            Some(_) => {
                let shift = self.constant(shift.into(), false);
                self.derived(SHIFT_RIGHT, &[slot, shift])
            }
        });
        match (vector_form(ty, relation), ty.format()) {
            (Some((vector, swapped)), _) => {
                self.vector(vector, p, &if swapped { [b, a] } else { [a, b] })
            }
            (None, Some(format)) => {
                let mode = Mode { flush, ..Mode::plain(format) };
                self.scalar(Scalar::Float(FloatOp::Compare(relation), mode), p, &[a, b]);
            }
            // For integers, `num` always holds and `nan` never does.
            (None, None) => {
                let answer = self.constant(u64::from(relation.equal).wrapping_neg(), false);
                self.copy(p, answer);
            }
        }
        if let Some((operation, other)) = combine {
            self.bitwise(operation, d, [p, other]);
        }
    }

    pub fn set_predicate(&mut self) -> Lowered {
        let (comparison, [p, q]) = (self.comparison()?, self.dst_pair(Type::PREDICATE)?);
        if q == Slot::NONE {
            self.compare(p, &comparison, 0, false);
            return Ok(());
        }
        // `q` is the upper half's result for a packed type, and otherwise the opposite of `p`.
        let (second, packed) = (self.temp(false), comparison.ty.is_packed());
        self.compare(second, &comparison, if packed { 16 } else { 0 }, !packed);
        self.compare(p, &comparison, 0, false);
        self.copy(q, second);
        Ok(())
    }

    pub fn set(&mut self) -> Lowered {
        let result_ty = self.modifiers.ty_in("u16 u32 s16 s32 f32 f16 f16x2 bf16 bf16x2")?;
        let (comparison, d) = (self.comparison()?, self.dst(result_ty)?);
        let yes = result_ty.format().map_or(u64::MAX, |format| format.nearest(1.0));
        let halves = [self.temp(false), self.temp(false)];
        self.compare(halves[0], &comparison, 0, false);
        let mut holds = halves[0];
        if comparison.ty.is_packed() {
            self.compare(halves[1], &comparison, 16, false);
            holds = self.temp(false);
            self.concatenate(holds, &halves, 16);
        }
        let yes =
            self.constant(if comparison.ty.is_packed() { yes << 16 | yes } else { yes }, false);
        self.by_width(AND, d, &[holds, yes]);
        Ok(())
    }

    pub fn select(&mut self, by_sign: bool) -> Lowered {
        let ty = self.modifiers.ty_in(COMPARABLE)?;
        let (d, [a, b]) = self.uniform(ty)?;
        let choice = if by_sign { self.is_not_negative()? } else { self.src(3, Type::PREDICATE)? };
        self.choose(d, [a, b, choice]);
        Ok(())
    }

    pub fn choose(&mut self, d: Slot, src: [Slot; 3]) {
        self.by_width([Vector::Select32, Vector::Select64], d, &src);
    }

    fn is_not_negative(&mut self) -> Lowered<Slot> {
        let (ty, flush) = (self.modifiers.ty_in("s32 f32")?, self.modifiers.take("ftz"));
        let src = [self.src(3, ty)?, Slot::NONE];
        let comparison =
            Comparison { ty, relation: Relation::named("ge"), flush, src, combine: None };
        let p = self.temp(false);
        self.compare(p, &comparison, 0, false);
        Ok(p)
    }
}
