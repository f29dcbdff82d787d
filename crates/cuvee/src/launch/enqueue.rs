//! The one launch path.

use super::{Arguments, Dim3, Launch, check_signature, refusal};
use crate::driver::{self, call};
use crate::module::Loaded;
use crate::{Function, Result, Stream, debug, sys};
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
        let (grid, block) = launch.resolve(kernel)?;
        if grid.axes().contains(&0) {
            return Ok(());
        }
        kernel.allow_shared_bytes(launch.shared_bytes)?;
        let mut values = SmallVec::<[*mut c_void; 16]>::new();
        values.extend(arguments.pointers());
        let queued = stream.submit(arguments.uses.iter().chain([self.code_use()]), |raw| {
            declare_to_checker(arguments);
            // SAFETY: the values match the parameters, and the caller vouches for the kernel.
            unsafe { enqueue(kernel, &launch, grid, block, raw, values.as_mut_ptr()) }
        });
        queued.map_err(|error| {
            refusal::explain(error, self, stream.device(), &launch, grid, block)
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
    stream: sys::CUstream,
    values: *mut *mut c_void,
) -> Result<()> {
    let (function, shared) = (kernel.raw.get(), launch.shared_bytes as u32);
    if launch.cluster.is_none() && !launch.cooperative && !launch.overlaps_previous {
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
                stream,
                values,
                null_mut()
            ))
        };
    }
    let mut options = options(kernel, launch)?;
    let config = sys::CUlaunchConfig {
        gridDimX: grid.x,
        gridDimY: grid.y,
        gridDimZ: grid.z,
        blockDimX: block.x,
        blockDimY: block.y,
        blockDimZ: block.z,
        sharedMemBytes: shared,
        hStream: stream,
        attrs: options.as_mut_ptr(),
        numAttrs: options.len() as u32,
    };
    // SAFETY: the options outlive the call, and the caller vouches for the rest.
    unsafe { call!(cuLaunchKernelEx(&config, function, values, null_mut())) }
}

fn options(kernel: &Loaded, launch: &Launch) -> Result<SmallVec<[sys::CUlaunchAttribute; 3]>> {
    refusal::check_options(kernel, launch)?;
    let mut options = SmallVec::new();
    let mut add = |id, set: &dyn Fn(&mut sys::CUlaunchAttributeValue)| {
        let mut option = sys::CUlaunchAttribute { id, ..Default::default() };
        set(&mut option.value);
        options.push(option);
    };
    if let Some(Dim3 { x, y, z }) = launch.cluster {
        add(sys::CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &|value| {
            value.clusterDim = sys::CUlaunchAttributeValue_union__bindgen_ty_1 { x, y, z };
        });
    }
    if launch.cooperative {
        add(sys::CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &|value| {
            value.cooperative = 1
        });
    }
    if launch.overlaps_previous && kernel.context.compute_capability()? >= (9, 0) {
        let id =
            sys::CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        add(id, &|value| value.programmaticStreamSerializationAllowed = 1);
    }
    Ok(options)
}
