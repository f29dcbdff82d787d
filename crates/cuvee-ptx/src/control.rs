//! Structured control flow. A value made inside a branch or a loop means nothing to the threads
//! that did not run it: carry results out in a [`Variable`](crate::Variable).

use crate::{Kernel, Operand, Type, Value};

/// The loop that a closure is the body of.
pub struct Loop<'k> {
    kernel: &'k Kernel,
    end: String,
}

impl<'k> Loop<'k> {
    /// Leaves the loop where `condition` holds.
    #[track_caller]
    pub fn break_if(&self, condition: Value<'k>) {
        self.kernel.branch_if(condition, true, &self.end);
    }
}

impl Kernel {
    #[track_caller]
    fn branch_if(&self, condition: Value<'_>, holds: bool, label: &str) {
        let negation = if holds { "" } else { "!" };
        self.emit(format_args!("@{negation}{} bra {label}", condition.expect(Type::Bool)));
    }

    fn place(&self, label: &str) {
        self.line(format!("{label}:"));
    }

    /// Runs `then` in the threads where `condition` holds, and passes on what it returns.
    #[track_caller]
    pub fn if_then<R>(&self, condition: Value<'_>, then: impl FnOnce() -> R) -> R {
        let end = self.new_label();
        self.branch_if(condition, false, &end);
        let result = then();
        self.place(&end);
        result
    }

    /// Runs `then` in the threads where `condition` holds, and `otherwise` in the rest.
    #[track_caller]
    pub fn if_else(&self, condition: Value<'_>, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let end = self.new_label();
        self.if_then(condition, || {
            then();
            self.emit(format_args!("bra {end}"));
        });
        otherwise();
        self.place(&end);
    }

    /// Runs `body` until it breaks. The assembler does not unroll it: use Rust's `for` to unroll.
    pub fn repeat<'k>(&'k self, body: impl FnOnce(&Loop<'k>)) {
        let (start, end) = (self.new_label(), self.new_label());
        self.place(&start);
        self.emit(".pragma \"nounroll\"");
        let this = Loop { kernel: self, end };
        body(&this);
        self.emit(format_args!("bra {start}"));
        self.place(&this.end);
    }

    /// Runs `body` for as long as `condition` holds.
    pub fn while_loop<'k>(&'k self, condition: impl FnOnce() -> Value<'k>, body: impl FnOnce()) {
        self.repeat(|this| {
            self.branch_if(condition(), false, &this.end);
            body();
        });
    }

    /// Runs `body` for `start`, `start + step` and so on below `end`. The counter must not wrap.
    pub fn for_range<'k>(
        &'k self,
        start: Value<'k>,
        end: impl Operand<'k>,
        step: impl Operand<'k>,
        body: impl FnOnce(Value<'k>),
    ) {
        let counter = self.variable(start);
        self.repeat(|this| {
            let index = counter.get();
            this.break_if(index.ge(end));
            body(index);
            counter.set(index + step);
        });
    }

    /// Ends the threads where `condition` holds.
    #[track_caller]
    pub fn return_if(&self, condition: Value<'_>) {
        self.emit(format_args!("@{} ret", condition.expect(Type::Bool)));
    }
}
