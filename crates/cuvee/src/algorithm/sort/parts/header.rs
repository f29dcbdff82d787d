//! What the kernels of one sort tell each other. It starts as zeros.

use crate::algorithm::sort::key::RADIX;
use crate::kernel::raw::{Address, Value};

const FLAG_BYTES: u32 = 16;
const ROUND_BYTES: u32 = 24;
const TOTALS_OFFSET: u32 = 128;

/// Every field but `totals` is a `U32`.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    /// How many blocks have added their counts to the totals.
    pub arrivals: Address,
    /// Not zero once the finish has met a segment that it cannot sort.
    pub failed: Address,
    /// How many low bits the first round leaves to the finish.
    pub unsorted_bits: Address,
    /// For each place and digit, a `U64`: first how many keys have it, then where they go.
    pub totals: Address,
    rounds: Address,
}

/// The orders and the progress of one launch of the sweep.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    /// How many tiles have been handed out, over all passes.
    pub tickets: Address,
    /// How many of them have been written.
    pub written: Address,
    pub passes: Address,
    /// The place that each pass sorts by, four bits each from the lowest.
    pub places: Address,
    /// How many passes came before this round. Each moves the items to the other side.
    pub earlier_passes: Address,
    /// Not zero if the items must be copied back from the spare side at the end.
    pub copies_back: Address,
}

impl Header {
    /// Enough for the widest key.
    pub const BYTES: u32 = TOTALS_OFFSET + 8 * RADIX * 8;

    pub fn new(start: Address) -> Self {
        Self {
            arrivals: start,
            failed: start.offset(4),
            unsorted_bits: start.offset(8),
            rounds: start.offset(FLAG_BYTES),
            totals: start.offset(TOTALS_OFFSET),
        }
    }

    /// Round zero comes before the finish, and round one after a finish that failed.
    pub fn round(self, number: Value) -> Round {
        let start = self.rounds.index(number, ROUND_BYTES);
        let [tickets, written, passes, places, earlier_passes, copies_back] =
            std::array::from_fn(|field| start.offset(4 * field as u32));
        Round { tickets, written, passes, places, earlier_passes, copies_back }
    }
}
