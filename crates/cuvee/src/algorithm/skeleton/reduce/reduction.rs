//! The operations of the reductions that the library knows, which no call has to trace.

use std::rc::Rc;

use crate::algorithm::parts::{Operation, Partial, choose};
use crate::algorithm::skeleton::Frame;
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::constant;
use crate::kernel::raw::{Binary, Comparison, Type, Value};

/// What a reduction does with its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// Adds them, field by field.
    Sum,
    /// Combines them in order by the traced operation. Without a seed, the result is an `Option`.
    Traced,
    /// Of `bool`s.
    Any,
    All,
    /// The least of some indices, as an `Option`.
    First,
    /// The least or the greatest number, as an `Option`. An item that also has an index before the
    /// number gives the index instead, and the earliest of those that tie.
    Min,
    Max,
}

impl Reduction {
    /// Whether later items cannot change a total once it has left the identity.
    pub(super) fn can_stop_early(self) -> bool {
        matches!(self, Self::Any | Self::All | Self::First)
    }

    pub(super) fn operation(self, frame: &Frame) -> Operation<'_> {
        match self {
            Self::Sum | Self::Traced => frame.operation(),
            Self::Any => Operation::binary(Binary::Or, constant(Type::Bool, false)),
            Self::All => Operation::binary(Binary::And, constant(Type::Bool, true)),
            Self::First => Operation::binary(Binary::Min, constant(Type::U64, u64::MAX)),
            Self::Min | Self::Max => self.extreme(&frame.trace.result_types(Role::Chain)),
        }
    }

    /// The operation of `Min` or `Max`, for items of these types.
    pub(in crate::algorithm::skeleton) fn extreme(self, fields: &[Type]) -> Operation<'static> {
        let better = match self {
            Self::Min => (Binary::Min, Comparison::Lt),
            _ => (Binary::Max, Comparison::Gt),
        };
        let apply = move |a: &[Value], b: &[Value], _| match (a, b) {
            (&[a_index, a_number], &[b_index, b_number]) => {
                let beats = |x: Value, y| x.compare(better.1, y);
                let wins_tie = !beats(a_number, b_number) & b_index.lt(a_index);
                choose(beats(b_number, a_number) | wins_tie, b, a)
            }
            _ => vec![a[0].binary(better.0, b[0])],
        };
        let types = fields.iter().copied().map(signed).collect();
        Operation { types, identity: None, apply: Rc::new(apply), of_warp: None }
    }

    /// An item's values as the operation takes them.
    pub(in crate::algorithm::skeleton) fn prepare(
        self,
        operation: &Operation<'_>,
        values: &[Value],
    ) -> Partial {
        match self {
            Self::Min | Self::Max => {
                let ordinal =
                    |value: &Value| flip_negative(value.bitcast(signed(value.ty())), value.ty());
                Partial::certain(values.iter().map(ordinal).collect())
            }
            _ => operation.widen(values),
        }
    }

    /// The fields of the result.
    pub(super) fn finish(self, frame: &Frame, total: Partial) -> Vec<Value> {
        match self {
            Self::Traced if frame.trace.routine(Role::Seed).is_none() => {
                Partial { values: frame.narrow(&total), ..total }.as_maybe()
            }
            Self::Sum | Self::Traced | Self::Any | Self::All => frame.narrow(&total),
            Self::First => vec![total.value().ne(u64::MAX), total.value()],
            Self::Min | Self::Max => {
                let ty = frame.trace.result_types(Role::Chain)[0];
                let values = vec![from_ordinal(total.value(), ty)];
                Partial { values, ..total }.as_maybe()
            }
        }
    }
}

/// The number that [`prepare`](Reduction::prepare) has made this of.
pub(in crate::algorithm::skeleton) fn from_ordinal(ordinal: Value, ty: Type) -> Value {
    flip_negative(ordinal, ty).bitcast(ty)
}

/// The signed integer that has the size of a float. An integer stays as it is.
fn signed(ty: Type) -> Type {
    match ty {
        Type::F16 | Type::BF16 => Type::I16,
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        integer => integer,
    }
}

/// Flips the magnitude in the [`signed`] bits of a negative float, so that they order as
/// `total_cmp` does. Doing it again gives them back.
fn flip_negative(bits: Value, of: Type) -> Value {
    match of.is_float() {
        true => bits ^ ((bits >> (of.bits() - 1)).to_bits() >> 1).bitcast(bits.ty()),
        false => bits,
    }
}
