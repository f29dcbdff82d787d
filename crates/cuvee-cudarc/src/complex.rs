//! Pairs of floats, as cuFFT takes them.

use crate::ToCudarc;
use crate::sealed::Key;
use crate::to_cudarc::Loan;
use cudarc::cufft::sys::{double2, float2};
use cudarc::driver::{CudaStream, CudaView, CudaViewMut};
use cuvee::{DeviceSlice, Error, ErrorKind, Result, Uses};
use std::sync::Arc;

/// Lends a `&DeviceSlice` or `&mut DeviceSlice` of `[f32; 2]` as cuFFT's `float2`, or one of
/// `[f64; 2]` as its `double2`: `Complex(&mut spectrum[..])`.
#[derive(Debug)]
pub struct Complex<S>(pub S);

fn aligned_loan<T, E>(memory: &DeviceSlice<E>) -> Result<Loan<T>> {
    if memory.address().is_multiple_of(size_of::<T>() as u64) {
        return Ok(Loan::of(memory));
    }
    let message = format!("complex numbers must lie at a multiple of {} bytes", size_of::<T>());
    Err(Error::new(ErrorKind::InvalidArgument, "Bridge::with_cudarc", message))
}

macro_rules! complex {
    ($($theirs:ty: $ours:ty),*) => {$(
        complex!(@one $theirs, &'a DeviceSlice<$ours>, reads, CudaView, as_view);
        complex!(@one $theirs, &'a mut DeviceSlice<$ours>, writes, CudaViewMut, as_view_mut);
    )*};
    (@one $theirs:ty, $slice:ty, $declare:ident, $view:ident, $as_view:ident) => {
        impl<'a> ToCudarc<'a> for Complex<$slice> {
            type Views<'v> = $view<'v, $theirs>;
            type Loans = Loan<$theirs>;

            fn declare(self, uses: &mut Uses<'a>, _: Key) -> Result<Self::Loans> {
                let loan = aligned_loan(self.0)?;
                uses.$declare(self.0);
                Ok(loan)
            }

            fn views<'v>(
                loan: &'v mut Self::Loans,
                stream: &Arc<CudaStream>,
                _: Key,
            ) -> Self::Views<'v> {
                loan.begin(stream).$as_view()
            }
        }
    };
}
complex!(float2: [f32; 2], double2: [f64; 2]);
