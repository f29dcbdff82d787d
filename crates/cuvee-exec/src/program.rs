//! A module whose variables have addresses.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use crate::code::{Code, window};
use crate::parse::{Position, Symbol};
use crate::{Fault, FaultKind, Launch, Memory, Module, Outcome, VariableSpace, decode, execute};

/// A linked module, ready to run. Each kernel is decoded when it is first used.
pub struct Program {
    module: Module,
    addresses: Vec<u64>,
    constant_memory: Arc<[Range<u64>]>,
    kernels: Vec<OnceLock<Result<Code, Fault>>>,
}

impl Module {
    /// Places each of [`variables`](Self::variables) at an address.
    ///
    /// # Panics
    ///
    /// If there is not exactly one address for each variable.
    pub fn link(&self, addresses: &[u64]) -> Program {
        assert_eq!(addresses.len(), self.variables().len(), "one address for each variable");
        let kernels = self.kernels().iter().map(|_| OnceLock::new()).collect();
        let placed = self.variables().iter().zip(addresses);
        let constant_memory = placed
            .filter(|(variable, _)| variable.space == VariableSpace::Const)
            .map(|(variable, &start)| start..start.saturating_add(variable.size as u64))
            .collect();
        Program { module: self.clone(), addresses: addresses.to_vec(), constant_memory, kernels }
    }
}

impl Program {
    /// The module that was linked.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The bytes that a variable starts with. Any that follow them are zero.
    pub fn initial_bytes(&self, variable: usize) -> Vec<u8> {
        let initializer = &self.module.contents().initializers[variable];
        let mut bytes = Vec::new();
        let mut put = |offset: usize, piece: &[u8]| {
            bytes.resize(bytes.len().max(offset + piece.len()), 0);
            bytes[offset..][..piece.len()].copy_from_slice(piece);
        };
        for (offset, piece) in &initializer.pieces {
            put(*offset, piece);
        }
        for entry in &initializer.relocations {
            let address = self.address_of(entry.symbol).unwrap_or(0).wrapping_add(entry.addend);
            put(entry.offset, &(address >> entry.shift).to_le_bytes()[..entry.bytes]);
        }
        bytes
    }

    /// Decodes a kernel now rather than at its first launch.
    ///
    /// # Errors
    ///
    /// Names the first instruction that is invalid, or that the CPU device lacks.
    pub fn prepare(&self, kernel: usize) -> Result<(), Fault> {
        self.code(kernel).map(drop)
    }

    /// Runs a kernel, and any that it launches, to the end or the first fault.
    pub fn run(&self, kernel: usize, launch: &Launch<'_>, memory: &dyn Memory) -> Outcome {
        self.contain(kernel, || Ok(execute::run(self, kernel, launch, memory)))
            .unwrap_or_else(|fault| Outcome { fault: Some(fault), ..Outcome::default() })
    }

    pub(crate) fn code(&self, kernel: usize) -> Result<&Code, Fault> {
        let code = self.kernels[kernel]
            .get_or_init(|| self.contain(kernel, || decode::kernel(self, kernel)));
        code.as_ref().map_err(Clone::clone)
    }

    /// The caller is a driver behind a C interface, where a panic would abort the process.
    fn contain<T>(&self, kernel: usize, f: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        catch_unwind(AssertUnwindSafe(f)).unwrap_or_else(|_| {
            let why = "the executor panicked, which is a bug in cuvee".to_owned();
            Err(self.fault_at_entry(kernel, FaultKind::Unsupported, why))
        })
    }

    pub(crate) fn constant_memory(&self) -> Arc<[Range<u64>]> {
        self.constant_memory.clone()
    }

    /// The address of a symbol that has the same one in every kernel.
    pub(crate) fn address_of(&self, symbol: Symbol) -> Option<u64> {
        match symbol {
            Symbol::Variable(index) => Some(self.addresses[index as usize]),
            Symbol::Function(index) => Some(window::function_address(index)),
            _ => None,
        }
    }

    pub(crate) fn source(&self, at: Position) -> Option<(String, u32)> {
        let (file, line) = at.source?;
        Some((self.module.contents().files.get(&file)?.clone(), line))
    }

    /// How reports name a second place.
    pub(crate) fn describe(&self, at: Position) -> String {
        match self.source(at) {
            Some((file, line)) => format!("PTX line {} ({file}:{line})", at.line),
            None => format!("PTX line {}", at.line),
        }
    }

    pub(crate) fn fault(
        &self,
        kernel: usize,
        kind: FaultKind,
        message: String,
        at: Position,
    ) -> Fault {
        Fault {
            kind,
            message,
            kernel: self.module.kernels()[kernel].name.clone(),
            block: None,
            thread: None,
            ptx_line: at.line,
            source: self.source(at),
        }
    }

    pub(crate) fn fault_at_entry(&self, kernel: usize, kind: FaultKind, message: String) -> Fault {
        let contents = self.module.contents();
        let line = contents.functions[contents.entries[kernel] as usize].line;
        self.fault(kernel, kind, message, Position { line, source: None })
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("module", &self.module).finish_non_exhaustive()
    }
}
