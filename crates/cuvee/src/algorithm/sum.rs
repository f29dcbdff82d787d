//! Addition field by field, for sums and for prefix sums.

use cuvee_ptx::Type;
use smallvec::SmallVec;

use super::call::Call;
use super::trace::{Leaf, Lower, Role, record, untyped_routine};
use super::val::Leaves;

pub(super) type Types = SmallVec<[Type; 8]>;

/// What a field is added up in. A 16-bit float would stop growing after a few thousand items.
fn total_type(ty: Type) -> Type {
    match ty {
        Type::F16 | Type::BF16 => Type::F32,
        _ if ty.bytes() < 4 => Type::U32,
        _ => ty,
    }
}

/// Closes the chain with `item` and traces `Combine`. Gives the types of the totals.
pub(super) fn trace_addition(call: &mut Call<'_>, item: &[Leaf]) -> Types {
    if item.iter().any(|leaf| leaf.ty == Type::Bool) {
        call.fail("a bool cannot be summed: cast it to a number, or filter and count");
    }
    let totals: Types = item.iter().map(|leaf| total_type(leaf.ty)).collect();
    record(|trace| {
        let widened: Leaves =
            item.iter().zip(&totals).map(|(&leaf, &ty)| trace.cast(leaf, ty)).collect();
        trace.close(&widened);
    });
    let both: Types = totals.iter().chain(&totals).copied().collect();
    untyped_routine(Role::Combine, &both, |inputs| {
        let (a, b) = inputs.split_at(totals.len());
        let add = Lower::Binary(|a, b| a + b);
        record(|trace| a.iter().zip(b).map(|(&a, &b)| trace.apply(a.ty, [a, b, a], add)).collect())
    });
    totals
}

/// Traces a routine that gives zeros, with the sign of `zero` for floats.
pub(super) fn trace_zeros(role: Role, types: &[Type], zero: f32) {
    let bits = |ty: Type| u64::from(ty.is_float() && zero.is_sign_negative()) << (ty.bits() - 1);
    untyped_routine(role, &[], |_| {
        record(|trace| types.iter().map(|&ty| trace.constant(ty, bits(ty))).collect())
    });
}

/// The totals, in the types of the item.
pub(super) fn narrow(totals: &[Leaf], item: &[Leaf]) -> Leaves {
    record(|trace| {
        totals.iter().zip(item).map(|(&total, field)| trace.cast(total, field.ty)).collect()
    })
}
