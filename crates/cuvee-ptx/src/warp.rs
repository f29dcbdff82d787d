//! Exchanges within a warp. All 32 lanes must reach each of them together.

use crate::{Kernel, Operand, Target, Type, Value};

/// The number of threads in a warp.
pub const WARP_SIZE: u32 = 32;

const ALL_LANES: &str = "0xffffffff";

/// Which lane a shuffle reads. A lane whose source is outside the warp keeps its own value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    /// The given lane.
    Index,
    /// The lane that many before.
    Up,
    /// The lane that many after.
    Down,
    /// The lane whose number differs in the given bits.
    Xor,
}

/// An operation that [`Value::reduce_warp`] applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are the operations of Value")]
pub enum WarpReduction {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl<'k> Value<'k> {
    /// This value, of any type, as another lane has it.
    #[track_caller]
    pub fn shuffle(self, mode: Shuffle, lane: impl Operand<'k>) -> Self {
        let lane = lane.spell(self.kernel, Type::U32);
        let (mode, limit) = match mode {
            Shuffle::Index => ("idx", 31),
            Shuffle::Up => ("up", 0),
            Shuffle::Down => ("down", 31),
            Shuffle::Xor => ("bfly", 31),
        };
        let word = |word: Self| {
            let opcode = format_args!("shfl.sync.{mode}.b32");
            self.kernel.compute(word.ty, opcode, &[&word, &lane, &limit, &ALL_LANES])
        };
        match self.ty {
            Type::Bool => word(self.cast(Type::U32)).cast(Type::Bool),
            ty if ty.is_half() => word(self.to_bits()).bitcast(ty),
            ty if ty.bytes() == 8 => {
                let [low, high] = self.split().map(word);
                low.join(high).bitcast(ty)
            }
            _ => word(self),
        }
    }

    /// A `U32` with a bit for each lane that has the same bits as this one.
    pub fn match_any(self) -> Self {
        let bits = self.to_bits();
        let opcode = format!("match.any.sync.{}", bits.ty.register_suffix());
        self.kernel.compute(Type::U32, opcode, &[&bits, &ALL_LANES])
    }

    /// Combines the values of all lanes, and gives each the same result.
    #[track_caller]
    pub fn reduce_warp(self, reduction: WarpReduction) -> Self {
        let wide = self.ty.widened();
        let (opcode, suffix, combine): (_, _, fn(Self, Self) -> Self) = match reduction {
            WarpReduction::Add => ("add", wide.to_string(), |a, b| a + b),
            WarpReduction::Min => ("min", wide.to_string(), |a, b| a.min(b)),
            WarpReduction::Max => ("max", wide.to_string(), |a, b| a.max(b)),
            WarpReduction::And => ("and", "b32".into(), |a, b| a & b),
            WarpReduction::Or => ("or", "b32".into(), |a, b| a | b),
            WarpReduction::Xor => ("xor", "b32".into(), |a, b| a ^ b),
        };
        if self.kernel.target() >= Target::Sm80 && matches!(wide, Type::U32 | Type::I32) {
            let opcode = format_args!("redux.sync.{opcode}.{suffix}");
            return self.kernel.compute(wide, opcode, &[&self, &ALL_LANES]).cast(self.ty);
        }
        let has_halves =
            self.ty == Type::U64 && matches!(reduction, WarpReduction::Min | WarpReduction::Max);
        if self.kernel.target() >= Target::Sm80 && has_halves {
            let ([low, high], loser) =
                (self.split(), if reduction == WarpReduction::Min { u32::MAX } else { 0 });
            let best = high.reduce_warp(reduction);
            return high.eq(best).select(low, loser).reduce_warp(reduction).join(best);
        }
        (0..WARP_SIZE.ilog2())
            .fold(self, |value, bit| combine(value, value.shuffle(Shuffle::Xor, 1 << bit)))
    }
}

impl Kernel {
    #[track_caller]
    fn vote<'k>(&'k self, result: Type, mode: &str, condition: Value<'k>) -> Value<'k> {
        let opcode = format_args!("vote.sync.{mode}.{}", result.register_suffix());
        self.compute(result, opcode, &[&condition.expect(Type::Bool), &ALL_LANES])
    }

    /// A `U32` with a bit for each lane where `condition` holds.
    #[track_caller]
    pub fn ballot<'k>(&'k self, condition: Value<'k>) -> Value<'k> {
        self.vote(Type::U32, "ballot", condition)
    }

    /// Whether `condition` holds in any lane.
    #[track_caller]
    pub fn any_lane<'k>(&'k self, condition: Value<'k>) -> Value<'k> {
        self.vote(Type::Bool, "any", condition)
    }

    /// Whether `condition` holds in every lane.
    #[track_caller]
    pub fn all_lanes<'k>(&'k self, condition: Value<'k>) -> Value<'k> {
        self.vote(Type::Bool, "all", condition)
    }
}
