use std::fmt;
use std::marker::PhantomData;

use super::builder::push;
use super::with;
use crate::{Id, Op, Type};

/// A result in the function that is being recorded. Its operators and methods append instructions.
///
/// It can be used until the region that it was made in ends.
#[derive(Clone, Copy)]
pub struct Value {
    id: Id,
    ty: Type,
    /// Sessions are numbered by thread, so a value must not leave its thread.
    pub(super) session: u32,
    not_send: PhantomData<*const ()>,
}

impl Value {
    #[inline]
    pub(super) fn new(id: Id, ty: Type, session: u32) -> Self {
        Self { id, ty, session, not_send: PhantomData }
    }

    /// The value's type.
    #[inline]
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The instruction that gives it.
    #[inline]
    pub fn id(self) -> Id {
        self.id
    }

    /// The same id, once it is certain that the value can be used here. If not, that is refused.
    #[track_caller]
    #[inline]
    pub fn usable_id(self) -> Id {
        let line = std::panic::Location::caller();
        with(|builder| builder.id_of(self, line))
    }

    /// Its bits, if it is a constant.
    #[track_caller]
    pub fn known_bits(self) -> Option<u64> {
        let id = self.usable_id();
        with(|builder| builder.function.constant(id))
    }

    /// The same value, as one that belongs to the innermost region.
    ///
    /// If such a value escapes its region by an assignment that no [`Variable`](super::Variable)
    /// knows of, its next use is refused. The original would make the assignment unconditional.
    #[track_caller]
    pub fn scoped(self) -> Self {
        push(Op::Copy, self.ty, &[self])
    }

    #[track_caller]
    #[inline]
    pub(super) fn expect(self, ty: Type) -> Self {
        assert!(self.ty == ty, "expected a value of type {ty}, found {}", self.ty);
        self
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.id, self.ty)
    }
}

/// A [`Value`], or a Rust number or `bool` that takes the type that the instruction needs.
pub trait Operand: Copy {
    /// The operand as a value of type `ty`.
    fn to_value(self, ty: Type) -> Value;
}

impl Operand for Value {
    #[track_caller]
    #[inline]
    fn to_value(self, ty: Type) -> Value {
        self.expect(ty)
    }
}

impl Operand for bool {
    #[track_caller]
    fn to_value(self, ty: Type) -> Value {
        from_bits(Type::Bool, self.into()).expect(ty)
    }
}

macro_rules! integer_operands {
    ($($integer:ty)*) => {$(
        impl Operand for $integer {
            #[track_caller]
            fn to_value(self, ty: Type) -> Value {
                if ty.is_float() { (self as f64).to_value(ty) } else { from_bits(ty, self as u64) }
            }
        }
    )*};
}
integer_operands!(i32 u32 i64 u64 usize);

impl Operand for f32 {
    #[track_caller]
    fn to_value(self, ty: Type) -> Value {
        f64::from(self).to_value(ty)
    }
}

impl Operand for f64 {
    #[track_caller]
    fn to_value(self, ty: Type) -> Value {
        assert!(ty.is_float(), "expected a value of type {ty}, found the float {self}");
        match ty {
            Type::F64 => from_bits(ty, self.to_bits()),
            _ => from_bits(Type::F32, (self as f32).to_bits().into()).cast(ty),
        }
    }
}

/// A number as a value of type `ty`.
#[track_caller]
pub fn constant(ty: Type, number: impl Operand) -> Value {
    number.to_value(ty)
}

/// The value of type `ty` that has the low bits of `bits`.
#[track_caller]
#[inline]
pub fn from_bits(ty: Type, bits: u64) -> Value {
    push(Op::Constant(bits & ty.mask()), ty, &[])
}
