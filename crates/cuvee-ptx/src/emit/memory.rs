//! Parameters, declared storage, loads, stores and atomics.

use cuvee_ir::{Access, Atomic, Id, Op, Scope, Space, Storage, StorageId, Type};

use super::Emitter;
use super::operand::{Operand, memory_suffix, suffix};

impl Emitter<'_> {
    pub(super) fn parameter(&self, number: u32, offset: u32, ty: Type) -> Operand {
        let stored = self.register(if ty == Type::Bool { Type::U8 } else { ty });
        let suffix = memory_suffix(stored.ty);
        self.write(format_args!("ld.param.{suffix} {stored}, [_param_{number}+{offset}]"));
        self.cast(stored, ty)
    }

    pub(super) fn address_of(&self, storage: StorageId, ty: Type) -> Operand {
        let name = format!("_storage_{}", storage.index());
        let array = |space, bytes: u32| format!(".{space} .align 16 .b8 {name}[{}];", bytes.max(1));
        let (scope, declaration) = match &self.function.storage()[storage.index()] {
            Storage::Shared(bytes) => (&self.locals, array("shared", *bytes)),
            Storage::Local(bytes) => (&self.locals, array("local", *bytes)),
            Storage::DynamicShared => {
                (&self.globals, format!(".extern .shared .align 16 .b8 {name}[];"))
            }
            Storage::Table(words) => {
                // The words that the list leaves out at the end are zeros.
                let listed = words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1;
                let list: Vec<_> = words
                    .iter()
                    .chain(&[0])
                    .take(listed)
                    .map(|word| format!("{word:#x}"))
                    .collect();
                let (len, list) = (words.len().max(1), list.join(", "));
                (&self.globals, format!(".global .align 128 .u64 {name}[{len}] = {{{list}}};"))
            }
        };
        scope.borrow_mut().insert(declaration);
        self.named(ty, &name)
    }

    /// A special register, or the address of a variable.
    pub(super) fn named(&self, ty: Type, name: &str) -> Operand {
        let value = self.register(ty);
        self.write(format_args!("mov.{} {value}, {name}", suffix(ty)));
        value
    }

    pub(super) fn fence(&self, scope: Scope) {
        self.write(format_args!("fence.acq_rel.{}", scope_name(scope)));
    }

    /// Writes a load, a store or an atomic.
    pub(super) fn access(&self, id: Id, operands: &[Operand]) {
        let op = self.function[id].op;
        let (&[base, guard, ref values @ ..], Some((space, access, offset))) =
            (operands, place(op))
        else {
            unreachable!("an access has an address and a guard")
        };
        let results: Vec<_> = match op {
            Op::Atomic { operation, .. }
                if self.is_used[id.index()] || !has_red(operation, access) =>
            {
                vec![self.value(id)]
            }
            _ => self.function.parts(id).map(|part| self.value(part)).collect(),
        };
        if guard.bits() != Some(1) {
            let fallback =
                |part| Some(self.value(self.function.operands(*self.fallbacks.get(&part)?)[2]));
            let mut fallbacks = self.function.parts(id).map(fallback);
            for &result in &results {
                self.assign(result, fallbacks.next().flatten().unwrap_or(result.peer(0)));
            }
        }
        let guard = match guard.bits() {
            Some(0) => return,
            Some(_) => String::new(),
            None => format!("@{guard} "),
        };
        let values: Vec<_> = values.iter().map(|&value| self.in_register(value)).collect();
        let (base, qualifiers) = (self.in_register(base), qualifiers(space, access));
        let address = if offset == 0 { format!("[{base}]") } else { format!("[{base}+{offset}]") };
        match op {
            Op::Atomic { operation, .. } => {
                let opcode = format!("{qualifiers}.{}", atomic_suffix(operation, values[0].ty));
                let values = list(&values);
                self.write(match results.first() {
                    Some(old) => format!("{guard}atom.{opcode} {old}, {address}, {values}"),
                    None => format!("{guard}red.{opcode} {address}, {values}"),
                });
            }
            Op::Load { .. } => {
                let (suffix, results) = vector(&results);
                self.write(format_args!("{guard}ld.{qualifiers}.{suffix} {results}, {address}"));
            }
            _ => {
                let (suffix, values) = vector(&values);
                self.write(format_args!("{guard}st.{qualifiers}.{suffix} {address}, {values}"));
            }
        }
    }
}

fn place(op: Op) -> Option<(Space, Access, i32)> {
    match op {
        Op::Load { space, access, offset, .. }
        | Op::Store { space, access, offset }
        | Op::Atomic { space, access, offset, .. } => Some((space, access, offset)),
        _ => None,
    }
}

/// Whether PTX has a form of the atomic that does not wait for the old value.
fn has_red(operation: Atomic, access: Access) -> bool {
    !matches!(operation, Atomic::Exchange | Atomic::CompareExchange)
        && !matches!(access, Access::Acquire(_) | Access::AcquireRelease(_))
}

fn atomic_suffix(operation: Atomic, ty: Type) -> String {
    let (typed, bits) = (suffix(ty), ty.bits());
    match operation {
        Atomic::Add if ty.is_float() => format!("add.{typed}"),
        Atomic::Add => format!("add.u{bits}"),
        Atomic::Min => format!("min.{typed}"),
        Atomic::Max => format!("max.{typed}"),
        Atomic::And => format!("and.b{bits}"),
        Atomic::Or => format!("or.b{bits}"),
        Atomic::Xor => format!("xor.b{bits}"),
        Atomic::Exchange => format!("exch.b{bits}"),
        Atomic::CompareExchange => format!("cas.b{bits}"),
        Atomic::WrappingIncrement => format!("inc.{typed}"),
    }
}

fn qualifiers(space: Space, access: Access) -> String {
    let name = match space {
        Space::Global => "global",
        Space::Shared => "shared",
        Space::Local => return "local".into(),
    };
    let ordered = |order, scope| format!("{order}.{}.{name}", scope_name(scope));
    match access {
        Access::ReadOnly if space == Space::Global => "global.nc".into(),
        Access::Streaming if space == Space::Global => "global.cs".into(),
        Access::Plain | Access::ReadOnly | Access::Streaming => name.into(),
        Access::Relaxed(scope) => ordered("relaxed", scope),
        Access::Acquire(scope) => ordered("acquire", scope),
        Access::Release(scope) => ordered("release", scope),
        Access::AcquireRelease(scope) => ordered("acq_rel", scope),
    }
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::Block => "cta",
        Scope::Device => "gpu",
        Scope::System => "sys",
    }
}

fn list(values: &[Operand]) -> String {
    values.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ")
}

/// The type suffix and the operand of an access to these values.
fn vector(values: &[Operand]) -> (String, String) {
    let suffix = memory_suffix(values[0].ty);
    match values.len() {
        1 => (suffix.into(), list(values)),
        count => (format!("v{count}.{suffix}"), format!("{{{}}}", list(values))),
    }
}
