//! What closures leave for the kernel to fill in.

use super::record;
use crate::algorithm::{Symbolic, Traceable, Val};
use crate::kernel::raw::{Op, Type, Value, build};

/// Declares the enum, and its way to and from the numbers of an [`Op::External`].
macro_rules! holes {
    ($($(#[$doc:meta])* $number:literal $name:ident $(($($field:ident),*))?,)*) => {
        /// An instruction that has a meaning only in a kernel. Its operands are given in brackets.
        ///
        /// No hole trusts its operands with the bounds of a buffer.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Hole {
            $($(#[$doc])* $name $(($(holes!(@u32 $field)),*))?,)*
        }

        impl Hole {
            #[inline]
            fn numbers(self) -> (u8, [u32; 2]) {
                match self {
                    $(Self::$name $(($($field),*))? => {
                        let [a, b, ..] = [$($($field,)*)? 0, 0];
                        ($number, [a, b])
                    })*
                }
            }

            pub(super) fn of(op: Op) -> Option<Self> {
                let Op::External(number, a, b) = op else { return None };
                match (number, [a, b]) {
                    $(($number, [$($($field,)*)? ..]) => Some(Self::$name $(($($field),*))?),)*
                    _ => None,
                }
            }
        }
    };
    (@u32 $field:ident) => { u32 };
}

holes! {
    /// An input of the routine.
    0 Input(number),
    /// `[results...]`: ends the routine.
    1 Return,
    /// The index of the item.
    2 Position,
    /// Whether that is zero, which for most of a thread's items is known not to be.
    3 IsFirst,
    /// The number of items.
    4 Length,
    /// `[value]`: that value for the item before this one.
    5 Previous,
    /// `[condition]`: drops the item unless it holds.
    6 Keep,
    /// A field of a column's item, of a record, or of what was last read from a table.
    7 Field(buffer, field),
    /// The number of elements in a table.
    8 Len(buffer),
    /// `[len, index, default...]`: reads an element of a table, or else takes the default.
    9 Read(buffer),
    /// `[len, index]`: the same, but an index out of range is an error.
    10 CheckedRead(buffer),
    /// `[len, key, counts_equal]`: how many elements of a sorted table come before the key.
    11 Search(buffer),
    /// `[index, fields...]`: writes an element of a sink, unless the index is out of range.
    12 Write(buffer),
    /// `[fails, index, len]`: reports an index out of range, if the item has been kept.
    13 Fail,
    /// The index of the item without so many low bits. What follows from it alone is computed once
    /// for the items that share it.
    14 Group(bits),
    /// Those low bits, as a `U32`. They are often a constant.
    15 PlaceInGroup(bits),
    /// `[a, b]`: reports two lengths, unless they are equal.
    16 Equal,
    /// `[len, item...]`: combines all the items of a row or a column by a [`Combiner`].
    17 ReduceLine(operation),
    /// `[len, item...]`: the same for the items up to and with this one.
    18 ScanLine(operation),
    /// `[len, item..., initial...]`: the same for the initial value and the items before this one.
    19 ScanLineBefore(operation),
    /// A field of what the last of those three gave.
    20 Combined(field),
    /// `[index, number]`: combines it atomically with an element of a sink, by a [`Combiner`] that
    /// is not traced.
    21 Accumulate(buffer, operation),
}

/// How a hole combines items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Combiner {
    /// As in the chain's reduction of that name.
    Sum,
    Min,
    Max,
    /// By the [`Role::Operation`](super::Role::Operation) with this number.
    Traced(u32),
}

impl Combiner {
    const KNOWN: [Self; 3] = [Self::Sum, Self::Min, Self::Max];

    pub fn number(self) -> u32 {
        match self {
            Self::Traced(routine) => routine + Self::KNOWN.len() as u32,
            known => Self::KNOWN.iter().take_while(|&&other| other != known).count() as u32,
        }
    }

    pub fn from_number(number: u32) -> Self {
        let traced = || Self::Traced(number - Self::KNOWN.len() as u32);
        Self::KNOWN.get(number as usize).copied().unwrap_or_else(traced)
    }
}

impl Hole {
    /// Whether every item of a row or a column must get here.
    pub fn spans_line(self) -> bool {
        matches!(self, Self::ReduceLine(_) | Self::ScanLine(_) | Self::ScanLineBefore(_))
    }

    #[inline]
    #[track_caller]
    pub fn leave(self, ty: Type, operands: &[Value]) -> Value {
        let (kind, numbers) = self.numbers();
        build::external(kind, numbers, ty, operands)
    }
}

/// The [`Field`](Hole::Field)s of a buffer.
pub(crate) fn fields_of<T: Traceable>(buffer: u32) -> T::Val {
    let mut fields = 0..;
    T::Val::from_leaves(&mut |ty| Hole::Field(buffer, fields.next().unwrap_or(0)).leave(ty, &[]))
}

/// The number of items, before any filter.
pub(crate) fn length() -> Val<usize> {
    Val::from_value(Hole::Length.leave(Type::U64, &[]))
}

/// The item's index in the source that is being traced.
pub(crate) fn position() -> Val<usize> {
    let own = || Val::from_value(Hole::Position.leave(Type::U64, &[]));
    match record(|recording| (recording.index, recording.is_reversed)) {
        (Some(index), _) => index,
        (None, true) => length() - Val::constant(1) - own(),
        (None, false) => own(),
    }
}

/// The quotient and the remainder of the item's [`position`] by `2^bits`.
pub(crate) fn position_in_groups(bits: u32) -> (Val<usize>, Val<u32>) {
    if record(|recording| recording.is_reversed || recording.index.is_some()) {
        let position = position().value();
        let rest = position.cast(Type::U32) & ((1 << bits) - 1);
        return (Val::from_value(position >> bits), Val::from_value(rest));
    }
    let group = Val::from_value(Hole::Group(bits).leave(Type::U64, &[]));
    (group, Val::from_value(Hole::PlaceInGroup(bits).leave(Type::U32, &[])))
}
