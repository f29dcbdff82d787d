use crate::{Address, Value};

/// A read-modify-write of a 32-bit or 64-bit value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    /// Adds an integer or a float.
    Add,
    /// Keeps the lesser integer.
    Min,
    /// Keeps the greater integer.
    Max,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Replaces the value.
    Exchange,
    /// Adds one to a `U32`, or writes zero once it has reached the operand.
    WrappingIncrement,
}

impl Atomic {
    #[track_caller]
    fn suffix(self, operand: Value<'_>) -> String {
        let (ty, bits) = (operand.ty, operand.ty.bits());
        assert!(bits >= 32, "atomics do not apply to {ty:?}");
        match self {
            Self::Add if ty.is_float() => format!("add.{ty}"),
            Self::Add => format!("add.u{bits}"),
            Self::Min => format!("min.{ty}"),
            Self::Max => format!("max.{ty}"),
            Self::And => format!("and.b{bits}"),
            Self::Or => format!("or.b{bits}"),
            Self::Xor => format!("xor.b{bits}"),
            Self::Exchange => format!("exch.b{bits}"),
            Self::WrappingIncrement => format!("inc.{ty}"),
        }
    }
}

impl<'k> Address<'k> {
    /// Updates the value atomically, and returns what it was.
    #[track_caller]
    pub fn fetch(self, operation: Atomic, operand: Value<'k>) -> Value<'k> {
        let (old, suffix) = (self.destination(operand.ty), operation.suffix(operand));
        self.kernel.emit(format_args!("{}.{suffix} {old}, {self}, {operand}", self.opcode("atom")));
        old
    }

    /// Updates the value atomically without waiting for what it was. It cannot exchange or acquire.
    #[track_caller]
    pub fn update(self, operation: Atomic, operand: Value<'k>) {
        let suffix = operation.suffix(operand);
        self.kernel.emit(format_args!("{}.{suffix} {self}, {operand}", self.opcode("red")));
    }

    /// Writes `new` if the value has the bits of `expected`, and returns what it was.
    #[track_caller]
    pub fn compare_exchange(self, expected: Value<'k>, new: Value<'k>) -> Value<'k> {
        let (old, bits) = (self.destination(new.ty), expected.expect(new.ty).ty.bits());
        let opcode = self.opcode("atom");
        self.kernel.emit(format_args!("{opcode}.cas.b{bits} {old}, {self}, {expected}, {new}"));
        old
    }
}
