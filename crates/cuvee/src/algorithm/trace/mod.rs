//! What a call's closures did, written down.
//!
//! Running the closures fills a [`ChainTrace`], which is both the recipe of the kernel and its key in
//! the cache. Host values and addresses are kept beside it, so they never cause a second kernel.

mod hole;
mod limits;
mod recorder;

use std::hash::{Hash, Hasher};
use std::ops::Range;

pub(crate) use hole::{Combiner, Hole, fields_of, length, position, position_in_groups};
pub(crate) use recorder::{TracedCall, Tracer, close, inputs, nest_since, open, record, routine};

use super::Traceable;
use super::skeleton::Skeleton;
use crate::algorithm::parts::VECTOR_BYTES;
use crate::kernel::raw::{Binary, Function, Id, Op, Type};

/// Everything that decides the text of a kernel.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct ChainTrace {
    pub skeleton: Skeleton,
    /// The instructions of all the routines, one after another.
    pub closures: Function,
    pub routines: Vec<Routine>,
    pub buffers: Vec<BufferLayout>,
    /// Whether a scan starts afresh with each run of keys. An item's first value says if it starts one.
    pub is_keyed: bool,
    /// Whether some source has a length that the host knows.
    pub has_host_length: bool,
    /// Whether the kernel can report an error even if no closure [can fail](Self::can_fail).
    pub fallible: bool,
    /// The shared memory that a block can have on the device.
    pub most_shared_bytes: u32,
    /// Whether its stream runs clusters of blocks. Only an arranged chain asks.
    pub has_clusters: bool,
}

/// Every call is hashed, so this leaves the small tables to `Eq`.
impl Hash for ChainTrace {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.skeleton, &self.closures).hash(state);
    }
}

impl ChainTrace {
    pub fn routine(&self, role: Role) -> Option<&Routine> {
        self.routines.iter().find(|routine| routine.role == role)
    }

    /// The instructions of a routine that are in no branch, loop or other routine.
    pub fn statements(&self, role: Role) -> impl Iterator<Item = Id> {
        let body = self.routine(role).expect("it has been traced").body.clone();
        self.closures
            .statements(body)
            .filter(move |&id| self.nest_of(id).is_none_or(|it| it == role))
    }

    /// The nested routine that an instruction is a part of, if any.
    pub fn nest_of(&self, id: Id) -> Option<Role> {
        let holds = |it: &&Routine| it.is_nested && (it.body.start..=it.body.end).contains(&id);
        self.routines.iter().find(holds).map(|routine| routine.role)
    }

    /// The reductions and scans that the chain applies along a row or a column.
    pub fn line_holes(&self) -> impl Iterator<Item = Id> {
        self.statements(Role::Chain).filter(|&id| self.hole(id).is_some_and(Hole::spans_line))
    }

    /// The operation of one of those.
    pub fn line_operation(&self, id: Id) -> Combiner {
        match self.hole(id) {
            Some(
                Hole::ReduceLine(number) | Hole::ScanLine(number) | Hole::ScanLineBefore(number),
            ) => Combiner::from_number(number),
            _ => unreachable!("it does not span a line"),
        }
    }

    /// The registers that an item of the chain takes.
    pub fn item_words(&self) -> u32 {
        let results =
            self.routine(Role::Chain).map(|routine| self.closures.operands(routine.body.end));
        results.into_iter().flatten().map(|&id| self.closures[id].ty.bytes().div_ceil(4)).sum()
    }

    /// The types of a routine's results.
    pub fn result_types(&self, role: Role) -> Vec<Type> {
        let results = self.routine(role).map(|routine| self.closures.operands(routine.body.end));
        results.into_iter().flatten().map(|&id| self.closures[id].ty).collect()
    }

    /// The types of the values that a scan or a reduction combines.
    pub fn combined_types(&self) -> Vec<Type> {
        let mut types = self.result_types(Role::Chain);
        types.drain(..usize::from(self.is_keyed));
        types
    }

    /// Whether a routine of two items gives the sum of their fields with this number.
    pub fn only_adds(&self, role: Role, field: usize) -> bool {
        let closures = &self.closures;
        let results = closures.operands(self.routine(role).expect("it was traced").body.end);
        let sum = closures.original(results[field]);
        let is_term = |input: usize| {
            let mut terms = closures.operands(sum).iter().map(|&id| closures.original(id));
            terms.any(|id| self.hole(id) == Some(Hole::Input(input as u32)))
        };
        closures[sum].op == Op::Binary(Binary::Add)
            && is_term(field)
            && is_term(results.len() + field)
    }

    /// How many neighbouring items share a [`Hole::Group`].
    pub fn group_len(&self) -> u32 {
        let bits = |id| if let Some(Hole::Group(bits)) = self.hole(id) { bits } else { 0 };
        1 << self.closures.ids().map(bits).max().unwrap_or(0)
    }

    /// The hole that an instruction is, if it is one.
    pub fn hole(&self, id: Id) -> Option<Hole> {
        Hole::of(self.closures[id].op)
    }

    /// Whether an instruction can make the algorithm fail.
    pub fn can_fail(&self, id: Id) -> bool {
        self.closures[id].op.can_fail()
            || matches!(self.hole(id), Some(Hole::CheckedRead(_) | Hole::Fail | Hole::Equal))
    }

    /// How many operations the closures have, which is a measure of the time to compile them.
    pub fn operations(&self) -> usize {
        let weight = |id| match self.closures[id].op {
            Op::Constant(_) | Op::Copy | Op::Nop | Op::End => 0,
            // It becomes a check, an address, a load and a choice.
            _ if matches!(self.hole(id), Some(Hole::Read(_))) => 4,
            _ => 1,
        };
        self.closures.ids().map(weight).sum()
    }

    /// The dynamic shared memory that the samples of searched tables take, of the most that a block
    /// can have. The rest does more good as cache for the tables.
    pub fn sample_bytes(&self, most_shared_bytes: u32) -> u32 {
        let searches = self.buffers.iter().any(|buffer| buffer.is_searched);
        if searches { 1 << (most_shared_bytes / 4).ilog2() } else { 0 }
    }
}

/// The part that a routine plays in its kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Gives the item at a position.
    #[default]
    Chain,
    /// An associative operation. A reduction or a scan that has none adds, field by field.
    Combine,
    /// A value that is combined once, before the first item.
    Seed,
    /// The closures that come after a scan, a sort, a merge or a reduction.
    Finish,
    /// Gives host values that the skeleton itself needs.
    Settings,
    /// Gives a length that the items must have, and that only the device knows.
    Length(u32),
    /// An associative operation that a closure applies along a row or a column.
    Operation(u32),
    /// Gives the number of segments, and that of their items.
    Segments,
    /// Gives the offset at which a segment starts.
    Offset,
    /// Gives the item of the other chain, in a merge.
    Second,
    /// Tells whether one item goes before another.
    Less,
    /// Gives an unsigned integer that has the same order as `Less`, or nothing if there is none.
    Key,
}

/// Instructions that a kernel inlines together.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Routine {
    pub role: Role,
    /// A [`Hole::Return`] stands at its end.
    pub body: Range<Id>,
    /// Whether it lies within the body of another, which passes over it.
    pub is_nested: bool,
}

/// What a kernel is compiled to know of a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(
    unpredictable_function_pointer_comparisons,
    reason = "two addresses for one function cost a second compile, and one means the same code"
)]
pub(crate) struct BufferLayout {
    pub usage: BufferUse,
    /// The types of an element's fields, which follow each other without gaps.
    pub fields: fn() -> Vec<Type>,
    /// The size of an element.
    pub bytes: u32,
    /// What the address is known to be a multiple of, up to 16.
    pub align: u32,
    pub is_searched: bool,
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
    /// Read at any index.
    Table {
        /// The `Record` that says how many of the elements count, unless all do.
        len: Option<u32>,
    },
    /// Written at any index.
    Sink,
    /// The results of an earlier kernel, of which one element is read.
    Record {
        first_word: u32,
        /// Whether they start with a status, whose error becomes this kernel's.
        has_status: bool,
    },
}

impl BufferLayout {
    pub fn new<T: Traceable>(usage: BufferUse, address: u64) -> Self {
        // Two classes of alignment keep the number of kernels small.
        let is_aligned =
            address.is_multiple_of(VECTOR_BYTES.into()) && usage != BufferUse::ReversedColumn;
        let align =
            if is_aligned { VECTOR_BYTES } else { VECTOR_BYTES.min(align_of::<T>() as u32) };
        let bytes = size_of::<T>() as u32;
        Self { usage, fields: field_types::<T>, bytes, align, is_searched: false }
    }

    pub fn is_column(&self) -> bool {
        matches!(self.usage, BufferUse::Column | BufferUse::ReversedColumn | BufferUse::InPlace)
    }

    pub fn is_output(&self) -> bool {
        matches!(self.usage, BufferUse::Output | BufferUse::InPlace)
    }
}

/// The types of the scalars in a `T`, in order.
fn field_types<T: Traceable>() -> Vec<Type> {
    let mut types = Vec::new();
    T::from_fields(&mut |ty| {
        types.push(ty);
        0
    });
    types
}
