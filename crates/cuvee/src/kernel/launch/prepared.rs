//! The way from packed arguments to a launch: a grid, a variant that suits them, and a status record.

use std::sync::Arc;

use cuvee_ir::checked::{Arguments, Specialised};
use smallvec::SmallVec;

use super::queue::{GridOptions, target};
use super::trace::{Settings, Trace};
use super::{LaunchOptions, Packed, Signature, grid, prefetch};
use crate::append_list::AppendList;
use crate::attributes;
use crate::graph::Step;
use crate::kernel::cache;
use crate::kernel::raw::Packer;
use crate::sync::BriefMutex;
use crate::{Device, Dim3, Error, ErrorKind, Function, Launch, Result, StatusRecord, Stream};

/// From this many variants on, a kernel's next ones assume as little as they safely can.
const MOST_SPECIAL_VARIANTS: usize = 8;

type Describe = dyn Fn([u64; StatusRecord::WORDS]) -> Error + Send + Sync;

/// A kernel that has passed its checks, for one device. Its launches compile it.
pub(super) struct Prepared {
    trace: Trace,
    variants: AppendList<Variant>,
    /// Most launches repeat the last one's sizes, and so need not be planned again.
    last: BriefMutex<Option<(Question, LaunchPlan)>>,
}

/// The kernel, compiled under some assumptions about its arguments.
struct Variant {
    function: Function,
    specialised: Arc<Specialised>,
    /// Makes the error for what it reports, if it can fail.
    describe: Option<Arc<Describe>>,
}

impl Variant {
    fn suits(&self, parameter: &[u8], grid: Dim3) -> bool {
        self.specialised.suits(arguments(parameter, grid))
    }
}

/// A launch as the checks see it. They know no empty grid, which runs nothing.
fn arguments(parameter: &[u8], grid: Dim3) -> Arguments<'_> {
    Arguments { parameter, grid: grid.axes().map(|blocks| blocks.max(1)) }
}

/// All of a launch that its plan depends on.
struct Question {
    options: GridOptions,
    /// Those of the stream.
    multiprocessors: u32,
    words: SmallVec<[u64; 32]>,
}

#[derive(Clone, Copy)]
struct LaunchPlan {
    variant: usize,
    grid: Dim3,
    shared_bytes: usize,
}

impl Prepared {
    #[cold]
    pub fn new(
        device: &Device,
        name: &'static str,
        settings: Settings,
        body: &dyn Fn(&mut Signature),
    ) -> Result<Self> {
        let target = target(device, settings.newest, settings.orders.is_some())?;
        let shared_bytes = device.attribute(attributes::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let trace = Trace::new(name, settings, target, shared_bytes as u32, body)?;
        Ok(Self { trace, variants: AppendList::default(), last: BriefMutex::new(None) })
    }

    #[inline]
    pub fn settings(&self) -> Settings {
        self.trace.settings
    }

    #[track_caller]
    pub fn queue(&self, options: LaunchOptions<'_>, packed: &mut Packed<'_>) -> Result<()> {
        let (Trace { settings, types, .. }, stream) = (&self.trace, options.stream);
        if packed.types[..] != types[..] {
            return Err(self.mismatch(packed));
        }
        let maps = match packed.tiled.is_empty() {
            true => Vec::new(),
            false => {
                packed.tiled.encode(self.trace.name, stream.device(), self.trace.tiles.maps())?
            }
        };
        let plan = self.plan(stream, options.shape, packed.packer.words())?;
        if options.only_loads {
            return Ok(());
        }
        let variant = self.variant(plan.variant);
        let launch = Launch::new(plan.grid, self.trace.threads()).shared_bytes(plan.shared_bytes);
        let mut launch = options.shape.apply(launch);
        if settings.awaits_previous {
            launch = launch.overlap_previous();
        }

        let Packed { packer, pending_outputs, .. } = packed;
        let _step = (!pending_outputs.is_empty()).then(Step::begin);
        let mut written_flags = SmallVec::<[_; 1]>::new();
        while let Some(output) = pending_outputs.pop() {
            let is_filled =
                plan.grid.volume() > 0 && variant.specialised.fills(output.address_offset);
            written_flags.push(output.prepare(stream, is_filled, &mut packer.arguments)?);
        }
        let finish = |packer: &mut Packer<'_>| {
            packer.finish();
            maps.iter().for_each(|&map| _ = packer.arguments.value(map));
        };
        match (&variant.describe, options.prefetched.filter(|_| self.trace.prefetches)) {
            (None, None) => {
                finish(packer);
                // SAFETY: the checks have passed for a kernel with these parameter types, and this
                // variant suits these arguments and this grid. `Packed` has declared each view's memory.
                unsafe { variant.function.launch(stream, launch, &packer.arguments) }?;
            }
            (describe, prefetched) => {
                let status =
                    describe.clone().map(|it| StatusRecord::new(stream, it)).transpose()?;
                packer.words()[0] = status.as_ref().map_or(0, StatusRecord::address);
                finish(packer);
                // The list is moved so that it can borrow those two, which outlive only this call.
                let mut arguments = std::mem::take(&mut packer.arguments);
                if let Some(status) = &status {
                    arguments.reports_to(status);
                }
                if let Some(memory) = prefetched {
                    arguments.value(prefetch::parameter(memory)).reads(memory);
                }
                // SAFETY: as above, and what it reports to and prefetches is declared too.
                unsafe { variant.function.launch(stream, launch, &arguments) }?;
            }
        }
        written_flags.into_iter().for_each(|flag| flag.set(true));
        Ok(())
    }

    #[inline]
    fn variant(&self, number: usize) -> &Variant {
        self.variants.iter().nth(number).expect("variants are never dropped")
    }

    #[inline]
    fn plan(&self, stream: &Stream, options: GridOptions, words: &[u64]) -> Result<LaunchPlan> {
        // In the child of a `fork`, a thread that is gone may hold the lock of the last plan.
        crate::background::fork::refuse_in_child()?;
        let multiprocessors = stream.multiprocessor_count()?;
        let agrees = |(question, _): &&(Question, LaunchPlan)| {
            let pairs = question.words.iter().zip(words).zip(&self.trace.deciding_bits);
            let differences = pairs.fold(0, |all, ((old, new), bits)| all | (old ^ new) & bits);
            differences == 0
                && question.options == options
                && question.multiprocessors == multiprocessors
        };
        if let Some(&(_, plan)) = self.last.lock().as_ref().filter(agrees) {
            debug_assert!(self.variant(plan.variant).suits(bytemuck::cast_slice(words), plan.grid));
            return Ok(plan);
        }
        let plan = self.plan_anew(stream, options, bytemuck::cast_slice(words))?;
        *self.last.lock() =
            Some((Question { options, multiprocessors, words: SmallVec::from_slice(words) }, plan));
        Ok(plan)
    }

    #[inline(never)]
    fn plan_anew(&self, stream: &Stream, options: GridOptions, bytes: &[u8]) -> Result<LaunchPlan> {
        let (device, multiprocessors) = (stream.device(), stream.multiprocessor_count()?);
        if let Some(grid) = options.grid {
            return self.plan_on(device, grid, bytes);
        }
        let (threads, cluster) = (self.trace.threads(), options.cluster.unwrap_or(1.into()));
        let grid = grid::choose(
            (device, multiprocessors),
            self.trace.checked.wanted_grid(bytes),
            threads,
            cluster,
        )?;
        let mut grid = grid.ok_or_else(|| self.needs_a_grid())?;
        if self.trace.tiles.has_producer() {
            // Its shared memory already tells that no more fit, which spares compiling for more.
            let room = device.attribute(attributes::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)? as u32;
            let each = (room / self.trace.tiles.shared_bytes()).max(1);
            grid = grid::shrink(grid, each * multiprocessors, cluster);
        }
        let mut plan = self.plan_on(device, grid, bytes)?;
        if !options.is_cooperative && !self.trace.tiles.has_producer() {
            return Ok(plan);
        }
        // A smaller grid may need another variant, of which fewer blocks fit.
        loop {
            let function = &self.variant(plan.variant).function;
            // Multiprocessors come in twos, so only larger clusters can leave some over.
            let launch = Launch::new(plan.grid, threads).shared_bytes(plan.shared_bytes);
            let launch = if cluster.volume() > 2 { launch.cluster(cluster) } else { launch };
            let resident = function.resident_blocks(stream, &launch, threads)?;
            match grid::shrink(plan.grid, resident, cluster) {
                grid if grid == plan.grid => return Ok(plan),
                grid => plan = self.plan_on(device, grid, bytes)?,
            }
        }
    }

    /// Takes the first variant that suits the launch, or compiles one.
    fn plan_on(&self, device: &Arc<Device>, grid: Dim3, parameter: &[u8]) -> Result<LaunchPlan> {
        let arguments = arguments(parameter, grid);
        let suits = |variant: &Variant| variant.suits(parameter, grid);
        let variant = match self.variants.iter().position(suits) {
            Some(known) => known,
            None => {
                let is_general = self.variants.iter().count() >= MOST_SPECIAL_VARIANTS;
                let specialised = self.trace.specialise(Some(arguments), is_general)?;
                self.variants.insert_unless(suits, self.compile(device, specialised)?);
                self.variants.iter().position(suits).expect("a variant suits its own arguments")
            }
        };
        let own = self.variant(variant).specialised.shared_bytes(arguments);
        let shared_bytes = own.saturating_add(self.trace.tiles.shared_bytes().into()) as usize;
        Ok(LaunchPlan { variant, grid, shared_bytes })
    }

    #[cold]
    fn compile(&self, device: &Arc<Device>, specialised: Specialised) -> Result<Variant> {
        let (name, specialised) = (self.trace.name, Arc::new(specialised));
        let describe = specialised.can_fail().then(|| {
            let specialised = specialised.clone();
            Arc::new(move |[code, a, b, _]: [u64; StatusRecord::WORDS]| {
                Error::invalid(name, specialised.describe([code, a, b]))
            }) as Arc<Describe>
        });
        Ok(Variant {
            function: cache::compile(device, &specialised.function)?,
            specialised,
            describe,
        })
    }

    #[cold]
    fn needs_a_grid(&self) -> Error {
        let message = "the kernel uses its block's index, and does not say how many blocks it needs\n\
                       Launch it on `stream.grid(..)`, or hand out its work with `share`, `claim` or \
                       `cells`.";
        Error::invalid(self.trace.name, message)
    }

    #[cold]
    fn mismatch(&self, packed: &Packed<'_>) -> Error {
        let (wanted, given) = (&self.trace.types, &packed.types);
        let message = match wanted.iter().zip(given).position(|(wanted, given)| wanted != given) {
            Some(number) => format!("argument {} was packed for another type", number + 1),
            None => format!("it takes {} arguments, and got {}", wanted.len(), given.len()),
        };
        Error::new(ErrorKind::SignatureMismatch, self.trace.name, message)
    }
}
