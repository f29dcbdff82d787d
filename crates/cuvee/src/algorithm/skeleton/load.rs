//! Loads the columns of a tile and evaluates the chain on them.

use super::frame::Binding;
use super::{Frame, Item, Window};
use crate::algorithm::parts::{Unaligned, access_width, both, branch, load_bytes, pieces, recut};
use crate::algorithm::trace::BufferUse;
use crate::kernel::raw::{Address, Type, Value};

/// One column, as one lane of a window sees it.
struct Reader {
    column: Binding,
    window: Window,
    /// The lowest address of the lane's run in the first row.
    first_run: Address,
    run_bytes: u32,
    is_reversed: bool,
    /// Whether a run is read as the aligned words around it, because its elements are narrower.
    overreads: bool,
    /// The types in which a run waits in registers.
    pieces: Vec<Type>,
}

impl Reader {
    fn new(frame: &Frame, window: Window, column: Binding) -> Self {
        let (layout, run) = (column.layout, window.tile.run);
        let is_reversed = layout.usage == BufferUse::ReversedColumn;
        let first =
            if is_reversed { frame.len - window.lane_start - run } else { window.lane_start };
        let run_bytes = run * layout.bytes;
        let fills_words = run_bytes > 0 && run_bytes.is_multiple_of(4);
        let overreads = layout.align < 4 && fills_words && !layout.is_output();
        let pieces =
            pieces(run_bytes, if overreads { 4 } else { access_width(run_bytes, layout.align) });
        let first_run = column.element(first);
        Self { column, window, first_run, run_bytes, is_reversed, overreads, pieces }
    }

    fn row_offset(&self, row: u32) -> i64 {
        let bytes = i64::from(row * self.window.tile.row_items() * self.column.layout.bytes);
        if self.is_reversed { -bytes } else { bytes }
    }

    /// Where in its run the lane's item `column` lies.
    fn slot(&self, column: u32) -> u32 {
        if self.is_reversed { self.window.tile.run - 1 - column } else { column }
    }

    /// The pieces of every row, in wide accesses.
    fn load_whole(&self) -> Vec<Value> {
        let offsets = (0..self.window.tile.rows).map(|row| self.row_offset(row));
        if self.overreads {
            let words = Unaligned::new(self.first_run);
            return offsets
                .flat_map(|at| words.load(words.aligned.offset(at), self.run_bytes / 4))
                .collect();
        }
        let align = self.column.layout.align;
        offsets.flat_map(|at| load_bytes(self.first_run.offset(at), &self.pieces, align)).collect()
    }

    /// The same pieces, an element at a time, with zeros for what is out of range.
    fn load_each(&self) -> Vec<Value> {
        let (layout, tile) = (self.column.layout, self.window.tile);
        let element = pieces(layout.bytes, access_width(layout.bytes, layout.align));
        let load = |row, slot| {
            let at = self.first_run.offset(self.row_offset(row)).offset(slot * layout.bytes);
            let live = self.window.place(row, self.slot(slot)).live;
            load_bytes(live.map_or(at, |live| at.when(live)), &element, layout.align)
        };
        let run = |row| (0..tile.run).flat_map(|slot| load(row, slot)).collect::<Vec<_>>();
        (0..tile.rows).flat_map(|row| recut(&run(row), &self.pieces)).collect()
    }

    /// The fields of each item of the lane's run in `row`.
    fn fields(&self, loaded: &[Value], row: u32) -> Vec<Vec<Value>> {
        let (types, run) = ((self.column.layout.fields)(), self.window.tile.run);
        let pieces = &loaded[row as usize * self.pieces.len()..][..self.pieces.len()];
        let all = recut(pieces, &types.repeat(run as usize));
        let item = |column| all[self.slot(column) as usize * types.len()..][..types.len()].to_vec();
        (0..run).map(item).collect()
    }
}

impl Window {
    /// This lane's items, row by row.
    pub fn items(self, frame: &Frame) -> Vec<Item> {
        self.items_after(frame, || {})
    }

    /// Like [`items`](Self::items). `while_loading` runs once the loads are on their way.
    pub fn items_after(self, frame: &Frame, while_loading: impl FnOnce()) -> Vec<Item> {
        let readers: Vec<_> =
            frame.columns().into_iter().map(|column| Reader::new(frame, self, column)).collect();
        let loaded = self.load(frame, &readers);
        while_loading();
        let mut placed = Vec::new();
        for row in 0..self.tile.rows {
            let mut fields = vec![frame.recorded.clone(); self.tile.run as usize];
            for (reader, loaded) in readers.iter().zip(&loaded) {
                for (item, values) in fields.iter_mut().zip(reader.fields(loaded, row)) {
                    item[reader.column.number] = values;
                }
            }
            placed.extend(
                (0..).zip(fields).map(|(column, fields)| (fields, self.place(row, column))),
            );
        }
        frame.chain(placed, self.tile.run as usize)
    }

    /// Only the loads differ at the ends of the sequence, so the chain is written once, and the
    /// order of a float sum does not depend on alignment.
    fn load(self, frame: &Frame, readers: &[Reader]) -> Vec<Vec<Value>> {
        let has_margins =
            || self.start.ge(4) & (self.start + (self.tile.items() + 4)).le(frame.len);
        let overreads = readers.iter().any(|reader| reader.overreads);
        let Some(is_interior) = both(self.is_whole(), overreads.then(has_margins)) else {
            return readers.iter().map(Reader::load_whole).collect();
        };
        let types = |reader: &Reader| reader.pieces.repeat(self.tile.rows as usize);
        let mut loaded = branch(
            is_interior,
            &readers.iter().flat_map(types).collect::<Vec<_>>(),
            || readers.iter().flat_map(Reader::load_whole).collect(),
            || readers.iter().flat_map(Reader::load_each).collect(),
        )
        .into_iter();
        readers.iter().map(|reader| loaded.by_ref().take(types(reader).len()).collect()).collect()
    }
}
