//! Loads tiles into stages of shared memory, ahead of their use.
//!
//! Where a producer warp does the loads, a pass only takes its stage from a ring. Elsewhere the block
//! starts the loads of a later pass itself. Either way, all that keeps the stages apart happens as a
//! pass begins, so it does not matter how the last one ended.

use std::marker::PhantomData;

use cuvee_ir::build::{self, Value, Variable};
use cuvee_ir::{Target, Type, Unroll};

use super::copy::copy;
use super::global::TileSource;
use super::recording::{self, Ring, Step, step};
use super::shared::{Format, Staged};
use super::{GlobalTile, SharedTile, refuse, word};
use crate::kernel::{Block, Loops, Number, Sequence, Steps, Val, at_caller};

mod sealed {
    use super::{Staged, TileSource};

    pub trait Tiles {
        fn sources(self) -> Vec<TileSource>;
    }

    pub trait FromStage {
        fn from_stage(next: &mut dyn FnMut() -> Staged) -> Self;
    }
}

/// What one stage of a [`Pipeline`] holds: a [`GlobalTile`], or an array of those or a tuple of up to four.
pub trait Load: sealed::Tiles {
    /// The same tiles, in shared memory.
    type Loaded: sealed::FromStage;
}

impl<T: Number, const H: usize, const W: usize> Load for GlobalTile<T, H, W> {
    type Loaded = SharedTile<T, H, W>;
}

impl<T, const H: usize, const W: usize> sealed::Tiles for GlobalTile<T, H, W> {
    fn sources(self) -> Vec<TileSource> {
        vec![self.source]
    }
}

impl<T: Number, const H: usize, const W: usize> sealed::FromStage for SharedTile<T, H, W> {
    fn from_stage(next: &mut dyn FnMut() -> Staged) -> Self {
        Self::new(next())
    }
}

impl<L: Load, const N: usize> Load for [L; N] {
    type Loaded = [L::Loaded; N];
}

impl<L: sealed::Tiles, const N: usize> sealed::Tiles for [L; N] {
    fn sources(self) -> Vec<TileSource> {
        const { assert!(N > 0, "a stage holds at least one tile") };
        self.into_iter().flat_map(L::sources).collect()
    }
}

impl<L: sealed::FromStage, const N: usize> sealed::FromStage for [L; N] {
    fn from_stage(next: &mut dyn FnMut() -> Staged) -> Self {
        std::array::from_fn(|_| L::from_stage(next))
    }
}

macro_rules! tuples {
    ($(($($part:ident $number:tt)*))*) => {$(
        impl<$($part: Load),*> Load for ($($part,)*) {
            type Loaded = ($($part::Loaded,)*);
        }

        impl<$($part: sealed::Tiles),*> sealed::Tiles for ($($part,)*) {
            fn sources(self) -> Vec<TileSource> {
                [$(self.$number.sources()),*].concat()
            }
        }

        impl<$($part: sealed::FromStage),*> sealed::FromStage for ($($part,)*) {
            fn from_stage(next: &mut dyn FnMut() -> Staged) -> Self {
                ($($part::from_stage(next),)*)
            }
        }
    )*};
}

tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));

impl Block {
    /// Shared memory into which this block loads [tiles](super), with room for up to `STAGES` loads
    /// at once. A GPU with too little memory for that many gets fewer.
    pub fn pipeline<const STAGES: usize>(self) -> Pipeline {
        const { assert!(STAGES >= 1 && STAGES <= 16, "a pipeline has from 1 to 16 stages") };
        Pipeline { stages: STAGES as u32 }
    }
}

/// Stages of shared memory, with all that makes it safe to fill some while the block reads another.
/// [`Block::pipeline`] makes it.
#[derive(Debug)]
#[must_use]
pub struct Pipeline {
    stages: u32,
}

impl Pipeline {
    /// Loads tiles, which last until the loop or branch around this ends its pass. In a loop, a second
    /// stage lets a GPU that has TMA load those of the next pass meanwhile.
    #[track_caller]
    pub fn load<L: Load>(self, tiles: L) -> L::Loaded {
        at_caller(|| {
            let sources = tiles.sources();
            let stages = Stages::new(&sources, self.stages, 1);
            stages.loaded(match stages.ring {
                Some(ring) => acquire(ring, &sources),
                None => stages.load_now(&sources),
            })
        })
    }

    /// Goes through a range, and gives each index with the tiles that `tiles` names for it.
    ///
    /// `tiles` may run ahead of the loop's body, so it should not read what that writes.
    pub fn stream<L: Load>(
        self,
        range: impl Into<Steps<usize>>,
        tiles: impl Fn(Val<usize>) -> L,
    ) -> impl Sequence<Item = (Val<usize>, L::Loaded)> {
        TileStream { stages: self.stages, range: range.into(), tiles, load: PhantomData }
    }
}

struct TileStream<F, L> {
    stages: u32,
    range: Steps<usize>,
    tiles: F,
    load: PhantomData<L>,
}

impl<F: Fn(Val<usize>) -> L, L: Load> Sequence for TileStream<F, L> {
    type Item = (Val<usize>, L::Loaded);

    fn begin(self, loops: &mut Loops) -> Self::Item {
        let sources = |index| (self.tiles)(Val::from_value(index)).sources();
        at_caller(|| {
            let (index, stages, stage) = begin_stream(self.stages, self.range, &sources, loops);
            (Val::from_value(index), stages.loaded(stage))
        })
    }
}

/// Opens the loop, and gives the index and the address of the stage for a pass.
fn begin_stream(
    most_stages: u32,
    range: Steps<usize>,
    name_tiles: &dyn Fn(Value) -> Vec<TileSource>,
    loops: &mut Loops,
) -> (Value, Stages, Value) {
    let [start, end, stride] = [range.start(), range.end(), range.step()].map(Val::value);
    // Only the kinds of the tiles are wanted here, so no thread runs this.
    let mut example = Vec::new();
    build::if_then(build::constant(Type::Bool, false), || example = balanced(|| name_tiles(start)));
    let stages = Stages::new(&example, most_stages, most_stages);
    let sources = |index| {
        let sources = balanced(|| name_tiles(index));
        if kinds(&sources) != stages.tiles {
            let problem = "a pipeline is given tiles of different matrices in different passes";
            refuse(problem, "Let only their places depend on the index.");
        }
        sources
    };
    // Starts the loads for an index, if the range has it, as one group of asynchronous copies.
    let prefetch = |index: Value, slot: Value| {
        build::if_then(index.lt(end), || stages.fill(&sources(index), stages.address(slot)));
        asynchronous("cp.async.commit_group;");
    };

    let (is_ahead, mut ahead) = (stages.ring.is_none() && stages.count > 1, start);
    if is_ahead {
        stages.drain();
        for slot in 0..stages.count - 1 {
            prefetch(ahead, word(slot));
            ahead = ahead.saturating_add(stride);
        }
    }
    let [counter, ahead, slot] = [start, ahead, word(0)].map(Variable::new);
    let exit = build::begin_block();
    build::begin_loop(Unroll::Never);
    let index = counter.get();
    build::jump_if(index.ge(end), exit);
    counter.set(index.saturating_add(stride));
    let stage = match stages.ring {
        Some(ring) => acquire(ring, &sources(index)),
        None if is_ahead => {
            let (own, next, last) = (slot.get(), ahead.get(), stages.count - 1);
            slot.set(own.eq(last).select(word(0), own + 1));
            ahead.set(next.saturating_add(stride));
            // After this barrier, every thread has also finished with the stage before this one.
            await_copies(last - 1);
            prefetch(next, own.eq(0).select(word(last), own - 1));
            stages.address(own)
        }
        None => stages.load_now(&sources(index)),
    };

    let depth = build::depth();
    loops.on_close(move || {
        if build::depth() != depth {
            refuse_unbalanced();
        }
        build::end();
        build::end();
        build::forget_variables_from(counter);
    });
    (index, stages, stage)
}

/// Runs a user's closure between steps that rely on it to end in the region where it began.
pub(super) fn balanced<R>(closure: impl FnOnce() -> R) -> R {
    let (depth, witness) = (build::depth(), word(0).scoped());
    let result = closure();
    witness.usable_id();
    if build::depth() != depth {
        refuse_unbalanced();
    }
    result
}

fn refuse_unbalanced() {
    refuse("a branch or loop was begun in a pipeline or a product, and not ended there", "End it.");
}

fn kinds(sources: &[TileSource]) -> Vec<(usize, Format)> {
    sources.iter().map(|source| (source.view.number, source.format)).collect()
}

fn acquire(ring: usize, sources: &[TileSource]) -> Value {
    let coordinates: Vec<_> = sources.iter().flat_map(TileSource::coordinates).collect();
    step(Step::Acquire(ring), &coordinates)
}

/// Records a statement about this thread's asynchronous copies, if the target has such copies.
fn asynchronous(statement: &str) {
    if build::target() >= Target::Sm80 {
        // SAFETY: grouping copies and waiting for them touches no memory.
        unsafe { build::trusted(|| build::ptx(statement, &[], &[])) };
    }
}

/// Waits until the whole block can read all that it has copied, but for the latest groups.
fn await_copies(unfinished_groups: u32) {
    asynchronous(&format!("cp.async.wait_group {unfinished_groups};"));
    if recording::is_hopper() {
        asynchronous("fence.proxy.async.shared::cta;");
    }
    build::sync_block();
}

/// The shared memory of one pipeline.
struct Stages {
    offset: u32,
    count: u32,
    tiles: Vec<(usize, Format)>,
    /// Its number among the rings that the producer fills, if it is one.
    ring: Option<usize>,
}

impl Stages {
    /// Reserves up to so many stages for a producer to fill, or else so many for the block to.
    fn new(sources: &[TileSource], for_producer: u32, for_block: u32) -> Self {
        recording::threads();
        let (tiles, are_aligned) =
            (kinds(sources), sources.iter().all(|it| it.view.order.is_aligned));
        let (is_hopper, has_async) = (recording::is_hopper(), build::target() >= Target::Sm80);
        recording::with(|recording| {
            let has_producer = is_hopper && are_aligned && recording.allowance.has_producer;
            // Other loads hold their threads up, and the memory is better spent on more blocks.
            let wanted = match (has_producer, has_async && are_aligned) {
                (true, _) => for_producer,
                (false, true) => for_block,
                (false, false) => 1,
            };
            let count = wanted.min(recording.allowance.stages);
            recording.used.stages = recording.used.stages.max(count);
            let offset = recording.reserve(count * stage_bytes(&tiles));
            let ring = has_producer.then(|| {
                recording.rings.push(Ring { offset, stages: count, tiles: tiles.clone() });
                recording.rings.len() - 1
            });
            Self { offset, count, tiles, ring }
        })
    }

    fn address(&self, slot: Value) -> Value {
        step(Step::SharedMemory, &[]) + self.offset + slot * stage_bytes(&self.tiles)
    }

    /// The tiles of the stage at an address, which can be used in the innermost region.
    fn staged(&self, stage: Value) -> impl Iterator<Item = Staged> {
        self.tiles.iter().scan(0, move |offset, &(_, format)| {
            let start = (stage + *offset).scoped();
            *offset += format.bytes();
            Some(Staged { start, format })
        })
    }

    fn loaded<T: sealed::FromStage>(&self, stage: Value) -> T {
        let mut staged = self.staged(stage);
        T::from_stage(&mut || staged.next().expect("the stage was made for these tiles"))
    }

    /// Waits until nothing is left of an earlier visit, which may have ended with loads under way.
    fn drain(&self) {
        asynchronous("cp.async.wait_all;");
        build::sync_block();
    }

    /// Starts to load a stage that a barrier has freed.
    fn fill(&self, sources: &[TileSource], stage: Value) {
        for (source, to) in sources.iter().zip(self.staged(stage)) {
            step(Step::Converge, &source.corner);
            // SAFETY: the step demands the whole block, and a stage is read only after `await_copies`.
            unsafe { copy(source, to) };
        }
    }

    fn load_now(&self, sources: &[TileSource]) -> Value {
        let stage = self.address(word(0));
        build::sync_block();
        self.fill(sources, stage);
        asynchronous("cp.async.commit_group;");
        await_copies(0);
        stage
    }
}

pub(super) fn stage_bytes(tiles: &[(usize, Format)]) -> u32 {
    tiles.iter().map(|(_, format)| format.bytes()).sum()
}
