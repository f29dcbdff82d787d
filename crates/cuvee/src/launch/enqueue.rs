//! The one launch path.

use super::options::{self, Options};
use super::repeats::{LaunchShape, Repeats, suits_a_graph};
use super::{Arguments, Dim3, Launch, check_signature, refusal};
use crate::driver::{self, call};
use crate::module::LoadedCode;
use crate::status::Status;
use crate::stream::Operation;
use crate::{Error, Function, Result, Stream, debug, sys};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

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
            std::hint::cold_path();
            return Err(refusal.clone().explain(format!("The launch was {:?}.", self.name())));
        }
        let (grid, block) = launch.resolve(self.name(), kernel, stream)?;
        if grid.axes().contains(&0) {
            return Ok(());
        }
        kernel.allow_shared_bytes(launch.shared_bytes)?;
        if stream.recording().is_some() {
            refusal::anticipate(self.name(), kernel, (&launch, stream), (grid, block))?;
        }
        let code = self.code_use();
        let mut values = SmallVec::<[*mut c_void; 16]>::new();
        arguments.pointers().for_each(|pointer| values.push(pointer));
        let status = arguments.status.map(Status::Launch);
        let operation = Operation { status, ..Operation::using(arguments.uses.and(&code)) };
        let queued = stream.submit(operation, |raw| {
            if let Some(checker) = driver::checker() {
                declare(checker, arguments);
            }
            let mut options = Options::none(&launch);
            if launch.cluster_of(kernel).is_some() | launch.cooperative | launch.overlaps_previous {
                options = options_on(stream, kernel, &launch)?;
            } else if let Some(timeline) =
                stream.own_timeline().filter(|on| suits_a_graph(stream, on))
            {
                let shape = LaunchShape { grid, block, shared_bytes: launch.shared_bytes as u32 };
                // SAFETY: the values match the parameters, the caller vouches for the kernel, and
                // `submit` has the queue.
                let repeated = unsafe {
                    Repeats::try_launch((kernel, self.code()), shape, values.as_mut_ptr(), timeline)
                };
                if let Some(outcome) = repeated {
                    return outcome;
                }
            }
            let config = options.config(grid, block, raw);
            // SAFETY: the options outlive the call, the values match the parameters, and the caller
            // vouches for the kernel.
            unsafe {
                call!(cuLaunchKernelEx(&config, kernel.raw.get(), values.as_mut_ptr(), null_mut()))
            }
        });
        if queued.as_ref().is_err_and(|error| stream.device().context().has_made_room(error)) {
            // SAFETY: the caller's promises, and nothing was queued.
            return unsafe { self.launch(stream, launch, arguments) };
        }
        queued.map_err(|error| {
            refusal::explain(error, self.name(), kernel, (&launch, stream), (grid, block))
        })?;
        if debug::is_on() { self.report_fault(stream) } else { Ok(()) }
    }

    /// How many blocks of this launch the stream's multiprocessors run at once.
    pub(crate) fn resident_blocks(
        &self,
        stream: &Stream,
        launch: &Launch,
        block: Dim3,
    ) -> Result<u32> {
        options::resident_blocks(self.loaded(stream.device().context())?, (launch, stream), block)
    }

    #[cold]
    #[track_caller]
    fn report_fault(&self, stream: &Stream) -> Result<()> {
        if stream.is_capturing() {
            return Ok(());
        }
        let (name, site) = (self.name(), std::panic::Location::caller());
        let explain =
            |error: Error| error.explain(format!("The kernel was {name:?}, launched at {site}."));
        stream.drain().map_err(explain)
    }
}

#[cold]
fn declare(checker: &sys::Table, arguments: &Arguments<'_>) {
    let uses: Vec<_> = arguments.uses.iter().map(|use_| use_.declared()).collect();
    // SAFETY: the list has this length.
    unsafe { (checker.cuveeDeclareUses)(uses.as_ptr(), uses.len()) };
}

#[inline(never)]
fn options_on(stream: &Stream, kernel: &LoadedCode, launch: &Launch) -> Result<Options> {
    if let Some(recording) = stream.recording() {
        recording.expect_options(launch.cluster_of(kernel).is_some());
    }
    if let Some(timeline) = stream.own_timeline().filter(|_| launch.overlaps_previous) {
        stream.last_overlap.store(timeline.queued() + 1, Relaxed);
    }
    Options::new(kernel, launch, stream.is_capturing())
}
