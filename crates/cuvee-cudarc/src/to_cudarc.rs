//! cuvee's buffers, as cudarc's views.

use crate::sealed::Key;
use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtrMut};
use cuvee::{AsDeviceSlice, AsDeviceSliceMut, DeviceSlice, Pod, Result, Uses};
use std::sync::Arc;

/// What [`Bridge::with_cudarc`](crate::Bridge::with_cudarc) can lend.
///
/// | It is given | Its closure gets |
/// |---|---|
/// | `&` of a buffer or slice | a `CudaView` |
/// | `&mut` of one | a `CudaViewMut` |
/// | a tuple of up to eight of these | a tuple |
pub trait ToCudarc<'a> {
    /// What the closure gets.
    type Views<'v>;

    #[doc(hidden)]
    type Loans;

    #[doc(hidden)]
    fn declare(self, uses: &mut Uses<'a>, key: Key) -> Result<Self::Loans>;

    /// It runs while the declared memory is lent to `stream`.
    #[doc(hidden)]
    fn views<'v>(loans: &'v mut Self::Loans, stream: &Arc<CudaStream>, key: Key)
    -> Self::Views<'v>;
}

/// A `CudaSlice` over memory that it does not own. The closure gets only views of it, so that it
/// cannot be swapped for another and then freed.
pub struct Loan<T> {
    address: u64,
    len: usize,
    slice: Option<CudaSlice<T>>,
}

impl<T> Loan<T> {
    /// The elements of `memory` have the size of a `T`, and any bytes are valid for both.
    pub(crate) fn of<E>(memory: &DeviceSlice<E>) -> Self {
        Self { address: memory.address(), len: memory.len(), slice: None }
    }

    pub(crate) fn begin(&mut self, stream: &Arc<CudaStream>) -> &mut CudaSlice<T> {
        // SAFETY: the elements are lent for as long as this lives, and it never frees them.
        let slice = self.slice.insert(unsafe { stream.upgrade_device_ptr(self.address, self.len) });
        // This counts as a write, so cudarc's other streams wait for all that this one waits for.
        drop(slice.device_ptr_mut(stream));
        slice
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        // This also makes its stream wait for cudarc's work on it elsewhere.
        self.slice.take().map(CudaSlice::leak);
    }
}

impl<'a, T: Pod, S: AsDeviceSlice<Element = T> + ?Sized> ToCudarc<'a> for &'a S {
    type Views<'v> = CudaView<'v, T>;
    type Loans = Loan<T>;

    fn declare(self, uses: &mut Uses<'a>, _: Key) -> Result<Loan<T>> {
        let memory = self.as_device_slice();
        uses.reads(memory);
        Ok(Loan::of(memory))
    }

    fn views<'v>(loan: &'v mut Loan<T>, stream: &Arc<CudaStream>, _: Key) -> CudaView<'v, T> {
        loan.begin(stream).as_view()
    }
}

impl<'a, T: Pod, S: AsDeviceSliceMut<Element = T> + ?Sized> ToCudarc<'a> for &'a mut S {
    type Views<'v> = CudaViewMut<'v, T>;
    type Loans = Loan<T>;

    fn declare(self, uses: &mut Uses<'a>, _: Key) -> Result<Loan<T>> {
        let memory = self.as_device_slice_mut();
        let loan = Loan::of(memory);
        uses.writes(memory);
        Ok(loan)
    }

    fn views<'v>(loan: &'v mut Loan<T>, stream: &Arc<CudaStream>, _: Key) -> CudaViewMut<'v, T> {
        loan.begin(stream).as_view_mut()
    }
}

macro_rules! tuple {
    ($($part:ident $number:tt),*) => {
        impl<'a, $($part: ToCudarc<'a>),*> ToCudarc<'a> for ($($part,)*) {
            type Views<'v> = ($($part::Views<'v>,)*);
            type Loans = ($($part::Loans,)*);

            fn declare(self, uses: &mut Uses<'a>, _: Key) -> Result<Self::Loans> {
                Ok(($(self.$number.declare(uses, Key)?,)*))
            }

            fn views<'v>(
                loans: &'v mut Self::Loans,
                stream: &Arc<CudaStream>,
                _: Key,
            ) -> Self::Views<'v> {
                ($($part::views(&mut loans.$number, stream, Key),)*)
            }
        }
    };
}
crate::for_each_tuple!(tuple);
