//! The words for memory: where it is, how it is reached, and what a checked array holds.

use crate::Type;

/// Where an address points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Memory of the device or the host, at a `U64`.
    Global,
    /// The block's memory, at a `U32`.
    Shared,
    /// The thread's own memory, at a `U64`.
    Local,
}

/// The threads towards which an access is atomic or ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The block.
    Block,
    /// The whole device.
    Device,
    /// Every device and the host.
    System,
}

/// The memory order or cache hint of an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

/// A read-modify-write of a 32-bit or 64-bit value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    /// Adds an integer or a float.
    Add,
    /// Keeps the lesser integer.
    Min,
    /// Keeps the greater integer.
    Max,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Replaces the value.
    Exchange,
    /// Replaces the value by the second operand, if it has the bits of the first.
    CompareExchange,
    /// Adds one to a `U32`, or writes zero once it has reached the operand.
    WrappingIncrement,
}

impl Atomic {
    /// How many values it takes.
    pub fn operands(self) -> usize {
        1 + usize::from(self == Self::CompareExchange)
    }
}

/// Names a [`Memory`] of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryId(pub(crate) u32);

/// An array that is reached only through checked indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    /// What messages call it.
    pub name: String,
    /// Who can reach it.
    pub kind: MemoryKind,
    /// The scalars of one element, which follow each other without gaps.
    pub fields: Vec<Type>,
    /// What the address of every element is a multiple of.
    pub align: u32,
    /// For an output that is a surface, its first axes. Its address is then the surface object, and
    /// its elements are the channels of texels.
    pub surface: Option<SurfaceAxes>,
}

/// The axes of a surface. In its array they come in the opposite order, with x last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SurfaceAxes {
    /// x.
    D1,
    /// x and y.
    D2,
    /// x, y and z.
    D3,
    /// x and the layer.
    Layered1,
    /// x, y and the layer.
    Layered2,
}

impl SurfaceAxes {
    /// How many there are.
    pub fn count(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::Layered1 => 2,
            Self::D3 | Self::Layered2 => 3,
        }
    }
}

impl Memory {
    /// The size of an element.
    pub fn element_bytes(&self) -> u32 {
        self.fields.iter().map(|ty| ty.bytes()).sum()
    }
}

/// Who can reach a [`Memory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    /// Global memory that nothing writes during the launch.
    Input,
    /// Global memory that only this launch reaches, and only through this array.
    Output,
    /// One array for each block, which starts as zeros.
    Shared,
    /// One array for each thread, which starts as zeros.
    Local,
}
