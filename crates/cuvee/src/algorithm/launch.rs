//! Finds the kernel of a traced call, launches it, and takes its results where they belong.

use std::cell::Cell;
use std::sync::Arc;

use super::arrangement::Launches;
use super::call::Call;
use super::destination::{Addresses, Destination};
use super::results::{Results, invalid};
use super::skeleton::{ChainArguments, ChainParameters, Geometry, Skeleton, prefetch_distance};
use super::submit::Mode;
use super::trace::TracedCall;
use super::{Submit, result_copier, scratch, shrink};
use crate::attributes::{L2_CACHE_SIZE, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN};
use crate::graph::Step;
use crate::kernel::raw::Kernel;
use crate::{Device, DeviceSlice, Result, Stream, Uses};

type ChainKernel = Kernel<ChainParameters, Geometry>;

/// The blocks that a chain's kernel is launched with.
#[derive(Clone, Copy)]
pub(super) enum ChainGrid {
    /// As many as its items take.
    ForItems,
    /// The same, and then with the next tag as many as this other number of items takes. The kernel
    /// must use no scratch.
    ThenFor(usize),
    /// These, with this much dynamic shared memory after what the kernel has reserved.
    Given { blocks: usize, shared_bytes: u32 },
}

pub(super) fn most_shared_bytes(device: &Device) -> Result<u32> {
    Ok(device.attribute(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u32)
}

impl Call<'_> {
    /// Ends the tracing and runs the kernel. Every routine must be closed.
    pub(super) fn run<S: Submit>(&mut self, stream: S, skeleton: Skeleton) -> Result<Results> {
        self.run_on(stream.stream(), S::MODE, skeleton, ChainGrid::ForItems)
    }

    pub(super) fn run_on(
        &mut self,
        stream: &Stream,
        mode: Mode,
        skeleton: Skeleton,
        grid: ChainGrid,
    ) -> Result<Results> {
        let (operation, items, has_host_length) =
            (self.operation, self.most_items()?, self.host_len().is_some());
        let recording = self.tracer.stop().map_err(|refusal| invalid(operation, refusal))?;
        let trace = &mut recording.trace;
        trace.most_shared_bytes = most_shared_bytes(stream.device())?;
        trace.has_clusters = self.arrangement.is_some() && stream.runs_clusters()?;
        let skeleton = self.arrangement.map_or(skeleton, |it| it.skeleton(trace));
        (trace.skeleton, trace.has_host_length) = (skeleton, has_host_length);
        let kernel = load(stream.device(), operation, recording)?;
        if mode == Mode::LoadOnly {
            return Ok(Results::known(0));
        }
        let geometry = *kernel.facts();
        let launches = self.arrangement.map(|it| it.launches(&recording.trace, geometry));
        let given = |it: &Launches| ChainGrid::Given { blocks: it.most_blocks(), shared_bytes: 0 };
        let grid = launches.as_ref().map_or(grid, given);
        let blocks = grid.blocks(geometry, stream, operation, items)?;
        let mut destination = Destination::new(
            stream,
            mode,
            (operation, self.site),
            geometry.fallible,
            geometry.result_words as usize,
            has_host_length && !skeleton.finds_its_result() && !self.finds_its_result,
        )?;
        let mut uses = Uses::new();
        recording.captured.iter().for_each(|(_, hold)| _ = uses.reads_retained(hold));
        let Addresses { results, status, host_status, next_record } =
            destination.declare(&mut uses);
        let has_launched = Cell::new(false);
        let prefetch_distance = prefetch_distance(stream.device().attribute(L2_CACHE_SIZE)?);
        let launch = |scratch: Option<&mut DeviceSlice<u64>>, tag, blocks: usize| {
            let follows_own = has_launched.replace(has_launched.get() || blocks > 0);
            let shared_bytes = kernel.shared_bytes() + grid.shared_bytes();
            let mut shape = kernel.blocks(blocks as u32).shared_bytes(shared_bytes as usize);
            if follows_own && skeleton.is_arranged() {
                shape = shape.overlap_previous();
            }
            if geometry.cluster > 1 {
                shape = shape.cluster(geometry.cluster);
            }
            let arguments = ChainArguments {
                len: items,
                tag,
                prefetch_distance,
                scratch: scratch.map(DeviceSlice::untyped_mut),
                results,
                status,
                host_status,
                next_record,
                extents: &recording.extents,
                host_words: &recording.host_words,
                uses: [&self.uses, &uses],
            };
            // SAFETY: the kernel reaches columns and outputs only below the number of items, which
            // their lengths were held to, and checks every other index. Its scratch and its results
            // have the sizes that its geometry gave, and `uses` declares every buffer.
            unsafe { kernel.launch(stream, shape, arguments) }
        };
        match launches {
            Some(launches) => launches.queue(stream, launch),
            None => grid.queue(stream, geometry, blocks, launch),
        }?;
        // SAFETY: a launch that failed has returned above.
        unsafe { destination.collect(stream, mode, (items, has_launched.get())) }
    }
}

fn load(
    device: &Arc<Device>,
    operation: &'static str,
    recording: &TracedCall,
) -> Result<ChainKernel> {
    let (trace, lists) = (&recording.trace, [recording.extents.len(), recording.host_words.len()]);
    Kernel::load_with_lists(device, trace, trace.skeleton.name(), &lists, |parameters| {
        if let Some(problem) = recording.problem() {
            return Err(invalid(operation, problem));
        }
        // Loading waits for the whole device, so these are loaded now, and not when a result is read.
        result_copier::load(device)?;
        shrink::load(device)?;
        Ok(trace.generate(parameters))
    })
}

impl ChainGrid {
    /// The size of the first launch.
    fn blocks(
        self,
        geometry: Geometry,
        stream: &Stream,
        operation: &'static str,
        items: usize,
    ) -> Result<usize> {
        let blocks = match self {
            Self::Given { blocks, .. } => blocks,
            _ => geometry.blocks(items, stream)?,
        };
        if blocks > geometry.most_blocks as usize {
            let most = u64::from(geometry.most_blocks) * u64::from(geometry.items_per_block);
            let message = format!("this chain can have {most} items, and has {items}");
            return Err(invalid(operation, message));
        }
        Ok(blocks.max(1))
    }

    fn shared_bytes(self) -> u32 {
        if let Self::Given { shared_bytes, .. } = self { shared_bytes } else { 0 }
    }

    /// Calls `launch` with the scratch, the tag and the blocks of each launch.
    fn queue(
        self,
        stream: &Stream,
        geometry: Geometry,
        blocks: usize,
        launch: impl Fn(Option<&mut DeviceSlice<u64>>, u32, usize) -> Result<()>,
    ) -> Result<()> {
        match (self, geometry.scratch_words_per_block as usize * blocks) {
            (Self::ThenFor(items), _) => {
                let _step = Step::begin();
                launch(None, scratch::FIRST_TAG, blocks)?;
                launch(None, scratch::FIRST_TAG + 1, geometry.blocks(items, stream)?)
            }
            // A graph that is updated for another length should keep its nodes.
            (_, words @ 1..) if blocks > 1 || stream.is_capturing() => {
                if geometry.counts_tags
                    && let Some(mut scratch) = scratch::for_replays(stream, words)?
                {
                    return launch(Some(&mut scratch), scratch::COUNTED_TAG, blocks);
                }
                scratch::with(stream, words, |scratch, tag| launch(Some(scratch), tag, blocks))
            }
            _ => launch(None, scratch::FIRST_TAG, blocks),
        }
    }
}
