//! What the tile operations of the kernel that is being recorded have asked for.
//!
//! Each operation leaves a [`Step`] in the IR, at which the checks demand the whole block. Some steps
//! stand for work, which `producer.rs` puts in once the checks have passed.

use std::cell::RefCell;

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Target, Type};

use super::plan::TensorMapShape;
use super::shared::Format;
use super::{WARPGROUP, refuse};

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// With more, a thread has too few registers for a tile.
const MOST_THREADS: u32 = 4 * WARPGROUP;

/// What a recording may use. A kernel that does not fit the device is recorded again with less.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct Allowance {
    /// The most stages of a pipeline.
    pub(super) stages: u32,
    /// The most panels of shared memory through which a warp stores a tile.
    pub(super) staging_panels: u32,
    /// Whether a warp of its own may do the loads.
    pub(super) has_producer: bool,
}

impl Allowance {
    pub const FULL: Self = Self { stages: 16, staging_panels: 8, has_producer: true };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// Only demands that the whole block is here, and agrees on the operands.
    Converge,
    /// Gives its operand, which the checks then take no time to reason about.
    Opaque,
    /// Gives the address of the tiles' shared memory.
    SharedMemory,
    /// Gives the warp's index, in a way that the assembler knows to be the same in all its lanes.
    Warp,
    /// Gives the generic address of a tensor map.
    TensorMap(usize),
    /// Gives up the stage of a ring that the block holds, and gives the address of the next once it
    /// has arrived. The operands are the coordinates of each of its tiles.
    Acquire(usize),
    /// Keeps the assembler from moving what follows ahead of what precedes.
    KeepOrder,
    /// Waits until the tensor cores have finished the products that the warp has started.
    AwaitProducts,
}

/// The stages of a pipeline that the producer fills.
#[derive(Debug)]
pub(super) struct Ring {
    /// Where the first stage is in the tiles' shared memory.
    pub offset: u32,
    pub stages: u32,
    /// The tiles of a stage, each with the number of its parameter among the tiled ones.
    pub tiles: Vec<(usize, Format)>,
}

impl Ring {
    pub fn stage_bytes(&self) -> u32 {
        super::pipeline::stage_bytes(&self.tiles)
    }
}

#[derive(Debug)]
pub(in crate::kernel) struct Recording {
    threads: [u32; 3],
    /// Along how many axes its blocks are paired: none, down the rows of tiles, or across them too. Each
    /// takes one low bit of a block's index.
    pub(super) pairings: u32,
    pub(super) allowance: Allowance,
    /// The most of each that it has used.
    pub(super) used: Allowance,
    pub(super) steps: Vec<Step>,
    pub(super) rings: Vec<Ring>,
    pub(super) maps: Vec<TensorMapShape>,
    pub(super) shared_bytes: u32,
}

impl Recording {
    /// Runs `record`, and gives what its tile operations asked for.
    pub fn during<R>(
        threads: [u32; 3],
        pairings: u32,
        allowance: Allowance,
        record: impl FnOnce() -> R,
    ) -> (R, Self) {
        /// Puts back the recording of a kernel whose body launched this one, even after a panic.
        struct Outer(Option<Recording>);
        impl Drop for Outer {
            fn drop(&mut self) {
                RECORDING.set(self.0.take());
            }
        }
        let used = Allowance { stages: 0, staging_panels: 0, has_producer: false };
        let (steps, rings, maps, shared_bytes) = Default::default();
        let new = Self { threads, pairings, allowance, used, steps, rings, maps, shared_bytes };
        let _outer = Outer(RECORDING.replace(Some(new)));
        (record(), RECORDING.take().expect("recordings nest"))
    }

    /// Reserves shared memory, and gives its offset.
    pub(super) fn reserve(&mut self, bytes: u32) -> u32 {
        let offset = self.shared_bytes;
        self.shared_bytes = offset.saturating_add(bytes);
        offset
    }

    /// The number of a tensor map, which the launch will pass.
    pub(super) fn map(&mut self, shape: TensorMapShape) -> usize {
        number_in(&mut self.maps, shape)
    }
}

fn number_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

pub(super) fn with<R>(change: impl FnOnce(&mut Recording) -> R) -> R {
    RECORDING.with_borrow_mut(|it| change(it.as_mut().expect("tiles are used only in a kernel")))
}

/// The number of the block's threads. A block that cannot hold tiles is refused.
pub(super) fn threads() -> u32 {
    match with(|recording| recording.threads) {
        [threads @ ..=MOST_THREADS, 1, 1] if threads.is_multiple_of(WARPGROUP) => threads,
        shape => {
            let problem = format!("a block of {shape:?} threads cannot work on tiles");
            refuse(problem, "Give it 128, 256, 384 or 512 threads along one axis.");
            WARPGROUP
        }
    }
}

/// Whether the target has `wgmma`, and so also stores and loads tiles by TMA.
pub(super) fn is_hopper() -> bool {
    build::target() == Target::Sm90a
}

/// Records a step, and gives its value.
pub(super) fn step(step: Step, operands: &[Value]) -> Value {
    let number = with(|recording| number_in(&mut recording.steps, step)) as u32;
    let ty = if matches!(step, Step::TensorMap(_)) { Type::U64 } else { Type::U32 };
    // SAFETY: the checks hold the block together at each step, which is all that its work needs.
    unsafe { build::trusted(|| build::collective(number, ty, operands)) }
}
