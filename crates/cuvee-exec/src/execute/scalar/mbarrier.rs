//! The state of a barrier in shared memory.

use crate::code::MbarrierOp;
use crate::number::{extend, low_bits};

/// An `mbarrier` object. Its layout is opaque in PTX, so this one is our own.
#[derive(Clone, Copy)]
struct State {
    phase: u64,
    expected: u64,
    pending: u64,
    transactions: u64,
}

impl State {
    fn unpack(bits: u64) -> Self {
        let transactions = extend(bits >> 40, 23, true);
        Self {
            phase: bits >> 63,
            expected: bits & low_bits(20),
            pending: bits >> 20 & low_bits(20),
            transactions,
        }
    }

    /// The bits, after moving on to the next phase if this one is complete.
    fn pack(mut self) -> u64 {
        if self.pending & low_bits(20) == 0 && self.transactions == 0 {
            (self.phase, self.pending) = (self.phase ^ 1, self.expected);
        }
        self.phase << 63
            | (self.transactions & low_bits(23)) << 40
            | (self.pending & low_bits(20)) << 20
            | self.expected & low_bits(20)
    }
}

pub(in crate::execute) fn compute(operation: MbarrierOp, [a, b, c, _]: [u64; 4]) -> u64 {
    let mut state = State::unpack(a);
    match operation {
        MbarrierOp::Init => State { phase: 0, expected: a, pending: a, transactions: 0 }.pack(),
        MbarrierOp::Update { leave } => {
            state.transactions = state.transactions.wrapping_add(extend(c, 32, true));
            state.pending = state.pending.wrapping_sub(b);
            state.expected = state.expected.wrapping_sub(if leave { b } else { 0 });
            state.pack()
        }
        MbarrierOp::Pending => state.pending,
        MbarrierOp::HasPassed { bit } => ((state.phase ^ b >> bit) & 1).wrapping_neg(),
    }
}
