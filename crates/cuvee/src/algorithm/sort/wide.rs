//! Values that are too large for a tile: their indices are sorted, and then they move once.

use bytemuck::Pod;

use super::sizes::ValueLayout;
use super::{Request, has_short_indices, room};
use crate::algorithm::call::Call;
use crate::algorithm::skeleton::Skeleton;
use crate::algorithm::submit::allocate;
use crate::algorithm::trace::close;
use crate::algorithm::{Collect, DeviceIterator, Integer, Number, Submit, Val, range};
use crate::{DeviceBuffer, DeviceSlice, Result};

pub(super) fn sort<S: Submit, T: Number, V: Pod>(
    stream: S,
    keys: &mut DeviceSlice<T>,
    values: &mut DeviceSlice<V>,
    request: Request<'_>,
) -> Result<()> {
    let bytes = size_of::<V>();
    match (ValueLayout::of(values).width >= 4, has_short_indices(keys.len())) {
        (true, true) => {
            sort_rows::<S, T, u32, u32>(stream, keys, values.cast_mut()?, bytes / 4, request)
        }
        (false, true) => {
            sort_rows::<S, T, u32, u8>(stream, keys, values.cast_mut()?, bytes, request)
        }
        (_, false) => {
            sort_rows::<S, T, usize, u8>(stream, keys, values.cast_mut()?, bytes, request)
        }
    }
}

/// Each value is a row of `width` words. They move some columns at a time, through a buffer that
/// leaves room in one copy of the data for the indices and their spare.
fn sort_rows<S: Submit, T: Number, I: Integer, W: Integer>(
    stream: S,
    keys: &mut DeviceSlice<T>,
    words: &mut DeviceSlice<W>,
    width: usize,
    request: Request<'_>,
) -> Result<()> {
    let rows = room::<S>(keys.len());
    let columns = width.div_ceil(2).min(width - 2 * size_of::<I>() / size_of::<W>());
    // What can fail comes before the sort, so that no failure parts the keys from their values.
    let moved = allocate::<S, W>(stream, rows * columns)?;
    // SAFETY: each round of `move_rows` reads only the words that it has written.
    let mut moved = unsafe { moved.assume_init() };
    let no_indices = DeviceBuffer::<I>::zeroed(stream.stream(), 0)?;
    move_rows(stream.stream().load_only(), &no_indices, words, &mut moved, [width, columns])?;
    let mut indices = DeviceBuffer::<I>::uninit(stream.stream(), rows)?;
    range(0..rows).map(|index| index.cast::<I>()).write_to(stream, &mut indices)?;
    // SAFETY: every index has been written.
    let mut indices = unsafe { indices.assume_init() };
    keys.sort_narrow(stream, Some(&mut indices), request)?;
    move_rows(stream, &indices, words, &mut moved, [width, columns])
}

/// Replaces each row by the one that its index names.
fn move_rows<S: Submit, I: Integer, W: Integer>(
    stream: S,
    indices: &DeviceSlice<I>,
    words: &mut DeviceSlice<W>,
    moved: &mut DeviceSlice<W>,
    [width, columns]: [usize; 2],
) -> Result<()> {
    let rows = indices.len();
    for first in (0..width).step_by(columns) {
        let columns = columns.min(width - first);
        let row_of = move |cell: Val<usize>| cell / Val::constant(columns);
        let word_of = move |cell: Val<usize>, row: Val<usize>| {
            row * width + cell % Val::constant(columns) + first
        };
        let gathered = range(0..rows * columns).map(|cell| {
            let row = indices.lookup().get_or(row_of(cell), I::zeroed());
            words.lookup().get_or(word_of(cell, row.cast()), W::zeroed())
        });
        gathered.write_to(stream, &mut moved[..rows * columns])?;

        let mut call = Call::new("sort_by_key");
        let (cell, word) = moved[..rows * columns].iter().enumerate().trace(&mut call);
        call.store(words, word_of(cell, row_of(cell)), word);
        close(());
        call.run(stream, Skeleton::Map)?;
    }
    Ok(())
}
