//! The state of a function that is being recorded, and the one way to append an instruction.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::panic::Location;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Value;
use super::host_values::HostValues;
use super::region::Region;
use crate::{Function, Id, Instruction, Line, Op, Refusal, Target, TextId, Type};

thread_local! {
    /// The innermost session's builder. It is empty by the time the thread ends, and having no
    /// destructor lets other thread-locals record functions in theirs.
    pub(super) static ACTIVE: RefCell<ManuallyDrop<Option<Box<Builder>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    static SESSIONS_STARTED: Cell<u32> = const { Cell::new(0) };
}

pub(crate) type Operands = SmallVec<[Id; 4]>;

#[derive(Default)]
pub(crate) struct Builder {
    pub function: Function,
    /// Marks this function's values, so that those of another are noticed.
    pub(super) session: u32,
    /// The regions that are open, outermost first.
    pub(super) regions: Vec<Region>,
    /// The present value of each [`Variable`](super::Variable).
    pub(super) variables: Vec<Id>,
    /// How many variables have had each number.
    pub(super) generations: Vec<u32>,
    /// Whether every thread has jumped away from here.
    pub(super) is_unreachable: bool,
    pub(super) host_values: HostValues,
    pub(super) reuses_values: bool,
    computed: FxHashMap<(Op, Type, Operands), Id>,
    /// The line that stands in for the callers' own.
    pub(crate) pinned_line: Option<Line>,
    pub(crate) is_trusted: bool,
    refusal: Option<Box<Refusal>>,
}

impl Builder {
    pub(super) fn reset(&mut self, target: Target) {
        let function = &mut self.function;
        function.name.clear();
        (function.target, function.bounds) = (target, Default::default());
        function.parameters.clear();
        function.storage.clear();
        function.memories.clear();
        function.texts.clear();
        function.instructions.clear();
        function.operands.clear();
        function.lines.clear();
        self.forget_values();
        self.host_values.reset();
        (self.is_unreachable, self.reuses_values, self.is_trusted) = (false, false, false);
        (self.pinned_line, self.refusal) = (None, None);
    }

    /// Makes every value, variable and label so far one of another function.
    #[inline]
    pub(super) fn forget_values(&mut self) {
        self.session = SESSIONS_STARTED.get().wrapping_add(1);
        SESSIONS_STARTED.set(self.session);
        self.computed.clear();
        self.regions.clear();
        self.variables.clear();
    }

    #[inline]
    pub(super) fn refuse_open_region(&mut self) {
        if let Some(region) = self.regions.last() {
            let problem = "a branch or loop was begun and never ended";
            let refusal = Refusal::new(problem, "Do not leave one by `?` or by a panic.");
            self.refuse(refusal.at(self.function.line(region.start), "it begins here"));
        }
    }

    /// Gives the first refusal, if there was one.
    #[inline]
    pub(super) fn complete(&mut self) -> Result<(), Refusal> {
        self.refuse_open_region();
        self.refusal.as_deref().cloned().map_or(Ok(()), Err)
    }

    #[cold]
    pub fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert_with(|| Box::new(refusal));
    }

    #[inline]
    pub fn value(&self, id: Id) -> Value {
        Value::new(id, self.function[id].ty, self.session)
    }

    /// The instruction behind a value. One that cannot be used here is refused, and becomes zero.
    #[inline(always)]
    pub fn id_of(&mut self, value: Value, line: Line) -> Id {
        match self.function.instructions.get(value.id().index()) {
            Some(made) if value.session == self.session && !made.is_closed => value.id(),
            _ => self.refuse_stray(value, line),
        }
    }

    #[cold]
    fn refuse_stray(&mut self, value: Value, line: Line) -> Id {
        let refusal = match self.function.lines.get(value.id().index()) {
            Some(made) if value.session == self.session => Refusal::new(
                "a Val was used outside the closure, branch or loop that it belongs to",
                "Carry it out in a `let mut` variable that the branch or loop names itself.",
            )
            .at(made, "it is made here"),
            _ => Refusal::new(
                "a Val was used outside the closure or kernel that it belongs to",
                "Pass data between them in a buffer.",
            ),
        };
        self.refuse(refusal.at(self.pinned_line.unwrap_or(line), "it is used here"));
        self.append(Op::Constant(0), value.ty(), &[], line)
    }

    /// Appends an instruction as it is.
    #[inline(always)]
    pub fn append(&mut self, op: Op, ty: Type, operands: &[Id], line: Line) -> Id {
        let function = &mut self.function;
        let id = function.body().end;
        function.instructions.push(Instruction {
            op,
            ty,
            is_trusted: self.is_trusted,
            is_closed: false,
            first_operand: function.operands.len() as u32,
            operand_count: operands.len() as u32,
        });
        operands.iter().for_each(|&operand| function.operands.push(operand));
        function.lines.push(self.pinned_line.unwrap_or(line));
        id
    }

    /// Gives an instruction other operands.
    pub(super) fn set_operands(&mut self, id: Id, operands: impl IntoIterator<Item = Id>) {
        let Function { instructions, operands: pool, .. } = &mut self.function;
        let first = pool.len() as u32;
        pool.extend(operands);
        let instruction = &mut instructions[id.index()];
        (instruction.first_operand, instruction.operand_count) = (first, pool.len() as u32 - first);
    }

    /// Appends an instruction, unless its value is a constant or is known already.
    #[inline(always)]
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value], line: Line) -> Value {
        // An algorithm records its closures at every call, so the common counts need no list.
        let id = match *operands {
            [] => self.push_ids(op, ty, &[], line),
            [a] => {
                let ids = [self.id_of(a, line)];
                self.push_ids(op, ty, &ids, line)
            }
            [a, b] => {
                let ids = [self.id_of(a, line), self.id_of(b, line)];
                self.push_ids(op, ty, &ids, line)
            }
            _ => {
                let ids: Operands = operands.iter().map(|&it| self.id_of(it, line)).collect();
                self.push_ids(op, ty, &ids, line)
            }
        };
        Value::new(id, ty, self.session)
    }

    #[inline(always)]
    pub(super) fn push_ids(&mut self, op: Op, ty: Type, operands: &[Id], line: Line) -> Id {
        if self.may_fold(op, operands)
            && let Some(folded) = self.fold(op, ty, operands, line)
        {
            return folded;
        }
        // The assembler reads a special register anew for each mention of it, which is slow.
        match self.reuses_values || matches!(op, Op::Special(_)) {
            true => self.reuse_or_append(op, ty, operands, line),
            false => self.append(op, ty, operands, line),
        }
    }

    #[inline(never)]
    fn reuse_or_append(&mut self, op: Op, ty: Type, operands: &[Id], line: Line) -> Id {
        // A second check of the same index could only report what the first one has.
        if !(op.is_pure() || matches!(op, Op::Check { .. }) && !self.is_trusted) {
            return self.append(op, ty, operands, line);
        }
        let key = (op, ty, Operands::from_slice(operands));
        match self.computed.get(&key) {
            Some(&known) if !self.function[known].is_closed => known,
            _ => {
                let id = self.append(op, ty, operands, line);
                self.computed.insert(key, id);
                id
            }
        }
    }

    /// Appends an instruction that has several results, and gives those.
    pub fn push_parts(
        &mut self,
        (op, ty): (Op, Type),
        operands: &[Value],
        results: impl IntoIterator<Item = Type>,
        line: Line,
    ) -> Vec<Value> {
        let source = self.push(op, ty, operands, line);
        (0..).zip(results).map(|(i, ty)| self.push(Op::Part(i), ty, &[source], line)).collect()
    }

    pub fn intern(&mut self, text: &str) -> TextId {
        let texts = &mut self.function.texts;
        let known = texts.iter().position(|known| known == text);
        TextId(known.unwrap_or_else(|| {
            texts.push(text.into());
            texts.len() - 1
        }) as u32)
    }
}

/// Gives access to the builder of this thread's innermost session.
#[track_caller]
#[inline]
pub(crate) fn with<R>(write: impl FnOnce(&mut Builder) -> R) -> R {
    // Of the ways to reach a thread-local, only this one is inlined, and every operation comes here.
    let result = ACTIVE.try_with(|active| active.borrow_mut().as_deref_mut().map(write));
    result
        .ok()
        .flatten()
        .expect("a Val can be made and used only inside a kernel or the closure of an algorithm")
}

/// Appends an instruction, on behalf of the caller's line.
#[track_caller]
pub(super) fn push(op: Op, ty: Type, operands: &[Value]) -> Value {
    let line = Location::caller();
    with(|builder| builder.push(op, ty, operands, line))
}

/// The instruction set that the function may use.
#[track_caller]
pub fn target() -> Target {
    with(|builder| builder.function.target)
}

/// The id that the next instruction will have.
#[track_caller]
pub fn position() -> Id {
    with(|builder| builder.function.body().end)
}

/// Makes the session end in this refusal, unless there has been one. Recording goes on.
#[track_caller]
pub fn refuse(refusal: Refusal) {
    with(|builder| builder.refuse(refusal));
}

/// The line that an instruction would be put down to, were the caller to record one.
#[track_caller]
pub fn here() -> Line {
    with(|builder| builder.pinned_line).unwrap_or(Location::caller())
}

/// Puts all that `body` records down to `line`, so that a library's parts carry its user's line.
pub fn at_line<R>(line: Line, body: impl FnOnce() -> R) -> R {
    let outer = with(|builder| builder.pinned_line.replace(line));
    let result = body();
    with(|builder| builder.pinned_line = outer);
    result
}

/// Records instructions that the checks pass over.
///
/// # Safety
///
/// In every launch that the checks allow, what `body` records stays within the kernel's memory,
/// writes no input, has no data race, reads nothing unwritten, and reaches each barrier together.
pub unsafe fn trusted<R>(body: impl FnOnce() -> R) -> R {
    /// Ends the trust even if `body` panics and its caller goes on recording.
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            with(|builder| builder.is_trusted = self.0);
        }
    }

    let _restore = Restore(with(|builder| mem::replace(&mut builder.is_trusted, true)));
    body()
}

/// Appends PTX statements, each with its `;`, and gives their results.
///
/// `{0}`, `{1}` and so on stand for the results and then the inputs, and `{{` and `}}` for braces.
///
/// ```
/// # use cuvee_ir::{Target, Type, build};
/// # build::function("example", Target::Sm75, || {
/// let x = build::parameter(Type::U32);
/// let difference = build::ptx("sad.u32 {0}, {1}, 7, 0;", &[Type::U32], &[x])[0];
/// # });
/// ```
#[track_caller]
pub fn ptx(statements: &str, results: &[Type], inputs: &[Value]) -> Vec<Value> {
    let line = Location::caller();
    with(|builder| {
        let op = Op::Ptx(builder.intern(statements));
        builder.push_parts((op, Type::Bool), inputs, results.iter().copied(), line)
    })
}

/// Leaves a hole, which whoever [inlines](crate::Rewriter) the function fills.
#[track_caller]
#[inline]
pub fn external(kind: u8, [a, b]: [u32; 2], ty: Type, operands: &[Value]) -> Value {
    push(Op::External(kind, a, b), ty, operands)
}
