//! Computes the rows that are constant for one launch.

use super::Row;
use super::grid::Grid;
use super::registers::Registers;
use crate::decode::{Kind, Op, Slot, Special};

pub(super) fn constants(grid: &Grid<'_>) -> Vec<Row> {
    let mut constants = grid.code.constants.clone();
    let mut rows = vec![Row::ZERO];
    for op in &grid.code.prologue {
        let d = Slot::register(0, op.dst[0].is_wide());
        let mut registers = Registers::new(&constants);
        (registers.rows, registers.lanes) = (rows, u32::MAX);
        evaluate(grid, &mut registers, op, d);
        rows = registers.rows;
        constants[op.dst[0].index()] = rows[0];
    }
    constants
}

fn evaluate(grid: &Grid<'_>, registers: &mut Registers<'_>, op: &Op, d: Slot) {
    let value = match op.kind {
        Kind::Rows(ref f) => return registers.compute_rows(f, d, &op.src, u32::MAX),
        Kind::Lanes(ref f) => return registers.compute_lanes(f, d, &op.src, u32::MAX),
        Kind::Param(field) => grid.param(field),
        Kind::Special(Special::BlockSize(axis)) => grid.launch.block[axis].into(),
        Kind::Special(Special::GridSize(axis)) => grid.launch.grid[axis].into(),
        _ => unreachable!("nothing else is hoisted"),
    };
    registers.broadcast(d, u32::MAX, value);
}
