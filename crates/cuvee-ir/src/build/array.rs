//! Checked arrays, and the other things that only a checked kernel can do.
//!
//! The operands of an access are the `Check`s of its indices, and not the indices themselves. So
//! no access can be recorded without them.

use std::panic::Location;

use super::address::assert_is_atomic;
use super::builder::push;
use super::{Value, constant, with};
use crate::{Atomic, Axis, Id, Memory, MemoryId, Op, Type};

/// An array with any number of axes, which is reached only through checked indices.
#[derive(Clone, Copy, Debug)]
pub struct Array(Value);

/// Consecutive scalars of an [`Array`], whose indices have been checked.
#[derive(Clone, Debug)]
pub struct Place {
    /// The array, the guard and the checks.
    operands: Vec<Value>,
    scalars: Vec<Type>,
}

impl Array {
    /// Declares an array, by the length and stride of each axis as `U64`s.
    ///
    /// The checks take an array in global memory only if it is [`trusted`](super::trusted): only
    /// its maker knows that the address and the axes are those of a buffer.
    #[track_caller]
    pub fn new(memory: Memory, address: Option<Value>, axes: &[(Value, Value)]) -> Self {
        let mut operands = vec![address.unwrap_or_else(|| constant(Type::U64, 0))];
        operands.extend(axes.iter().map(|axis| axis.0).chain(axes.iter().map(|axis| axis.1)));
        assert!(operands.iter().all(|operand| operand.ty() == Type::U64), "axes count in u64");
        let id = with(|builder| {
            builder.function.memories.push(memory);
            MemoryId(builder.function.memories.len() as u32 - 1)
        });
        Self(push(Op::Array(id), Type::Bool, &operands))
    }

    /// The instruction that declared it.
    pub fn id(self) -> Id {
        self.0.id()
    }

    /// The array's description and the lengths of its axes, unless it cannot be used here.
    #[track_caller]
    fn describe(self) -> Option<(Memory, Vec<Value>)> {
        let id = self.0.usable_id();
        with(|builder| {
            let Op::Array(memory) = builder.function[id].op else { return None };
            let axes = &builder.function.operands(id)[1..];
            let lengths = axes[..axes.len() / 2].iter().map(|&len| builder.value(len)).collect();
            Some((builder.function.memory(memory).clone(), lengths))
        })
    }

    /// The length of an axis, as a `U64`.
    #[track_caller]
    pub fn len(self, axis: usize) -> Value {
        self.describe().map_or_else(|| constant(Type::U64, 0), |(_, lengths)| lengths[axis])
    }

    /// Checks `U64` indices for the first axes, and gives `span` elements from there along the last
    /// of those. Axes after it are taken whole, and must have constant lengths.
    ///
    /// It is `None` if the array belongs to another kernel or an ended region, which is refused.
    #[track_caller]
    pub fn at(self, indices: &[Value], span: u32, guard: Value) -> Option<Place> {
        let (memory, lengths) = self.describe()?;
        assert!(indices.len() <= lengths.len(), "the array has {} axes", lengths.len());
        assert!(span == 1 || span > 1 && !indices.is_empty(), "a span lies along an axis");
        let mut operands = vec![self.0, guard.expect(Type::Bool)];
        for (axis, (&index, &len)) in indices.iter().zip(&lengths).enumerate() {
            let span = if axis + 1 == indices.len() { span } else { 1 };
            operands.push(check(index, span, len, &memory.name));
        }
        let whole = lengths[indices.len()..].iter().map(|len| len.known_bits());
        let whole = whole.product::<Option<u64>>().expect("only constant axes are taken whole");
        Some(Place { operands, scalars: memory.fields.repeat(span as usize * whole as usize) })
    }
}

impl Place {
    /// Reads every scalar. An atomic access takes one.
    #[track_caller]
    pub fn read(&self, is_atomic: bool) -> Vec<Value> {
        assert!(!is_atomic || self.scalars.len() == 1, "an atomic access takes one scalar");
        let (op, line) = ((Op::Read { is_atomic }, Type::Bool), Location::caller());
        with(|builder| builder.push_parts(op, &self.operands, self.scalars.iter().copied(), line))
    }

    /// Writes the scalars from number `skipped` on. An atomic access takes one.
    #[track_caller]
    pub fn write(&self, skipped: usize, values: &[Value], is_atomic: bool) {
        assert!(!is_atomic || self.scalars.len() == 1, "an atomic access takes one scalar");
        let types = self.scalars[skipped..][..values.len()].iter().copied();
        assert!(types.eq(values.iter().map(|value| value.ty())), "the array has other types");
        let axes = self.operands.len() as u8 - 2;
        let op = Op::Write { axes, is_atomic, skipped: skipped as u32 };
        push(op, Type::Bool, &[&self.operands, values].concat());
    }

    /// Updates the one scalar atomically, and gives what it was.
    #[track_caller]
    pub fn update(&self, operation: Atomic, values: &[Value]) -> Value {
        assert_is_atomic(operation, values);
        assert!(self.scalars == [values[0].ty()], "the array has another type");
        push(Op::Update(operation), values[0].ty(), &[&self.operands, values].concat())
    }
}

/// Whether `index + span <= len`, for `U64`s. Where it is not, the launch fails and names `array`.
#[track_caller]
pub fn check(index: Value, span: u32, len: Value, array: &str) -> Value {
    let name = with(|builder| builder.intern(array));
    push(Op::Check { span, name }, Type::Bool, &[index.expect(Type::U64), len.expect(Type::U64)])
}

/// Where `condition` does not hold, the launch fails with this message. The thread goes on.
#[track_caller]
pub fn assert(condition: Value, message: &str) {
    let message = with(|builder| builder.intern(message));
    push(Op::Assert(message), Type::Bool, &[condition.expect(Type::Bool)]);
}

/// Prints the values by a format of C's `printf`. Integers of up to 32 bits and `Bool`s are passed
/// as `int`, and floats as `double`.
///
/// Nothing checks that the format fits them, so the checks take it only if it is
/// [`trusted`](super::trusted).
#[track_caller]
pub fn print(format: &str, values: &[Value]) {
    let format = with(|builder| builder.intern(format));
    push(Op::Print(format), Type::Bool, values);
}

/// Asks for a grid of so many blocks along an axis, if the launch names no grid.
#[track_caller]
pub fn request_blocks(axis: Axis, blocks: Value) {
    push(Op::RequestBlocks(axis), Type::Bool, &[blocks.expect(Type::U64)]);
}
