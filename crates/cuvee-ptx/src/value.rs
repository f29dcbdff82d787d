use std::fmt::{self, Display};

use crate::types::REGISTER_CLASSES;
use crate::{Kernel, Type};

/// A register that is written once. Its operators and methods append instructions to its kernel.
#[derive(Clone, Copy)]
pub struct Value<'k> {
    pub(crate) kernel: &'k Kernel,
    pub(crate) ty: Type,
    pub(crate) number: u32,
}

impl<'k> Value<'k> {
    /// The value's type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The kernel that the value belongs to.
    pub fn kernel(self) -> &'k Kernel {
        self.kernel
    }

    /// The same register under another type.
    pub(crate) fn retyped(self, ty: Type) -> Self {
        debug_assert_eq!(self.ty.class(), ty.class());
        Self { ty, ..self }
    }

    #[track_caller]
    pub(crate) fn expect(self, ty: Type) -> Self {
        assert!(self.ty == ty, "expected a value of type {ty:?}, found {:?}", self.ty);
        self
    }

    pub(crate) fn copied(self) -> Self {
        self.kernel.compute(self.ty, format_args!("mov.{}", self.ty.register_suffix()), &[&self])
    }
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", REGISTER_CLASSES[self.ty.class()].1, self.number)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}: {:?}", self.ty)
    }
}

/// A [`Value`], or a Rust number or `bool` that takes the type that the instruction needs.
pub trait Operand<'k>: Copy {
    /// The operand in a register of type `ty`.
    fn to_value(self, kernel: &'k Kernel, ty: Type) -> Value<'k>;

    /// The operand as an instruction spells it: a register or an immediate.
    #[track_caller]
    fn spell(self, kernel: &'k Kernel, ty: Type) -> String {
        self.to_value(kernel, ty).to_string()
    }
}

impl<'k> Operand<'k> for Value<'k> {
    #[track_caller]
    fn to_value(self, _: &'k Kernel, ty: Type) -> Value<'k> {
        self.expect(ty)
    }
}

impl<'k> Operand<'k> for bool {
    #[track_caller]
    fn to_value(self, kernel: &'k Kernel, ty: Type) -> Value<'k> {
        kernel.from_bits(Type::Bool, self.into()).expect(ty)
    }
}

macro_rules! integer_operands {
    ($($integer:ty)*) => {$(
        impl<'k> Operand<'k> for $integer {
            #[track_caller]
            fn to_value(self, kernel: &'k Kernel, ty: Type) -> Value<'k> {
                if ty.is_float() {
                    return (self as f64).to_value(kernel, ty);
                }
                kernel.from_bits(ty, self as u64)
            }

            #[track_caller]
            fn spell(self, kernel: &'k Kernel, ty: Type) -> String {
                if ty.is_integer() {
                    return integer_immediate(ty, self as u64);
                }
                self.to_value(kernel, ty).to_string()
            }
        }
    )*};
}
integer_operands!(i32 u32 i64 u64 usize);

macro_rules! float_operands {
    ($($float:ty)*) => {$(
        impl<'k> Operand<'k> for $float {
            #[track_caller]
            fn to_value(self, kernel: &'k Kernel, ty: Type) -> Value<'k> {
                assert!(ty.is_float(), "expected a value of type {ty:?}, found the float {self}");
                match ty {
                    Type::F64 => kernel.from_bits(ty, f64::from(self).to_bits()),
                    _ => kernel.from_bits(Type::F32, (self as f32).to_bits().into()).cast(ty),
                }
            }
        }
    )*};
}
float_operands!(f32 f64);

/// The low bits of `bits`, extended to the register that holds `ty`.
fn integer_immediate(ty: Type, bits: u64) -> String {
    let unused = 64 - ty.bits();
    let extended = match ty.is_signed() {
        true => ((bits << unused) as i64 >> unused) as u64,
        false => bits << unused >> unused,
    };
    let register = if ty.bytes() == 8 { extended } else { extended & u64::from(u32::MAX) };
    if register < 1 << 16 { register.to_string() } else { format!("{register:#x}") }
}

/// A register that can be written again, to carry a value out of a branch or around a loop.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'k>(Value<'k>);

impl<'k> Variable<'k> {
    /// The present value. A later [`set`](Self::set) does not change it.
    pub fn get(self) -> Value<'k> {
        self.0.copied()
    }

    /// Replaces the value.
    #[track_caller]
    pub fn set(self, value: impl Operand<'k>) {
        let Value { kernel, ty, .. } = self.0;
        let value = value.spell(kernel, ty);
        kernel.emit(format_args!("mov.{} {}, {value}", ty.register_suffix(), self.0));
    }
}

impl Kernel {
    /// A number in a register of type `ty`.
    #[track_caller]
    pub fn constant<'k>(&'k self, ty: Type, number: impl Operand<'k>) -> Value<'k> {
        number.to_value(self, ty)
    }

    /// The value of type `ty` that has the low bits of `bits`.
    pub fn from_bits(&self, ty: Type, bits: u64) -> Value<'_> {
        let opcode = format!("mov.{}", ty.register_suffix());
        match ty {
            Type::Bool => self.compute(ty, opcode, &[&(bits & 1)]),
            _ => self.compute(ty, opcode, &[&integer_immediate(ty, bits)]),
        }
    }

    /// A variable that starts as `initial`.
    pub fn variable<'k>(&'k self, initial: Value<'k>) -> Variable<'k> {
        Variable(initial.copied())
    }
}
