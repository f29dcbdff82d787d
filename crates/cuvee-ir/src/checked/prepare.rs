//! Puts in what the block's shape and the launch make constant, so that the checks see plain sums.

use super::access::ArrayLayout;
use super::assumptions::Oracle;
use super::host::host_values;
use super::threads::Threads;
use crate::build::{self, Value};
use crate::{Axis, Function, Id, Op, Refusal, Rewriter, Special, Type, WARP_SIZE};

/// For each axis, whether the kernel asks for its block's place along it.
pub(super) fn axes_read(function: &Function) -> [bool; 3] {
    let is_live = function.liveness();
    let reads = |special| {
        function.ids().any(|id| is_live[id.index()] && function[id].op == Op::Special(special))
    };
    Axis::ALL.map(|axis| {
        reads(Special::BlockIndex(axis)) || axis == Axis::X && reads(Special::BlockRank)
    })
}

pub(super) fn prepare(source: &Function, oracle: &mut Oracle<'_>) -> Result<Function, Refusal> {
    let (threads, is_host, is_read) = (Threads::of(source), host_values(source), axes_read(source));
    let is_flat = Axis::ALL.map(|axis| {
        let blocks = oracle.grid_size(axis);
        axis != Axis::X && !is_read[axis as usize] && oracle.assume_equal(blocks, 1)
    });
    let special = |special| match special {
        Special::BlockSize(axis) => build::constant(Type::U32, threads.0[axis as usize]),
        Special::ThreadIndex(axis) if threads.0[axis as usize] == 1 => {
            build::constant(Type::U32, 0)
        }
        Special::GridSize(axis) if is_flat[axis as usize] => build::constant(Type::U32, 1),
        Special::BlockIndex(axis) if is_flat[axis as usize] => build::constant(Type::U32, 0),
        other => build::special(other),
    };
    let rank = |index: fn(Axis) -> Special, size: fn(Axis) -> Special, ty| {
        let digit =
            |rank: Value, axis| rank * special(size(axis)).cast(ty) + special(index(axis)).cast(ty);
        Axis::ALL.into_iter().rev().fold(build::constant(ty, 0), digit)
    };
    Rewriter::pass(source, |copy, id| {
        let value = match source[id].op {
            Op::Special(Special::Lane) => {
                rank(Special::ThreadIndex, Special::BlockSize, Type::U32) & (WARP_SIZE - 1)
            }
            Op::Special(Special::BlockRank) => {
                rank(Special::BlockIndex, Special::GridSize, Type::U64)
            }
            Op::Special(Special::BlockCount) => {
                let [x, y, z] =
                    Axis::ALL.map(|axis| special(Special::GridSize(axis)).cast(Type::U64));
                x * y * z
            }
            Op::Special(other) => special(other),
            Op::Array(_) => with_dense_strides(copy, id, &is_host, oracle),
            _ => return false,
        };
        copy.define(id, value);
        true
    })
}

/// The array, with a constant for each stride that steps over exactly one element of the host's.
fn with_dense_strides(
    copy: &Rewriter<'_>,
    id: Id,
    is_host: &[bool],
    oracle: &mut Oracle<'_>,
) -> Value {
    let source = copy.source;
    let ArrayLayout { lengths, strides, .. } =
        ArrayLayout::new(source, id).expect("it is an array");
    let inner = lengths.iter().rev().map_while(|&len| source.constant(len));
    let dense = inner.fold(1, u64::saturating_mul);
    let mut operands = copy.operands(id);
    for (operand, &stride) in operands[1 + lengths.len()..].iter_mut().zip(strides).rev() {
        if source.constant(stride) == Some(dense) {
            break;
        }
        if is_host[stride.index()] && source.constant(stride).is_none() {
            let value = oracle.program().import(source, stride);
            if oracle.assume_equal(value, dense.into()) {
                *operand = build::constant(Type::U64, dense);
                break;
            }
        }
    }
    build::with(|builder| builder.push(source[id].op, Type::Bool, &operands, source.line(id)))
}
