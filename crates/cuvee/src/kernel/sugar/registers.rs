//! Indexing of the host's arrays, slices and `Vec`s, whose elements are in registers.
//!
//! A constant index picks its element. Any other is checked, and then selects among all of them.

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Refusal, Type};

use super::probe::{Last, Loaded, Second, Third, methods};
use crate::kernel::{AnyInteger, Carrier, Carry, Traceable};

/// An index into some elements, of which it is not yet known what they are.
pub struct Element<'a, E> {
    elements: &'a [E],
    index: Value,
}

/// Which element an index means.
enum Choice {
    Known(usize),
    /// For each element, whether it is the one. Where the index is out of range, none is.
    Among(Vec<Value>),
}

#[track_caller]
fn choose(index: Value, len: usize) -> Choice {
    assert!(len > 0, "an empty array cannot be indexed");
    if let Some(number) = index.known_bits().map(|bits| index.ty().number(bits)) {
        let known = usize::try_from(number).ok().filter(|&known| known < len);
        if known.is_none() {
            let problem = format!("index {number} is out of range for an array of length {len}");
            let refusal = Refusal::new(problem, "Use an index below the length.");
            build::refuse(refusal.at(build::here(), "it is used here"));
        }
        return Choice::Known(known.unwrap_or(0));
    }
    let is_inside =
        build::check(index.cast(Type::U64), 1, build::constant(Type::U64, len), "array");
    let low = is_inside.select(index.cast(Type::U32), u32::MAX);
    build::at_line(build::here(), || Choice::Among((0..len).map(|place| low.eq(place)).collect()))
}

/// The index, where the elements are such that a thread cannot choose among them.
#[track_caller]
fn known(index: Value, len: usize) -> usize {
    if let Choice::Known(place) = choose(index, len) {
        return place;
    }
    let refusal = Refusal::new(
        "only a constant index can borrow an element mutably, or pick one that lives on the host",
        "Assign to the element, as in `a[i] = f(a[i])`, or mark the loop #[unroll].",
    );
    build::refuse(refusal.at(build::here(), "this index is not constant"));
    0
}

/// The element that is meant, or zeros. `element` makes the one at a place.
#[track_caller]
fn read<C: Carry>(index: Value, len: usize, element: impl Fn(usize) -> C) -> C {
    build::at_line(build::here(), || match choose(index, len) {
        Choice::Known(place) => element(place),
        Choice::Among(is_meant) => select(&is_meant, element),
    })
}

fn select<C: Carry>(is_meant: &[Value], element: impl Fn(usize) -> C) -> C {
    let mut result = element(0);
    let shape = Carrier::of(&mut result);
    let mut leaves: Vec<_> = shape.leaves().iter().map(|it| build::from_bits(it.ty(), 0)).collect();
    for (place, is_meant) in is_meant.iter().enumerate() {
        let own = shape.matching(Carrier::of(&mut element(place)));
        leaves.iter_mut().zip(own).for_each(|(leaf, own)| *leaf = is_meant.select(own, *leaf));
    }
    shape.restoring(leaves).visit(&mut result);
    result
}

macro_rules! reads {
    ($($method:ident)*) => {$(
        methods! {
            Second[H: Traceable] Element<'_, H>: $method -> Loaded<H::Val> = |this, at| {
                Loaded(read(at.index, at.elements.len(), |place| this.bring(at.elements[place])))
            };
            Third[C: Carry + Clone] Element<'_, C>: $method -> Loaded<C> = |_, at| {
                Loaded(read(at.index, at.elements.len(), |place| at.elements[place].clone()))
            };
            Last['a, E] Element<'a, E>: $method -> &'a E = |_, at| {
                &at.elements[known(at.index, at.elements.len())]
            };
        }
    )*};
}

// `entered` is for an element that is indexed in its turn, which in memory differs from reading it.
reads!(read entered);

/// What indexing does to a slice. Arrays and `Vec`s get here by dereferencing.
pub trait Registers<E> {
    #[track_caller]
    fn __at(&self, index: impl AnyInteger) -> Element<'_, E>;

    #[track_caller]
    fn __at_mut(&mut self, index: impl AnyInteger) -> &mut E;

    #[track_caller]
    fn __update(&mut self, index: impl AnyInteger, change: impl FnOnce(&mut E))
    where
        E: Carry + Clone;

    #[track_caller]
    fn __enter(&mut self, index: impl AnyInteger, change: impl FnOnce(&mut E))
    where
        E: Carry + Clone,
    {
        self.__update(index, change);
    }

    #[track_caller]
    fn __store(&mut self, index: impl AnyInteger, value: E)
    where
        E: Carry + Clone,
    {
        self.__update(index, |element| *element = value);
    }
}

impl<E> Registers<E> for [E] {
    fn __at(&self, index: impl AnyInteger) -> Element<'_, E> {
        Element { elements: self, index: index.into_value() }
    }

    fn __at_mut(&mut self, index: impl AnyInteger) -> &mut E {
        &mut self[known(index.into_value(), self.len())]
    }

    fn __update(&mut self, index: impl AnyInteger, change: impl FnOnce(&mut E))
    where
        E: Carry + Clone,
    {
        let is_meant = match choose(index.into_value(), self.len()) {
            Choice::Known(place) => return change(&mut self[place]),
            Choice::Among(is_meant) => is_meant,
        };
        let line = build::here();
        let mut element = build::at_line(line, || select(&is_meant, |place| self[place].clone()));
        let before = Carrier::of(&mut element);
        change(&mut element);
        let after = before.matching(Carrier::of(&mut element));
        for (element, is_meant) in self.iter_mut().zip(is_meant) {
            let own = Carrier::of(element);
            let mut leaves = own.leaves().to_vec();
            for ((leaf, old), &new) in leaves.iter_mut().zip(before.leaves()).zip(&after) {
                if old.id() != new.id() {
                    *leaf = is_meant.select(new, *leaf);
                }
            }
            own.restoring(leaves).visit(element);
        }
    }
}

/// What assigning through `*` does to a `&mut`.
pub trait Referent {
    fn __assign(&mut self, value: Self)
    where
        Self: Sized,
    {
        *self = value;
    }

    fn __modify(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
    }
}

impl<T: ?Sized> Referent for T {}
