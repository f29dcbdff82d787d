//! The place of an item that is spread over several buffers.

use super::evaluate::Place;
use super::frame::Binding;
use crate::algorithm::parts::{cast_all, size_of_all, store_bytes};
use crate::kernel::raw::{Address, Type, Value};

/// An element of each buffer. They take an item's values in order.
#[derive(Clone)]
pub(super) struct Elements(Vec<Element>);

#[derive(Clone)]
struct Element {
    at: Address,
    types: Vec<Type>,
    align: u32,
}

impl Elements {
    /// One element, in an array that starts at a multiple of `align`.
    pub fn new(at: Address, types: &[Type], align: u32) -> Self {
        Self(vec![Element { at, types: types.to_vec(), align }])
    }

    /// The first element of each buffer.
    pub fn of(buffers: &[Binding]) -> Self {
        let first = |&Binding { start, layout, .. }: &Binding| Element {
            at: start,
            types: (layout.fields)(),
            align: layout.align,
        };
        Self(buffers.iter().map(first).collect())
    }

    /// The types of all their fields.
    pub fn types(&self) -> Vec<Type> {
        self.0.iter().flat_map(|element| element.types.iter().copied()).collect()
    }

    /// Parts them into those before the last `fields` fields, and the rest.
    pub fn split_off(mut self, mut fields: usize) -> [Self; 2] {
        let mut first = self.0.len();
        while fields > 0 {
            first -= 1;
            fields -= self.0[first].types.len();
        }
        let rest = self.0.split_off(first);
        [self, Self(rest)]
    }

    fn moved(&self, to: impl Fn(Address, u32) -> Address) -> Self {
        let moved = |it: &Element| Element { at: to(it.at, size_of_all(&it.types)), ..it.clone() };
        Self(self.0.iter().map(moved).collect())
    }

    pub fn index(&self, items: Value) -> Self {
        self.moved(|at, bytes| at.index(items, bytes))
    }

    pub fn offset(&self, items: u32) -> Self {
        self.moved(|at, bytes| at.offset(items * bytes))
    }

    pub fn when(&self, condition: Value) -> Self {
        self.moved(|at, _| at.when(condition))
    }

    /// The elements at a place, where that is live.
    pub fn at(&self, place: Place) -> Self {
        let elements = self.index(place.base).offset(place.offset);
        place.live.map_or(elements.clone(), |live| elements.when(live))
    }

    /// Writes an item, whose values become the types of their fields.
    pub fn store(&self, values: &[Value]) {
        self.store_run(&[values]);
    }

    /// Writes consecutive items, from an index that is a multiple of their number.
    pub fn store_run(&self, items: &[&[Value]]) {
        let mut rests = items.to_vec();
        for Element { at, types, align } in &self.0 {
            let run: Vec<_> = rests.iter().flat_map(|rest| cast_all(rest, types)).collect();
            store_bytes(*at, &run, *align);
            rests.iter_mut().for_each(|rest| *rest = &rest[types.len()..]);
        }
    }
}
