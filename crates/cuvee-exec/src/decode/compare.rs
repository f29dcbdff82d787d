//! Comparison and selection.

use super::lowering::{Lowering, by_width};
use super::mode::Mode;
use super::{Lowered, Slot};
use crate::number::Format;
use crate::parse::Type;

const COMPARABLE: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64 f16 f16x2 bf16 bf16x2";

/// The outcomes for which a comparison holds.
#[derive(Clone, Copy)]
pub(super) struct Relation {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Relation {
    pub fn named(name: &str) -> Self {
        let among = |names: &str| names.split(' ').any(|known| known == name);
        Self {
            less: among("ne lt le lo ls neu ltu leu num"),
            equal: among("eq le ge ls hs equ leu geu num"),
            greater: among("ne gt ge hi hs neu gtu geu num"),
            unordered: among("equ neu ltu leu gtu geu nan"),
        }
    }

    #[inline]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        less & self.less
            | equal & self.equal
            | greater & self.greater
            | !(less | equal | greater) & self.unordered
    }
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
        let &Comparison { ty, mut relation, flush, src, combine } = comparison;
        let Relation { less, equal, greater, unordered } = &mut relation;
        [less, equal, greater, unordered].into_iter().for_each(|outcome| *outcome ^= negate);
        let p = if combine.is_some() { self.temp(false) } else { d };
        match ty.format() {
            Some(Format::F32) if !flush => {
                self.binary(p, src, move |a: f32, b| relation.holds(a, b))
            }
            Some(Format::F64) => self.binary(p, src, move |a: f64, b| relation.holds(a, b)),
            Some(format) => {
                let mode = Mode { flush, ..Mode::plain(format) };
                self.lanes(p, &src, move |[a, b, ..]| {
                    let holds = relation.holds(mode.input(a >> shift), mode.input(b >> shift));
                    u64::from(holds).wrapping_neg()
                });
            }
            // Moving the value to the top drops what lies above it; flipping the sign bit orders it as unsigned.
            None => by_width!(src[0], T => {
                let (spare, bias) = (T::BITS - ty.bits, T::from(ty.is_signed()) << (T::BITS - 1));
                self.binary(p, src, move |a: T, b: T| relation.holds(a << spare ^ bias, b << spare ^ bias));
            }),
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
        if comparison.ty.is_packed() {
            self.compare(halves[1], &comparison, 16, false);
            self.lanes(d, &halves, move |[low, high, ..]| low & yes & 0xffff | (high & yes) << 16);
        } else {
            self.lanes(d, &halves[..1], move |[holds, ..]| holds & yes);
        }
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
        by_width!(d, T => self.ternary(d, src, |a: T, b: T, first: bool| if first { a } else { b }));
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
