//! Barriers in shared memory, which count arrivals and the bytes of asynchronous copies.

use super::integer::SUBTRACT;
use super::lowering::Lowering;
use super::{Access, Action, Kind, Lowered, MbarrierOp, Order, Scalar, Slot, Space};
use crate::parse::Type;

impl Lowering<'_, '_, '_> {
    /// `cp.async.mbarrier.arrive`
    pub fn arrive_after_copies(&mut self) -> Lowered {
        self.modifiers.ignore("arrive b64");
        let space = self.space();
        if !self.modifiers.take("noinc") {
            let one_more = self.constant(u64::MAX, true);
            self.update_barrier(0, space, Slot::NONE, [one_more, Slot::NONE], false)?;
        }
        let (access, base) = self.barrier_access(0, space, Order::Strong)?;
        self.unit.code.is_asynchronous = true;
        self.task(Action::ArriveAfterCopies(access), Vec::new(), vec![base]);
        Ok(())
    }

    /// Reads the modifiers of `st.async` and `red.async`.
    pub fn completes_transaction(&mut self) -> bool {
        self.modifiers.take("async") && self.modifiers.take("mbarrier::complete_tx::bytes")
    }

    pub fn complete_transaction(&mut self, operand: usize, space: Space, bytes: Slot) -> Lowered {
        let negated = self.temp(false);
        self.by_width(SUBTRACT, negated, &[Slot::NONE, bytes]);
        self.update_barrier(operand, space, Slot::NONE, [Slot::NONE, negated], false)
    }

    pub fn barrier_access(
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
        self.task(
            Action::FinishForBarrier { barrier: access, bit },
            Vec::new(),
            vec![base, awaited],
        );
        self.emit(Kind::Load(access), &[current], &[base]);
        self.scalar(Scalar::Mbarrier(MbarrierOp::HasPassed { bit }), d, &[current, awaited]);
        Ok(())
    }
}
