//! An associative operation, applied across a thread's items and across a warp.

use cuvee_ptx::{Shuffle, Type, Value, WARP_SIZE, WarpReduction};

use super::partial::{Partial, choose};
use super::{Frame, Item};
use crate::algorithm::trace::Role;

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
    /// Adds field by field.
    pub fn addition(frame: &'a Frame<'k>, types: Vec<Type>) -> Self {
        let zero = |&ty: &Type| -> Value<'k> { -frame.kernel.constant(ty, 0) };
        Self {
            frame,
            identity: Some(types.iter().map(zero).collect()),
            types,
            adds: true,
            apply: Box::new(|a, b| a.iter().zip(b).map(|(&a, &b)| a + b).collect()),
        }
    }

    /// The operation that the call traced.
    pub fn traced(frame: &'a Frame<'k>) -> Self {
        if frame.shape.routine(Role::Combine).is_none() {
            let fields = frame.shape.result_types(Role::Chain);
            return Self::addition(frame, fields.into_iter().map(total_type).collect());
        }
        Self {
            frame,
            types: frame.shape.result_types(Role::Combine),
            identity: frame.shape.routine(Role::Identity).map(|_| frame.call(Role::Identity, &[])),
            adds: false,
            apply: Box::new(|a, b| frame.call(Role::Combine, &[a, b].concat())),
        }
    }

    /// An item's values in the types that the operation works in.
    pub fn widen(&self, values: &[Value<'k>]) -> Vec<Value<'k>> {
        cast_each(values, &self.types)
    }

    /// The inverse of [`widen`](Self::widen).
    pub fn narrow(&self, values: &[Value<'k>]) -> Vec<Value<'k>> {
        cast_each(values, &self.frame.shape.result_types(Role::Chain))
    }

    /// The combination of no items.
    pub fn nothing(&self) -> Partial<'k> {
        self.settle(Partial::absent(self.frame.kernel, &self.types))
    }

    /// What comes before the first item.
    pub fn seed(&self) -> Partial<'k> {
        match self.frame.shape.routine(Role::Seed) {
            Some(_) => Partial::certain(self.widen(&self.frame.call(Role::Seed, &[]))),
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
        let partial = |item: Item<'k>| {
            self.settle(Partial { values: self.widen(&item.values), present: item.present })
        };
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

/// What a field is added up in. A 16-bit float would stop growing after a few thousand items.
fn total_type(ty: Type) -> Type {
    match ty {
        Type::F16 | Type::BF16 => Type::F32,
        _ if ty.bytes() < 4 => Type::U32,
        _ => ty,
    }
}

fn cast_each<'k>(values: &[Value<'k>], types: &[Type]) -> Vec<Value<'k>> {
    values.iter().zip(types).map(|(value, &ty)| value.cast(ty)).collect()
}
