//! Several values that are chosen, and carried through branches and loops, as one.

use std::iter::zip;

use crate::kernel::raw::build::{self, constant, from_bits, if_else};
use crate::kernel::raw::{Type, Value, Variable};

/// A constant `U32`.
pub(crate) fn word(number: u32) -> Value {
    constant(Type::U32, number)
}

/// Both conditions, where `None` is one that always holds.
pub(crate) fn both(a: Option<Value>, b: Option<Value>) -> Option<Value> {
    a.into_iter().chain(b).reduce(|a, b| a & b)
}

/// As many of the values as there are types, converted to those.
pub(crate) fn cast_all(values: &[Value], types: &[Type]) -> Vec<Value> {
    zip(values, types).map(|(value, &ty)| value.cast(ty)).collect()
}

pub(crate) fn choose(condition: Value, a: &[Value], b: &[Value]) -> Vec<Value> {
    zip(a, b).map(|(&a, &b)| condition.select(a, b)).collect()
}

/// Like [`choose`], but only one side runs. Each must give values of these types.
pub(crate) fn branch(
    condition: Value,
    types: &[Type],
    then: impl FnOnce() -> Vec<Value>,
    otherwise: impl FnOnce() -> Vec<Value>,
) -> Vec<Value> {
    let results = Variables::zeros(types);
    if_else(condition, || results.set(&then()), || results.set(&otherwise()));
    results.finish()
}

/// The first number from `low` up to `high` for which `holds` fails, or else `high`.
pub(crate) fn partition_point(
    low: Value,
    high: Value,
    holds: impl FnOnce(Value) -> Value,
) -> Value {
    let [low, high] = [low, high].map(|bound| Variable::new(bound));
    build::while_loop(
        || low.get().lt(high.get()),
        || {
            let middle = (low.get() + high.get()) >> 1;
            let holds = holds(middle);
            low.set(holds.select(middle + 1, low.get()));
            high.set(holds.select(high.get(), middle));
        },
    );
    let point = low.get();
    build::forget_variables_from(low);
    point
}

pub(crate) struct Variables(Vec<Variable>);

impl Variables {
    pub fn new(initial: &[Value]) -> Self {
        Self(initial.iter().map(|&value| Variable::new(value)).collect())
    }

    pub fn zeros(types: &[Type]) -> Self {
        Self(types.iter().map(|&ty| Variable::new(from_bits(ty, 0))).collect())
    }

    pub fn get(&self) -> Vec<Value> {
        self.0.iter().map(|variable| variable.get()).collect()
    }

    pub fn set(&self, values: &[Value]) {
        assert_eq!(self.0.len(), values.len(), "each variable takes a value");
        zip(&self.0, values).for_each(|(variable, &value)| variable.set(value));
    }

    /// Their last values. It ends them and all later variables, which later loops need not carry.
    pub fn finish(self) -> Vec<Value> {
        let values = self.get();
        if let Some(&first) = self.0.first() {
            build::forget_variables_from(first);
        }
        values
    }
}
