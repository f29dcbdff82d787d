//! Passes the results that algorithms left on the device to kernels, without a wait between them.
//!
//! Their errors need nothing here, since a launch inherits those of the memory that it reads.

use bytemuck::Pod;

use super::parts::tagged;
use super::results::{Results, decode};
use super::{DeviceScalar, DeviceVec};
use crate::kernel::raw::Type;
use crate::kernel::{
    Argument, Packed, Parameter, Signature, Slice, Subscript, Symbolic, Traceable,
};

/// A kernel's body gets the value, or zeros if the algorithm failed.
impl<T: Traceable> Parameter for DeviceScalar<T> {
    type OnDevice = T::Val;

    fn declare(signature: &mut Signature, name: &'static str) -> T::Val {
        let [status, words] = [(); 2].map(|()| signature.parameter::<Slice<u64>>(name).masked());
        let fallback = signature.parameter::<T>(name);
        let mut words_in_order = (0..).map(|i: usize| words.at(i).get().value().cast(Type::U32));
        let mut next = || words_in_order.next().expect("the range has no end");
        let stored = T::Val::from_leaves(&mut |ty| tagged::from_words(ty, &mut next));
        (words.is_empty() | status.at(0).get().ne(0)).select(fallback, stored)
    }
}

impl<'a, T: Traceable> Argument<'a, DeviceScalar<T>> for &'a DeviceScalar<T> {
    fn pack(self, packed: &mut Packed<'a>) {
        let (status, words, fallback) = match &self.results {
            Results::Known(words) => (None, None, decode(words, self.first_word)),
            Results::OnDevice(record) => {
                let (status, results) = record.words.split_at(record.first_result());
                (Some(status), Some(&results[self.first_word..]), T::from_fields(&mut |_| 0))
            }
        };
        packed.push::<Slice<u64>>(status).push::<Slice<u64>>(words).push::<T>(fallback);
    }
}

/// A kernel's body gets a [`Slice`] of the elements, which is empty if the algorithm failed.
impl<T: Traceable + Pod> Parameter for DeviceVec<T> {
    type OnDevice = Slice<T>;

    fn declare(signature: &mut Signature, name: &'static str) -> Slice<T> {
        let room = signature.parameter::<Slice<T>>(name);
        room.slice(0, signature.parameter::<DeviceScalar<usize>>(name))
    }
}

impl<'a, T: Traceable + Pod> Argument<'a, DeviceVec<T>> for &'a DeviceVec<T> {
    fn pack(self, packed: &mut Packed<'a>) {
        packed.push::<Slice<T>>(&self.elements).push::<DeviceScalar<usize>>(&self.len);
    }
}
