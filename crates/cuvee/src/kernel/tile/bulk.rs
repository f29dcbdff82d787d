//! Loads of a tile by TMA.
//!
//! TMA can fill in the lines beyond a matrix by itself, but on an H100 each takes several times as long
//! as a line that exists once many blocks ask for them. So those lines are copied from a table of zeros.

use cuvee_ir::Type;
use cuvee_ir::build::{self, Value};

use super::shared::{Format, PANEL_BYTES};
use super::word;

/// TMA fills in fewer lines than this sooner than the producer starts another copy.
const FEW_LINES: u32 = 24;

/// Starts to load the tile `at` these coordinates, to an address in shared memory. The barrier `full`
/// counts its bytes. If it `is_multicast`, each block of a pair loads half the lines for both.
pub(super) fn start_load(
    format: Format,
    [whole_map, rest_map]: [Value; 2],
    is_multicast: bool,
    at: &[Value],
    [to, full]: [Value; 2],
) {
    let lines = format.lines >> u32::from(is_multicast);
    let skipped = if is_multicast { (build::block_index() & 1) * lines } else { word(0) };
    let existing = (at[4] - skipped.min(at[4])).min(lines);
    let copy = |kind: &str, source: &str, to: Value, operands: &[Value]| {
        let (multicast, mask) =
            if is_multicast { (".multicast::cluster", ", {2}") } else { ("", "") };
        let statement = format!(
            "cp.async.bulk{kind}.shared::cluster.global.mbarrier::complete_tx::bytes{multicast} \
             [{{0}}], {source}, [{{1}}]{mask};"
        );
        // The mask is 16 bits, and only floats have registers of that size.
        let both_blocks = build::from_bits(Type::F16, 0b11);
        build::ptx(&statement, &[], &[&[to, full, both_blocks], operands].concat());
    };
    let panels = || {
        (0..format.panels()).map(|it| (it, to + skipped * PANEL_BYTES + it * format.panel_bytes()))
    };
    let load = |map: Value| {
        for (panel, to) in panels() {
            let corner = [at[0] + panel * format.panel_width(), at[1] + skipped, at[2], at[3]];
            copy(
                ".tensor.4d",
                "[{3}, {{{4}, {5}, {6}, {7}}}]",
                to,
                &[&[map], &corner[..]].concat(),
            );
        }
    };
    let load_the_end = || {
        build::if_then(existing.ne(0), || load(rest_map));
        let zeros = build::constant_table(&vec![0; (lines * PANEL_BYTES / 8) as usize]).value();
        let bytes = (word(lines) - existing) * PANEL_BYTES;
        panels().for_each(|(_, to)| {
            copy("", "[{3}], {4}", to + existing * PANEL_BYTES, &[zeros, bytes])
        });
    };
    if lines < FEW_LINES {
        return load(whole_map);
    }
    build::if_else((existing + FEW_LINES).gt(lines), || load(whole_map), load_the_end);
}
