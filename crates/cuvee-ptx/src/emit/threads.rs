//! Special registers, barriers, and exchanges within a warp.

use cuvee_ir::{Axis, Barrier, Binary, Comparison, Shuffle, Special, Target, Type, Vote};
use cuvee_ir::{WARP_SIZE, WarpReduction};

use super::Emitter;
use super::operand::{Operand, bits_suffix, suffix, widened};

fn all_lanes() -> Operand {
    Operand::u32(u32::MAX)
}

impl Emitter<'_> {
    pub(super) fn special(&self, special: Special) -> Operand {
        let along = |name, axis: Axis| format!("%{name}.{}", ["x", "y", "z"][axis as usize]);
        let name = match special {
            Special::ThreadIndex(axis) => along("tid", axis),
            Special::BlockSize(axis) => along("ntid", axis),
            Special::BlockIndex(axis) => along("ctaid", axis),
            Special::GridSize(axis) => along("nctaid", axis),
            Special::Lane => "%laneid".into(),
            Special::LanesBefore => "%lanemask_lt".into(),
            Special::BlockRank | Special::BlockCount => panic!("{special:?} was not lowered"),
        };
        self.named(Type::U32, &name)
    }

    pub(super) fn barrier(&self, barrier: Barrier) {
        self.write(if barrier == Barrier::Warp {
            "bar.warp.sync 0xffffffff"
        } else {
            "bar.sync 0"
        });
    }

    pub(super) fn reducing_barrier(&self, barrier: Barrier, condition: Operand) -> Operand {
        let operands = [Operand::u32(0), condition];
        match barrier {
            Barrier::Count => self.compute(Type::U32, "bar.red.popc.u32", &operands),
            _ => self.compute(Type::Bool, "bar.red.or.pred", &operands),
        }
    }

    pub(super) fn vote(&self, vote: Vote, condition: Operand) -> Operand {
        let (ty, opcode) = match vote {
            Vote::Any => (Type::Bool, "vote.sync.any.pred"),
            Vote::All => (Type::Bool, "vote.sync.all.pred"),
            Vote::Ballot => (Type::U32, "vote.sync.ballot.b32"),
        };
        self.compute(ty, opcode, &[condition, all_lanes()])
    }

    pub(super) fn match_any(&self, bits: Operand) -> Operand {
        let opcode = format_args!("match.any.sync.{}", bits_suffix(bits.ty));
        self.compute(Type::U32, opcode, &[self.in_register(bits), all_lanes()])
    }

    pub(super) fn shuffle(&self, mode: Shuffle, value: Operand, lane: Operand) -> Operand {
        let (mode, limit) = match mode {
            Shuffle::Index => ("idx", 31),
            Shuffle::Up => ("up", 0),
            Shuffle::Down => ("down", 31),
            Shuffle::Xor => ("bfly", 31),
        };
        let word = |word: Operand| {
            let operands = [self.in_register(word), lane, Operand::u32(limit), all_lanes()];
            self.compute(word.ty, format_args!("shfl.sync.{mode}.b32"), &operands)
        };
        match value.ty {
            Type::Bool => self.cast(word(self.cast(value, Type::U32)), Type::Bool),
            ty if ty.is_half() => self.bitcast(word(self.to_bits(value)), ty),
            ty if ty.bytes() == 8 => {
                let [low, high] = self.split(value).map(word);
                self.join(low, high).retyped(ty)
            }
            _ => word(value),
        }
    }

    pub(super) fn reduce_warp(&self, reduction: WarpReduction, value: Operand) -> Operand {
        let wide = widened(value.ty);
        let (opcode, suffix, binary) = match reduction {
            WarpReduction::Add => ("add", suffix(wide), Binary::Add),
            WarpReduction::Min => ("min", suffix(wide), Binary::Min),
            WarpReduction::Max => ("max", suffix(wide), Binary::Max),
            WarpReduction::And => ("and", "b32", Binary::And),
            WarpReduction::Or => ("or", "b32", Binary::Or),
            WarpReduction::Xor => ("xor", "b32", Binary::Xor),
        };
        let has_redux = self.function.target() >= Target::Sm80;
        if has_redux && matches!(wide, Type::U32 | Type::I32) {
            let operands = [self.in_register(value), all_lanes()];
            let all = self.compute(wide, format_args!("redux.sync.{opcode}.{suffix}"), &operands);
            return self.cast(all, value.ty);
        }
        if has_redux && wide == Type::U64 && matches!(binary, Binary::Min | Binary::Max) {
            let [low, high] = self.split(value);
            let loser = Operand::u32(if binary == Binary::Min { u32::MAX } else { 0 });
            let best = self.reduce_warp(reduction, high);
            let low = self.select(self.compare(Comparison::Eq, high, best), low, loser);
            return self.join(self.reduce_warp(reduction, low), best);
        }
        (0..WARP_SIZE.ilog2()).fold(value, |value, bit| {
            self.binary(binary, value, self.shuffle(Shuffle::Xor, value, Operand::u32(1 << bit)))
        })
    }
}
