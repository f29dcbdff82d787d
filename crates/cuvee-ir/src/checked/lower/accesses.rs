//! Turns an access to an array into loads and stores, as wide as its alignment allows.

use super::Lowering;
use crate::build::bytes::{VECTOR_BYTES, access_width, load_bytes, size_of_all, store_bytes};
use crate::build::{self, Address, Value};
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Analysis, Monomial, Polynomial};
use crate::{Access, Binary, Id, MemoryKind, Op, Rewriter, Scope, Type};

/// The most elements that a constant part of an offset may skip in 32-bit arithmetic.
const LARGEST_SKIP: i64 = 1 << 24;

/// Offsets in an array that spans fewer elements stay in an `I32`, with or without that part.
const NARROW_EXTENT: i128 = (1 << 31) - 2 * LARGEST_SKIP as i128;

/// Scalars that lie one after another.
struct Run {
    address: Address,
    /// Its offset in elements.
    offset: Polynomial,
    types: Vec<Type>,
}

/// How many elements into its array an access starts.
pub(super) fn first_offset(analysis: &Analysis<'_, '_, '_>, access: ArrayAccess<'_>) -> Polynomial {
    let terms = analysis.findings.visits[&access.id].indices.iter().zip(access.array.strides);
    terms.fold(0.into(), |sum: Polynomial, (index, &stride)| {
        &sum + &(analysis.polynomial(stride).expect("it is relevant") * index)
    })
}

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn access(&mut self, copy: &mut Rewriter<'_>, id: Id) {
        let (source, access) = (copy.source, ArrayAccess::new(copy.source, id));
        if let Some(axes) = access.array.memory.surface {
            return super::surfaces::access(copy, access, axes);
        }
        if let Some(value) = self.loaded_early.remove(&id) {
            return copy.define_parts(id, [value]);
        }
        let mut runs = self.runs(copy, access);
        if let (Some(&second), [run]) = (self.pairs.get(&id), &runs[..]) {
            let both = Run { types: run.types.repeat(2), offset: run.offset.clone(), ..*run };
            let bytes = size_of_all(&both.types);
            if self.alignment(access, &both) == bytes {
                let loaded = load_bytes(both.address, &both.types, bytes);
                self.loaded_early.insert(second, loaded[1]);
                return copy.define_parts(id, [loaded[0]]);
            }
        }
        let values: Vec<_> = access.values.iter().map(|&value| copy.value(value)).collect();
        match source[id].op {
            Op::Update(operation) => copy.define(id, runs[0].address.atomic(operation, &values)),
            Op::Write { skipped, .. } => {
                let (mut first, wanted) = (0, skipped as usize..skipped as usize + values.len());
                for run in &mut runs {
                    let own = first..first + run.types.len();
                    let (start, end) = (own.start.max(wanted.start), own.end.min(wanted.end));
                    first = own.end;
                    if start < end {
                        let before = size_of_all(&run.types[..start - own.start]);
                        let align = access_width(before, self.alignment(access, run));
                        match &values[start - wanted.start..end - wanted.start] {
                            &[only] if align >= only.ty().bytes() => {
                                run.address.offset(before).store(only)
                            }
                            several => store_bytes(run.address.offset(before), several, align),
                        }
                    }
                }
            }
            _ => {
                let load = |run: &Run| match (&run.types[..], self.alignment(access, run)) {
                    (&[only], align) if align >= only.bytes() => vec![run.address.load(only)],
                    (types, align) => load_bytes(run.address, types, align),
                };
                let loaded: Vec<_> = runs.iter().flat_map(load).collect();
                copy.define_parts(id, loaded);
            }
        }
    }

    fn runs(&mut self, copy: &Rewriter<'_>, access: ArrayAccess<'_>) -> Vec<Run> {
        let (source, array, indexed) = (copy.source, access.array, access.checks.len());
        let stride =
            |axis: usize| self.analysis.polynomial(array.strides[axis]).expect("it is relevant");
        let first = first_offset(self.analysis, access);

        // The axes along which the access takes several elements, with how many, fastest last.
        let whole = access.whole_lengths().expect("it was verified");
        let span = indexed.checked_sub(1).map(|last| (last, access.span().into()));
        let mut axes: Vec<_> = span.into_iter().chain((indexed..).zip(whole)).collect();
        let mut elements = 1;
        while let Some((_, count)) = axes.pop_if(|&mut (axis, count)| {
            count == 1 || source.constant(array.strides[axis]) == Some(elements)
        }) {
            elements *= count;
        }
        let starts = axes.iter().fold(vec![(first, Vec::new())], |starts, &(axis, count)| {
            let along = |(offset, steps): (Polynomial, Vec<_>)| {
                (0..count).map(move |by| {
                    (
                        &offset + &(stride(axis) * i128::from(by)),
                        [&steps[..], &[(axis, by)]].concat(),
                    )
                })
            };
            starts.into_iter().flat_map(along).collect()
        });
        let types = array.memory.fields.repeat(elements as usize);
        let run = |(offset, steps): (_, Vec<_>)| Run {
            address: self.address(copy, access, &steps),
            offset,
            types: types.clone(),
        };
        starts.into_iter().filter(|_| elements > 0).map(run).collect()
    }

    /// The address of the element at the access's indices, moved by some steps along some axes.
    fn address(
        &mut self,
        copy: &Rewriter<'_>,
        access: ArrayAccess<'_>,
        steps: &[(usize, u64)],
    ) -> Address {
        let (source, array) = (copy.source, access.array);
        let own = self.storage.address(array.id);
        let ty = if own.is_some() || self.is_narrow(access) { Type::I32 } else { Type::U64 };
        let mut offset = Offset::constant(0);
        for (axis, &stride) in array.strides.iter().enumerate() {
            let step = steps.iter().find(|step| step.0 == axis).map_or(0, |step| step.1 as i64);
            let index =
                (axis < access.checks.len()).then(|| Offset::of(copy, access.index(axis), ty, 0));
            let index = index.unwrap_or(Offset::constant(0)).plus(Offset::constant(step));
            offset = offset.plus(match source.constant(stride) {
                Some(stride) => index.times(stride as i64),
                None => Offset {
                    variable: Some(index.value(ty) * copy.value(stride).cast(ty)),
                    constant: 0,
                },
            });
        }
        if offset.constant.unsigned_abs() > LARGEST_SKIP as u64 {
            offset = Offset { variable: Some(offset.value(ty)), constant: 0 };
        }
        let bytes = array.memory.element_bytes();
        let start = own.unwrap_or_else(|| Address::global(copy.value(array.address)));
        let address = offset.variable.map_or(start, |variable| start.index(variable, bytes));
        let passes =
            access.checks.iter().fold(copy.value(access.guard), |all, &id| all & copy.value(id));
        address.offset(offset.constant * i64::from(bytes)).when(passes).with(
            match array.memory.kind {
                MemoryKind::Input if !source.bounds().overlaps_previous => Access::ReadOnly,
                MemoryKind::Output if access.is_atomic => Access::Relaxed(Scope::Device),
                MemoryKind::Shared if access.is_atomic => Access::Relaxed(Scope::Block),
                _ => Access::Plain,
            },
        )
    }

    /// Whether every offset in a global array fits in an `I32`.
    fn is_narrow(&mut self, access: ArrayAccess<'_>) -> bool {
        let of = |id| self.analysis.polynomial(id).expect("it is relevant");
        let axes = access.array.lengths.iter().zip(access.array.strides);
        let last = axes.fold(0.into(), |sum: Polynomial, (&len, &stride)| {
            &sum + &(&(of(len) - 1) * of(stride))
        });
        last.is_host() && self.analysis.prover.oracle.assume_positive(&(&-&last + NARROW_EXTENT))
    }

    /// What the address of a run is a multiple of. It assumes more of the launch if that pays.
    fn alignment(&mut self, access: ArrayAccess<'_>, run: &Run) -> u32 {
        let (array, analysis) = (access.array, &mut *self.analysis);
        let is_global = matches!(array.memory.kind, MemoryKind::Input | MemoryKind::Output);
        let start =
            if is_global { analysis.polynomial(array.address).cloned() } else { Some(0.into()) };
        let natural = access_width(
            array.memory.element_bytes(),
            if is_global { array.memory.align } else { VECTOR_BYTES },
        );
        let Some(address) =
            start.map(|start| &start + &(&run.offset * i128::from(array.memory.element_bytes())))
        else {
            return natural;
        };
        // Whatever the threads put for the unknowns, each one's factor must keep the alignment.
        let unknowns = |monomial: &Monomial| monomial.without(&monomial.host_part());
        let factor = |(monomial, _): &(Monomial, i128)| {
            let alike =
                address.terms().iter().filter(|term| unknowns(&term.0) == unknowns(monomial));
            Polynomial::sum(
                alike.map(|(monomial, coefficient)| (monomial.host_part(), *coefficient)),
            )
        };
        let mut factors: Vec<_> = address.terms().iter().map(factor).collect();
        factors.sort_by_key(Polynomial::leading_atom);
        let widest = access_width(size_of_all(&run.types), VECTOR_BYTES);
        let mut widths = std::iter::successors(Some(widest), |width| Some(width / 2))
            .take_while(|&width| width > natural);
        let oracle = &mut *analysis.prover.oracle;
        let holds = |&width: &u32| {
            !address.is_lost()
                && factors.iter().all(|factor| oracle.assume_multiple(factor, width.into()))
        };
        widths.find(holds).unwrap_or(natural)
    }
}

/// A number with its constant part apart, which an access can add for nothing.
#[derive(Clone, Copy)]
struct Offset {
    variable: Option<Value>,
    constant: i64,
}

impl Offset {
    /// Sums that are deeper than this keep their constants.
    const DEEPEST: u32 = 6;

    fn constant(constant: i64) -> Self {
        Self { variable: None, constant }
    }

    /// A `U64` of the source, in a type that may be narrower. Both parts wrap as the value does.
    fn of(copy: &Rewriter<'_>, id: Id, ty: Type, depth: u32) -> Self {
        let source = copy.source;
        let whole = Self { variable: Some(copy.value(id).cast(ty)), constant: 0 };
        let part = |id| Self::of(copy, id, ty, depth + 1);
        let number = |id| source.constant(id).map(|bits| bits as i64);
        let split = match (source[id].op, source.operands(id)) {
            (Op::Constant(bits), _) => return Self::constant(bits as i64),
            _ if depth == Self::DEEPEST => whole,
            (Op::Copy, &[a]) => part(a),
            (Op::Binary(Binary::Add), &[a, b]) => part(a).plus(part(b)),
            (Op::Binary(Binary::Sub), &[a, b]) if number(b).is_some() => {
                part(a).plus(part(b).times(-1))
            }
            (Op::Binary(Binary::Mul), &[a, b]) => match (number(a), number(b)) {
                (_, Some(factor)) => part(a).times(factor),
                (Some(factor), _) => part(b).times(factor),
                _ => whole,
            },
            _ => whole,
        };
        if split.constant == 0 { whole } else { split }
    }

    fn plus(self, other: Self) -> Self {
        let variable = self.variable.into_iter().chain(other.variable).reduce(|a, b| a + b);
        Self { variable, constant: self.constant.wrapping_add(other.constant) }
    }

    fn times(self, factor: i64) -> Self {
        let variable = self.variable.map(|variable| variable * factor);
        Self { variable, constant: self.constant.wrapping_mul(factor) }
    }

    fn value(self, ty: Type) -> Value {
        self.variable.unwrap_or_else(|| build::constant(ty, 0)) + self.constant
    }
}
