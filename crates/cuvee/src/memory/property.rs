//! Users' properties: a list of values in a buffer's type, written `(A, (B, ()))`.

use std::marker::PhantomData;

/// Says that a property is the first of its list. It is always inferred.
pub enum Head {}

/// Says where a property is in the rest of its list. It is always inferred.
pub struct Tail<Index>(PhantomData<Index>);

/// A list that has a property of type `P`.
#[diagnostic::on_unimplemented(message = "the property `{P}` is not in the list")]
pub trait HasProperty<P, Index> {
    /// Its value.
    fn get(&self) -> &P;
}

impl<P, Rest> HasProperty<P, Head> for (P, Rest) {
    fn get(&self) -> &P {
        &self.0
    }
}

impl<P, Index, First, Rest: HasProperty<P, Index>> HasProperty<P, Tail<Index>> for (First, Rest) {
    fn get(&self) -> &P {
        self.1.get()
    }
}

/// A list that has every property of `Subset`, in any order.
pub trait HasProperties<Subset, Indices> {
    /// Their values.
    fn subset(&self) -> Subset;
}

impl<List> HasProperties<(), ()> for List {
    fn subset(&self) {}
}

impl<List, P: Clone, Rest, Index, Indices> HasProperties<(P, Rest), (Index, Indices)> for List
where
    List: HasProperty<P, Index> + HasProperties<Rest, Indices>,
{
    fn subset(&self) -> (P, Rest) {
        (self.get().clone(), self.subset())
    }
}
