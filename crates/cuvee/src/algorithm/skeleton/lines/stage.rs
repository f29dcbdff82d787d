//! One reduction or scan that a closure applies along a line.

use crate::algorithm::parts::{Operation, Partial, cast_all};
use crate::algorithm::skeleton::evaluate::addition;
use crate::algorithm::skeleton::reduce::from_ordinal;
use crate::algorithm::skeleton::{Frame, Reduction};
use crate::algorithm::trace::{Combiner, Hole, Role};
use crate::kernel::raw::build::from_bits;
use crate::kernel::raw::{Id, Type, Value, WarpReduction};

pub(super) struct Stage<'f> {
    pub id: Id,
    pub operation: Operation<'f>,
    pub commutes: bool,
    hole: Hole,
    /// How an item becomes what the operation takes.
    reduction: Reduction,
    fields: Vec<Type>,
}

impl<'f> Stage<'f> {
    pub fn new(frame: &'f Frame, id: Id) -> Self {
        let (trace, closures) = (&frame.trace, &frame.trace.closures);
        let hole = trace.hole(id).expect("a stage is a hole");
        let mut fields: Vec<_> =
            closures.operands(id)[1..].iter().map(|&id| closures[id].ty).collect();
        if matches!(hole, Hole::ScanLineBefore(_)) {
            fields.truncate(fields.len() / 2);
        }
        let (reduction, operation) = match trace.line_operation(id) {
            Combiner::Sum => (Reduction::Sum, addition(&fields)),
            Combiner::Min => (Reduction::Min, extreme(Reduction::Min, &fields)),
            Combiner::Max => (Reduction::Max, extreme(Reduction::Max, &fields)),
            Combiner::Traced(number) => {
                (Reduction::Traced, frame.traced_operation(Role::Operation(number)))
            }
        };
        Self { id, operation, commutes: reduction != Reduction::Traced, hole, reduction, fields }
    }

    pub fn is_scan(&self) -> bool {
        !matches!(self.hole, Hole::ReduceLine(_))
    }

    /// What an item brings, from the operands of its hole.
    pub fn item(&self, operands: &[Value], live: Value) -> Partial {
        let item = self.reduction.prepare(&self.operation, &operands[1..=self.fields.len()]);
        self.operation.settle(item.only_if(live))
    }

    /// The result of a reduction.
    pub fn total(&self, total: &Partial) -> Vec<Value> {
        match self.reduction {
            Reduction::Min | Reduction::Max => vec![from_ordinal(total.value(), self.fields[0])],
            _ => cast_all(&total.values, &self.fields),
        }
    }

    /// The result of a scan for one item.
    pub fn scanned(&self, operands: &[Value], before: &Partial, item: &Partial) -> Vec<Value> {
        let operation = &self.operation;
        self.total(&match self.hole {
            Hole::ScanLine(_) => operation.combine(before, item),
            _ => operation.combine(&operation.widen(&operands[1 + self.fields.len()..]), before),
        })
    }
}

/// A line is never empty, so an identity can stand in for the items past its end.
fn extreme(reduction: Reduction, fields: &[Type]) -> Operation<'static> {
    let (operation, is_min) = (reduction.extreme(fields), reduction == Reduction::Min);
    let (&number, indices) = operation.types.split_last().expect("an item has a number");
    let worst = if is_min { number.range().1 } else { number.range().0 };
    let identity = indices.iter().map(|&ty| from_bits(ty, u64::MAX));
    let identity = Some(identity.chain([from_bits(number, worst as u64)]).collect());
    let has_instruction = matches!(operation.types[..], [Type::U32 | Type::I32]);
    let of_warp =
        has_instruction.then_some(if is_min { WarpReduction::Min } else { WarpReduction::Max });
    Operation { identity, of_warp, ..operation }
}
