//! Addresses, loads and stores.

use std::fmt::{self, Display};

use crate::{Kernel, Type, Value};

/// The threads towards which an access is atomic or ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The block.
    Block,
    /// The whole device.
    Device,
    /// Every device and the host.
    System,
}

impl Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Block => "cta",
            Self::Device => "gpu",
            Self::System => "sys",
        })
    }
}

/// The memory order or cache hint of an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    /// An ordinary load or store, or an atomic that is relaxed across the device.
    #[default]
    Plain,
    /// A load of global memory that nothing writes while the kernel runs.
    ReadOnly,
    /// A load or store of global memory that is unlikely to be used again soon.
    Streaming,
    /// Atomic, and orders nothing else.
    Relaxed(Scope),
    /// Atomic, and later accesses stay after it.
    Acquire(Scope),
    /// Atomic, and earlier accesses stay before it.
    Release(Scope),
    /// Both `Acquire` and `Release`, for a read-modify-write.
    AcquireRelease(Scope),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Space {
    Global,
    Shared,
    Parameter,
}

#[derive(Clone, Copy)]
enum Base<'k> {
    Register(Value<'k>),
    Parameter(u32),
}

/// A place in global, shared or parameter memory, with the way in which it is accessed.
///
/// Every access must be aligned to its whole size.
#[derive(Clone, Copy)]
pub struct Address<'k> {
    pub(crate) kernel: &'k Kernel,
    space: Space,
    base: Base<'k>,
    offset: i64,
    access: Access,
    guard: Option<Value<'k>>,
}

impl<'k> Address<'k> {
    fn new(kernel: &'k Kernel, space: Space, base: Base<'k>) -> Self {
        Self { kernel, space, base, offset: 0, access: Access::Plain, guard: None }
    }

    pub(crate) fn parameter(kernel: &'k Kernel, number: u32) -> Self {
        Self::new(kernel, Space::Parameter, Base::Parameter(number))
    }

    /// The global memory that a `U64` points to.
    #[track_caller]
    pub fn global(pointer: Value<'k>) -> Self {
        Self::new(pointer.kernel, Space::Global, Base::Register(pointer.expect(Type::U64)))
    }

    /// The shared memory that a `U32` points to.
    #[track_caller]
    pub fn shared(pointer: Value<'k>) -> Self {
        Self::new(pointer.kernel, Space::Shared, Base::Register(pointer.expect(Type::U32)))
    }

    #[track_caller]
    fn register(self) -> Value<'k> {
        match self.base {
            Base::Register(register) => register,
            Base::Parameter(_) => panic!("a parameter has only constant offsets"),
        }
    }

    /// The address as a number: a `U64` for global memory and a `U32` for shared memory.
    #[track_caller]
    pub fn value(self) -> Value<'k> {
        if self.offset == 0 { self.register() } else { self.register() + self.offset }
    }

    /// The address a constant number of bytes further. It costs no instruction.
    pub fn offset(self, bytes: impl Into<i64>) -> Self {
        Self { offset: self.offset + bytes.into(), ..self }
    }

    /// The address `index * stride` bytes further, for an index of any integer type.
    #[track_caller]
    pub fn index(self, index: Value<'k>, stride: u32) -> Self {
        let base = self.register();
        let moved = match (base.ty, index.ty) {
            (Type::U64, Type::U32) => base + index.mul_wide(stride),
            _ => index.cast(base.ty).mul_add(stride, base),
        };
        Self { base: Base::Register(moved), ..self }
    }

    /// The same place with another memory order or cache hint.
    pub fn with(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// The same place, accessed only where `condition` holds. Elsewhere a load gives zero.
    #[track_caller]
    pub fn when(self, condition: Value<'k>) -> Self {
        let condition = condition.expect(Type::Bool);
        Self { guard: Some(self.guard.map_or(condition, |guard| guard & condition)), ..self }
    }

    fn guard(self) -> String {
        self.guard.map(|guard| format!("@{guard} ")).unwrap_or_default()
    }

    /// The guard, the operation and its qualifiers, up to the type.
    pub(crate) fn opcode(self, operation: &str) -> String {
        let guard = self.guard();
        let space = match self.space {
            Space::Global => "global",
            Space::Shared => "shared",
            Space::Parameter => "param",
        };
        let qualifiers = match self.access {
            Access::Plain => space.into(),
            Access::ReadOnly => format!("{space}.nc"),
            Access::Streaming => format!("{space}.cs"),
            Access::Relaxed(scope) => format!("relaxed.{scope}.{space}"),
            Access::Acquire(scope) => format!("acquire.{scope}.{space}"),
            Access::Release(scope) => format!("release.{scope}.{space}"),
            Access::AcquireRelease(scope) => format!("acq_rel.{scope}.{space}"),
        };
        format!("{guard}{operation}.{qualifiers}")
    }

    /// A register for what an access reads.
    pub(crate) fn destination(self, ty: Type) -> Value<'k> {
        if self.guard.is_some() { self.kernel.from_bits(ty, 0) } else { self.kernel.register(ty) }
    }

    /// Reads one value.
    #[track_caller]
    pub fn load(self, ty: Type) -> Value<'k> {
        self.load_vector(ty, 1)[0]
    }

    /// Reads 1, 2 or 4 adjacent values, 16 bytes at most, in one access.
    #[track_caller]
    pub fn load_vector(self, ty: Type, count: u32) -> Vec<Value<'k>> {
        let values: Vec<_> = (0..count).map(|_| self.destination(ty)).collect();
        let (suffix, operand) = vector(&values);
        self.kernel.emit(format_args!("{}.{suffix} {operand}, {self}", self.opcode("ld")));
        values
    }

    /// Starts to copy 4, 8 or 16 bytes from this global address to a shared one, where this
    /// address's guard holds. It needs [`Target::Sm80`](crate::Target::Sm80).
    #[track_caller]
    pub fn copy_async(self, to: Self, bytes: u32) {
        let is_possible = (self.space, to.space) == (Space::Global, Space::Shared);
        assert!(is_possible && matches!(bytes, 4 | 8 | 16), "cannot copy {bytes} bytes that way");
        self.kernel
            .emit(format_args!("{}cp.async.ca.shared.global {to}, {self}, {bytes}", self.guard()));
    }

    /// Writes one value.
    #[track_caller]
    pub fn store(self, value: Value<'k>) {
        self.store_vector(&[value]);
    }

    /// Writes 1, 2 or 4 adjacent values of one type, 16 bytes at most, in one access.
    #[track_caller]
    pub fn store_vector(self, values: &[Value<'k>]) {
        let (suffix, operand) = vector(values);
        self.kernel.emit(format_args!("{}.{suffix} {self}, {operand}", self.opcode("st")));
    }
}

/// The type suffix and the operand of an access to these values.
#[track_caller]
fn vector(values: &[Value<'_>]) -> (String, String) {
    let (count, ty) = (values.len(), values[0].ty);
    let fits = matches!(count, 1 | 2 | 4) && count as u32 * ty.bytes() <= 16;
    assert!(fits, "one access cannot move {count} values of type {ty:?}");
    let names: Vec<_> = values.iter().map(|value| value.expect(ty).to_string()).collect();
    match count {
        1 => (ty.memory_suffix(), names.concat()),
        _ => (format!("v{count}.{}", ty.memory_suffix()), format!("{{{}}}", names.join(", "))),
    }
}

impl Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.base {
            Base::Register(register) => write!(f, "[{register}")?,
            Base::Parameter(number) => write!(f, "[param_{number}")?,
        }
        if self.offset == 0 { f.write_str("]") } else { write!(f, "+{}]", self.offset) }
    }
}
