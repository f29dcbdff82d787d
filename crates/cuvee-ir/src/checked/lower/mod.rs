//! Turns a checked function into one that has only what the hardware has: addresses in place of
//! arrays, comparisons in place of the checks that are left, and 32-bit arithmetic where it will do.

mod accesses;
mod failures;
mod narrow;
mod pairs;
mod storage;
mod surfaces;

pub(super) use failures::Failure;
use failures::Failures;
use rustc_hash::{FxHashMap, FxHashSet};
pub(super) use storage::SharedBytes;
use storage::Storage;

use super::symbolic::{Analysis, Verdict};
use crate::build::{self, Session, Value};
use crate::{Function, Id, MemoryId, Op, Refusal, Rewriter, Type};

pub(super) struct Lowered {
    pub function: Function,
    pub failures: Vec<Failure>,
    pub shared_bytes: SharedBytes,
}

pub(super) fn lower(
    analysis: &mut Analysis<'_, '_, '_>,
    needs_no_zeros: &FxHashSet<MemoryId>,
    report: &dyn Fn([Value; 3]),
) -> Result<Lowered, Refusal> {
    let source = analysis.function;
    let session = Session::like(source);
    let line = source.ids().next().map_or_else(build::here, |first| source.line(first));
    let (storage, shared_bytes) =
        build::at_line(line, || Storage::lay_out(analysis, needs_no_zeros))?;
    let mut copy = Rewriter::for_pass(source);
    copy.narrow_phis = narrow::phis(analysis);
    let (pairs, loaded_early) = (pairs::find(analysis), FxHashMap::default());
    let mut lowering =
        Lowering { analysis, storage, failures: Failures::new(), pairs, loaded_early };
    copy.copy(source.body(), &mut |copy, id| lowering.replace(copy, id));
    let Lowering { analysis, failures, .. } = lowering;
    let failures =
        build::at_line(line, || failures.finish(analysis.prover.oracle.program(), report));
    Ok(Lowered { function: session.finish()?, failures, shared_bytes })
}

struct Lowering<'s, 'f, 'o, 'a> {
    analysis: &'s mut Analysis<'f, 'o, 'a>,
    storage: Storage,
    failures: Failures,
    /// For the first of two reads that one load could serve, the second.
    pairs: FxHashMap<Id, Id>,
    /// The values of the reads that the first of a pair has loaded.
    loaded_early: FxHashMap<Id, Value>,
}

impl Lowering<'_, '_, '_, '_> {
    fn replace(&mut self, copy: &mut Rewriter<'_>, id: Id) -> bool {
        match copy.source[id].op {
            Op::Array(_) => self.storage.enter(copy.source, id),
            Op::Check { span, .. } => {
                let verdict = self.analysis.findings.verdicts.get(&id);
                let passes = match verdict {
                    Some(Verdict::Proved | Verdict::OnHost) => build::constant(Type::Bool, true),
                    _ => self.check(copy, id, span),
                };
                copy.define(id, passes);
            }
            Op::Assert(message) => {
                let failure = Failure::assertion(copy.source.line(id), copy.source.text(message));
                self.failures.note(failure, copy.operands(id)[0], None, None);
            }
            Op::Read { .. } | Op::Write { .. } | Op::Update(_) => self.access(copy, id),
            _ => return narrow::replace(&self.analysis.findings, copy, id),
        }
        true
    }

    fn check(&mut self, copy: &Rewriter<'_>, id: Id, span: u32) -> Value {
        let source = copy.source;
        let &[index, len] = source.operands(id) else { unreachable!("it was verified") };
        let Op::Check { name, .. } = source[id].op else { unreachable!("it is a check") };
        let [of_index, of_len] = [index, len].map(|id| self.analysis.findings.fit(id));
        // As a `U32`, a negative index is past every length that an `I32` holds.
        let is_narrow = of_len.unsigned && (of_index.unsigned || of_index.signed && of_len.signed);
        let ty = if is_narrow { Type::U32 } else { Type::U64 };
        let room = copy.value(len).cast(ty);
        let room = if span == 1 { room } else { room - room.min(span - 1) };
        let passes = copy.value(index).cast(ty).lt(room);

        let index = copy.value(index).cast(of_index.narrow_type().unwrap_or(Type::U64));
        let program = self.analysis.prover.oracle.program();
        let known_len = self.analysis.is_host[len.index()].then(|| program.import(source, len));
        let failure =
            Failure::index(source.line(id), source.text(name), span, index.ty(), known_len);
        self.failures.note(
            failure,
            passes,
            Some(index),
            known_len.is_none().then(|| copy.value(len)),
        );
        passes
    }
}
