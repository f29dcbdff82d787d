//! Does in 32 bits the 64-bit arithmetic whose values fit there. A GPU has no 64-bit integer unit,
//! so this is what lets a kernel count in `usize` at no cost.

use rustc_hash::FxHashMap;

use crate::build::{self, Value};
use crate::checked::symbolic::{Analysis, Findings, Fit};
use crate::{Binary, Id, Op, Rewriter, Type, Unary};

/// The phis that can be carried in a narrow type.
pub fn phis(analysis: &Analysis<'_, '_, '_>) -> FxHashMap<Id, Type> {
    let function = analysis.function;
    let phis = function.ids().filter(|&id| matches!(function[id].op, Op::Phi { .. }));
    phis.filter_map(|phi| Some((phi, analysis.findings.fit(phi).narrow_type()?))).collect()
}

/// Records a cheaper form of an instruction, if it has one.
pub fn replace(findings: &Findings, copy: &mut Rewriter<'_>, id: Id) -> bool {
    let cheaper = match findings.same_as.get(&id) {
        Some(&operand) => Some(copy.value(operand)),
        None => cheaper(findings, copy, id),
    };
    cheaper.map(|value| copy.define(id, value)).is_some()
}

fn cheaper(findings: &Findings, copy: &Rewriter<'_>, id: Id) -> Option<Value> {
    let source = copy.source;
    let (ty, operands) = (source[id].ty, source.operands(id));
    let op = match source[id].op {
        Op::Binary(Binary::SaturatingAdd) if findings.never_wraps.contains(&id) => {
            Op::Binary(Binary::Add)
        }
        op => op,
    };
    let is_wide = |id: &&Id| matches!(source[**id].ty, Type::U64 | Type::I64);
    let shared_fit =
        || operands.iter().filter(is_wide).map(|&id| findings.fit(id)).reduce(Fit::and);
    let apply = |narrow: Type, result: Type| {
        let cut =
            |id: &Id| if is_wide(&id) { copy.value(*id).cast(narrow) } else { copy.value(*id) };
        let values: Vec<_> = operands.iter().map(cut).collect();
        build::with(|builder| builder.push(op, result, &values, source.line(id))).cast(ty)
    };
    let narrow = match op {
        // The low bits of these depend only on the low bits of their operands.
        Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl)
        | Op::Binary(Binary::And | Binary::Or | Binary::Xor)
        | Op::Unary(Unary::Neg | Unary::Not)
        | Op::MulAdd
        | Op::Select => findings.fit(id).narrow_type(),
        Op::Binary(Binary::Div | Binary::Rem | Binary::Shr | Binary::Min | Binary::Max) => {
            shared_fit().filter(|fit| fit.unsigned).map(|_| Type::U32)
        }
        Op::Compare(_) => {
            // Extending by the sign keeps the order of unsigned numbers too.
            let (fit, is_signed) = (shared_fit()?, source[operands[0]].ty.is_signed());
            let narrow = if is_signed {
                fit.narrow_type()?
            } else {
                fit.narrow_type().and(Some(Type::U32))?
            };
            return Some(apply(narrow, Type::Bool));
        }
        Op::Cast if ty.is_float() => {
            return shared_fit().filter(|fit| fit.unsigned).map(|_| apply(Type::U32, ty));
        }
        _ => None,
    };
    match narrow {
        Some(narrow) => Some(apply(narrow, narrow)),
        None => (op != source[id].op).then(|| apply(ty, ty)),
    }
}
