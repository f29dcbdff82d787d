//! How a thread remembers its first failed check, and reports it at the kernel's end.
//!
//! A branch after each check would keep loads from overlapping, and one that left the kernel could
//! skip a barrier. So a thread only keeps a few words, which stop changing once it has failed.

use crate::build::{self, Value, Variable};
use crate::checked::host::{HostId, HostProgram};
use crate::{Line, Type};

/// A way in which a kernel can fail.
#[derive(Clone, Debug)]
pub struct Failure {
    line: Line,
    cause: Cause,
}

#[derive(Clone, Debug)]
enum Cause {
    Assertion(String),
    Index {
        array: String,
        span: u32,
        /// The type in which the index is kept.
        ty: Type,
        /// The length, if it need not be kept because it can be worked out again at the end.
        len: Option<HostId>,
    },
}

impl Failure {
    pub(super) fn assertion(line: Line, message: &str) -> Self {
        Self { line, cause: Cause::Assertion(message.into()) }
    }

    pub(super) fn index(line: Line, array: &str, span: u32, ty: Type, len: Option<HostId>) -> Self {
        Self { line, cause: Cause::Index { array: array.into(), span, ty, len } }
    }

    pub fn describe(&self, index: u64, len: u64) -> String {
        let Self { line, cause } = self;
        match cause {
            Cause::Assertion(message) => format!("{message}, at {line}"),
            Cause::Index { array, span, ty, .. } => {
                // A negative index has wrapped, and no length comes near those numbers.
                let first = ty.number(index & ty.mask()) as i64;
                let which = match span {
                    1 => format!("index {first} is"),
                    _ => format!("indices {first}..{} are", first.saturating_add((*span).into())),
                };
                format!("{which} out of range for length {len} of `{array}`, at {line}")
            }
        }
    }
}

pub struct Failures {
    all: Vec<Failure>,
    is_sound: Variable,
    /// One more than the place in `all`.
    code: Variable,
    index: [Variable; 2],
    len: Variable,
}

impl Failures {
    pub fn new() -> Self {
        let zero = |ty| Variable::new(build::constant(ty, 0));
        Self {
            all: Vec::new(),
            is_sound: Variable::new(build::constant(Type::Bool, true)),
            code: zero(Type::U32),
            index: [zero(Type::U32), zero(Type::U32)],
            len: zero(Type::U64),
        }
    }

    pub fn note(
        &mut self,
        failure: Failure,
        passes: Value,
        index: Option<Value>,
        len: Option<Value>,
    ) {
        if passes.known_bits() == Some(1) {
            return;
        }
        self.all.push(failure);
        let was_sound = self.is_sound.get();
        let keep = |variable: Variable, value: Value| {
            variable.set(was_sound.select(value, variable.get()))
        };
        keep(self.code, build::constant(Type::U32, self.all.len()));
        match index {
            Some(wide) if wide.ty() == Type::U64 => {
                self.index.into_iter().zip(wide.split()).for_each(|(word, half)| keep(word, half));
            }
            Some(narrow) => keep(self.index[0], narrow.to_bits()),
            None => {}
        }
        len.into_iter().for_each(|len| keep(self.len, len));
        self.is_sound.set(was_sound & passes);
    }

    /// Records the report, and gives the failure of each code.
    pub fn finish(self, program: &HostProgram, report: &dyn Fn([Value; 3])) -> Vec<Failure> {
        if self.all.is_empty() {
            return self.all;
        }
        build::if_then(!self.is_sound.get(), || {
            // The record is in the host's memory, so only the first of the lanes that are here writes.
            let present = build::ptx("activemask.b32 {0};", &[Type::U32], &[])[0];
            build::if_then((present & build::lanes_before()).eq(0), || {
                let code = self.code.get();
                let len = (1..).zip(&self.all).fold(self.len.get(), |other, (own, failure)| {
                    let Cause::Index { len: Some(len), .. } = failure.cause else { return other };
                    code.eq(own).select(program.record(len), other)
                });
                report([code.cast(Type::U64), self.index[0].get().join(self.index[1].get()), len]);
            });
        });
        self.all
    }
}
