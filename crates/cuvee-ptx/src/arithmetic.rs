//! Integer and floating-point arithmetic. Integers wrap; floats round to nearest and never fuse.

use std::fmt::Display;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use crate::{Operand, Type, Value};

impl<'k> Value<'k> {
    /// The value in the type that instructions compute in.
    pub(crate) fn widened(self) -> Self {
        self.cast(self.ty.widened())
    }

    /// An operand of this value's type, spelled for an instruction on the widened type.
    #[track_caller]
    pub(crate) fn peer(self, operand: impl Operand<'k>) -> String {
        match self.ty.is_half() {
            true => operand.to_value(self.kernel, self.ty).widened().to_string(),
            false => operand.spell(self.kernel, self.ty),
        }
    }

    /// Applies the integer or the float form of an instruction to this value and `others`.
    #[track_caller]
    fn arithmetic(self, integer: Option<&str>, float: Option<&str>, others: &[String]) -> Self {
        let opcode = if self.ty.is_float() { float } else { integer };
        let Some(opcode) = opcode.filter(|_| self.ty != Type::Bool) else {
            panic!("{} does not apply to {:?}", integer.or(float).unwrap_or_default(), self.ty);
        };
        let wide = self.widened();
        let mut operands: Vec<&dyn Display> = vec![&wide];
        operands.extend(others.iter().map(|other| other as &dyn Display));
        self.kernel.compute(wide.ty, format_args!("{opcode}.{}", wide.ty), &operands).cast(self.ty)
    }

    /// `self * factor + addend`, rounded once for `F32` and `F64`.
    #[track_caller]
    pub fn mul_add(self, factor: impl Operand<'k>, addend: impl Operand<'k>) -> Self {
        self.arithmetic(Some("mad.lo"), Some("fma.rn"), &[self.peer(factor), self.peer(addend)])
    }

    /// The upper half of the full product of two 32-bit or 64-bit integers.
    #[track_caller]
    pub fn mul_high(self, other: impl Operand<'k>) -> Self {
        assert!(self.ty.bytes() >= 4, "mul_high does not apply to {:?}", self.ty);
        self.arithmetic(Some("mul.hi"), None, &[self.peer(other)])
    }

    /// The 64-bit product of two 32-bit integers.
    #[track_caller]
    pub fn mul_wide(self, other: impl Operand<'k>) -> Self {
        let product = match self.ty {
            Type::U32 => Type::U64,
            Type::I32 => Type::I64,
            ty => panic!("mul_wide does not apply to {ty:?}"),
        };
        let opcode = format_args!("mul.wide.{}", self.ty);
        self.kernel.compute(product, opcode, &[&self, &self.peer(other)])
    }

    /// The lesser value. A NaN loses to a number.
    #[track_caller]
    pub fn min(self, other: impl Operand<'k>) -> Self {
        self.arithmetic(Some("min"), Some("min"), &[self.peer(other)])
    }

    /// The greater value. A NaN loses to a number.
    #[track_caller]
    pub fn max(self, other: impl Operand<'k>) -> Self {
        self.arithmetic(Some("max"), Some("max"), &[self.peer(other)])
    }

    /// The magnitude. The least signed integer stays as it is.
    #[track_caller]
    pub fn abs(self) -> Self {
        match self.ty {
            ty if ty.is_float() => (self.to_bits() & (u64::MAX >> (65 - ty.bits()))).bitcast(ty),
            ty if ty.is_signed() => self.arithmetic(Some("abs"), None, &[]),
            _ => self,
        }
    }

    /// The correctly rounded square root of a float.
    #[track_caller]
    pub fn sqrt(self) -> Self {
        self.arithmetic(None, Some("sqrt.rn"), &[])
    }
}

macro_rules! operators {
    ($($(#[$doc:meta])* $trait:ident $method:ident $integer:literal $float:expr;)*) => {$(
        $(#[$doc])*
        impl<'k, O: Operand<'k>> $trait<O> for Value<'k> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: O) -> Self {
                self.arithmetic(Some($integer), $float, &[self.peer(other)])
            }
        }
    )*};
}

operators! {
    Add add "add" Some("add.rn");
    Sub sub "sub" Some("sub.rn");
    Mul mul "mul.lo" Some("mul.rn");
    /// An integer divided by zero gives an unspecified value.
    Div div "div" Some("div.rn");
    /// Integers only. The remainder by zero is an unspecified value.
    Rem rem "rem" None;
}

impl Neg for Value<'_> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        match self.ty {
            // PTX's `neg` and `abs` need not keep the payload of a NaN, as Rust's do.
            ty if ty.is_float() => (self.to_bits() ^ (1u64 << (ty.bits() - 1))).bitcast(ty),
            ty => self.kernel.constant(ty, 0) - self,
        }
    }
}
