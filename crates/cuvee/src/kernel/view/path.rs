//! The way from a checked array to a part of it. Views and cells are types on top of this.
//!
//! Taking a part records only the arithmetic of its start. Every check is recorded at the access.

use cuvee_ir::build::{self, Array, Place, Value, Variable};
use cuvee_ir::{Memory, MemoryKind, Refusal, SurfaceAxes, Type};

use crate::kernel::{Carrier, Carry, Traceable};

/// A view's four axes, and as many of the arrays that its elements are.
const MOST_AXES: usize = 8;
const MOST_LIMITS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct Path {
    array: Array,
    name: &'static str,
    axes: [Option<Axis>; MOST_AXES],
    limits: [Option<Limit>; MOST_LIMITS],
    /// Whether safety rests on its limits, so that no carrier may replace them.
    is_pinned: bool,
}

/// What is left of one axis of the array.
#[derive(Clone, Copy, Debug)]
struct Axis {
    start: Value,
    len: Value,
    /// Counted from `start`. An axis that has none is open.
    index: Option<Value>,
}

/// Demands that `offset + index < len` on an axis, besides what the array itself demands.
#[derive(Clone, Copy, Debug)]
struct Limit {
    axis: usize,
    offset: Value,
    len: Value,
    /// Whether an access beyond it is skipped without an error.
    is_mask: bool,
}

pub(in crate::kernel) fn size(number: usize) -> Value {
    build::constant(Type::U64, number)
}

impl Path {
    /// Declares an array of `T`s, by the length and stride of each axis. Where `T` is itself an
    /// array, its dimensions become further axes.
    pub fn declare<T: Traceable>(
        name: &'static str,
        kind: MemoryKind,
        address: Option<Value>,
        outer: &[(Value, Value)],
    ) -> Self {
        Self::declare_in::<T>(name, (kind, None), address, outer)
    }

    /// Like `declare`, for an array that may be a surface.
    pub fn declare_in<T: Traceable>(
        name: &'static str,
        (kind, surface): (MemoryKind, Option<SurfaceAxes>),
        address: Option<Value>,
        outer: &[(Value, Value)],
    ) -> Self {
        let (mut lengths, mut fields) = (Vec::new(), Vec::new());
        T::describe(&mut lengths, &mut fields);
        assert!(outer.len() + lengths.len() <= MOST_AXES, "`{name}` has over {MOST_AXES} axes");
        let stride_from = |axis: usize| lengths[axis..].iter().product::<usize>();
        let outer = outer.iter().map(|&(len, stride)| (len, stride * stride_from(0)));
        let inner = (1..).zip(&lengths).map(|(next, &len)| (size(len), size(stride_from(next))));
        let all: Vec<_> = outer.chain(inner).collect();
        let memory =
            Memory { name: name.into(), kind, fields, align: align_of::<T>() as u32, surface };
        let whole = |&(len, _): &(Value, Value)| Axis { start: size(0), len, index: None };
        let axes = std::array::from_fn(|axis| all.get(axis).map(whole));
        let array = Array::new(memory, address, &all);
        Self { array, name, axes, limits: [None; MOST_LIMITS], is_pinned: false }
    }

    pub fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().flatten()
    }

    /// The number in the array of the open axis `open`, and that axis.
    fn open_axis(&self, open: usize) -> (usize, Axis) {
        let mut axes = self.axes().copied().enumerate().filter(|(_, axis)| axis.index.is_none());
        axes.nth(open).expect("a view's type counts its open axes")
    }

    pub fn len(&self, open: usize) -> Value {
        self.open_axis(open).1.len
    }

    pub fn start(&self, open: usize) -> Value {
        self.open_axis(open).1.start
    }

    /// Closes an open axis at this index.
    pub fn index(mut self, open: usize, index: Value) -> Self {
        let (number, axis) = self.open_axis(open);
        self.axes[number] = Some(Axis { index: Some(index), ..axis });
        self
    }

    /// Keeps `len` indices of an open axis, from `start` on.
    pub fn narrow(mut self, open: usize, start: Value, len: Value) -> Self {
        let (number, axis) = self.open_axis(open);
        self.axes[number] = Some(Axis { start: axis.start + start, len, index: None });
        for limit in self.limits.iter_mut().flatten().filter(|limit| limit.axis == number) {
            limit.offset = limit.offset + start;
        }
        self.limit(Limit { axis: number, offset: size(0), len, is_mask: false })
    }

    /// Skips the accesses beyond the present ends of an open axis.
    pub fn mask(self, open: usize) -> Self {
        let (number, axis) = self.open_axis(open);
        self.limit(Limit { axis: number, offset: size(0), len: axis.len, is_mask: true })
    }

    fn limit(mut self, limit: Limit) -> Self {
        match self.limits.iter_mut().find(|slot| slot.is_none()) {
            Some(slot) => *slot = Some(limit),
            None => {
                let problem = format!("a part of `{}` is nested too deeply", self.name);
                let refusal = Refusal::new(problem, "Take the part from the whole view at once.");
                build::refuse(refusal.at(build::here(), "it is taken here"));
            }
        }
        self
    }

    /// The array's last axis that has an index. A span lies along it.
    fn last_indexed(&self) -> Option<usize> {
        self.axes.iter().rposition(|axis| axis.is_some_and(|axis| axis.index.is_some()))
    }

    /// Whether neighbours along the first open axis can be reached as one span.
    pub fn has_spans(&self) -> bool {
        self.last_indexed().is_none_or(|last| last < self.open_axis(0).0)
    }

    /// The masks or the other limits, each as the index that it limits, its span and its length.
    fn limits(&self, are_masks: bool, span: u32) -> impl Iterator<Item = (Value, u32, Value)> {
        let limits = self.limits.iter().flatten().filter(move |limit| limit.is_mask == are_masks);
        limits.map(move |limit| {
            let index = self.axes[limit.axis].and_then(|axis| axis.index);
            let index = limit.offset + index.expect("only a view's own axes have limits");
            (index, if Some(limit.axis) == self.last_indexed() { span } else { 1 }, limit.len)
        })
    }

    /// Whether no mask hides any of `span` elements from here, unless there is no mask.
    pub fn is_unmasked(&self, span: u32) -> Option<Value> {
        // The first comparison stops an index just below zero, whose end would wrap into range.
        let holds = |(index, span, len): (Value, u32, Value)| match span {
            1 => index.lt(len),
            _ => index.lt(len) & (index + span).le(len),
        };
        self.limits(true, span).map(holds).reduce(|all, next| all & next)
    }

    /// Checks `span` elements from here, with no regard to masks.
    pub fn place(&self, span: u32) -> Option<Place> {
        let checks = self.limits(false, span);
        let checks = checks.map(|(index, span, len)| build::check(index, span, len, self.name));
        let guard = checks.fold(build::constant(Type::Bool, true), |all, next| all & next);
        let indices: Vec<_> =
            self.axes().filter_map(|axis| Some(axis.start + axis.index?)).collect();
        self.array.at(&indices, span, guard)
    }

    /// Runs `access` on the element here, and gives its results. Those have the given types, and are
    /// zeros where a mask hides the element.
    pub fn access(
        &self,
        results: &[Type],
        access: impl FnOnce(&Place) -> Vec<Value>,
    ) -> Vec<Value> {
        let reach = || self.place(1).map_or_else(|| zeros(results), |place| access(&place));
        match self.is_unmasked(1) {
            Some(is_unmasked) => choose(is_unmasked, results, reach, || zeros(results)),
            None => reach(),
        }
    }
}

impl Carry for Path {
    fn carry(&mut self, carrier: &mut Carrier) {
        let mut values = Vec::new();
        carrier.fixed(self.array.id().index() as u64);
        for Axis { start, len, index } in self.axes.iter_mut().flatten() {
            carrier.fixed(index.is_some().into());
            values.extend([start, len].into_iter().chain(index));
        }
        for Limit { axis, offset, len, is_mask } in self.limits.iter_mut().flatten() {
            carrier.fixed(*axis as u64);
            carrier.fixed((*is_mask).into());
            values.extend([offset, len]);
        }
        for value in values {
            match self.is_pinned {
                true => carrier.fixed(value.id().index() as u64),
                false => carrier.leaf(value),
            }
        }
    }
}

pub(super) fn zeros(types: &[Type]) -> Vec<Value> {
    types.iter().map(|&ty| build::from_bits(ty, 0)).collect()
}

/// Branches on the device, and gives the values of the side that ran.
pub(super) fn choose(
    condition: Value,
    types: &[Type],
    then: impl FnOnce() -> Vec<Value>,
    otherwise: impl FnOnce() -> Vec<Value>,
) -> Vec<Value> {
    let variables: Vec<_> = zeros(types).into_iter().map(Variable::new).collect();
    let keep = |values: Vec<Value>| variables.iter().zip(values).for_each(|(to, new)| to.set(new));
    build::if_else(condition, || keep(then()), || keep(otherwise()));
    let values = variables.iter().map(|variable| variable.get()).collect();
    if let Some(&first) = variables.first() {
        build::forget_variables_from(first);
    }
    values
}

/// The type of each scalar of a `T`.
pub(in crate::kernel) fn scalars_of<T: Traceable>() -> Vec<Type> {
    let (mut lengths, mut fields) = (Vec::new(), Vec::new());
    T::describe(&mut lengths, &mut fields);
    fields.repeat(lengths.iter().product())
}
