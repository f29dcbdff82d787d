use cuvee_ptx::{Kernel, Shuffle, Type, Value, Variable};

/// The combination of some items, which may be none. This spares an operation from needing an
/// identity; where presence is certain it costs nothing.
#[derive(Clone)]
pub(super) struct Partial<'k> {
    pub values: Vec<Value<'k>>,
    pub present: Option<Value<'k>>,
}

pub(crate) fn choose<'k>(condition: Value<'k>, a: &[Value<'k>], b: &[Value<'k>]) -> Vec<Value<'k>> {
    a.iter().zip(b).map(|(&a, &b)| condition.select(a, b)).collect()
}

impl<'k> Partial<'k> {
    pub fn certain(values: Vec<Value<'k>>) -> Self {
        Self { values, present: None }
    }

    pub fn absent(kernel: &'k Kernel, types: &[Type]) -> Self {
        let values = types.iter().map(|&ty| kernel.from_bits(ty, 0)).collect();
        Self { values, present: Some(kernel.constant(Type::Bool, false)) }
    }

    pub fn only_if(self, condition: Value<'k>) -> Self {
        Self { present: super::evaluate::both(self.present, Some(condition)), ..self }
    }

    pub fn shuffle(&self, mode: Shuffle, lane: impl cuvee_ptx::Operand<'k>) -> Self {
        self.with_parts(self.parts().iter().map(|part| part.shuffle(mode, lane)).collect())
    }

    /// The values, and then the flag if there is one.
    pub fn parts(&self) -> Vec<Value<'k>> {
        self.values.iter().copied().chain(self.present).collect()
    }

    /// A partial of the same form with other [`parts`](Self::parts).
    pub fn with_parts(&self, mut values: Vec<Value<'k>>) -> Self {
        Self { present: self.present.and_then(|_| values.pop()), values }
    }

    /// A flag and the values, as a routine takes a `Maybe`.
    pub fn as_maybe(&self, kernel: &'k Kernel) -> Vec<Value<'k>> {
        let flag = self.present.unwrap_or_else(|| kernel.constant(Type::Bool, true));
        [flag].into_iter().chain(self.values.iter().copied()).collect()
    }
}

/// A [`Partial`] that is carried around a loop or out of a branch.
pub(super) struct Accumulator<'k> {
    form: Partial<'k>,
    variables: Vec<Variable<'k>>,
}

impl<'k> Accumulator<'k> {
    pub fn new(kernel: &'k Kernel, initial: Partial<'k>) -> Self {
        let variables = initial.parts().into_iter().map(|part| kernel.variable(part)).collect();
        Self { form: initial, variables }
    }

    pub fn get(&self) -> Partial<'k> {
        self.form.with_parts(self.variables.iter().map(|variable| variable.get()).collect())
    }

    pub fn set(&self, partial: &Partial<'k>) {
        let (values, flag) = self.variables.split_at(partial.values.len());
        values.iter().zip(&partial.values).for_each(|(variable, &value)| variable.set(value));
        match (flag.first(), partial.present) {
            (Some(flag), Some(present)) => flag.set(present),
            (Some(flag), None) => flag.set(true),
            (None, present) => assert!(present.is_none(), "a certain partial stays certain"),
        }
    }
}
