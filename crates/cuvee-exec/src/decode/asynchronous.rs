//! Asynchronous copies, which finish at once here, and the barriers in memory that track them.

use super::integer::SUBTRACT;
use super::lowering::Lowering;
use super::{Access, Kind, Lowered, MbarrierOp, Order, Scalar, Slot, Space, invalid, unsupported};
use crate::parse::{Operand, Type};

impl Lowering<'_, '_, '_> {
    pub fn copy_async(&mut self) -> Lowered {
        if self.modifiers.take("tensor reduce multicast::cluster") {
            return unsupported("TMA needs a GPU");
        }
        self.modifiers.one_of("async")?;
        if self.modifiers.take("commit_group wait_group wait_all prefetch") {
            self.modifiers.ignore("*");
            self.ignore_operands();
            return Ok(());
        }
        if self.modifiers.take("mbarrier") {
            self.modifiers.ignore("arrive b64");
            // Without `.noinc` it adds an arrival and then makes it.
            let arrivals = u64::from(self.modifiers.take("noinc"));
            let (space, arrivals) = (self.space(), self.constant(arrivals, false));
            return self.update_barrier(0, space, Slot::NONE, [arrivals, Slot::NONE], false);
        }
        if self.modifiers.take("bulk") { self.copy_bulk() } else { self.copy_small() }
    }

    fn copy_small(&mut self) -> Lowered {
        let policy = usize::from(self.ignore_cache_hints());
        self.modifiers.ignore("cg");
        let (to_space, from_space) = (self.space(), self.space());
        let bytes @ (4 | 8 | 16) = self.immediate(2)? else {
            return invalid("it copies 4, 8 or 16 bytes");
        };
        let shape = (Type::U32, bytes as usize / 4);
        let (to, to_base) = self.access(0, to_space, Order::Weak, shape)?;
        let (from, from_base) = self.access(1, from_space, Order::Weak, shape)?;
        if !self.has_operand(3 + policy) {
            let words: Vec<Slot> = (0..shape.1).map(|_| self.temp(false)).collect();
            self.emit(Kind::Load(from), &words, &[from_base]);
            self.emit(Kind::Store(to), &[], &[&[to_base], &words[..]].concat());
            return Ok(());
        }
        let total = self.constant(bytes, false);
        let read = match self.operand(3)? {
            skip @ (Operand::Register(register) | Operand::Not(register)) if register.bits == 1 => {
                let (skip, read) = (self.value(skip, Type::PREDICATE)?, self.temp(false));
                self.choose(read, [Slot::NONE, total, skip]);
                read
            }
            size => self.value(size, Type::U32)?,
        };
        self.emit(Kind::Copy(Box::new([to, from])), &[], &[to_base, from_base, read, total]);
        Ok(())
    }

    fn copy_bulk(&mut self) -> Lowered {
        self.ignore_cache_hints();
        let (to_space, from_space) = (self.space(), self.space());
        let (to, to_base) = self.access(0, to_space, Order::Weak, (Type::U64, 2))?;
        let (from, from_base) = self.access(1, from_space, Order::Weak, (Type::U64, 2))?;
        let bytes = self.src(2, Type::U32)?;
        self.emit(Kind::Copy(Box::new([to, from])), &[], &[to_base, from_base, bytes, bytes]);
        match self.modifiers.one_of("bulk_group mbarrier::complete_tx::bytes")? {
            "bulk_group" => Ok(()),
            _ => self.complete_transaction(3, Space::Shared, bytes),
        }
    }

    pub fn complete_transaction(&mut self, operand: usize, space: Space, bytes: Slot) -> Lowered {
        let negated = self.temp(false);
        self.by_width(SUBTRACT, negated, &[Slot::NONE, bytes]);
        self.update_barrier(operand, space, Slot::NONE, [Slot::NONE, negated], false)
    }

    fn barrier_access(
        &mut self,
        operand: usize,
        space: Space,
        order: Order,
    ) -> Lowered<(Access, Slot)> {
        self.access(operand, space, order, (Type::U64, 1))
    }

    /// Counts arrivals, for good if they `leave`, and adds to the bytes awaited.
    fn update_barrier(
        &mut self,
        operand: usize,
        space: Space,
        d: Slot,
        by: [Slot; 2],
        leave: bool,
    ) -> Lowered {
        let (access, base) = self.barrier_access(operand, space, Order::Release)?;
        let update = Scalar::Mbarrier(MbarrierOp::Update { leave });
        self.emit(Kind::Atomic(access, Box::new(update)), &[d], &[base, by[0], by[1]]);
        Ok(())
    }

    pub fn memory_barrier(&mut self) -> Lowered {
        let action = self.modifiers.one_of(
            "init inval arrive arrive_drop expect_tx complete_tx test_wait try_wait pending_count",
        )?;
        let space = self.space();
        self.order();
        self.modifiers.ignore("b64 noComplete");
        match action {
            "init" => {
                let (count, state) = (self.src(1, Type::U32)?, self.temp(true));
                self.scalar(Scalar::Mbarrier(MbarrierOp::Init), state, &[count]);
                let (access, base) = self.barrier_access(0, space, Order::Weak)?;
                self.emit(Kind::Store(access), &[], &[base, state]);
            }
            "inval" => self.ignore_operands(),
            "expect_tx" => {
                let bytes = self.src(1, Type::U32)?;
                self.update_barrier(0, space, Slot::NONE, [Slot::NONE, bytes], false)?;
            }
            "complete_tx" => {
                let bytes = self.src(1, Type::U32)?;
                self.complete_transaction(0, space, bytes)?;
            }
            "arrive" | "arrive_drop" => {
                let (d, one) = (self.dst(Type::U64)?, self.constant(1, false));
                let given = if self.has_operand(2) { self.src(2, Type::U32)? } else { one };
                let by = if self.modifiers.take("expect_tx") {
                    [one, given]
                } else {
                    [given, Slot::NONE]
                };
                self.update_barrier(1, space, d, by, action == "arrive_drop")?;
            }
            "pending_count" => {
                let (d, state) = (self.dst(Type::U32)?, self.src(1, Type::U64)?);
                self.scalar(Scalar::Mbarrier(MbarrierOp::Pending), d, &[state]);
            }
            _ => self.test_phase(space)?,
        }
        Ok(())
    }

    fn test_phase(&mut self, space: Space) -> Lowered {
        let (ty, bit) =
            if self.modifiers.take("parity") { (Type::U32, 0) } else { (Type::U64, 63) };
        let (d, awaited, current) = (self.dst(Type::PREDICATE)?, self.src(2, ty)?, self.temp(true));
        let (access, base) = self.barrier_access(1, space, Order::Strong)?;
        self.ignore_operands();
        self.emit(Kind::Load(access), &[current], &[base]);
        self.scalar(Scalar::Mbarrier(MbarrierOp::HasPassed { bit }), d, &[current, awaited]);
        Ok(())
    }
}
