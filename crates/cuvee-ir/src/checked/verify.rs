//! Refuses a function that the checks could not answer for: one with unchecked instructions that no
//! `unsafe` code has vouched for, or one that is not well formed.

use super::access::{ArrayAccess, ArrayLayout};
use crate::{Function, Id, MemoryKind, Op, Refusal, Type, WARP_SIZE};

/// Past this the checks and the assembler take many seconds.
const MOST_INSTRUCTIONS: usize = 1 << 17;

/// What every GPU allows for a block.
const MOST_THREADS: u64 = 1024;
const DEEPEST_BLOCK: u32 = 64;

/// The most scalars that one access moves to or from registers.
const MOST_SCALARS: u64 = 1024;

pub(super) fn verify(function: &Function) -> Result<(), Refusal> {
    let threads = verify_size(function)?;
    // Where the innermost region around each value ends.
    let (mut ends, mut open) = (Vec::with_capacity(function.len()), vec![function.body().end]);
    for id in function.ids() {
        let op = function[id].op;
        let refuse = |problem: String, remedy: &str| {
            Err(Refusal::new(problem, remedy).at(function.line(id), "here"))
        };
        let is_in_reach = |operand: &Id| ends.get(operand.index()).is_some_and(|&end| end > id);
        let access = ArrayAccess::of(function, id);
        if let Some(scalars) = access.and_then(|it| it.scalars()).filter(|&it| it > MOST_SCALARS) {
            return refuse(
                format!("this moves {scalars} numbers at once, and the limit is {MOST_SCALARS}"),
                "Index the array in memory, without copying all of it.",
            );
        }
        if access.is_some_and(|it| it.is_atomic && it.array.memory.kind == MemoryKind::Local) {
            return refuse(
                "local memory has no atomics".into(),
                "No other thread can reach it, so read and write it plainly.",
            );
        }
        if access.is_some_and(|it| it.is_atomic && it.array.memory.surface.is_some()) {
            return refuse(
                "a surface has no atomics".into(),
                "Gather the values in a buffer, and copy that to the array.",
            );
        }
        if !function.operands(id).iter().all(is_in_reach) || !is_well_formed(function, id) {
            return refuse(
                format!("{op:?} is malformed"),
                "Record it with the builder's own calls.",
            );
        }
        if is_unchecked(function, id) && !function[id].is_trusted {
            return refuse(
                "a safe kernel cannot use raw memory or raw instructions".into(),
                "Reach memory through the kernel's arguments, or use an `unsafe` block.",
            );
        }
        if op.needs_whole_warps() && !threads.is_multiple_of(WARP_SIZE.into()) {
            return refuse(
                format!(
                    "this needs whole warps, and a block of {threads} threads has a partial one"
                ),
                "Make the number of threads a multiple of 32.",
            );
        }
        if op == Op::End {
            open.pop();
        }
        ends.push(*open.last().expect("the builder pairs each end with a start"));
        open.extend(op.region_end());
    }
    Ok(())
}

/// Gives the number of threads in a block.
fn verify_size(function: &Function) -> Result<u64, Refusal> {
    let [x, y, z] = function.bounds().exact_threads.unwrap_or_default();
    let threads = u64::from(x).saturating_mul(u64::from(y) * u64::from(z));
    if !(1..=MOST_THREADS).contains(&threads) || z > DEEPEST_BLOCK {
        return Err(Refusal::new(
            format!("a block cannot have {x} by {y} by {z} threads"),
            format!("Give it 1 to {MOST_THREADS} threads, with at most {DEEPEST_BLOCK} along z."),
        ));
    }
    if function.len() > MOST_INSTRUCTIONS {
        return Err(Refusal::new(
            format!("it has {} operations, and the limit is {MOST_INSTRUCTIONS}", function.len()),
            "Unroll less, or keep a large array in local memory.",
        ));
    }
    if function.parameters().len() > 1 || !function.storage().is_empty() {
        return Err(Refusal::new(
            "it declares parameters or memory behind the checks' back",
            "Take parameters in its signature, and memory from its block.",
        ));
    }
    Ok(threads)
}

fn is_unchecked(function: &Function, id: Id) -> bool {
    match function[id].op {
        Op::Array(memory) => {
            matches!(function.memory(memory).kind, MemoryKind::Input | MemoryKind::Output)
        }
        op => {
            matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. })
                || matches!(op, Op::Ptx(_) | Op::Print(_) | Op::Collective(_))
        }
    }
}

/// The builder gives every instruction operands of the right types. A `Rewriter` keeps those, but
/// can put any value of the same type in an operand's place, and copy from any function.
fn is_well_formed(function: &Function, id: Id) -> bool {
    match function[id].op {
        Op::External(..) | Op::AddressOf(_) => false,
        Op::Parameter { number, offset } => {
            let parameter = function.parameters().get(number as usize);
            parameter.is_some_and(|parameter| offset + function[id].ty.bytes() <= parameter.bytes)
        }
        Op::Array(memory) => {
            let is_first =
                |(other, array): (Id, ArrayLayout<'_>)| other == id || array.id != memory;
            let is_known = function.memories.get(memory.0 as usize).is_some_and(|memory| {
                !memory.fields.contains(&Type::Bool) && memory.element_bytes() > 0
            });
            is_known && ArrayLayout::all(function).take_while(|array| array.0 <= id).all(is_first)
        }
        Op::Read { .. } | Op::Write { .. } | Op::Update(_) => {
            ArrayAccess::of(function, id).is_some_and(|access| fits_its_array(function, access))
        }
        _ => true,
    }
}

fn fits_its_array(function: &Function, access: ArrayAccess<'_>) -> bool {
    let ArrayLayout { memory, lengths, .. } = access.array;
    let checks_its_axis = |(axis, &check): (usize, &Id)| {
        let is_last = axis + 1 == access.checks.len();
        matches!(function[check].op, Op::Check { span, .. } if span == 1 || span > 1 && is_last)
            && lengths.get(axis) == Some(&function.operands(check)[1])
    };
    if !access.checks.iter().enumerate().all(checks_its_axis) {
        return false;
    }
    let Some(scalars) = access.scalars() else { return false };
    let (skipped, moved): (_, Vec<_>) = match function[access.id].op {
        Op::Write { skipped, .. } => (skipped as usize, access.values.to_vec()),
        Op::Update(_) => (0, vec![access.id]),
        _ => (0, function.parts(access.id).collect()),
    };
    let expected = memory.fields.iter().cycle().take(scalars as usize).skip(skipped);
    expected.take(moved.len()).copied().eq(moved.iter().map(|&value| function[value].ty))
        && (!access.is_atomic || scalars == 1)
        && !(access.writes && memory.kind == MemoryKind::Input)
}
