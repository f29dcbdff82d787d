//! The operands of arrays and of their accesses, by name.

use crate::{Function, Id, Memory, MemoryId, Op};

/// An `Array` instruction.
#[derive(Clone, Copy)]
pub(super) struct ArrayLayout<'f> {
    pub id: MemoryId,
    pub memory: &'f Memory,
    pub address: Id,
    pub lengths: &'f [Id],
    pub strides: &'f [Id],
}

impl<'f> ArrayLayout<'f> {
    pub fn new(function: &'f Function, array: Id) -> Option<Self> {
        let Op::Array(id) = function[array].op else { return None };
        let (&address, axes) = function.operands(array).split_first()?;
        let (lengths, strides) = axes.split_at(axes.len() / 2);
        Some(Self { id, memory: function.memory(id), address, lengths, strides })
    }

    pub fn all(function: &'f Function) -> impl Iterator<Item = (Id, Self)> {
        function.ids().filter_map(|id| Some((id, Self::new(function, id)?)))
    }
}

/// A `Read`, `Write` or `Update`.
#[derive(Clone, Copy)]
pub(super) struct ArrayAccess<'f> {
    function: &'f Function,
    pub id: Id,
    pub array: ArrayLayout<'f>,
    pub guard: Id,
    pub checks: &'f [Id],
    pub values: &'f [Id],
    pub writes: bool,
    pub is_atomic: bool,
}

impl<'f> ArrayAccess<'f> {
    /// The access, if the instruction is one and its first operand is an array.
    pub fn of(function: &'f Function, id: Id) -> Option<Self> {
        let operands = function.operands(id);
        let array = ArrayLayout::new(function, function.original(*operands.first()?))?;
        let (axes, writes, is_atomic) = match function[id].op {
            Op::Read { is_atomic } => (operands.len() - 2, false, is_atomic),
            Op::Write { axes, is_atomic, .. } => (axes.into(), true, is_atomic),
            Op::Update(operation) => (operands.len() - 2 - operation.operands(), true, true),
            _ => return None,
        };
        let (checks, values) = operands[2..].split_at(axes);
        Some(Self { function, id, array, guard: operands[1], checks, values, writes, is_atomic })
    }

    pub fn new(function: &'f Function, id: Id) -> Self {
        Self::of(function, id).expect("the accesses were verified")
    }

    pub fn all(function: &'f Function) -> impl Iterator<Item = Self> {
        function.ids().filter_map(|id| Self::of(function, id))
    }

    pub fn index(&self, axis: usize) -> Id {
        self.function.operands(self.checks[axis])[0]
    }

    /// How many consecutive elements it takes along an axis that has an index.
    pub fn span_along(&self, axis: usize) -> u32 {
        match self.function[self.checks[axis]].op {
            Op::Check { span, .. } => span,
            _ => unreachable!("the accesses were verified"),
        }
    }

    /// The same along the last such axis. It is one along all others.
    pub fn span(&self) -> u32 {
        self.checks.len().checked_sub(1).map_or(1, |last| self.span_along(last))
    }

    /// The lengths of the axes that it takes whole.
    pub fn whole_lengths(&self) -> Option<Vec<u64>> {
        let whole = self.array.lengths.get(self.checks.len()..)?;
        whole.iter().map(|&len| self.function.constant(len)).collect()
    }

    /// How many scalars there are at its indices. A `Write` may take fewer.
    pub fn scalars(&self) -> Option<u64> {
        let each = u64::from(self.span()) * self.array.memory.fields.len() as u64;
        self.whole_lengths()?.into_iter().try_fold(each, u64::checked_mul)
    }

    /// What messages say that it does.
    pub fn verb(&self) -> &'static str {
        match (self.writes, self.is_atomic) {
            (true, true) => "updates it atomically",
            (true, false) => "writes it",
            (false, true) => "reads it atomically",
            (false, false) => "reads it",
        }
    }
}
