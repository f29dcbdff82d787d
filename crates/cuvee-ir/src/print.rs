//! The text form of a function, for people and for tests. Nothing reads it back.

use std::fmt::{self, Display};

use crate::{Function, Id, Op, Type};

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

/// Constants are written where they are used, and what nothing depends on is left out.
impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "fn {} {{", self.name)?;
        let (is_live, mut depth) = (self.liveness(), 1);
        for id in self.ids().filter(|id| is_live[id.index()] && self.constant(*id).is_none()) {
            let op = self[id].op;
            depth -= usize::from(op == Op::End);
            write!(f, "{:1$}", "", 4 * depth)?;
            if gives_value(op) {
                write!(f, "{id}: {} = ", self[id].ty)?;
            }
            f.write_str(&self.mnemonic(id))?;
            for (i, &operand) in self.operands(id).iter().enumerate() {
                write!(f, "{}{}", if i == 0 { " " } else { ", " }, self.operand(operand))?;
            }
            writeln!(f, "{}", if op.region_end().is_some() { " {" } else { "" })?;
            depth += usize::from(op.region_end().is_some());
        }
        writeln!(f, "}}")
    }
}

fn gives_value(op: Op) -> bool {
    use Op::*;
    let is_statement = matches!(op, End | Jump(_) | Write { .. } | Store { .. } | Fence(_))
        || matches!(op, Assert(_) | Print(_) | RequestBlocks(_))
        || matches!(op, Barrier(crate::Barrier::Warp | crate::Barrier::Block));
    !is_statement && op.region_end().is_none()
}

impl Function {
    fn operand(&self, id: Id) -> String {
        match (self.constant(id), self[id].ty) {
            (None, _) => id.to_string(),
            (Some(bits), Type::Bool) => (bits != 0).to_string(),
            (Some(bits), Type::F32) => format!("{:?}", f32::from_bits(bits as u32)),
            (Some(bits), Type::F64) => format!("{:?}", f64::from_bits(bits)),
            (Some(bits), ty) if ty.is_half() => format!("{bits:#06x}"),
            (Some(bits), ty) => ty.number(bits).to_string(),
        }
    }

    fn mnemonic(&self, id: Id) -> String {
        let lower = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
        match self[id].op {
            Op::Block { .. } => format!("'{id}: block"),
            Op::Loop { .. } => format!("'{id}: loop"),
            Op::If { .. } => "if".into(),
            Op::End => "}".into(),
            Op::Jump(region) => format!("jump '{region}"),
            Op::Phi { region, number } => format!("phi '{region}.{number}"),
            Op::Parameter { number, offset } => format!("parameter {number}+{offset}"),
            Op::Special(special) => lower(&special),
            Op::Unary(unary) => lower(&unary),
            Op::Binary(binary) => lower(&binary),
            Op::Compare(comparison) => lower(&comparison),
            Op::Math(function) => lower(&function),
            Op::Array(memory) => {
                let memory = self.memory(memory);
                format!("array.{} {:?}", lower(&memory.kind), memory.name)
            }
            Op::Check { span, .. } => format!("check.{span}"),
            Op::Read { is_atomic: false } => "read".into(),
            Op::Write { is_atomic: false, skipped: 0, .. } => "write".into(),
            Op::Load { space, access, offset, .. } => {
                format!("load.{}.{} {offset:+}", lower(&space), lower(&access))
            }
            Op::Store { space, access, offset } => {
                format!("store.{}.{} {offset:+}", lower(&space), lower(&access))
            }
            Op::Assert(text) => format!("assert {:?}", self.text(text)),
            Op::Print(text) => format!("print {:?}", self.text(text)),
            Op::Ptx(text) => format!("ptx {:?}", self.text(text)),
            op => lower(&op),
        }
    }
}
