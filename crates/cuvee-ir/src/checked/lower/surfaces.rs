//! Turns an access to an array that is a surface into `suld` and `sust`.
//!
//! Up to here a surface is an output like any other, so it has had all the checks.

use crate::build::bytes::{access_width, pieces, recut, size_of_all, types_of};
use crate::build::{self, Value};
use crate::checked::access::ArrayAccess;
use crate::{Op, Rewriter, SurfaceAxes, Type};

/// A byte offset outside every surface, where a load gives zeros and a store does nothing.
const NOWHERE: i32 = -(1 << 20);

pub(super) fn access(copy: &mut Rewriter<'_>, access: ArrayAccess<'_>, axes: SurfaceAxes) {
    let (source, memory) = (copy.source, access.array.memory);
    let scalar_bytes = memory.element_bytes();
    let index = |axis| copy.value(access.index(axis)).cast(Type::I32);
    // After x come the axes of a texel's channels, and a step along x is a constant too.
    let x_axis = axes.count() - 1;
    let stride = |axis: usize| {
        source.constant(access.array.strides[axis]).expect("it is a texel's size at most") as u32
            * scalar_bytes
    };
    let along_row = x_axis..access.checks.len();
    let align = stride(along_row.end - 1);
    let x = along_row.map(|axis| index(axis) * stride(axis)).reduce(|sum, next| sum + next);
    let passes =
        access.checks.iter().fold(copy.value(access.guard), |all, &id| all & copy.value(id));
    let x = passes.select(x.expect("a row has an axis"), build::constant(Type::I32, NOWHERE));
    let row = Row { object: copy.value(access.array.address), axes, x };
    let row_indices: Vec<_> = (0..x_axis).map(index).collect();

    if let Op::Write { skipped, .. } = source[access.id].op {
        let values: Vec<_> = access.values.iter().map(|&value| copy.value(value)).collect();
        let (start, bytes) = (skipped * scalar_bytes, size_of_all(&types_of(&values)));
        let width = access_width(bytes | start, align);
        let pieces = recut(&values, &pieces(bytes, width));
        for (i, vector) in (0..).zip(pieces.chunks(width.div_ceil(4) as usize)) {
            row.store(&row_indices, start + i * width, vector);
        }
    } else {
        let types = memory.fields.repeat(access.scalars().expect("it was verified") as usize);
        let bytes = size_of_all(&types);
        let width = access_width(bytes, align);
        let load = |i| row.load(&row_indices, i * width, &pieces(width, width));
        let loaded: Vec<_> = (0..bytes / width).flat_map(load).collect();
        copy.define_parts(access.id, recut(&loaded, &types));
    }
}

/// A place along the rows of a surface.
struct Row {
    object: Value,
    axes: SurfaceAxes,
    /// In bytes.
    x: Value,
}

impl Row {
    /// The instruction's geometry, and its inputs: the object, and then the coordinates.
    fn place(&self, row: &[Value], offset: u32) -> (&'static str, Vec<Value>) {
        let (object, x) = (self.object, self.x + offset);
        match self.axes {
            SurfaceAxes::D1 => ("1d", vec![object, x]),
            SurfaceAxes::D2 => ("2d", vec![object, x, row[0]]),
            SurfaceAxes::D3 => ("3d", vec![object, x, row[1], row[0], row[0]]),
            SurfaceAxes::Layered1 => ("a1d", vec![object, row[0], x]),
            SurfaceAxes::Layered2 => ("a2d", vec![object, row[0], x, row[1], row[1]]),
        }
    }

    /// It passes the first-level cache, which would not show this launch's own stores.
    fn load(&self, row: &[Value], offset: u32, types: &[Type]) -> Vec<Value> {
        let (geometry, inputs) = self.place(row, offset);
        let (ty, place) = (vector_type(types), place_text(types.len(), inputs.len()));
        let load = |to: &str| format!("suld.b.{geometry}.cg.{ty}.zero {{{{{to}}}}}, {place};");
        let statement = match types[0].bits() {
            32 => load(&operands(0..types.len())),
            bits => {
                in_narrow_register(&format!("{} cvt.u32.u{bits} {{0}}, %narrow;", load(NARROW)))
            }
        };
        build::ptx(&statement, types, &inputs)
    }

    fn store(&self, row: &[Value], offset: u32, values: &[Value]) {
        let (geometry, inputs) = self.place(row, offset);
        let (ty, place) = (vector_type(&types_of(values)), place_text(values.len(), inputs.len()));
        let store = |from: &str| format!("sust.b.{geometry}.{ty}.zero {place}, {{{{{from}}}}};");
        let statement = match values[0].ty().bits() {
            32 => store(&operands(0..values.len())),
            _ => in_narrow_register(&format!("cvt.u16.u32 %narrow, {{0}}; {}", store(NARROW))),
        };
        build::ptx(&statement, &[], &[values, &inputs].concat());
    }
}

const NARROW: &str = "%narrow";

/// The IR keeps narrow integers in 32-bit registers, which these instructions do not take.
fn in_narrow_register(statements: &str) -> String {
    format!("{{{{ .reg .b16 {NARROW}; {statements} }}}}")
}

fn vector_type(types: &[Type]) -> String {
    match (types.len(), types[0].bits()) {
        (1, bits) => format!("b{bits}"),
        (count, bits) => format!("v{count}.b{bits}"),
    }
}

fn operands(numbers: std::ops::Range<usize>) -> String {
    Vec::from_iter(numbers.map(|number| format!("{{{number}}}"))).join(", ")
}

/// The text for so many inputs from `Row::place`, which follow `first` other operands.
fn place_text(first: usize, inputs: usize) -> String {
    format!("[{{{first}}}, {{{{{}}}}}]", operands(first + 1..first + inputs))
}
