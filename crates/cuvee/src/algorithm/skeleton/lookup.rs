//! Reads tables, an element at a time or for a run of items at once.

use super::Frame;
use super::inline::and;
use crate::algorithm::parts::{Unaligned, branch, choose, load_bytes, pieces, recut};
use crate::algorithm::trace::{Hole, Role};
use crate::kernel::raw::{Access, Binary, Id, Op, Type, Value};

/// A run that is read as the aligned words around it keeps so many elements from the table's ends.
const MARGIN: u32 = 4;

/// How a value changes from one item to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Growth {
    None,
    /// Or it wraps around.
    ByOne,
    Unknown,
}

impl Frame {
    /// The fields of an element. Out of range they are `default`, or zeros if that is empty.
    ///
    /// The index's own check keeps it in range, so an item past the end may read too.
    pub fn look_up(
        &self,
        buffer: u32,
        index: Value,
        default: &[Value],
        is_wanted: Option<Value>,
    ) -> Vec<Value> {
        let table = self.table(buffer);
        let in_range = is_below(index, table.len);
        let at = table.element(unsigned(index)).with(Access::ReadOnly);
        let at = at.when(and(is_wanted, in_range));
        let fields = load_bytes(at, &(table.layout.fields)(), table.layout.align);
        if default.is_empty() { fields } else { choose(in_range, &fields, default) }
    }

    /// The chain's lookups that gain from [`look_up_run`](Self::look_up_run): those of narrow
    /// elements, whose index is the item's position plus something that all items share.
    pub fn run_lookups(&self, run: usize) -> Vec<Id> {
        let (trace, closures) = (&self.trace, &self.trace.closures);
        let mut growths = vec![Growth::Unknown; closures.len()];
        let mut found = Vec::new();
        for id in trace.statements(Role::Chain) {
            let of: Vec<_> = closures.operands(id).iter().map(|it| growths[it.index()]).collect();
            growths[id.index()] = match (closures[id].op, trace.hole(id), &of[..]) {
                (
                    _,
                    Some(Hole::Read(buffer) | Hole::CheckedRead(buffer)),
                    [_, Growth::ByOne, ..],
                ) => {
                    let bytes = self.table(buffer).layout.bytes as usize;
                    let fills_words = (1..4).contains(&bytes) && (run * bytes).is_multiple_of(4);
                    found.extend(fills_words.then_some(id));
                    Growth::Unknown
                }
                (_, Some(Hole::Position), _) => Growth::ByOne,
                (_, Some(Hole::Length | Hole::Len(_)), _) => Growth::None,
                (op, ..) if op.is_pure() && of.iter().all(|&it| it == Growth::None) => Growth::None,
                _ if !closures[id].ty.is_integer() => Growth::Unknown,
                (Op::Copy | Op::Cast, _, [Growth::ByOne])
                | (Op::Binary(Binary::Add | Binary::Sub), _, [Growth::ByOne, Growth::None])
                | (Op::Binary(Binary::Add), _, [Growth::None, Growth::ByOne]) => Growth::ByOne,
                _ => Growth::Unknown,
            };
        }
        found
    }

    /// What such a lookup gives for each item of a run, from its operands for each. Away from the ends of
    /// the table, that takes one check and a load for each word.
    pub fn look_up_run(&self, buffer: u32, operands: &[Vec<Value>]) -> Vec<Vec<Value>> {
        let (table, run) = (self.table(buffer), operands.len() as u32);
        let [first, last] = [0, operands.len() - 1].map(|item| operands[item][1]);
        let [low, high] = [first, last].map(unsigned);
        let is_inner = is_below(last, table.len - table.len.min(MARGIN))
            & high.ge(MARGIN + run - 1)
            & (high - low).eq(run - 1);
        let words = pieces(run * table.layout.bytes, 4);
        let as_words = || {
            let around = Unaligned::new(table.element(low).with(Access::ReadOnly));
            around.load(around.aligned, words.len() as u32)
        };
        let one_by_one = || {
            let each = operands.iter().flat_map(|it| self.look_up(buffer, it[1], &it[2..], None));
            recut(&Vec::from_iter(each), &words)
        };
        let types = (table.layout.fields)();
        let all =
            recut(&branch(is_inner, &words, as_words, one_by_one), &types.repeat(run as usize));
        all.chunks(types.len()).map(<[_]>::to_vec).collect()
    }
}

/// An index that is in range, in a type that addresses take.
fn unsigned(index: Value) -> Value {
    index.cast(Type::unsigned(index.ty().bytes().max(4)))
}

/// Whether `index` is in range. One of 32 bits or fewer takes one comparison and not two.
pub(super) fn is_below(index: Value, len: Value) -> Value {
    if index.ty().bytes() == 8 {
        return index.cast(Type::U64).lt(len);
    }
    let [low, high] = if index.ty().is_signed() { len.min(1u64 << 31) } else { len }.split();
    index.cast(Type::U32).lt(low) | high.ne(0)
}
