//! cudarc's slices, as cuvee's.

use crate::Bridge;
use crate::sealed::Key;
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice as Slice,
    SyncOnDrop,
};
use cuvee::interop::BorrowedSlice;
use cuvee::{DeviceSlice, Error, ErrorKind, Pod, Result};

/// What [`Bridge::with_cuvee`] can lend.
///
/// | It is given | Its closure gets |
/// |---|---|
/// | `&` of a `CudaSlice`, `CudaView` or `CudaViewMut` | a `&DeviceSlice` |
/// | `&mut` of a `CudaSlice` or `CudaViewMut` | a `&mut DeviceSlice` |
/// | a tuple of up to eight of these | a tuple |
pub trait ToCuvee<'a> {
    /// What the closure gets.
    type Views<'v>;

    #[doc(hidden)]
    type Loans;

    /// The caller drops the result.
    #[doc(hidden)]
    fn borrow(self, bridge: &'a Bridge, key: Key) -> Result<Self::Loans>;

    #[doc(hidden)]
    fn views<'v>(loans: &'v mut Self::Loans, key: Key) -> Self::Views<'v>;
}

/// The fields drop in order: the stream waits for cuvee's work, and then cudarc notes that place.
pub struct Loan<'a, T> {
    slice: BorrowedSlice<'a, T>,
    _note_use: SyncOnDrop<'a>,
}

impl<'a, T: Pod> Loan<'a, T> {
    /// # Safety
    ///
    /// The address and its guard are from one of cudarc's own slices, for the bridge's stream.
    unsafe fn new(
        bridge: &'a Bridge,
        len: usize,
        (address, _note_use): (u64, SyncOnDrop<'a>),
    ) -> Result<Self> {
        // SAFETY: the stream waits for cudarc's conflicting work, and the guard borrows the slice
        // until it has noted ours.
        Ok(Self { slice: unsafe { BorrowedSlice::new(bridge.stream(), address, len) }?, _note_use })
    }
}

/// cudarc orders only the streams of one `CudaContext`, even if another has the same device.
fn check_context(bridge: &Bridge, home: &CudaStream) -> Result<()> {
    let (own, other) = (bridge.cudarc_stream().context(), home.context());
    if std::sync::Arc::ptr_eq(own, other) {
        return Ok(());
    }
    let message = format!(
        "the slice is from a `CudaContext` on device {}, and the bridge from another on device {}",
        other.ordinal(),
        own.ordinal()
    );
    Err(Error::new(ErrorKind::InvalidArgument, "Bridge::with_cuvee", message))
}

// `DevicePtr` is a safe trait that anyone can implement, so these name cudarc's own types.
macro_rules! slices {
    ($($given:ty => $view:ty, $device_ptr:ident;)*) => {$(
        impl<'a, T: Pod> ToCuvee<'a> for $given {
            type Views<'v> = $view;
            type Loans = Loan<'a, T>;

            fn borrow(self, bridge: &'a Bridge, _: Key) -> Result<Loan<'a, T>> {
                check_context(bridge, Slice::stream(self))?;
                // SAFETY: this is one of cudarc's slices, and a shared one is only read.
                unsafe { Loan::new(bridge, self.len(), self.$device_ptr(bridge.cudarc_stream())) }
            }

            fn views<'v>(loan: &'v mut Loan<'a, T>, _: Key) -> $view {
                &mut *loan.slice
            }
        }
    )*};
}

slices! {
    &'a CudaSlice<T> => &'v DeviceSlice<T>, device_ptr;
    &'a CudaView<'_, T> => &'v DeviceSlice<T>, device_ptr;
    &'a CudaViewMut<'_, T> => &'v DeviceSlice<T>, device_ptr;
    &'a mut CudaSlice<T> => &'v mut DeviceSlice<T>, device_ptr_mut;
    &'a mut CudaViewMut<'_, T> => &'v mut DeviceSlice<T>, device_ptr_mut;
}

macro_rules! tuple {
    ($($part:ident $number:tt),*) => {
        impl<'a, $($part: ToCuvee<'a>),*> ToCuvee<'a> for ($($part,)*) {
            type Views<'v> = ($($part::Views<'v>,)*);
            type Loans = ($($part::Loans,)*);

            fn borrow(self, bridge: &'a Bridge, _: Key) -> Result<Self::Loans> {
                Ok(($(self.$number.borrow(bridge, Key)?,)*))
            }

            fn views<'v>(loans: &'v mut Self::Loans, _: Key) -> Self::Views<'v> {
                ($($part::views(&mut loans.$number, Key),)*)
            }
        }
    };
}
crate::for_each_tuple!(tuple);
