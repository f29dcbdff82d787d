//! The routines of a trace, as functions that a skeleton can call.

use std::iter::zip;
use std::rc::Rc;

use super::Frame;
use super::frame::Binding;
use super::inline::{Inlined, Neighbours};
use crate::algorithm::parts::{Operation, Partial, both, cast_all, choose, load_bytes};
use crate::algorithm::trace::{BufferUse, Hole, Role};
use crate::kernel::raw::build::constant;
use crate::kernel::raw::{Id, Type, Value};

/// Where an item is in the sequence.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The position is `base + offset`. Few routines ask for it, so it is added only then.
    pub base: Value,
    pub offset: u32,
    /// Whether the position is in range, unless that is certain.
    pub live: Option<Value>,
    /// A power of two that `base` is a multiple of.
    pub align: u32,
}

impl Place {
    pub fn at(position: Value, live: Option<Value>) -> Self {
        Self { base: position, offset: 0, live, align: 1 }
    }
}

/// What a routine gives for one place.
#[derive(Clone)]
pub(super) struct Item {
    pub values: Vec<Value>,
    /// Whether the item is in range and has passed its filters, unless that is certain.
    pub present: Option<Value>,
    /// Whether one of its checks has failed, if it has any.
    pub failed: Option<Value>,
    pub place: Place,
}

/// The fields that one item has of each buffer, by the buffer's number.
pub(super) type Fields = Vec<Vec<Value>>;

impl Frame {
    /// The results of a routine that has no place in the sequence.
    pub fn call(&self, role: Role, inputs: &[Value]) -> Vec<Value> {
        self.call_at(role, inputs, Place::at(self.len, None)).values
    }

    pub fn call_at(&self, role: Role, inputs: &[Value], place: Place) -> Item {
        Inlined::new(self, role, inputs, self.recorded.clone(), place).finish(Neighbours::default())
    }

    /// The chain's items, from columns that are loaded already. Each `run` of them is consecutive.
    pub fn chain(&self, loaded: Vec<(Fields, Place)>, run: usize) -> Vec<Item> {
        let before_runs: Vec<_> = loaded.chunks(run).map(|run| self.before(run[0].1)).collect();
        let start = |(fields, place)| Inlined::new(self, Role::Chain, &[], fields, place);
        let mut copies: Vec<_> = loaded.into_iter().map(start).collect();
        let for_each =
            |copies: &mut [Inlined<'_>], step: &mut dyn FnMut(&mut Inlined<'_>, Neighbours<'_>)| {
                for i in 0..copies.len() {
                    let (earlier, rest) = copies.split_at_mut(i);
                    let previous =
                        if i % run == 0 { before_runs[i / run].as_ref() } else { earlier.last() };
                    step(&mut rest[0], Neighbours { previous, twin: earlier.last() });
                }
            };
        // The items meet at each search, so that they can wait for its loads together, and at each
        // lookup whose loads they can share.
        let run_lookups = self.run_lookups(run);
        for (id, hole) in self.holes_of_chain() {
            let buffer = match hole {
                Hole::Search(buffer) => buffer,
                Hole::Read(buffer) | Hole::CheckedRead(buffer) if run_lookups.contains(&id) => {
                    buffer
                }
                _ => continue,
            };
            for_each(&mut copies, &mut |copy, neighbours| copy.advance(id, neighbours));
            let operands: Vec<_> = copies.iter().map(Inlined::next_operands).collect();
            if let Hole::Search(_) = hole {
                let keys: Vec<_> = operands.iter().map(|operands| operands[1]).collect();
                let found = self.count_before(buffer, &keys, operands[0][2]);
                zip(&mut copies, found).for_each(|(copy, index)| copy.skip(index));
            } else {
                let found = operands.chunks(run).flat_map(|run| self.look_up_run(buffer, run));
                zip(&mut copies, found).for_each(|(copy, fields)| copy.look_up_as(fields));
            }
        }
        let mut items = Vec::new();
        for_each(&mut copies, &mut |copy, neighbours| items.push(copy.finish(neighbours)));
        items
    }

    /// Those that are in no branch or loop.
    fn holes_of_chain(&self) -> impl Iterator<Item = (Id, Hole)> {
        self.trace.statements(Role::Chain).filter_map(|id| Some((id, self.trace.hole(id)?)))
    }

    /// As much of the chain as the item at `place` looks back at, for the item before it.
    fn before(&self, place: Place) -> Option<Inlined<'_>> {
        let (needed, _) = self.holes_of_chain().find(|&(_, hole)| hole == Hole::Previous)?;
        let position = place.base + place.offset;
        let place = Place::at(position - 1, both(place.live, Some(position.ne(0))));
        let mut copy = Inlined::new(self, Role::Chain, &[], self.fields_at(place), place);
        copy.advance(needed, Neighbours::default());
        Some(copy)
    }

    /// The columns of one item, loaded by themselves.
    pub fn fields_at(&self, place: Place) -> Fields {
        self.run_at(Role::Chain, place, 1).remove(0)
    }

    /// The columns that a routine uses.
    pub fn columns_of(&self, role: Role) -> Vec<Binding> {
        let mut columns = self.columns();
        columns.retain(|column| {
            let field = Some(Hole::Field(column.number as u32, 0));
            self.has(role, |id| self.trace.hole(id) == field)
        });
        columns
    }

    /// Their fields, for `run` consecutive items that are all live or all not.
    /// Their position must be a multiple of `run`, which must be one if any column is reversed.
    pub fn run_at(&self, role: Role, place: Place, run: u32) -> Vec<Fields> {
        let mut items = vec![self.recorded.clone(); run as usize];
        for column in self.columns_of(role) {
            let is_reversed = column.layout.usage == BufferUse::ReversedColumn;
            let at = match is_reversed {
                true => column.element(self.len - 1 - place.base - place.offset),
                false => column.element(place.base).offset(place.offset * column.layout.bytes),
            };
            let (at, types) =
                (place.live.map_or(at, |live| at.when(live)), (column.layout.fields)());
            let loaded = load_bytes(at, &types.repeat(run as usize), column.layout.align);
            zip(&mut items, loaded.chunks(types.len()))
                .for_each(|(item, fields)| item[column.number] = fields.to_vec());
        }
        items
    }

    /// The item of a chain at a place, evaluated by itself.
    pub fn item_at(&self, role: Role, place: Place) -> Vec<Value> {
        let fields = self.run_at(role, place, 1).remove(0);
        Inlined::new(self, role, &[], fields, place).finish(Neighbours::default()).values
    }

    /// A scan also combines the items past the end. If its operation minds what it is given, they
    /// take the values of the chain's first item.
    pub fn make_real(&self, items: &mut [Item]) {
        if self.needs_real_inputs(Role::Combine) {
            let place = Place::at(constant(Type::U64, 0), Some(self.len.ne(0)));
            let first = self.chain(vec![(self.fields_at(place), place)], 1).remove(0);
            for item in items {
                if let Some(live) = item.place.live {
                    item.values = choose(live, &item.values, &first.values);
                }
            }
        }
    }

    pub fn table(&self, number: u32) -> Binding {
        let table = self.buffers[number as usize];
        assert!(matches!(table.layout.usage, BufferUse::Table { .. }), "that is no table");
        table
    }

    /// The operation that the call traced, or else addition.
    pub fn operation(&self) -> Operation<'_> {
        match self.trace.routine(Role::Combine) {
            Some(_) => self.traced_operation(Role::Combine),
            None => addition(&self.trace.combined_types()),
        }
    }

    /// A routine of two items. A field that it only adds is added in the type that a sum would use.
    pub fn traced_operation(&self, role: Role) -> Operation<'_> {
        let fields = self.trace.result_types(role);
        let is_widened = |&i: &usize| fields[i].is_half() && self.trace.only_adds(role, i);
        let widened: Vec<_> = (0..fields.len()).filter(is_widened).collect();
        let mut types = fields.clone();
        widened.iter().for_each(|&i| types[i] = Type::F32);
        let apply = move |a: &[Value], b: &[Value], are_real| {
            let place = Place::at(self.len, both(are_real, Some(self.len.ne(0))));
            let inputs = [cast_all(a, &fields), cast_all(b, &fields)].concat();
            let mut results = self.call_at(role, &inputs, place).values;
            widened.iter().for_each(|&i| results[i] = a[i] + b[i]);
            results
        };
        Operation { types, identity: None, apply: Rc::new(apply), of_warp: None }
    }

    /// What comes before the first item.
    pub fn seed(&self, operation: &Operation<'_>) -> Partial {
        match self.trace.routine(Role::Seed) {
            Some(_) => operation.widen(&self.call(Role::Seed, &[])),
            None => operation.nothing(),
        }
    }

    /// A total in the types of the items.
    pub fn narrow(&self, total: &Partial) -> Vec<Value> {
        cast_all(&total.values, &self.trace.combined_types())
    }
}

/// Adds up items of these types, field by field.
pub(super) fn addition(fields: &[Type]) -> Operation<'static> {
    Operation::addition(fields.iter().copied().map(total_type).collect())
}

/// What a field is added up in. A 16-bit float would stop growing after a few thousand items.
fn total_type(ty: Type) -> Type {
    match ty {
        Type::F16 | Type::BF16 => Type::F32,
        _ if ty.bytes() < 4 => Type::U32,
        _ => ty,
    }
}
