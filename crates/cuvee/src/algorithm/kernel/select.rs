//! Packs the items that are present together, in order and in one pass.

use cuvee_ptx::{Address, Shuffle, Type, Value, WARP_SIZE, WarpReduction};

use super::bytes::{VECTOR_BYTES, store_bytes};
use super::frame::Buffer;
use super::lookback::{THREADS, dismiss_idle_blocks};
use super::operation::Operation;
use super::store::{LARGEST_STAGED_ITEM, copy_out, split_among, staging_area};
use super::{Budget, Frame, Geometry, Item, Tile};

const RESIDENT_BLOCKS: u32 = 4;
const BUDGET: Budget = Budget { items: 32, bytes: 128, holds_items: true };

/// Writes the items that are present to the outputs, and publishes their number.
pub(crate) fn generate_select(frame: &Frame<'_>) -> Geometry {
    generate(frame, false)
}

/// Writes the items whose last value is true to the first output and the others to the second,
/// and publishes both numbers.
pub(crate) fn generate_partition(frame: &Frame<'_>) -> Geometry {
    generate(frame, true)
}

/// The items of a warp that go to the same outputs.
struct Class<'k> {
    outputs: Vec<Buffer<'k>>,
    /// The width of one row's count. The counts of several rows share a word, so that one scan of
    /// the warp serves them all.
    bits: u32,
    /// Each word of this lane's counts, with its rows.
    words: Vec<(Value<'k>, Vec<Row<'k>>)>,
    count: Value<'k>,
}

struct Row<'k> {
    /// Where the row's count lies in its word.
    shift: u32,
    /// How many of the warp's items belong in the rows before it.
    before: Value<'k>,
    belongs: Vec<Value<'k>>,
}

fn generate<'k>(frame: &Frame<'k>, partitions: bool) -> Geometry {
    let kernel = frame.kernel;
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = Tile::fit(frame, BUDGET);
    dismiss_idle_blocks(frame, tile);
    let window = tile.of_warp(frame, THREADS);
    let items = window.items_after(frame, || window.prefetch_ahead(frame));

    let outputs = frame.outputs();
    let present = |item: &Item<'k>| item.present.expect("a window that may be partial says so");
    let class = |outputs: &[Buffer<'k>], belongs: &dyn Fn(&Item<'k>) -> Value<'k>| {
        Class::new(frame, tile, outputs.to_vec(), items.iter().map(belongs).collect())
    };
    let classes = if partitions {
        let verdict = |item: &Item<'k>| item.values[item.values.len() - 1];
        vec![
            class(&outputs[..1], &|item| present(item) & verdict(item)),
            class(&outputs[1..], &|item| present(item) & !verdict(item)),
        ]
    } else {
        vec![class(&outputs, &present)]
    };

    // Every class has the same layout, so they share the staging areas, one after the other.
    let sizes: Vec<_> = classes[0].outputs.iter().map(|output| output.shape.bytes).collect();
    let is_staged = sizes.iter().sum::<u32>() <= LARGEST_STAGED_ITEM;
    let mut staged: Vec<Vec<Address<'k>>> = Vec::new();
    if is_staged {
        let area = |&bytes: &u32| staging_area(frame, THREADS, tile.items() * bytes);
        staged.push(sizes.iter().map(area).collect());
        if partitions {
            staged.push(vec![staged[0][0].index(classes[0].count, sizes[0])]);
        }
    }
    let addition = Operation::addition(frame, vec![Type::U64; classes.len()]);
    let counts: Vec<_> = classes.iter().map(|class| class.count.cast(Type::U64)).collect();
    let stage = || {
        for (class, areas) in classes.iter().zip(&staged) {
            class.write(frame, &items, |number, _| (areas[number], VECTOR_BYTES));
        }
    };
    let starts = addition.look_back(&counts, stage).0.values;

    let ends_grid = (window.start + tile.items()).ge(frame.len);
    let is_last_thread = ends_grid & kernel.thread_index().eq(THREADS - 1);
    frame.publish(is_last_thread, &(addition.apply)(&starts, &counts));
    for (number, (class, &start)) in classes.iter().zip(&starts).enumerate() {
        match staged.get(number) {
            Some(areas) => (class.outputs.iter().zip(areas))
                .for_each(|(&output, &area)| copy_out(frame, area, output, start, class.count)),
            None => {
                class.write(frame, &items, |_, output| (output.element(start), output.shape.align))
            }
        }
    }
    addition.lookback_geometry(tile)
}

impl<'k> Class<'k> {
    fn new(
        frame: &Frame<'k>,
        tile: Tile,
        outputs: Vec<Buffer<'k>>,
        belongs: Vec<Value<'k>>,
    ) -> Self {
        let zero = frame.kernel.constant(Type::U32, 0);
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
    fn ranks(&self, frame: &Frame<'k>) -> Vec<(Value<'k>, Value<'k>)> {
        let mut ranks = Vec::new();
        for &(own, ref rows) in &self.words {
            let up_to_lane = (0..WARP_SIZE.ilog2()).fold(own, |sum, step| {
                frame.lane.ge(1 << step).select(sum + sum.shuffle(Shuffle::Up, 1 << step), sum)
            });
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
    fn write(
        &self,
        frame: &Frame<'k>,
        items: &[Item<'k>],
        start: impl Fn(usize, Buffer<'k>) -> (Address<'k>, u32),
    ) {
        let ranks = self.ranks(frame);
        for (number, (output, fields)) in split_among(&self.outputs).into_iter().enumerate() {
            let (start, align) = start(number, output);
            for (item, &(belongs, rank)) in items.iter().zip(&ranks) {
                let at = start.index(rank, output.shape.bytes).when(belongs);
                store_bytes(at, &item.values[fields.clone()], align);
            }
        }
    }
}
