//! The values of instructions and of polynomials, as far as they are known in each thread.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::congruence::{Congruence, Lanes};
use crate::checked::symbolic::{Analysis, Atom, Meaning, Polynomial, Verdict};
use crate::checked::threads::Threads;
use crate::{Axis, Binary, Comparison, Id, Op, Special, Type, Unary, evaluate};

pub struct Values<'s, 'f, 'o, 'a> {
    pub analysis: &'s Analysis<'f, 'o, 'a>,
    of_instructions: Vec<Lanes>,
    /// How many times each loop has gone round.
    pub rounds: FxHashMap<Id, Congruence>,
    thread_indices: [Lanes; 3],
}

impl<'s, 'f, 'o, 'a> Values<'s, 'f, 'o, 'a> {
    pub fn new(analysis: &'s Analysis<'f, 'o, 'a>) -> Self {
        let threads = Threads::of(analysis.function);
        let index = |axis| {
            Lanes::from_fn(threads.count(), |t| Congruence::exactly(threads.index(t, axis).into()))
        };
        Self {
            analysis,
            of_instructions: vec![Lanes::UNKNOWN; analysis.function.len()],
            rounds: FxHashMap::default(),
            thread_indices: Axis::ALL.map(index),
        }
    }

    pub fn get(&self, id: Id) -> &Lanes {
        &self.of_instructions[id.index()]
    }

    pub fn set(&mut self, id: Id, lanes: Lanes) {
        self.of_instructions[id.index()] = lanes;
    }

    /// Runs an instruction that is no phi.
    pub fn compute(&mut self, id: Id) {
        let (function, findings) = (self.analysis.function, &self.analysis.findings);
        let (op, ty, operands) = (function[id].op, function[id].ty, function.operands(id));
        let lanes: SmallVec<[_; 3]> = operands.iter().map(|&operand| self.get(operand)).collect();
        let types: SmallVec<[_; 3]> =
            operands.iter().map(|&operand| function[operand].ty).collect();
        let value = match op {
            _ if ty.is_float() || types.iter().any(|ty| ty.is_float()) => Lanes::UNKNOWN,
            Op::Constant(bits) => Lanes::exactly(ty.number(bits)),
            Op::Special(Special::ThreadIndex(axis)) => self.thread_indices[axis as usize].clone(),
            Op::Copy => lanes[0].clone(),
            Op::Check { span, .. } => match findings.verdicts.get(&id) {
                Some(Verdict::Proved | Verdict::OnHost) => Lanes::exactly(1),
                _ => Lanes::map(&lanes, |known| match (known[0].number(), known[1].number()) {
                    (Some(index), Some(len)) => truth(index + i128::from(span) <= len),
                    _ => Congruence::UNKNOWN,
                }),
            },
            _ if op.is_arithmetic() => {
                let never_wraps = findings.never_wraps.contains(&id);
                Lanes::map(&lanes, |known| {
                    exact(op, ty, &types, known)
                        .unwrap_or_else(|| inexact(op, ty, types[0], known, never_wraps))
                })
            }
            _ => Lanes::UNKNOWN,
        };
        drop(lanes);
        self.set(id, value);
    }

    pub fn of_polynomial(&self, polynomial: &Polynomial) -> Lanes {
        if polynomial.is_lost() {
            return Lanes::UNKNOWN;
        }
        polynomial.terms().iter().fold(Lanes::exactly(0), |sum, (monomial, coefficient)| {
            let term =
                monomial.atoms().iter().fold(Lanes::exactly(*coefficient), |product, &atom| {
                    Lanes::map(&[&product, &self.of_atom(atom)], |known| known[0].times(known[1]))
                });
            Lanes::map(&[&sum, &term], |known| known[0].plus(known[1]))
        })
    }

    fn of_atom(&self, atom: Atom) -> Lanes {
        let divided = |a, b, part: fn(Congruence, Congruence) -> Congruence| {
            let [a, b] = [a, b].map(|polynomial| self.of_polynomial(polynomial));
            Lanes::map(&[&a, &b], |known| part(known[0], known[1]))
        };
        match &self.analysis.prover.knowledge(atom).meaning {
            Meaning::Value(id) => self.get(*id).clone(),
            Meaning::ThreadIndex(axis) => self.thread_indices[*axis as usize].clone(),
            Meaning::Iteration(id) => {
                self.rounds.get(id).copied().map_or(Lanes::UNKNOWN, Lanes::All)
            }
            Meaning::Quotient(a, b) => divided(a, b, Congruence::quotient),
            Meaning::Remainder(a, b) => divided(a, b, Congruence::remainder),
            Meaning::Host(_) | Meaning::BlockIndex(_) => Lanes::UNKNOWN,
        }
    }
}

fn truth(holds: bool) -> Congruence {
    Congruence::exactly(holds.into())
}

fn exact(op: Op, ty: Type, types: &[Type], known: &[Congruence]) -> Option<Congruence> {
    let mut operands = [(ty, 0); 3];
    for (slot, (&ty, known)) in operands.iter_mut().zip(types.iter().zip(known)) {
        *slot = (ty, known.number()? as u64 & ty.mask());
    }
    evaluate(op, ty, &operands[..known.len()]).map(|bits| Congruence::exactly(ty.number(bits)))
}

/// `from` is the type of the first operand.
fn inexact(op: Op, ty: Type, from: Type, known: &[Congruence], never_wraps: bool) -> Congruence {
    let wrap = |result: Congruence| if never_wraps { result } else { result.wrapped(ty) };
    let power = |amount: Congruence| {
        let amount = amount.number().filter(|&amount| amount < ty.bits().into());
        amount.map_or(Congruence::UNKNOWN, |amount| Congruence::exactly(1 << amount))
    };
    let is_natural = never_wraps || !ty.is_signed();
    match (op, known) {
        (Op::Select, &[condition, a, b]) => match condition.number() {
            Some(holds) => [b, a][holds as usize],
            None => a.join(b),
        },
        (Op::Cast, &[a]) if ty.is_integer() && from.is_integer() => {
            let ((low, high), (least, most)) = (from.range(), ty.range());
            if least <= low && high <= most { a } else { wrap(a) }
        }
        (Op::Compare(comparison @ (Comparison::Eq | Comparison::Ne)), &[a, b]) => {
            let differ = a.minus(b).residue != 0;
            if differ { truth(comparison == Comparison::Ne) } else { Congruence::UNKNOWN }
        }
        (Op::Unary(Unary::Neg), &[a]) => wrap(Congruence::exactly(0).minus(a)),
        (Op::MulAdd, &[a, b, c]) => wrap(a.times(b).plus(c)),
        (Op::Binary(binary), &[a, b]) => match binary {
            Binary::Add => wrap(a.plus(b)),
            Binary::SaturatingAdd if never_wraps => a.plus(b),
            Binary::Sub => wrap(a.minus(b)),
            Binary::Mul => wrap(a.times(b)),
            Binary::Shl => wrap(a.times(power(b))),
            Binary::Shr => a.quotient(power(b)),
            Binary::Div if is_natural => a.quotient(b),
            Binary::Rem if is_natural => a.remainder(b),
            Binary::And | Binary::Or | Binary::Xor => bitwise(binary, ty, a, b),
            _ => Congruence::UNKNOWN,
        },
        _ => Congruence::UNKNOWN,
    }
}

fn bitwise(binary: Binary, ty: Type, a: Congruence, b: Congruence) -> Congruence {
    let bits = a.known_bits().min(b.known_bits());
    let low = match binary {
        Binary::And => a.residue & b.residue,
        Binary::Or => a.residue | b.residue,
        _ => a.residue ^ b.residue,
    };
    match (binary, a.number().or(b.number())) {
        (Binary::And, Some(mask @ 0..)) if mask >> bits == 0 => Congruence::exactly(low),
        (Binary::Or, Some(1)) if ty == Type::Bool => truth(true),
        _ => Congruence::new(low, 1 << bits),
    }
}
