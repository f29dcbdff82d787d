// Two addresses for one function cost a second compile, and one address means the same code.
#![allow(unpredictable_function_pointer_comparisons)]

use std::hash::{Hash, Hasher};
use std::ops::Range;

use cuvee_ptx::{Type, Value};
use smallvec::SmallVec;

use crate::algorithm::kernel::{Frame, Geometry};

/// Writes the instructions of one operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lower {
    Unary(for<'k> fn(Value<'k>) -> Value<'k>),
    Binary(for<'k> fn(Value<'k>, Value<'k>) -> Value<'k>),
    Ternary(for<'k> fn(Value<'k>, Value<'k>, Value<'k>) -> Value<'k>),
}

/// Writes the body of a kernel.
pub(crate) type Generate = fn(&Frame<'_>) -> Geometry;

/// Everything that decides the text of a kernel.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub generator: Option<(&'static str, Generate)>,
    pub nodes: Vec<Node>,
    /// Lists of nodes: the results of routines and the values of stores.
    pub lists: SmallVec<[u32; 16]>,
    pub routines: Vec<Routine>,
    pub buffers: Vec<BufferShape>,
    /// Nodes that give the lengths of sources, where those are known only on the device.
    pub device_lengths: SmallVec<[u32; 2]>,
    /// Whether some source has a length that the host knows.
    pub has_host_length: bool,
    /// Whether the kernel can report an error.
    pub fallible: bool,
    pub host_words: u32,
    /// The shared memory that a block can have on the device.
    pub most_shared_bytes: u32,
}

/// Every call is hashed, so this takes one word for each node and leaves the rest to `Eq`.
impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.generator.map(|(_, generate)| generate).hash(state);
        for &Node { op, ty, args: [a, b, c] } in &self.nodes {
            let code = match op {
                Op::Apply(Lower::Unary(lower)) => lower as usize,
                Op::Apply(Lower::Binary(lower)) => lower as usize,
                Op::Apply(Lower::Ternary(lower)) => lower as usize,
                _ => 0,
            };
            let [a, b, c] = [a as usize, b as usize, c as usize];
            state.write_usize(code ^ ty as usize ^ a << 4 ^ b << 32 ^ c << 48);
        }
    }
}

impl Shape {
    pub fn routine(&self, role: Role) -> Option<&Routine> {
        self.routines.iter().find(|routine| routine.role == role)
    }

    pub fn list(&self, range: &Range<u32>) -> &[u32] {
        &self.lists[range.start as usize..range.end as usize]
    }

    /// The types of a routine's results.
    pub fn result_types(&self, role: Role) -> Vec<Type> {
        let results = self.routine(role).map_or(&[][..], |routine| self.list(&routine.results));
        results.iter().map(|&node| self.nodes[node as usize].ty).collect()
    }
}

/// One scalar operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Type,
    pub args: [u32; 3],
}

/// What a node does, with the meaning of its `args`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    /// `[number]`: an input of the routine.
    Input,
    /// `[word]`: a host value, passed as a parameter.
    Host,
    /// `[low, high]`: bits written into the kernel.
    Constant,
    /// `[buffer, word]`: a result that an earlier kernel left on the device.
    Recorded,
    /// The index of the item.
    Position,
    /// Whether that is zero, which for most of a thread's items is known not to be.
    IsFirst,
    /// The number of items.
    Length,
    /// `[buffer, field]`: a field of the item in a column.
    Column,
    /// `[node]`: that node's value for the item before this one.
    Previous,
    /// `[a, b, c]`: pure arithmetic on other nodes.
    Apply(Lower),
    /// `[index, guard, field]`: a field of an element of a table. Fields come in order.
    Read { buffer: u32 },
    /// `[key, len, counts_equal]`: how many elements of a sorted table come before the key.
    Search { buffer: u32 },
    /// `[index, guard, list]`: writes an element of a table.
    Write { buffer: u32 },
    /// `[failed, index, len]`: reports an index out of range.
    Fail,
}

/// The part that a routine plays in its kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Gives the item at a position.
    #[default]
    Chain,
    /// An associative operation. A reduction or a scan that has none adds, field by field.
    Combine,
    /// A value that changes nothing under `Combine`.
    Identity,
    /// A value that is combined once, before the first item.
    Seed,
    /// Turns what was combined into what is delivered.
    Finish,
    /// Gives host values that the generator itself needs.
    Settings,
}

/// A run of nodes that a kernel evaluates together.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Routine {
    pub role: Role,
    pub nodes: Range<u32>,
    /// A range of [`Shape::lists`].
    pub results: Range<u32>,
    /// The node that says whether the item passed its filters.
    pub keep: Option<u32>,
}

/// A buffer that the kernel is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BufferShape {
    pub usage: BufferUse,
    /// The types of an element's fields, which follow each other without gaps.
    pub fields: fn() -> Vec<Type>,
    /// The size of an element.
    pub bytes: u32,
    /// What the address is known to be a multiple of, up to 16.
    pub align: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BufferUse {
    /// Read once for each item, from the start.
    Column,
    /// Read once for each item, from the end.
    ReversedColumn,
    /// Written once for each item.
    Output,
    /// Both a `Column` and an `Output`.
    InPlace,
    /// Read or written at any index.
    Table,
    /// The record of an earlier kernel that may have failed.
    Status,
}

impl BufferShape {
    pub fn is_column(&self) -> bool {
        matches!(self.usage, BufferUse::Column | BufferUse::ReversedColumn | BufferUse::InPlace)
    }

    pub fn is_output(&self) -> bool {
        matches!(self.usage, BufferUse::Output | BufferUse::InPlace)
    }
}
