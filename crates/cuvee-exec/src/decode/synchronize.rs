//! Barriers, fences and the instructions in which a warp's lanes exchange values.

use super::lowering::Lowering;
use super::{Action, Barrier, BarrierAction, Collective, Kind, Lowered, Reduction, Slot, invalid};
use crate::parse::{Number, Operand, Type};

impl Lowering<'_, '_, '_> {
    pub fn barrier(&mut self, always_aligned: bool) -> Lowered {
        if self.modifiers.take("warp") {
            self.modifiers.one_of("sync")?;
            let members = self.src(0, Type::U32)?;
            self.emit(Kind::Collective(Collective::Sync), &[], &[members]);
            return Ok(());
        }
        let aligned = self.modifiers.take("aligned") || always_aligned;
        let (mut d, mut src) = (Slot::NONE, [Slot::NONE; 3]);
        let action = if self.modifiers.take("cluster") {
            self.order();
            match self.modifiers.one_of("arrive wait")? {
                "arrive" => BarrierAction::ClusterArrive,
                _ => BarrierAction::ClusterWait,
            }
        } else {
            self.modifiers.ignore("cta");
            let name = self.modifiers.one_of("sync arrive red")?;
            let reduces = usize::from(name == "red");
            src[0] = self.src(reduces, Type::U32)?;
            if self.has_operand(1 + 2 * reduces) {
                src[1] = self.src(1 + reduces, Type::U32)?;
            }
            match name {
                "sync" => BarrierAction::Sync,
                "arrive" => BarrierAction::Arrive,
                _ => {
                    let ty = self.modifiers.ty_in("u32 pred")?;
                    (d, src[2]) =
                        (self.dst(ty)?, self.src(self.operands.len() - 1, Type::PREDICATE)?);
                    match (self.modifiers.one_of("popc and or")?, ty.name) {
                        ("popc", "u32") => BarrierAction::Count,
                        ("and", "pred") => BarrierAction::All,
                        ("or", "pred") => BarrierAction::Any,
                        _ => return invalid("its type does not suit its reduction"),
                    }
                }
            }
        };
        let operands = matches!(self.operands, [Operand::Number(Number::Integer(0))]);
        let plain = aligned && action == BarrierAction::Sync && operands;
        self.emit(Kind::Barrier(Barrier { action, aligned, plain }), &[d], &src);
        Ok(())
    }

    pub fn collective(&mut self, operation: &str) -> Lowered {
        self.modifiers.one_of("sync")?;
        let (word, predicate) = (Type::U32, Type::PREDICATE);
        let (collective, result_ty, source_ty, sources) = match operation {
            "elect" => (Collective::Elect, word, word, 0),
            "shfl" => {
                self.modifiers.ty_in("b32")?;
                let mode = match self.modifiers.one_of("up down bfly idx")? {
                    "up" => Collective::ShuffleUp,
                    "down" => Collective::ShuffleDown,
                    "bfly" => Collective::ShuffleXor,
                    _ => Collective::ShuffleIndex,
                };
                (mode, word, word, 3)
            }
            "vote" => {
                self.modifiers.ty_in("pred b32")?;
                match self.modifiers.one_of("all any uni ballot")? {
                    "all" => (Collective::All, predicate, predicate, 1),
                    "any" => (Collective::Any, predicate, predicate, 1),
                    "uni" => (Collective::Uniform, predicate, predicate, 1),
                    _ => (Collective::Ballot, word, predicate, 1),
                }
            }
            "match" => {
                let any = self.modifiers.one_of("any all")? == "any";
                let mode = if any { Collective::MatchAny } else { Collective::MatchAll };
                (mode, word, self.modifiers.ty_in("b32 b64")?, 1)
            }
            _ => (Collective::Reduce(self.reduction()?), word, word, 1),
        };
        let mut src = [Slot::NONE; 4];
        self.sources(source_ty, &mut src[1..=sources])?;
        src[0] = self.src(sources + 1, word)?;
        let dst = self.dst_pair(result_ty)?;
        self.emit(Kind::Collective(collective), &dst, &src);
        Ok(())
    }

    fn reduction(&mut self) -> Lowered<Reduction> {
        let signed = self.modifiers.ty_in("b32 u32 s32")?.is_signed();
        Ok(match self.modifiers.one_of("add min max and or xor")? {
            "add" => Reduction::Add,
            "min" => Reduction::Min { signed },
            "max" => Reduction::Max { signed },
            "and" => Reduction::And,
            "or" => Reduction::Or,
            _ => Reduction::Xor,
        })
    }

    pub fn ordering(&mut self, operation: &str) -> Lowered {
        if operation == "activemask" {
            let ty = self.modifiers.ty_in("b32")?;
            let d = self.dst(ty)?;
            self.emit(Kind::ActiveMask, &[d], &[]);
            return Ok(());
        }
        let fence = Kind::Fence { whole_grid: !self.modifiers.take("cta cluster proxy") };
        if self.modifiers.take("async") {
            self.signal(Action::ProxyFence);
        }
        // Every kind of fence is at most a full one.
        self.modifiers.ignore("*");
        self.ignore_operands();
        self.unit.code.polls = true;
        self.emit(if operation == "nanosleep" { Kind::Sleep } else { fence }, &[], &[]);
        Ok(())
    }
}
