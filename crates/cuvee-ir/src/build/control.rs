//! Branches and loops, from closures. A value that is made in one cannot be used after it: carry
//! results out in a [`Variable`].

use super::{Label, Operand, Value, Variable, begin_block, begin_if, begin_loop, end, jump};
use super::{forget_variables_from, outermost};
use crate::Unroll;

/// The loop that a closure is the body of.
pub struct Loop {
    exit: Label,
}

impl Loop {
    /// Leaves the loop where `condition` holds.
    #[track_caller]
    pub fn break_if(&self, condition: Value) {
        jump_if(condition, self.exit);
    }
}

/// Jumps where `condition` holds.
#[track_caller]
pub fn jump_if(condition: Value, label: Label) {
    begin_if(condition);
    jump(label);
    end();
}

/// Runs `then` in the threads where `condition` holds.
#[track_caller]
pub fn if_then(condition: Value, then: impl FnOnce()) {
    if_else(condition, then, || {});
}

/// Runs `then` in the threads where `condition` holds, and `otherwise` in the rest.
#[track_caller]
pub fn if_else(condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
    let after = begin_block();
    begin_if(condition);
    then();
    jump(after);
    end();
    otherwise();
    end();
}

/// Runs `body` until it breaks. It is never unrolled: use Rust's `for` for that.
#[track_caller]
pub fn repeat(body: impl FnOnce(&Loop)) {
    let exit = begin_block();
    begin_loop(Unroll::Never);
    body(&Loop { exit });
    end();
    end();
}

/// Runs `body` for as long as `condition` holds.
#[track_caller]
pub fn while_loop(condition: impl FnOnce() -> Value, body: impl FnOnce()) {
    repeat(|this| {
        this.break_if(!condition());
        body();
    });
}

/// Runs `body` for `start`, `start + step` and so on below `end`. The counter must not wrap.
#[track_caller]
pub fn for_range(start: Value, end: impl Operand, step: impl Operand, body: impl FnOnce(Value)) {
    let counter = Variable::new(start);
    repeat(|this| {
        let index = counter.get();
        this.break_if(index.ge(end));
        body(index);
        counter.set(index + step);
    });
    forget_variables_from(counter);
}

/// Where `condition` holds, leaves the block that is around the whole function.
#[track_caller]
pub fn return_if(condition: Value) {
    jump_if(condition, outermost().expect("the function's body is a block"));
}
