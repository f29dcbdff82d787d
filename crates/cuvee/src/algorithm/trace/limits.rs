//! Refuses a trace that must not become a kernel, before any time goes into compiling it.

use super::{Combiner, Hole, Role, TracedCall};
use crate::kernel::raw::{Id, Op, Type};

/// Every driver allows a kernel 4 KiB of parameters. The rest is what every chain passes.
const MOST_PASSED_BYTES: usize = 4096 - 48;

/// Each buffer passes its address and its length.
const BUFFER_BYTES: usize = 16;
pub(super) const MOST_BUFFERS: usize = MOST_PASSED_BYTES / BUFFER_BYTES;

/// The warps of a block exchange items of this many fields through its shared memory.
const MOST_COMBINED_FIELDS: usize = 128;

/// A tile of a sort or a merge has an item of this many 32-bit words for each thread.
const MOST_ORDERED_WORDS: u32 = 32;

/// Past this a kernel takes many seconds to compile.
const MOST_OPERATIONS: usize = 1 << 14;

impl TracedCall {
    pub fn problem(&self) -> Option<String> {
        let (trace, closures) = (&self.trace, &self.trace.closures);
        let is_sum = trace.skeleton.combines() && trace.routine(Role::Combine).is_none();
        let combined =
            if is_sum { trace.combined_types() } else { trace.result_types(Role::Combine) };
        let line_items = trace.line_holes().map(|id| closures.operands(id).len() - 1);
        let (fields, operations) =
            (line_items.fold(combined.len(), usize::max), trace.operations());
        let compared = trace.routine(Role::Less).map_or(0, |_| trace.item_words());
        let bytes = 4 * self.host_words.len() + BUFFER_BYTES * trace.buffers.len();
        Some(if let Some(id) = closures.ids().find(|&id| !self.allows(id)) {
            format!(
                "{}: the closure of an algorithm can only compute, and read the buffers that it \
                 captures. Write a kernel for anything else",
                closures.line(id)
            )
        } else if let Some(id) = closures.ids().find(|&id| self.strays(id)) {
            let line = closures.line(id);
            format!("{line}: a Val was used outside the closure that it belongs to")
        } else if let Some(id) = self.line_hole_in_region() {
            format!(
                "{}: all the items of a row or column take part in this, so it cannot be in a \
                 branch or a loop. Compute it before",
                closures.line(id)
            )
        } else if is_sum && combined.contains(&Type::Bool) || self.sums_a_line_of_bools() {
            "a bool cannot be summed: use `count_nonzero`, or cast it to a number".into()
        } else if bytes > MOST_PASSED_BYTES {
            format!(
                "the closures use {bytes} bytes of host values, and a chain takes \
                 {MOST_PASSED_BYTES}: put them in a buffer, and look them up"
            )
        } else if fields > MOST_COMBINED_FIELDS {
            format!(
                "items of {fields} fields cannot be combined: the limit is {MOST_COMBINED_FIELDS}"
            )
        } else if compared > MOST_ORDERED_WORDS {
            format!(
                "items of {compared} words cannot be sorted or merged: the limit is \
                 {MOST_ORDERED_WORDS}. Order their indices, and gather"
            )
        } else if operations > MOST_OPERATIONS {
            format!(
                "the chain has {operations} operations, and the limit is {MOST_OPERATIONS}: \
                 collect it part of the way"
            )
        } else {
            return None;
        })
    }

    /// Whether an instruction uses a value of another routine, of which one is nested.
    fn strays(&self, id: Id) -> bool {
        let own = self.trace.nest_of(id);
        self.trace.closures.operands(id).iter().any(|&operand| self.trace.nest_of(operand) != own)
    }

    fn line_hole_in_region(&self) -> Option<Id> {
        let (trace, allowed) = (&self.trace, Vec::from_iter(self.trace.line_holes()));
        let spans_line = |&id: &Id| trace.hole(id).is_some_and(Hole::spans_line);
        trace.closures.ids().filter(spans_line).find(|id| !allowed.contains(id))
    }

    fn sums_a_line_of_bools(&self) -> bool {
        let (trace, closures) = (&self.trace, &self.trace.closures);
        let is_sum = |&id: &Id| trace.line_operation(id) == Combiner::Sum;
        let mut operands = trace.line_holes().filter(is_sum).flat_map(|id| closures.operands(id));
        operands.any(|&id| closures[id].ty == Type::Bool)
    }

    /// Nothing checks the kernel of a chain, so its closures may not reach memory or other threads.
    fn allows(&self, id: Id) -> bool {
        let instruction = self.trace.closures[id];
        match instruction.op {
            Op::Nop | Op::Constant(_) | Op::Parameter { .. } | Op::Part(_) => true,
            Op::End | Op::Jump(_) | Op::Phi { .. } => true,
            Op::Check { .. } | Op::Assert(_) => true,
            Op::External(..) => self.trace.hole(id).is_some(),
            Op::Ptx(_) | Op::Print(_) => instruction.is_trusted,
            op => op.is_arithmetic() || op.region_end().is_some(),
        }
    }
}
