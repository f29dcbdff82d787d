//! What a `for` loop on the device goes through.

use std::ops::Add;

use cuvee_ir::build::{self, Variable};
use cuvee_ir::{Line, Unroll};

use super::{Carrier, Carry, Enumerate, Filter, Join, Map};
use crate::kernel::{Maybe, Number, Symbolic, Val};

/// Items that a thread goes through in a loop on the device, such as [`Steps`](super::Steps).
///
/// It is to the device what `Iterator` is to the host. A closure that it takes runs once, while the
/// kernel is recorded, and so cannot change what it captures.
pub trait Sequence: Sized {
    /// What each pass gets.
    type Item;

    /// Opens one loop or several nested ones, and gives the item of the innermost.
    #[track_caller]
    fn begin(self, loops: &mut Loops) -> Self::Item;

    /// Carries a value through the loop, and gives what it has become.
    #[track_caller]
    fn fold<C: Carry>(self, mut state: C, step: impl Fn(C, Self::Item) -> C) -> C {
        let (repeat, item) = Repeat::begin(self, Carrier::of(&mut state));
        repeat.variables().visit(&mut state);
        state = step(state, item);
        repeat.end(Carrier::of(&mut state)).visit(&mut state);
        state
    }

    /// Runs `body` for each item. Use [`fold`](Self::fold) to carry a value from pass to pass.
    #[track_caller]
    fn for_each(self, body: impl Fn(Self::Item)) {
        self.fold((), |(), item| body(item));
    }

    /// The sum of the items, added in order.
    #[track_caller]
    fn sum<S>(self) -> S
    where
        S: Carry + Default + Add<Self::Item, Output = S>,
    {
        let line = build::here();
        self.fold(S::default(), |sum, item| build::at_line(line, || sum + item))
    }

    /// The number of items.
    #[track_caller]
    fn count(self) -> Val<usize> {
        self.map(|_| Val::constant(1_usize)).sum()
    }

    /// The least item, unless there is none. A NaN loses to a number.
    #[track_caller]
    fn min<T: Number>(self) -> Maybe<Val<T>>
    where
        Self: Sequence<Item = Val<T>>,
    {
        self.reduce(Val::min)
    }

    /// The greatest item, unless there is none. A NaN loses to a number.
    #[track_caller]
    fn max<T: Number>(self) -> Maybe<Val<T>>
    where
        Self: Sequence<Item = Val<T>>,
    {
        self.reduce(Val::max)
    }

    /// Combines the items in order, unless there are none.
    #[track_caller]
    fn reduce(self, combine: impl Fn(Self::Item, Self::Item) -> Self::Item) -> Maybe<Self::Item>
    where
        Self::Item: Symbolic,
    {
        self.fold(Maybe::none(), |so_far, item| {
            Maybe::some(so_far.map(|earlier| combine(earlier, item)).unwrap_or(item))
        })
    }

    /// The first item for which a condition holds. The loop ends there.
    #[track_caller]
    fn find(self, condition: impl Fn(&Self::Item) -> Val<bool>) -> Maybe<Self::Item>
    where
        Self::Item: Symbolic,
    {
        let mut found = Join::begin();
        let (repeat, item) = Repeat::begin(self.filter(condition), Carrier::saving());
        found.leave(Maybe::some(item), Carrier::saving());
        let _ = repeat.end(Carrier::saving());
        found.leave(Maybe::none(), Carrier::saving());
        found.end().map_or_else(Maybe::none, |(found, _)| found)
    }

    /// How many items come before the first for which a condition holds.
    #[track_caller]
    fn position(self, condition: impl Fn(Self::Item) -> Val<bool>) -> Maybe<Val<usize>> {
        self.map(condition).enumerate().find(|pair| pair.1).map(|pair| pair.0)
    }

    /// Whether a condition holds for any item. The loop ends at the first.
    #[track_caller]
    fn any(self, condition: impl Fn(Self::Item) -> Val<bool>) -> Val<bool> {
        self.map(condition).find(|&holds| holds).is_some()
    }

    /// Whether a condition holds for every item. The loop ends at the first for which it fails.
    #[track_caller]
    fn all(self, condition: impl Fn(Self::Item) -> Val<bool>) -> Val<bool> {
        !self.any(|item| !condition(item))
    }

    /// Pairs each item with the number of items that this thread has had before it.
    fn enumerate(self) -> Enumerate<Self> {
        Enumerate(self)
    }

    /// Applies a function to each item.
    fn map<R, F: Fn(Self::Item) -> R>(self, function: F) -> Map<Self, F> {
        Map(self, function)
    }

    /// Keeps the items for which a condition holds.
    fn filter<F: Fn(&Self::Item) -> Val<bool>>(self, condition: F) -> Filter<Self, F> {
        Filter(self, condition)
    }
}

/// The loops that a [`Sequence`] has opened. They close in the opposite order.
pub struct Loops {
    closers: Vec<(Line, Box<dyn FnOnce()>)>,
}

impl Loops {
    /// Records something at the end of each pass, after all that is opened later has closed.
    /// It must end the regions that were begun for it.
    #[track_caller]
    pub fn on_close(&mut self, close: impl FnOnce() + 'static) {
        self.closers.push((build::here(), Box::new(close)));
    }

    /// Skips the rest of the pass where `condition` fails.
    #[track_caller]
    pub fn only_if(&mut self, condition: Val<bool>) {
        let rest = build::begin_block();
        build::jump_if((!condition).value(), rest);
        self.on_close(|| _ = build::end());
    }
}

/// The sequence that never ends, as in Rust's `loop`.
#[derive(Clone, Copy, Debug)]
pub struct Forever;

impl Sequence for Forever {
    type Item = ();

    fn begin(self, loops: &mut Loops) {
        build::begin_loop(Unroll::Auto);
        loops.on_close(|| _ = build::end());
    }
}

/// A loop over a [`Sequence`] that is being recorded, with the variables that it carries.
#[must_use = "it must be ended"]
pub struct Repeat {
    loops: Loops,
    /// What the variables were before the loop.
    before: Carrier,
    leaves: Vec<Variable>,
}

impl Repeat {
    /// Opens the sequence's loops, which may change these variables, and gives the item.
    #[track_caller]
    pub fn begin<S: Sequence>(sequence: S, variables: Carrier) -> (Self, S::Item) {
        let declare = || variables.leaves.iter().map(|&leaf| Variable::new(leaf)).collect();
        let leaves = build::at_line(build::here(), declare);
        let mut loops = Loops { closers: Vec::new() };
        let item = sequence.begin(&mut loops);
        (Self { loops, before: variables, leaves }, item)
    }

    /// A carrier that gives the variables the values with which a pass begins.
    pub fn variables(&self) -> Carrier {
        self.before.restoring(self.leaves.iter().map(|leaf| leaf.get()).collect())
    }

    /// Ends a pass with these variables and closes the loops. It gives a carrier that gives the
    /// variables the values that they have once the sequence has run out.
    #[track_caller]
    pub fn end(mut self, variables: Carrier) -> Carrier {
        if build::is_reachable() {
            for (leaf, value) in self.leaves.iter().zip(self.before.matching(variables)) {
                leaf.set(value);
            }
        }
        while let Some((line, close)) = self.loops.closers.pop() {
            build::at_line(line, close);
        }
        let after = self.variables();
        if let Some(&first) = self.leaves.first() {
            build::forget_variables_from(first);
        }
        after
    }
}
