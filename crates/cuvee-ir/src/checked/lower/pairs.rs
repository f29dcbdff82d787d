//! Finds reads of neighbouring numbers, such as `x[2 * i]` and `x[2 * i + 1]`, that one load could serve.
//!
//! A load takes the cache as long for each line that its warp touches, however little it wants of it.

use rustc_hash::FxHashMap;

use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Analysis, Verdict};
use crate::{Id, MemoryKind, Op};

/// For each such read of an input, the later one of the next element.
pub(super) fn find(analysis: &Analysis<'_, '_, '_>) -> FxHashMap<Id, Id> {
    let (function, findings) = (analysis.function, &analysis.findings);
    let cannot_fail = |check: &Id| {
        matches!(findings.verdicts.get(check), Some(Verdict::Proved | Verdict::OnHost))
    };
    let is_plain = |access: &ArrayAccess<'_>| {
        let memory = access.array.memory;
        matches!(function[access.id].op, Op::Read { is_atomic: false })
            && (memory.kind == MemoryKind::Input && memory.surface.is_none())
            && (access.scalars() == Some(1) && findings.visits.contains_key(&access.id))
            && function.constant(access.guard) == Some(1)
            && access.checks.iter().all(cannot_fail)
    };
    let (mut pairs, mut unpaired) = (FxHashMap::default(), FxHashMap::default());
    for id in function.ids() {
        // The second may be in range only because of a branch between them.
        if function[id].op.region_end().is_some() || function[id].op == Op::End {
            unpaired.clear();
        }
        let Some(access) = ArrayAccess::of(function, id).filter(is_plain) else { continue };
        let offset = super::accesses::first_offset(analysis, access);
        let next = (access.array.id, &offset + 1);
        match unpaired.remove(&(access.array.id, offset)) {
            Some(first) => _ = pairs.insert(first, id),
            None if !next.1.is_lost() => _ = unpaired.insert(next, id),
            None => {}
        }
    }
    pairs
}
