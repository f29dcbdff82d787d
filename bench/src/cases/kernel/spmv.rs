//! A sparse matrix times a vector: every index comes from memory, so no check can be hoisted.

use cuvee::{DeviceBuffer, Launch};
use rayon::prelude::*;

use super::kernel_race::{KernelRace, is_within, size_in_tiles, twin};
use crate::data::{fraction, random, scramble};
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins;

type Spmv = fn(*const u32, *const u32, *const f32, *const f32, *mut f32, u32);

/// The mean distance between a row's entries. They start at the diagonal, as in a banded matrix.
const GAP: usize = 8;

/// A square matrix in compressed sparse rows.
struct Matrix {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl Matrix {
    fn new(rows: usize, longest: u64) -> Self {
        let lens = random(rows, |word| (1 + word % longest) as usize);
        let ends = lens.iter().scan(0, |end, &len| {
            *end += len as u32;
            Some(*end)
        });
        let row_of = |(row, &len): (usize, &usize)| {
            let even_places = (0..len).map(move |entry| row + entry * GAP);
            even_places
                .map(move |place| ((place + scramble(place as u64) as usize % GAP) % rows) as u32)
        };
        let columns: Vec<_> = lens.par_iter().enumerate().flat_map_iter(row_of).collect();
        let values = random(columns.len(), |word| fraction(word >> 16));
        Self { starts: std::iter::once(0).chain(ends).collect(), columns, values }
    }

    fn row_times(&self, row: usize, x: &[f32]) -> f64 {
        let term = |i: usize| f64::from(self.values[i]) * f64::from(x[self.columns[i] as usize]);
        (self.starts[row] as usize..self.starts[row + 1] as usize).map(term).sum()
    }
}

/// A row has from one entry to `LONGEST`.
pub fn spmv<const LONGEST: u64>(gpu: &Gpu, rows: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(rows, 1, (1 << 31) / LONGEST as usize)?);
    let (matrix, host_x) = (Matrix::new(rows, LONGEST), random(rows, |word| fraction(word >> 32)));
    let is_right = |row, found| {
        let exact = matrix.row_times(row, &host_x);
        is_within(found, exact, exact * 1e-5)
    };
    let starts = DeviceBuffer::from_slice(stream, &matrix.starts)?;
    let columns = DeviceBuffer::from_slice(stream, &matrix.columns)?;
    let values = DeviceBuffer::from_slice(stream, &matrix.values)?;
    let x = DeviceBuffer::from_slice(stream, &host_x)?;
    let twin = twin!("spmv")?.kernel::<Spmv>("spmv")?;
    let grid = Launch::new(n.div_ceil(8), 256);

    let mut race = KernelRace::new(gpu, rows, &is_right);
    // SAFETY: the matrix is well formed, and each warp writes its own row's result.
    race.enter("cuda", |y| unsafe {
        twin.launch(stream, grid, (&starts, &columns, &values, &x, y, n))
    })?;
    race.enter("cuvee", |y| twins::spmv::spmv(stream, &starts, &columns, &values, &x, y))?;
    race.run()
}
