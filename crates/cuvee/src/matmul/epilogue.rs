//! What an epilogue is given.

use crate::kernel::{Number, Packed, Signature, Slice, Strided, Tensor, Traceable, Val};
use crate::{AsDeviceSlice, DeviceSlice, Pod};

/// One element of a product, on its way to the output.
///
/// Its indices are always within the output's shape. An epilogue may be run on an element several
/// times, with all results but one thrown away, so it should do nothing but compute.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Element<S, U> {
    /// The sum of its products.
    pub sum: Val<S>,
    /// What the output held there. It is read only if the epilogue uses it.
    pub old: Val<U>,
    /// Its row.
    pub row: Val<usize>,
    /// Its column.
    pub column: Val<usize>,
    /// Its places along the two axes of batches. One that the output lacks comes first, and is zero.
    pub batch: [Val<usize>; 2],
}

/// A closure that [`matmul_with`](super::matmul_with) can take.
pub trait Epilogue<S, U, P>: Fn(Element<S, U>, P) -> Val<U> + Copy + Send + Sync + 'static {}

impl<S, U, P, F> Epilogue<S, U, P> for F where
    F: Fn(Element<S, U>, P) -> Val<U> + Copy + Send + Sync + 'static
{
}

pub(super) fn convert<S: Number, U: Number>(element: Element<S, U>, (): ()) -> Val<U> {
    element.sum.cast()
}

/// What an epilogue can read.
///
/// | The host gives | The epilogue gets |
/// |---|---|
/// | a number | its [`Val`] |
/// | `&` of a buffer or slice | a [`Slice`] |
/// | a [`Strided`] | a matrix or [`Tensor`] |
/// | a tuple of up to four of these | a tuple |
pub trait Inputs<'a>: Copy {
    /// What the epilogue gets.
    type OnDevice: Declared;

    #[doc(hidden)]
    fn pack<'p>(self, packed: &mut Packed<'p>)
    where
        'a: 'p;
}

/// The kernel's side of some [`Inputs`].
pub trait Declared: Copy + 'static {
    fn declare(signature: &mut Signature) -> Self;
}

/// What messages call them.
const NAME: &str = "an input of the epilogue";

impl<T: Number> Declared for Val<T> {
    fn declare(signature: &mut Signature) -> Self {
        signature.parameter::<T>(NAME)
    }
}

impl<T: Traceable + Pod, const D: usize> Declared for Tensor<T, D> {
    fn declare(signature: &mut Signature) -> Self {
        signature.parameter::<Self>(NAME)
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl<'a> Inputs<'a> for $number {
            type OnDevice = Val<Self>;

            fn pack<'p>(self, packed: &mut Packed<'p>) where 'a: 'p {
                packed.push::<Self>(self);
            }
        }
    )*};
}

numbers!(f32, f64, u32, i32, u64, i64, usize);

impl<'a, T: Traceable + Pod, S: AsDeviceSlice<Element = T> + ?Sized> Inputs<'a> for &'a S {
    type OnDevice = Slice<T>;

    fn pack<'p>(self, packed: &mut Packed<'p>)
    where
        'a: 'p,
    {
        packed.push::<Slice<T>>(self);
    }
}

impl<'a, T: Traceable + Pod, const D: usize> Inputs<'a> for Strided<&'a DeviceSlice<T>, D> {
    type OnDevice = Tensor<T, D>;

    fn pack<'p>(self, packed: &mut Packed<'p>)
    where
        'a: 'p,
    {
        packed.push::<Tensor<T, D>>(self);
    }
}

macro_rules! tuples {
    ($(($($part:ident $number:tt)*))*) => {$(
        impl<'a, $($part: Inputs<'a>),*> Inputs<'a> for ($($part,)*) {
            type OnDevice = ($($part::OnDevice,)*);

            fn pack<'p>(self, _packed: &mut Packed<'p>) where 'a: 'p {
                $(self.$number.pack(_packed);)*
            }
        }

        #[allow(clippy::unused_unit)]
        impl<$($part: Declared),*> Declared for ($($part,)*) {
            fn declare(_signature: &mut Signature) -> Self {
                ($($part::declare(_signature),)*)
            }
        }
    )*};
}

tuples!(() (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));
