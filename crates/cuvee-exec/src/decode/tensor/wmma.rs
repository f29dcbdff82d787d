//! `wmma`. Its fragments are opaque, and are laid out here as those of `mma` are.

use super::register_type;
use crate::code::{Access, Fragment, Kind, Order, Slot, Special, Vector};
use crate::decode::bits::{AND, SHIFT_RIGHT};
use crate::decode::lowering::Lowering;
use crate::decode::{Lowered, invalid, unsupported};
use crate::number::Format;
use crate::number::dot::Element;
use crate::parse::Type;

const HALF: Element = Element::Float(Format::F16);

/// A factor of halves always has eight registers, some of which may repeat others.
fn factor_registers(fragment: Fragment, element: Element) -> usize {
    if element == HALF { 8 } else { fragment.registers() }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn wmma(&mut self) -> Lowered {
        let (action, shape) = (self.modifiers.one_of("load store mma")?, self.modifiers.shape()?);
        if shape.iter().product::<usize>() > 8192 {
            return invalid("there is no such shape");
        }
        if action != "mma" {
            return self.move_fragment(shape, action == "load");
        }
        self.modifiers.ignore("row col");
        let elements = match self.element_list()[..] {
            [d, c] => [d, HALF, HALF, c],
            [d, a, b, c] => [d, a, b, c],
            _ => return invalid("it needs two types or four"),
        };
        let mut product = self.product_of(shape, elements, None)?;
        if elements[1] == Element::Float(Format::TF32) {
            product.runs = 2;
        }
        let [d, a, b, c] = product.fragments();
        let [a, b] = [a, b].map(|fragment| factor_registers(fragment, elements[1]));
        if elements[1] == HALF && product.fragments()[1..3].iter().any(|it| it.registers() > 8) {
            return invalid("there is no such shape");
        }
        self.multiply_registers(product, [d.registers(), a, b, c.registers()])
    }

    /// Loads or stores a fragment, with ordinary accesses.
    fn move_fragment(&mut self, [m, n, k]: [usize; 3], loads: bool) -> Lowered {
        let matrix = self.modifiers.one_of(if loads { "a b c" } else { "d" })?;
        // Whether the elements in a row of the fragment are neighbours in memory.
        let along_rows = (self.modifiers.one_of("row col")? == "row") != (matrix == "b");
        let (space, Some(element)) = (self.space(), self.element()) else {
            return invalid("it needs a type");
        };
        let (bits, ty) = (element.bits(), register_type(element));
        let fragment = match matrix {
            "a" => Fragment::factor(m, k, bits),
            "b" => Fragment::factor(n, k, bits),
            _ => Fragment::accumulator(m, n, bits),
        };
        if !fragment.is_whole() || bits < 8 && !along_rows || fragment.run < fragment.per_register()
        {
            return unsupported("this shape is not implemented for its type");
        }
        let count =
            if matrix < "c" { factor_registers(fragment, element) } else { fragment.registers() };
        let registers = self.fragment((!loads).into(), count, ty, loads)?;
        let pieces = if along_rows { 1 } else { fragment.per_register() };
        let piece = Type { bits: ty.bits / pieces as u32, ..ty };
        let (access, base) = self.access(loads.into(), space, Order::Weak, (piece, 1))?;
        let stride = match self.has_operand(2) {
            true => self.src(2, Type::U32)?,
            false => self
                .constant(if along_rows { fragment.columns } else { fragment.rows } as u64, false),
        };
        let (base, pitch) = self.lane_address(fragment, along_rows, base, stride);
        for (index, &register) in registers.iter().enumerate() {
            let (row, column) = fragment.corner(index % fragment.registers());
            let mut parts = Vec::new();
            for part in 0..pieces {
                let (line, within) = if along_rows { (row, column) } else { (column + part, row) };
                let (address, line) = (self.temp(true), self.constant(line as u64, false));
                self.vector(Vector::MultiplyAddWideU32, address, &[pitch, line, base]);
                let access = Access {
                    offset: access.offset.wrapping_add((within * bits / 8) as u64),
                    ..access
                };
                if loads {
                    parts.push(self.temp(register.is_wide()));
                    self.emit(Kind::Load(access), &parts[part..], &[address]);
                } else {
                    let shift = self.constant((part * bits) as u64, false);
                    let value = self.derived(SHIFT_RIGHT, &[register, shift]);
                    self.emit(Kind::Store(access), &[], &[address, value]);
                }
            }
            if loads {
                self.concatenate(register, &parts, piece.bits);
            }
        }
        self.converge();
        Ok(())
    }

    /// The address of each lane's first element, and the bytes between lines of the matrix.
    fn lane_address(
        &mut self,
        fragment: Fragment,
        along_rows: bool,
        base: Slot,
        stride: Slot,
    ) -> (Slot, Slot) {
        let lane = self.temp(false);
        self.emit(Kind::Special(Special::Lane), &[lane], &[]);
        let [two, three, run, bits] =
            [2, 3, fragment.run, fragment.bits].map(|n| self.constant(n as u64, false));
        // This is `Fragment::lane_offset`, computed by the kernel.
        let (row, quarter) =
            (self.derived(SHIFT_RIGHT, &[lane, two]), self.derived(AND, &[lane, three]));
        let column = self.derived([Vector::MultiplyAdd32; 2], &[quarter, run]);
        let (line, within) = if along_rows { (row, column) } else { (column, row) };
        let [pitch, within] = [stride, within].map(|elements| {
            let bits = self.derived([Vector::MultiplyAdd32; 2], &[elements, bits]);
            self.derived(SHIFT_RIGHT, &[bits, three])
        });
        let (base, within) = (self.resized(base, true), self.resized(within, true));
        let (start, address) = (self.derived([Vector::Add64; 2], &[base, within]), self.temp(true));
        self.vector(Vector::MultiplyAddWideU32, address, &[line, pitch, start]);
        (address, pitch)
    }
}
