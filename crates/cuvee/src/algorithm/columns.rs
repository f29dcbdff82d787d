//! The buffers that a sequence of items is stored in.

use std::mem::MaybeUninit;

use bytemuck::Pod;

use super::call::Call;
use super::results::Results;
use super::skeleton::Skeleton;
use super::submit::allocate;
use super::{Submit, Symbolic};
use crate::{DeviceBuffer, Result};

/// An item that can be stored in one buffer or several.
///
/// | Item | Stored as |
/// |---|---|
/// | a number, array or struct | one buffer |
/// | a tuple of up to six of these, or of further tuples | a tuple of the same shape, with a buffer for each |
///
/// `Form` only tells the two apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in buffers",
    note = "numbers, arrays and structs of numbers, and tuples of those can",
    note = "no buffer holds `bool`: make a mask of `u8` with `.mask(..)` or `.cast::<u8>()`",
    note = "wrap a host value in `val(..)`"
)]
pub trait Columns<Form>: Symbolic {
    /// The buffers, in the form that `S` asks for.
    type Buffers<S: Submit>;

    #[doc(hidden)]
    type Room;

    #[doc(hidden)]
    fn allocate<S: Submit>(stream: S, len: usize) -> Result<Self::Room>;

    /// Makes them the call's next outputs.
    #[doc(hidden)]
    fn bind<'a>(room: &'a mut Self::Room, call: &mut Call<'a>);

    /// # Safety
    ///
    /// Queued work writes as many items as length number `slot` of the results says.
    #[doc(hidden)]
    unsafe fn finish<S: Submit>(
        room: Self::Room,
        stream: S,
        results: &Results,
        slot: usize,
    ) -> Result<Self::Buffers<S>>;
}

/// The form of an item that is `Pod`.
#[derive(Debug)]
pub enum Plain {}

impl<V: Symbolic<Host: Pod>> Columns<Plain> for V {
    type Buffers<S: Submit> = S::Buffer<V::Host>;
    type Room = DeviceBuffer<MaybeUninit<V::Host>>;

    fn allocate<S: Submit>(stream: S, len: usize) -> Result<Self::Room> {
        allocate::<S, V::Host>(stream, len)
    }

    fn bind<'a>(room: &'a mut Self::Room, call: &mut Call<'a>) {
        call.output::<V::Host>(room);
    }

    unsafe fn finish<S: Submit>(
        room: Self::Room,
        stream: S,
        results: &Results,
        slot: usize,
    ) -> Result<Self::Buffers<S>> {
        // SAFETY: the caller makes the same promise.
        unsafe { stream.buffer(room, results, slot) }
    }
}

macro_rules! tuples {
    ($(($($part:ident $form:ident $number:tt)*))*) => {$(
        impl<$($form, $part: Columns<$form>),*> Columns<($($form,)*)> for ($($part,)*) {
            type Buffers<S: Submit> = ($($part::Buffers<S>,)*);
            type Room = ($($part::Room,)*);

            fn allocate<S: Submit>(stream: S, len: usize) -> Result<Self::Room> {
                Ok(($($part::allocate(stream, len)?,)*))
            }

            fn bind<'a>(room: &'a mut Self::Room, call: &mut Call<'a>) {
                $($part::bind(&mut room.$number, call);)*
            }

            unsafe fn finish<S: Submit>(
                room: Self::Room,
                stream: S,
                results: &Results,
                slot: usize,
            ) -> Result<Self::Buffers<S>> {
                // SAFETY: the caller's promise holds for each part of the items.
                unsafe { Ok(($($part::finish(room.$number, stream, results, slot)?,)*)) }
            }
        }
    )*};
}

tuples! {
    (A FA 0 B FB 1)
    (A FA 0 B FB 1 C FC 2)
    (A FA 0 B FB 1 C FC 2 D FD 3)
    (A FA 0 B FB 1 C FC 2 D FD 3 E FE 4)
    (A FA 0 B FB 1 C FC 2 D FD 3 E FE 4 F FF 5)
}

/// The buffers that hold items of type `C`.
pub(super) type Stored<C, Form, S> = <C as Columns<Form>>::Buffers<S>;

/// Runs a kernel that writes items of type `C`, and publishes their number.
pub(super) fn store<C: Columns<Form>, Form, S: Submit>(
    call: Call<'_>,
    stream: S,
    skeleton: Skeleton,
) -> Result<C::Buffers<S>> {
    let mut room = C::allocate(stream, call.most_items()?)?;
    let mut call = call;
    C::bind(&mut room, &mut call);
    let results = call.run(stream, skeleton)?;
    drop(call);
    // SAFETY: the kernel writes as many items as its results say.
    unsafe { C::finish(room, stream, &results, 0) }
}
