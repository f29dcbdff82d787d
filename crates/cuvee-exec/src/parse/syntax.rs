//! A parsed function body, with its names resolved.

use std::ops::Range;

use super::{Class, Type};
use crate::number::Format;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u32,
    /// The number of a `.file`, and a line in it.
    pub source: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// An index into the module's variables.
    Variable(u32),
    /// An index into the module's shared variables.
    Shared(u32),
    Function(u32),
    /// Local memory or a device function's parameter, at this offset in the call's frame.
    Frame {
        offset: u32,
        bytes: u32,
    },
    /// A kernel's parameter at this offset.
    Param(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register {
    pub id: u32,
    /// 1 for a predicate.
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(u64),
    /// The bits of a `0f` literal.
    Single(u32),
    Double(f64),
}

impl Number {
    /// The bits of this constant where a value of type `ty` is wanted.
    pub fn bits_as(self, ty: Type) -> u64 {
        match (self, ty.class) {
            (Self::Integer(value), Class::Predicate) => u64::from(value != 0).wrapping_neg(),
            (Self::Integer(value), Class::Float(format @ (Format::F32 | Format::F64))) => {
                format.nearest(value as i64 as f64)
            }
            (Self::Integer(value), _) => value,
            (Self::Single(bits), Class::Float(format)) if format != Format::F32 => {
                format.nearest(f32::from_bits(bits).into())
            }
            (Self::Single(bits), _) => bits.into(),
            (Self::Double(value), _) if ty.bits == 64 => value.to_bits(),
            (Self::Double(value), _) => ty.format().unwrap_or(Format::F32).nearest(value),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand<'a> {
    Register(Register),
    /// `!p`
    Not(Register),
    /// `a.b3210`, which only the video instructions take.
    Selected(Register, &'a str),
    /// `%tid.x` and the like.
    Special(&'a str),
    Number(Number),
    /// A symbol's address plus an offset.
    Symbol(Symbol, u64),
    /// A register plus an offset, outside brackets.
    Sum(Register, u64),
    /// An index into [`Body::labels`].
    Label(u32),
    /// `[base + offset]`. Texture instructions may put a sampler in the brackets; that is dropped.
    Address(Box<Operand<'a>>),
    /// `[map, {x, y}]`: a tensor map's address or a texture's handle, and then the coordinates.
    Indexed(Vec<Operand<'a>>),
    /// `{a, b}`, a vector register, or the halves of a 128-bit one.
    Vector(Vec<Operand<'a>>),
    /// `(a, b)` in a call.
    List(Vec<Operand<'a>>),
    /// `a|b`
    Pair(Box<[Operand<'a>; 2]>),
    /// `_`
    Sink,
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction<'a> {
    /// The operation with its modifiers: `ld.global.f32`.
    pub opcode: std::borrow::Cow<'a, str>,
    /// A predicate, and whether it is negated.
    pub guard: Option<(Register, bool)>,
    pub operands: Vec<Operand<'a>>,
    pub position: Position,
}

/// What one use of a label refers to.
#[derive(Clone, Debug)]
pub(crate) enum Label {
    /// The instruction with this index.
    Code(u32),
    /// `.branchtargets`: these entries of [`Body::labels`].
    Table(Range<u32>),
    /// `.callprototype` or `.calltargets`.
    Prototype,
}

/// A device function's parameter or result.
#[derive(Clone, Debug)]
pub(crate) struct Formal {
    /// Its bytes in the frame.
    pub place: Range<u32>,
    /// The register that stands for it, if it was declared as one.
    pub register: Option<Register>,
}

#[derive(Debug, Default)]
pub(crate) struct Body<'a> {
    pub instructions: Vec<Instruction<'a>>,
    pub labels: Vec<Label>,
    pub params: Vec<Formal>,
    pub results: Vec<Formal>,
    pub frame_bytes: u32,
    pub frame_align: u32,
}
