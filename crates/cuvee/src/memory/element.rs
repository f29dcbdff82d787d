//! What a slice may hold to be written with values of a type.

use bytemuck::Pod;
use std::mem::MaybeUninit;

mod sealed {
    pub trait Sealed<T> {}
}

/// A place for a `T`: either `T` or `MaybeUninit<T>`. Outputs take a slice of either.
pub trait Element<T>: sealed::Sealed<T> + Copy + 'static {}

impl<T: Pod> sealed::Sealed<T> for T {}
impl<T: Pod> sealed::Sealed<T> for MaybeUninit<T> {}
impl<T: Pod> Element<T> for T {}
impl<T: Pod> Element<T> for MaybeUninit<T> {}
