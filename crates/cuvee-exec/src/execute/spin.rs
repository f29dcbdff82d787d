//! Tells a loop that waits for another thread from one that works.

/// Loop iterations after which a warp lets others run.
const SLICE: u32 = 4096;
/// Slices after which a path lets the rest of its own warp run, at the cost of convergence.
const SLICES_A_TURN: u32 = 16;
/// Iterations that must see the same values before a loop counts as waiting.
const REPEATS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Continue,
    /// The whole warp has come to a plain barrier.
    AtBarrier,
    Streaming,
    EndOfSlice,
    EndOfTurn,
    Waiting,
}

#[derive(Default)]
pub(super) struct Spin {
    /// A hash of what this iteration has polled, and of what the last one that polled did.
    seen: Option<u64>,
    seen_before: u64,
    repeats: u32,
    spent: u32,
    slices: u32,
    /// Whether this iteration has touched a run of global memory.
    pub streamed: bool,
}

impl Spin {
    pub fn polled(&mut self, digest: u64) {
        let hash = self.seen.unwrap_or(0) ^ digest;
        self.seen = Some(hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32));
    }

    #[inline]
    pub fn worked(&mut self) {
        self.repeats = 0;
    }

    /// Counts a backward branch.
    #[inline]
    pub fn iterate(&mut self) -> Verdict {
        if let Some(seen) = self.seen.take() {
            self.spent += 15;
            let same = std::mem::replace(&mut self.seen_before, seen) == seen;
            self.repeats = if same { (self.repeats + 1).min(REPEATS) } else { 0 };
            if self.repeats == REPEATS {
                return Verdict::Waiting;
            }
        }
        match (self.called(), std::mem::take(&mut self.streamed)) {
            (Verdict::Continue, true) => Verdict::Streaming,
            (verdict, _) => verdict,
        }
    }

    /// Counts a call, since recursion can run long without a loop.
    #[inline]
    pub fn called(&mut self) -> Verdict {
        self.spent += 1;
        if self.spent < SLICE {
            return Verdict::Continue;
        }
        (self.spent, self.slices) = (0, (self.slices + 1) % SLICES_A_TURN);
        if self.slices == 0 { Verdict::EndOfTurn } else { Verdict::EndOfSlice }
    }
}
