//! Finds the kernel of a traced call, launches it, and takes its results where they belong.

use std::sync::Arc;

use cuvee_ptx::{Kernel, Target};

use super::cache::{self, Generator};
use super::call::{Binding, Call};
use super::destination::Destination;
use super::kernel::{Frame, Geometry};
use super::receipt::{LENGTH_WORDS, Receipt, invalid};
use super::submit::Mode;
use super::trace::{Generate, HEADER_WORDS, Shape};
use super::{Submit, courier, kernel, scratch, shrink};
use crate::attributes::{L2_CACHE_SIZE, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN};
use crate::graph::Step;
use crate::{Arguments, Device, DeviceSlice, Launch, Result, Stream};

/// How a traced call is run.
#[derive(Clone, Copy)]
pub struct Plan {
    name: &'static str,
    generate: Generate,
    /// The size of what the kernel publishes, unless that is the number of its items.
    result_words: Option<usize>,
    /// The size of the grid, unless it follows from the number of items.
    blocks: Option<usize>,
    /// Dynamic shared memory, after any that the kernel's geometry asks for.
    shared_bytes: u32,
    /// The number of items that a second launch covers, if there is one.
    second_items: Option<usize>,
    /// Whether it reduces or scans the items.
    combines: bool,
}

impl Plan {
    pub(crate) const MAP: Self = Self::new("cuvee_map", kernel::map::generate);
    pub(crate) const SCAN: Self = Self::new("cuvee_scan", kernel::scan::generate).combining();
    pub(crate) const SELECT: Self =
        Self::new("cuvee_select", kernel::select::generate_select).publishing(LENGTH_WORDS);

    pub(crate) const fn new(name: &'static str, generate: Generate) -> Self {
        Self {
            name,
            generate,
            result_words: None,
            blocks: None,
            shared_bytes: 0,
            second_items: None,
            combines: false,
        }
    }

    pub(crate) const fn publishing(self, words: usize) -> Self {
        Self { result_words: Some(words), ..self }
    }

    pub(crate) const fn blocks(self, blocks: usize) -> Self {
        Self { blocks: Some(blocks), ..self }
    }

    pub(crate) const fn shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    pub(crate) const fn combining(self) -> Self {
        Self { combines: true, ..self }
    }

    /// Launches again with the next tag, over this many items. The kernel must use no scratch.
    pub(crate) const fn then_over(self, items: usize) -> Self {
        Self { second_items: Some(items), ..self }
    }
}

pub(super) fn most_shared_bytes(device: &Device) -> Result<u32> {
    Ok(device.attribute(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u32)
}

impl Generator for Shape {
    type Facts = Geometry;

    fn generate(&self, target: Target) -> (Kernel, Geometry) {
        let (name, generate) = self.generator.expect("the plan has named a generator");
        let kernel = Kernel::new(name, target);
        let frame = Frame::new(&kernel, self);
        let geometry = generate(&frame);
        frame.finish();
        (kernel, geometry)
    }

    fn load_companions(device: &Arc<Device>) -> Result<()> {
        courier::load(device).and_then(|_| shrink::load(device)).map(drop)
    }
}

impl Call<'_> {
    /// Ends the tracing and runs the kernel. Every routine must be closed.
    pub(crate) fn run<S: Submit>(self, stream: S, plan: Plan) -> Result<Receipt> {
        self.run_in_mode(stream.stream(), S::MODE, plan)
    }

    fn run_in_mode(mut self, stream: &Stream, mode: Mode, plan: Plan) -> Result<Receipt> {
        let (operation, items) = (self.operation, self.most_items()?);
        let has_host_length = self.host_len().is_some();
        let trace = self.session.stop();
        if let Some(problem) = trace.problem(plan.combines) {
            return Err(invalid(operation, problem));
        }
        let (shape, host_words) = (&mut trace.shape, &mut trace.host_words);
        (shape.generator, shape.has_host_length) =
            (Some((plan.name, plan.generate)), has_host_length);
        host_words.resize(host_words.len().next_multiple_of(2), 0);
        shape.host_words = host_words.len() as u32;
        shape.most_shared_bytes = most_shared_bytes(stream.device())?;
        let kernel = cache::load(stream.device(), shape)?;
        if mode == Mode::LoadOnly {
            return Ok(Receipt::known(0));
        }

        let fallible = shape.fallible;
        let result_words = plan.result_words.unwrap_or(if fallible { LENGTH_WORDS } else { 0 });
        let is_constant = has_host_length && plan.result_words.is_none();
        let geometry = kernel.facts;
        let blocks =
            plan.blocks.map_or_else(|| geometry.blocks(items, stream.device()), Ok)?.max(1);
        if blocks > geometry.most_blocks as usize {
            let most = u64::from(geometry.most_blocks) * u64::from(geometry.items_per_block);
            return Err(invalid(
                operation,
                format!("this chain can have {most} items, and has {items}"),
            ));
        }
        let mut destination = Destination::new(
            stream,
            mode,
            (operation, self.site),
            fallible,
            result_words,
            is_constant,
        )?;
        let ahead = kernel::prefetch::distance(stream.device().attribute(L2_CACHE_SIZE)?);
        let [status, host_status, results] = destination.addresses();
        let traced_words = host_words.len();
        let mut launch = |scratch: Option<&mut DeviceSlice<u64>>, tag: u32, blocks: usize| {
            host_words.truncate(traced_words);
            host_words[..HEADER_WORDS].copy_from_slice(&[
                items as u32,
                (items >> 32) as u32,
                tag,
                ahead,
            ]);
            let mut pass =
                |address: u64| host_words.extend([address as u32, (address >> 32) as u32]);
            let mut arguments = Arguments::new();
            pass(scratch.as_deref().map_or(0, DeviceSlice::address));
            pass(results);
            if let Some(scratch) = scratch {
                arguments.overwrites(scratch);
            }
            destination.declare(&mut arguments);
            for binding in &mut self.bindings {
                pass(binding.address());
                match binding {
                    Binding::Read(bytes) => arguments.reads(*bytes),
                    Binding::Write(bytes) => arguments.writes(*bytes),
                };
            }
            pass(status);
            pass(host_status);
            arguments.bytes(bytemuck::cast_slice(host_words));
            let shape = Launch::new(blocks as u32, geometry.threads)
                .shared_bytes((geometry.shared_bytes + plan.shared_bytes) as usize);
            // SAFETY: the arguments follow `Frame::new`. The kernel reaches columns and outputs only
            // below the number of items, which their lengths were held to, and checks every other
            // index. Its scratch and its record have the sizes that its generator and plan gave.
            unsafe { kernel.function.launch(stream, shape, &arguments) }
        };
        match (geometry.scratch_words_per_block as usize * blocks, plan.second_items) {
            (_, Some(items)) => {
                let _step = Step::begin();
                launch(None, scratch::FIRST_TAG, blocks)?;
                launch(None, scratch::FIRST_TAG + 1, geometry.blocks(items, stream.device())?)?;
            }
            // A graph that is updated for another length should keep its nodes.
            (words @ 1.., None) if blocks > 1 || stream.is_capturing() => {
                scratch::with(stream, words, |scratch, tag| launch(Some(scratch), tag, blocks))?;
            }
            _ => launch(None, scratch::FIRST_TAG, blocks)?,
        }
        // Now the GPU is busy, and after the wait it would not be.
        drop((kernel, self));
        destination.collect(stream, mode, items)
    }
}
