//! Matrices that a kernel writes tile by tile.
//!
//! They need no proof that blocks stay apart. The parameter's type fixes how it is cut, a tile's
//! number fixes its block, and the layout of a register tile fixes the warp of each row.

use std::marker::PhantomData;

use cuvee_ir::build::{self, Address, Value};
use cuvee_ir::{Axis, Special, Type, WARP_SIZE};

use super::global::GlobalView;
use super::plan::TensorMapShape;
use super::product::vector;
use super::recording::{self, Step, step};
use super::registers::{RegisterLayout, first_place, lane};
use super::shared::{Format, PANEL_BYTES, Staged, fixed};
use super::{RegisterTile, SLAB_ROWS, word};
use crate::kernel::{Block, Loops, Number, Scalar, Sequence, Steps, Val, at_caller};

/// Tiles are handed out down bands of about so many rows, so that the blocks which run at one time
/// cover a square of the output, and share their inputs in the cache.
const BAND_ROWS: u32 = 2048;

/// A matrix, or a batch of them, that a kernel writes in tiles of `H` by `W`.
///
/// The host gives a mutable [`Strided`](crate::kernel::Strided), as for a [`Tiled`](super::Tiled).
#[derive(Clone, Copy, Debug)]
pub struct TiledMut<T, const H: usize, const W: usize> {
    view: GlobalView,
    ty: PhantomData<T>,
}

impl<T: Number, const H: usize, const W: usize> TiledMut<T, H, W> {
    pub(in crate::kernel) fn new(view: GlobalView) -> Self {
        Self { view, ty: PhantomData }
    }

    /// The number of rows.
    #[track_caller]
    pub fn rows(self) -> Val<usize> {
        self.view.len(2)
    }

    /// The number of columns.
    #[track_caller]
    pub fn columns(self) -> Val<usize> {
        self.view.len(3)
    }

    /// The lengths of the two axes of batches. One that the host's view lacks has length one.
    #[track_caller]
    pub fn batches(self) -> [Val<usize>; 2] {
        [self.view.len(0), self.view.len(1)]
    }

    /// Hands each tile to one block: batch by batch, and in each from the last rows to the first.
    ///
    /// In clusters of two, a pair of blocks gets tiles that are one above the other, and in clusters
    /// of four, two such pairs get tiles side by side. If the rows or columns of tiles are odd in number,
    /// some blocks then get a tile that is wholly beyond the matrix.
    pub fn tiles(self, block: Block) -> impl Sequence<Item = OutputTile<T, H, W>> {
        let _ = block;
        Tiles(self)
    }
}

struct Tiles<T, const H: usize, const W: usize>(TiledMut<T, H, W>);

impl<T: Number, const H: usize, const W: usize> Sequence for Tiles<T, H, W> {
    type Item = OutputTile<T, H, W>;

    fn begin(self, loops: &mut Loops) -> Self::Item {
        at_caller(|| {
            let (view, layout) = (self.0.view, RegisterTile::<T, H, W>::layout());
            let place = hand_out(&view, [H as u32, W as u32], loops);
            OutputTile { target: Target { view, place, height: H as u32, layout }, ty: PhantomData }
        })
    }
}

/// Opens the loop over a block's tiles, and gives the batch, row and column of one.
fn hand_out(view: &GlobalView, [height, width]: [u32; 2], loops: &mut Loops) -> [Value; 4] {
    let pairing = recording::with(|recording| recording.pairings);
    let [row_bit, column_bit] = [pairing.min(1), pairing / 2];
    let (height, width) = (height << row_bit, width << column_bit);
    let (rows, columns) =
        ((view.shape[2] + (height - 1)) / height, (view.shape[3] + (width - 1)) / width);
    // The launch has refused more tiles than a `U32` counts.
    let count = (view.shape[0] * view.shape[1] * rows * columns).cast(Type::U64);
    let one = build::constant(Type::U64, 1);
    for (axis, blocks) in Axis::ALL.into_iter().zip([count << pairing, one, one]) {
        build::request_blocks(axis, blocks);
    }

    let [x, y, z] = Axis::ALL.map(|axis| build::special(Special::BlockIndex(axis)));
    let [across, down, deep] = Axis::ALL.map(|axis| build::special(Special::GridSize(axis)));
    let wide = |value: Value| value.cast(Type::U64);
    let own = (wide(z) * wide(down) + wide(y)) * wide(across >> pairing) + wide(x >> pairing);
    let all = wide(deep) * wide(down) * wide(across >> pairing);
    let [own, count, all] = [own, count, all].map(Val::<usize>::from_value);
    // Each round goes through the blocks the other way, which evens out work that grows with the row.
    let (round, first) = Steps::strided(Val::constant(0), count, all).enumerate().begin(loops);
    let number = first + (round & 1).eq(0).select(own, all - 1 - own);
    loops.only_if(number.lt(count));
    let number = number.value().cast(Type::U32);

    let divide = |number: Value, by: Value| {
        let quotient = number / by;
        (quotient, number - quotient * by)
    };
    let (batch, number) = divide(number, rows * columns);
    let (outer, inner) = divide(batch, view.shape[1]);
    let band_height = rows.min((BAND_ROWS / height).max(1));
    let (band, number) = divide(number, band_height * columns);
    let (column, row) = divide(number, band_height.min(rows - band * band_height));
    let row = rows - 1 - (band * band_height + row);
    let (row, column) =
        ((row << row_bit) + (x & row_bit), (column << column_bit) + (x >> 1 & column_bit));
    [outer, inner, row, column].map(|it| step(Step::Opaque, &[it]))
}

/// A tile of a [`TiledMut`], which belongs to this block. Its part beyond the matrix is masked.
#[derive(Clone, Copy, Debug)]
pub struct OutputTile<T, const H: usize, const W: usize> {
    target: Target,
    ty: PhantomData<T>,
}

impl<T: Number, const H: usize, const W: usize> OutputTile<T, H, W> {
    #[track_caller]
    fn place(self, axis: usize) -> Val<usize> {
        Val::from_value(self.target.place[axis].cast(Type::U64))
    }

    /// Its matrix's places along the two axes of batches.
    #[track_caller]
    pub fn batch(self) -> [Val<usize>; 2] {
        [self.place(0), self.place(1)]
    }

    /// How many tiles are above it.
    #[track_caller]
    pub fn row(self) -> Val<usize> {
        self.place(2)
    }

    /// How many tiles are to its left.
    #[track_caller]
    pub fn column(self) -> Val<usize> {
        self.place(3)
    }

    /// Reads it.
    #[track_caller]
    pub fn load(self) -> RegisterTile<T, H, W> {
        at_caller(|| RegisterTile::new(self.target.load()))
    }

    /// Writes it.
    #[track_caller]
    pub fn store(self, tile: &RegisterTile<T, H, W>) {
        at_caller(|| self.target.store(&tile.values, &tile.pairs));
    }

    /// Writes what `function` makes of each element of `tile`, of the element that it replaces, and of its
    /// row and column in the whole matrix. Those are always in range, so they can index another view of
    /// the same shape. Beyond the matrix they repeat, and the result is thrown away.
    #[track_caller]
    pub fn store_with<S: Scalar>(
        self,
        tile: &RegisterTile<S, H, W>,
        function: impl Fn(Val<S>, Val<T>, Val<usize>, Val<usize>) -> Val<T>,
    ) {
        let places = at_caller(|| self.target.places_in_range());
        let old = self.load();
        let elements = tile.elements().zip(old.elements()).zip(places);
        self.store(&RegisterTile::new(elements.map(|((own, old), [row, column])| {
            function(own, old, Val::from_value(row), Val::from_value(column)).value()
        })));
    }
}

/// An [`OutputTile`] without its type.
#[derive(Clone, Copy, Debug)]
struct Target {
    view: GlobalView,
    /// Its batch, and its row and column among the tiles, as `U32`s.
    place: [Value; 4],
    height: u32,
    layout: RegisterLayout,
}

impl Target {
    /// Whether it leaves through shared memory, which holds whole panels.
    fn is_staged(&self) -> bool {
        let is_in_panels = (self.layout.width * self.view.ty.bytes()).is_multiple_of(PANEL_BYTES);
        recording::is_hopper() && !self.view.order.is_column_major && is_in_panels
    }

    /// Whether TMA stores those panels.
    fn is_stored_in_bulk(&self) -> bool {
        self.is_staged() && self.view.order.is_aligned
    }

    /// The indices of the element that is so far from the tile's first.
    fn indices(&self, [down, on]: [Value; 2]) -> [Value; 4] {
        let [outer, inner, row, column] = self.place;
        [outer, inner, row * self.height + down, column * self.layout.width + on]
    }

    /// The row and the column of each of the thread's elements, as `U64`s that are cut to the matrix.
    fn places_in_range(&self) -> Vec<[Value; 2]> {
        let [.., top, left] = self.indices(first_place());
        let [.., rows, columns] = self.view.shape;
        // Neighbours that stay neighbours can share their loads.
        let run = self.neighbours() as u32;
        let places = |[down, on]: [u32; 2]| {
            let row = (top + down).min(rows - 1).cast(Type::U64);
            let first = ((left + on) / run).min(columns / run - 1).cast(Type::U64) * run;
            (0..run).map(move |further| [row, first + further])
        };
        self.layout.offsets().step_by(run as usize).flat_map(places).collect()
    }

    /// The address of each of the thread's elements, masked at the matrix's edges.
    fn addresses(&self) -> Vec<Address> {
        let (view, first) = (&self.view, self.indices(first_place()));
        let (start, [.., rows, columns]) = (view.element(first), view.remaining(first));
        let moved = |address: Address, axis: usize, by: u32| match view.strides[axis].known_bits() {
            Some(stride) => address.offset((stride * u64::from(by * view.ty.bytes())) as i64),
            None => address.index(view.strides[axis] * by, view.ty.bytes()),
        };
        // Each address follows from the last in its row, or the assembler would hold them all at once.
        let row = |number| (moved(start, 2, self.layout.row_offset(number)), 0);
        let mut latest: Vec<_> = (0..2 * self.layout.slabs).map(row).collect();
        let address = |(element, [down, on]): (usize, [u32; 2])| {
            let (address, column) = &mut latest[self.layout.row_number(element)];
            (*address, *column) = (moved(*address, 3, on - *column), on);
            address.when(rows.gt(down) & columns.gt(on))
        };
        self.layout.offsets().enumerate().map(address).collect()
    }

    /// Demands the whole block, and lets each warp's earlier accesses to its rows finish.
    fn settle(&self) {
        step(Step::Converge, &[]);
        if self.is_stored_in_bulk() {
            // SAFETY: it only waits.
            unsafe { build::trusted(|| await_stores("", 0)) };
        }
    }

    /// How many neighbours a thread moves in one access.
    fn neighbours(&self) -> usize {
        if self.view.order.is_aligned { 2 } else { 1 }
    }

    fn load(&self) -> Vec<Value> {
        self.settle();
        let (addresses, count) = (self.addresses(), self.neighbours());
        let load = |address: &Address| address.load_vector(self.view.ty, count as u32);
        // SAFETY: the masks keep to the matrix, and only this warp reaches these rows of the tile.
        unsafe { build::trusted(|| addresses.iter().step_by(count).flat_map(load).collect()) }
    }

    fn store(&self, values: &[Value], pairs: &[Value]) {
        self.settle();
        let record = || {
            if self.is_staged() {
                return self.store_panels(if pairs.is_empty() { values } else { pairs });
            }
            let (addresses, count) = (self.addresses(), self.neighbours());
            let is_packed = count == 2 && !pairs.is_empty();
            let pieces = if is_packed { pairs.chunks(1) } else { values.chunks(count) };
            addresses.iter().step_by(count).zip(pieces).for_each(|(to, it)| to.store_vector(it));
        };
        // SAFETY: as for a load. TMA clips at the matrix's edges, and each warp has its own staging.
        unsafe { build::trusted(record) }
    }

    /// Each warp passes its slabs panel by panel through shared memory, and does not wait for TMA
    /// to take the last of them. 16-bit floats come in pairs.
    fn store_panels(&self, values: &[Value]) {
        let Self { view, layout, .. } = *self;
        let format = Format::new(view.ty, [SLAB_ROWS, PANEL_BYTES / view.ty.bytes()], false);
        let (across, warps) = (layout.width / format.length, layout.slab_step / SLAB_ROWS);
        let (buffers, offset, map) = recording::with(|recording| {
            let wanted = if view.order.is_aligned { across * layout.slabs } else { 1 };
            let buffers = wanted.min(recording.allowance.staging_panels);
            recording.used.staging_panels = recording.used.staging_panels.max(buffers);
            let shape =
                TensorMapShape { parameter: view.number, lines: SLAB_ROWS, is_for_rest: false };
            let map = view.order.is_aligned.then(|| recording.map(shape));
            (buffers, recording.reserve(warps * buffers * format.bytes()), map)
        });
        let (warp, map) = (step(Step::Warp, &[]), map.map(|map| step(Step::TensorMap(map), &[])));
        let staging = step(Step::SharedMemory, &[]) + offset + warp * (buffers * format.bytes());
        for (number, values) in
            (0..).zip(values.chunks(values.len() / (across * layout.slabs) as usize))
        {
            let panel = Staged { start: staging + number % buffers * format.bytes(), format };
            let down = warp * SLAB_ROWS + number / across * layout.slab_step;
            let first = self.indices([down, word(number % across * format.length)]);
            let Some(map) = map else {
                stage(panel, values);
                self.store_by_rows(panel, first);
                continue;
            };
            if number >= buffers {
                await_stores(".read", buffers - 1);
            }
            stage(panel, values);
            build::ptx("fence.proxy.async.shared::cta;", &[], &[]);
            build::sync_warp();
            let [outer, inner, row, column] = first;
            build::if_then(lane().eq(0), || {
                let store = "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group \
                             [{0}, {{{1}, {2}, {3}, {4}}}], [{5}]; cp.async.bulk.commit_group;";
                build::ptx(store, &[], &[map, column, row, inner, outer, panel.start]);
            });
        }
    }

    /// Writes a warp's panel from the element with these indices on, with its lanes side by side in a
    /// row. From registers, each store would write parts of eight rows' sectors.
    fn store_by_rows(&self, panel: Staged, first: [Value; 4]) {
        let (view, bytes, length) = (&self.view, self.view.ty.bytes(), panel.format.length);
        let [.., rows, columns] = view.remaining(first);
        let (columns, mut row) = (columns.min(length), view.element(first));
        row = row.index(lane().cast(Type::U64) * view.strides[3], bytes);
        build::sync_warp();
        for down in 0..SLAB_ROWS {
            for on in (0..length).step_by(WARP_SIZE as usize) {
                let exists = rows.gt(down) & (lane() + on).lt(columns);
                let value = panel.at(fixed(down), (lane() % length, on)).load(view.ty);
                row.index(view.strides[3] * on, bytes).when(exists).store(value);
            }
            row = row.index(view.strides[2], bytes);
        }
        build::sync_warp();
    }
}

/// Waits until all but the latest of the warp's bulk stores are done, or have `".read"` their source.
pub(super) fn await_stores(what: &str, unfinished: u32) {
    build::ptx(&format!("cp.async.bulk.wait_group{what} {unfinished};"), &[], &[]);
    build::sync_warp();
}

/// Writes a warp's elements of one slab and one panel to shared memory.
fn stage(panel: Staged, values: &[Value]) {
    if !panel.format.ty.is_half() {
        let offsets =
            RegisterLayout { slabs: 1, width: panel.format.length, slab_step: SLAB_ROWS }.offsets();
        for ([down, on], pair) in offsets.step_by(2).zip(values.chunks(2)) {
            panel.at((lane() >> 2, down), ((lane() & 3) * 2, on)).store_vector(pair);
        }
        return;
    }
    let store = format!("stmatrix.sync.aligned.m8n8.x4.shared.b16 [{{0}}], {};", vector(1..5));
    for (column, square) in (0..).step_by(16).zip(values.chunks(4)) {
        let mut operands = vec![panel.at((lane() & 15, 0), ((lane() & 16) >> 1, column)).value()];
        operands.extend(square);
        build::ptx(&store, &[], &operands);
    }
}
