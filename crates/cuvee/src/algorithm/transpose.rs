//! Transposes a matrix, by kernels that a user could have written.

use bytemuck::Pod;

use super::results::invalid;
use super::submit::allocate;
use super::{Submit, Traceable};
use crate::kernel::Strided;
use crate::kernel::prelude::*;
use crate::{DeviceSlice, Result};

const THREADS: usize = 256;

/// Each thread moves this many neighbours at once, on both sides.
const RUN: usize = 4;

/// A block takes a square of `SIDE` elements, which is a multiple of 32. `PADDED` is one more, so that
/// a column of the square lies in different banks.
#[kernel(threads = THREADS as u32, crate = crate)]
fn transpose_tiles<T: Traceable + Pod, const SIDE: usize, const PADDED: usize>(
    block: Block,
    from: Matrix<T>,
    to: MatrixMut<T>,
) {
    let square = block.shared::<[[T; PADDED]; SIDE]>();
    let (down, across) = (block.rank() / (SIDE / RUN), block.rank() % (SIDE / RUN) * RUN);
    for target in to.tiles::<SIDE, SIDE>(block) {
        let [top, left] = target.origin();
        let source = from.tile::<SIDE, SIDE>(left, top);
        let rows =
            (0..SIDE).step_by(THREADS * RUN / SIDE).into_iter().map(|skipped| down + skipped);
        let rows = Vec::from_iter(rows);
        // Every load is on its way before the first is used.
        let runs = Vec::from_iter(rows.iter().map(|&row| source.row(row).load::<RUN>(across)));
        for (&row, run) in rows.iter().zip(runs) {
            square.at(row).store(across, run);
        }
        block.sync();
        for row in rows {
            let run: [_; RUN] = std::array::from_fn(|i| square.at((across + i, row)).get());
            target.row(row).store(across, run);
        }
        block.sync();
    }
}

/// An element that fills a sector by itself gains nothing from a tile.
#[kernel(crate = crate)]
fn transpose_elements<T: Traceable + Pod>(grid: Grid, from: Matrix<T>, to: MatrixMut<T>) {
    for ((row, column), element) in to.cells(grid) {
        element.set(from.at((column, row)).get());
    }
}

impl<T: Traceable + Pod> Strided<&DeviceSlice<T>, 2> {
    /// A new buffer whose rows are the columns of this matrix.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(x.as_matrix(2, 3)?.transpose(&stream)?.to_vec(&stream)?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn transpose<S: Submit>(self, stream: S) -> Result<S::Buffer<T>> {
        let [rows, columns] = self.shape();
        // A kernel is loaded for its arguments, so those must be as large as when it runs.
        let output = allocate::<_, T>(stream.stream(), rows * columns)?;
        // SAFETY: the kernel writes every element and reads none. If it does not run, this is dropped.
        let mut output = unsafe { output.assume_init() };
        self.transpose_to(stream, output.as_matrix_mut(columns, rows)?)?;
        Ok(S::whole(output))
    }

    /// Writes the columns of this matrix as the rows of `output`, whose shape must suit that.
    #[track_caller]
    pub fn transpose_to<S: Submit>(
        self,
        stream: S,
        output: Strided<&mut DeviceSlice<T>, 2>,
    ) -> Result<()> {
        let (shape, room) = (self.transposed().shape(), output.shape());
        if shape != room {
            return Err(invalid(
                "transpose",
                format!("the result is {shape:?}, and the output {room:?}"),
            ));
        }
        match size_of::<T>() {
            0 => Ok(()),
            1..=4 => transpose_tiles::<T, 64, 65>(stream, self, output),
            5..32 => transpose_tiles::<T, 32, 33>(stream, self, output),
            _ => transpose_elements::<T>(stream, self, output),
        }
    }
}
