//! Packs the items that are present together, in order and in one pass.

use super::frame::Binding;
use super::lookback::{THREADS, dismiss_idle_blocks, lookback_geometry};
use super::store::{LARGEST_STAGED_ITEM, copy_out, split_among, staging_area};
use super::{Budget, Frame, Geometry, Item};
use crate::algorithm::parts::{Operation, Tile, VECTOR_BYTES, running_sum, store_bytes, word};
use crate::kernel::raw::build::thread_index;
use crate::kernel::raw::{Address, Type, Value, WarpReduction};

const RESIDENT_BLOCKS: u32 = 4;
const BUDGET: Budget = Budget { items: 32, bytes: 128, holds_items: true };

/// The items of a warp that go to the same outputs.
struct Class {
    outputs: Vec<Binding>,
    /// The width of one row's count. The counts of several rows share a word, so that one scan of
    /// the warp serves them all.
    bits: u32,
    /// Each word of this lane's counts, with its rows.
    words: Vec<(Value, Vec<Row>)>,
    count: Value,
}

struct Row {
    /// Where the row's count lies in its word.
    shift: u32,
    /// How many of the warp's items belong in the rows before it.
    before: Value,
    belongs: Vec<Value>,
}

/// Writes the items that are present to the outputs, and publishes their number. If it `partitions`,
/// those whose last value is true go to the first output and the others to the second, and it
/// publishes both numbers.
pub(super) fn generate(frame: &Frame, partitions: bool) -> Geometry {
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = frame.fit_tile(BUDGET);
    dismiss_idle_blocks(frame, tile);
    let window = frame.window_of_warp(tile, THREADS);
    let items = window.items_after(frame, || window.prefetch_ahead(frame));

    let outputs = frame.outputs();
    let present = |item: &Item| item.present.expect("a window that may be partial says so");
    let class = |outputs: &[Binding], belongs: &dyn Fn(&Item) -> Value| {
        Class::new(tile, outputs.to_vec(), items.iter().map(belongs).collect())
    };
    let classes = if partitions {
        let verdict = |item: &Item| item.values[item.values.len() - 1];
        vec![
            class(&outputs[..1], &|item| present(item) & verdict(item)),
            class(&outputs[1..], &|item| present(item) & !verdict(item)),
        ]
    } else {
        vec![class(&outputs, &present)]
    };

    // Every class has the same layout, so they share the staging areas, one after the other.
    let sizes: Vec<_> = classes[0].outputs.iter().map(|output| output.layout.bytes).collect();
    let is_staged = sizes.iter().sum::<u32>() <= LARGEST_STAGED_ITEM;
    let mut staged: Vec<Vec<Address>> = Vec::new();
    if is_staged {
        let area = |&bytes: &u32| staging_area(THREADS, tile.items() * bytes);
        staged.push(sizes.iter().map(area).collect());
        if partitions {
            staged.push(vec![staged[0][0].index(classes[0].count, sizes[0])]);
        }
    }
    let addition = Operation::addition(vec![Type::U64; classes.len()]);
    let counts = addition.widen(&classes.iter().map(|class| class.count).collect::<Vec<_>>());
    let stage = || {
        for (class, areas) in classes.iter().zip(&staged) {
            class.write(&items, |number, _| (areas[number], VECTOR_BYTES));
        }
    };
    let starts = frame.look_back(&addition, &counts, stage).0;

    let ends_grid = (window.start + tile.items()).ge(frame.len);
    let is_last_thread = ends_grid & thread_index().eq(THREADS - 1);
    frame.publish(is_last_thread, &addition.combine(&starts, &counts).values);
    for (number, (class, &start)) in classes.iter().zip(&starts.values).enumerate() {
        match staged.get(number) {
            Some(areas) => (class.outputs.iter().zip(areas))
                .for_each(|(&output, &area)| copy_out(area, output, start, class.count)),
            None => class.write(&items, |_, output| (output.element(start), output.layout.align)),
        }
    }
    lookback_geometry(&addition, tile)
}

impl Class {
    fn new(tile: Tile, outputs: Vec<Binding>, belongs: Vec<Value>) -> Self {
        let zero = word(0);
        let bits = tile.row_items().ilog2() + 1;
        let (mut words, mut count) = (Vec::new(), zero);
        for rows in belongs.chunks((u32::BITS / bits * tile.run) as usize) {
            let runs = || (0..).step_by(bits as usize).zip(rows.chunks(tile.run as usize));
            let own = runs().fold(zero, |packed, (shift, run): (u32, _)| {
                run.iter()
                    .fold(packed, |packed, flag| flag.select(packed + (1u32 << shift), packed))
            });
            let of_warp = own.reduce_warp(WarpReduction::Add);
            let mut packed_rows = Vec::new();
            for (shift, run) in runs() {
                packed_rows.push(Row { shift, before: count, belongs: run.to_vec() });
                count = count + of_warp.bit_field(shift, bits);
            }
            words.push((own, packed_rows));
        }
        Self { outputs, bits, words, count }
    }

    /// For each of the lane's items: whether it belongs, and how many of the warp's do before it.
    fn ranks(&self) -> Vec<(Value, Value)> {
        let mut ranks = Vec::new();
        for &(own, ref rows) in &self.words {
            let up_to_lane = running_sum(own);
            for row in rows {
                let mut rank = row.before + (up_to_lane - own).bit_field(row.shift, self.bits);
                for &flag in &row.belongs {
                    ranks.push((flag, rank));
                    rank = flag.select(rank + 1, rank);
                }
            }
        }
        ranks
    }

    /// Writes the members in order from the address, of the alignment, that each output is given.
    fn write(&self, items: &[Item], start: impl Fn(usize, Binding) -> (Address, u32)) {
        let ranks = self.ranks();
        for (number, (output, fields)) in split_among(&self.outputs).into_iter().enumerate() {
            let (start, align) = start(number, output);
            for (item, &(belongs, rank)) in items.iter().zip(&ranks) {
                let at = start.index(rank, output.layout.bytes).when(belongs);
                store_bytes(at, &item.values[fields.clone()], align);
            }
        }
    }
}
