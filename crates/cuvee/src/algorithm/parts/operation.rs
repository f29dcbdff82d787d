//! An associative operation, applied across a thread's items and across a warp.

use std::iter::zip;
use std::rc::Rc;

use super::{Partial, both, cast_all, choose};
use crate::kernel::raw::build::{constant, from_bits, lane};
use crate::kernel::raw::{Binary, Shuffle, Type, Value, WARP_SIZE, WarpReduction};

/// Combines two lists of values. Where the condition fails, either may be no real item, and
/// nothing uses the result.
type Combine<'a> = dyn Fn(&[Value], &[Value], Option<Value>) -> Vec<Value> + 'a;

#[derive(Clone)]
pub(crate) struct Operation<'a> {
    pub types: Vec<Type>,
    pub identity: Option<Vec<Value>>,
    pub apply: Rc<Combine<'a>>,
    /// The same operation as one of the IR, if a warp should use that. Every lane gets its result.
    pub of_warp: Option<WarpReduction>,
}

impl Operation<'_> {
    /// Adds field by field.
    pub fn addition(types: Vec<Type>) -> Self {
        let has_instruction = types.iter().all(|ty| matches!(ty, Type::U32 | Type::I32));
        Self {
            identity: Some(types.iter().map(|&ty| -constant(ty, 0)).collect()),
            types,
            apply: field_by_field(Binary::Add),
            of_warp: has_instruction.then_some(WarpReduction::Add),
        }
    }

    /// An operation on one value of the identity's type.
    pub fn binary(binary: Binary, identity: Value) -> Self {
        let (types, identity) = (vec![identity.ty()], Some(vec![identity]));
        Self { types, identity, apply: field_by_field(binary), of_warp: None }
    }

    /// One of the IR's operations, on an unsigned integer.
    pub fn of_unsigned(ty: Type, reduction: WarpReduction) -> Self {
        let (binary, identity) = match reduction {
            WarpReduction::Add => (Binary::Add, 0),
            WarpReduction::Min => (Binary::Min, u64::MAX),
            WarpReduction::Max => (Binary::Max, 0),
            WarpReduction::And => (Binary::And, u64::MAX),
            WarpReduction::Or => (Binary::Or, 0),
            WarpReduction::Xor => (Binary::Xor, 0),
        };
        Self { of_warp: Some(reduction), ..Self::binary(binary, from_bits(ty, identity)) }
    }

    /// Values in the types that the operation works in.
    pub fn widen(&self, values: &[Value]) -> Partial {
        Partial::certain(cast_all(values, &self.types))
    }

    /// The combination of no items.
    pub fn nothing(&self) -> Partial {
        self.settle(Partial::absent(&self.types))
    }

    /// Trades the flag for the identity, if there is one.
    pub fn settle(&self, partial: Partial) -> Partial {
        match (&self.identity, partial.present) {
            (Some(identity), Some(present)) => {
                Partial::certain(choose(present, &partial.values, identity))
            }
            _ => partial,
        }
    }

    pub fn combine(&self, a: &Partial, b: &Partial) -> Partial {
        let mut values = (self.apply)(&a.values, &b.values, both(a.present, b.present));
        if let Some(has_a) = a.present {
            values = choose(has_a, &values, &b.values);
        }
        if let Some(has_b) = b.present {
            values = choose(has_b, &values, &a.values);
        }
        Partial { values, present: a.present.zip(b.present).map(|(a, b)| a | b) }
    }

    /// Combines neighbours pairwise, which keeps the order and the rounding error low.
    pub fn combine_all(&self, partials: &[Partial]) -> Partial {
        match partials.split_at(partials.len() / 2) {
            ([], [only]) => only.clone(),
            (left, right) => self.combine(&self.combine_all(left), &self.combine_all(right)),
        }
    }

    /// In lane 0, the combination of the first `lanes` lanes, a power of two.
    pub fn reduce_lanes(&self, partial: Partial, lanes: u32) -> Partial {
        if let Some(reduction) = self.of_warp {
            let counted =
                if lanes < WARP_SIZE { partial.only_if(lane().lt(lanes)) } else { partial };
            let counted = self.settle(counted).values;
            return Partial::certain(counted.iter().map(|v| v.reduce_warp(reduction)).collect());
        }
        (0..lanes.ilog2()).fold(partial, |partial, step| {
            self.combine(&partial, &partial.shuffle(Shuffle::Down, 1 << step))
        })
    }

    /// In each of the first `lanes` lanes, the combination of its own values and those of the
    /// `reach` lanes before it.
    pub fn scan_lanes(&self, partial: Partial, lanes: u32, reach: Value) -> Partial {
        debug_assert!(lanes.is_power_of_two() && lanes <= WARP_SIZE);
        (0..lanes.ilog2()).fold(partial, |partial, step| {
            let earlier = partial.shuffle(Shuffle::Up, 1 << step);
            self.combine(&earlier.only_if(reach.ge(1 << step)), &partial)
        })
    }
}

fn field_by_field(binary: Binary) -> Rc<Combine<'static>> {
    Rc::new(move |a, b, _| zip(a, b).map(|(a, &b)| a.binary(binary, b)).collect())
}

/// The sum of this lane's value and those of the lanes before it.
pub(crate) fn running_sum(value: Value) -> Value {
    Operation::addition(vec![value.ty()]).scan_lanes(value.into(), WARP_SIZE, lane()).value()
}
