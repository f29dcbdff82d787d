//! An associative operation, applied across a thread's items and across a warp.

use cuvee_ptx::{Kernel, Shuffle, Type, Value, Variable, WARP_SIZE, WarpReduction};

use super::{Frame, Item};
use crate::algorithm::trace::Role;

/// The combination of some items, which may be none. This spares an operation from needing an
/// identity; where presence is certain it costs nothing.
#[derive(Clone)]
pub(super) struct Partial<'k> {
    pub values: Vec<Value<'k>>,
    pub present: Option<Value<'k>>,
}

pub(super) fn choose<'k>(condition: Value<'k>, a: &[Value<'k>], b: &[Value<'k>]) -> Vec<Value<'k>> {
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

type Combine<'a, 'k> = Box<dyn Fn(&[Value<'k>], &[Value<'k>]) -> Vec<Value<'k>> + 'a>;

pub(super) struct Operation<'a, 'k> {
    pub frame: &'a Frame<'k>,
    pub types: Vec<Type>,
    pub identity: Option<Vec<Value<'k>>>,
    pub apply: Combine<'a, 'k>,
    /// Whether it is known to add field by field, which the hardware can do across a warp.
    pub adds: bool,
}

impl<'a, 'k> Operation<'a, 'k> {
    /// The operation that the call traced.
    pub fn traced(frame: &'a Frame<'k>) -> Self {
        Self {
            frame,
            types: frame.shape.result_types(Role::Combine),
            identity: frame.shape.routine(Role::Identity).map(|_| frame.call(Role::Identity, &[])),
            adds: false,
            apply: Box::new(|a, b| frame.call(Role::Combine, &[a, b].concat())),
        }
    }

    /// The combination of no items.
    pub fn nothing(&self) -> Partial<'k> {
        self.settle(Partial::absent(self.frame.kernel, &self.types))
    }

    /// What comes before the first item.
    pub fn seed(&self) -> Partial<'k> {
        match self.frame.shape.routine(Role::Seed) {
            Some(_) => Partial::certain(self.frame.call(Role::Seed, &[])),
            None => self.nothing(),
        }
    }

    /// Trades the flag for the identity, if there is one.
    pub fn settle(&self, partial: Partial<'k>) -> Partial<'k> {
        match (&self.identity, partial.present) {
            (Some(identity), Some(present)) => {
                Partial::certain(choose(present, &partial.values, identity))
            }
            _ => partial,
        }
    }

    pub fn combine(&self, a: &Partial<'k>, b: &Partial<'k>) -> Partial<'k> {
        let mut values = (self.apply)(&a.values, &b.values);
        if let Some(has_a) = a.present {
            values = choose(has_a, &values, &b.values);
        }
        if let Some(has_b) = b.present {
            values = choose(has_b, &values, &a.values);
        }
        Partial { values, present: a.present.zip(b.present).map(|(a, b)| a | b) }
    }

    /// Combines neighbours pairwise, which keeps the order and the rounding error low.
    pub fn combine_all(&self, partials: &[Partial<'k>]) -> Partial<'k> {
        match partials.split_at(partials.len() / 2) {
            ([], [only]) => only.clone(),
            (left, right) => self.combine(&self.combine_all(left), &self.combine_all(right)),
        }
    }

    /// The combination of those of a thread's items that are present.
    pub fn combine_items(&self, items: Vec<Item<'k>>) -> Partial<'k> {
        let partial =
            |item: Item<'k>| self.settle(Partial { values: item.values, present: item.present });
        self.combine_all(&items.into_iter().map(partial).collect::<Vec<_>>())
    }

    /// In lane 0, the combination of the first `lanes` lanes, a power of two.
    pub fn reduce_lanes(&self, partial: Partial<'k>, lanes: u32) -> Partial<'k> {
        if self.adds && self.types.iter().all(|ty| matches!(ty, Type::U32 | Type::I32)) {
            let counted = self.settle(partial.only_if(self.frame.lane.lt(lanes))).values;
            return Partial::certain(
                counted.iter().map(|v| v.reduce_warp(WarpReduction::Add)).collect(),
            );
        }
        (0..lanes.ilog2()).fold(partial, |partial, step| {
            self.combine(&partial, &partial.shuffle(Shuffle::Down, 1 << step))
        })
    }

    /// In each of the first `lanes` lanes, the combination of the lanes up to and with it.
    pub fn scan_lanes(&self, values: Vec<Value<'k>>, lanes: u32) -> Partial<'k> {
        debug_assert!(lanes.is_power_of_two() && lanes <= WARP_SIZE);
        (0..lanes.ilog2()).fold(Partial::certain(values), |partial, step| {
            let earlier = partial.shuffle(Shuffle::Up, 1 << step);
            self.combine(&earlier.only_if(self.frame.lane.ge(1 << step)), &partial)
        })
    }
}
