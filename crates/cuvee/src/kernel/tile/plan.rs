//! What a recorded kernel's tiles need of its launches.

use cuvee_ir::{Axis, Binary, Function, Id, MemoryKind, Op, Special, WARP_SIZE};

use super::WARPGROUP;
use super::global::COORDINATES;
use super::recording::{Allowance, Recording, Step};

/// The permutation of a tile's chunks goes by the bits of their addresses up to here.
pub(super) const ALIGNMENT: u32 = 1024;
/// The two barriers of a stage: one that says it is full, and one that says it is empty.
pub(super) const BARRIER_BYTES: u32 = 16;

/// A tensor map that the kernel takes, which moves so many lines of one panel at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) struct TensorMapShape {
    /// The number of its matrix among the tiled parameters.
    pub parameter: usize,
    pub lines: u32,
    /// Whether it moves only those that are left over when the matrix is cut into so many.
    pub is_for_rest: bool,
}

/// How the producer loads one tile of a ring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    /// For a whole tile, and for one in which the matrix ends.
    pub maps: [usize; 2],
    /// If another block always wants the same tile, the one bit in which their indices differ. Each then
    /// loads half for both.
    pub partner: Option<u32>,
}

#[derive(Debug)]
pub(in crate::kernel) struct TilePlan {
    pub(super) recording: Recording,
    /// For each ring, and each of its tiles.
    pub(super) transfers: Vec<Vec<Transfer>>,
    /// The block's threads, as the kernel's author counts them.
    pub(super) consumers: u32,
    pub(super) resident_blocks: Option<u32>,
}

impl TilePlan {
    /// The plan for a kernel, or else what to record it with so that it suits a device that has so
    /// much shared memory for a block. One that cannot be made to fit is left to the launch to refuse.
    pub fn new(
        mut recording: Recording,
        function: &Function,
        shared_bytes: u32,
    ) -> Result<Self, Allowance> {
        let (allowance, used) = (recording.allowance, recording.used);
        let slice = (!recording.rings.is_empty()).then(|| producer_slice(&recording, function));
        let is_sliced = |slice: &[bool], id: Id| slice[id.index()] && !can_run_ahead(function, id);
        if slice.as_ref().is_some_and(|slice| function.ids().any(|id| is_sliced(slice, id))) {
            return Err(Allowance { has_producer: false, ..allowance });
        }
        let transfers = slice.map_or_else(Vec::new, |it| transfers(&mut recording, function, &it));
        let bounds = function.bounds();
        let consumers = bounds.exact_threads.map_or(0, |threads| threads.iter().product());
        let this =
            Self { recording, transfers, consumers, resident_blocks: bounds.resident_blocks };

        let room = shared_bytes / bounds.resident_blocks.unwrap_or(1).max(1);
        let fits = u64::from(this.shared_bytes()) + own_shared_bytes(function) <= room.into();
        let fewer_panels = Allowance { staging_panels: used.staging_panels / 2, ..allowance };
        match (used.staging_panels, used.stages) {
            _ if fits => Ok(this),
            (4.., _) => Err(fewer_panels),
            (_, 2..) => Err(Allowance { stages: used.stages - 1, ..allowance }),
            (2.., _) => Err(fewer_panels),
            _ => Ok(this),
        }
    }

    /// Whether the kernel has anything for [`finish`](Self::finish) to do.
    pub fn has_steps(&self) -> bool {
        !self.recording.steps.is_empty()
    }

    /// Whether a warp runs ahead of each block. Such a block gains from staying for several tiles.
    pub fn has_producer(&self) -> bool {
        !self.recording.rings.is_empty()
    }

    /// Whether the producer gives most of its registers to the other warps. That takes a warpgroup.
    pub(super) fn lends_registers(&self) -> bool {
        self.has_producer() && self.consumers > WARPGROUP && self.resident_blocks.unwrap_or(1) == 1
    }

    /// How many more threads a block has than its author counts.
    pub fn extra_threads(&self) -> u32 {
        match (self.has_producer(), self.lends_registers()) {
            (false, _) => 0,
            (true, false) => WARP_SIZE,
            (true, true) => WARPGROUP,
        }
    }

    /// The dynamic shared memory of the tiles, which comes before any of the kernel's own.
    pub fn shared_bytes(&self) -> u32 {
        let stages: u32 = self.recording.rings.iter().map(|ring| ring.stages).sum();
        match self.recording.shared_bytes {
            0 => 0,
            tiles => tiles.saturating_add(ALIGNMENT + stages * BARRIER_BYTES),
        }
    }

    /// The tensor maps that follow the kernel's first parameter.
    pub fn maps(&self) -> &[TensorMapShape] {
        &self.recording.maps
    }
}

pub(super) fn step_at(recording: &Recording, function: &Function, id: Id) -> Option<Step> {
    let Op::Collective(number) = function[id].op else { return None };
    Some(recording.steps[number as usize])
}

/// All that decides which tiles the block acquires.
pub(super) fn producer_slice(recording: &Recording, function: &Function) -> Vec<bool> {
    function.slice(|id| matches!(step_at(recording, function, id), Some(Step::Acquire(_))))
}

/// Whether a thread that runs ahead of the block gets from an instruction what the block will.
pub(super) fn can_run_ahead(function: &Function, id: Id) -> bool {
    match function[id].op {
        Op::Array(memory) => function.memory(memory).kind == MemoryKind::Input,
        // A read needs its array, and the value of a step serves only to read shared memory.
        Op::Read { .. } | Op::Check { .. } | Op::Collective(_) => true,
        Op::Part(_) | Op::Phi { .. } | Op::Jump(_) => true,
        op => op.is_pure() || op.region_end().is_some(),
    }
}

fn transfers(recording: &mut Recording, function: &Function, slice: &[bool]) -> Vec<Vec<Transfer>> {
    let is_branch = |id: Id| slice[id.index()] && matches!(function[id].op, Op::If { .. });
    let branches: Vec<_> = function.ids().filter(|&id| is_branch(id)).collect();
    let bits = Vec::from_iter((0..recording.pairings).map(|pairing| 1 << pairing));
    let are_in_step = bits.iter().all(|&bit| is_alike_in_pair(function, &branches, bit));
    let mut transfers = vec![Vec::new(); recording.rings.len()];
    for (ring, transfers) in transfers.iter_mut().enumerate() {
        let is_own = |&id: &Id| step_at(recording, function, id) == Some(Step::Acquire(ring));
        let acquire = function.ids().find(is_own).expect("a ring is made for its one step");
        let tiles = recording.rings[ring].tiles.clone();
        for ((parameter, format), coordinates) in
            tiles.into_iter().zip(function.operands(acquire).chunks(COORDINATES))
        {
            let shares = |&bit: &u32| are_in_step && is_alike_in_pair(function, coordinates, bit);
            let partner = bits.iter().copied().find(shares);
            let lines = format.lines >> u32::from(partner.is_some());
            let map = |is_for_rest| recording.map(TensorMapShape { parameter, lines, is_for_rest });
            transfers.push(Transfer { maps: [false, true].map(map), partner });
        }
    }
    transfers
}

/// Whether some instructions do not depend on one bit of the block's index along x.
fn is_alike_in_pair(function: &Function, roots: &[Id], bit: u32) -> bool {
    let holds = |id: Id, test: &dyn Fn(u32) -> bool| {
        function.constant(id).is_some_and(|it| test(it as u32))
    };
    let is_index = |id: &Id| function[*id].op == Op::Special(Special::BlockIndex(Axis::X));
    let needed = function.dependencies(|id| roots.contains(&id));
    let tells_apart = |id: Id| match (function[id].op, function.operands(id)) {
        (Op::Jump(_) | Op::Loop { .. }, values) => values.iter().any(is_index),
        _ if !needed[id.index()] => false,
        (Op::Special(Special::BlockRank), _) => true,
        (Op::Binary(Binary::Shr), &[_, by])
            if holds(by, &|by| (bit.ilog2() + 1..32).contains(&by)) =>
        {
            false
        }
        (Op::Binary(Binary::And), &[_, mask]) if holds(mask, &|mask| mask & bit == 0) => false,
        (_, operands) => operands.iter().any(is_index),
    };
    !roots.iter().any(is_index) && !function.ids().any(tells_apart)
}

/// The size of the kernel's own shared arrays, as far as that is constant.
fn own_shared_bytes(function: &Function) -> u64 {
    let bytes = |id: Id| {
        let Op::Array(memory) = function[id].op else { return None };
        let (memory, axes) = (function.memory(memory), &function.operands(id)[1..]);
        let mut lengths = axes[..axes.len() / 2].iter().map(|&len| function.constant(len));
        let element = (memory.kind == MemoryKind::Shared).then(|| memory.element_bytes().into())?;
        lengths
            .try_fold(element, |bytes: u64, len| bytes.checked_mul(len?))?
            .checked_next_multiple_of(16)
    };
    function
        .ids()
        .filter_map(bytes)
        .fold(0, |all, bytes| all.saturating_add(bytes).min(u32::MAX.into()))
}
