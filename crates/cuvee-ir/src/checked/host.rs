//! The values of a kernel that depend only on its arguments and its grid, which the host can work
//! out before a launch.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::build::{self, Value};
use crate::{Function, Id, Op, Special, Type, evaluate};

/// What the host knows of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a> {
    /// The bytes of the kernel's one parameter.
    pub parameter: &'a [u8],
    /// The number of blocks along each axis.
    pub grid: [u32; 3],
}

/// Names a value of a [`HostProgram`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    ty: Type,
    operands: SmallVec<[HostId; 3]>,
}

/// Integer arithmetic on the arguments. Equal expressions are one value, in whichever version of a
/// function they stand, so what one pass assumes of them still means the same after another.
#[derive(Clone, Debug, Default)]
pub(super) struct HostProgram {
    nodes: Vec<Node>,
    known: FxHashMap<Node, HostId>,
}

/// For each instruction, whether the host can work it out.
pub(super) fn host_values(function: &Function) -> Vec<bool> {
    let mut is_host = Vec::with_capacity(function.len());
    for id in function.ids() {
        let is_possible = match function[id].op {
            Op::Constant(_) | Op::Parameter { .. } | Op::Special(Special::GridSize(_)) => true,
            Op::BitField | Op::PermuteBytes => false,
            op => op.is_arithmetic(),
        };
        let has_operands = function.operands(id).iter().all(|operand| is_host[operand.index()]);
        is_host.push(is_possible && has_operands && !function[id].ty.is_float());
    }
    is_host
}

impl HostProgram {
    pub fn add(&mut self, op: Op, ty: Type, operands: &[HostId]) -> HostId {
        let node = Node { op, ty, operands: operands.into() };
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            HostId(self.nodes.len() as u32 - 1)
        })
    }

    /// Adds a value for which [`host_values`] holds.
    pub fn import(&mut self, function: &Function, id: Id) -> HostId {
        let mut imported = FxHashMap::default();
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            let operands = function.operands(next);
            if let Some(&missing) = operands.iter().find(|&id| !imported.contains_key(id)) {
                pending.push(missing);
                continue;
            }
            let operands: Vec<_> = operands.iter().map(|operand| imported[operand]).collect();
            let node = match function[next].op {
                Op::Copy => operands[0],
                op => self.add(op, function[next].ty, &operands),
            };
            imported.insert(next, node);
            pending.pop();
        }
        imported[&id]
    }

    pub fn operands(&self, id: HostId) -> &[HostId] {
        &self.nodes[id.0 as usize].operands
    }

    pub fn op(&self, id: HostId) -> Op {
        self.nodes[id.0 as usize].op
    }

    /// Appends to `numbers` the values that it does not have yet.
    pub fn run(&self, arguments: Arguments<'_>, numbers: &mut Vec<i128>) {
        for Node { op, ty, operands } in &self.nodes[numbers.len()..] {
            let bits = match *op {
                Op::Special(Special::GridSize(axis)) => arguments.grid[axis as usize].into(),
                Op::Parameter { offset, .. } => {
                    let (mut word, len) = ([0; 8], ty.bytes() as usize);
                    word[..len].copy_from_slice(&arguments.parameter[offset as usize..][..len]);
                    u64::from_le_bytes(word)
                }
                op => {
                    let typed = |id: &HostId| {
                        let ty = self.nodes[id.0 as usize].ty;
                        (ty, numbers[id.0 as usize] as u64 & ty.mask())
                    };
                    let operands: SmallVec<[_; 3]> = operands.iter().map(typed).collect();
                    evaluate(op, *ty, &operands).expect("the host has all integer arithmetic")
                }
            };
            numbers.push(if *ty == Type::Bool { (bits != 0).into() } else { ty.number(bits) });
        }
    }

    /// The number of each value, for a launch.
    pub fn numbers(&self, arguments: Arguments<'_>) -> Vec<i128> {
        let mut numbers = Vec::with_capacity(self.nodes.len());
        self.run(arguments, &mut numbers);
        numbers
    }

    /// Computes a value in the function that is being recorded.
    pub fn record(&self, id: HostId) -> Value {
        let mut is_needed = vec![false; id.0 as usize + 1];
        is_needed[id.0 as usize] = true;
        for (number, node) in self.nodes[..is_needed.len()].iter().enumerate().rev() {
            for operand in &node.operands {
                is_needed[operand.0 as usize] |= is_needed[number];
            }
        }
        let (line, mut values) = (build::here(), FxHashMap::default());
        for ((number, node), _) in (0..).zip(&self.nodes).zip(is_needed).filter(|pair| pair.1) {
            let operands: Vec<_> = node.operands.iter().map(|id| values[id]).collect();
            let value = build::with(|builder| builder.push(node.op, node.ty, &operands, line));
            values.insert(HostId(number), value);
        }
        values[&id]
    }
}
