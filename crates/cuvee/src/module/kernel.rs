//! Kernels with a signature.

use super::Function;
use crate::launch::{ArgumentList, Signature, check_signature};
use crate::{Arguments, Launch, Result, Stream, Uses};
use std::{fmt, marker::PhantomData};

/// A kernel whose parameters have been checked against the signature `S`.
///
/// `S` reads like the C declaration. [`Argument`](crate::launch::Argument) lists what each kind of
/// parameter takes. Drivers before CUDA 12.4 cannot describe a kernel, so there it is not checked.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, Launch, Library};
///
/// # let image = include_bytes!("../../examples/kernels/saxpy.fatbin");
/// let stream = Device::new(0)?.new_stream()?;
/// // extern "C" __global__ void saxpy(float a, const float* x, float* y, unsigned n)
/// let saxpy = Library::from_bytes(image)?.kernel::<fn(f32, *const f32, *mut f32, u32)>("saxpy")?;
/// let x = DeviceBuffer::from_slice(&stream, &[1.0, 2.0])?;
/// let mut y = DeviceBuffer::from_slice(&stream, &[10.0, 20.0])?;
/// // SAFETY: saxpy touches the first n elements of x and y.
/// unsafe { saxpy.launch(&stream, Launch::for_elements(2), (3.0, &x, &mut y, 2)) }?;
/// assert_eq!(y.to_vec(&stream)?, [13.0, 26.0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Kernel<S> {
    function: Function,
    signature: PhantomData<fn() -> S>,
}

impl Function {
    /// Gives it the signature `S`, if its parameters agree.
    pub fn typed<S: Signature>(self) -> Result<Kernel<S>> {
        if let Some(parameters) = self.parameters()? {
            check_signature(self.name(), parameters, S::SIZES, &S::type_names())?;
        }
        Ok(Kernel { function: self, signature: PhantomData })
    }
}

impl<S: Signature> Kernel<S> {
    /// Queues the kernel, after the work on other streams that conflicts with its arguments.
    ///
    /// # Safety
    ///
    /// With these arguments and this shape, the kernel stays within its arguments, writes only
    /// those passed as `&mut`, and has no data race of its own.
    #[doc(alias = "cuLaunchKernel")]
    #[track_caller]
    #[inline]
    pub unsafe fn launch<'a>(
        &self,
        stream: &Stream,
        launch: Launch,
        arguments: impl ArgumentList<'a, S>,
    ) -> Result<()> {
        let mut list = Arguments::new();
        arguments.push_all(&mut list);
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.function.launch(stream, launch, &list) }
    }

    /// Like [`launch`](Self::launch), for a kernel that reaches more memory through a struct or a
    /// table of addresses.
    ///
    /// # Safety
    ///
    /// As for `launch`, where `uses` count as arguments.
    #[track_caller]
    pub unsafe fn launch_with<'a>(
        &self,
        stream: &Stream,
        launch: Launch,
        arguments: impl ArgumentList<'a, S>,
        uses: &Uses<'a>,
    ) -> Result<()> {
        let mut list = Arguments::new();
        arguments.push_all(list.declare(uses));
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.function.launch(stream, launch, &list) }
    }

    /// Its name, attributes, occupancy and raw handles.
    pub fn function(&self) -> &Function {
        &self.function
    }
}

impl<S> Clone for Kernel<S> {
    fn clone(&self) -> Self {
        Self { function: self.function.clone(), signature: PhantomData }
    }
}

impl<S> fmt::Debug for Kernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel<{}>({:?})", std::any::type_name::<S>(), self.function.name())
    }
}
