use super::{Variables, both};
use crate::kernel::raw::build::{constant, from_bits};
use crate::kernel::raw::{Operand, Shuffle, Type, Value};

/// The combination of some items, which may be none. This spares an operation from needing an
/// identity; where presence is certain it costs nothing.
#[derive(Clone)]
pub(crate) struct Partial {
    pub values: Vec<Value>,
    pub present: Option<Value>,
}

impl Partial {
    pub fn certain(values: Vec<Value>) -> Self {
        Self { values, present: None }
    }

    pub fn absent(types: &[Type]) -> Self {
        let values = types.iter().map(|&ty| from_bits(ty, 0)).collect();
        Self { values, present: Some(constant(Type::Bool, false)) }
    }

    /// The only value.
    pub fn value(&self) -> Value {
        self.values[0]
    }

    pub fn only_if(self, condition: Value) -> Self {
        Self { present: both(self.present, Some(condition)), ..self }
    }

    pub fn shuffle(&self, mode: Shuffle, lane: impl Operand) -> Self {
        self.with_parts(self.parts().iter().map(|part| part.shuffle(mode, lane)).collect())
    }

    /// The values, and then the flag if there is one.
    pub fn parts(&self) -> Vec<Value> {
        self.values.iter().copied().chain(self.present).collect()
    }

    /// A partial of the same form with other [`parts`](Self::parts).
    pub fn with_parts(&self, mut values: Vec<Value>) -> Self {
        Self { present: self.present.and_then(|_| values.pop()), values }
    }

    /// The parts that it has in the form of `like`, which must have a flag if this has one.
    pub fn parts_like(&self, like: &Self) -> Vec<Value> {
        let present = self.present.or(like.present.map(|_| constant(Type::Bool, true)));
        self.values.iter().copied().chain(present).collect()
    }

    /// A flag and the values, as a routine takes a `Maybe`.
    pub fn as_maybe(&self) -> Vec<Value> {
        let flag = self.present.unwrap_or_else(|| constant(Type::Bool, true));
        [flag].into_iter().chain(self.values.iter().copied()).collect()
    }
}

impl From<Value> for Partial {
    fn from(value: Value) -> Self {
        Self::certain(vec![value])
    }
}

/// A [`Partial`] that is carried around a loop or out of a branch.
pub(crate) struct Accumulator {
    form: Partial,
    variables: Variables,
}

impl Accumulator {
    pub fn new(initial: Partial) -> Self {
        Self { variables: Variables::new(&initial.parts()), form: initial }
    }

    pub fn get(&self) -> Partial {
        self.form.with_parts(self.variables.get())
    }

    pub fn set(&self, partial: &Partial) {
        self.variables.set(&partial.parts_like(&self.form));
    }
}
