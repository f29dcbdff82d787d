//! The one launch path.

use super::options::Options;
use super::{Arguments, Dim3, Launch, check_signature, refusal};
use crate::driver::{self, call};
use crate::module::Loaded;
use crate::{Function, Result, Stream, debug};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ptr::null_mut;

impl Function {
    /// Queues the kernel, after the work on other streams that conflicts with its arguments.
    ///
    /// # Safety
    ///
    /// With these arguments and this shape, the kernel stays within the memory that `arguments`
    /// declares, writes only what is declared written, and has no data race of its own. On a driver
    /// before CUDA 12.4, which cannot check it, the arguments match the parameters.
    #[doc(alias = "cuLaunchKernel", alias = "cuLaunchKernelEx")]
    #[track_caller]
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        launch: Launch,
        arguments: &Arguments<'_>,
    ) -> Result<()> {
        let kernel = self.loaded(stream.device().context())?;
        if let Some(parameters) = &kernel.parameters {
            check_signature(self.name(), parameters, &arguments.sizes, &[])?;
        }
        if let Some(refusal) = &arguments.refusal {
            return Err(refusal.clone().explain(format!("The launch was {:?}.", self.name())));
        }
        let (grid, block) = launch.resolve(self.name(), kernel)?;
        if grid.axes().contains(&0) {
            return Ok(());
        }
        kernel.allow_shared_bytes(launch.shared_bytes)?;
        let code = self.code_use();
        let mut values = SmallVec::<[*mut c_void; 16]>::new();
        arguments.pointers().for_each(|pointer| values.push(pointer));
        let queued = stream.submit(arguments.uses.and(&code), |_| {
            declare_to_checker(arguments);
            // SAFETY: the values match the parameters, and the caller vouches for the kernel.
            unsafe { enqueue(kernel, &launch, grid, block, stream, values.as_mut_ptr()) }
        });
        queued.map_err(|error| {
            refusal::explain(error, self.name(), kernel, &launch, (grid, block))
        })?;
        if debug::is_on() && !stream.is_capturing() {
            let (name, site) = (self.name(), std::panic::Location::caller());
            stream.synchronize().map_err(|error| {
                error.explain(format!("The kernel was {name:?}, launched at {site}."))
            })?;
        }
        Ok(())
    }
}

#[inline]
fn declare_to_checker(arguments: &Arguments<'_>) {
    if let Some(table) = driver::checker() {
        let uses: Vec<_> = arguments.uses.iter().map(|use_| use_.declared()).collect();
        // SAFETY: the list has this length.
        unsafe { (table.cuveeDeclareUses)(uses.as_ptr(), uses.len()) };
    }
}

/// # Safety
///
/// `values` points to a value for each parameter, and the kernel is safe to run with them.
#[inline]
unsafe fn enqueue(
    kernel: &Loaded,
    launch: &Launch,
    grid: Dim3,
    block: Dim3,
    stream: &Stream,
    values: *mut *mut c_void,
) -> Result<()> {
    let (function, shared) = (kernel.raw.get(), launch.shared_bytes as u32);
    if launch.cluster_of(kernel).is_none() && !launch.cooperative && !launch.overlaps_previous {
        let (Dim3 { x, y, z }, b) = (grid, block);
        // SAFETY: the caller vouches for the kernel and its values.
        return unsafe {
            call!(cuLaunchKernel(
                function,
                x,
                y,
                z,
                b.x,
                b.y,
                b.z,
                shared,
                stream.cu_stream(),
                values,
                null_mut()
            ))
        };
    }
    if let Some(recording) = stream.recording().filter(|_| launch.cluster_of(kernel).is_some()) {
        recording.expect_clusters();
    }
    let mut options = Options::new(kernel, launch, stream.is_capturing())?;
    let config = options.config(grid, block, stream.cu_stream());
    // SAFETY: the options outlive the call, and the caller vouches for the rest.
    unsafe { call!(cuLaunchKernelEx(&config, function, values, null_mut())) }
}
