//! Tells a kernel's author what its checks cost.

use std::fmt;

use rustc_hash::FxHashSet;

use super::host::{HostId, HostProgram};
use super::symbolic::{Analysis, Atom, Polynomial, Verdict};
use crate::{Binary, Id, Line, Op, Special};

/// An expression is cut short at this depth.
const DEEPEST_SPELLED: u32 = 6;

/// Where a bound that could not be proved is checked, from the cheapest place to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Once for a launch. If it does not hold there, the threads check for themselves.
    Host,
    /// Once for each run of the loop that the access is in.
    BeforeLoop,
    /// Each time.
    AtAccess,
}

/// An index whose bound could not be proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The access.
    pub line: Line,
    /// What the array is called.
    pub array: String,
    /// Where the index is checked.
    pub place: Place,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.place {
            Place::Host => "on the host",
            Place::BeforeLoop => "before its loop",
            Place::AtAccess => "at each access",
        };
        write!(f, "{}: an index of `{}` is checked {place}", self.line, self.array)
    }
}

/// `always_pass` has the checks that the simulation has settled.
pub(super) fn notes(analysis: &Analysis<'_, '_, '_>, always_pass: &FxHashSet<Id>) -> Vec<Note> {
    let (function, mut notes) = (analysis.function, Vec::new());
    for id in function.ids() {
        let Op::Check { name, .. } = function[id].op else { continue };
        let place = match analysis.findings.verdicts.get(&id) {
            Some(Verdict::OnHost) => Place::Host,
            None | Some(Verdict::Proved) => continue,
            _ if always_pass.contains(&id) => continue,
            Some(Verdict::BeforeLoop(..)) => Place::BeforeLoop,
            Some(Verdict::AtAccess) => Place::AtAccess,
        };
        let note = Note { line: function.line(id), array: function.text(name).into(), place };
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

/// A polynomial of the host that must be positive, as an inequality in the author's names.
pub(super) fn inequality(
    analysis: &Analysis<'_, '_, '_>,
    names: &[(u32, String)],
    positive: &Polynomial,
) -> String {
    let name = |&atom: &Atom| match atom {
        Atom::Host(id) => expression(&analysis.prover.oracle.assumptions.program, names, id),
        Atom::Device(_) => unreachable!("the host is asked only about its own values"),
    };
    let side = |polynomial: &Polynomial| {
        let term = |(monomial, coefficient): &(super::symbolic::Monomial, i128)| {
            let number =
                (*coefficient != 1 || monomial.atoms().is_empty()).then(|| coefficient.to_string());
            number
                .into_iter()
                .chain(monomial.atoms().iter().map(name))
                .collect::<Vec<_>>()
                .join(" * ")
        };
        let terms: Vec<_> = polynomial.terms().iter().map(term).collect();
        if terms.is_empty() { "0".into() } else { terms.join(" + ") }
    };
    let (high, low) = (positive - 1).partition(|_, coefficient| coefficient > 0);
    format!("{} <= {}", side(&-&low), side(&high))
}

/// A value of the host, much as its author wrote it.
fn expression(program: &HostProgram, names: &[(u32, String)], id: HostId) -> String {
    fn spell(program: &HostProgram, names: &[(u32, String)], id: HostId, depth: u32) -> String {
        let part = |&id| spell(program, names, id, depth + 1);
        match (program.op(id), program.operands(id)) {
            (Op::Constant(bits), _) => bits.to_string(),
            (Op::Special(Special::GridSize(axis)), _) => format!("grid.{axis:?}").to_lowercase(),
            (Op::Parameter { offset, .. }, _) => match names.iter().find(|name| name.0 == offset) {
                Some((_, name)) => name.clone(),
                None => format!("(the argument at byte {offset})"),
            },
            _ if depth == DEEPEST_SPELLED => "..".into(),
            (Op::Cast | Op::Bitcast, [a]) => part(a),
            (Op::Binary(binary), [a, b]) => {
                let sign = match binary {
                    Binary::Add | Binary::SaturatingAdd => "+",
                    Binary::Sub => "-",
                    Binary::Mul => "*",
                    Binary::Div => "/",
                    Binary::Rem => "%",
                    Binary::Shl => "<<",
                    Binary::Shr => ">>",
                    Binary::And => "&",
                    Binary::Min => return format!("min({}, {})", part(a), part(b)),
                    Binary::Max => return format!("max({}, {})", part(a), part(b)),
                    _ => return "(a function of the arguments)".into(),
                };
                format!("({} {sign} {})", part(a), part(b))
            }
            _ => "(a function of the arguments)".into(),
        }
    }
    spell(program, names, id, 0)
}
