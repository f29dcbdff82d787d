//! The instructions of the tensor cores.

mod tracking;
mod wgmma;
mod wmma;

use super::lowering::Lowering;
use super::{Action, Collective, Factor, Kind, Lowered, Order, invalid, unsupported};
use crate::number::dot::{Element, Product};
use crate::number::{Format, Rounding};
use crate::parse::Type;

impl Lowering<'_, '_, '_> {
    /// Waits for the whole warp, which every one of these instructions needs.
    pub fn converge(&mut self) {
        let everyone = self.constant(u32::MAX.into(), false);
        self.emit(Kind::Collective(Collective::Sync), &[], &[everyone]);
    }

    pub fn tensor(&mut self, operation: &str) -> Lowered {
        self.modifiers.ignore("sync aligned");
        self.converge();
        match operation {
            "mma" => self.mma(),
            "wmma" => self.wmma(),
            "wgmma" => self.wgmma(),
            _ => self.move_matrices(operation),
        }
    }

    fn move_matrices(&mut self, operation: &str) -> Lowered {
        self.modifiers.one_of("m8n8")?;
        self.modifiers.one_of("b16")?;
        let transposed = self.modifiers.take("trans");
        if operation == "movmatrix" {
            let (d, [a]) = self.uniform(Type::U32)?;
            self.task(Action::Transpose, vec![d], vec![a]);
            return Ok(());
        }
        let count = usize::from(self.modifiers.one_of("x1 x2 x4")?.as_bytes()[1] - b'0');
        let (space, loads) = (self.space(), operation == "ldmatrix");
        let (access, base) = self.access(loads.into(), space, Order::Weak, (Type::U32, 4))?;
        let registers = self.fragment((!loads).into(), count, Type::U32, loads)?;
        if loads {
            self.task(Action::LoadMatrices { access, transposed }, registers, vec![base]);
        } else {
            let src = [vec![base], registers].concat();
            self.task(Action::StoreMatrices { access, transposed }, Vec::new(), src);
        }
        Ok(())
    }

    fn element(&mut self) -> Option<Element> {
        let name = self.modifiers.any_of("f16 bf16 tf32 f32 f64 e4m3 e5m2 s32 s8 u8 s4 u4 b1")?;
        Some(match name {
            "e4m3" => Element::Float(Format::E4M3),
            "e5m2" => Element::Float(Format::E5M2),
            _ => Type::named(name).and_then(Type::format).map_or_else(
                || Element::Integer {
                    bits: name[1..].parse().unwrap_or(1),
                    signed: name.starts_with('s'),
                },
                Element::Float,
            ),
        })
    }

    fn element_list(&mut self) -> Vec<Element> {
        std::iter::from_fn(|| self.element()).collect()
    }

    /// The selector of a sparse product, which is the operand at `index`.
    fn sparsity(&mut self, index: usize) -> Lowered<Option<usize>> {
        let is_sparse = self.modifiers.take("sp sp::ordered_metadata");
        is_sparse.then(|| Ok(self.immediate(index)? as usize % 4)).transpose()
    }

    /// Reads the remaining modifiers of a product, and checks that its parts fit together.
    fn product_of(
        &mut self,
        mut shape: [usize; 3],
        elements: [Element; 4],
        selector: Option<usize>,
    ) -> Lowered<Product> {
        use Element::{Float, Integer};
        const SUM: Element = Integer { bits: 32, signed: true };
        if selector.is_some() {
            shape[2] /= 2;
        }
        let is_sum = |format| matches!(format, Format::F16 | Format::F32);
        let fits = match elements {
            [Float(Format::F64), ..] => elements == [elements[0]; 4],
            [Float(d), Float(a), Float(b), Float(c)] => {
                is_sum(d)
                    && is_sum(c)
                    && (a == b || a.bits() + b.bits() == 16)
                    && a.bits() < 32
                    && shape[2] * elements[1].bits() <= 256
            }
            [SUM, Integer { bits: a @ ..32, .. }, Integer { bits: b, .. }, SUM] => a == b,
            _ => false,
        };
        self.modifiers.ignore("and popc");
        let product = Product {
            shape,
            elements,
            selector,
            runs: 1,
            kept_bits: 25,
            rounding: self.modifiers.rounding().unwrap_or(Rounding::NearestEven),
            widens: false,
            negate: false,
            saturate: elements[0] == SUM && self.modifiers.take("satfinite"),
            xor: self.modifiers.take("xor"),
        };
        if !fits {
            return invalid("its types do not go together");
        }
        if selector.is_some() && (shape[0] != 16 || ![4, 8, 16, 32].contains(&elements[1].bits())) {
            return invalid("there is no such sparse product");
        }
        if !product.fragments().iter().all(|fragment| fragment.is_whole()) {
            return unsupported("this shape is not implemented for its types");
        }
        Ok(product)
    }

    /// Emits a product whose four operands are vectors of these many registers.
    fn multiply_registers(&mut self, product: Product, counts: [usize; 4]) -> Lowered {
        let (ty, fragments) = (register_type(product.elements[0]), product.fragments());
        let (mut src, dst) =
            (vec![self.constant(u64::MAX, false)], self.fragment(0, counts[0], ty, true)?);
        if product.selector.is_some() {
            src.push(self.src(4, Type::U32)?);
        }
        for index in 1..4 {
            let slots = self.fragment(index, counts[index], ty, false)?;
            src.extend(slots.into_iter().take(fragments[index].registers()));
        }
        let factors = [1, 2].map(|index| Factor::Registers(fragments[index].registers()));
        self.task(Action::Multiply { product, factors, tracked: None }, dst, src);
        Ok(())
    }

    fn mma(&mut self) -> Lowered {
        let (shape, elements) = (self.modifiers.shape()?, self.element_list());
        let Ok(elements) = elements.try_into() else { return invalid("it needs four types") };
        let selector = self.sparsity(5)?;
        let mut product = self.product_of(shape, elements, selector)?;
        if matches!(elements[1], Element::Float(format) if format.bits() == 8) {
            (product.widens, product.runs) = (true, 2);
        }
        if (self.modifiers.one_of("row col")?, self.modifiers.one_of("row col")?) != ("row", "col")
        {
            return invalid("its layouts must be .row.col");
        }
        self.multiply_registers(product, product.fragments().map(|fragment| fragment.registers()))
    }
}

fn register_type(element: Element) -> Type {
    if element.bits() == 64 { Type::U64 } else { Type::U32 }
}
