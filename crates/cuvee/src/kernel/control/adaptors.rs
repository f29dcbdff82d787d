//! Sequences that are made from other sequences.

use cuvee_ir::Type;
use cuvee_ir::build::{self, Variable};

use super::{Loops, Sequence};
use crate::kernel::Val;

/// What [`Sequence::enumerate`] gives.
#[derive(Clone, Copy, Debug)]
pub struct Enumerate<S>(pub(super) S);

impl<S: Sequence> Sequence for Enumerate<S> {
    type Item = (Val<usize>, S::Item);

    fn begin(self, loops: &mut Loops) -> Self::Item {
        let count = Variable::new(build::constant(Type::U64, 0));
        loops.on_close(move || build::forget_variables_from(count));
        let item = self.0.begin(loops);
        let number = count.get();
        loops.on_close(move || count.set(number + 1));
        (Val::from_value(number), item)
    }
}

/// Unrolls it.
impl<S: IntoIterator> IntoIterator for Enumerate<S> {
    type Item = (usize, S::Item);
    type IntoIter = std::iter::Enumerate<S::IntoIter>;

    #[track_caller]
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().enumerate()
    }
}

/// What [`Sequence::map`] gives.
#[derive(Clone, Copy, Debug)]
pub struct Map<S, F>(pub(super) S, pub(super) F);

impl<S: Sequence, R, F: Fn(S::Item) -> R> Sequence for Map<S, F> {
    type Item = R;

    fn begin(self, loops: &mut Loops) -> R {
        self.1(self.0.begin(loops))
    }
}

/// What [`Sequence::filter`] gives.
#[derive(Clone, Copy, Debug)]
pub struct Filter<S, F>(pub(super) S, pub(super) F);

impl<S: Sequence, F: Fn(&S::Item) -> Val<bool>> Sequence for Filter<S, F> {
    type Item = S::Item;

    fn begin(self, loops: &mut Loops) -> S::Item {
        let item = self.0.begin(loops);
        loops.only_if(self.1(&item));
        item
    }
}
