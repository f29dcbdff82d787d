//! Orders a function's basic blocks so that divergent lanes meet again.
//!
//! A warp always runs its lanes that are furthest behind. If every block comes after those that lead
//! to it, and a loop's exits after all of the loop, lanes wait for each other where their paths join.
//! Compilers do not lay blocks out that way.

use super::{Lowered, Op, unsupported};
use crate::limits;
use crate::parse::{Body, Instruction, Label, Operand};

#[derive(Clone, Copy)]
pub(super) struct Block {
    /// Indices of instructions. The block that starts past the last is the implied return.
    pub start: usize,
    pub end: usize,
    pub falls_through: bool,
}

/// The instructions that a label operand stands for.
pub(super) fn destinations(body: &Body<'_>, operand: &Operand<'_>) -> Option<Vec<u32>> {
    let code = |label: &Label| match *label {
        Label::Code(index) => Some(index),
        _ => None,
    };
    let &Operand::Label(index) = operand else { return None };
    match &body.labels[index as usize] {
        Label::Table(range) => {
            range.clone().map(|index| code(&body.labels[index as usize])).collect()
        }
        label => Some(vec![code(label)?]),
    }
}

/// Where an instruction that ends a block may jump.
fn jumps(body: &Body<'_>, instruction: &Instruction<'_>) -> Option<Vec<u32>> {
    match instruction.opcode.split('.').next()? {
        "bra" | "brx" => destinations(body, instruction.operands.last()?),
        "ret" | "exit" | "trap" => Some(Vec::new()),
        _ => None,
    }
}

/// The blocks in the order of the text, and the successors of each.
fn graph(body: &Body<'_>) -> (Vec<Block>, Vec<Vec<usize>>) {
    let count = body.instructions.len();
    let mut starts = vec![0, count];
    for (index, instruction) in body.instructions.iter().enumerate() {
        if let Some(targets) = jumps(body, instruction) {
            starts.extend(targets.iter().map(|&target| target as usize).chain([index + 1]));
        }
    }
    starts.sort_unstable();
    starts.dedup();
    let node = |(index, &start): (usize, &usize)| {
        let end = starts.get(index + 1).copied().unwrap_or(count);
        let last = body.instructions[start..end].last();
        let targets = last.and_then(|last| jumps(body, last));
        let falls_through = last.is_some_and(|last| targets.is_none() || last.guard.is_some());
        let block_at = |target: u32| starts.partition_point(|&start| start < target as usize);
        let next = falls_through.then_some(index + 1);
        let successors = next.into_iter().chain(targets.into_iter().flatten().map(block_at));
        (Block { start, end, falls_through }, successors.collect())
    };
    starts.iter().enumerate().map(node).unzip()
}

/// The reachable blocks in reverse postorder, and the predecessors of each block.
fn search(mut successors: Vec<Vec<usize>>) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut predecessors = vec![Vec::new(); successors.len()];
    let (mut order, mut stack) = (Vec::new(), vec![0]);
    while let Some(&block) = stack.last() {
        match successors[block].pop() {
            Some(next) => {
                stack.extend((next != 0 && predecessors[next].is_empty()).then_some(next));
                predecessors[next].push(block);
            }
            None => order.extend(stack.pop()),
        }
    }
    order.reverse();
    (order, predecessors)
}

fn check_table_sizes(body: &Body<'_>) -> Lowered {
    let entries = body
        .labels
        .iter()
        .map(|label| if let Label::Table(range) = label { range.len() } else { 0 });
    let (entries, limit) = (entries.sum::<usize>(), limits::JUMP_TABLE_ENTRIES);
    if entries > limit {
        return unsupported(&format!(
            "{entries} entries of jump tables exceed the limit of {limit}"
        ));
    }
    Ok(())
}

pub(super) fn order(body: &Body<'_>) -> Lowered<Vec<Block>> {
    check_table_sizes(body)?;
    let (blocks, successors) = graph(body);
    let (order, predecessors) = search(successors);
    let mut rank = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(position, &block)| rank[block] = position);

    // Inner loops first, each block joins the loop of the header that it leads back to.
    let mut outermost: Vec<usize> = (0..blocks.len()).collect();
    let mut header_of = vec![None; blocks.len()];
    for &header in order.iter().rev() {
        let mut pending = predecessors[header].clone();
        while let Some(mut block) = pending.pop() {
            while outermost[block] != block {
                outermost[block] = outermost[outermost[block]];
                block = outermost[block];
            }
            if rank[block] > rank[header] {
                (outermost[block], header_of[block]) = (header, Some(header));
                pending.extend(&predecessors[block]);
            }
        }
    }

    let (mut members, mut stack) = (vec![Vec::new(); blocks.len()], Vec::new());
    for &block in order.iter().rev() {
        header_of[block].map_or(&mut stack, |header: usize| &mut members[header]).push(block);
    }
    let next = || {
        let block = stack.pop()?;
        stack.append(&mut members[block]);
        Some(blocks[block])
    };
    Ok(std::iter::from_fn(next).collect())
}

/// Whether each operation is the target of a jump.
pub(super) fn targets(ops: &mut [Op]) -> Vec<bool> {
    let mut is_target = vec![false; ops.len()];
    ops.iter_mut().flat_map(Op::targets).for_each(|target| is_target[*target as usize] = true);
    is_target
}
