use cuvee_ir::build;
use cuvee_ir::{Refusal, Shuffle, Type, WARP_SIZE};

use super::group::sealed::{Exchange, Scanned};
use super::sealed::Threads;
use super::{Block, Grid, Team, ThreadGroup, Turn};
use crate::kernel::val::{from_each, leaves};
use crate::kernel::{IntoIndex, IntoVal, Scalar, Symbolic, Val, at_caller};

const WARP: usize = WARP_SIZE as usize;

/// The 32 threads that run each instruction together, and pass values in registers.
///
/// A kernel that uses it must have blocks of whole warps. A warp's threads are those whose
/// [`rank`](Team::rank)s in the block follow each other.
#[derive(Clone, Copy, Debug)]
pub struct Warp(pub(super) Block);

impl Warp {
    /// The block that it is a part of.
    pub fn block(self) -> Block {
        self.0
    }

    /// The whole launch.
    pub fn grid(self) -> Grid {
        self.0.grid()
    }

    /// This thread's place in the warp: its [`rank`](Team::rank).
    #[track_caller]
    pub fn lane(self) -> Val<usize> {
        self.rank()
    }

    /// The warp's number in its block.
    #[track_caller]
    pub fn index(self) -> Val<usize> {
        self.0.rank() / WARP
    }

    /// The warp's number among all of the grid's.
    #[track_caller]
    pub fn number(self) -> Val<usize> {
        at_caller(|| self.turn_in_grid().rank)
    }

    /// The value as lane `lane % 32` has it.
    #[doc(alias = "__shfl_sync")]
    #[track_caller]
    pub fn shuffle<V: Symbolic>(self, value: V, lane: impl IntoIndex) -> V {
        self.shuffle_by(Shuffle::Index, value, lane)
    }

    /// The value of the lane that is `distance % 32` before this one, or its own if there is none.
    #[doc(alias = "__shfl_up_sync")]
    #[track_caller]
    pub fn shuffle_up<V: Symbolic>(self, value: V, distance: impl IntoIndex) -> V {
        self.shuffle_by(Shuffle::Up, value, distance)
    }

    /// The value of the lane that is `distance % 32` after this one, or its own if there is none.
    #[doc(alias = "__shfl_down_sync")]
    #[track_caller]
    pub fn shuffle_down<V: Symbolic>(self, value: V, distance: impl IntoIndex) -> V {
        self.shuffle_by(Shuffle::Down, value, distance)
    }

    /// The value of the lane whose number differs from this one's in the low five of `bits`.
    #[doc(alias = "__shfl_xor_sync")]
    #[track_caller]
    pub fn shuffle_xor<V: Symbolic>(self, value: V, bits: impl IntoIndex) -> V {
        self.shuffle_by(Shuffle::Xor, value, bits)
    }

    /// A bit for each lane where the condition holds.
    #[doc(alias = "__ballot_sync")]
    #[track_caller]
    pub fn ballot(self, condition: impl IntoVal<bool>) -> Val<u32> {
        self.whole(|| Val::from_value(build::ballot(condition.into_val().value())))
    }

    /// A bit for each lane whose value has the same bits as this one's.
    #[doc(alias = "__match_any_sync")]
    #[track_caller]
    pub fn match_any<T: Scalar>(self, value: Val<T>) -> Val<u32> {
        self.whole(|| Val::from_value(value.value().match_any()))
    }

    #[track_caller]
    fn shuffle_by<V: Symbolic>(self, mode: Shuffle, value: V, lane: impl IntoIndex) -> V {
        self.whole(|| {
            let lane = lane.into_index().value().cast(Type::U32);
            from_each(leaves(value).into_iter().map(|leaf| leaf.shuffle(mode, lane)))
        })
    }

    /// Records something that needs all 32 lanes, on behalf of the caller's line.
    #[track_caller]
    fn whole<R>(self, record: impl FnOnce() -> R) -> R {
        if !self.0.has_whole_warps() {
            let problem = format!("a block of {} threads ends in a partial warp", self.0.threads());
            let refusal = Refusal::new(problem, "Give the block a multiple of 32 threads.");
            build::refuse(refusal.at(build::here(), "this needs whole warps"));
        }
        at_caller(record)
    }

    /// Combines the lanes' values in order. Only lane 0 gets the result.
    pub(super) fn reduce_to_first_lane<V: Symbolic>(
        self,
        value: V,
        combine: impl Fn(V, V) -> V,
    ) -> V {
        doubling_distances().fold(value, |own, by| combine(own, self.shuffle_down(own, by)))
    }
}

fn doubling_distances() -> impl Iterator<Item = usize> {
    (0..WARP.ilog2()).map(|power| 1 << power)
}

impl Threads for Warp {
    fn turn(self) -> Turn {
        self.whole(|| Turn::within_block(self.0.rank() % WARP, WARP))
    }

    fn turns(self, width: Option<usize>) -> [Turn; 2] {
        self.turn().folded(width)
    }
}

impl Exchange for Warp {
    fn threads(self) -> usize {
        WARP
    }

    fn turn_in_grid(self) -> Turn {
        let warps = self.0.threads().div_ceil(WARP);
        self.whole(|| self.grid().spread(Turn::within_block(self.index(), warps)))
    }

    fn exchange<V: Symbolic>(self, value: V, rank_bits: usize) -> V {
        self.shuffle_xor(value, rank_bits)
    }

    fn reduce_by_warps<V: Symbolic>(
        self,
        value: V,
        in_warp: impl Fn(V) -> V,
        _: impl Fn(V, V) -> V,
    ) -> V {
        self.whole(|| in_warp(value))
    }

    fn scan<V: Symbolic>(self, value: V, combine: &impl Fn(V, V) -> V) -> Scanned<V> {
        let lane = self.lane();
        let step = |own: V, by| lane.ge(by).select(combine(self.shuffle_up(own, by), own), own);
        let inclusive = doubling_distances().fold(value, step);
        Scanned { inclusive, exclusive: self.shuffle_up(inclusive, 1) }
    }
}

impl ThreadGroup for Warp {
    fn sync(self) {
        self.whole(build::sync_warp);
    }

    fn any(self, condition: impl IntoVal<bool>) -> Val<bool> {
        self.whole(|| Val::from_value(build::any_lane(condition.into_val().value())))
    }

    fn all(self, condition: impl IntoVal<bool>) -> Val<bool> {
        self.whole(|| Val::from_value(build::all_lanes(condition.into_val().value())))
    }

    fn count(self, condition: impl IntoVal<bool>) -> Val<u32> {
        self.ballot(condition).count_ones()
    }

    fn broadcast<V: Symbolic>(self, value: V, from: impl IntoIndex) -> V {
        let from = from.into_index();
        build::check(from.value(), 1, Val::constant(WARP).value(), "warp");
        self.shuffle(value, from)
    }

    fn reduce<V: Symbolic>(self, value: V, combine: impl Fn(V, V) -> V) -> V {
        at_caller(|| self.shuffle(self.reduce_to_first_lane(value, combine), 0))
    }
}
