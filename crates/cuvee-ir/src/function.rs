//! A kernel, or a piece of one, as plain data.

use std::hash::{Hash, Hasher};
use std::ops::{Index, Range};

use crate::{Access, Line, Memory, MemoryId, Op, Target, Type};

/// Names an instruction of a function, and the value that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u32);

impl Id {
    /// The place of the instruction, for tables that have an entry for each.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The instruction after this one.
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// Every id of a range.
    pub fn all(range: Range<Self>) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (range.start.0..range.end.0).map(Self)
    }
}

/// Names a piece of text of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextId(pub(crate) u32);

/// Names a [`Storage`] of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StorageId(pub(crate) u32);

impl StorageId {
    /// Its place in [`Function::storage`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Memory that a kernel declares. Each starts at a multiple of 16 bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// So many bytes of shared memory.
    Shared(u32),
    /// The shared memory whose size the launch gives.
    DynamicShared,
    /// So many bytes for each thread.
    Local(u32),
    /// Words in global memory that are part of the module.
    Table(Vec<u64>),
}

/// The layout of a parameter of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// Its size.
    pub bytes: u32,
    /// Its alignment.
    pub align: u32,
}

/// What a kernel promises and asks of its launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchBounds {
    /// The shape that every block has.
    pub exact_threads: Option<[u32; 3]>,
    /// The most threads that a block has, if its shape is not exact.
    pub most_threads: Option<u32>,
    /// How many blocks should fit on a multiprocessor, which limits the registers of each.
    pub resident_blocks: Option<u32>,
    /// The dynamic shared memory that it has reserved, which each launch must give.
    pub reserved_shared_bytes: u32,
    /// Whether it may start while the launch before it is still writing its inputs.
    pub overlaps_previous: bool,
}

/// One operation on earlier values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// The type of its value. An instruction that gives none says `Bool`.
    pub ty: Type,
    /// Whether `unsafe` code has answered for it, so that the checks pass over it.
    pub is_trusted: bool,
    /// Whether its region has ended, so that later instructions cannot use it.
    pub(crate) is_closed: bool,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
}

/// A list of instructions. Two functions that differ only in their source lines are equal.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// What the module calls it: ASCII letters, digits and `_`.
    pub(crate) name: String,
    pub(crate) target: Target,
    pub(crate) bounds: LaunchBounds,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) storage: Vec<Storage>,
    pub(crate) memories: Vec<Memory>,
    pub(crate) texts: Vec<String>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) operands: Vec<Id>,
    pub(crate) lines: Vec<Line>,
}

impl Function {
    /// What the module calls it: ASCII letters, digits and `_`, from a letter.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The instruction set that it may use.
    pub fn target(&self) -> Target {
        self.target
    }

    /// What it promises and asks of its launches.
    pub fn bounds(&self) -> LaunchBounds {
        self.bounds
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The memory that it declares.
    pub fn storage(&self) -> &[Storage] {
        &self.storage
    }

    /// The checked array with this id.
    pub fn memory(&self, id: MemoryId) -> &Memory {
        &self.memories[id.0 as usize]
    }

    /// The text with this id.
    pub fn text(&self, id: TextId) -> &str {
        &self.texts[id.0 as usize]
    }

    /// The number of instructions.
    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// Whether it has no instruction.
    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    /// All its instructions, as a range.
    #[inline]
    pub fn body(&self) -> Range<Id> {
        Id(0)..Id(self.instructions.len() as u32)
    }

    /// Every instruction, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone + use<> {
        Id::all(self.body())
    }

    /// The values that an instruction takes.
    #[inline]
    pub fn operands(&self, id: Id) -> &[Id] {
        let Instruction { first_operand, operand_count, .. } = self[id];
        &self.operands[first_operand as usize..][..operand_count as usize]
    }

    /// The Rust source that an instruction came from.
    pub fn line(&self, id: Id) -> Line {
        self.lines[id.index()]
    }

    /// The bits of a value, if it is a constant.
    #[inline]
    pub fn constant(&self, id: Id) -> Option<u64> {
        match self[self.original(id)].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value that `id` is a copy of, or `id` itself.
    #[inline]
    pub fn original(&self, mut id: Id) -> Id {
        while self[id].op == Op::Copy {
            id = self.operands(id)[0];
        }
        id
    }

    /// The instructions inside the region that `id` starts.
    #[track_caller]
    pub fn inside(&self, id: Id) -> Range<Id> {
        id.next()..self[id].op.region_end().expect("the instruction starts a region")
    }

    /// The instructions of a range that are not in a region inside it, up to the first jump.
    pub fn statements(&self, range: Range<Id>) -> impl Iterator<Item = Id> {
        let after = |&id: &Id| match self[id].op {
            Op::Jump(_) => None,
            op => Some(op.region_end().unwrap_or(id).next()),
        };
        let within = move |id: Id| (id < range.end).then_some(id);
        std::iter::successors(within(range.start), move |id| after(id).and_then(within))
    }

    /// The phis of a `Block` or `Loop`, in the order of a jump's operands.
    pub fn phis(&self, region: Id) -> impl Iterator<Item = Id> {
        let first = match self[region].op {
            Op::Block { end } => end.next(),
            _ => region.next(),
        };
        // A loop's phi that no jump changes has become a copy, and stands among the others.
        Id::all(first..self.body().end)
            .take_while(|&id| matches!(self[id].op, Op::Phi { .. } | Op::Copy))
            .filter(move |&id| matches!(self[id].op, Op::Phi { region: of, .. } if of == region))
    }

    /// The results of an instruction that has several.
    pub fn parts(&self, id: Id) -> impl Iterator<Item = Id> {
        Id::all(id.next()..self.body().end).take_while(|&id| matches!(self[id].op, Op::Part(_)))
    }

    /// Each `Jump` to a region.
    pub fn jumps_to(&self, region: Id) -> impl Iterator<Item = Id> {
        Id::all(self.inside(region)).filter(move |&id| self[id].op == Op::Jump(region))
    }

    /// The `If` that a loop starts with, if only pure values come before it.
    pub fn first_test(&self, this: Id) -> Option<Id> {
        let is_quiet = |op: Op| op.is_pure() || matches!(op, Op::Phi { .. } | Op::Nop);
        let first = self.statements(self.inside(this)).find(|&id| !is_quiet(self[id].op))?;
        matches!(self[first].op, Op::If { .. }).then_some(first)
    }

    /// For each instruction, whether anything that the kernel does depends on it.
    pub fn liveness(&self) -> Vec<bool> {
        self.dependencies(|id| self.has_effect(id))
    }

    /// For each value, how many operands of the live instructions among `users` are it or a copy of it.
    pub fn count_uses(&self, is_live: &[bool], users: Range<Id>) -> Vec<u32> {
        let mut uses = vec![0; self.len()];
        let users = Id::all(users).filter(|it| is_live[it.index()]);
        for &operand in users.flat_map(|it| self.operands(it)) {
            uses[self.original(operand).index()] += 1;
        }
        uses
    }

    /// For each instruction, whether it is a root or gives a value that a root depends on.
    /// A jump needs only the operands that go to phis which are needed.
    pub fn dependencies(&self, is_root: impl Fn(Id) -> bool) -> Vec<bool> {
        let mut jumps = vec![Vec::new(); self.len()];
        for id in self.ids() {
            match self[id].op {
                Op::Jump(region) => jumps[region.index()].push(id),
                Op::Loop { .. } => jumps[id.index()].push(id),
                _ => {}
            }
        }
        let mut needed = vec![false; self.len()];
        let mut pending: Vec<_> = self.ids().filter(|&id| is_root(id)).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut needed[id.index()], true) {
                continue;
            }
            match self[id].op {
                Op::Jump(_) | Op::Loop { .. } => {}
                Op::Phi { region, number } => pending.extend(
                    jumps[region.index()].iter().map(|&jump| self.operands(jump)[number as usize]),
                ),
                _ => pending.extend(self.operands(id)),
            }
        }
        needed
    }

    /// Whether an instruction must run although nothing uses its value.
    fn has_effect(&self, id: Id) -> bool {
        match self[id].op {
            Op::Load { access, .. } => {
                !matches!(access, Access::Plain | Access::ReadOnly | Access::Streaming)
            }
            Op::Nop | Op::Part(_) | Op::Phi { .. } | Op::Array(_) | Op::Read { .. } => false,
            op => !op.is_pure(),
        }
    }
}

impl Index<Id> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: Id) -> &Instruction {
        &self.instructions[id.index()]
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        (&self.instructions, &self.operands) == (&other.instructions, &other.operands)
            // A closure has no name, and `memcmp` can take 100 ns over an empty string's dangling address.
            && self.name.bytes().eq(other.name.bytes())
            && (self.target, self.bounds) == (other.target, other.bounds)
            && (&self.parameters, &self.storage) == (&other.parameters, &other.storage)
            && (&self.memories, &self.texts) == (&other.memories, &other.texts)
    }
}

impl Eq for Function {}

/// An algorithm hashes its closures at every call, so this leaves the details to `Eq`.
impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for Instruction { op, .. } in &self.instructions {
            match op {
                Op::Constant(bits) => bits.hash(state),
                op => std::mem::discriminant(op).hash(state),
            }
        }
        self.operands.hash(state);
    }
}
