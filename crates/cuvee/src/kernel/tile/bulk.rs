//! Loads of a tile by TMA.
//!
//! TMA can fill in the lines beyond a matrix by itself, but on an H100 each takes several times as long
//! as a line that exists once many blocks ask for them. So those lines are copied from a table of zeros,
//! and are left alone if the stage still has them from its last load.

use cuvee_ir::Type;
use cuvee_ir::build::{self, Value, Variable};

use super::global::COORDINATES;
use super::shared::{Format, PANEL_BYTES};
use super::word;

/// TMA fills in fewer lines than this sooner than the producer starts another copy.
const FEW_LINES: u32 = 24;

/// One tile of a ring, as the producer loads it.
pub(super) struct BulkTile {
    pub format: Format,
    /// For a whole tile, and for one in which the matrix ends.
    maps: [Value; 2],
    /// As in its [`Transfer`](super::plan::Transfer). Partners agree on the rest of this.
    partner: Option<u32>,
    /// The block's place in its cluster.
    rank: Value,
    stages: u32,
    /// How many of its lines the matrix had in the last load.
    last_lines: Variable,
    /// How many stages lack the zeros that follow those.
    unpadded: Variable,
}

impl BulkTile {
    pub fn new(
        format: Format,
        maps: [Value; 2],
        (partner, rank): (Option<u32>, Value),
        stages: u32,
    ) -> Self {
        let [last_lines, unpadded] = [word(format.lines), word(0)].map(Variable::new);
        Self { format, maps, partner, rank, stages, last_lines, unpadded }
    }

    /// Starts to load the tile `at` these coordinates, to an address in the ring's next stage. It gives
    /// the bytes that the barrier `full` has to expect.
    pub fn start_load(&self, at: &[Value; COORDINATES], [to, full]: [Value; 2]) -> Value {
        let (
            &Self { format, maps: [whole_map, rest_map], .. },
            &[along, across, inner, outer, all],
        ) = (self, at);
        let lines = format.lines >> u32::from(self.partner.is_some());
        let skipped = self.partner.map_or(word(0), |bit| (self.rank & bit) * (lines / bit));
        let existing = (all - skipped.min(all)).min(lines);
        let places = || {
            (0..format.panels()).map(|it| to + skipped * PANEL_BYTES + it * format.panel_bytes())
        };

        let is_whole = Variable::new(existing.eq(lines));
        let bytes = Variable::new(all * (format.panels() * PANEL_BYTES));
        let anew = all.eq(format.lines).select(word(0), self.stages);
        let unpadded = self.last_lines.get().eq(all).select(self.unpadded.get(), anew);
        self.last_lines.set(all);
        self.unpadded.set(unpadded);
        build::if_then(unpadded.ne(0), || {
            let missing = word(lines) - existing;
            self.unpadded.set(unpadded - 1);
            bytes.set(word(format.bytes()));
            is_whole.set(missing.lt(FEW_LINES));
            build::if_then(missing.ge(FEW_LINES), || {
                let zeros = build::constant_table(&vec![0; (lines * PANEL_BYTES / 8) as usize]);
                let operands = [zeros.value(), missing * PANEL_BYTES];
                for to in places() {
                    self.copy("", "[{3}], {4}", [to + existing * PANEL_BYTES, full], &operands);
                }
            });
        });
        let map = is_whole.get().select(whole_map, rest_map);
        build::if_then(is_whole.get() | existing.ne(0), || {
            for (panel, to) in (0..).zip(places()) {
                let operands =
                    [map, along + panel * format.panel_width(), across + skipped, inner, outer];
                self.copy(".tensor.4d", "[{3}, {{{4}, {5}, {6}, {7}}}]", [to, full], &operands);
            }
        });
        let bytes = bytes.get();
        build::forget_variables_from(is_whole);
        bytes
    }

    fn copy(&self, kind: &str, source: &str, [to, full]: [Value; 2], operands: &[Value]) {
        let (multicast, mask) =
            if self.partner.is_some() { (".multicast::cluster", ", {2}") } else { ("", "") };
        let statement = format!(
            "cp.async.bulk{kind}.shared::cluster.global.mbarrier::complete_tx::bytes{multicast} \
             [{{0}}], {source}, [{{1}}]{mask};"
        );
        let bit = self.partner.unwrap_or(0);
        let both_blocks = word(1 | 1 << bit) << (self.rank & !bit);
        // The mask is 16 bits, and only floats have registers of that size.
        let both_blocks = both_blocks.cast(Type::U16).bitcast(Type::F16);
        build::ptx(&statement, &[], &[&[to, full, both_blocks], operands].concat());
    }
}
